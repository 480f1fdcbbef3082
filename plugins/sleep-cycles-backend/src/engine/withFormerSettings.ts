import {
  ClusterConfig,
  DAY,
  Kind,
  KINDS,
  MINUTE,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { differenceBy, reject } from 'lodash';
import { DocumentStore } from '../database/DocumentStore';
import { asleepIds, isCloudResource, kindOf } from '../tasks/sleep/ownSleepers';
import { readSleepMemory } from './TaskState';

/** The settings without which something could not be woken, as they were at the last start. */
interface StoredSettings {
  instance: string;
  formerInstances: NonNullable<ClusterConfig['formerInstances']>;
  customKinds: Kind[];
}

// Far longer than any cordon lasts, unless its task is suspended.
const NAME_KEPT = 366 * DAY;
// Replicas with the old name go on working until they are replaced.
const LONGEST_DEPLOY = 15 * MINUTE;

/** Adds to a cluster's configuration what it has lost and still needs, and stores it for the next start. */
export async function withFormerSettings(
  config: ClusterConfig,
  documents: DocumentStore,
  now: number,
): Promise<ClusterConfig> {
  const { name, instance, tasks } = config;
  const { body: memory } = await readSleepMemory(documents, name);
  // The first release noted neither the instance nor the kind.
  const asleepKinds = new Set(
    reject(asleepIds(memory), isCloudResource)
      .map(id => memory!.get(id)!)
      .filter(note => note.instance)
      .map(kindOf),
  );
  const formerBuiltIns = Object.values<Kind>(KINDS).filter(
    ({ kind }) => asleepKinds.has(kind) && !tasks.sleep.kinds.includes(kind),
  );
  let completed = config;
  await documents.update<StoredSettings>(`settings/${name}`, stored => {
    const formerKinds = differenceBy(
      stored?.customKinds,
      tasks.sleep.customKinds,
      'kind',
    ).filter(({ kind }) => asleepKinds.has(kind));
    const formerInstances = [
      ...(stored?.formerInstances ?? []).filter(
        ({ until }) => now - until < NAME_KEPT,
      ),
      ...(stored && stored.instance !== instance
        ? [{ name: stored.instance, until: now + LONGEST_DEPLOY }]
        : []),
    ];
    // The stored body is shared, and a watch fills in its kind's plural.
    completed = {
      ...config,
      formerInstances,
      formerKinds: [...formerBuiltIns, ...structuredClone(formerKinds)],
    };
    return {
      instance,
      formerInstances,
      customKinds: [...tasks.sleep.customKinds, ...formerKinds],
    };
  });
  return completed;
}
