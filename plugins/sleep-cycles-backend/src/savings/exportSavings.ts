import { Readable } from 'node:stream';
import { SavingsGroup } from 'backstage-plugin-sleep-cycles-common';
import {
  DAY,
  entryOf,
  toTimestamp,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { stringify } from 'csv-stringify/sync';
import { chunk, range, round, snakeCase } from 'lodash';
import {
  Saving,
  SavingKey,
  SavingsFilter,
  SavingsStore,
  Sums,
  Total,
} from '../database/SavingsStore';
import { mapYielding } from '../mapYielding';
import { addUp } from './sumSavings';

const FIELDS: Record<SavingsGroup, Array<keyof SavingKey>> = {
  day: ['day'],
  owner: ['owner'],
  entity: ['entityRef'],
  environment: ['environment', 'namespace'],
  cluster: ['cluster'],
};

const HEADINGS: Record<keyof Sums, string> = {
  cpuHours: 'requests_cpu_hours',
  memoryGibHours: 'requests_memory_gib_hours',
  amount: 'requests_amount',
  nodeHours: 'stopped_node_hours',
  resourceHours: 'stopped_resource_hours',
  unpricedHours: 'stopped_unpriced_hours',
  stoppedAmount: 'stopped_amount',
};

const SUM_NAMES = Object.keys(HEADINGS) as Array<keyof Sums>;
const ROWS_PER_CHUNK = 200;

export const formatDay = (day: number) => toTimestamp(day * DAY).slice(0, 10);

// A spreadsheet would take an environment called 1e5 or 2024-10 for a number or a date.
const asText = (name: string) =>
  /^\d[\d.e-]*$/i.test(name) ? `'${name}` : name;

interface Group {
  names: string[];
  totals: Total[];
}

function rowOf({ names, totals }: Group) {
  const sums = addUp(totals);
  const isUnpriced = (name: keyof Sums) =>
    !totals[0].currency && /amount/i.test(name);
  return [
    ...names,
    ...SUM_NAMES.map(name => (isUnpriced(name) ? '' : round(sums[name], 6))),
  ];
}

/** In slices, since one day of a large fleet has thousands of rows. */
async function linesOf(
  totals: Saving[],
  by: Array<keyof SavingKey>,
): Promise<string[]> {
  const groups = new Map<string, Group>();
  await mapYielding(totals, total => {
    const names = [
      ...by.map(field =>
        field === 'day' ? formatDay(total.day) : asText(String(total[field])),
      ),
      String(total.isDryRun),
      total.currency,
    ];
    // No name holds a NUL, and it sorts before any that goes on.
    const key = names.join('\0');
    entryOf(groups, key, () => ({ names, totals: [] })).totals.push(total);
  });
  return mapYielding(chunk([...groups.keys()].sort(), ROWS_PER_CHUNK), keys =>
    stringify(
      keys.map(key => rowOf(groups.get(key)!)),
      { escape_formulas: true },
    ),
  );
}

/** One row for each group, currency and sort of run. It reads a day at a time, so any range fits in memory. */
export function exportSavings(
  store: SavingsStore,
  groups: SavingsGroup[],
  filter: SavingsFilter & { to: number },
): Readable {
  const by = groups.flatMap(group => FIELDS[group]);
  const spans = by.includes('day')
    ? range(filter.from, filter.to + 1, 1).map(day => ({ from: day, to: day }))
    : [{}];

  async function* lines() {
    const headings = [
      ...by.map(field => (field === 'entityRef' ? 'entity' : snakeCase(field))),
      'dry_run',
      'currency',
      ...Object.values(HEADINGS),
    ];
    // Without the byte order mark, Excel does not read it as UTF-8.
    yield stringify([headings], { bom: true });
    for (const span of spans) {
      const totals = await store.totals(by, { ...filter, ...span });
      yield* await linesOf(totals, by);
    }
  }
  return Readable.from(lines());
}
