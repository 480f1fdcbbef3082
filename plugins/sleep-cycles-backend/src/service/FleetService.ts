import {
  clusterReadPermission,
  Fleet,
  FleetList,
  FleetQuery,
  FleetRow,
} from 'backstage-plugin-sleep-cycles-common';
import {
  entryOf,
  SleepCyclesConfig,
  toTimestamp,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, mapValues, sortBy, sumBy } from 'lodash';
import { Clock } from '../clock';
import { Stores } from '../database/openStores';
import { ClusterEngine } from '../engine/ClusterEngine';
import { PolicySource } from '../policy/PolicySource';
import { sumFleetSavings } from '../savings/sumFleetSavings';
import { firstDayOf } from '../savings/sumSavings';
import { ClusterView } from '../views/ClusterView';
import { describeNamespace } from '../views/describeNamespace';
import { openOverrides } from '../views/openOverrides';
import {
  Authorizer,
  CallerCredentials,
  CONTROL_PERMISSIONS,
} from './Authorizer';
import { ClusterLists, fleetListsOf } from './fleetListsOf';
import { findClusterConfig } from './findPlace';
import { FleetVisibility } from './FleetVisibility';
import { LATEST_RENEWAL, RecentResults } from './RecentResults';
import { SavingsService } from './SavingsService';
import { Visibility } from './Visibility';

export interface FleetServiceOptions {
  config: SleepCyclesConfig;
  engines: ClusterEngine[];
  policies: PolicySource;
  stores: Stores;
  authorizer: Authorizer;
  visibility: Visibility;
  savings: SavingsService;
  clock: Clock;
}

// With more sleepers than this, the lists take too long to work out for each request.
const LARGE_FLEET = 500;

/** It is worked out only for the rows of one page. */
function statusOf({ namespace = '' }: FleetRow, view: ClusterView) {
  const found = view.snapshot.namespace(namespace);
  return found && describeNamespace(found, view);
}

/** Every cluster at a glance, cut down to the entities that the caller may read. */
export class FleetService {
  readonly #lists: RecentResults<ClusterLists>;
  readonly #savings: RecentResults<Awaited<ReturnType<typeof sumFleetSavings>>>;
  readonly #visibility: FleetVisibility;
  /** Of each list, for as long as that is served. */
  readonly #owners = new WeakMap<FleetRow[], Set<string>>();

  constructor(private readonly options: FleetServiceOptions) {
    this.#lists = new RecentResults(options.clock);
    // A large fleet's savings are sampled only every few minutes.
    this.#savings = new RecentResults(options.clock, {
      renewedAfter: LATEST_RENEWAL,
    });
    this.#visibility = new FleetVisibility(options);
  }

  async overview(
    {
      list = 'asleep',
      days = 30,
      measure = 'requests',
      offset = 0,
      limit = 25,
      ...filter
    }: FleetQuery,
    credentials: CallerCredentials,
  ): Promise<Fleet> {
    const { authorizer, clock, config, engines, policies, stores } =
      this.options;
    await authorizer.require(credentials, clusterReadPermission);
    const cluster =
      filter.cluster && findClusterConfig(config, filter.cluster).name;
    const [now, policy] = [clock.now(), await policies.current()];
    const views = await Promise.all(engines.map(ClusterView.of));
    const isLarge =
      sumBy(views, ({ snapshot }) => snapshot.sleepers.length) > LARGE_FLEET;
    const access = await this.#visibility.accessOf(credentials, isLarge);

    const owner = filter.owner?.toLowerCase();
    const period = {
      ...(await access.narrow({
        from: firstDayOf(days, now),
        to: firstDayOf(1, now),
        cluster,
      })),
      owner,
    };
    const [listed, { value: saved }, overrides] = await Promise.all([
      this.#lists.get(
        // What a cluster showed before it was lost is no longer known to be so.
        [cluster, views.map(view => Boolean(view.cluster.outage))],
        () => fleetListsOf(views, cluster, this.options),
        isLarge,
      ),
      this.#savings.get(
        [period, measure],
        () => sumFleetSavings(stores.savings, period, measure, config),
        isLarge,
      ),
      this.#overrideRows(cluster, now),
    ]);
    const all = { ...listed.value, overrides };
    const visibleOf = await access.filterFor(Object.values(all));

    const viewOf = (name?: string) =>
      views.find(view => view.cluster.name === name);
    const ownersOfEntity = (ref: string) =>
      // A Group answers for its own annotations and overrides.
      ref.startsWith('group:')
        ? [ref]
        : (policy.record(ref)?.owners.slice(0, 1) ?? []);
    const ownersOf = (row: FleetRow) =>
      row.entityRef
        ? ownersOfEntity(row.entityRef)
        : (viewOf(row.cluster)?.snapshot.namespace(row.namespace ?? '')
            ?.owners ?? []);
    const sought = filter.search?.trim().toLowerCase();
    const isSought = (row: FleetRow) =>
      !sought ||
      [row.entityRef?.split('/')[1], row.namespace, row.target?.name].some(
        name => name?.toLowerCase().includes(sought),
      );

    const ownersIn = (rows: FleetRow[]) => {
      const found = new Set<string>();
      for (const row of rows) for (const name of ownersOf(row)) found.add(name);
      return found;
    };
    const owners = new Set(saved.owners);
    const shownOf = (rows: FleetRow[]) => {
      const visible = visibleOf(rows);
      entryOf(this.#owners, visible, () => ownersIn(visible)).forEach(name =>
        owners.add(name),
      );
      return visible.filter(
        row => (!owner || ownersOf(row).includes(owner)) && isSought(row),
      );
    };
    const lists: Record<FleetList, FleetRow[]> = {
      ...mapValues(all, shownOf),
      savings: saved.rows.filter(isSought),
    };

    return {
      now: toTimestamp(now),
      listedAt: listed.at < now ? toTimestamp(listed.at) : undefined,
      owners: compact([...owners]).sort(),
      viewer: await authorizer.describeViewer(
        credentials,
        CONTROL_PERMISSIONS.namespace,
      ),
      counts: mapValues(lists, rows => rows.length),
      rows: lists[list].slice(offset, offset + limit).map(row => ({
        ...row,
        list: undefined,
        owner: row.savings ? row.owner : ownersOf(row)[0],
        status:
          list === 'namespaces'
            ? statusOf(row, viewOf(row.cluster)!)
            : undefined,
      })),
      savings: saved.savings,
    };
  }

  async #overrideRows(
    cluster: string | undefined,
    now: number,
  ): Promise<FleetRow[]> {
    return sortBy(await openOverrides(this.options, now), 'until')
      .filter(override => !cluster || (override.cluster ?? cluster) === cluster)
      .map(override => ({
        entityRef: override.entityRef || undefined,
        cluster: override.cluster,
        namespace: override.namespace,
        override,
      }));
  }
}
