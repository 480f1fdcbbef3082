import { MINUTE, SECOND } from 'backstage-plugin-sleep-cycles-node/internal';
import { inRange } from 'lodash';
import { LRUCache } from 'lru-cache';
import { Clock } from '../clock';

export interface Recent<T> {
  value: T;
  /** When the work on it began. */
  at: number;
}

// The fleet page asks every 30 seconds, which is between these two.
export const LATEST_RENEWAL = 25 * SECOND;
const SERVED_FOR = 45 * SECOND;

/** Answers with a recent result of slow work, and renews it in the background. */
export class RecentResults<T> {
  readonly #results: LRUCache<string, Recent<T>, () => Promise<T>>;
  readonly #renewedAfter: number;

  constructor(
    private readonly clock: Clock,
    { mostKept = 8, renewedAfter = 10 * SECOND } = {},
  ) {
    this.#renewedAfter = renewedAfter;
    this.#results = new LRUCache({
      max: mostKept,
      // So that a page that nobody has open holds no memory.
      ttl: MINUTE,
      ttlAutopurge: true,
      ignoreFetchAbort: true,
      allowStale: true,
      fetchMethod: async (_key, _stale, { context: work }) => {
        const at = clock.now();
        return { at, value: await work() };
      },
    });
  }

  /** @param mayBeOld - If false, the work is done afresh and nothing is kept. */
  async get(
    keyParts: unknown,
    work: () => Promise<T>,
    mayBeOld = true,
  ): Promise<Recent<T>> {
    if (!mayBeOld) return { at: this.clock.now(), value: await work() };
    const key = JSON.stringify(keyParts);
    const known = this.#results.get(key);
    const age = this.clock.now() - (known?.at ?? -Infinity);
    if (known && inRange(age, this.#renewedAfter)) return known;
    const renewed = this.#results.forceFetch(key, {
      context: work,
      forceRefresh: true,
      allowStale: false,
    });
    if (!known || !inRange(age, SERVED_FOR)) return renewed;
    // A failure drops the old result, so the next caller is told of it.
    renewed.catch(() => {});
    return known;
  }
}
