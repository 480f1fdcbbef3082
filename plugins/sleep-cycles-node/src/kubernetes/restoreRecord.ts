import { get, isEqual, isPlainObject } from 'lodash';
import { ASLEEP_COUNT, Kind } from './kinds';
import { KubernetesObject, pointer } from './objects';

export const RESTORE_MARK = 'sleep-cycles/restore';

/** By JSON Pointer. `depth` is how much of the path existed, where the field itself did not. */
export type RestoreRecord = Record<
  string,
  { set: unknown; was?: unknown; depth?: number }
>;

export function readRestoreRecord({
  metadata,
}: KubernetesObject): RestoreRecord {
  try {
    const record = JSON.parse(metadata.annotations?.[RESTORE_MARK] ?? '{}');
    return isPlainObject(record) ? record : {};
  } catch {
    return {};
  }
}

/** Whether the record can undo each of the kind's fields that holds its asleep value. */
export function isRestorable(
  { asleep = [] }: Kind,
  raw: KubernetesObject,
): boolean {
  const record = readRestoreRecord(raw);
  const fields = asleep.map(({ path, value }) => ({
    value,
    live: get(raw, path),
    entry: record[pointer(...path)] as RestoreRecord[string] | undefined,
  }));
  return (
    fields.every(({ value, live, entry }) =>
      value === ASLEEP_COUNT
        ? typeof entry?.set === 'string'
        : !isEqual(live, value) || isEqual(entry?.set, value),
    ) && fields.some(({ entry }) => entry && !isEqual(entry.was, entry.set))
  );
}

/** Whether each of the kind's fields still has the value that we set. */
export function holdsRecordedValues(
  { asleep = [] }: Kind,
  raw: KubernetesObject,
): boolean {
  const record = readRestoreRecord(raw);
  return asleep.every(({ path }) => {
    const entry = record[pointer(...path)] as RestoreRecord[string] | undefined;
    return entry && isEqual(entry.set, get(raw, path));
  });
}
