import { ClusterStatus } from 'backstage-plugin-sleep-cycles-common';
import { Finding } from './Finding';

/** What holds each enabled task up, unless the check of the credential or the rights has said so. */
export function checkTasks({ error, tasks }: ClusterStatus): Finding[] {
  if (error) return [];
  return tasks.flatMap(({ name, enabled, problem, problemReason, notice }) => {
    const found = problemReason === 'missing-permission' ? undefined : problem;
    const isFault = found && problemReason !== 'catalog-settling';
    const message = found ?? notice;
    if (!enabled || !message) return [];
    return {
      check: 'task',
      result: isFault ? 'problem' : 'off',
      message: `${name}: ${message}`,
    };
  });
}
