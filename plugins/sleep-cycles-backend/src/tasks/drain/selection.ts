import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import { Node } from 'backstage-plugin-sleep-cycles-node/internal';
import { describeCause } from '../../intent/verdict';
import { hasOurCordon } from '../nodes/nodeActions';
import { NodeDrain } from '../nodes/NodeDrain';
import { NodeSnapshot } from '../nodes/observeNodes';
import { IntentResolver } from '../../intent/IntentResolver';
import { WorkloadSleeper } from '../sleep/kubernetes/WorkloadSleeper';
import { DrainContext } from './types';

export function isSelected(
  { labels, isDeleting }: Node,
  { config, tuning }: DrainContext,
): boolean {
  const isConfigured = config.tasks.drain.nodeSelectors.some(selector =>
    selector.matches(labels),
  );
  return (
    isConfigured && !isDeleting && (tuning.drain.nodes?.matches(labels) ?? true)
  );
}

/** Why a selected node is not drained, or not any further. */
export function reasonToSpare(
  drain: NodeDrain,
  snapshot: NodeSnapshot,
  intents: IntentResolver,
  context: DrainContext,
): Explanation | undefined {
  if (drain.node.isCordoned && !hasOurCordon(drain.node, 'drain', context)) {
    return {
      reason: 'cordoned',
      message: 'Someone else has cordoned it, so it stays as they left it.',
    };
  }
  for (const pod of drain.pods.filter(
    ({ isFinished, isTerminating }) => !isFinished && !isTerminating,
  )) {
    const workload = snapshot.workloadOf(pod);
    if (!workload) continue;
    const sleeper = new WorkloadSleeper(workload, snapshot.sleep);
    const { outOfScope, verdict } = intents.intentOf(sleeper);
    if (outOfScope) continue;
    const { state, cause } = verdict;
    if (state === 'asleep' && context.sleepSuspension && !sleeper.marks) {
      return {
        reason: 'workload-awake',
        message: `It runs ${drain.describe(pod)}, which stays up because the sleep task is suspended.`,
      };
    }
    if (state !== 'asleep' && cause.type !== 'unscheduled') {
      return {
        reason: 'workload-awake',
        message: `It runs ${drain.describe(pod)}, which is ${state} ${describeCause(cause)}.`,
      };
    }
  }
  return drain.refusal;
}
