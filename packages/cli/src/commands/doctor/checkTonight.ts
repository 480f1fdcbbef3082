import {
  ClusterStatus,
  Fleet,
  FleetList,
  Target,
  TaskPlan,
} from 'backstage-plugin-sleep-cycles-common';
import { describeInstant } from 'backstage-plugin-sleep-cycles-node/internal';
import { groupBy, uniq, uniqBy } from 'lodash';
import { DateTime } from 'luxon';
import { BackendClient } from '../../backend/BackendClient';
import { Finding } from './Finding';

const NIGHT = { hour: 3, minute: 0, second: 0, millisecond: 0 };
const NAMED = 5;
const ROWS = 200;
const HOLDING_UP = ['suspended', 'task-disabled', 'unreadable'];

interface Item {
  message?: string;
  target?: Target;
  entityRef?: string;
}

const nameOf = ({ target, entityRef }: Item) =>
  target
    ? [target.namespace, target.name].filter(Boolean).join('/')
    : entityRef;

function nameSome(items: Item[]): string {
  const names = uniq(items.flatMap(item => nameOf(item) ?? []));
  const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : '';
  return names.slice(0, NAMED).join(', ') + more;
}

/** One line for each reason. */
function explain(
  items: Item[],
  { counts, rows }: Fleet,
  list: FleetList,
): string[] {
  return [
    ...Object.entries(groupBy(items, 'message')).map(([message, same]) =>
      [nameSome(same), message].filter(Boolean).join(': '),
    ),
    ...(counts[list] > rows.length
      ? [`The fleet page lists ${counts[list] - rows.length} more.`]
      : []),
  ];
}

/** What would be asleep at the next 03:00 of the cluster's zone if nothing changed, and why the rest would not. */
export async function checkTonight(
  { name, error, now, tasks }: ClusterStatus,
  backend: BackendClient,
): Promise<Finding[]> {
  const check = 'tonight';
  if (error)
    return [
      {
        check,
        result: 'off',
        message: 'Nothing is put to sleep until the cluster can be read.',
      },
    ];
  const { timezone = 'UTC' } = tasks.find(task => task.name === 'sleep')!;
  const today = DateTime.fromISO(now, { zone: timezone });
  const night = today
    .plus({ days: today.hour < NIGHT.hour ? 0 : 1 })
    .set(NIGHT);
  const fleet = (list: FleetList) =>
    backend.request<Fleet>('GET', ['fleet'], undefined, {
      cluster: name,
      list,
      limit: String(ROWS),
    });
  const plan = await backend.request<TaskPlan>(
    'GET',
    ['clusters', name, 'tasks', 'sleep', 'plan'],
    undefined,
    {
      at: night.toUTC().toISO()!,
    },
  );
  const [unscheduled, problems] = [
    await fleet('unscheduled'),
    await fleet('problems'),
  ];

  const sleeps = plan.actions.filter(({ type }) => type === 'sleep');
  const wakes = plan.actions.filter(({ type }) => type === 'wake');
  const isHeldUp = plan.skips.some(
    ({ reason, target }) => !target && HOLDING_UP.includes(reason),
  );
  const isAnyAsleep =
    sleeps.length > 0 || problems.counts.asleep > wakes.length;
  const isDryRun = sleeps.some(({ dryRun }) => dryRun);
  const staying = uniqBy<Item>(
    [...plan.skips, ...unscheduled.rows],
    item => nameOf(item) ?? item.message,
  );
  const findings: Finding[] = [
    {
      check,
      result: isAnyAsleep && !isDryRun && !isHeldUp ? 'ok' : 'off',
      message: [
        `By ${describeInstant(night.toMillis(), timezone)}, ${sleeps.length} would go to sleep${sleeps.length ? `: ${nameSome(sleeps)}` : ''}.`,
        isDryRun && 'Dry run is on, so that is only recorded.',
        wakes.length > 0 && `${wakes.length} would wake: ${nameSome(wakes)}.`,
        `Asleep now, by entity and namespace: ${problems.counts.asleep}.`,
        staying.length > 0 && 'These are left as they are:',
      ]
        .filter(Boolean)
        .join(' '),
      details: explain(staying, unscheduled, 'unscheduled'),
    },
  ];
  if (problems.rows.length)
    findings.push({
      check: 'fleet',
      result: 'problem',
      message: 'The fleet page lists these problems:',
      details: explain(problems.rows, problems, 'problems'),
    });
  return findings;
}
