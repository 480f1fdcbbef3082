import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import { flatten } from 'lodash';
import { mapYielding } from '../../mapYielding';
import { describeNode } from '../nodes/describeNode';
import {
  cordon,
  hasOurCordon,
  hasOurMark,
  NodeAction,
  uncordon,
} from '../nodes/nodeActions';
import { NodeDrain } from '../nodes/NodeDrain';
import { NodeSnapshot } from '../nodes/observeNodes';
import { Plan } from '../types';
import { cordonEndsAt, reasonToLift, reasonToStop } from './cordons';
import { judgeNodes } from './judgeNodes';
import { endingOf } from './outcomes';
import { isSelected } from './selection';
import { DrainContext, DrainMemory } from './types';

const SCHEDULED: Explanation = {
  reason: 'scheduled',
  message: 'It is selected for the drain.',
};

async function emptyNodes(
  active: NodeDrain[],
  uncordoned: NodeDrain[],
  context: DrainContext,
): Promise<NodeAction[]> {
  const cordons = uncordoned.map(({ node }) =>
    cordon(node, 'drain', SCHEDULED, context),
  );
  if (context.config.tasks.drain.dryRun || context.trigger.type === 'preview')
    return flatten([
      cordons,
      ...(await mapYielding(active, drain => drain.allRemovals())),
    ]);
  // No pod goes before every node is cordoned, or it might land on the next one.
  if (cordons.length) return cordons;
  const others = active.filter(drain => !drain.holdsOnlyBackstage);
  return flatten(
    await mapYielding(others.length ? others : active, drain =>
      drain.nextRemovals(),
    ),
  );
}

export async function planDrain(
  snapshot: NodeSnapshot,
  context: DrainContext,
): Promise<Plan<NodeAction, DrainMemory>> {
  const { config, memory, now, obstacle } = context;
  const settings = config.tasks.drain;
  const marked = snapshot.nodes.filter(node =>
    hasOurMark(node, 'drain', context),
  );
  const lifts = new Map(
    marked.map(node => [node, reasonToLift(node, context)]),
  );

  const isNewRun =
    context.run !== undefined && context.run.slot !== memory?.run?.slot;
  const selected = snapshot.nodes.filter(node => isSelected(node, context));
  let run = memory?.run;
  if (isNewRun && (reasonToStop(context) || !obstacle)) {
    run = {
      slot: context.run!.slot,
      startedAt: now,
      pending: Object.fromEntries(selected.map(({ uid }) => [uid, false])),
    };
  }

  const { active, abandoned, results, skips, reports } = await judgeNodes(
    { run, isNewRun, selected, lifts },
    snapshot,
    context,
  );
  const uncordoned = active.filter(
    ({ node }) => !hasOurCordon(node, 'drain', context),
  );
  const actions = obstacle ? [] : await emptyNodes(active, uncordoned, context);
  for (const [{ node }, why] of abandoned) lifts.set(node, why);
  for (const [node, why] of lifts) {
    if (why && !uncordoned.some(drain => drain.node === node))
      actions.push(uncordon(node, why));
  }
  if (settings.enabled && selected.length === 0)
    skips.push({
      reason: 'no-nodes',
      message: 'No node matches tasks.drain.nodeSelectors.',
    });

  const pending = [...(settings.dryRun ? [] : active), ...abandoned.keys()];
  const inProgress = new Map(
    await mapYielding(
      active.filter(drain => !isNewRun && !uncordoned.includes(drain)),
      drain => [drain.node, drain.progress] as const,
    ),
  );
  const isUnfinished =
    pending.length > 0 || (isNewRun && run?.slot !== context.run?.slot);
  return {
    actions,
    skips,
    reports,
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
