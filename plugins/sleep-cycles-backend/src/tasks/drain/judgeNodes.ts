import { Explanation, Skip } from 'backstage-plugin-sleep-cycles-common';
import { Node } from 'backstage-plugin-sleep-cycles-node/internal';
import { isEmpty, keyBy, once } from 'lodash';
import { IntentResolver } from '../../intent/IntentResolver';
import { ScopeLayout } from '../../intent/ScopeLayout';
import { mapYielding } from '../../mapYielding';
import { hasOurCordon, nodeTarget } from '../nodes/nodeActions';
import { NodeDrain } from '../nodes/NodeDrain';
import { NodeSnapshot } from '../nodes/observeNodes';
import { Report } from '../types';
import { reasonToStop } from './cordons';
import { failureOf } from './outcomes';
import { reasonToSpare } from './selection';
import { DrainContext, DrainRun, NodeResult } from './types';

interface RunState {
  run?: DrainRun;
  isNewRun: boolean;
  selected: Node[];
  /** Each node with our mark, and why its cordon is lifted whatever its drain does. */
  lifts: Map<Node, Explanation | undefined>;
}

const TAKEN: Explanation = {
  reason: 'cordon-changed',
  message: 'Someone lifted or took over its cordon before it was empty.',
};

function drained(drain: NodeDrain): NodeResult {
  const { name } = drain.node;
  return { status: 'drained', name, remark: drain.describeReplacements() };
}

/** Sorts a run's pending nodes into those that are still drained, and those whose part has ended. */
export async function judgeNodes(
  { run, isNewRun, selected, lifts }: RunState,
  snapshot: NodeSnapshot,
  context: DrainContext,
) {
  const settings = context.config.tasks.drain;
  const stop = reasonToStop(context);
  const skips: Skip[] = [];
  const reports: Report[] = [];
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
      skips.push({ ...spared, target: nodeTarget(node) });
      return { ...spared, status, name };
    }
    const failure = isNewRun ? undefined : failureOf(drain, context);
    const entityRefs = drain.blockingEntities;
    return failure && { ...failure, status: 'failed', name, entityRefs };
  };

  const results = { ...run?.results };
  const active: NodeDrain[] = [];
  // They stay pending until the cordon is seen gone, in case lifting it takes another try.
  const abandoned = new Map<NodeDrain, Explanation>();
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
      skips.push(...drain.skips);
      if (settings.dryRun) results[uid] = drained(drain);
      return;
    }
    results[uid] = result;
    if (result.status === 'drained') return;

    const { reason, message, entityRefs = [] } = result;
    const hasFailed = result.status === 'failed';
    const target = nodeTarget(node);
    if (hasFailed)
      reports.push({ type: 'drain', target, reason, message, entityRefs });
    if (isCordoned)
      abandoned.set(drain, {
        reason,
        message: hasFailed ? 'Its drain has failed.' : message,
      });
  });
  return { active, abandoned, results, skips, reports };
}
