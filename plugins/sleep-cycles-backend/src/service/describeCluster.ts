import {
  ClusterStatus,
  HistoryEntry,
  TaskStatus,
} from 'backstage-plugin-sleep-cycles-common';
import {
  hasStatus,
  SECOND,
  toTimestamp,
  waitUpTo,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { isEqual, uniq, uniqWith } from 'lodash';
import { Stores } from '../database/openStores';
import { describeRun, Run, TaskKey } from '../database/RunStore';
import { describeCatalogFailure } from '../engine/catalogObstacleOf';
import { ClusterEngine } from '../engine/ClusterEngine';
import { TaskLoop } from '../engine/TaskLoop';
import { PassStatus } from '../engine/TaskState';
import { PolicySource } from '../policy/PolicySource';
import { DrainMemory } from '../tasks/drain/types';
import { SleepMemory } from '../tasks/sleep/types';
import { describeUse, troubleWithUse } from '../views/troubleWithUse';

const REVIEW_WAIT = 2 * SECOND;
const NAMED_FAILURES = 5;

async function failuresOf(
  { cluster, task }: TaskKey,
  run: Run,
  { history }: Stores,
): Promise<HistoryEntry[]> {
  const { items } = await history.ofCluster(cluster, {
    task,
    outcome: 'failed',
    limit: Math.min(run.failed, NAMED_FAILURES),
  });
  const ofRun = items.filter(({ at }) => Date.parse(at) >= run.slot);
  // History has a failure that repeats only from its first time.
  return ofRun.length ? ofRun : items.slice(0, 1);
}

async function describeTask(
  loop: TaskLoop,
  stores: Stores,
): Promise<TaskStatus> {
  const { planner, state, task } = loop;
  const { enabled, dryRun, timezone } = state.settings;
  const [{ context, status }, bookedSuspension, lastRun] = await Promise.all([
    planner.load(),
    state.bookedSuspension(),
    stores.runs.last(state.key),
  ]);
  const { suspension } = context;
  // A suspended task makes a pass only to lift cordons, so what its last one found may no longer be so.
  const isCurrent = !suspension || (await state.hasPendingUncordon());
  const { problem, problemReason, notice }: PassStatus = isCurrent
    ? status
    : {};
  const nextRun =
    enabled && !suspension
      ? await loop.nextRun(context, bookedSuspension)
      : Infinity;
  return {
    name: task.name,
    enabled,
    dryRun,
    timezone,
    suspension,
    bookedSuspension,
    ...(enabled && { problem, problemReason }),
    notice,
    lastRun: lastRun && describeRun(lastRun),
    failures: lastRun?.failed
      ? await failuresOf(state.key, lastRun, stores)
      : undefined,
    nextRun: Number.isFinite(nextRun) ? toTimestamp(nextRun) : undefined,
  };
}

/** A task that is off shows no problem of its own, and the roles that `manifests` prints then lack what it needs for this. */
async function warnOfCordons({ state }: TaskLoop): Promise<string[]> {
  const { body } = await state.memory<DrainMemory>();
  return body?.hasCordons && !state.settings.enabled
    ? [
        'The drain task is off, but has not lifted its cordons yet. If that lasts, resume it, and let the credential list and patch nodes until it has.',
      ]
    : [];
}

export async function describeCluster(
  { cluster, loops, warnings }: ClusterEngine,
  { policies, stores }: { policies: PolicySource; stores: Stores },
): Promise<Omit<ClusterStatus, 'mayOperate'>> {
  const { annotationContext, entityRef } = cluster.config;
  const all = Object.values(loops);
  // A cluster that refuses a request has been reached.
  const reachable =
    cluster.namespaces.isSynced || hasStatus(cluster.namespaces.error, 403);
  const missing = reachable
    ? await waitUpTo(
        REVIEW_WAIT,
        Promise.all(all.map(({ accessReview }) => accessReview.missing())),
      )
    : [];
  const { context } = await loops.sleep.planner.load<SleepMemory>();
  const { now, policy, tuning } = context;
  const lacksEntity =
    entityRef &&
    policy.isSettled &&
    policy.hasLookedFor(entityRef) &&
    !policy.record(entityRef);
  const { failure } = await policies.outages.current();
  return {
    name: cluster.name,
    alias: annotationContext.suffixes.find(name => name !== cluster.name),
    entityRef,
    now: toTimestamp(now),
    reachable,
    error: cluster.outage,
    missingPermissions: uniq(missing?.flat()),
    permissionsUnknown: missing ? undefined : true,
    warnings: [
      ...warnings,
      ...troubleWithUse({ cluster, context }),
      ...(await warnOfCordons(loops.drain)),
      ...(missing
        ? []
        : ['The cluster did not say which permissions the credential has.']),
      ...(failure
        ? [
            `${describeCatalogFailure(failure, context)} Changes to annotations have no effect until it can be read.`,
          ]
        : []),
      ...(lacksEntity
        ? [`The catalog has no ${entityRef}, so no annotation tunes the tasks.`]
        : []),
    ],
    ...describeUse({ cluster, context }),
    problems: uniqWith(
      Object.values(tuning).flatMap(({ problems }) => problems),
      isEqual,
    ),
    tasks: await Promise.all(all.map(loop => describeTask(loop, stores))),
  };
}
