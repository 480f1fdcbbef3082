import {
  CompoundEntityRef,
  stringifyEntityRef,
} from '@backstage/catalog-model';
import { CustomErrorBase, InputError, NotFoundError } from '@backstage/errors';
import {
  clusterOperatePermission,
  clusterReadPermission,
  describeEntity,
  LIMITS,
  Override,
  OverrideRequest,
} from 'backstage-plugin-sleep-cycles-common';
import {
  ClusterConfig,
  EntityRecord,
  findsWorkloads,
  MINUTE,
  SleepCyclesConfig,
  SWITCHED_OFF,
  toTimestamp,
  WorkloadFinder,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Clock } from '../clock';
import { Cluster } from '../clusters/Cluster';
import { Stores } from '../database/openStores';
import { ClusterEngine } from '../engine/ClusterEngine';
import { requestPasses } from '../engine/requestPasses';
import { ScopeIndex } from '../intent/ScopeIndex';
import { isBooked } from '../intent/verdict';
import { PolicySource } from '../policy/PolicySource';
import { observeSleepers } from '../tasks/sleep/observeSleepers';
import {
  Authorizer,
  CallerCredentials,
  CONTROL_PERMISSIONS,
  controlOfPlace,
  refOf,
} from './Authorizer';
import { createRateLimit } from './createRateLimit';
import { describeNewOverride } from './describeNewOverride';
import { EntityLoader } from './EntityLoader';
import {
  findClusterConfig,
  findClusterOf,
  findEngine,
  findNamespace,
} from './findPlace';
import { cleanReason, parseKey, parseOverridePeriod } from './input';

export interface OverrideServiceOptions {
  config: SleepCyclesConfig;
  engines: ClusterEngine[];
  policies: PolicySource;
  stores: Stores;
  loader: EntityLoader;
  authorizer: Authorizer;
  clock: Clock;
}

type OverrideScope = Pick<
  Override,
  'entityRef' | 'cluster' | 'namespace' | 'namespaceUid'
>;

function placeOf(cluster: Cluster, namespace: string | undefined) {
  const found =
    namespace === undefined ? undefined : findNamespace(cluster, namespace);
  return { cluster: cluster.name, namespace, namespaceUid: found?.uid };
}

class TooManyRequestsError extends CustomErrorBase {
  name = 'TooManyRequestsError';
  readonly statusCode = 429;
}

/** Adds and ends overrides on entities, namespaces and clusters, for an authorized caller. */
export class OverrideService {
  readonly #isAllowed = createRateLimit(LIMITS.overridesPerMinute, MINUTE, () =>
    this.options.clock.now(),
  );

  constructor(private readonly options: OverrideServiceOptions) {}

  async addToEntity(
    name: CompoundEntityRef,
    request: OverrideRequest,
    credentials: CallerCredentials,
  ): Promise<Override> {
    this.#limit(credentials);
    return this.#add(await this.proposeOnEntity(name, request, credentials));
  }

  async addToCluster(
    name: string,
    request: OverrideRequest,
    credentials: CallerCredentials,
  ): Promise<Override> {
    this.#limit(credentials);
    return this.#add(await this.proposeOnCluster(name, request, credentials));
  }

  /** The override that a request asks for, checked and authorized but not stored. It has no id yet. */
  async proposeOnEntity(
    name: CompoundEntityRef,
    request: OverrideRequest,
    credentials: CallerCredentials,
  ): Promise<Override> {
    const { authorizer, loader, policies } = this.options;
    const entity = await loader.load(name, credentials);
    const own = this.#clusterOf(entity);
    if (own) return this.proposeOnCluster(own.name, request, credentials);

    const [wake, control] = CONTROL_PERMISSIONS.entity;
    await authorizer.require(
      credentials,
      request.state === 'awake' ? wake : control,
      entity,
    );
    if (entity.ref.startsWith('user:') && !findsWorkloads(entity)) {
      throw new InputError(
        'An override here would cover nothing. Set it on a Component, Resource, System, Domain or Group',
      );
    }
    await policies.refreshIfBehind(entity);
    const cluster = await this.#clusterMeantBy(request, entity);
    return this.#propose(
      {
        entityRef: entity.ref,
        ...(cluster && placeOf(cluster, request.namespace)),
      },
      request,
      credentials,
    );
  }

  async proposeOnCluster(
    name: string,
    request: OverrideRequest,
    credentials: CallerCredentials,
  ): Promise<Override> {
    const { authorizer, config, engines } = this.options;
    await authorizer.require(credentials, clusterReadPermission);
    const { cluster } = findEngine(engines, name);
    if (
      findClusterConfig(config, request.cluster ?? name).name !== cluster.name
    )
      throw new InputError(
        `"cluster" names another cluster than ${cluster.name}, which this override is set on`,
      );
    const scope = { entityRef: '', ...placeOf(cluster, request.namespace) };
    await this.#authorize(
      cluster,
      scope,
      request.state === 'awake',
      credentials,
    );
    if (!cluster.config.tasks.sleep.enabled)
      throw new InputError(SWITCHED_OFF.message);
    return this.#propose(scope, request, credentials);
  }

  async endOnEntity(
    name: CompoundEntityRef,
    id: string,
    credentials: CallerCredentials,
  ): Promise<void> {
    const { authorizer, loader } = this.options;
    const override = await this.#find(id);
    if (override && (await this.#isLeftToAdmin(override, name, credentials)))
      return this.#end(override, credentials);
    const entity = await loader.load(name, credentials);
    if (override?.entityRef !== entity.ref) {
      const own = this.#clusterOf(entity);
      if (own) return this.endOnCluster(own.name, id, credentials);
      throw new NotFoundError(
        `${entity.ref} has no such override. It may have ended, or be on a System, Domain, Group, namespace or cluster`,
      );
    }
    const [wake, control] = CONTROL_PERMISSIONS.entity;
    const isOwn = override.createdBy === refOf(credentials);
    await authorizer.require(credentials, isOwn ? wake : control, entity);
    return this.#end(override, credentials);
  }

  async endOnCluster(
    name: string,
    id: string,
    credentials: CallerCredentials,
  ): Promise<void> {
    await this.options.authorizer.require(credentials, clusterReadPermission);
    const { cluster } = findEngine(this.options.engines, name);
    const override = await this.#find(id);
    if (override?.cluster !== cluster.name || override.entityRef)
      throw new NotFoundError(
        `Cluster ${cluster.name} has no such override. It may have ended, or be on an entity`,
      );
    const isOwn = override.createdBy === refOf(credentials);
    await this.#authorize(cluster, override, isOwn, credentials);
    return this.#end(override, credentials);
  }

  /** An entity that has left the catalog has no owner to end its override. */
  async #isLeftToAdmin(
    { entityRef }: Override,
    name: CompoundEntityRef,
    credentials: CallerCredentials,
  ): Promise<boolean> {
    const { authorizer, policies } = this.options;
    return (
      entityRef === stringifyEntityRef(name) &&
      !(await policies.current()).record(entityRef) &&
      authorizer.allows(credentials, clusterOperatePermission)
    );
  }

  #limit(credentials: CallerCredentials): void {
    if (!this.#isAllowed(refOf(credentials)))
      throw new TooManyRequestsError(
        `You have asked for more than ${LIMITS.overridesPerMinute} overrides in a minute. Wait a minute, or set one override on a System, Group or namespace`,
      );
  }

  /** The cluster that an entity stands for. One that names workloads of its own stands for those. */
  #clusterOf(entity: EntityRecord): ClusterConfig | undefined {
    return this.options.config.clusters.find(
      ({ entityRef }) => entityRef === entity.ref && !findsWorkloads(entity),
    );
  }

  async #clusterMeantBy(
    { cluster, namespace }: OverrideRequest,
    entity: EntityRecord,
  ): Promise<Cluster | undefined> {
    const { config, engines, policies } = this.options;
    if (cluster !== undefined)
      return findEngine(engines, findClusterConfig(config, cluster).name)
        .cluster;
    if (namespace === undefined) return undefined;
    const policy = await policies.current();
    const refs = [entity, ...policy.partsOf(entity.ref)].map(({ ref }) => ref);
    const finder = WorkloadFinder.of(entity);
    return findClusterOf(
      namespace,
      engines
        .map(engine => engine.cluster)
        .filter(({ name }) => finder.looksOn(name)),
      candidate =>
        ScopeIndex.of(observeSleepers(candidate), {
          config: candidate.config,
          policy,
        })
          .scopesAt(refs, { namespace })
          .some(({ sleepers }) => sleepers.length),
    );
  }

  #authorize(
    cluster: Cluster,
    { namespace }: OverrideScope,
    isWakeEnough: boolean,
    credentials: CallerCredentials,
  ): Promise<void> {
    const { permissions, subject } = controlOfPlace(cluster, namespace);
    const [wake, control] = permissions;
    return this.options.authorizer.require(
      credentials,
      isWakeEnough ? wake : control,
      subject,
    );
  }

  async #find(id: string): Promise<Override | undefined> {
    const { clock, stores } = this.options;
    const active = await stores.overrides.active(clock.now());
    return active.find(override => override.id === id);
  }

  #propose(
    scope: OverrideScope,
    request: OverrideRequest,
    credentials: CallerCredentials,
  ): Override {
    const { clock, config } = this.options;
    const now = clock.now();
    return {
      id: '',
      ...scope,
      ...parseOverridePeriod(request, now, config.maxOverride),
      state: request.state,
      key: parseKey(request.key),
      reason: cleanReason(request.reason),
      createdBy: refOf(credentials),
      createdAt: toTimestamp(now),
    };
  }

  async #add(proposed: Override): Promise<Override> {
    const { config, stores } = this.options;
    const { override, replaced } = await stores.overrides.replaceOwn(
      proposed,
      config.clusters.map(cluster => cluster.name),
    );
    const { timezone } = config.annotationContext;
    await this.#announce(override, {
      action: 'override',
      message: describeNewOverride(override, replaced, timezone),
      actor: override.createdBy,
    });
    return override;
  }

  async #end(
    override: Override,
    credentials: CallerCredentials,
  ): Promise<void> {
    const { clock, stores } = this.options;
    await stores.overrides.remove(override.id);
    const what = isBooked(override, clock.now())
      ? 'Cancel the booking'
      : 'End the override';
    await this.#announce(override, {
      action: 'end-override',
      message: `${what} "${override.state}" from ${describeEntity(override.createdBy)}.`,
      actor: refOf(credentials),
    });
  }

  async #announce(
    { entityRef, cluster, namespace, state }: Override,
    event: { action: string; message: string; actor: string },
  ): Promise<void> {
    const { clock, stores } = this.options;
    const recorded = stores.history.add([
      {
        ...event,
        at: clock.now(),
        entityRefs: entityRef ? [entityRef] : [],
        cluster,
        namespace,
        task: 'sleep',
        outcome: 'done',
        reason: state,
      },
    ]);
    // A Wake does not wait for its entry. The store keeps the order, so the pass's entries come after it.
    await Promise.all([
      recorded,
      requestPasses(this.options, { entityRef, cluster, namespace }),
    ]);
  }
}
