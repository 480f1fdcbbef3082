import { SleepCyclesConfig } from 'backstage-plugin-sleep-cycles-node/internal';
import { partition, uniq } from 'lodash';
import { DocumentStore } from '../database/DocumentStore';
import { strandedClustersOf } from '../engine/strandedClustersOf';
import { isCloudResource } from '../tasks/sleep/ownSleepers';
import { ClusterView } from './ClusterView';
import { ListedRow } from './sleeperRowCollector';

/** A problem for each stranded cluster, since nothing watches it any more. */
export async function removedClusterRowsOf(
  views: ClusterView[],
  config: SleepCyclesConfig,
  documents: DocumentStore,
): Promise<ListedRow[]> {
  const { clusters } = config;
  const rows: ListedRow[] = [];
  for (const { name, memory, ids } of await strandedClustersOf(
    views,
    config,
    documents,
  )) {
    const [resources, workloads] = partition(ids, isCloudResource);
    const commands = uniq(
      workloads.map(
        id => memory.get(id)!.instance ?? clusters[0]?.instance ?? 'default',
      ),
    ).map(
      instance =>
        `sleep-cycles wake --all --instance ${instance} --context CONTEXT`,
    );
    const sentences = [
      `The cluster ${name} has left the configuration with ${ids.length} asleep on it, which nothing will wake.`,
      commands.length > 0 &&
        `Run "${commands.join(' && ')}", with its kubeconfig context.`,
      ids.some(id => memory.get(id)!.customKind) &&
        `For its custom kinds, add "--config FILE --cluster ${name}" with the old configuration.`,
      resources.length > 0 &&
        `Start its cloud resources (${resources.length}) with the cloud's own CLI. If it was only renamed, you can instead give it its old name back until they are awake.`,
      `Then, or if the cluster is gone, add ${name} to sleepCycles.removedClusters.`,
      views.some(({ cluster }) => cluster.outage) &&
        'If it was only renamed, first wait until it can be read under its new name, which wakes its workloads.',
    ];
    rows.push({
      list: 'problems',
      message: sentences.filter(Boolean).join(' '),
    });
  }
  return rows;
}
