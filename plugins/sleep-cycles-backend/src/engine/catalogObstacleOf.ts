import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  describeInstant,
  TaskName,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { CatalogFailure, PolicySource } from '../policy/PolicySource';
import { describeSettling } from '../tasks/explanations';
import { PlanContext } from '../tasks/types';

export function describeCatalogFailure(
  { since, message }: CatalogFailure,
  { config }: PlanContext,
): string {
  return `The catalog has been unreadable since ${describeInstant(since, config.tasks.sleep.timezone)} (${message}).`;
}

/** While the catalog is away, owners can neither opt a Service out nor keep it on their tab. */
async function oldCopyObstacleOf(
  context: PlanContext,
  policies: PolicySource,
): Promise<Explanation | undefined> {
  const [failure, isFromBeforeStop] = await Promise.all([
    policies.lastingFailure(),
    policies.isFromBeforeStop(),
  ]);
  if (failure)
    return {
      reason: 'unreadable',
      message: `${describeCatalogFailure(failure, context)} No Service is deleted until it can be read.`,
    };
  return isFromBeforeStop
    ? {
        reason: 'catalog-settling',
        message:
          'The catalog has not been read since the backend started, so no Service is deleted yet.',
      }
    : undefined;
}

/** Why a task with a cadence cannot go by the copy of the catalog. */
export async function catalogObstacleOf(
  task: TaskName,
  context: PlanContext,
  policies: PolicySource,
): Promise<Explanation | undefined> {
  const { config, policy, tuning } = context;
  if (!policy.isSettled) return describeSettling(context);

  if (task === 'idleKnative') return oldCopyObstacleOf(context, policies);
  if (!(task in tuning)) return undefined;
  if (config.entityRef && !policy.hasLookedFor(config.entityRef))
    return {
      reason: 'catalog-settling',
      message: `${config.entityRef} has not been read from the catalog yet, and may limit this task.`,
    };
  const [problem] = tuning[task as keyof typeof tuning].problems;
  return (
    problem && {
      reason: 'broken-annotation',
      message: `${problem.annotation} on ${problem.entityRef} cannot be followed: ${problem.message}.`,
    }
  );
}
