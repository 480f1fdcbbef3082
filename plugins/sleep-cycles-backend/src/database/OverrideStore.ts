import { randomUUID } from 'node:crypto';
import { ConflictError } from '@backstage/errors';
import {
  LIMITS,
  Override,
  OverrideState,
} from 'backstage-plugin-sleep-cycles-common';
import { Knex } from 'knex';
import {
  chunk,
  difference,
  map,
  maxBy,
  minBy,
  partition,
  uniqBy,
} from 'lodash';
import { batched } from './batched';
import { replaceOverrides } from './replaceOverrides';
import { fromColumn, toColumn } from './timeColumns';

interface Row {
  id: string;
  entity_ref: string;
  cluster: string | null;
  namespace: string | null;
  namespace_uid: string | null;
  key: string | null;
  state: OverrideState;
  reason: string | null;
  created_by: string;
  created_at: number;
  starts_at: number | null;
  until: number;
}

interface Known {
  until: number;
  override: Override;
}

interface Addition {
  proposed: Omit<Override, 'id'>;
  allClusters: string[];
}

interface Added {
  override: Override;
  replaced: Override[];
}

const LOCK = 'overrides';
// A database limits the parameters of a query.
const ROWS_PER_QUERY = 200;

function toOverride(row: Row): Override {
  return {
    id: row.id,
    entityRef: row.entity_ref,
    state: row.state,
    cluster: row.cluster ?? undefined,
    namespace: row.namespace ?? undefined,
    namespaceUid: row.namespace_uid ?? undefined,
    key: row.key ?? undefined,
    reason: row.reason ?? undefined,
    createdBy: row.created_by,
    createdAt: fromColumn(row.created_at)!,
    from: fromColumn(row.starts_at),
    until: fromColumn(row.until)!,
  };
}

function toRow(override: Override): Row {
  return {
    id: override.id,
    entity_ref: override.entityRef,
    cluster: override.cluster ?? null,
    namespace: override.namespace ?? null,
    namespace_uid: override.namespaceUid ?? null,
    key: override.key ?? null,
    state: override.state,
    reason: override.reason ?? null,
    created_by: override.createdBy,
    created_at: Date.parse(override.createdAt),
    starts_at: toColumn(override.from),
    until: Date.parse(override.until),
  };
}

/** The number is limited, because anyone may wake and every pass reads every override. */
function exceedsLimit(added: Override, kept: Override[]): boolean {
  const inScope = [added, ...kept].filter(
    ({ key, from, cluster, namespace, namespaceUid }) =>
      (key || from) &&
      namespace === added.namespace &&
      namespaceUid === added.namespaceUid &&
      (added.entityRef || cluster === added.cluster),
  );
  return (
    uniqBy(inScope, ({ key, from }) => `${from} ${key}`).length >
    LIMITS.keysPerCaller
  );
}

export class OverrideStore {
  #version?: string;
  /** By id. Only the end of an override can change. */
  #known = new Map<string, Known>();
  /** The last answer, which holds from one end of an override to the next. */
  #last?: {
    of: Map<string, Known>;
    from: number;
    to: number;
    active: Override[];
  };
  readonly #active = batched(async (times: readonly number[]) => {
    const all = await this.#all();
    return times.map(now => this.#activeOf(all, now));
  });

  constructor(private readonly db: Knex) {}

  /** All that have not ended, also those that have not begun. The list is shared with other readers: never change it. */
  active(now: number): Promise<Override[]> {
    return this.#active(now);
  }

  #activeOf(all: Map<string, Known>, now: number): Override[] {
    if (this.#last?.of === all && this.#last.from <= now && now < this.#last.to)
      return this.#last.active;
    const [open, ended] = partition(
      [...all.values()],
      ({ until }) => until > now,
    );
    this.#last = {
      of: all,
      from: maxBy(ended, 'until')?.until ?? -Infinity,
      to: minBy(open, 'until')?.until ?? Infinity,
      active: map(open, 'override'),
    };
    return this.#last.active;
  }

  /** Each addition renews the revision, and each removal lowers the count. */
  async #all(): Promise<Map<string, Known>> {
    const version = JSON.stringify(
      await this.db('overrides')
        .count({ count: '*' })
        .select({
          revision: this.db('documents')
            .where({ key: LOCK })
            .select('revision'),
        }),
    );
    if (this.#version === version) return this.#known;

    const rows = () => this.db<Row>('overrides');
    const known = this.#known;
    const listed = await rows()
      .select('id', 'until')
      .orderBy(['created_at', 'id']);
    const lacking = map(
      listed.filter(({ id, until }) => known.get(id)?.until !== Number(until)),
      'id',
    );
    const read = new Map<string, Known>();
    for (const ids of chunk(lacking, ROWS_PER_QUERY))
      for (const row of await rows().whereIn('id', ids))
        read.set(row.id, {
          until: Number(row.until),
          override: toOverride(row),
        });
    const all = new Map<string, Known>();
    for (const { id, until } of listed) {
      const found = read.get(id) ?? known.get(id);
      // One that was replaced between the two queries has a successor, which must not be missed.
      if (found?.until !== Number(until)) return this.#all();
      all.set(found.override.id, found);
    }
    [this.#version, this.#known] = [version, all];
    return all;
  }

  /** Adds an override in place of its author's earlier ones that it covers. */
  replaceOwn(
    proposed: Omit<Override, 'id'>,
    allClusters: string[],
  ): Promise<Added> {
    return this.#add({ proposed, allClusters });
  }

  readonly #add = batched<Addition, Added>(additions =>
    this.db.transaction(async tx => {
      // Writing one row first makes replicas that race take turns, as there may be no override yet to lock.
      await tx('documents')
        .insert({ key: LOCK, revision: randomUUID(), body: 'null' })
        .onConflict('key')
        .merge();
      const rows = await tx<Row>('overrides')
        .whereIn('entity_ref', map(additions, 'proposed.entityRef'))
        .whereIn('created_by', map(additions, 'proposed.createdBy'));
      const before = rows.map(toOverride);
      let after = before;
      const results = additions.map(({ proposed, allClusters }) => {
        const override = toOverride(toRow({ ...proposed, id: randomUUID() }));
        const own = after.filter(
          ({ entityRef, createdBy, until }) =>
            entityRef === override.entityRef &&
            createdBy === override.createdBy &&
            Date.parse(until) > Date.parse(override.createdAt),
        );
        const { replaced, kept, remainders } = replaceOverrides(
          override,
          own,
          allClusters,
        );
        if (exceedsLimit(override, kept))
          return new ConflictError(
            `You hold the limit of ${LIMITS.keysPerCaller} bookings and overrides with a key here. End one, or use its key again`,
          );
        after = [...difference(after, replaced), override, ...remainders];
        return { override, replaced };
      });
      for (const gone of chunk(difference(before, after), ROWS_PER_QUERY))
        await tx('overrides').whereIn('id', map(gone, 'id')).delete();
      for (const added of chunk(difference(after, before), ROWS_PER_QUERY))
        await tx('overrides').insert(added.map(toRow));
      return results;
    }),
  );

  /** Removes those that ran out in a stretch of time. If replicas race, each override goes to one of them. */
  async takeEnded(since: number, now: number): Promise<Override[]> {
    const rows = await this.db<Row>('overrides')
      .whereBetween('until', [since, now])
      .orderBy(['until', 'id']);
    const taken = [];
    for (const row of rows)
      if (await this.db('overrides').where({ id: row.id }).delete())
        taken.push(toOverride(row));
    return taken;
  }

  async remove(id: string): Promise<void> {
    await this.db('overrides').where({ id }).delete();
  }

  async prune(before: number): Promise<void> {
    await this.db('overrides').where('until', '<', before).delete();
  }
}
