import { describeEntity, Reason } from 'backstage-plugin-sleep-cycles-common';
import {
  describeDuration,
  entryOf,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, max, memoize, min, once, sumBy } from 'lodash';
import { IntentResolver } from '../../intent/IntentResolver';
import { SleeperIntent } from '../../intent/types';
import { Side } from '../../intent/PlaceGraph';
import { decide } from './decide';
import { Leads } from './Leads';
import { mayNeedPool, PoolNeeds } from './PoolNeeds';
import { RestingWorkloads } from './RestingWorkloads';
import { siblingsOf } from './siblingsOf';
import { describeStart, withStartTime } from './startTimes';
import {
  Decision,
  ManagedSleeper,
  Need,
  SleepContext,
  SleepMemory,
  SleepSnapshot,
} from './types';

export interface Decided {
  sleeper: ManagedSleeper;
  intent: SleeperIntent;
  decision: Decision;
  /** It is due to sleep or wake, and may be waiting for others to go first. */
  isOrdered?: boolean;
}

/** A sleeper that goes first, perhaps on another cluster. */
interface Ahead extends Decided {
  /** Its entity and any other cluster, for a sentence. */
  name: string;
  triedSince?: number;
  /** It is on a cluster whose sleep task is suspended or in a dry run, and so keeps running. */
  isLeftUp: boolean;
  progress?: string;
}

const GRACE_REASONS: Array<Reason | undefined> = ['grace', 'left-up'];

/** Skips that leave a sleeper running for now, though it is due asleep. */
const POSTPONING_REASONS: Array<Reason | undefined> = [
  ...GRACE_REASONS,
  'rollout-unfinished',
  'just-changed',
  'scaler-failing',
  'unsynced',
];

// A whole fleet may be waiting, and wording a duration takes a fifth as long as deciding. There are few timeouts.
const describeTimeout = memoize(describeDuration);

/** Decides sleepers, and orders them: dependencies wake first and sleep last. */
export class Decider {
  /** Only those that another sleeper's decision has asked for. The rest are garbage at once, which is cheap to collect. */
  readonly #unordered = new Map<ManagedSleeper, Decided>();
  readonly #poolNeeds: PoolNeeds;
  readonly #leads: Leads;

  constructor(
    private readonly snapshot: SleepSnapshot,
    private readonly context: SleepContext,
    private readonly time: 'present' | 'later',
    readonly intents = new IntentResolver(snapshot, context),
  ) {
    const resting = new RestingWorkloads(
      snapshot,
      context,
      intents,
      sleeper => this.#leads.of(sleeper),
      time === 'present',
    );
    this.#poolNeeds = new PoolNeeds(
      snapshot,
      context,
      intents,
      resting,
      sleeper => this.#decideForOther(sleeper),
    );
    this.#leads = new Leads(context, intents, this.#poolNeeds, resting);
  }

  /** For a caller that is about to decide the node pools, which would otherwise block for long. */
  prepare(): Promise<void> {
    return this.#poolNeeds.prepare();
  }

  decide(sleeper: ManagedSleeper): Decided {
    const decided = this.#ordered(
      this.#unordered.get(sleeper) ?? this.#decideUnordered(sleeper),
    );
    if (sleeper.sort === 'workload') return decided;
    const { context } = this;
    const unplacedSince = this.#poolNeeds.unplacedSince(sleeper);
    const decision = unplacedSince
      ? {
          ...decided.decision,
          note: { ...decided.decision.note, unplacedSince },
        }
      : decided.decision;
    const startsAt = this.#leads.startsAt(sleeper) ?? 0;
    return {
      ...decided,
      decision: {
        progress: describeStart(sleeper, decision, context),
        ...withStartTime(sleeper, decision, context),
        changesAt: min([
          decision.changesAt,
          startsAt > context.now ? startsAt : undefined,
        ]),
      },
    };
  }

  /** Until when a dependant that someone brought up in sleep hours keeps a sleeper up. */
  keptUpUntil(decided: Decided): number | undefined {
    return max(
      this.#before(decided, 'dependants')
        .ahead.map(({ decision }) => decision)
        .filter(({ skip }) => GRACE_REASONS.includes(skip?.reason))
        .map(({ changesAt }) => changesAt),
    );
  }

  #ordered(decided: Decided): Decided {
    const { action } = decided.decision;
    const { config, trigger } = this.context;
    if (decided.intent.outOfScope || trigger.type === 'forecast')
      return decided;
    if (action?.type === 'wake' && decided.sleeper.sort !== 'node-pool')
      return {
        ...decided,
        decision: this.#orderWake(decided),
        isOrdered: true,
      };
    if (action?.type === 'sleep' && !config.tasks.sleep.dryRun)
      return {
        ...decided,
        decision: this.#orderSleep(decided),
        isOrdered: true,
      };
    return decided;
  }

  /** Each dependency has a time of its own to get ready, from its own wake. */
  #orderWake(decided: Decided): Decision {
    const { now, memory, config } = this.context;
    const { sleeper, decision } = decided;
    const before = memory?.get(sleeper.id);
    const waitingSince = Math.min(before?.waitingSince ?? now, now);
    const { dependencyTimeout } = config.tasks.sleep;
    const { ahead: needed, unreadable } = this.#before(decided, 'dependencies');
    const ahead = [...this.#poolsFor(sleeper), ...needed];
    const timeoutOf = (other: Ahead) =>
      other.sleeper.startTimeout ?? dependencyTimeout;
    const deadlineOf = (other: Ahead) =>
      timeoutOf(other) +
      (other.decision.action?.type === 'wake'
        ? (other.triedSince ?? now)
        : (other.decision.note?.wokenAt ?? -Infinity));
    // Entities that share workloads can make a cycle that the catalog does not show.
    const stuckAt = waitingSince + sumBy(ahead, timeoutOf);
    const waits = [
      ...unreadable.map(cluster => ({
        until: waitingSince + dependencyTimeout,
        message: `It depends on something on ${cluster}, which cannot be read. It waits up to ${describeTimeout(dependencyTimeout)} for that cluster.`,
      })),
      ...ahead
        .filter(other => now < deadlineOf(other))
        .slice(0, 1)
        .map(other => ({
          until: Math.min(deadlineOf(other), stuckAt),
          message: `It waits for ${other.name}, which it ${needed.includes(other) ? 'depends on' : 'may need'}, to be ready. It waits up to ${describeTimeout(timeoutOf(other))} from the start of that wake.`,
        })),
    ];
    const wait = waits.find(({ until }) => now < until);
    if (!wait || before?.triedSince !== undefined) {
      const triedSince = Math.min(before?.triedSince ?? now, now);
      return { ...decision, note: { ...decision.note, triedSince } };
    }
    return {
      skip: { reason: 'awaits-dependency', message: wait.message },
      note: { waitingSince, earlyFor: decision.note?.earlyFor },
      progress: compact(ahead.map(({ progress }) => progress))[0],
      changesAt: wait.until,
      awaitsCluster: true,
    };
  }

  /** A dependant that keeps running keeps its dependencies running. One that is shutting down has `dependencyTimeout` to finish. */
  #orderSleep(decided: Decided): Decision {
    const { memory, config, now } = this.context;
    const { dependencyTimeout } = config.tasks.sleep;
    const { night, startedAt } = memory?.get(decided.sleeper.id) ?? {};
    const note = { night, startedAt };
    const { ahead, unreadable } = this.#before(decided, 'dependants');
    if (unreadable.length) {
      const message = `It stays up for what depends on it on ${unreadable.join(' and ')}, which cannot be read.`;
      return { skip: { reason: 'unsynced', message }, note };
    }
    const postponed = ahead.find(
      ({ decision, isLeftUp }) =>
        isLeftUp || POSTPONING_REASONS.includes(decision.skip?.reason),
    );
    if (postponed) {
      const message = `It stays up for ${postponed.name}, which depends on it and whose own sleep is put off.`;
      return { skip: { reason: 'dependant-running', message }, note };
    }

    // Asking about all of them at once saves a list of pods for each.
    const [awaited] = ahead.flatMap(({ sleeper, decision, name }) => {
      const timeout = sleeper.startTimeout ?? dependencyTimeout;
      const changesAt = (decision.note?.night?.sleptAt ?? -Infinity) + timeout;
      if (changesAt <= now) return [];
      const shutdown =
        decision.action?.type === 'sleep' ? { detail: '' } : sleeper.shutdown();
      return shutdown ? [{ ...shutdown, name, changesAt, timeout }] : [];
    });
    if (!awaited) return decided.decision;
    const message = `It waits for ${awaited.name}, which depends on it, to stop. It waits up to ${describeTimeout(awaited.timeout)} for that.${awaited.detail}`;
    return {
      skip: { reason: 'awaits-dependant', message },
      note,
      changesAt: awaited.changesAt,
      awaitsCluster: true,
    };
  }

  #poolsFor(sleeper: ManagedSleeper): Ahead[] {
    return this.#pools()
      .filter(pool => mayNeedPool(sleeper, pool))
      .flatMap(this.#poolAhead);
  }

  readonly #pools = once(() =>
    this.snapshot.slowSleepers.filter(({ sort }) => sort === 'node-pool'),
  );

  /** A pool whose start has failed holds up only what the catalog says depends on it. */
  readonly #poolAhead = memoize((pool: ManagedSleeper): Ahead[] => {
    const ahead = this.#ahead(pool, `the node pool ${pool.name}`);
    const hasFailed =
      pool.startFailure ||
      ahead.decision.note?.failedStart ||
      !(this.context.failureOf('wake', pool.target)?.isBlocked ?? true);
    return hasFailed ? [] : [ahead];
  });

  /** The sleepers that go first. Those in a cycle with it go together. */
  #before(
    { sleeper, intent }: Decided,
    side: Side,
  ): { ahead: Ahead[]; unreadable: string[] } {
    const own = intent.entityRefs;
    const { scopes, unreadable } = this.intents.related(side, own, sleeper);
    const order = side === 'dependants' ? 1 : -1;
    const siblings = (
      this.#hasSlow
        ? siblingsOf(sleeper, intent, order, this.intents.index)
        : []
    ).map(other => this.#ahead(other, `${other.target.kind} ${other.name}`));
    if (scopes.length === 0) return { ahead: siblings, unreadable };
    const otherSide = side === 'dependants' ? 'dependencies' : 'dependants';
    const behind = new Set(
      this.intents.related(otherSide, own, sleeper).scopes,
    );
    const others = scopes
      // What was last known of a cluster that cannot be read is not worth waiting for.
      .filter(
        scope => !behind.has(scope) && !unreadable.includes(scope.cluster),
      )
      .flatMap(({ cluster, entityRef, sleepers }) => {
        const decider = this.#deciderOn(cluster);
        const name = `${describeEntity(entityRef)}${decider === this ? '' : ` on ${cluster}`}`;
        return sleepers
          .filter(other => other !== sleeper)
          .map(other => decider.#ahead(other, name))
          .filter(
            other => !other.intent.entityRefs.some(ref => own.includes(ref)),
          );
      });
    return { ahead: [...siblings, ...others], unreadable };
  }

  #ahead(sleeper: ManagedSleeper, name: string): Ahead {
    const { config, memory, suspension } = this.context;
    const decided = this.#decideForOther(sleeper);
    const { intent, decision } = decided;
    return {
      ...decided,
      name,
      triedSince: memory?.get(sleeper.id)?.triedSince,
      isLeftUp:
        (Boolean(suspension) || config.tasks.sleep.dryRun) &&
        sleeper.isRunning &&
        intent.verdict.state === 'asleep' &&
        !intent.outOfScope,
      progress: describeStart(sleeper, decision, this.context),
    };
  }

  readonly #deciderOn = memoize((cluster: string): Decider => {
    const peer = this.context.peers?.find(
      ({ config }) => config.name === cluster,
    );
    if (!peer) return this;
    const { config, inventory, memory, suspension, use } = peer;
    return new Decider(
      inventory as SleepSnapshot,
      {
        ...this.context,
        config,
        suspension,
        use,
        memory: memory as SleepMemory,
      },
      this.time,
      this.intents.on(cluster),
    );
  });

  #decideForOther(sleeper: ManagedSleeper): Decided {
    return entryOf(this.#unordered, sleeper, () =>
      this.#decideUnordered(sleeper),
    );
  }

  #decideUnordered(sleeper: ManagedSleeper): Decided {
    const intent = this.intents.intentOf(sleeper);
    const decision = decide(sleeper, intent, this.snapshot, this.context, () =>
      this.#needOf(sleeper),
    );
    return { sleeper, intent, decision };
  }

  /** What keeps a sleeper up that the catalog does not tell. One that someone else has stopped has no need. */
  #needOf(sleeper: ManagedSleeper): Need | undefined {
    if (!this.#hasSlow || (!sleeper.marks && !sleeper.isUp)) return undefined;
    return this.#poolNeeds.of(sleeper) ?? this.#leads.needOf(sleeper);
  }

  /** Most clusters have only workloads, which need no lead and have no order among siblings. */
  get #hasSlow(): boolean {
    return this.snapshot.slowSleepers.length > 0;
  }
}
