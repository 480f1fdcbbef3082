import {
  ClusterAvailability,
  ResourceStatus,
} from 'backstage-plugin-sleep-cycles-common';
import {
  countToRestore,
  SECOND,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { sortBy } from 'lodash';
import { troubleOfSlowWake, wakeFailureOf } from '../tasks/sleep/decide';
import { WorkloadSleeper } from '../tasks/sleep/kubernetes/WorkloadSleeper';
import {
  Decision,
  isDown,
  ManagedSleeper,
  SleepContext,
} from '../tasks/sleep/types';
import { Failure } from '../tasks/types';

export type Condition = Pick<ResourceStatus, 'state' | 'skip' | 'progress'>;

const UNSYNCED = {
  reason: 'unsynced',
  message: 'It cannot be read just now, and is not put to sleep meanwhile.',
} as const;

/** A change that a cloud has put off, or makes in steps, is under way for as long as a start may take. */
function conditionAfterFailure(
  { namespace, startTimeout = 0 }: ManagedSleeper,
  { action, note, progress }: Decision,
  { message, isBlocked }: Failure,
  { now }: SleepContext,
): Condition {
  const { type } = action!;
  const isOverdue = now - (note?.triedSince ?? now) > startTimeout;
  if (isBlocked && !namespace && !isOverdue)
    return {
      state: type === 'sleep' ? 'sleeping' : 'waking',
      skip: {
        reason: 'retry-later',
        message: `It goes on shortly. ${message}`,
      },
      progress,
    };
  const what = type === 'release' ? 'finish waking' : type;
  return {
    state: 'failed',
    skip: {
      reason: 'write-failed',
      message: `Could not ${what} it, and will try again: ${message}`,
    },
  };
}

/**
 * A sleeper's state as the tab shows it, from the same decision that a run acts on.
 *
 * @param isShown - False while going through a whole fleet, which would otherwise have all its pods listed.
 */
export function conditionOf(
  sleeper: ManagedSleeper,
  decision: Decision,
  context: SleepContext,
  { isShown = true } = {},
): Condition {
  const { action, skip, note, progress } = decision;
  const { state, remark } = sleeper;
  if (!sleeper.isSynced) return { state: 'unknown', skip: UNSYNCED };
  const failure = action && context.failureOf(action.type, sleeper.target);
  if (failure)
    return conditionAfterFailure(sleeper, decision, failure, context);
  if (skip?.reason === 'count-lost' || skip?.reason === 'start-failed')
    return { state: 'failed', skip };
  const suspended = skip?.reason === 'suspended' ? skip : undefined;
  if (note?.failedStart) {
    const message = `${note.failedStart.message} ${suspended?.message ?? 'It is being tried again.'}`;
    return { state: 'failed', skip: { reason: 'start-failed', message } };
  }
  if (
    action?.type === 'wake' ||
    skip?.reason === 'awaits-dependency' ||
    skip?.reason === 'still-stopping' ||
    (isDown(sleeper) && note?.startedAt !== undefined && !suspended)
  )
    return { state: 'waking', skip, progress };
  if (skip?.reason === 'awaits-dependant') return { state: 'sleeping', skip };
  if (action?.type === 'sleep') {
    if (!context.config.tasks.sleep.dryRun) return { state: 'sleeping' };
    const message = `Dry run is on, so it is left as it is. A real run would do this: ${action.message}`;
    return {
      state: state === 'awake' ? state : 'asleep',
      skip: { reason: 'dry-run', message },
    };
  }
  if (isDown(sleeper)) return { state, skip: skip ?? remark };

  const wakeFailure = wakeFailureOf(
    sleeper,
    note?.wokenAt,
    context.now,
    isShown,
  );
  if (wakeFailure) return { state: 'failed', skip: wakeFailure };
  if (note?.wokenAt === undefined) return { state, skip: skip ?? remark };
  const { message } =
    troubleOfSlowWake(sleeper, note.wokenAt, context.now, isShown) ?? {};
  return {
    state: 'waking',
    skip: message ? { reason: 'not-ready', message } : skip,
    progress,
  };
}

/** The API lists workloads, with their counts, apart from other sleepers. */
export function listSleepers(
  rows: Array<{ sleeper: ManagedSleeper; condition: Condition }>,
  { memory }: SleepContext,
): Pick<ClusterAvailability, 'workloads' | 'resources'> {
  const workloads: ClusterAvailability['workloads'] = [];
  const resources: ResourceStatus[] = [];
  for (const { sleeper, condition } of rows) {
    if (!(sleeper instanceof WorkloadSleeper)) {
      const { took } = memory?.get(sleeper.id) ?? {};
      resources.push({
        id: sleeper.target.name,
        name: sleeper.name,
        kind: sleeper.target.kind,
        startSeconds: took && Math.round(took / SECOND),
        ...condition,
      });
      continue;
    }
    const { marks, subject, target, workload } = sleeper;
    workloads.push({
      ...target,
      namespace: workload.namespace,
      replicas: subject.replicas,
      hasCount: !subject.type.asleep,
      ready: subject.readyPods,
      saved:
        marks?.state === 'asleep' && !workload.subject
          ? countToRestore(workload, marks)
          : undefined,
      ...condition,
    });
  }
  return {
    workloads: sortBy(workloads, ['namespace', 'name', 'kind']),
    resources: resources.length ? sortBy(resources, 'id') : undefined,
  };
}
