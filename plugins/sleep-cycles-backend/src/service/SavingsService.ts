import { Readable } from 'node:stream';
import { CompoundEntityRef } from '@backstage/catalog-model';
import { InputError } from '@backstage/errors';
import {
  clusterReadPermission,
  entityReadPermission,
  EntitySavings,
  NodeSavings,
  SAVINGS_GROUPS,
  SavingsExportQuery,
} from 'backstage-plugin-sleep-cycles-common';
import {
  DAY,
  isGroupingEntity,
  MINUTE,
  PODS,
  Policy,
  SleepCyclesConfig,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, uniq } from 'lodash';
import { LRUCache } from 'lru-cache';
import { DateTime } from 'luxon';
import { Clock } from '../clock';
import { Cluster } from '../clusters/Cluster';
import { Occupant, toOccupant } from '../clusters/NodeCache';
import { Stores } from '../database/openStores';
import { SavingsFilter } from '../database/SavingsStore';
import { ClusterEngine } from '../engine/ClusterEngine';
import { PolicySource } from '../policy/PolicySource';
import { describeNodeSavings } from '../savings/describeNodeSavings';
import { exportSavings, formatDay } from '../savings/exportSavings';
import {
  firstDayOf,
  firstKeptDay,
  LONGEST_PERIOD,
  sumByPeriod,
} from '../savings/sumSavings';
import { ClusterView } from '../views/ClusterView';
import { Authorizer, CallerCredentials } from './Authorizer';
import { EntityLoader } from './EntityLoader';
import { findClusterConfig, findEngine, isNamed } from './findPlace';
import { Visibility } from './Visibility';

export interface SavingsServiceOptions {
  config: SleepCyclesConfig;
  engines: ClusterEngine[];
  policies: PolicySource;
  stores: Stores;
  authorizer: Authorizer;
  loader: EntityLoader;
  visibility: Visibility;
  clock: Clock;
}

function parseDay(date?: string): number | undefined {
  if (date === undefined) return undefined;
  if (!DateTime.fromISO(date).isValid)
    throw new InputError(`${date} is not a day of the calendar`);
  return Date.parse(date) / DAY;
}

/** A System, Domain or Group, and those of its sort that are below it. */
function withinOf(ref: string, policy: Policy): SavingsFilter['within'] {
  const isGroup = ref.startsWith('group:');
  const below = policy.records
    .filter(
      record =>
        isGroupingEntity(record) &&
        record.ref.startsWith('group:') === isGroup &&
        policy.coveringRefs(record).includes(ref),
    )
    .map(record => record.ref);
  return [isGroup ? 'owner' : 'system', uniq([ref, ...below])];
}

/** Stored savings, cut down to what the caller may read. */
export class SavingsService {
  // A page that many have open costs a cluster one list a minute.
  readonly #pods = new LRUCache<Cluster, Occupant[]>({
    ttl: MINUTE,
    ttlAutopurge: true,
    fetchMethod: async ({ reader }) =>
      compact(await reader.list(PODS, toOccupant)),
  });

  constructor(private readonly options: SavingsServiceOptions) {}

  /**
   * Narrows a filter to the entities that the caller may read. What no entity steers is the cluster's, and so visible
   * with it. No policy can judge an entity that has left the catalog, so its figures stay with its owners and the admins.
   */
  async visible<Filter extends SavingsFilter>(
    filter: Filter & { entityRefs?: never },
    credentials: CallerCredentials,
  ): Promise<Filter> {
    const { authorizer, policies, stores, visibility } = this.options;
    if (await visibility.isUnrestricted(credentials)) return filter;
    const [rows, policy, isOwnerOrAdmin] = await Promise.all([
      stores.savings.entities(filter),
      policies.current(),
      authorizer.ownershipTest(credentials),
    ]);
    const readable = await visibility.filter(
      compact(rows.map(({ entityRef }) => entityRef)),
      credentials,
    );
    const visible = rows.filter(
      ({ entityRef, owner }) =>
        !entityRef ||
        readable.has(entityRef) ||
        (!policy.record(entityRef) && isOwnerOrAdmin([owner])),
    );
    return { ...filter, entityRefs: uniq(visible.map(row => row.entityRef)) };
  }

  async ofEntity(
    name: CompoundEntityRef,
    { cluster, namespace }: { cluster?: string; namespace?: string },
    credentials: CallerCredentials,
  ): Promise<EntitySavings> {
    const { clock, config, loader, policies, stores } = this.options;
    const entity = await loader.load(name, credentials, entityReadPermission);
    const now = clock.now();
    const period = {
      from: firstDayOf(LONGEST_PERIOD, now),
      cluster: cluster && findClusterConfig(config, cluster).name,
      namespace,
    };
    const filter = isGroupingEntity(entity)
      ? await this.visible(
          { ...period, within: withinOf(entity.ref, await policies.current()) },
          credentials,
        )
      : { ...period, entityRefs: [entity.ref] };
    return sumByPeriod(
      await stores.savings.totals(['day'], filter),
      now,
      config,
    );
  }

  async export(
    query: SavingsExportQuery,
    credentials: CallerCredentials,
  ): Promise<Readable> {
    const { authorizer, clock, config, stores } = this.options;
    await authorizer.require(credentials, clusterReadPermission);
    const [first, today] = [
      firstKeptDay(clock.now()),
      firstDayOf(1, clock.now()),
    ];
    const [from, to] = [
      parseDay(query.from) ?? first,
      parseDay(query.to) ?? today,
    ];
    if (from < first)
      throw new InputError(
        `Savings are kept from ${formatDay(first)}. Start the range then or later`,
      );
    if (to < from) throw new InputError('The range ends before it starts');
    // The days of a cluster that has left the configuration are still kept.
    const cluster = config.clusters.find(known =>
      isNamed(known, query.cluster ?? ''),
    );
    const filter = {
      from,
      to: Math.min(to, today),
      cluster: cluster?.name ?? query.cluster,
      owner: query.owner?.toLowerCase(),
    };
    return exportSavings(
      stores.savings,
      SAVINGS_GROUPS.filter(
        group => query.by?.split(',').includes(group) ?? true,
      ),
      await this.visible(filter, credentials),
    );
  }

  async ofNodes(
    name: string,
    credentials: CallerCredentials,
  ): Promise<NodeSavings> {
    const { authorizer, engines, stores } = this.options;
    await authorizer.require(credentials, clusterReadPermission);
    const view = await ClusterView.of(findEngine(engines, name));
    return describeNodeSavings(view, stores.documents, () =>
      this.#pods.forceFetch(view.cluster),
    );
  }
}
