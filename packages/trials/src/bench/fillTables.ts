import { Knex } from 'knex';
import { PER_NAMESPACE, PER_SYSTEM, SYSTEMS_PER_TEAM } from './population';
import { DAY } from './timing';

const SAVINGS_DAYS = 396;
const HISTORY_DAYS = 90;

/** Thirteen months of savings and 90 days of history, as if every workload had slept each night. */
export async function fillTables(
  db: Knex,
  count: number,
  now: number,
): Promise<void> {
  const today = Math.floor(now / DAY);
  const workloads = `generate_series(0, ${count - 1}) n`;
  const entity = `'component:default/service-' || n`;
  const namespace = `'shop-' || n / ${PER_NAMESPACE}`;
  await db.raw(`
    insert into savings (day, cluster, entity_ref, is_dry_run, owner, namespace, system, cpu_hours, memory_gib_hours)
    select day, 'dev', ${entity}, false, 'group:default/team-' || n / ${PER_SYSTEM * SYSTEMS_PER_TEAM},
      ${namespace}, 'system:default/system-' || n / ${PER_SYSTEM}, 4.2, 5.25
    from generate_series(${today - SAVINGS_DAYS}, ${today - 1}) day, ${workloads}`);
  await db.raw(`
    insert into history (at, entity_ref, is_copy, cluster, task, action, outcome, kind, namespace, name, reason, message)
    select half * ${DAY / 2}::bigint, ${entity}, false, 'dev', 'sleep', (array['wake', 'sleep'])[half % 2 + 1], 'done',
      'Deployment', ${namespace}, 'service-' || n, 'schedule', 'Scale from 3 to 0, by the schedule of its system.'
    from generate_series(${2 * (today - HISTORY_DAYS + 2)}, ${2 * today - 1}) half, ${workloads}`);
  // The backend that made the tables may have stopped in a job, which the scheduler would keep from the next for minutes.
  await db('backstage_backend_tasks__tasks').delete();
  await db.raw('vacuum analyze');
}
