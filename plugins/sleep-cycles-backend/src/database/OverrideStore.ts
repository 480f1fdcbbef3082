import { randomUUID } from 'node:crypto';
import { ConflictError } from '@backstage/errors';
import {
  LIMITS,
  Override,
  OverrideState,
} from 'backstage-plugin-sleep-cycles-common';
import DataLoader from 'dataloader';
import { Knex } from 'knex';
import { uniqBy } from 'lodash';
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

const LOCK = 'overrides';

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
function checkLimit(row: Row, kept: Row[]): void {
  const inScope = [row, ...kept].filter(
    ({ key, starts_at, cluster, namespace, namespace_uid }) =>
      (key || starts_at) &&
      namespace === row.namespace &&
      namespace_uid === row.namespace_uid &&
      (row.entity_ref || cluster === row.cluster),
  );
  const distinct = uniqBy(
    inScope,
    ({ key, starts_at }) => `${starts_at} ${key}`,
  );
  if (distinct.length > LIMITS.keysPerCaller)
    throw new ConflictError(
      `You hold the limit of ${LIMITS.keysPerCaller} bookings and overrides with a key here. End one, or use its key again`,
    );
}

export class OverrideStore {
  #version?: string;
  /** By id and end, which is all that can change in one. */
  #known = new Map<string, { until: number; override: Override }>();
  readonly #active = new DataLoader(
    async (times: readonly number[]) => {
      const rows = [...(await this.#all()).values()];
      return times.map(now =>
        rows.filter(({ until }) => until > now).map(({ override }) => override),
      );
    },
    { cache: false },
  );

  constructor(private readonly db: Knex) {}

  /** All that have not ended, also those that have not begun. They are shared with other readers: never change one. */
  active(now: number): Promise<Override[]> {
    return this.#active.load(now);
  }

  /** Each addition renews the revision, and each removal lowers the count. */
  async #all() {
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
    const found = await this.db<Row>('overrides').orderBy(['created_at', 'id']);
    this.#version = version;
    this.#known = new Map(
      found.map(row => {
        const key = `${row.id} ${row.until}`;
        return [
          key,
          this.#known.get(key) ?? {
            until: Number(row.until),
            override: toOverride(row),
          },
        ];
      }),
    );
    return this.#known;
  }

  /** Adds an override in place of its author's earlier ones that it covers. */
  async replaceOwn(
    proposed: Omit<Override, 'id'>,
    allClusters: string[],
  ): Promise<{ override: Override; replaced: Override[] }> {
    const row = toRow({ ...proposed, id: randomUUID() });
    const override = toOverride(row);
    return this.db.transaction(async tx => {
      // Writing one row first makes requests that race take turns, as there may be no override yet to lock.
      await tx('documents')
        .insert({ key: LOCK, revision: row.id, body: 'null' })
        .onConflict('key')
        .merge();
      const own = await tx<Row>('overrides')
        .where({ entity_ref: row.entity_ref, created_by: row.created_by })
        .where('until', '>', row.created_at);
      const { replaced, kept, remainders } = replaceOverrides(
        override,
        own.map(toOverride),
        allClusters,
      );
      checkLimit(row, kept.map(toRow));
      await tx('overrides')
        .whereIn(
          'id',
          replaced.map(({ id }) => id),
        )
        .delete();
      await tx('overrides').insert([row, ...remainders.map(toRow)]);
      return { override, replaced };
    });
  }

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
