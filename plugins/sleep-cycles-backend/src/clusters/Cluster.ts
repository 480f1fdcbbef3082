import { LoggerService } from '@backstage/backend-plugin-api';
import type { V2HorizontalPodAutoscalerSpec } from '@kubernetes/client-node';
import {
  AUTOSCALERS,
  ClusterClient,
  ClusterConfig,
  ClusterReader,
  Kind,
  KINDS,
  KubernetesObject,
  NAMESPACES,
  RawWorkload,
  Resource,
  SCALED_OBJECT,
  SECOND,
  toNamespace,
  toWorkload,
  waitUpTo,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { CloudReader } from '../cloud/Cloud';
import { createPodListQueue } from './createPodListQueue';
import { IngressCache } from './IngressCache';
import { NodeCache } from './NodeCache';
import { PodShutdowns } from './PodShutdowns';
import { PodTroubles } from './PodTroubles';
import { SleeperCache } from './SleeperCache';
import { WatchCache } from './WatchCache';

function toAutoscaler({
  metadata,
  spec,
}: KubernetesObject & { spec: V2HorizontalPodAutoscalerSpec }) {
  const { kind, name } = spec.scaleTargetRef;
  return {
    target: { kind, namespace: metadata.namespace, name },
    minReplicas: spec.minReplicas ?? 1,
  };
}

type AnyCache = Pick<
  WatchCache<never, unknown>,
  'resource' | 'run' | 'refresh' | 'revision' | 'isSynced' | 'doubtRefusal'
>;

const FIRST_SYNC_WAIT = 2 * SECOND;

/** What can be read of one cluster. */
export class Cluster {
  readonly namespaces = new WatchCache(NAMESPACES, toNamespace, {
    ignoresUnchanged: true,
    // An API server that has just restarted refuses everything, which does not mean that a kind is not there.
    onRecovered: (): void =>
      this.#followed.forEach(cache => cache.doubtRefusal()),
  });
  readonly autoscalers = new WatchCache(AUTOSCALERS, toAutoscaler, {
    ignoresUnchanged: true,
  });
  readonly scalers = new WatchCache(
    SCALED_OBJECT,
    (raw: RawWorkload) => toWorkload(SCALED_OBJECT, raw),
    { isOptional: true },
  );
  /** Every kind is watched even when switched off, so that its sleepers are still found and restored. */
  readonly workloads: Record<string, WatchCache<RawWorkload, Workload>>;
  readonly routes = new IngressCache();
  readonly nodeCache = new NodeCache();
  readonly shutdowns: PodShutdowns;
  readonly podTroubles: PodTroubles;
  readonly reader: ClusterReader;
  readonly #client: ClusterClient;
  readonly #caches: AnyCache[];
  /** Those, and the ones that only views read. */
  readonly #followed = new Set<AnyCache>();

  constructor(
    readonly config: ClusterConfig,
    client: ClusterClient,
    readonly cloud: CloudReader,
    readonly providedSleepers: SleeperCache[],
    private readonly logger: LoggerService,
  ) {
    const podLists = createPodListQueue(client.closed);
    this.shutdowns = new PodShutdowns(client, podLists);
    this.podTroubles = new PodTroubles(client, podLists);
    this.reader = client;
    this.#client = client;
    const { kinds, customKinds } = config.tasks.sleep;
    const { formerKinds = [] } = config;
    const types: Kind[] = [
      ...Object.values(KINDS),
      ...customKinds,
      ...formerKinds,
    ];
    this.workloads = Object.fromEntries(
      types.map(type => [
        type.kind,
        new WatchCache(type, (raw: RawWorkload) => toWorkload(type, raw), {
          isOptional: !kinds.includes(type.kind) && !formerKinds.includes(type),
        }),
      ]),
    );
    this.#caches = [
      this.namespaces,
      this.autoscalers,
      this.scalers,
      ...Object.values(this.workloads),
    ];
  }

  get name(): string {
    return this.config.name;
  }

  /** Aborted when the backend stops. */
  get closed(): AbortSignal {
    return this.#client.closed;
  }

  /** Why the namespaces and managed kinds cannot be trusted right now. */
  get outage(): string | undefined {
    const unsynced = this.#needed.filter(cache => !cache.isSynced);
    if (unsynced.length === 0) return undefined;
    return (
      unsynced.find(cache => cache.error)?.error?.message ?? 'Still connecting'
    );
  }

  /** Changes whenever the caches change, or become synced or unsynced. */
  get revision(): string {
    return [...this.#caches, ...this.providedSleepers]
      .map(({ revision, isSynced }) => `${revision} ${isSynced}`)
      .concat(String(this.shutdowns.revision))
      .join();
  }

  /** Milliseconds. A healthy watch gets a bookmark about once a minute. */
  get silence(): number {
    return (
      performance.now() -
      Math.min(...this.#needed.map(({ heardAt }) => heardAt))
    );
  }

  get #needed() {
    return [
      this.namespaces,
      ...(this.scalers.isUnavailableAndEmpty ? [] : [this.scalers]),
      ...this.config.tasks.sleep.kinds.map(kind => this.workloads[kind]),
    ].filter(cache => !cache.isAbsent);
  }

  /** Connects in the background. */
  start(): void {
    const { ingresses, services, httpRoutes, gateways } = this.routes;
    const { tasks, visits } = this.config;
    const forViews = [
      this.nodeCache.nodes,
      ingresses,
      services,
      ...(visits.enabled ? [httpRoutes, gateways] : []),
    ];
    for (const cache of [
      ...this.#caches,
      ...(tasks.sleep.enabled ? forViews : []),
    ])
      this.#follow(cache);
    for (const cache of this.providedSleepers)
      void cache.run(this.closed, () => this.#followPodsFor(cache));
  }

  #follow(cache: AnyCache): void {
    this.#followed.add(cache);
    void cache.run(this.#client, this.logger);
  }

  /** Pods are many, so they are watched only once a sleeper may run some. */
  #followPodsFor(cache: SleeperCache): void {
    const { nodes, pods } = this.nodeCache;
    if (
      this.#caches.includes(pods) ||
      !cache.values().some(({ sleeper }) => sleeper.nodes)
    )
      return;
    this.#caches.push(nodes, pods);
    this.#follow(pods);
  }

  /** A cache that only some task needs, started on first use. */
  async watch<Raw extends KubernetesObject, T>(
    resource: Resource,
    project: (raw: Raw) => T,
  ): Promise<WatchCache<Raw, T>> {
    const known = this.#caches.find(cache => cache.resource === resource);
    const cache =
      (known as WatchCache<Raw, T> | undefined) ??
      new WatchCache(resource, project);
    if (!known) {
      this.#caches.push(cache);
      this.#follow(cache);
    }
    await waitUpTo(FIRST_SYNC_WAIT, cache.tried);
    return cache;
  }

  stop(): void {
    this.#client.close();
  }

  refresh(resource: Resource, raw: KubernetesObject): void {
    this.#caches
      .find(cache => cache.resource === resource)
      ?.refresh(raw as never);
  }
}
