import { SleepCyclesConfig } from 'backstage-plugin-sleep-cycles-node/internal';
import { DocumentStore } from '../database/DocumentStore';
import { asleepIds } from '../tasks/sleep/ownSleepers';
import { SleepMemory, SleepSnapshot } from '../tasks/sleep/types';
import { readSleepMemory } from './TaskState';

/** The clusters that left the configuration while something slept on them. It stores which were only renamed. */
export async function strandedClustersOf(
  views: Array<{ snapshot: SleepSnapshot }>,
  { clusters, removedClusters }: SleepCyclesConfig,
  documents: DocumentStore,
): Promise<Array<{ name: string; memory: SleepMemory }>> {
  const known = [...clusters.map(({ name }) => name), ...removedClusters];
  const stranded = [];
  for (const key of await documents.keysUnder('memory')) {
    const [, name] = /^memory\/(.*)\/sleep$/s.exec(key) ?? [];
    if (!name || known.includes(name)) continue;
    const { body: memory, revision } = await readSleepMemory(documents, name);
    const renamed = await documents.read(`renamed/${name}`);
    if (!memory || renamed.body === revision || asleepIds(memory).length === 0)
      continue;
    // A cluster that was only renamed still shows some of its sleepers.
    const isRenamed = views.some(({ snapshot }) =>
      snapshot.sleepers.some(({ id }) => memory.get(id)),
    );
    if (isRenamed)
      await documents.replace(`renamed/${name}`, renamed, revision);
    else stranded.push({ name, memory });
  }
  return stranded;
}
