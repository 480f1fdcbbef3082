import { Suspension } from 'backstage-plugin-sleep-cycles-common';
import { Knex } from 'knex';
import { batched } from './batched';
import { TaskKey } from './RunStore';
import { fromColumn, toColumn } from './timeColumns';

/** A task has at most one suspension, which may be booked, in force or over. */
export class SuspensionStore {
  // A tick asks after all of a cluster's tasks at once.
  readonly #rowOf = batched(async (keys: readonly TaskKey[]) => {
    const rows = await this.db('suspensions');
    return keys.map(({ cluster, task }) =>
      rows.find(row => row.cluster === cluster && row.task === task),
    );
  });

  constructor(private readonly db: Knex) {}

  async get(key: TaskKey): Promise<Suspension | undefined> {
    const row = await this.#rowOf(key);
    return (
      row && {
        by: row.created_by,
        at: fromColumn(row.created_at),
        reason: row.reason ?? undefined,
        from: fromColumn(row.starts_at),
        until: fromColumn(row.until),
      }
    );
  }

  async set(
    key: TaskKey,
    { by, at, reason, from, until }: Suspension & { at: string },
  ): Promise<void> {
    await this.db('suspensions')
      .insert({
        ...key,
        created_by: by,
        created_at: toColumn(at),
        reason: reason ?? null,
        starts_at: toColumn(from),
        until: toColumn(until),
      })
      .onConflict(['cluster', 'task'])
      .merge();
  }

  async remove(key: TaskKey): Promise<void> {
    await this.db('suspensions').where(key).delete();
  }
}
