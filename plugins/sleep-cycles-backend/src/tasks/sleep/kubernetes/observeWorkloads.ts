import {
  groupOf,
  readMarks,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, flatten, map, mapValues, pick } from 'lodash';
import { Cluster } from '../../../clusters/Cluster';
import { keyOf, Surroundings } from './Surroundings';
import { WorkloadSleeper } from './WorkloadSleeper';

export interface ObservedWorkloads {
  workloads: Workload[];
  sleepers: WorkloadSleeper[];
  /** Those of them that are not plain workloads. */
  slowSleepers: WorkloadSleeper[];
}

/** With what it was made from. */
interface Observation extends ObservedWorkloads {
  surroundings: Surroundings;
  /** Of the caches in which a change can reach any sleeper. */
  otherRevisions: string;
  revisions: Record<string, number>;
  /** The keys of the workloads that a ScaledObject or a Rollout names. */
  named: Set<string>;
  /** The next observation takes it over. Not a WeakMap, whose values outlive every minor garbage collection. */
  byWorkload: Map<Workload, WorkloadSleeper>;
}

/** So that a workload that is made of two objects stays the same object while they do. */
function rememberPairs(
  combine: (first: Workload, second: Workload) => Workload,
) {
  const known = new WeakMap<Workload, { second: Workload; both: Workload }>();
  return (first: Workload, second: Workload) => {
    if (known.get(first)?.second !== second)
      known.set(first, { second, both: combine(first, second) });
    return known.get(first)!.both;
  };
}

/** A Rollout with a `workloadRef` runs the pods of that Deployment's template. */
const withTemplate = rememberPairs((rollout, source) => ({
  ...rollout,
  ...pick(source, ['podLabels', 'placement', 'requests', 'templateHash']),
  podSelector: rollout.podSelector ?? source.podSelector,
}));

/** A ScaledObject that is selected, excluded and judged as its target is. */
const inPlaceOf = rememberPairs((target, scaler) => {
  const { fault, hasPaused, isResuming, minimum } = scaler.scaleTarget!;
  const { pausedAt = Infinity } = scaler;
  const isScaledUpInPause =
    hasPaused &&
    target.replicas > pausedAt &&
    readMarks(scaler)?.saved !== undefined;
  const replicas = isScaledUpInPause ? 1 : scaler.replicas;
  // KEDA does not restore a count, so a broken ScaledObject would never start a first pod.
  const needed = Math.max(target.replicas, minimum, fault ? 1 : 0);
  return {
    ...scaler,
    ...pick(target, [
      'outdatedPods',
      'deletesVolumesWhenScaled',
      'controller',
      'isScalingPaused',
      'podFailure',
      'requests',
      'templateHash',
      'wantedPods',
    ]),
    subject: target,
    isExcluded: scaler.isExcluded || target.isExcluded,
    isStatusBehind: target.isStatusBehind || isResuming,
    isScaledUpInPause,
    replicas,
    countSetBy: (isScaledUpInPause ? target : scaler).countSetBy,
    pods: scaler.replicas === 0 && target.pods > pausedAt ? 1 : 0,
    readyPods: target.readyPods >= needed ? replicas : 0,
  };
});

const targetKeyOf = ({ namespace, scaleTarget, uid }: Workload) =>
  keyOf({ kind: '', name: uid, ...scaleTarget, namespace });

function withScalers(
  workloads: Workload[],
  scalers: Workload[],
  isSynced: (kind: string) => boolean,
): Workload[] {
  if (scalers.length === 0) return workloads;
  const unused = new Map(scalers.map(scaler => [targetKeyOf(scaler), scaler]));
  const beside: Workload[] = [];
  const placed = workloads.map(workload => {
    const scaler = unused.get(keyOf(workload));
    if (scaler?.scaleTarget?.group !== groupOf(workload.type)) return workload;
    unused.delete(keyOf(workload));
    if (!readMarks(workload)) return inPlaceOf(workload, scaler);
    // One that slept before its ScaledObject came is first woken as itself. Both may have been adopted.
    if (readMarks(scaler)) beside.push(inPlaceOf(workload, scaler));
    return workload;
  });
  return [
    ...placed,
    ...beside,
    ...[...unused.values()].filter(
      scaler => readMarks(scaler) && isSynced(scaler.scaleTarget?.kind ?? ''),
    ),
  ];
}

const otherRevisionsOf = ({ autoscalers, namespaces, scalers }: Cluster) =>
  map([autoscalers, namespaces, scalers], 'revision').join();

function observeAll(
  cluster: Cluster,
  surroundings: Surroundings,
  last?: Observation,
): Observation {
  const { workloads: caches, scalers } = cluster;
  const named = new Set(scalers.values().map(targetKeyOf));
  const templates = new Set<Workload>();
  // Over thousands, `flatMap` takes many times as long.
  const listed = flatten(map(caches, cache => cache.values())).map(workload => {
    const { namespace, templateFrom: name } = workload;
    if (!name) return workload;
    named.add(keyOf({ kind: 'Deployment', namespace, name }));
    const source = caches.Deployment.get({ namespace, name });
    // It only holds the Rollout's template, and must stay at 0.
    if (source?.replicas === 0 && !readMarks(source)) templates.add(source);
    return source ? withTemplate(workload, source) : workload;
  });
  const workloads = withScalers(
    listed,
    scalers.values(),
    surroundings.isSynced,
  );
  const byWorkload = new Map<Workload, WorkloadSleeper>();
  const sleeperOf = (workload: Workload) => {
    const known = last?.byWorkload.get(workload);
    const sleeper = known?.isCurrentIn(surroundings)
      ? known
      : new WorkloadSleeper(workload, surroundings);
    byWorkload.set(workload, sleeper);
    return sleeper;
  };
  const sleepers = workloads
    // A ScaledObject stands for its target, and for the note of its count, until it is gone.
    .filter(({ isDeleting, subject }) => !isDeleting || subject)
    .filter(workload => !templates.has(workload))
    .map(sleeperOf);
  return {
    ...{ workloads, sleepers, surroundings, named, byWorkload },
    slowSleepers: sleepers.filter(({ sort }) => sort !== 'workload'),
    otherRevisions: otherRevisionsOf(cluster),
    revisions: mapValues(caches, 'revision'),
  };
}

/** Controllers update some status many times a second. Nothing, if a change reaches further than its own workload. */
function observeChanged(
  cluster: Cluster,
  last: Observation,
): Observation | undefined {
  const caches = cluster.workloads;
  const byKind = map(caches, (cache, kind) =>
    cache.takeReplacements(last.revisions[kind]),
  );
  const replaced = compact(byKind).flat();
  const standsAlone = (workload: Workload) =>
    !workload.templateFrom &&
    !workload.isDeleting &&
    !workload.type.readyWhen &&
    !last.named.has(keyOf(workload));
  if (
    otherRevisionsOf(cluster) !== last.otherRevisions ||
    byKind.includes(undefined) ||
    !replaced.every(
      ({ before, after }) => standsAlone(before) && standsAlone(after),
    )
  )
    return undefined;

  const [workloads, sleepers] = [last.workloads.slice(), last.sleepers.slice()];
  const { byWorkload } = last;
  for (const { before, after } of replaced) {
    const sleeper = new WorkloadSleeper(after, last.surroundings);
    workloads[workloads.indexOf(before)] = after;
    sleepers[sleepers.indexOf(byWorkload.get(before)!)] = sleeper;
    byWorkload.set(after, sleeper).delete(before);
  }
  return {
    ...last,
    workloads,
    sleepers,
    revisions: mapValues(caches, 'revision'),
  };
}

const latest = new WeakMap<Cluster, Observation>();

/** A workload that has not changed since the last call stays the same object, and so does its sleeper. */
export function observeWorkloads(
  cluster: Cluster,
  surroundings: Surroundings,
): ObservedWorkloads {
  const last = latest.get(cluster);
  latest.set(
    cluster,
    (last?.surroundings === surroundings && observeChanged(cluster, last)) ||
      observeAll(cluster, surroundings, last),
  );
  return latest.get(cluster)!;
}
