import { setTimeout as delay } from 'node:timers/promises';
import { LoggerService } from '@backstage/backend-plugin-api';
import { VisitStatus } from 'backstage-plugin-sleep-cycles-common';
import {
  IngressRoute,
  MINUTE,
  SECOND,
  waitUpTo,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { LRUCache } from 'lru-cache';
import { Clock } from '../clock';
import { Stores } from '../database/openStores';
import { ClusterEngine } from '../engine/ClusterEngine';
import { requestPasses } from '../engine/requestPasses';
import { PolicySource } from '../policy/PolicySource';
import { ClusterView } from '../views/ClusterView';
import { observeVisited, Visited } from './observeVisited';
import { Arrival, isWaking, VisitRecorder } from './VisitRecorder';

export interface VisitHandlerOptions {
  stores: Stores;
  clock: Clock;
  logger: LoggerService;
  engines: ClusterEngine[];
  policies: PolicySource;
}

/** What the waiting page shows. None of it comes from the catalog. */
export interface VisitProgress extends Omit<Visited, 'state' | 'scopes'> {
  state: VisitStatus['state'];
  idleAfter: number;
  hasActivity: boolean;
  lastWakeTook?: number;
}

const VIEW_AGE = SECOND;
// After a pause a new view is awaited, but not for long from a database that hangs.
const PAUSE = 1.5 * SECOND;
const VIEW_WAIT = 0.5 * SECOND;
// It is longer than the page's slowest refresh, so that a slow database's view serves the next one.
const TOO_OLD = 15 * SECOND;
// An ingress takes a moment to hear of a pod that has become ready.
const INGRESS_LAG = 30 * SECOND;
const FOLLOW_FOR = 15 * MINUTE;

const keyOf = (routes: IngressRoute[]) =>
  routes.map(({ namespace, service }) => `${namespace}/${service}`).join();

/** Answers one cluster's visits from a view that is renewed in the background, and wakes what they ask for. */
export class VisitHandler {
  readonly #recorder: VisitRecorder;
  #latest?: {
    at: number;
    view: ClusterView;
    visited: Map<string, Visited | undefined>;
  };
  #loadedAt = -Infinity;
  #loading?: Promise<void>;
  readonly #seenWakingAt = new LRUCache<string, number>({ max: 10_000 });
  /** The wakes that this replica times, by the keys of their routes. */
  readonly #followed = new Map<
    string,
    { routes: IngressRoute[]; since: number }
  >();

  constructor(
    readonly engine: ClusterEngine,
    private readonly options: VisitHandlerOptions,
  ) {
    this.#recorder = new VisitRecorder(engine, {
      ...options,
      async onWake(arrivals) {
        const cluster = engine.cluster.name;
        await Promise.all(
          arrivals.map(({ entityRef, namespace }) =>
            requestPasses(options, { cluster, entityRef, namespace }),
          ),
        );
      },
      onError: ({ message }) =>
        options.logger.warn(`A visit was not stored: ${message}`),
    });
  }

  /** `unknown` if nothing can be said yet, and nothing if no managed workload is behind the routes. */
  async observe(
    routes: IngressRoute[],
  ): Promise<Visited | 'unknown' | undefined> {
    const age = performance.now() - this.#loadedAt;
    if (age > PAUSE) await waitUpTo(VIEW_WAIT, this.#reload());
    else if (age > VIEW_AGE) void this.#reload();
    if (!this.#latest || performance.now() - this.#latest.at > TOO_OLD)
      return 'unknown';
    const { outage, routes: cache } = this.engine.cluster;
    return (
      this.#visited(routes) ??
      (outage || !cache.isSynced ? 'unknown' : undefined)
    );
  }

  /** @param visitor - Absent for one who may not wake it. */
  visit(
    routes: IngressRoute[],
    visited: Visited,
    visitor?: Pick<Arrival, 'host' | 'actor'>,
  ): { progress: VisitProgress; stored: Promise<void> } {
    const now = this.options.clock.now();
    const { scopes, ...counts } = visited;
    const [{ key, idleAfter }] = scopes;
    const { use } = this.#latest!.view.context;
    const last = use?.visits[key];
    let state: VisitStatus['state'];
    let stored = Promise.resolve();

    if (visited.state === 'awake') {
      const wakingAt = Math.max(
        this.#seenWakingAt.get(key) ?? 0,
        last?.readyAt ?? last?.at ?? 0,
      );
      state = now - wakingAt < INGRESS_LAG ? 'waking' : 'broken';
    } else {
      state = visited.state;
      const goesOn = state === 'waking' && isWaking(last, now, idleAfter);
      if (visitor && (state === 'asleep' || goesOn)) {
        stored = this.#recorder.record(
          scopes.map(scope => ({ ...scope, ...visitor })),
        );
        state = this.#recorder.hasFailed ? 'unknown' : 'waking';
        this.#follow(routes);
      }
      if (state === 'waking') this.#seenWakingAt.set(key, now);
    }
    const { hasActivity } = this.engine.useState;
    return {
      stored,
      progress: {
        ...counts,
        state,
        idleAfter,
        hasActivity,
        lastWakeTook: last?.took,
      },
    };
  }

  get hasFailed(): boolean {
    return this.#recorder.hasFailed;
  }

  #visited(routes: IngressRoute[]): Visited | undefined {
    if (!this.#latest) return undefined;
    const { view, visited } = this.#latest;
    const key = keyOf(routes);
    if (!visited.has(key)) visited.set(key, observeVisited(routes, view));
    return visited.get(key);
  }

  #reload(): Promise<void> {
    this.#loading ??= ClusterView.of(this.engine)
      .then(view => {
        this.#latest = { at: performance.now(), view, visited: new Map() };
      })
      // The last view serves a little longer, and the sleep task reports a database that is away.
      .catch(() => {})
      .finally(() => {
        this.#loadedAt = performance.now();
        this.#loading = undefined;
      });
    return this.#loading;
  }

  /** Once a service answers, no more visits come, so the end of its wake has to be looked for. */
  #follow(routes: IngressRoute[]): void {
    const key = keyOf(routes);
    if (this.#followed.has(key)) return;
    this.#followed.set(key, { routes, since: performance.now() });
    if (this.#followed.size === 1) void this.#timeWakes();
  }

  async #timeWakes(): Promise<void> {
    const { closed } = this.engine.cluster;
    while (this.#followed.size) {
      await delay(VIEW_AGE, undefined, { ref: false });
      if (closed.aborted) return;
      await this.#reload();
      const over = [...this.#followed]
        .map(([key, { routes, since }]) => ({
          key,
          since,
          visited: this.#visited(routes),
        }))
        .filter(
          ({ since, visited }) =>
            visited?.state === 'awake' ||
            performance.now() - since > FOLLOW_FOR,
        );
      const ready = over.flatMap(({ visited }) =>
        visited?.state === 'awake' ? visited.scopes : [],
      );
      if (ready.length)
        await this.#recorder
          .markReady(ready.map(({ key }) => key))
          .catch(() => {});
      over.forEach(({ key }) => this.#followed.delete(key));
    }
  }
}
