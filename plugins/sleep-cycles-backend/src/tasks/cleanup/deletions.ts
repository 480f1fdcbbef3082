import { DueDeletion, Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  KubernetesObject,
  Resource,
  toTimestamp,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { FOREVER, keptUntil } from './scope';

/** A coming deletion, kept in a task's memory so that an entity's tab needs no request to the cluster. */
export type StoredDeletion = Omit<
  DueDeletion,
  'cluster' | 'task' | 'dryRun' | 'suspension' | 'isStale'
> & {
  entityRefs: string[];
  /** When it would be due with no keep mark of its own. Older documents lack it. */
  dueAtUnlessKept?: number;
  /** For a ConditionalTTL: whether that is the end of another object's keep, and not its own expiry. */
  isCovered?: boolean;
};

// A duration can reach further than a date can.
export const END_OF_TIME = Date.UTC(9999);

function describeTimes(dueAt: number, kept: number) {
  const keptText = kept === Infinity ? FOREVER : toTimestamp(kept);
  return {
    dueAt: dueAt < END_OF_TIME ? toTimestamp(dueAt) : undefined,
    keptUntil: kept ? keptText : undefined,
  };
}

export function describeDeletion(
  object: KubernetesObject,
  {
    dueAt,
    dueAtUnlessKept,
    target,
    entityRefs,
    reason,
    message,
    conditions,
    evaluatedAt,
    takes,
    isCovered,
  }: Omit<StoredDeletion, 'id' | 'dueAt' | 'keptUntil'> & {
    dueAt: number;
    dueAtUnlessKept: number;
  },
): StoredDeletion {
  return {
    id: object.metadata.uid,
    target,
    entityRefs,
    reason,
    message,
    conditions,
    evaluatedAt,
    takes,
    isCovered,
    ...describeTimes(dueAt, keptUntil(object)),
    // JSON has no infinity.
    dueAtUnlessKept: Math.min(dueAtUnlessKept, END_OF_TIME),
  };
}

/** When a stored deletion would be due without its own keep mark, if that is known. */
export function unkeptDueAtOf(stored: StoredDeletion): number | undefined {
  const due = stored.dueAt ? Date.parse(stored.dueAt) : Infinity;
  const kept =
    stored.keptUntil === FOREVER
      ? Infinity
      : Date.parse(stored.keptUntil ?? '') || 0;
  // A due time after the mark was not caused by the mark. This also works for older documents.
  return due > kept ? due : stored.dueAtUnlessKept;
}

/** A stored deletion, adjusted for the keep mark that its object has now. */
export function redate(
  stored: StoredDeletion,
  object: KubernetesObject,
  dueAtUnlessKept: number | undefined,
): StoredDeletion {
  const kept = keptUntil(object);
  const dueAt = Math.max(dueAtUnlessKept ?? 0, kept) || Infinity;
  return { ...stored, ...describeTimes(dueAt, kept), dueAtUnlessKept };
}

/** Why a watch has nothing to show. */
export function describeAbsence(
  cache: { resource: Resource; isAbsent: boolean; error?: Error },
  product: string,
): Explanation {
  return cache.isAbsent
    ? {
        reason: 'not-installed',
        message: `${product} is not installed on this cluster, so there is nothing to do.`,
      }
    : {
        reason: 'unsynced',
        message:
          `Its ${cache.resource.plural} cannot be read, so nothing is deleted. ${cache.error?.message ?? ''}`.trim(),
      };
}
