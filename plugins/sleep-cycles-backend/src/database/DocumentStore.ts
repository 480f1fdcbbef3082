import { hash, randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { PersistentMap } from 'backstage-plugin-sleep-cycles-node/internal';
import { Knex } from 'knex';
import { isEmpty, isEqual, omitBy, size } from 'lodash';
import { mapYielding } from '../mapYielding';
import { batched } from './batched';
import {
  Entries,
  EntryChanges,
  joinEntries,
  MAP_ENTRIES,
  PROPERTIES,
} from './entryChanges';

export interface Document<T> {
  /** Undefined if the document has never been written. */
  revision?: string;
  body?: T;
  /** Of the body as stored, if nothing has changed since. */
  digest?: string;
  /** What is stored beside a large body, and is already part of `body`. */
  changes?: EntryChanges;
  /** The revision at which the body was last written whole. */
  base?: string;
  /** Whether it was then large enough for changes to be stored beside it. */
  isLarge?: boolean;
}

type Written = Pick<Document<unknown>, 'revision'>;

interface Row {
  revision: string;
  body: string;
  changes: string | null;
}

interface StoredChanges {
  revision: string;
  base?: string;
  changes: EntryChanges;
}

// With more, the body is written afresh.
const MOST_CHANGES = 500;

const digestOf = (text: string) => hash('sha256', text);

/** During an upgrade, an older replica replaces a body and leaves the changes behind. */
function changesOf(row: Omit<Row, 'body'>): StoredChanges | undefined {
  const stored: StoredChanges | null = row.changes && JSON.parse(row.changes);
  return stored?.revision === row.revision ? stored : undefined;
}

function toDocument<T>(
  row: Row,
  entries: Entries<T>,
  body: T = (entries.parse ?? JSON.parse)(row.body),
): Document<T> {
  const { revision } = row;
  const [stored, isLarge] = [changesOf(row), entries.isLarge(body)];
  return stored
    ? { ...stored, isLarge, body: entries.withChanges(body, stored.changes) }
    : { revision, isLarge, base: revision, body, digest: digestOf(row.body) };
}

const fitsBeside = (
  { changes, isLarge }: Document<unknown>,
  latest: EntryChanges,
) =>
  isLarge &&
  size(latest) <= MOST_CHANGES &&
  size(joinEntries(changes, latest)) <= MOST_CHANGES;

/** As another replica reads it. */
const asStored = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** Shared JSON, parsed only when it has changed and replaced only by someone who has read it. */
export class DocumentStore {
  readonly #cache = new Map<string, Document<unknown>>();
  // A tick asks after some twenty documents at once.
  readonly #revisionOf = batched(async (keys: readonly string[]) => {
    const rows = await this.db('documents')
      .whereIn('key', keys)
      .select('key', 'revision');
    return keys.map(
      (key): string | undefined => rows.find(row => row.key === key)?.revision,
    );
  });

  constructor(private readonly db: Knex) {}

  /** The body is shared with other readers: never change it. */
  async read<T>(
    key: string,
    entries: Entries<T> = PROPERTIES,
  ): Promise<Document<T>> {
    const current = await this.#revisionOf(key);
    const cached = this.#cache.get(key) as Document<T> | undefined;
    if (current && current === cached?.revision) return cached;

    const document = current ? await this.#fetch(key, entries, cached) : {};
    this.#cache.set(key, document);
    return document;
  }

  /** Of a body that is known, only the changes are read. */
  async #fetch<T>(
    key: string,
    entries: Entries<T>,
    { base, body, changes = {}, isLarge }: Document<T> = {},
  ): Promise<Document<T>> {
    const row = () => this.db('documents').where({ key });
    const brief = base && (await row().first('revision', 'changes'));
    const stored = brief && changesOf(brief);
    if (stored && stored.base === base) {
      const latest = omitBy(stored.changes, (change, name) =>
        isEqual(change, changes[name]),
      );
      return { ...stored, isLarge, body: entries.withChanges(body!, latest) };
    }
    const whole = await row().first();
    return whole ? toDocument(whole, entries) : {};
  }

  keysUnder(prefix: string): Promise<string[]> {
    return this.db('documents')
      .where('key', 'like', `${prefix}/%`)
      .orderBy('key')
      .pluck('key');
  }

  /** Returns nothing, and writes nothing, if someone else has replaced `previous`. */
  async replace<T>(
    key: string,
    previous: Document<T>,
    body: T,
    entries: Entries<T> = PROPERTIES,
  ): Promise<Written | undefined> {
    if (body === undefined) return { revision: previous.revision };
    const latest =
      previous.isLarge && entries.changesBetween(previous.body, body);
    return latest && fitsBeside(previous, latest)
      ? this.#writeChanges(key, previous, latest, entries)
      : this.#writeWhole(key, previous, body, row => toDocument(row, entries));
  }

  /** Like `replace`, for a caller that knows which entries of a map change. The others stay the same objects. */
  async replaceEntries(
    key: string,
    previous: Document<PersistentMap<unknown>>,
    changes: EntryChanges,
  ): Promise<Written | undefined> {
    if (fitsBeside(previous, changes))
      return this.#writeChanges(key, previous, changes, MAP_ENTRIES);
    // Each step takes tens of milliseconds for a fleet's notes.
    const written: EntryChanges = {};
    await mapYielding(
      Object.keys(changes),
      name => (written[name] = asStored(changes[name])),
      { keepsPace: true },
    );
    await nextTurn();
    const body = MAP_ENTRIES.withChanges(
      previous.body ?? new PersistentMap(),
      written,
    );
    await nextTurn();
    return this.#writeWhole(key, previous, body, row =>
      toDocument(row, MAP_ENTRIES, body),
    );
  }

  /** Changes the latest body, unless the result is undefined. `change` is called again if someone else got in first. */
  async update<T>(
    key: string,
    change: (body: T | undefined) => T,
    entries: Entries<T> = PROPERTIES,
  ): Promise<void> {
    for (let isStored = false; !isStored;) {
      const stored = await this.read(key, entries);
      isStored = Boolean(
        await this.replace(key, stored, change(stored.body), entries),
      );
    }
  }

  /** A wake changes one of the sleep task's notes, of which there are megabytes. */
  async #writeChanges<T>(
    key: string,
    previous: Document<T>,
    latest: EntryChanges,
    entries: Entries<T>,
  ): Promise<Written | undefined> {
    if (isEmpty(latest)) return { revision: previous.revision };
    const written = asStored(latest);
    const changes = joinEntries(previous.changes, written);
    const stored = { revision: randomUUID(), base: previous.base, changes };
    const row = { revision: stored.revision, changes: JSON.stringify(stored) };
    return this.#write(key, previous, row, () => ({
      ...stored,
      isLarge: true,
      body: entries.withChanges(previous.body!, written),
    }));
  }

  async #writeWhole<T>(
    key: string,
    previous: Document<T>,
    body: T,
    written: (row: Row) => Document<T>,
  ): Promise<Written | undefined> {
    const row = {
      revision: randomUUID(),
      body: JSON.stringify(body),
      changes: null,
    };
    if (digestOf(row.body) === previous.digest)
      return { revision: previous.revision };
    return this.#write(key, previous, row, () => written(row));
  }

  async #write(
    key: string,
    { revision }: Document<unknown>,
    row: Partial<Row>,
    written: () => Document<unknown>,
  ): Promise<Written | undefined> {
    const count = revision
      ? await this.db('documents').where({ key, revision }).update(row)
      : (
          await this.db('documents')
            .insert({ key, ...row }, ['key'])
            .onConflict('key')
            .ignore()
        ).length;
    if (!count) return undefined;
    this.#cache.set(key, written());
    return { revision: row.revision };
  }
}
