import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  describeDuration,
  HOUR,
  Node,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { isEmpty, keyBy, once } from 'lodash';
import { describeNode } from '../nodes/describeNode';
import {
  cordon,
  hasOurCordon,
  hasOurMark,
  NodeAction,
  nodeTarget,
  uncordon,
} from '../nodes/nodeActions';
import { NodeDrain } from '../nodes/NodeDrain';
import { NodeSnapshot } from '../nodes/observeNodes';
import { IntentResolver } from '../../intent/IntentResolver';
import { ScopeLayout } from '../../intent/ScopeLayout';
import { mapYielding } from '../../mapYielding';
import { isForWake } from '../Trigger';
import { Plan, Report } from '../types';
import { endingOf, failureOf } from './outcomes';
import { isSelected, reasonToSpare } from './selection';
import { DrainContext, DrainMemory, NodeResult } from './types';

const SCHEDULED: Explanation = {
  reason: 'scheduled',
  message: 'It is selected for the drain.',
};

function cordonEndsAt(node: Node, { config }: DrainContext): number {
  return (
    (Date.parse(node.cordonMark!.time) || 0) + config.tasks.drain.cordonFor
  );
}

/** Why all our cordons are lifted and the run ends. */
function reasonToStop({
  config,
  trigger,
}: DrainContext): Explanation | undefined {
  if (isForWake(trigger))
    return {
      reason: 'wake',
      message: 'Workloads are about to wake, and need the node.',
    };
  return config.tasks.drain.enabled
    ? undefined
    : { reason: 'task-disabled', message: 'The drain task is switched off.' };
}

function reasonToLift(
  node: Node,
  context: DrainContext,
): Explanation | undefined {
  if (!hasOurCordon(node, 'drain', context))
    return {
      reason: 'mark-outdated',
      message: 'The cordon is no longer ours.',
    };
  const { cordonFor } = context.config.tasks.drain;
  const left = cordonEndsAt(node, context) - context.now;
  // Replicas' clocks may differ a little.
  if (left > cordonFor + HOUR)
    return {
      reason: 'cordon-expired',
      message:
        'Its cordon is dated in the future, so its age is unknown. A clock may have been set back.',
    };
  if (left > 0) return reasonToStop(context);
  return {
    reason: 'cordon-expired',
    message: `It has been cordoned for ${describeDuration(cordonFor)} (cordonFor).`,
  };
}

const TAKEN: Explanation = {
  reason: 'cordon-changed',
  message: 'Someone lifted or took over its cordon before it was empty.',
};

function drained(drain: NodeDrain): NodeResult {
  const { name } = drain.node;
  return { status: 'drained', name, remark: drain.describeReplacements() };
}

export async function planDrain(
  snapshot: NodeSnapshot,
  context: DrainContext,
): Promise<Plan<NodeAction, DrainMemory>> {
  const { config, memory, now, obstacle } = context;
  const settings = config.tasks.drain;
  const plan: Plan<NodeAction, DrainMemory> & { reports: Report[] } = {
    actions: [],
    skips: [],
    reports: [],
    memory: { hasCordons: false },
  };
  const marked = snapshot.nodes.filter(node =>
    hasOurMark(node, 'drain', context),
  );
  const lifts = new Map(
    marked.map(node => [node, reasonToLift(node, context)]),
  );

  const isNewRun =
    context.run !== undefined && context.run.slot !== memory?.run?.slot;
  const stop = reasonToStop(context);
  const selected = snapshot.nodes.filter(node => isSelected(node, context));
  let run = memory?.run;
  if (isNewRun && (stop || !obstacle)) {
    run = {
      slot: context.run!.slot,
      startedAt: now,
      pending: Object.fromEntries(selected.map(({ uid }) => [uid, false])),
    };
  }

  // A wake may be waiting for the cordons to go, and that needs no intents.
  if (!stop && !isEmpty(run?.pending))
    await ScopeLayout.prepare(snapshot.sleep, context);
  const intents = once(() => new IntentResolver(snapshot.sleep, context));
  const rules = {
    removal: 'evict' as const,
    deleteEmptyDirData: settings.deleteEmptyDirData,
    // Backstage's own pod waits for all others, so it gets a period of its own.
    timeout: (drain: NodeDrain) =>
      settings.timeout * (drain.holdsOnlyBackstage ? 2 : 1),
    isLeaving: (node: Node) => selected.includes(node),
  };
  const resultOf = (
    drain: NodeDrain,
    isCordoned: boolean,
  ): NodeResult | undefined => {
    const { node } = drain;
    const { name } = node;
    const hasBegun = run!.pending[node.uid];
    const status = hasBegun ? 'stopped' : 'skipped';
    const lift = lifts.get(node);
    if (stop) return { ...stop, status: 'stopped', name };
    if ((isCordoned || hasBegun) && drain.pods.length === 0)
      return drained(drain);
    // A cordon that has gone, whoever lifted it, is not put back in this run.
    if (lift?.reason === 'cordon-expired') return { ...lift, status, name };
    if (hasBegun && !isCordoned) return { ...TAKEN, status, name };

    const spared: Explanation | undefined = selected.includes(node)
      ? reasonToSpare(drain, snapshot, intents(), context)
      : { reason: 'not-selected', message: 'It is no longer selected.' };
    if (spared) {
      plan.skips.push({ ...spared, target: nodeTarget(node) });
      return { ...spared, status, name };
    }
    const failure = isNewRun ? undefined : failureOf(drain, context);
    const entityRefs = drain.blockingEntities;
    return failure && { ...failure, status: 'failed', name, entityRefs };
  };

  const results = { ...run?.results };
  const active: NodeDrain[] = [];
  // They stay pending until the cordon is seen gone, in case lifting it takes another try.
  const abandoned: NodeDrain[] = [];
  const byUid = keyBy(snapshot.nodes, 'uid');
  await mapYielding(Object.keys(run?.pending ?? {}), uid => {
    const node: Node | undefined = byUid[uid];
    if (!node) {
      results[uid] ??= { status: 'drained' };
      return;
    }
    const before = run!.drains?.[uid];
    const drain = new NodeDrain(node, before, snapshot, rules, context);
    const isCordoned = hasOurCordon(node, 'drain', context) && !lifts.get(node);
    const result: NodeResult | undefined =
      results[uid] ?? resultOf(drain, isCordoned);
    if (!result) {
      active.push(drain);
      plan.skips.push(...drain.skips);
      if (settings.dryRun) results[uid] = drained(drain);
      return;
    }
    results[uid] = result;
    if (result.status === 'drained') return;

    const { reason, message, entityRefs = [] } = result;
    const hasFailed = result.status === 'failed';
    const target = nodeTarget(node);
    if (hasFailed)
      plan.reports.push({ type: 'drain', target, reason, message, entityRefs });
    if (isCordoned) {
      abandoned.push(drain);
      lifts.set(node, {
        reason,
        message: hasFailed ? 'Its drain has failed.' : message,
      });
    }
  });

  const uncordoned = active.filter(
    ({ node }) => !hasOurCordon(node, 'drain', context),
  );
  const showsEverything = settings.dryRun || context.trigger.type === 'preview';
  const others = active.filter(drain => !drain.holdsOnlyBackstage);
  const remove = (
    drains: NodeDrain[],
    removalsOf: (drain: NodeDrain) => NodeAction[],
  ) => mapYielding(drains, drain => plan.actions.push(...removalsOf(drain)));
  if (!obstacle) {
    plan.actions.push(
      ...uncordoned.map(({ node }) =>
        cordon(node, 'drain', SCHEDULED, context),
      ),
    );
    if (showsEverything) await remove(active, drain => drain.allRemovals());
    // No pod goes before every node is cordoned, or it might land on the next one.
    else if (uncordoned.length === 0)
      await remove(others.length ? others : active, drain =>
        drain.nextRemovals(),
      );
  }
  for (const [node, why] of lifts) {
    if (why && !uncordoned.some(drain => drain.node === node))
      plan.actions.push(uncordon(node, why));
  }
  if (settings.enabled && selected.length === 0)
    plan.skips.push({
      reason: 'no-nodes',
      message: 'No node matches tasks.drain.nodeSelectors.',
    });

  const pending = [...(settings.dryRun ? [] : active), ...abandoned];
  const inProgress = new Map(
    await mapYielding(
      active.filter(drain => !isNewRun && !uncordoned.includes(drain)),
      drain => [drain.node, drain.progress] as const,
    ),
  );
  const isUnfinished =
    pending.length > 0 || (isNewRun && run?.slot !== context.run?.slot);
  return {
    ...plan,
    memory: {
      run: run && {
        ...run,
        pending: Object.fromEntries(
          pending.map(drain => [drain.node.uid, !uncordoned.includes(drain)]),
        ),
        drains: Object.fromEntries(
          pending.map(({ node, state }) => [node.uid, state]),
        ),
        results,
      },
      hasCordons: marked.length + pending.length > 0,
    },
    isUnfinished,
    ending:
      run && !isUnfinished
        ? endingOf(Object.values(results), settings.dryRun)
        : undefined,
    changesAt: Math.min(
      pending.length ? now : Infinity,
      ...marked.map(node =>
        lifts.get(node) ? now : cordonEndsAt(node, context),
      ),
    ),
    details: {
      nodes: [...new Set([...selected, ...marked])].map(node =>
        describeNode(node, {
          drain: inProgress.get(node),
          state:
            inProgress.has(node) && !context.suspension
              ? 'draining'
              : undefined,
        }),
      ),
    },
  };
}
