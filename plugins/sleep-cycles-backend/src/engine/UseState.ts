import {
  ClusterConfig,
  MINUTE,
  SECOND,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { clamp, isEmpty } from 'lodash';
import { Document, DocumentStore } from '../database/DocumentStore';
import { Gap, Use } from '../intent/use';

/** The last reading of a cluster's activity source. */
export interface StoredActivity {
  /** When a reading last succeeded. */
  readAt?: number;
  /** Why the latest did not. */
  problem?: string;
  weekProblem?: string;
  gap?: Gap;
  stretches: NonNullable<Use['stretches']>;
}

// A reading may be late or slow, but not by this much.
const STALE_AFTER = 2 * MINUTE;

/** What the database holds of the visits and traffic on one cluster. */
export class UseState {
  readonly visitsKey: string;
  readonly activityKey: string;
  readonly hasActivity: boolean;
  /** How often the activity source is read. */
  readonly interval: number;

  constructor(
    private readonly config: ClusterConfig,
    private readonly documents: DocumentStore,
  ) {
    this.visitsKey = `visits/${config.name}`;
    this.activityKey = `activity/${config.name}`;
    this.hasActivity = !isEmpty(config.activity);
    this.interval = clamp(
      config.tasks.sleep.idleAfter / 4,
      SECOND,
      30 * SECOND,
    );
  }

  /** @param now - The real time, also for a plan of a later one. */
  async load(now: number): Promise<Use | undefined> {
    const { config, documents, hasActivity } = this;
    if (!config.visits.enabled && !hasActivity) return undefined;
    const read = async <T>(key: string, isOn: boolean): Promise<Document<T>> =>
      isOn ? documents.read(key) : {};
    const [visits, activity] = await Promise.all([
      read<Use['visits']>(this.visitsKey, config.visits.enabled),
      read<StoredActivity>(this.activityKey, hasActivity),
    ]);
    const { readAt = -Infinity, problem, stretches = {} } = activity.body ?? {};
    const isStale = Math.abs(now - readAt) > STALE_AFTER;
    const doubt =
      problem ?? (isStale ? 'They have not been read lately' : undefined);
    return {
      visits: visits.body ?? {},
      ...(hasActivity && {
        stretches,
        doubt,
        gap: activity.body?.gap,
        weekProblem: activity.body?.weekProblem,
        shortestIdleAfter: 2 * this.interval,
      }),
      revision: `${visits.revision} ${activity.revision} ${hasActivity && doubt}`,
    };
  }
}
