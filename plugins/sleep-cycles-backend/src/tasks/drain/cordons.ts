import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  describeDuration,
  HOUR,
  Node,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { hasOurCordon } from '../nodes/nodeActions';
import { isForWake } from '../Trigger';
import { DrainContext } from './types';

export function cordonEndsAt(node: Node, { config }: DrainContext): number {
  return (
    (Date.parse(node.cordonMark!.time) || 0) + config.tasks.drain.cordonFor
  );
}

/** Why all our cordons are lifted and the run ends. */
export function reasonToStop({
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

export function reasonToLift(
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
