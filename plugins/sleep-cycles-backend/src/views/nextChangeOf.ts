import { OverrideState } from 'backstage-plugin-sleep-cycles-common';
import { resumedAt } from '../engine/TaskState';
import { Verdict } from '../intent/verdict';
import { ClusterView } from './ClusterView';

/** When a verdict next has something put to sleep or woken. A suspension, by an override or of the task, leaves it as it is. */
export function nextChangeOf(
  { changes, next, state: present }: Verdict,
  { suspension }: ClusterView,
): Verdict['next'] {
  const carryOut = (state: OverrideState, at: number) =>
    state === present || state === 'suspended'
      ? undefined
      : { state, at: resumedAt(at, suspension) };
  if (!next || carryOut(next.state, next.at)?.at === next.at) return next;
  let due: Verdict['next'];
  for (const { state, at } of changes()) {
    if (due && due.at < at) break;
    due = carryOut(state, at);
    if (due?.at === Infinity) return undefined;
  }
  return due;
}
