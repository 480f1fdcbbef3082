import {
  Fleet,
  FleetRow,
  savingsFigure,
  SavingsMeasure,
} from 'backstage-plugin-sleep-cycles-common';
import { SleepCyclesConfig } from 'backstage-plugin-sleep-cycles-node/internal';
import { groupBy, range, sortBy, uniq } from 'lodash';
import { SavingsFilter, SavingsStore } from '../database/SavingsStore';
import { groupByKey } from '../groupByKey';
import { mapYielding } from '../mapYielding';
import { formatDay } from './exportSavings';
import { sumSavings } from './sumSavings';

/** The fleet's savings, split in each way and ranked by the figure that is shown. */
export async function sumFleetSavings(
  store: SavingsStore,
  { owner, ...filter }: SavingsFilter & { to: number },
  measure: SavingsMeasure,
  config: SleepCyclesConfig,
): Promise<{ savings: Fleet['savings']; rows: FleetRow[]; owners: string[] }> {
  const [all, days] = await Promise.all([
    store.totals(['entityRef', 'owner', 'cluster'], filter),
    store.totals(['day'], { ...filter, owner }),
  ]);
  const saved = all.filter(row => !owner || row.owner === owner);
  const total = sumSavings(saved, config);
  const figure = savingsFigure(total, measure);
  const split = async (key: (row: (typeof all)[number]) => string) =>
    sortBy(
      await mapYielding([...groupByKey(saved, key).values()], same => ({
        first: same[0],
        savings: sumSavings(same, config),
      })),
      ({ savings }) => -figure.of(savings),
    );
  const shares = async (name: 'owner' | 'cluster') =>
    (await split(row => row[name])).map(({ first, savings }) => ({
      name: first[name],
      ...savings,
    }));
  const byDay = groupBy(days, 'day');
  return {
    owners: uniq(all.map(row => row.owner)),
    rows: (await split(row => `${row.entityRef} ${row.owner}`)).map(
      ({ first, savings }) => ({
        entityRef: first.entityRef || undefined,
        owner: first.owner || undefined,
        savings,
      }),
    ),
    savings: {
      ...total,
      byDay: range(filter.from, filter.to + 1).map(day => ({
        name: formatDay(day),
        ...sumSavings(byDay[day] ?? [], config),
      })),
      byCluster: await shares('cluster'),
      byOwner: await shares('owner'),
    },
  };
}
