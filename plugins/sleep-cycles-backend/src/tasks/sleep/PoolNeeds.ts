import { Target } from 'backstage-plugin-sleep-cycles-common';
import { MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, memoize, once } from 'lodash';
import { Occupant, ownerOf } from '../../clusters/NodeCache';
import { mayRunOn } from '../../clusters/sleeperNodes';
import { groupByKey } from '../../groupByKey';
import { IntentResolver } from '../../intent/IntentResolver';
import { mapYielding } from '../../mapYielding';
import { wakeFailureOf } from './decide';
import type { Decided } from './Decider';
import { RestingWorkloads } from './RestingWorkloads';
import {
  ManagedSleeper,
  Need,
  Note,
  SleepContext,
  SleepSnapshot,
} from './types';

// Long enough for an autoscaler to add a node.
const IN_VAIN_AFTER = 10 * MINUTE;

const takesPods = ({ sort, nodes }: ManagedSleeper) =>
  sort === 'node-pool' && nodes?.labels !== undefined;

export const mayNeedPool = (sleeper: ManagedSleeper, pool: ManagedSleeper) =>
  takesPods(pool) &&
  sleeper.placement !== undefined &&
  mayRunOn(pool.nodes!, sleeper.placement);

/** A new deploy may have repaired what kept its pods from a node. */
const keyOf = (pod: Occupant) =>
  compact([...Object.values(ownerOf(pod)), pod.revision]).join('/');

/** Keeps a node pool up for the pods that need its nodes. */
export class PoolNeeds {
  constructor(
    private readonly snapshot: SleepSnapshot,
    private readonly context: SleepContext,
    private readonly intents: IntentResolver<ManagedSleeper>,
    private readonly resting: RestingWorkloads,
    private readonly decide: (sleeper: ManagedSleeper) => Decided,
  ) {}

  /** A pool that is due asleep asks for the decision of all that may need it. This makes those in slices. */
  async prepare(): Promise<void> {
    const groups = this.snapshot.slowSleepers
      .filter(takesPods)
      .filter(pool => this.intents.intentOf(pool).verdict.state === 'asleep')
      .flatMap(pool => this.groupsFor(pool));
    for (const group of new Set(groups)) {
      let isFound = false;
      const look = (one: ManagedSleeper) => {
        if (isFound) return;
        this.resting.hold(one);
        isFound = this.#isStarting(one);
      };
      await mapYielding(group, look, {
        signal: this.context.signal,
        keepsPace: true,
      });
    }
  }

  /** Once the pods run, they hold the nodes themselves. */
  of(pool: ManagedSleeper): Need | undefined {
    if (!takesPods(pool)) return undefined;
    const { memory, now } = this.context;
    const starting = this.groupsFor(pool)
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

  /** The groups that may need it. Only a pool has any. */
  groupsFor(pool: ManagedSleeper): ManagedSleeper[][] {
    if (!takesPods(pool)) return [];
    return this.#groups().filter(([first]) => mayNeedPool(first, pool));
  }

  readonly #firstStarting = memoize((group: ManagedSleeper[]) =>
    group.find(sleeper => this.#isStarting(sleeper)),
  );

  #isStarting(sleeper: ManagedSleeper): boolean {
    if (this.resting.get(sleeper)) return false;
    const decided = this.decide(sleeper);
    const { action, note } = decided.decision;
    if (action?.type === 'wake') return true;
    if (note?.wokenAt !== undefined && !note.isReported)
      return !wakeFailureOf(sleeper, note.wokenAt, this.context.now);
    // Its pods may recover before a pass has noted the failure.
    if (action?.type !== 'report-failure') this.resting.add(decided);
    return false;
  }
}
