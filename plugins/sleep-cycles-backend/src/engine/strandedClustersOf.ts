import { SleepCyclesConfig } from 'backstage-plugin-sleep-cycles-node/internal';
import { difference, map } from 'lodash';
import { DocumentStore } from '../database/DocumentStore';
import { asleepIds, isCloudResource, kindOf } from '../tasks/sleep/ownSleepers';
import {
  Note,
  SleepContext,
  SleepMemory,
  SleepSnapshot,
} from '../tasks/sleep/types';
import { readSleepMemory, updateSleepMemory } from './TaskState';

interface View {
  snapshot: SleepSnapshot;
  context: SleepContext;
}

interface Stranded {
  name: string;
  memory: SleepMemory;
  /** Of the sleepers that no configured cluster has taken over. */
  ids: string[];
}

/** What is left of a former cluster's sleepers, as of one revision of its notes. A revision alone means that none is. */
type Remainder = string | { revision?: string; ids: string[] };

function idsIn(remainder: Remainder | undefined, revision?: string) {
  if (typeof remainder === 'string')
    return remainder === revision ? [] : undefined;
  return remainder?.revision === revision ? remainder?.ids : undefined;
}

/** Without these notes, what slept under an earlier `instance` would seem to be another installation's. */
async function passNotesOn(
  { memory, ids }: Stranded,
  { config }: SleepContext,
  documents: DocumentStore,
): Promise<void> {
  const passed = ids.filter(id => memory.get(id)!.instance !== config.instance);
  if (passed.length === 0) return;
  await updateSleepMemory(documents, config.name, notes =>
    notes.with(passed.map(id => [id, { ...memory.get(id), ...notes.get(id) }])),
  );
}

/** Whether a renamed cluster would not list a sleeper even if it still exists. */
function isOutOfSight(id: string, note: Note, { config }: SleepContext) {
  const watched = [
    ...config.tasks.sleep.kinds,
    ...map(config.formerKinds, 'kind'),
  ];
  return isCloudResource(id) || !watched.includes(kindOf(note));
}

/** Gives the configured clusters those sleepers that they can wake. Returns the ids of the others. */
async function handOver(
  former: Stranded,
  views: View[],
  documents: DocumentStore,
): Promise<string[]> {
  const { memory } = former;
  const taken = [];
  for (const { snapshot, context } of views) {
    const listed = new Set(map(snapshot.sleepers, 'id'));
    // Only a workload shows a rename, since a cloud resource can move to another cluster.
    const isRenamed = memory
      .keys()
      .some(id => listed.has(id) && !isCloudResource(id));
    const ids = former.ids.filter(
      id =>
        listed.has(id) ||
        (isRenamed && !isOutOfSight(id, memory.get(id)!, context)),
    );
    await passNotesOn({ ...former, ids }, context, documents);
    taken.push(ids);
  }
  return difference(former.ids, ...taken);
}

/** The clusters that left the configuration while something slept on them. It stores what is still left of each, which nothing shows once the rest is deleted. */
export async function strandedClustersOf(
  views: View[],
  { clusters, removedClusters }: SleepCyclesConfig,
  documents: DocumentStore,
): Promise<Stranded[]> {
  const known = [...clusters.map(({ name }) => name), ...removedClusters];
  const stranded = [];
  for (const key of await documents.keysUnder('memory')) {
    const [, name] = /^memory\/(.*)\/sleep$/s.exec(key) ?? [];
    if (!name || known.includes(name)) continue;
    const { body: memory, revision } = await readSleepMemory(documents, name);
    const stored = await documents.read<Remainder>(`renamed/${name}`);
    const before = idsIn(stored.body, revision) ?? asleepIds(memory);
    if (!memory || before.length === 0) continue;
    const ids = await handOver({ name, memory, ids: before }, views, documents);
    if (ids.length < before.length)
      await documents.replace(`renamed/${name}`, stored, { revision, ids });
    if (ids.length) stranded.push({ name, memory, ids });
  }
  return stranded;
}
