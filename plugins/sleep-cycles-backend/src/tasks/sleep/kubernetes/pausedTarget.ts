import {
  readMarks,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Decision, Note, SleepContext } from '../types';
import { Surroundings } from './Surroundings';

/** What to remember of the target of a ScaledObject that we have paused. */
export function noteOnTarget(
  scaler: Workload,
  instance: string,
): Note | undefined {
  const marks = readMarks(scaler);
  return marks?.pods && marks.instance === instance && scaler.replicas === 0
    ? { paused: { saved: marks.pods, left: scaler.pausedAt ?? 0 } }
    : undefined;
}

/** KEDA leaves the target of a deleted ScaledObject where it is, so it becomes a sleeper of its own. */
export function takeOverTarget(
  workload: Workload,
  surroundings: Surroundings,
  { config, memory }: SleepContext,
): Decision | undefined {
  const note = memory?.get(workload.uid);
  const { replicas } = workload;
  if (
    !note?.paused ||
    readMarks(workload) ||
    replicas > note.paused.left ||
    replicas >= note.paused.saved
  )
    return undefined;
  if (!surroundings.isSynced(workload.kind)) return { note };
  return {
    note,
    action: {
      type: 'relabel',
      effect: 'restore',
      marks: {
        state: 'asleep',
        saved: note.paused.saved,
        left: replicas,
        instance: config.instance,
      },
      reason: 'scaler-deleted',
      message: `Its ScaledObject was deleted while it slept, so its count of ${note.paused.saved} is saved on it.`,
    },
  };
}
