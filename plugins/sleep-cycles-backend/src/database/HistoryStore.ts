import {
  HistoryEntry,
  HistoryPage,
  Reason,
} from 'backstage-plugin-sleep-cycles-common';
import { toTimestamp } from 'backstage-plugin-sleep-cycles-node/internal';
import { Knex } from 'knex';
import { uniq, without } from 'lodash';
import { batched } from './batched';

export interface NewHistoryEntry extends Omit<HistoryEntry, 'id' | 'at'> {
  at: number;
  entityRefs: string[];
}

export interface PageRequest {
  limit?: number;
  cursor?: string;
  task?: string;
  outcome?: HistoryEntry['outcome'];
  cluster?: string;
  namespace?: string;
}

const ROWS_PER_INSERT = 200;
const PAGE_SIZE = 25;
// With more, to plan a query for each takes longer than one query for all.
const FEW_PARTS = 300;
// SQLite takes a partial index only for a query that repeats its condition.
const NOT_SLEEP = "task <> 'sleep'";
const NOT_DONE = "outcome <> 'done'";

function narrow(
  query: Knex.QueryBuilder,
  { cursor, task, outcome, cluster, namespace }: PageRequest,
): Knex.QueryBuilder {
  if (task) query.where({ task });
  if (outcome) query.where({ outcome });
  // An override with no cluster is for all of them.
  if (cluster)
    query.where(here => here.where({ cluster }).orWhereNull('cluster'));
  if (namespace) query.where({ namespace });
  if (cursor) query.where('id', '<', Number(cursor));
  return query;
}

/** One more than a page, which tells whether there is another. */
const newestOf = (
  query: Knex.QueryBuilder,
  { limit = PAGE_SIZE }: PageRequest,
) => query.orderBy('id', 'desc').limit(limit + 1);

export class HistoryStore {
  constructor(private readonly db: Knex) {}

  readonly add = batched(async (lists: ReadonlyArray<NewHistoryEntry[]>) => {
    await this.#insert(lists.flat());
    return lists.map(() => undefined);
  });

  async #insert(entries: NewHistoryEntry[]): Promise<void> {
    const rows = entries.flatMap(({ entityRefs, target, ...entry }) =>
      (entityRefs.length ? entityRefs : [null]).map((ref, index) => ({
        ...entry,
        // Both may quote a cluster. PostgreSQL refuses a NUL, and a longer reason.
        message: entry.message.replaceAll('\0', ''),
        reason: entry.reason.slice(0, 255),
        kind: target?.kind,
        namespace: target?.namespace ?? entry.namespace,
        name: target?.name,
        entity_ref: ref,
        is_copy: index > 0,
      })),
    );
    // It takes all or none, so that trying again repeats no entry.
    if (rows.length > ROWS_PER_INSERT)
      await this.db.batchInsert('history', rows, ROWS_PER_INSERT);
    else if (rows.length) await this.db('history').insert(rows);
  }

  /** What happened to an entity and its parts' objects, and the overrides on the Systems, Domains and Groups above it. */
  ofEntity(
    ref: string,
    wholeRefs: string[],
    page: PageRequest,
    partRefs: string[] = [],
  ): Promise<HistoryPage> {
    const parts = uniq(without(partRefs, ref));
    const rowsOf = (...refs: string[]) =>
      this.db('history').whereIn('entity_ref', refs);
    const objectsOf = (...refs: string[]) =>
      rowsOf(...refs).whereNotNull('kind');
    const once = (either: Knex.QueryBuilder) =>
      either
        .where({ is_copy: false })
        .orWhere({ entity_ref: ref })
        .orWhereNull('kind')
        .orWhereNotExists(this.#earlierRows([ref, ...parts]));
    // Asked about several entities at once, PostgreSQL reads the table backwards, and all of it if they have few entries.
    const queries = [
      rowsOf(ref),
      ...uniq(without(wholeRefs, ref)).map(whole =>
        rowsOf(whole).whereNull('kind'),
      ),
      ...(parts.length > FEW_PARTS
        ? [objectsOf(...parts).where(once)]
        : parts.map(part => objectsOf(part))),
    ];
    // An entity has at most one row of an entry, so a page of each holds a page of entries.
    const pages = queries.map(query =>
      this.db.from(newestOf(narrow(query, page), page).as('page')),
    );
    // SQLite would otherwise copy the check, with its list of every part, into each page's query.
    const all = this.db
      .withMaterialized('pages', this.db.unionAll(pages))
      .from('pages as history');
    return this.#page(all.where(once), page);
  }

  /** An entry has a row for each entity that shares its object. These are the ones before the outer query's row. */
  #earlierRows(refs: string[]): Knex.QueryBuilder {
    const query = this.db('history as earlier')
      .whereIn('earlier.entity_ref', refs)
      .where('earlier.id', '<', this.db.ref('history.id'))
      .whereRaw(
        `coalesce(earlier.namespace, '') = coalesce(history.namespace, '')`,
      );
    for (const column of ['at', 'cluster', 'action', 'kind', 'name'])
      query.where(`earlier.${column}`, this.db.ref(`history.${column}`));
    return query;
  }

  ofCluster(cluster: string, page: PageRequest): Promise<HistoryPage> {
    const query = this.db('history').where({ cluster, is_copy: false });
    if (page.task && page.task !== 'sleep') query.whereRaw(NOT_SLEEP);
    if (page.outcome && page.outcome !== 'done') query.whereRaw(NOT_DONE);
    return this.#page(narrow(query, page), page);
  }

  /** The recent entries of a cluster's drains and kills that have a reason, for each entity that they concern. */
  failures(
    cluster: string,
    reason: Reason,
    since: number,
  ): Promise<Array<{ entityRef: string; message: string }>> {
    return this.db('history')
      .where({ cluster, reason })
      .whereIn('task', ['drain', 'kill'])
      .whereRaw(NOT_SLEEP)
      .where('at', '>', since)
      .whereNotNull('entity_ref')
      .select({ entityRef: 'entity_ref' }, 'message');
  }

  async prune(before: number): Promise<void> {
    await this.db('history').where('at', '<', before).delete();
  }

  async #page(
    query: Knex.QueryBuilder,
    { limit = PAGE_SIZE }: PageRequest,
  ): Promise<HistoryPage> {
    const rows = await newestOf(query, { limit });
    const items: HistoryEntry[] = [];
    for (const row of rows.slice(0, limit)) {
      items.push({
        id: String(row.id),
        at: toTimestamp(Number(row.at)),
        cluster: row.cluster ?? undefined,
        namespace: (!row.kind && row.namespace) || undefined,
        task: row.task,
        action: row.action,
        outcome: row.outcome,
        target: row.kind
          ? {
              kind: row.kind,
              namespace: row.namespace ?? undefined,
              name: row.name,
            }
          : undefined,
        reason: row.reason,
        message: row.message,
        actor: row.actor ?? undefined,
      });
    }
    return {
      items,
      nextCursor: rows.length > limit ? items.at(-1)?.id : undefined,
    };
  }
}
