import { randomUUID } from 'node:crypto';
import { ConflictError } from '@backstage/errors';
import { LIMITS, Override } from 'backstage-plugin-sleep-cycles-common';
import { Knex } from 'knex';
import { chunk, difference, map, uniqBy } from 'lodash';
import { batched } from './batched';
import { OverrideCache } from './OverrideCache';
import { LOCK, Row, ROWS_PER_QUERY, toOverride, toRow } from './overrideRows';
import { replaceOverrides } from './replaceOverrides';

interface Addition {
  proposed: Omit<Override, 'id'>;
  allClusters: string[];
}

interface Added {
  override: Override;
  replaced: Override[];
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
  readonly #cache: OverrideCache;

  constructor(private readonly db: Knex) {
    this.#cache = new OverrideCache(db);
  }

  /** All that have not ended, also those that have not begun. The list is shared with other readers: never change it. */
  active(now: number): Promise<Override[]> {
    return this.#cache.active(now);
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
      const revision = randomUUID();
      // Writing one row first makes replicas that race take turns, as there may be no override yet to lock.
      // Its body is the revision that it had before.
      const [lock] = await tx('documents')
        .insert({ key: LOCK, revision, body: 'null' }, ['body'])
        .onConflict('key')
        .merge({ revision, body: tx.raw(`'"' || documents.revision || '"'`) });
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
      const removedIds = map(difference(before, after), 'id');
      const added = difference(after, before).map(toRow);
      for (const ids of chunk(removedIds, ROWS_PER_QUERY))
        await tx('overrides').whereIn('id', ids).delete();
      for (const some of chunk(added, ROWS_PER_QUERY))
        await tx('overrides').insert(some);
      this.#cache.expect(revision, {
        previous: JSON.parse(lock.body),
        removedIds,
        added,
      });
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
