import {
  describeInstant,
  HOUR,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { map, min } from 'lodash';
import { IntentResolver } from '../../intent/IntentResolver';
import { SleeperIntent } from '../../intent/types';
import { PoolNeeds } from './PoolNeeds';
import { RestingWorkloads } from './RestingWorkloads';
import { siblingsOf } from './siblingsOf';
import { expectedStartOf } from './startTimes';
import { ManagedSleeper, Need, SleepContext } from './types';

// No chain of starts is longer, so nothing is worked out for a later wake.
const LONGEST_LEAD = 3 * HOUR;

/** When a start has to begin, for a window that opens later. */
export interface Lead {
  startsAt: number;
  opensAt: number;
}

const NEVER: Lead = { startsAt: Infinity, opensAt: Infinity };
/** Stands for a lead while it is worked out, which ends a cycle. */
const IN_CYCLE = { ...NEVER };

const earliestOf = (leads: Lead[]): Lead => ({
  startsAt: min(map(leads, 'startsAt')) ?? Infinity,
  opensAt: min(map(leads, 'opensAt')) ?? Infinity,
});

/** Starts what is slow ahead of its window, and ahead of the starts that wait for it. */
export class Leads {
  readonly #leads = new Map<ManagedSleeper, Lead>();
  readonly #groupLeads = new Map<ManagedSleeper[], Lead>();

  constructor(
    private readonly context: SleepContext,
    private readonly intents: IntentResolver<ManagedSleeper>,
    private readonly pools: PoolNeeds,
    private readonly resting: RestingWorkloads,
  ) {}

  needOf(sleeper: ManagedSleeper): Need | undefined {
    const { config, memory, now, policy } = this.context;
    if (!policy.isSettled) return undefined;
    const { startsAt, opensAt } = this.of(sleeper);
    if (now < startsAt && memory?.get(sleeper.id)?.earlyFor !== opensAt)
      return undefined;
    return {
      reason: 'starts-early',
      message: `ahead of the wake at ${describeInstant(opensAt, config.tasks.sleep.timezone)}, since a start takes time.`,
      earlyFor: opensAt,
    };
  }

  /** When a sleeper that has no need yet will have one. */
  startsAt(sleeper: ManagedSleeper): number | undefined {
    return this.#leads.get(sleeper)?.startsAt;
  }

  of(sleeper: ManagedSleeper): Lead {
    if (!this.#leads.has(sleeper)) {
      this.#leads.set(sleeper, IN_CYCLE);
      this.#leads.set(sleeper, this.#workOutLead(sleeper));
    }
    return this.#leads.get(sleeper)!;
  }

  /** It has to be ready when the first of those behind it starts. */
  #workOutLead(sleeper: ManagedSleeper): Lead {
    const { context, intents } = this;
    const intent = intents.intentOf(sleeper);
    const { state, wakesAt = Infinity } = intent.verdict;
    if (state !== 'asleep' || intent.outOfScope) return NEVER;
    const isNear = wakesAt - context.now < LONGEST_LEAD;
    const { startsAt, opensAt } = earliestOf([
      { startsAt: wakesAt, opensAt: wakesAt },
      ...(isNear ? this.#slowBehind(sleeper, intent) : []).map(other =>
        this.of(other),
      ),
      ...this.pools.groupsFor(sleeper).map(this.#leadOfGroup),
    ]);
    return { startsAt: startsAt - expectedStartOf(sleeper, context), opensAt };
  }

  readonly #leadOfGroup = (group: ManagedSleeper[]): Lead => {
    const known = this.#groupLeads.get(group);
    if (known) return known;
    const leads = group
      .filter(({ marks }) => marks)
      .map(one => this.resting.get(one)?.lead ?? this.of(one));
    const earliest = earliestOf(leads);
    if (!leads.includes(IN_CYCLE)) this.#groupLeads.set(group, earliest);
    return earliest;
  };

  #slowBehind(sleeper: ManagedSleeper, intent: SleeperIntent) {
    const { scopes } = this.intents.related(
      'dependants',
      intent.entityRefs,
      sleeper,
    );
    return scopes
      .filter(({ cluster }) => cluster === this.context.config.name)
      .flatMap(({ sleepers }) => sleepers)
      .concat(siblingsOf(sleeper, intent, 1, this.intents.index))
      .filter(({ sort }) => sort !== 'workload');
  }
}
