import { Target } from 'backstage-plugin-sleep-cycles-common';
import {
  describeInstant,
  HOUR,
  MINUTE,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { map, memoize, min, once } from 'lodash';
import { mayRunOn } from '../../clusters/sleeperNodes';
import { Occupant, ownerOf } from '../../clusters/NodeCache';
import { groupByKey } from '../../groupByKey';
import { IntentResolver } from '../../intent/IntentResolver';
import { SleeperIntent } from '../../intent/types';
import { mapYielding } from '../../mapYielding';
import { wakeFailureOf } from './decide';
import { expectedStartOf } from './startTimes';
import {
  Decision,
  ManagedSleeper,
  Need,
  Note,
  rankOf,
  SleepContext,
  SleepSnapshot,
} from './types';

// No chain of starts is longer, so nothing is worked out for a later wake.
const LONGEST_LEAD = 3 * HOUR;
// Long enough for an autoscaler to add a node.
const IN_VAIN_AFTER = 10 * MINUTE;

/** When a start has to begin, for a window that opens later. */
interface Lead {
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

const takesPods = ({ sort, nodes }: ManagedSleeper) =>
  sort === 'node-pool' && nodes?.labels !== undefined;

export const mayNeedPool = (sleeper: ManagedSleeper, pool: ManagedSleeper) =>
  takesPods(pool) &&
  sleeper.placement !== undefined &&
  mayRunOn(pool.nodes!, sleeper.placement);

const keyOf = (pod: Occupant) => Object.values(ownerOf(pod)).join('/');

/** What keeps a sleeper up that the catalog does not tell: a slow start ahead, or pods that need a pool's nodes. */
export class Needs {
  readonly #leads = new Map<ManagedSleeper, Lead>();
  readonly #groupLeads = new Map<ManagedSleeper[], Lead>();

  constructor(
    private readonly snapshot: SleepSnapshot,
    private readonly context: SleepContext,
    private readonly intents: IntentResolver<ManagedSleeper>,
    private readonly decisionOf: (sleeper: ManagedSleeper) => Decision,
  ) {}

  /** A pool that is due asleep asks for the decision of all that may need it. This makes those in slices. */
  async prepare(): Promise<void> {
    const groups = this.snapshot.slowSleepers
      .filter(takesPods)
      .filter(pool => this.intents.intentOf(pool).verdict.state === 'asleep')
      .flatMap(pool => this.#groupsFor(pool));
    for (const group of new Set(groups)) {
      let isFound = false;
      await mapYielding(group, one => (isFound ||= this.#isStarting(one)), {
        signal: this.context.signal,
        keepsPace: true,
      });
    }
  }

  of(sleeper: ManagedSleeper): Need | undefined {
    if (this.snapshot.slowSleepers.length === 0) return undefined;
    // Someone else has stopped it.
    if (!sleeper.marks && !sleeper.isUp) return undefined;
    return this.#forNodes(sleeper) ?? this.#forLead(sleeper);
  }

  /** The sleepers of a sleeper's own entities that wake before it (-1) or after it (1). */
  siblingsOf(
    sleeper: ManagedSleeper,
    { entityRefs }: SleeperIntent,
    order: -1 | 1,
  ): ManagedSleeper[] {
    if (this.snapshot.slowSleepers.length === 0) return [];
    const { index } = this.intents;
    const { namespace } = sleeper;
    return entityRefs
      .flatMap(ref =>
        namespace
          ? [index.scope(ref, namespace), index.scope(ref)]
          : index.scopesOf(ref),
      )
      .flatMap(({ sleepers }) => sleepers)
      .filter(other => Math.sign(rankOf(other) - rankOf(sleeper)) === order);
  }

  /** For a pool's note. A pod that stays pending beside the running pool has another fault, and stops holding it up. */
  unplacedSince(pool: ManagedSleeper): Note['unplacedSince'] {
    if (!takesPods(pool)) return undefined;
    const { memory, now } = this.context;
    const before = memory?.get(pool.id)?.unplacedSince;
    if ('doubt' in this.snapshot.occupancy.occupantsOf(pool.nodes!))
      return before;
    const entries = this.#pendingFor(pool)
      .map(keyOf)
      .filter(key => pool.isReady || before?.[key])
      .map(key => [key, before?.[key] ?? now]);
    return entries.length ? Object.fromEntries(entries) : undefined;
  }

  #pendingFor(pool: ManagedSleeper): Occupant[] {
    return this.snapshot.occupancy
      .unscheduled()
      .filter(({ unscheduled }) => mayRunOn(pool.nodes!, unscheduled));
  }

  /** What sleeps or has been woken, by what its pods ask of a node. So each pool looks at a few groups, and not at the fleet. */
  readonly #groups = once(() => {
    const sleepers = this.snapshot.sleepers.filter(
      ({ id, marks, placement }) =>
        placement && (marks || this.context.memory?.get(id)?.wokenAt),
    );
    return [
      ...groupByKey(sleepers, ({ placement }) =>
        JSON.stringify(placement),
      ).values(),
    ];
  });

  #groupsFor(pool: ManagedSleeper): ManagedSleeper[][] {
    return this.#groups().filter(([first]) => mayNeedPool(first, pool));
  }

  readonly #firstStarting = memoize((group: ManagedSleeper[]) =>
    group.find(sleeper => this.#isStarting(sleeper)),
  );

  #isStarting(sleeper: ManagedSleeper): boolean {
    const { action, note } = this.decisionOf(sleeper);
    return (
      action?.type === 'wake' ||
      (note?.wokenAt !== undefined &&
        !note.isReported &&
        !wakeFailureOf(sleeper, note.wokenAt, this.context.now))
    );
  }

  /** Once the pods run, they hold the nodes themselves. */
  #forNodes(pool: ManagedSleeper): Need | undefined {
    if (!takesPods(pool)) return undefined;
    const { memory, now } = this.context;
    const starting = this.#groupsFor(pool)
      .map(this.#firstStarting)
      .find(Boolean);
    const since = memory?.get(pool.id)?.unplacedSince ?? {};
    const pending = this.#pendingFor(pool).find(
      pod => now - (since[keyOf(pod)] ?? now) < IN_VAIN_AFTER,
    );
    const target: Target | undefined =
      starting?.target ?? (pending && ownerOf(pending));
    return (
      target && {
        reason: 'needs-nodes',
        message: `for ${target.kind} ${target.namespace}/${target.name}, which ${starting ? 'is waking and may need its nodes' : 'has a pod that finds no node'}.`,
      }
    );
  }

  #forLead(sleeper: ManagedSleeper): Need | undefined {
    const { config, memory, now, policy } = this.context;
    if (!policy.isSettled) return undefined;
    const { startsAt, opensAt } = this.#leadOf(sleeper);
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

  #leadOf(sleeper: ManagedSleeper): Lead {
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
        this.#leadOf(other),
      ),
      ...(takesPods(sleeper) ? this.#groupsFor(sleeper) : []).map(
        this.#leadOfGroup,
      ),
    ]);
    return { startsAt: startsAt - expectedStartOf(sleeper, context), opensAt };
  }

  readonly #leadOfGroup = (group: ManagedSleeper[]): Lead => {
    const known = this.#groupLeads.get(group);
    if (known) return known;
    const leads = group
      .filter(({ marks }) => marks)
      .map(one => this.#leadOf(one));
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
      .concat(this.siblingsOf(sleeper, intent, 1))
      .filter(({ sort }) => sort !== 'workload');
  }
}
