import { setImmediate as nextTurn } from 'node:timers/promises';
import { FleetList, FleetRow } from 'backstage-plugin-sleep-cycles-common';
import { SleepCyclesConfig } from 'backstage-plugin-sleep-cycles-node/internal';
import { groupBy, sortBy } from 'lodash';
import { unusedOf } from '../activity/unusedOf';
import { Stores } from '../database/openStores';
import { ClusterEngine } from '../engine/ClusterEngine';
import { catalogProblemRowsOf } from '../views/catalogProblemRowsOf';
import { changeRowCollector } from '../views/changeRowCollector';
import { clusterRowsOf } from '../views/clusterRowsOf';
import { ClusterView } from '../views/ClusterView';
import { deletionRowsOf } from '../views/deletionRowsOf';
import { removedClusterRowsOf } from '../views/removedClusterRowsOf';
import { sleeperRowCollector } from '../views/sleeperRowCollector';

export type ClusterLists = Record<
  Exclude<FleetList, 'overrides' | 'savings'>,
  FleetRow[]
>;

const BY_ENTITY = [
  (row: FleetRow) => row.entityRef,
  (row: FleetRow) => row.cluster,
];

// A whole cluster's problem would otherwise come after pages of entities.
const WIDEST_FIRST = [
  (row: FleetRow) => Boolean(row.entityRef ?? row.namespace ?? row.target),
  ...BY_ENTITY,
];

/** The lists that take a look at every sleeper, in order, for one cluster or for all. They are the same for every caller. */
export async function fleetListsOf(
  views: ClusterView[],
  cluster: string | undefined,
  {
    config,
    engines,
    stores: { documents },
  }: { config: SleepCyclesConfig; engines: ClusterEngine[]; stores: Stores },
): Promise<ClusterLists> {
  const shown = views.filter(view => !cluster || view.cluster.name === cluster);
  const found = [
    await catalogProblemRowsOf(views, shown),
    cluster ? [] : await removedClusterRowsOf(views, config, documents),
  ];
  const upcoming = [];
  const unused = [];
  for (const view of shown) {
    const engine = engines[views.indexOf(view)];
    const changes = changeRowCollector(view);
    const sleepers = sleeperRowCollector(view);
    await view.map(decided => {
      changes.add(decided);
      sleepers.add(decided);
    });
    upcoming.push(changes.rows, await deletionRowsOf(engine, view.context.now));
    if (!view.cluster.outage) unused.push(await unusedOf(view, documents));
    found.push(sleepers.rows, clusterRowsOf(view));
    await nextTurn();
  }
  const lists = groupBy(found.flat(), 'list');
  // Each takes tens of milliseconds for a large fleet.
  const sorted = async (
    rows: FleetRow[],
    by: Array<(row: FleetRow) => unknown>,
  ) => {
    await nextTurn();
    return sortBy(rows, by);
  };
  return {
    asleep: await sorted(lists.asleep, BY_ENTITY),
    problems: await sorted(lists.problems, WIDEST_FIRST),
    unscheduled: await sorted(lists.unscheduled, [
      ({ capacity }) => -capacity!.cpu,
      ({ capacity }) => -capacity!.memoryGib,
    ]),
    namespaces: lists.namespaces ?? [],
    unused: sortBy(unused.flat(), ({ waste }) => -waste).map(
      ({ waste, ...row }) => row,
    ),
    upcoming: await sorted(upcoming.flat(), [
      ({ change }) => change!.at,
      ...BY_ENTITY,
    ]),
  };
}
