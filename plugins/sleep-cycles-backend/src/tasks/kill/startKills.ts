import { Explanation, Skip } from 'backstage-plugin-sleep-cycles-common';
import {
  describeInstant,
  Node,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { v5 as uuid } from 'uuid';
import { cordon, nodeTarget } from '../nodes/nodeActions';
import { machineDeletion, drainOf, DUE } from './advanceKill';
import { isAvailable, Pool } from './Pool';
import {
  Kill,
  KillAction,
  KillContext,
  KillMemory,
  KillSnapshot,
} from './types';

/** Why a node that is due has to wait, by what is known before its pods and machine are read. */
export function reasonToWait(
  node: Node,
  killing: string[],
  pool: Pool,
  context: KillContext,
): Explanation | undefined {
  const { maxUnavailable, timezone } = context.config.tasks.kill;
  const { retryAt = 0 } = pool.lives[node.name];
  if (context.now < retryAt && !context.run) {
    return {
      reason: 'retry-later',
      message: `Its last kill failed. It is tried again at ${describeInstant(retryAt, timezone)}.`,
    };
  }
  if (!pool.mayStartNow)
    return {
      reason: 'blocked-hours',
      message: 'It is due, and waits for allowed hours.',
    };
  if (node.isCordoned)
    return {
      reason: 'cordoned',
      message:
        'It is due, but someone has cordoned it, so it stays as they left it.',
    };

  const down = new Set([
    ...killing,
    ...pool.members
      .filter(member => !isAvailable(member))
      .map(({ name }) => name),
  ]);
  down.delete(node.name);
  if (down.size < maxUnavailable) return undefined;
  return {
    reason: 'max-unavailable',
    message: `It is due, and waits for ${[...down].slice(0, 5).join(', ')} to be available (maxUnavailable).`,
  };
}

export const MACHINE_NOT_READ: Explanation = {
  reason: 'max-unavailable',
  message: 'It is due, and there is room for it from the next step on.',
};

function doubtAboutMachine(
  node: Node,
  { machines }: KillSnapshot,
): Explanation | undefined {
  const machine = machines.get(node.name);
  if (!machine) return MACHINE_NOT_READ;
  const { id, isDeleting, error, denial } = machine;
  if (error)
    return {
      reason: 'machine-unknown',
      message: `Its machine cannot be read. ${error}`,
    };
  if (denial) return { reason: 'deletion-denied', message: denial };
  if (id && !isDeleting && id === (node.machineId ?? id)) return undefined;
  return {
    reason: 'machine-gone',
    message:
      'Its machine is gone or has been replaced already, so the Node is left to the cloud.',
  };
}

/** Why a node that is due is not killed now. Its machine is asked about last, since that takes calls to the cloud. */
export function reasonNotToKill(
  node: Node,
  killing: string[],
  snapshot: KillSnapshot,
  pool: Pool,
  context: KillContext,
): Explanation | undefined {
  return (
    reasonToWait(node, killing, pool, context) ??
    drainOf(node, snapshot, context).refusal ??
    doubtAboutMachine(node, snapshot)
  );
}

/** Begins as many of the due kills as `maxUnavailable` has room for. */
export function startKills(
  running: KillMemory['kills'],
  snapshot: KillSnapshot,
  pool: Pool,
  context: KillContext,
) {
  const kills = { ...running };
  const actions: KillAction[] = [];
  const skips: Skip[] = [];
  const showsEverything =
    context.config.tasks.kill.dryRun || context.trigger.type === 'preview';

  for (const node of pool.due().filter(snapshot.isKnownCloud)) {
    const killing = Object.keys(kills);
    const skip = reasonNotToKill(node, killing, snapshot, pool, context);
    if (skip) {
      skips.push({ ...skip, target: nodeTarget(node) });
      continue;
    }
    const drain = drainOf(node, snapshot, context);
    const { name, uid, bootId, providerID } = node;
    const kill: Kill = {
      uid,
      bootId,
      providerID,
      machineId: snapshot.machines.get(name)!.id!,
      // Kills under way count too, or one replacement would end them all.
      availableBefore: new Set([
        name,
        ...killing,
        ...pool.members.filter(isAvailable).map(member => member.name),
      ]).size,
      phase: 'draining',
      since: context.now,
      drain: drain.state,
      requestId: uuid(`${uid}/${context.now}`, uuid.URL),
    };
    kills[name] = kill;
    actions.push(cordon(node, 'kill', DUE, context));
    if (showsEverything)
      actions.push(
        ...drain.allRemovals(),
        machineDeletion(node, kill, DUE, pool),
      );
  }
  return { kills: showsEverything ? running : kills, actions, skips };
}
