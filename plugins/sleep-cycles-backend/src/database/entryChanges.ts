import { PersistentMap } from 'backstage-plugin-sleep-cycles-node/internal';
import { isPlainObject } from 'lodash';

type Properties = Record<string, unknown>;

/** By the name of an entry. One with no value was removed. */
export type EntryChanges = Record<string, { value?: unknown }>;

/** How a large body is taken apart, so that a change to a few entries stores only those. */
export interface Entries<T> {
  /** For a body that is not held as the JSON that it is stored as. */
  parse?(text: string): T;
  /** Any other body is always written whole. */
  isLarge(body: T): boolean;
  /** Nothing, if the body has to be written whole. */
  changesBetween(before: T | undefined, after: T): EntryChanges | undefined;
  /** An entry that has no change stays the same object. */
  withChanges(body: T, changes: EntryChanges): T;
}

// A body with fewer entries is quick to write whole.
const FEWEST_ENTRIES = 200;

const isLarge = (body: unknown) =>
  isPlainObject(body) && Object.keys(body!).length >= FEWEST_ENTRIES;

/** How one object differs from another, as JSON sees it. Nothing, for any other values. */
function changesBetween(
  before: unknown,
  after: unknown,
): EntryChanges | undefined {
  if (!isPlainObject(before) || !isPlainObject(after)) return undefined;
  const [old, current] = [before, after] as Properties[];
  const changed = Object.keys(current).filter(
    name =>
      old[name] !== current[name] &&
      JSON.stringify(old[name]) !== JSON.stringify(current[name]),
  );
  return Object.fromEntries([
    ...changed.map(name => [name, { value: current[name] }]),
    ...Object.keys(old)
      .filter(name => !Object.hasOwn(current, name))
      .map(name => [name, {}]),
  ]);
}

/** A spread, for objects that are keyed by ids. With one, V8 makes a hidden class for each key: a megabyte for 500, which only a major collection frees. */
export function joinEntries<V>(
  ...objects: Array<Record<string, V> | undefined>
): Record<string, V> {
  const entries: Record<string, V> = {};
  for (const object of objects)
    for (const name of Object.keys(object ?? {})) entries[name] = object![name];
  return entries;
}

function withChanges<T>(body: T, changes: EntryChanges): T {
  const entries = joinEntries(body as Properties);
  for (const [name, { value }] of Object.entries(changes)) {
    if (value === undefined) delete entries[name];
    else entries[name] = value;
  }
  return entries as T;
}

/** Each property of an object is an entry. */
export const PROPERTIES = { isLarge, changesBetween, withChanges };

/** For thousands of entries that change all the time. It is stored as an object too, but a change does not copy it. */
export const MAP_ENTRIES = {
  parse: (text: string) =>
    new PersistentMap(new Map(Object.entries<unknown>(JSON.parse(text)))),
  isLarge: body => body.keys().length >= FEWEST_ENTRIES,
  changesBetween: (before, after) =>
    before &&
    Object.fromEntries(
      after
        .keysChangedFrom(before)
        .map(name => [name, { value: after.get(name) }]),
    ),
  withChanges: (body, changes) =>
    body.with(Object.keys(changes).map(name => [name, changes[name].value])),
} satisfies Entries<PersistentMap<unknown>>;
