import { Explanation, Reason } from 'backstage-plugin-sleep-cycles-common';
import {
  CONDITIONAL_TTLS,
  KNATIVE_SERVICES,
  KubernetesObject,
  NamespaceList,
  toSecondsTimestamp,
  toService,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Cluster } from '../clusters/Cluster';
import { WatchCache } from '../clusters/WatchCache';
import {
  END_OF_TIME,
  redate,
  StoredDeletion,
  unkeptDueAtOf,
} from '../tasks/cleanup/deletions';
import { FOREVER, isExcluded, isInScope } from '../tasks/cleanup/scope';
import {
  ConditionalTtl,
  expiryOf,
  toCachedTtl,
} from '../tasks/conditionalTtl/ConditionalTtl';

// The reasons whose message holds only for the time that it was made for.
const TIMED_REASONS: Reason[] = [
  'NotExpired',
  'WaitingForConditions',
  'Terminating',
  'InvalidDuration',
];

function describeExpiry({ dueAt, keptUntil }: StoredDeletion): Explanation {
  if (dueAt)
    return {
      reason: 'NotExpired',
      message: `It expires at ${toSecondsTimestamp(Date.parse(dueAt))}.`,
    };
  return keptUntil === FOREVER
    ? { reason: 'NotExpired', message: 'It is kept for good.' }
    : {
        reason: 'InvalidDuration',
        message: 'Its ttl gives no time at which it expires.',
      };
}

function redateTtl(
  stored: StoredDeletion,
  ttl: ConditionalTtl,
): StoredDeletion {
  if (stored.isCovered) return redateCovered(stored, ttl);
  const present = redate(stored, ttl, expiryOf(ttl));
  return present.dueAt !== stored.dueAt && TIMED_REASONS.includes(stored.reason)
    ? { ...present, ...describeExpiry(present) }
    : present;
}

/** For an object whose time may come from the keep of another. */
function redateCovered(
  stored: StoredDeletion,
  object: KubernetesObject,
): StoredDeletion {
  const dueAtUnlessKept = unkeptDueAtOf(stored);
  const present = redate(stored, object, dueAtUnlessKept);
  // Another object's keep mark protects it with no end.
  return (dueAtUnlessKept ?? 0) >= END_OF_TIME
    ? { ...present, reason: 'kept' }
    : present;
}

function compare<T extends KubernetesObject>(
  listed: StoredDeletion[],
  cache: Pick<WatchCache<never, T>, 'get' | 'isSynced' | 'isAbsent'>,
  allowed: NamespaceList,
  { namespaces, config }: Cluster,
  update: (stored: StoredDeletion, object: T) => StoredDeletion,
): StoredDeletion[] | undefined {
  if (cache.isAbsent) return [];
  if (!cache.isSynced) return undefined;
  return listed.flatMap(stored => {
    const object = cache.get(stored.target);
    const isComing =
      object?.metadata.uid === stored.id &&
      !object.metadata.deletionTimestamp &&
      !isExcluded(object) &&
      isInScope(object.metadata.namespace!, allowed, namespaces, config);
    return isComing ? [update(stored, object)] : [];
  });
}

/**
 * Brings what a task's last pass listed up to date from the task's own watch: without
 * what is gone or excluded, and under the present keep marks. Without a synced watch, it returns nothing.
 */
export async function presentDeletions(
  listed: StoredDeletion[],
  task: string,
  cluster: Cluster,
): Promise<StoredDeletion[] | undefined> {
  if (!cluster.namespaces.isSynced) return undefined;
  const { conditionalTtl, idleKnative } = cluster.config.tasks;
  if (task === 'conditionalTtl')
    return compare(
      listed,
      await cluster.watch(CONDITIONAL_TTLS, toCachedTtl),
      conditionalTtl.namespaces,
      cluster,
      redateTtl,
    );
  return compare(
    listed,
    await cluster.watch(KNATIVE_SERVICES, toService),
    idleKnative.namespaces,
    cluster,
    redateCovered,
  );
}
