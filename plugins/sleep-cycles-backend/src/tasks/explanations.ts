import {
  describeEntity,
  Explanation,
  Suspension,
} from 'backstage-plugin-sleep-cycles-common';
import { describeInstant } from 'backstage-plugin-sleep-cycles-node/internal';
import { PlanContext } from './types';

export function describeSuspension(
  task: string,
  { by, reason, until }: Suspension,
  timezone: string,
): Explanation {
  const end = until
    ? describeInstant(Date.parse(until), timezone)
    : 'an admin resumes it';
  return {
    reason: 'suspended',
    message: `The ${task} task is suspended on this cluster by ${describeEntity(by)}${reason ? ` (${reason})` : ''}. Nothing changes until ${end}.`,
  };
}

export function describeSettling({
  policy,
  config,
  now,
}: PlanContext): Explanation {
  const message =
    policy.settlesAt === Infinity || policy.settlesAt <= now
      ? `The catalog has not been read ${policy.settlesAt <= now ? 'again ' : ''}yet, so nothing is taken down.`
      : `The catalog may still be filling, so nothing is taken down before ${describeInstant(policy.settlesAt, config.tasks.sleep.timezone)} (catalog.settle).`;
  return { reason: 'catalog-settling', message };
}
