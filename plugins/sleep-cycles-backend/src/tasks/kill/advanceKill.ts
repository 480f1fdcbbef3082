import { Explanation, Reason } from 'backstage-plugin-sleep-cycles-common';
import {
  describeDuration,
  MINUTE,
  Node,
  SECOND,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, inRange } from 'lodash';
import { addStep, ifRecent, isExhausted, isRecent } from '../nodes/timeSpent';
import { cordon, hasOurCordon, nodeTarget } from '../nodes/nodeActions';
import { NodeDrain } from '../nodes/NodeDrain';
import { isAvailable, Pool } from './Pool';
import { Kill, KillAction, KillContext, KillSnapshot } from './types';

/** The next step of one kill. */
export interface Step {
  /** With none, it is over, and any cordon of ours is lifted. */
  kill?: Kill;
  actions?: KillAction[];
  /** What went wrong. */
  failure?: Explanation;
  drain?: NodeDrain;
}

export const DUE: Explanation = {
  reason: 'due',
  message: 'Its kill time has come.',
};
const FINAL_EVICTION_GRACE = 30 * SECOND;
const UNANSWERED_WAIT = 2 * MINUTE;
const GIVE_UP_AFTER = 15 * MINUTE;

export function drainOf(
  node: Node,
  snapshot: KillSnapshot,
  context: KillContext,
): NodeDrain {
  const { podRemoval, drainTimeout } = context.config.tasks.kill;
  const rules = {
    removal: podRemoval,
    // The machine's disks go with it in any case.
    deleteEmptyDirData: true,
    timeout: () => drainTimeout,
  };
  const before = context.memory?.kills[node.name]?.drain;
  return new NodeDrain(node, before, snapshot, rules, context);
}

export function machineDeletion(
  node: Node,
  kill: Kill,
  why: Explanation,
  pool: Pool,
): KillAction {
  return {
    ...why,
    type: 'delete-machine',
    effect: 'change',
    target: nodeTarget(node),
    entityRefs: [],
    expiresAt: pool.allowedUntil,
    node,
    kill,
  };
}

const giveUp = (reason: Reason, message: string): Step => ({
  failure: { reason, message },
});

/** Why a kill whose machine is still whole must not go on. */
function reasonToStop(
  node: Node,
  kill: Kill,
  pool: Pool,
  context: KillContext,
): Step | undefined {
  const { dryRun } = context.config.tasks.kill;
  // A node that has left the pool has no kill time.
  if (dryRun || !pool.candidates.includes(node)) return {};
  if ((pool.killTimeOf(node) ?? Infinity) > context.now) return {};
  if (
    !hasOurCordon(node, 'kill', context) &&
    (kill.wasCordoned || node.isCordoned)
  ) {
    return giveUp('cordon-changed', 'Someone lifted or took over its cordon.');
  }
  return pool.isAllowedNow
    ? undefined
    : giveUp(
        'blocked-hours',
        'The allowed hours ended before it could be deleted.',
      );
}

/** A request with no clear answer may have landed, and then the node must go on counting as down. */
function unlessGoing(stop: Step, kill: Kill, { now }: KillContext): Step {
  const unansweredFor = now - (kill.unansweredAt ?? -Infinity);
  return inRange(unansweredFor, UNANSWERED_WAIT) ? { kill } : stop;
}

function whileDraining(
  node: Node,
  kill: Kill,
  snapshot: KillSnapshot,
  pool: Pool,
  context: KillContext,
): Step {
  const { now, obstacle } = context;
  const { drainTimeout, onTimeout } = context.config.tasks.kill;
  const drain = drainOf(node, snapshot, context);
  const { timeSpent } = drain;
  const stepped = { ...kill, drain: drain.state };
  if (drain.refusal) return { failure: drain.refusal };
  if (drain.denial) return giveUp('eviction-denied', drain.denial);
  if (obstacle)
    return timeSpent.held < drainTimeout
      ? { kill: stepped, drain }
      : { failure: obstacle };
  if (!node.isCordoned) {
    const failure = ifRecent(
      context.failureOf('cordon', nodeTarget(node)),
      context,
    );
    return failure
      ? giveUp('cordon-failed', `It could not be cordoned: ${failure.message}`)
      : { kill: stepped, actions: [cordon(node, 'kill', DUE, context)] };
  }

  const draining = { ...stepped, wasCordoned: true };
  const goOn = { kill: draining, actions: drain.nextRemovals(), drain };
  if (drain.pods.length > 0 && timeSpent.overdueAt === undefined) return goOn;

  const remainder = `It was not drained within ${describeDuration(drainTimeout)}: ${drain.describeRemainder()}.`;
  if (drain.pods.length > 0 && (onTimeout === 'retry' || !drain.isOnlyHeldUp)) {
    if (
      isExhausted(timeSpent, drainTimeout) ||
      (onTimeout === 'retry' && drain.hasTimedOut)
    )
      return { ...giveUp('timeout', remainder), drain };
    // Every pod, of whatever tier, is asked once more before the machine goes.
    return onTimeout === 'retry'
      ? goOn
      : {
          kill: { ...draining, lastCallAt: now },
          actions: drain.allRemovals(),
          drain,
        };
  }
  const lastCallAt = kill.lastCallAt ?? timeSpent.overdueAt ?? -Infinity;
  const isStillLeaving =
    now - lastCallAt < FINAL_EVICTION_GRACE &&
    drain.pods.some(pod => pod.isTerminating);
  if (isStillLeaving)
    return { kill: draining, actions: drain.allRemovals(), drain };

  const { reason, message }: Explanation = drain.pods.length
    ? { reason: 'timeout', message: remainder }
    : { reason: 'drained', message: 'It is drained.' };
  const why = {
    reason,
    message: compact([message, drain.describeReplacements()]).join(' '),
  };
  const deleting: Kill = {
    ...draining,
    phase: 'deleting',
    since: now,
    deletion: { why, timeSpent: kill.deletion?.timeSpent },
  };
  return {
    kill: deleting,
    actions: [
      {
        ...machineDeletion(node, deleting, why, pool),
        entityRefs: drain.blockingEntities,
      },
    ],
  };
}

function whileDeleting(
  node: Node,
  stored: Kill,
  snapshot: KillSnapshot,
  pool: Pool,
  context: KillContext,
): Step {
  const machine = snapshot.machines.get(node.name)!;
  const { error } = machine;
  const lastFailure = context.failureOf('delete-machine', nodeTarget(node));
  const { why = DUE, timeSpent: before } = stored.deletion ?? {};
  const timeSpent = addStep(
    before,
    {
      limit: GIVE_UP_AFTER,
      readMillis: snapshot.readMillis,
      lastAttemptAt: lastFailure?.at,
    },
    // An obstacle does not lengthen the time, or the cordon could stay for good.
    { now: context.now },
  );
  const kill = {
    ...stored,
    deletion: { why, timeSpent },
    unansweredAt: lastFailure?.at ?? stored.unansweredAt,
  };
  const isOverdue = timeSpent.overdueAt !== undefined;
  const mayGiveUp =
    kill.operation === undefined || !context.config.tasks.kill.enabled;
  if (error && mayGiveUp && isOverdue) return giveUp('deletion-failed', error);
  if (error || machine.isDeleting) {
    const message = `Its machine is not known to be gone after ${describeDuration(GIVE_UP_AFTER)}. ${error ?? 'The deletion is still running.'}`;
    return {
      kill,
      failure: isOverdue ? { reason: 'deletion-slow', message } : undefined,
    };
  }
  if (machine.failure !== undefined)
    return giveUp(
      'deletion-failed',
      `Its machine was not deleted: ${machine.failure}`,
    );
  if (machine.id !== kill.machineId) {
    return {
      kill,
      actions: [
        {
          reason: 'machine-gone',
          message: 'Its machine is gone.',
          type: 'delete-node',
          effect: 'restore',
          target: nodeTarget(node),
          entityRefs: [],
          deadNode: node,
        },
      ],
    };
  }

  const failure = ifRecent(lastFailure, context);
  const isFinal =
    failure?.status !== undefined &&
    failure.status < 500 &&
    failure.status !== 429;
  if (isOverdue && context.obstacle) return { failure: context.obstacle };
  if (isFinal || isOverdue) {
    return giveUp(
      'deletion-failed',
      `Its machine was not deleted: ${lastFailure?.message ?? 'the request never went through'}`,
    );
  }
  const drain = drainOf(node, snapshot, context);
  const stop =
    reasonToStop(node, kill, pool, context) ??
    (drain.refusal && { failure: drain.refusal });
  if (stop) return unlessGoing(stop, kill, context);
  if (context.obstacle) return { kill };
  // What held the pods then may have let go of them since.
  if (drain.pods.length > 0 && !isRecent(kill.since, context.now))
    return whileDraining(
      node,
      { ...kill, phase: 'draining' },
      snapshot,
      pool,
      context,
    );
  return { kill, actions: [machineDeletion(node, kill, why, pool)] };
}

function whileRecovering(
  node: Node | undefined,
  kill: Kill,
  pool: Pool,
  { now, run }: KillContext,
): Step {
  const isReplaced =
    (node && isAvailable(node)) ||
    pool.members.filter(isAvailable).length >= kill.availableBefore;
  if (isReplaced) return {};
  if (now - kill.since < GIVE_UP_AFTER) return { kill };
  if (run) return {};
  const message = `No Ready node has replaced it after ${describeDuration(GIVE_UP_AFTER)}, and further kills wait for one. If the pool is meant to be smaller, use Run now.`;
  return { kill, failure: { reason: 'pool-not-recovered', message } };
}

export function advanceKill(
  name: string,
  kill: Kill,
  snapshot: KillSnapshot,
  pool: Pool,
  context: KillContext,
): Step {
  const node = snapshot.nodes.find(candidate => candidate.name === name);
  if (kill.phase === 'recovering')
    return context.config.tasks.kill.enabled
      ? whileRecovering(node, kill, pool, context)
      : {};
  // The replacement has the same name, and may even take over the Node.
  if (node?.uid !== kill.uid || node.bootId !== kill.bootId || node.isDeleting)
    return { kill: { ...kill, phase: 'recovering', since: context.now } };
  if (kill.phase === 'deleting')
    return whileDeleting(node, kill, snapshot, pool, context);
  const stop = reasonToStop(node, kill, pool, context);
  return stop
    ? unlessGoing(stop, kill, context)
    : whileDraining(node, kill, snapshot, pool, context);
}
