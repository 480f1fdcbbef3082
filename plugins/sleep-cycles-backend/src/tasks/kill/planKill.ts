import { NodeStatus, Skip } from 'backstage-plugin-sleep-cycles-common';
import {
  DAY,
  describeInstant,
  EXCLUDE_MARK,
  KILL_TIME_MARK,
  MINUTE,
  Node,
  toSecondsTimestamp,
  toTimestamp,
  toTimeWindow,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact } from 'lodash';
import { mapYielding } from '../../mapYielding';
import { describeNode } from '../nodes/describeNode';
import { hasOurMark, nodeTarget, uncordon } from '../nodes/nodeActions';
import { Plan, Report } from '../types';
import { advanceKill, Step } from './advanceKill';
import { chooseKillTime } from './chooseKillTime';
import { Pool } from './Pool';
import { startKills } from './startKills';
import { KillAction, KillContext, KillMemory, KillSnapshot } from './types';

const RETRY_AFTER = 15 * MINUTE;

/** Gives each node that lacks one a kill time, with all the others in view. */
async function scheduleKills(
  nodes: Node[],
  pool: Pool,
  { config, now }: KillContext,
) {
  const settings = config.tasks.kill;
  const killTimes = new Map(nodes.map(node => [node, pool.killTimeOf(node)]));
  const unscheduled = nodes.filter(node => killTimes.get(node) === undefined);
  const actions = await mapYielding(unscheduled, (node): KillAction => {
    const { bornAt } = pool.lives[node.name];
    const taken = compact([...killTimes.values()]);
    const { at, reason, message } = chooseKillTime({
      seed: node.uid + node.bootId,
      bornAt,
      now,
      allowed: pool.allowed,
      taken,
      poolSize: nodes.length,
      settings,
    });
    killTimes.set(node, at);
    return {
      type: 'schedule',
      effect: 'change',
      target: nodeTarget(node),
      entityRefs: [],
      reason,
      message: `Kill it at ${describeInstant(at, settings.timezone)}: ${message}.`,
      node,
      change: {
        annotations: { [KILL_TIME_MARK]: toSecondsTimestamp(at) },
      },
    };
  });
  return { killTimes, actions };
}

function skipOf(node: Node, snapshot: KillSnapshot): Skip | undefined {
  const target = nodeTarget(node);
  if (node.isExcluded)
    return {
      target,
      reason: 'excluded',
      message: `It is excluded by ${EXCLUDE_MARK}.`,
    };
  if (snapshot.isKnownCloud(node)) return undefined;
  return {
    target,
    reason: 'unknown-cloud',
    message: `No machine provider handles its provider ID "${node.providerID}", so it cannot be deleted. Google's takes a gce:// machine of this cluster's project.`,
  };
}

/** What is happening to a node, which a step that is only planned has not changed yet. */
function stateOf(
  { name }: Node,
  { kill }: Step,
  { machines }: KillSnapshot,
  { memory, suspension }: KillContext,
): NodeStatus['state'] | undefined {
  if (!kill) return undefined;
  if (kill.phase === 'recovering') return 'replacing';
  if (suspension)
    return machines.get(name)?.isDeleting ? 'deleting' : undefined;
  if (kill.operation !== undefined) return 'deleting';
  return memory?.kills[name].phase === 'draining' ? 'draining' : undefined;
}

function describePool(
  pool: Pool,
  steps: Map<string, Step>,
  killTimes: Map<Node, number | undefined>,
  snapshot: KillSnapshot,
  context: KillContext,
): NodeStatus[] {
  const nodes = pool.candidates.map(node => {
    const step = steps.get(node.name) ?? {};
    const { bornAt } = pool.lives[node.name];
    const killAt = killTimes.get(node);
    return describeNode(node, {
      createdAt: toTimestamp(bornAt),
      expiresAt: toTimestamp(bornAt + context.config.tasks.kill.maxAge),
      killAt: killAt === undefined ? undefined : toTimestamp(killAt),
      state: stateOf(node, step, snapshot, context),
      drain: step.drain?.progress,
    });
  });
  const gone = [...steps].filter(
    ([name, { kill }]) => kill && !nodes.some(node => node.name === name),
  );
  return [
    ...gone.map(([name]) => ({ name, state: 'replacing' as const })),
    ...nodes,
  ];
}

export async function planKill(
  snapshot: KillSnapshot,
  context: KillContext,
): Promise<Plan<KillAction, KillMemory>> {
  const { config, memory, now } = context;
  const pool = new Pool(snapshot.nodes, context);
  const steps = new Map(
    Object.entries(memory?.kills ?? {}).map(([name, kill]) => [
      name,
      advanceKill(name, kill, snapshot, pool, context),
    ]),
  );

  const lives = { ...pool.lives };
  const running: KillMemory['kills'] = {};
  const reports: Report[] = [];
  for (const [name, { kill, failure, drain }] of steps) {
    if (kill) running[name] = kill;
    if (failure)
      reports.push({
        ...failure,
        type: 'kill',
        target: nodeTarget({ name }),
        entityRefs: drain?.blockingEntities ?? [],
      });
    if (failure && !kill && lives[name])
      lives[name] = { ...lives[name], retryAt: now + RETRY_AFTER };
  }
  const lifts = snapshot.nodes
    .filter(
      node =>
        hasOurMark(node, 'kill', context) &&
        (running[node.name]?.phase ?? 'recovering') === 'recovering',
    )
    .map(node =>
      uncordon(node, {
        reason: 'kill-over',
        message: 'No kill of this machine is under way.',
      }),
    );

  const skips = compact(pool.candidates.map(node => skipOf(node, snapshot)));
  const killable = pool.candidates.filter(
    node =>
      !skipOf(node, snapshot) &&
      !lifts.some(({ target }) => target.name === node.name),
  );
  const scheduled = await scheduleKills(
    context.obstacle
      ? killable.filter(node => pool.killTimeOf(node))
      : killable,
    pool,
    context,
  );
  const started =
    context.obstacle || snapshot.cloudError
      ? { kills: running, actions: [], skips: [] }
      : startKills(running, snapshot, pool, context);
  if (config.tasks.kill.enabled && pool.candidates.length === 0)
    skips.push({
      reason: 'no-nodes',
      message: 'No node matches tasks.kill.nodeSelector.',
    });

  const isBusy =
    lifts.length > 0 ||
    [...steps.keys(), ...Object.keys(started.kills)].some(
      name => steps.get(name)?.failure?.reason !== 'pool-not-recovered',
    );
  return {
    actions: [
      ...lifts,
      ...[...steps.values()].flatMap(step => step.actions ?? []),
      ...scheduled.actions,
      ...started.actions,
    ],
    skips: [
      ...skips,
      ...[...steps.values()].flatMap(step => step.drain?.skips ?? []),
      ...started.skips.filter(
        ({ target }) => !skips.some(skip => skip.target?.name === target?.name),
      ),
    ],
    reports,
    problem:
      snapshot.cloudError ??
      [...snapshot.machines.values()].find(({ denial }) => denial)?.denial ??
      reports
        .filter(({ target }) => running[target.name])
        .map(({ target, message }) => `${target.name}: ${message}`)[0],
    memory: {
      kills: started.kills,
      lives: config.tasks.kill.enabled ? lives : {},
    },
    changesAt: isBusy
      ? now
      : Math.min(
          ...compact([...scheduled.killTimes.values()]).filter(at => at > now),
        ),
    details: {
      nodes: describePool(pool, steps, scheduled.killTimes, snapshot, context),
      allowedWindows: pool.allowed
        .filter(({ start }) => start < now + DAY)
        .map(toTimeWindow),
    },
  };
}
