import {
  KINDS,
  Workload,
  WorkloadFinder,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { concat } from 'lodash';
import { Cluster } from '../../clusters/Cluster';
import { observeWorkloads } from './kubernetes/observeWorkloads';
import { observeSurroundings, Surroundings } from './kubernetes/Surroundings';
import { ProvidedSleeper } from './provided/ProvidedSleeper';
import { ManagedSleeper, NO_NOTES, SleepSnapshot } from './types';

export interface ClusterSnapshot extends SleepSnapshot, Surroundings {
  workloads: Workload[];
  provided: ProvidedSleeper[];
  /** Whether a provider has listed a sleeper by this id. */
  isListed(id: string): boolean;
}

/** One configuration serves many clusters, so this is no doubt. But it is also how a misspelt kind shows. */
function describeAbsentKinds({ config, workloads }: Cluster) {
  const absent = config.tasks.sleep.kinds
    .filter(kind => workloads[kind].isAbsent)
    .map(kind => `${kind} of ${workloads[kind].resource.apiVersion}`);
  return absent.length
    ? `The cluster does not serve ${absent.join(' or ')}, so only the other kinds sleep.`
    : undefined;
}

function takeSnapshot(cluster: Cluster): ClusterSnapshot {
  const surroundings = observeSurroundings(cluster);
  const observed = observeWorkloads(cluster, surroundings);
  const unsyncedKinds = cluster.config.tasks.sleep.kinds.filter(
    kind => !surroundings.isSynced(kind),
  );
  const doubts = [
    ...unsyncedKinds.map(
      kind =>
        `The view of the cluster is not current, so no ${kind} is put to sleep.`,
    ),
    ...(cluster.config.formerKinds ?? [])
      .filter(({ kind }) => !surroundings.isSynced(kind))
      .map(({ kind }) =>
        `${kind} has left tasks.sleep.${kind in KINDS ? 'kinds' : 'customKinds'} while some of its objects slept. They wake once the credential can list, watch, get and patch them. ${cluster.workloads[kind].error?.message ?? ''}`.trim(),
      ),
    ...cluster.providedSleepers
      .filter(({ isSynced }) => !isSynced)
      .map(({ title, error }) =>
        `${title} has not listed its sleepers, so none of them is put to sleep. ${error?.message ?? ''}`.trim(),
      ),
  ];
  const occupancy = cluster.nodeCache.snapshot();
  const provided = cluster.providedSleepers.flatMap(cache =>
    cache
      .values()
      .map(reading => new ProvidedSleeper(reading, cache, occupancy)),
  );
  const byName = new Map(
    provided.flatMap(sleeper => sleeper.names.map(name => [name, sleeper])),
  );
  return {
    ...surroundings,
    workloads: observed.workloads,
    sleepers: concat<ManagedSleeper>(observed.sleepers, provided),
    provided,
    slowSleepers: [...observed.slowSleepers, ...provided],
    occupancy,
    doubts: doubts.map(message => ({ reason: 'unsynced', message })),
    notice: describeAbsentKinds(cluster),
    isListed: id => byName.has(id),
    mayLackSleepersOf: entity =>
      unsyncedKinds.length > 0 ||
      (doubts.length > 0 &&
        entity !== undefined &&
        WorkloadFinder.of(entity).resourceIds.some(
          id => !byName.get(id)?.isSynced,
        )),
  };
}

const latest = new WeakMap<
  Cluster,
  { revision: string; snapshot: ClusterSnapshot }
>();

/**
 * Reads only the caches, so it costs the cluster nothing. It returns the same object until they change.
 *
 * @param memory - Tells which cloud resources some replica has just changed.
 */
export function observeSleepers(
  cluster: Cluster,
  memory = NO_NOTES,
): ClusterSnapshot {
  const { revision } = cluster;
  if (latest.get(cluster)?.revision !== revision)
    latest.set(cluster, { revision, snapshot: takeSnapshot(cluster) });
  const { snapshot } = latest.get(cluster)!;
  snapshot.provided.forEach(sleeper => sleeper.followChange(memory));
  return snapshot;
}
