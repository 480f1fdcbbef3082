import { crc32 } from 'node:zlib';
import type {
  V1Deployment,
  V1JobTemplateSpec,
  V1LabelSelector,
  V1StatefulSet,
} from '@kubernetes/client-node';
import { Capacity } from 'backstage-plugin-sleep-cycles-common';
import { get, isEqual } from 'lodash';
import {
  controllerOf,
  EXCLUDE_MARK,
  FIELD_MANAGER,
  hasMark,
  KubernetesObject,
  ownsField,
} from './objects';
import {
  isPausedByFlag,
  ScaledObjectSpec,
  ScaleTarget,
  scaleTargetOf,
} from './keda';
import { ASLEEP_COUNT, Kind, PAUSED_REPLICAS, SCALED_OBJECT } from './kinds';
import { Placement, placementOf } from './placement';
import { requestsOf } from './requests';
import {
  holdsRecordedValues,
  isRestorable,
  RESTORE_MARK,
} from './restoreRecord';
import { Labels } from './Selector';

const INSTANCE_LABEL = 'app.kubernetes.io/instance';

export interface RawWorkload extends KubernetesObject {
  spec?: Partial<V1StatefulSet['spec']> &
    ScaledObjectSpec & {
      jobTemplate?: V1JobTemplateSpec;
      paused?: boolean;
      strategy?: { canary?: object };
      workloadRef?: { kind?: string; name: string };
    };
  status?: V1Deployment['status'] & {
    active?: unknown;
    currentRevision?: string;
    updateRevision?: string;
  };
}

/** The few fields of a workload that are read, and so cached. */
export interface Workload {
  kind: string;
  type: Kind;
  /** For a ScaledObject: what it scales, by name and once found. */
  scaleTarget?: ScaleTarget;
  subject?: Workload;
  pausedAt?: number;
  /** Whether that is the count that its restore record says we set. */
  isPauseOurs?: boolean;
  /** Whether its target was scaled up during our pause. It then counts as switched on. */
  isScaledUpInPause?: boolean;
  hasRestoreRecord: boolean;
  /** Of one pod. Nothing, for a kind whose pods cannot be counted. */
  requests: Capacity;
  /** Differs after a deploy of anything new. */
  templateHash?: string;
  podSelector?: V1LabelSelector;
  placement?: Placement;
  /** For a Rollout: the Deployment that holds its pod template. */
  templateFrom?: string;
  /** Argo Rollouts does not scale a canary Rollout that someone has paused. */
  isScalingPaused?: boolean;
  /** Empty for a cluster-scoped kind. */
  namespace: string;
  name: string;
  uid: string;
  generation: number;
  createdAt: number;
  labels: Labels;
  podLabels: Labels;
  helmRelease?: string;
  /** The Argo CD application that tracks it. */
  argoApp?: string;
  hasAnnotations: boolean;
  isExcluded: boolean;
  excludeAnnotation?: string;
  isDeleting: boolean;
  controller?: string;
  deletesVolumesWhenScaled: boolean;
  /** A kind with no count has 0 while its fields hold their asleep values, and 1 otherwise. */
  replicas: number;
  /** The pods that it asks for, also where it has no count of its own. */
  wantedPods: number;
  pods: number;
  readyPods: number;
  outdatedPods: number;
  /** Whether the pod counts predate the latest change. */
  isStatusBehind: boolean;
  /** Why its controller cannot create pods. */
  podFailure?: string;
  isServerSideApplied: boolean;
  isCountOurs: boolean;
  /** Who else last set the count. A write through `scale` sometimes leaves no trace. */
  countSetBy?: { manager: string; isDeploy: boolean };
}

function isSwitchedOff({ asleep = [] }: Kind, raw: RawWorkload): boolean {
  const isPaused =
    isPausedByFlag(raw) && !raw.metadata.annotations?.[RESTORE_MARK];
  return asleep.every(({ path, value }) =>
    value === ASLEEP_COUNT
      ? isPaused || get(raw, path) !== undefined
      : isEqual(get(raw, path), value),
  );
}

function meetsReadyWhen({ readyWhen }: Kind, raw: RawWorkload): boolean {
  if (typeof readyWhen !== 'string')
    return (readyWhen ?? []).every(({ path, value }) =>
      typeof value === 'number'
        ? get(raw, path) >= value
        : isEqual(get(raw, path), value),
    );
  const { generation = 0 } = raw.metadata;
  const condition: { status: string; observedGeneration?: number } | undefined =
    raw.status?.conditions?.find?.(({ type }) => type === readyWhen);
  return (
    condition?.status === 'True' &&
    (condition.observedGeneration ?? generation) >= generation
  );
}

export function countsOf(type: Kind, raw: RawWorkload) {
  const names =
    type.statusCounts ??
    (type.asleep ? [] : ['replicas', 'readyReplicas', 'updatedReplicas']);
  const [pods = 0, ready = 0, updated = 0, wanted = 0] = names.map(name =>
    Number(get(raw.status, name) ?? 0),
  );
  // A StatefulSet counts a pod that is shutting down among its pods, but not among the updated ones.
  const { currentRevision, updateRevision } = raw.status ?? {};
  const hasOneRevision = updateRevision && updateRevision === currentRevision;
  const outdatedPods = hasOneRevision ? 0 : pods - updated;
  // It also counts that pod as ready, until its containers have stopped. With OnDelete, pods of any revision may stay.
  const replacesPods = raw.spec?.updateStrategy?.type !== 'OnDelete';
  const staying =
    type.kind === 'StatefulSet' && hasOneRevision && replacesPods
      ? updated
      : Infinity;
  if (!type.asleep)
    return {
      replicas: raw.spec?.replicas ?? 1,
      wantedPods: raw.spec?.replicas ?? 1,
      pods,
      readyPods: Math.min(ready, staying),
      outdatedPods,
    };
  const replicas = isSwitchedOff(type, raw) ? 0 : 1;
  return {
    replicas,
    wantedPods: wanted,
    // A suspended CronJob's jobs run to their end.
    pods: Math.min(
      pods + (Array.isArray(raw.status?.active) ? raw.status.active.length : 0),
      1,
    ),
    readyPods: ready >= wanted && meetsReadyWhen(type, raw) ? replicas : 0,
    outdatedPods,
  };
}

/** Helm writes the annotation itself. A chart that something else renders has only the labels. */
function helmReleaseOf({
  annotations = {},
  labels = {},
}: RawWorkload['metadata']): string | undefined {
  return (
    annotations['meta.helm.sh/release-name'] ??
    (labels['app.kubernetes.io/managed-by'] === 'Helm'
      ? labels[INSTANCE_LABEL]
      : undefined)
  );
}

/** Where Argo CD tracks by its annotation, the label is the chart's own. */
function argoAppOf({
  annotations = {},
  labels = {},
}: RawWorkload['metadata']): string | undefined {
  const tracked =
    annotations['argocd.argoproj.io/tracking-id']?.split(':')[0] ??
    labels['argocd.argoproj.io/instance'] ??
    labels[INSTANCE_LABEL];
  // An application outside Argo CD's own namespace is written NAMESPACE_NAME.
  return tracked?.split('_').at(-1);
}

export function toWorkload(type: Kind, raw: RawWorkload): Workload {
  const { metadata } = raw;
  // A custom kind with no schema keeps a null.
  const [spec, status] = [raw.spec ?? {}, raw.status ?? {}];
  const { generation = 0, labels = {}, managedFields = [] } = metadata;
  const controller = controllerOf(raw);
  const paths = type.asleep?.map(({ path }) => path) ?? [['spec', 'replicas']];
  const countOwners = managedFields.filter(entry =>
    paths.some(path => ownsField(entry, path)),
  );
  const others = countOwners.filter(({ manager }) => manager !== FIELD_MANAGER);
  const template = spec.template ?? spec.jobTemplate;
  const setter = others.find(entry => !entry.subresource) ?? others[0];
  // With a spread, V8 would build the object field by field, in two parts.
  const { replicas, wantedPods, pods, readyPods, outdatedPods } = countsOf(
    type,
    raw,
  );
  return {
    kind: type.kind,
    type,
    replicas,
    wantedPods,
    pods,
    readyPods,
    outdatedPods,
    scaleTarget:
      type.kind === SCALED_OBJECT.kind ? scaleTargetOf(raw) : undefined,
    pausedAt:
      spec.scaleTargetRef &&
      Number(metadata.annotations?.[PAUSED_REPLICAS] ?? Infinity),
    isPauseOurs: spec.scaleTargetRef && holdsRecordedValues(type, raw),
    hasRestoreRecord:
      type.areFieldsOurs ||
      (type.asleep !== undefined && isRestorable(type, raw)),
    templateHash: template && crc32(JSON.stringify(template)).toString(36),
    podSelector: type.asleep && !type.statusCounts ? undefined : spec.selector,
    templateFrom:
      spec.workloadRef?.kind === 'Deployment'
        ? spec.workloadRef.name
        : undefined,
    isScalingPaused: spec.paused && spec.strategy?.canary !== undefined,
    requests: requestsOf(
      type.asleep && !type.statusCounts
        ? undefined
        : (spec.template?.spec ?? undefined),
    ),
    placement: placementOf(
      (spec.template ?? spec.jobTemplate?.spec?.template)?.spec ?? undefined,
    ),
    namespace: metadata.namespace ?? '',
    name: metadata.name,
    uid: metadata.uid,
    generation,
    createdAt: Date.parse(metadata.creationTimestamp),
    labels,
    podLabels:
      (spec.template ?? spec.jobTemplate?.spec?.template)?.metadata?.labels ??
      {},
    helmRelease: helmReleaseOf(metadata),
    argoApp: argoAppOf(metadata),
    hasAnnotations: metadata.annotations !== undefined,
    isExcluded: hasMark(raw, EXCLUDE_MARK),
    excludeAnnotation: metadata.annotations?.[EXCLUDE_MARK],
    isDeleting: metadata.deletionTimestamp !== undefined,
    controller: controller && `${controller.kind} ${controller.name}`,
    deletesVolumesWhenScaled:
      spec.persistentVolumeClaimRetentionPolicy?.whenScaled === 'Delete',
    isStatusBehind:
      Number(status.observedGeneration ?? generation) < generation,
    podFailure: status.conditions?.find?.(
      condition =>
        condition.type === 'ReplicaFailure' && condition.status === 'True',
    )?.message,
    isServerSideApplied: managedFields.some(
      entry => entry.operation === 'Apply' && !entry.subresource,
    ),
    // An annotation of ours is in no deploy's way.
    isCountOurs: countOwners.some(
      entry => entry.manager === FIELD_MANAGER && ownsField(entry, ['spec']),
    ),
    countSetBy: setter && {
      manager: setter.manager ?? 'unknown',
      isDeploy: !setter.subresource,
    },
  };
}
