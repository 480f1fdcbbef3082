import { CompoundEntityRef } from '@backstage/catalog-model';
import {
  EntityAvailability,
  entityReadPermission,
  HistoryPage,
  PartsQuery,
  Override,
} from 'backstage-plugin-sleep-cycles-common';
import {
  EntityRecord,
  findsWorkloads,
  isGroupingEntity,
  mayHaveWorkloads,
  namesSleepers,
  SECOND,
  SleepCyclesConfig,
  toTimestamp,
  WorkloadFinder,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { uniqBy } from 'lodash';
import { Clock } from '../clock';
import { PageRequest } from '../database/HistoryStore';
import { Stores } from '../database/openStores';
import { ClusterEngine } from '../engine/ClusterEngine';
import { PolicySource } from '../policy/PolicySource';
import { Authorizer, CallerCredentials } from './Authorizer';
import { deletionsOfEntity } from '../views/deletionsOf';
import { ClusterView } from '../views/ClusterView';
import { describeAvailability } from '../views/describeAvailability';
import {
  describeParts,
  pageOfParts,
  summarizeParts,
} from '../views/describeParts';
import { describeSearch, unlistedResourcesOf } from '../views/describeSearch';
import { openOverrides, splitBookings } from '../views/openOverrides';
import { problemsOf } from '../views/problemsOf';
import { EntityLoader } from './EntityLoader';
import { findClusterConfig } from './findPlace';
import { Visibility } from './Visibility';
import { withMayEnd } from './withMayEnd';

export interface EntityServiceOptions {
  config: SleepCyclesConfig;
  engines: ClusterEngine[];
  policies: PolicySource;
  stores: Stores;
  loader: EntityLoader;
  authorizer: Authorizer;
  visibility: Visibility;
  clock: Clock;
}

/** An entity's availability and history, for an authorized caller. */
export class EntityService {
  constructor(private readonly options: EntityServiceOptions) {}

  async availability(
    name: CompoundEntityRef,
    credentials: CallerCredentials,
    query: PartsQuery = {},
  ): Promise<EntityAvailability> {
    const { clock, config, engines, loader, policies } = this.options;
    const { entity: live, viewer } = await loader.loadWithViewer(
      name,
      credentials,
    );
    await policies.refreshIfBehind(live);

    const policy = await policies.current();
    const entity = policy.record(live.ref) ?? live;
    const finder = WorkloadFinder.of(entity);
    const relevant = engines.filter(({ cluster }) =>
      finder.looksOn(cluster.name),
    );
    const now = clock.now();
    const views = await Promise.all(relevant.map(ClusterView.of));
    const [described, overrides] = await Promise.all([
      this.#describe(entity, views, credentials, query),
      openOverrides(this.options, now),
    ]);
    const covering = policy.coveringRefs(entity);
    const applies = ({ entityRef, cluster, namespace }: Override) => {
      if (entityRef) return covering.includes(entityRef);
      const here = described.clusters.find(other => other.name === cluster);
      if (namespace)
        return here?.environments?.some(other => other.namespace === namespace);
      return here
        ? here.cause.type !== 'exception' ||
            here.cause.reason !== 'no-workloads'
        : config.clusters.some(
            other => other.name === cluster && other.entityRef === entity.ref,
          );
    };
    const shown = {
      scope: { entityRef: entity.ref },
      overrides: overrides.filter(applies),
    };
    return {
      now: toTimestamp(now),
      // The cluster-less reading counts only where there is no cluster to read for.
      problems: views.length
        ? uniqBy(
            views.flatMap(view => problemsOf(entity, view)),
            problem => JSON.stringify(problem),
          )
        : policy.settings(config.annotationContext, entity).problems,
      ...splitBookings(shown.overrides, now),
      ...described,
      deletions: (await deletionsOfEntity(entity.ref, relevant)).map(
        ({ deletion }) => deletion,
      ),
      viewer: await withMayEnd(viewer, shown, credentials, this.options),
      maxOverrideSeconds: config.maxOverride / SECOND,
    };
  }

  /** An entity's own, or its parts'. */
  async history(
    name: CompoundEntityRef,
    page: PageRequest,
    credentials: CallerCredentials,
  ): Promise<HistoryPage> {
    const { config, loader, policies, stores } = this.options;
    const entity = await loader.load(name, credentials, entityReadPermission);
    return stores.history.ofEntity(
      entity.ref,
      (await policies.current()).coveringRefs(entity),
      {
        ...page,
        cluster: page.cluster && findClusterConfig(config, page.cluster).name,
      },
      (await this.#partsOf(entity, credentials)).map(({ ref }) => ref),
    );
  }

  async #describe(
    entity: EntityRecord,
    views: ClusterView[],
    credentials: CallerCredentials,
    query: PartsQuery,
  ): Promise<
    Pick<
      EntityAvailability,
      'clusters' | 'parts' | 'search' | 'unlistedResources'
    >
  > {
    if (findsWorkloads(entity) || !isGroupingEntity(entity))
      return this.#describeOwn(entity, views);
    const parts = await describeParts(
      await this.#partsOf(entity, credentials),
      views,
    );
    return {
      clusters: views.flatMap(view => summarizeParts(entity, parts, view)),
      parts: pageOfParts(parts, query),
    };
  }

  async #describeOwn(
    entity: EntityRecord,
    views: ClusterView[],
  ): Promise<
    Pick<EntityAvailability, 'clusters' | 'search' | 'unlistedResources'>
  > {
    const { config, engines } = this.options;
    const isNamed = namesSleepers(entity);
    const isCluster = config.clusters.some(
      ({ entityRef }) => entityRef === entity.ref,
    );
    if (!isNamed && (isCluster || !mayHaveWorkloads(entity)))
      return { clusters: [] };

    const clusters = [];
    for (const view of views)
      if (isNamed || view.context.config.tasks.sleep.discovery.length)
        clusters.push(await describeAvailability(entity, view));
    if (
      clusters.some(({ workloads, resources }) => workloads.length || resources)
    )
      return {
        clusters,
        unlistedResources: unlistedResourcesOf(entity, views),
      };
    // A near match may be on a cluster that the entity does not look on.
    const everywhere = await Promise.all(engines.map(ClusterView.of));
    return { clusters, search: await describeSearch(entity, everywhere) };
  }

  async #partsOf(
    entity: EntityRecord,
    credentials: CallerCredentials,
  ): Promise<EntityRecord[]> {
    const { policies, visibility } = this.options;
    if (!isGroupingEntity(entity)) return [];
    const parts = (await policies.current()).partsOf(entity.ref);
    const visible = await visibility.filter(
      parts.map(({ ref }) => ref),
      credentials,
    );
    return parts.filter(({ ref }) => visible.has(ref));
  }
}
