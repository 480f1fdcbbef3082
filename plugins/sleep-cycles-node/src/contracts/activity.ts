import { createExtensionPoint } from '@backstage/backend-plugin-api';
import { ProviderFactory } from './providers';

/**
 * What received requests: a Kubernetes Service, or a workload by its name.
 *
 * @public
 */
export interface ActivitySubject {
  namespace: string;
  service?: string;
  /** That Service's port, by number or name. Subjects whose Service has their port rule out a series' other subjects. */
  port?: string;
  workload?: string;
}

/**
 * What to read. All times are in epoch milliseconds.
 *
 * @public
 */
export interface ActivityQuery {
  start: number;
  end: number;
  /** From one point to the next, beginning at `start`. */
  step: number;
  /** How far back from its own time each point counts. */
  window: number;
  /** If set, other namespaces may be left out. */
  namespace?: string;
}

/**
 * The requests to one subject over time.
 *
 * @public
 */
export interface ActivitySeries {
  /** Usually one. Give several where the source cannot tell which is meant, and those that exist count. */
  subjects: ActivitySubject[];
  /** A time that was measured and had no request has a point of 0. One that was not measured has none. */
  points: Array<{ at: number; requests: number }>;
}

/**
 * Says how much each service of one cluster is used.
 *
 * @public
 */
export interface ActivitySource {
  /** If it throws or returns nothing, use counts as unknown. The error's message is shown to users. */
  read(query: ActivityQuery): Promise<ActivitySeries[]>;
}

/** @public */
export interface ActivitySourcesExtensionPoint {
  /** Its settings are under `sleepCycles.clusters[].activity.<id>`. */
  addSource(factory: ProviderFactory<ActivitySource>): void;
}

/**
 * Lets a backend module read activity from something other than Prometheus.
 *
 * @public
 */
export const activitySourcesExtensionPoint =
  createExtensionPoint<ActivitySourcesExtensionPoint>({
    id: 'sleep-cycles.activity-sources',
  });
