import { FleetRow } from 'backstage-plugin-sleep-cycles-common';
import { compact, flatten, map, uniq } from 'lodash';
import { Clock } from '../clock';
import { SavingsFilter } from '../database/SavingsStore';
import { CallerCredentials } from './Authorizer';
import { RecentResults } from './RecentResults';
import { SavingsService } from './SavingsService';
import { Visibility } from './Visibility';

type Period = SavingsFilter & { to: number };

/** By an entity's ref. */
type Readable = Map<string, boolean>;

/** What one caller may see of the fleet. */
export interface FleetAccess {
  narrow(period: Period): Promise<Period>;
  /** Gives a filter for any of those lists. */
  filterFor(lists: FleetRow[][]): Promise<(rows: FleetRow[]) => FleetRow[]>;
}

// Each takes half a megabyte for 10,000 entities.
const MOST_CALLERS = 50;

const UNRESTRICTED: FleetAccess = {
  narrow: async period => period,
  filterFor: async () => rows => rows,
};

/** Asking about every entity of a large fleet takes most of a second, so a caller's answers are kept while the policy sets them the same conditions. */
export class FleetVisibility {
  readonly #periods: RecentResults<Period>;
  readonly #readable: RecentResults<Readable>;

  constructor(
    private readonly options: {
      visibility: Visibility;
      savings: SavingsService;
      clock: Clock;
    },
  ) {
    this.#periods = new RecentResults(options.clock, MOST_CALLERS);
    this.#readable = new RecentResults(options.clock, MOST_CALLERS);
  }

  async accessOf(
    credentials: CallerCredentials,
    mayBeOld: boolean,
  ): Promise<FleetAccess> {
    const { savings, visibility } = this.options;
    const restriction = await visibility.restrictionOf(credentials);
    if (!restriction) return UNRESTRICTED;

    const addTo = async (known: Readable, refs: string[]) => {
      const lacking = uniq(refs.filter(ref => !known.has(ref)));
      if (lacking.length === 0) return known;
      const found = await visibility.filter(lacking, credentials);
      lacking.forEach(ref => known.set(ref, found.has(ref)));
      return known;
    };
    return {
      narrow: async period => {
        const work = () => savings.visible(period, credentials);
        return (await this.#periods.get([restriction, period], work, mayBeOld))
          .value;
      },
      filterFor: async lists => {
        const refs = compact(
          flatten(lists.map(rows => map(rows, 'entityRef'))),
        );
        const work = () => addTo(new Map(), refs);
        const recent = await this.#readable.get(restriction, work, mayBeOld);
        const readable = await addTo(recent.value, refs);
        // What no entity steers is the cluster's, and so visible with it.
        return rows =>
          rows.filter(({ entityRef }) => !entityRef || readable.get(entityRef));
      },
    };
  }
}
