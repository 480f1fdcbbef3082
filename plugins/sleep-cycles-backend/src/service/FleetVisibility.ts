import { FleetRow } from 'backstage-plugin-sleep-cycles-common';
import { Clock } from '../clock';
import { SavingsFilter } from '../database/SavingsStore';
import { CallerCredentials } from './Authorizer';
import { LATEST_RENEWAL, RecentResults } from './RecentResults';
import { SavingsService } from './SavingsService';
import { Visibility } from './Visibility';

type Period = SavingsFilter & { to: number };

interface Readable {
  byRef: Map<string, boolean>;
  /** What is left of each list, for as long as that is served. */
  byList: WeakMap<FleetRow[], FleetRow[]>;
}

/** What one caller may see of the fleet. */
export interface FleetAccess {
  narrow(period: Omit<Period, 'entityRefs'>): Promise<Period>;
  /** Gives a filter for any of those lists. */
  filterFor(lists: FleetRow[][]): Promise<(rows: FleetRow[]) => FleetRow[]>;
}

// For 10,000 entities, a caller takes half a megabyte here, and each renewal a second of the catalog's time.
const KEEPING = { mostKept: 50, renewedAfter: LATEST_RENEWAL };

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
    this.#periods = new RecentResults(options.clock, KEEPING);
    this.#readable = new RecentResults(options.clock, KEEPING);
  }

  async accessOf(
    credentials: CallerCredentials,
    mayBeOld: boolean,
  ): Promise<FleetAccess> {
    const { savings, visibility } = this.options;
    const restriction = await visibility.restrictionOf(credentials);
    if (!restriction) return UNRESTRICTED;

    const addTo = async (known: Readable, lists: FleetRow[][]) => {
      const { byRef, byList } = known;
      const unseen = lists.filter(rows => !byList.has(rows));
      const lacking = new Set<string>();
      for (const rows of unseen)
        for (const { entityRef } of rows)
          if (entityRef && !byRef.has(entityRef)) lacking.add(entityRef);
      if (lacking.size) {
        const found = await visibility.filter([...lacking], credentials);
        lacking.forEach(ref => byRef.set(ref, found.has(ref)));
      }
      // What no entity steers is the cluster's, and so visible with it.
      for (const rows of unseen)
        byList.set(
          rows,
          rows.filter(({ entityRef }) => !entityRef || byRef.get(entityRef)),
        );
      return known;
    };
    return {
      narrow: async period => {
        const work = () => savings.visible(period, credentials);
        return (await this.#periods.get([restriction, period], work, mayBeOld))
          .value;
      },
      filterFor: async lists => {
        const work = () =>
          addTo({ byRef: new Map(), byList: new WeakMap() }, lists);
        const recent = await this.#readable.get(restriction, work, mayBeOld);
        const { byList } = await addTo(recent.value, lists);
        return rows => byList.get(rows)!;
      },
    };
  }
}
