import { union } from 'lodash';
import { compareLists } from '../compareLists';
import { isLabelValue, Selector } from '../kubernetes/Selector';
import {
  EntityRecord,
  ID_ANNOTATION,
  parentsOf,
  SELECTOR_ANNOTATION,
} from './EntityRecord';

export interface StoredRecord extends EntityRecord {
  /** Since when the catalog has lacked it. */
  missingSince?: number;
  /** While its selector is broken, the one before, which still finds the workloads to wake. */
  lastGoodSelector?: string;
  /** The same for its Kubernetes id. */
  lastGoodId?: string;
}

/** The copy of the catalog that every replica acts on. */
export interface CatalogSnapshot {
  format: 1;
  /** When the first copy was taken. A recent one may be of a catalog that is still filling. */
  firstReadAt: number;
  /** Set by the first reading that comes `settle` after that. Time alone proves nothing, if the catalog is away. */
  isSettled?: boolean;
  /** Whether it also holds the entities that only a convention can find workloads for. */
  hasDiscoverable?: boolean;
  /** The clusters' entities, which were asked for by name. */
  clusterRefs?: string[];
  entities: StoredRecord[];
}

const sortByRef = (records: StoredRecord[]) =>
  records.sort((a, b) => (a.ref < b.ref ? -1 : 1));

/** The stored record, if it says the same. What has been worked out for a record is kept for as long as that object is. */
export const unlessStored = (record: StoredRecord, stored?: StoredRecord) =>
  stored === record || JSON.stringify(stored) === JSON.stringify(record)
    ? stored!
    : record;

function isSelector(text: string): boolean {
  try {
    return Boolean(Selector.parse(text));
  } catch {
    return false;
  }
}

const FINDING_ANNOTATIONS = {
  lastGoodSelector: { key: SELECTOR_ANNOTATION, isValid: isSelector },
  lastGoodId: {
    key: ID_ANNOTATION,
    isValid: (id: string) => isLabelValue(id.trim()),
  },
};

function lastGood(
  field: keyof typeof FINDING_ANNOTATIONS,
  record: EntityRecord,
  before?: StoredRecord,
): string | undefined {
  const { key, isValid } = FINDING_ANNOTATIONS[field];
  const value = record.annotations[key];
  if (value === before?.annotations[key]) return before?.[field];
  if (!value || isValid(value)) return undefined;
  return [before?.annotations[key], before?.[field]].find(
    text => text && isValid(text),
  );
}

export interface MergeOptions {
  now: number;
  settle: number;
  /** The catalog was not read for long, and may be filling again. So each wait for `settle` starts over. */
  isAfterGap?: boolean;
}

/** Lays a fresh reading over a snapshot. What has vanished is kept for `settle`, and what is unchanged stays the same object. */
export function mergeSnapshot(
  previous: CatalogSnapshot | undefined,
  records: EntityRecord[],
  { now, settle, isAfterGap }: MergeOptions,
): CatalogSnapshot {
  const read = sortByRef(records.slice());
  const { added, removed } = compareLists(previous?.entities ?? [], read);
  const before = new Map(removed.map(record => [record.ref, record]));
  const present = new Set(added.map(({ ref }) => ref));
  const vanished = removed
    .filter(({ ref }) => !present.has(ref))
    .map(record =>
      !isAfterGap && (record.missingSince ?? Infinity) <= now
        ? record
        : { ...record, missingSince: now },
    )
    .filter(({ missingSince }) => now - missingSince! < settle);
  const vanishedRefs = new Set(vanished.map(({ ref }) => ref));

  const current = read.map((record): StoredRecord => {
    if (!present.has(record.ref)) return record;
    const old = before.get(record.ref);
    // A parent that lists its children, or a dependency that lists its dependants, takes the relation with it when it vanishes.
    const withLost = (live: string[] = [], stored: string[] = []) =>
      union(
        live,
        stored.filter(ref => vanishedRefs.has(ref)),
      ).sort();
    const dependsOn = withLost(record.dependsOn, old?.dependsOn);
    const [parentGroup, ...otherParents] = withLost(
      parentsOf(record),
      old && parentsOf(old),
    );
    return unlessStored(
      {
        ...record,
        parentGroup,
        dependsOn: dependsOn.length ? dependsOn : undefined,
        ...(otherParents.length > 0 && { otherParents }),
        lastGoodSelector: lastGood('lastGoodSelector', record, old),
        lastGoodId: lastGood('lastGoodId', record, old),
      },
      old,
    );
  });
  // Never later than now, should the clock have been set back.
  const firstReadAt =
    isAfterGap && !previous?.isSettled
      ? now
      : Math.min(previous?.firstReadAt ?? now, now);
  return {
    format: 1,
    firstReadAt,
    isSettled: previous?.isSettled || now - firstReadAt >= settle,
    entities: vanished.length ? sortByRef([...current, ...vanished]) : current,
  };
}
