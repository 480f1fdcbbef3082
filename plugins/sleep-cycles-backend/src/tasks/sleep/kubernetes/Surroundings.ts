import { Target } from 'backstage-plugin-sleep-cycles-common';
import {
  Namespace,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { mapKeys, mapValues } from 'lodash';
import { Cluster } from '../../../clusters/Cluster';

/** What a workload's sleep depends on, beside the workload itself. */
export interface Surroundings {
  namespace(name: string): Namespace | undefined;
  isSynced(kind: string): boolean;
  /** The `minReplicas` of its autoscaler, 0 with none, and undefined if that cannot be known. */
  autoscalerMinimum(workload: Workload): number | undefined;
  shutdowns: Pick<Cluster['shutdowns'], 'isOver' | 'error'>;
  podTroubles: Pick<Cluster['podTroubles'], 'of'>;
}

// Kubernetes also resolves a target's kind in lower case.
export const keyOf = ({ kind, namespace, name }: Target) =>
  `${kind.toLowerCase()}/${namespace}/${name}`;

function takeSurroundings({
  namespaces,
  workloads,
  autoscalers,
  scalers,
  shutdowns,
  podTroubles,
}: Cluster): Surroundings {
  let minimums = { revision: -1, byTarget: new Map<string, number>() };
  const minimumOf = (workload: Workload) => {
    const { revision } = autoscalers;
    if (minimums.revision !== revision)
      minimums = {
        revision,
        byTarget: new Map(
          autoscalers
            .values()
            .map(({ target, minReplicas }) => [keyOf(target), minReplicas]),
        ),
      };
    const { byTarget } = minimums;
    return byTarget.size && (byTarget.get(keyOf(workload)) ?? 0);
  };
  // Read once at the start: data that was stale then stays stale for the whole plan.
  const isBaseSynced =
    namespaces.isSynced && (scalers.isSynced || scalers.isUnavailableAndEmpty);
  const synced = mapValues(
    mapKeys(workloads, (_, kind) => kind.toLowerCase()),
    cache => cache.isSynced || cache.isAbsent,
  );
  const isSynced = (kind: string) =>
    isBaseSynced && (synced[kind.toLowerCase()] ?? true);
  return {
    namespace: name => namespaces.get({ name }),
    isSynced,
    shutdowns,
    podTroubles,
    autoscalerMinimum: workload =>
      autoscalers.isSynced ? minimumOf(workload) : undefined,
  };
}

const latest = new WeakMap<
  Cluster,
  { revision: string; surroundings: Surroundings }
>();

/** It returns the same object until a cache gains or loses its sync. */
export function observeSurroundings(cluster: Cluster): Surroundings {
  const { namespaces, autoscalers, scalers, workloads } = cluster;
  const revision = [
    namespaces,
    autoscalers,
    scalers,
    ...Object.values(workloads),
  ]
    .map(cache => `${cache.isSynced} ${cache.isAbsent} ${cache.isUnavailable}`)
    .join();
  if (latest.get(cluster)?.revision !== revision)
    latest.set(cluster, { revision, surroundings: takeSurroundings(cluster) });
  return latest.get(cluster)!.surroundings;
}
