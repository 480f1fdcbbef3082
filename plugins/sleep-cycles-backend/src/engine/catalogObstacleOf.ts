import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  describeInstant,
  TaskName,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { CatalogFailure, Outage } from '../policy/CatalogOutages';
import { PolicySource } from '../policy/PolicySource';
import { describeSettling } from '../tasks/explanations';
import { PlanContext } from '../tasks/types';

export function describeCatalogFailure(
  { since, message }: CatalogFailure,
  { config }: PlanContext,
): string {
  return `The catalog has been unreadable since ${describeInstant(since, config.tasks.sleep.timezone)} (${message}).`;
}

/** While the catalog is away, owners can neither opt a Service out nor keep it on their tab. */
function outageObstacleOf(
  { failure, isFromBeforeStop, catchesUpAt }: Outage,
  context: PlanContext,
): Explanation | undefined {
  if (failure)
    return {
      reason: 'unreadable',
      message: `${describeCatalogFailure(failure, context)} No Service is deleted until it can be read.`,
    };
  if (isFromBeforeStop)
    return {
      reason: 'catalog-settling',
      message:
        'The catalog has not been read since the backend started, so no Service is deleted yet.',
    };
  if (catchesUpAt === undefined) return undefined;
  return {
    reason: 'catalog-settling',
    message: `The catalog may still be catching up after an outage, so no Service is deleted before ${describeInstant(catchesUpAt, context.config.tasks.sleep.timezone)} (catalog.settle).`,
  };
}

/** Why a task with a cadence cannot go by the copy of the catalog. */
export async function catalogObstacleOf(
  task: TaskName,
  context: PlanContext,
  policies: PolicySource,
): Promise<Explanation | undefined> {
  const { config, policy, tuning } = context;
  if (!policy.isSettled) return describeSettling(context);

  if (task === 'idleKnative')
    return outageObstacleOf(await policies.outages.current(), context);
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
