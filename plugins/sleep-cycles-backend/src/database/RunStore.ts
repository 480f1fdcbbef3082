import { TaskRun } from 'backstage-plugin-sleep-cycles-common';
import { toTimestamp } from 'backstage-plugin-sleep-cycles-node/internal';
import { Knex } from 'knex';
import { filter, map, omit, uniq } from 'lodash';
import { batched } from './batched';

/** One task on one cluster. */
export interface TaskKey {
  cluster: string;
  task: string;
}

export interface Tally {
  done: number;
  dryRun: number;
  failed: number;
}

export interface Run extends Tally {
  slot: number;
  status: TaskRun['status'];
  requestedBy?: string;
  finishedAt?: number;
  /** Why it is waiting or how it ended, where the counts do not say. */
  problem?: string;
}

interface Row extends TaskKey {
  slot: number;
  status: TaskRun['status'];
  requested_by: string | null;
  finished_at: number | null;
  problem: string | null;
  done: number;
  dry_run: number;
  failed: number;
}

function toRow(key: TaskKey, run: Run): Row {
  const { slot, status, done, failed } = run;
  return {
    ...key,
    slot,
    status,
    done,
    failed,
    dry_run: run.dryRun,
    requested_by: run.requestedBy ?? null,
    finished_at: run.finishedAt ?? null,
    problem: run.problem ?? null,
  };
}

function toRun(row: Row): Run {
  return {
    slot: Number(row.slot),
    status: row.status,
    requestedBy: row.requested_by ?? undefined,
    finishedAt: row.finished_at ? Number(row.finished_at) : undefined,
    problem: row.problem ?? undefined,
    done: row.done,
    dryRun: row.dry_run,
    failed: row.failed,
  };
}

export function newRun(slot: number, status: Run['status'] = 'pending'): Run {
  return { slot, status, done: 0, dryRun: 0, failed: 0 };
}

export function describeRun({
  slot,
  status,
  requestedBy,
  finishedAt,
  problem,
  done,
  dryRun,
  failed,
}: Run): TaskRun {
  const counts = [
    done && `${done} done`,
    dryRun && `${dryRun} in dry run`,
    failed && `${failed} failed`,
  ]
    .filter(Boolean)
    .join(', ');
  const message =
    problem ??
    (counts || (status === 'succeeded' ? 'Nothing to do' : undefined));
  return {
    slot: toTimestamp(slot),
    status,
    requestedBy,
    finishedAt: finishedAt ? toTimestamp(finishedAt) : undefined,
    message,
  };
}

const OPEN = ['pending', 'running'];

export class RunStore {
  // A tick asks after all of a cluster's tasks at once.
  readonly #openRows = batched(async (keys: readonly TaskKey[]) => {
    const rows = await this.db<Row>('runs')
      .whereIn('cluster', uniq(map(keys, 'cluster')))
      .whereIn('task', uniq(map(keys, 'task')))
      .whereIn('status', OPEN)
      .orderBy('slot');
    return keys.map(({ cluster, task }) => filter(rows, { cluster, task }));
  });

  constructor(private readonly db: Knex) {}

  /** Does nothing if the slot has its run already. */
  async add(key: TaskKey, run: Run): Promise<void> {
    await this.db('runs')
      .insert(toRow(key, run))
      .onConflict(['cluster', 'task', 'slot'])
      .ignore();
  }

  /** Changes an open run, but for its counts. */
  async update(key: TaskKey, run: Run): Promise<void> {
    await this.db('runs')
      .where({ ...key, slot: run.slot })
      .whereIn('status', OPEN)
      .update(omit(toRow(key, run), ['done', 'dry_run', 'failed']));
  }

  /** Also to a run that has ended: another replica may have found nothing left to do while these writes were under way. */
  async addCounts(
    key: TaskKey,
    slot: number,
    { done, dryRun, failed }: Tally,
  ): Promise<void> {
    const run = () => this.db('runs').where({ ...key, slot });
    await run().increment({ done, dry_run: dryRun, failed });
    if (failed)
      await run().where({ status: 'succeeded' }).update({ status: 'failed' });
  }

  /** The runs that have not ended, oldest first. */
  async open(key: TaskKey): Promise<Run[]> {
    return (await this.#openRows(key)).map(toRun);
  }

  async last(key: TaskKey): Promise<Run | undefined> {
    const row = await this.db<Row>('runs')
      .where(key)
      .orderBy('slot', 'desc')
      .first();
    return row && toRun(row);
  }

  async prune(before: number): Promise<void> {
    await this.db('runs').where('slot', '<', before).delete();
  }
}
