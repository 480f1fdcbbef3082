import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import { TaskName } from 'backstage-plugin-sleep-cycles-node/internal';
import { PolicySource } from '../policy/PolicySource';
import {
  describeCatalogFailure,
  describeSettling,
} from '../tasks/explanations';
import { PlanContext } from '../tasks/types';

/** Why a task with a cadence cannot go by the copy of the catalog. */
export async function catalogObstacleOf(
  task: TaskName,
  context: PlanContext,
  policies: PolicySource,
): Promise<Explanation | undefined> {
  const { config, policy, tuning } = context;
  if (!policy.isSettled) return describeSettling(context);

  // Its owners can neither opt a Service out nor keep it on their tab meanwhile.
  const failure = task === 'idleKnative' && (await policies.lastingFailure());
  if (failure)
    return {
      reason: 'unreadable',
      message: `${describeCatalogFailure(failure, context)} No Service is deleted until it can be read.`,
    };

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
