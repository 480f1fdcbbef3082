import { SleepCyclesConfig } from 'backstage-plugin-sleep-cycles-node/internal';
import { partition, uniq } from 'lodash';
import { DocumentStore } from '../database/DocumentStore';
import { asleepIds } from '../tasks/sleep/ownSleepers';
import { SleepMemory } from '../tasks/sleep/types';
import { ClusterView } from './ClusterView';
import { ListedRow } from './fleetRowsOf';

/** The clusters that left the configuration while something slept on them. It stores which were only renamed. */
export async function strandedClustersOf(
  views: ClusterView[],
  { clusters, removedClusters }: SleepCyclesConfig,
  documents: DocumentStore,
): Promise<Array<{ name: string; memory: SleepMemory }>> {
  const known = [...clusters.map(({ name }) => name), ...removedClusters];
  const stranded = [];
  for (const key of await documents.keysUnder('memory')) {
    const [, name] = /^memory\/(.*)\/sleep$/s.exec(key) ?? [];
    if (!name || known.includes(name)) continue;
    const { body: memory = {}, revision } =
      await documents.read<SleepMemory>(key);
    const renamed = await documents.read(`renamed/${name}`);
    if (renamed.body === revision || asleepIds(memory).length === 0) continue;
    // A cluster that was only renamed still shows some of its sleepers.
    const isRenamed = views.some(({ snapshot }) =>
      snapshot.sleepers.some(({ id }) => Object.hasOwn(memory, id)),
    );
    if (isRenamed)
      await documents.replace(`renamed/${name}`, renamed, revision);
    else stranded.push({ name, memory });
  }
  return stranded;
}

/** A problem for each stranded cluster, since nothing watches it any more. */
export async function removedClusterRowsOf(
  views: ClusterView[],
  config: SleepCyclesConfig,
  documents: DocumentStore,
): Promise<ListedRow[]> {
  const { clusters } = config;
  const rows: ListedRow[] = [];
  for (const { name, memory } of await strandedClustersOf(
    views,
    config,
    documents,
  )) {
    const ids = asleepIds(memory);
    // A provider's id starts with its name, and a workload's is a UID.
    const [resources, workloads] = partition(ids, id => id.includes('/'));
    const commands = uniq(
      workloads.map(
        id => memory[id].instance ?? clusters[0]?.instance ?? 'default',
      ),
    ).map(
      instance =>
        `sleep-cycles wake --all --instance ${instance} --context CONTEXT`,
    );
    const sentences = [
      `The cluster ${name} has left the configuration with ${ids.length} asleep on it, which nothing will wake.`,
      commands.length > 0 &&
        `Run "${commands.join(' && ')}", with its kubeconfig context.`,
      ids.some(id => memory[id].customKind) &&
        'For its custom kinds, add --config with the old configuration.',
      resources.length > 0 &&
        `Start its cloud resources (${resources.length}) with the cloud's own CLI.`,
      `Then, or if the cluster is gone, add ${name} to sleepCycles.removedClusters.`,
      views.some(({ cluster }) => cluster.outage) &&
        'If it was only renamed, do none of this. The problem goes once the cluster can be read under its new name.',
    ];
    rows.push({
      list: 'problems',
      message: sentences.filter(Boolean).join(' '),
    });
  }
  return rows;
}
