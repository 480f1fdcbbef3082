import { get, isEqual, mapValues } from 'lodash';
import { hasStatus, StaleError } from '../errors';
import { KubernetesWriter } from '../client/KubernetesWriter';
import {
  EXCLUDE_MARK,
  FIELD_MANAGER,
  ownsField,
  PatchOperation,
  pointer,
} from '../kubernetes/objects';
import {
  countsOf,
  RawWorkload,
  toWorkload,
  Workload,
} from '../kubernetes/Workload';
import { Marks, readMarks, withMarks } from './marks';
import { SECOND, toSecondsTimestamp } from '../time';
import { sleepOperations, wakeOperations } from './fieldPatch';
import { recordWakeFailed } from './wakeFailedEvent';

export interface WorkloadChange {
  /** `relabel` changes only our marks, and `release` finishes a change that was cut short. */
  type: 'sleep' | 'wake' | 'relabel' | 'release';
  workload: Workload;
  /** The count to set, if it changes. */
  replicas?: number;
  /** The marks to set. If undefined, ours are removed. */
  marks?: Marks;
  /** For a kind that holds its asleep count in a field of its own. */
  asleepCount?: number;
  /** For a wake: since when it should have been awake, if not from now. */
  dueAt?: number;
  /** No later pass will finish what this one leaves, so that is an error. */
  isLastChance?: boolean;
  /** For a wake: the refusal that has an Event already. */
  lastFailure?: string;
  /** A recent `resourceVersion` at which it was still as planned. */
  unchangedAt?: string;
}

const RELEASE_ATTEMPTS = 5;
// A policy refuses with 422, and a webhook that is down gives 500.
const REFUSALS = [400, 403, 422, 500];

/**
 * Holds only while nothing that the plan read has changed. `resourceVersion`
 * would not do, since every status update moves it.
 */
function guard(workload: Workload): PatchOperation[] {
  const { uid, generation, labels, hasAnnotations, excludeAnnotation } =
    workload;
  const exclusion = hasAnnotations
    ? ['annotations', EXCLUDE_MARK]
    : ['annotations'];
  return [
    { op: 'test', path: '/metadata/uid', value: uid },
    // A CronJob that an old version of Kubernetes created has none until its spec changes.
    { op: 'test', path: '/metadata/generation', value: generation || null },
    {
      op: 'test',
      path: '/metadata/labels',
      value: Object.keys(labels).length ? labels : null,
    },
    {
      op: 'test',
      path: pointer('metadata', ...exclusion),
      value: excludeAnnotation ?? null,
    },
  ];
}

/** Whether a change that was planned for one still holds for the other. */
export const isAsPlanned = (seen: Workload, planned: Workload): boolean =>
  seen === planned || isEqual(guard(seen), guard(planned));

function setMarks(
  workload: Workload,
  marks: Marks | undefined,
): PatchOperation {
  return {
    op: 'add',
    path: '/metadata/labels',
    value: withMarks(workload, marks),
  };
}

/** Gives up the count while asleep, and everything once awake. The entries' order shifts, hence the tests. */
function dropOwnership(
  { metadata }: RawWorkload,
  isAsleep: boolean,
): PatchOperation[] {
  return [...(metadata.managedFields ?? []).entries()]
    .filter(
      ([, entry]) =>
        entry.manager === FIELD_MANAGER &&
        (!isAsleep || ownsField(entry, ['spec'])),
    )
    .reverse()
    .flatMap(([index]): PatchOperation[] => {
      const entry = pointer('metadata', 'managedFields', index);
      return [
        { op: 'test', path: `${entry}/manager`, value: FIELD_MANAGER },
        { op: 'remove', path: isAsleep ? `${entry}/fieldsV1/f:spec` : entry },
      ];
    });
}

async function readLive(
  workload: Workload,
  writer: KubernetesWriter,
): Promise<RawWorkload> {
  const live = await writer.find<RawWorkload>(workload.type, workload);
  if (live?.metadata.uid !== workload.uid) throw new StaleError();
  return live;
}

/** A change that no longer holds is stale, whatever refused it. If that cannot be told, the refusal stands. */
async function staleOr(
  refusal: unknown,
  workload: Workload,
  writer: KubernetesWriter,
): Promise<unknown> {
  try {
    const live = toWorkload(workload.type, await readLive(workload, writer));
    return isAsPlanned(live, workload) ? refusal : new StaleError();
  } catch (error) {
    return error instanceof StaleError ? error : refusal;
  }
}

async function patchGuarded(
  workload: Workload,
  operations: PatchOperation[],
  writer: KubernetesWriter,
): Promise<RawWorkload> {
  try {
    return await writer.patch(workload.type, workload, [
      ...guard(workload),
      ...operations,
    ]);
  } catch (error) {
    // A failed test is a plain 422, like a validation error. Only the object tells them apart.
    if (!hasStatus(error, 404, 409, 422)) throw error;
    const live = toWorkload(workload.type, await readLive(workload, writer));
    throw isAsPlanned(live, workload) ? error : new StaleError();
  }
}

/**
 * A strategic merge patch takes less of the API server's time than a JSON Patch, but has no tests.
 * So it holds for one version, and gives undefined if a status update or anything else has passed that.
 */
async function patchAtVersion(
  { workload, replicas, unchangedAt }: WorkloadChange,
  marks: Marks | undefined,
  writer: KubernetesWriter,
): Promise<RawWorkload | undefined> {
  const { type, namespace, name, uid } = workload;
  const isBuiltInWithCount = type.apiVersion === 'apps/v1' && !type.asleep;
  if (!unchangedAt || !isBuiltInWithCount) return undefined;
  const labels = {
    ...mapValues(workload.labels, () => null),
    ...withMarks(workload, marks),
  };
  try {
    return await writer.strategicMergePatch(
      type,
      { namespace, name, uid, resourceVersion: unchangedAt },
      { metadata: { labels }, spec: { replicas } },
    );
  } catch (error) {
    if (error instanceof StaleError) return undefined;
    // A mutating webhook is asked before the versions are compared.
    throw hasStatus(error, ...REFUSALS)
      ? await staleOr(error, workload, writer)
      : error;
  }
}

/** The second request: a field cannot be changed and given up in one. */
async function release(
  workload: Workload,
  written: RawWorkload | undefined,
  writer: KubernetesWriter,
): Promise<void> {
  let raw = written ?? (await readLive(workload, writer));
  for (let attempt = 1; ; attempt++) {
    const current = toWorkload(workload.type, raw);
    const state = readMarks(current)?.state;
    const operations = [
      ...(state === 'waking' ? [setMarks(current, undefined)] : []),
      // Removing the only entry would leave an empty list, which resets every manager.
      ...(current.isServerSideApplied
        ? dropOwnership(raw, state === 'asleep')
        : []),
    ];
    if (operations.length === 0) return;
    try {
      await writer.patch(workload.type, workload, [
        ...guard(current),
        ...operations,
      ]);
      return;
    } catch (error) {
      if (!hasStatus(error, 409, 422) || attempt === RELEASE_ATTEMPTS)
        throw error;
      raw = await readLive(workload, writer);
    }
  }
}

/** What sleeps or wakes it, beside the labels. */
async function changeOf(
  {
    type,
    workload,
    replicas,
    asleepCount = 0,
    dueAt = Infinity,
  }: WorkloadChange,
  writer: KubernetesWriter,
): Promise<PatchOperation[]> {
  const { asleep, stampBeforeWake } = workload.type;
  if (!asleep)
    return replicas === undefined
      ? []
      : [{ op: 'add', path: '/spec/replicas', value: replicas }];
  if (type === 'relabel') return [];

  // The cache does not hold arbitrary fields. The guard covers the spec, and this test the annotations.
  const live = await readLive(workload, writer);
  const planned = (seen: Workload) => [
    guard(seen),
    seen.isScaledUpInPause ? 0 : seen.replicas,
    seen.hasRestoreRecord,
  ];
  if (!isEqual(planned(toWorkload(workload.type, live)), planned(workload)))
    throw new StaleError();
  const unchanged: PatchOperation = {
    op: 'test',
    path: '/metadata/annotations',
    value: live.metadata.annotations ?? null,
  };
  if (type === 'sleep')
    return [unchanged, ...sleepOperations(live, asleep, asleepCount)];

  if (stampBeforeWake && workload.replicas === 0) {
    // The controller runs a job that fell due after the stamp, by the real time.
    const stamp = Math.max(
      Math.min(dueAt - SECOND, Date.now()),
      Date.parse(get(live.status, stampBeforeWake) ?? '') || 0,
    );
    await writer.mergePatch(
      workload.type,
      live.metadata,
      { status: { [stampBeforeWake]: toSecondsTimestamp(stamp) } },
      'status',
    );
  }
  return [unchanged, ...wakeOperations(live, workload.type)];
}

/** Takes the target of a paused ScaledObject back to the paused count. The ScaledObject has the marks, and KEDA does the wake. */
export async function scaleToPausedCount(
  scaler: Workload,
  writer: KubernetesWriter,
): Promise<void> {
  const { subject, pausedAt, type } = scaler;
  if (toWorkload(type, await readLive(scaler, writer)).pausedAt !== pausedAt)
    throw new StaleError();
  await patchGuarded(
    subject!,
    [{ op: 'add', path: '/spec/replicas', value: pausedAt }],
    writer,
  );
}

/** The change and the record that undoes it are one guarded patch. */
export async function changeWorkload(
  change: WorkloadChange,
  writer: KubernetesWriter,
): Promise<void> {
  const { workload, replicas } = change;
  if (change.type === 'release') return release(workload, undefined, writer);

  const needsRelease =
    workload.isServerSideApplied &&
    (replicas !== undefined || workload.isCountOurs);
  // The marks stay through the first half of a wake, so that a crash leaves a reason to come back.
  const marks =
    change.marks ??
    (needsRelease
      ? { ...readMarks(workload)!, state: 'waking' as const }
      : undefined);
  const operations = [setMarks(workload, marks)];
  operations.push(...(await changeOf(change, writer)));

  let written: RawWorkload;
  try {
    written =
      (await patchAtVersion(change, marks, writer)) ??
      (await patchGuarded(workload, operations, writer));
  } catch (error) {
    if (
      change.type === 'wake' &&
      hasStatus(error, ...REFUSALS) &&
      error.message !== change.lastFailure
    )
      await recordWakeFailed(workload, error.message, writer);
    throw error;
  }
  // The change has been made. If this fails, the next plan asks for it by itself.
  if (needsRelease)
    await release(workload, written, writer).catch(error => {
      if (change.isLastChance) throw error;
    });
  if (
    change.type === 'sleep' &&
    countsOf(workload.type, written).replicas !== replicas
  ) {
    throw new Error(
      `An admission policy has undone the change. Set sleep-cycles/asleep-replicas to a count that it allows`,
    );
  }
  return undefined;
}
