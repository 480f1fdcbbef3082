import { Target } from 'backstage-plugin-sleep-cycles-common';
import {
  entryOf,
  MINUTE,
  SECOND,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { inRange, map, sortBy } from 'lodash';
import { Action, Failure, FailureLookup, Report } from '../tasks/types';

/** Something that is still in the plan after an attempt: it failed, or it is only a dry run or a report. */
interface Entry {
  failure?: Failure;
  attempts?: number;
  failedAt?: number;
  retryAt?: number;
  /** Of a report. */
  reason?: string;
}

export interface StoredRetryState {
  entries: Record<string, Entry>;
}

const MAX_BACKOFF = 5 * MINUTE;

/** It is part of the stored keys, so its form must not change. */
export const targetKey = ({ kind, namespace = '', name }: Target) =>
  `${kind}/${namespace}/${name}`;

const keyOf = ({ type, target }: { type: string; target: Target }) =>
  `${type}/${targetKey(target)}`;

// A dry run has an entry for each sleeper, so they are indexed once, and copied only for a change.
const indexed = new WeakMap<StoredRetryState, Map<string, Entry>>();

const entriesOf = (stored?: StoredRetryState): ReadonlyMap<string, Entry> =>
  stored
    ? entryOf(indexed, stored, () => new Map(Object.entries(stored.entries)))
    : new Map();

/** It is asked about every sleeper, and mostly nothing has failed. */
export function failuresIn(stored?: StoredRetryState): FailureLookup {
  const entries = entriesOf(stored);
  return entries.size
    ? (type, target) => entries.get(keyOf({ type, target }))?.failure
    : () => undefined;
}

/** What the gate remembers of one task, so that it neither hammers the cluster nor repeats itself in history. */
export class RetryState {
  #entries: ReadonlyMap<string, Entry>;
  #copy?: Map<string, Entry>;

  constructor(stored: StoredRetryState | undefined) {
    this.#entries = entriesOf(stored);
  }

  /** Nothing, if there is nothing new to store. */
  get changed(): StoredRetryState | undefined {
    return this.#copy && { entries: Object.fromEntries(this.#copy) };
  }

  /** When the first failed action may be tried again. */
  get retryAt(): number {
    return [...this.#entries.values()].reduce(
      (first, { retryAt = Infinity }) => Math.min(first, retryAt),
      Infinity,
    );
  }

  /** Forgets what has left the plan. */
  keepOnly(planned: Report[]): void {
    if (this.#entries.size === 0) return;
    const keys = new Set(planned.map(keyOf));
    for (const key of this.#entries.keys())
      if (!keys.has(key)) this.#edit().delete(key);
  }

  /** Tells whether an action has failed, and may not be tried again yet. */
  waitingAt(now: number): (action: Report) => boolean {
    if (this.#entries.size === 0) return () => false;
    return action => {
      const { failedAt = 0, retryAt = 0 } =
        this.#entries.get(keyOf(action)) ?? {};
      // A clock that is set back must not hold a wake up.
      return failedAt <= now && now < retryAt;
    };
  }

  /** Those that failed less than the longest back-off ago, with restores first and then the longest due. */
  recentFailuresAmong(actions: Action[], now: number): Action[] {
    if (this.#entries.size === 0) return [];
    const failed = actions
      .map(action => ({ action, ...this.#entries.get(keyOf(action)) }))
      .filter(
        ({ failure, failedAt = -Infinity }) =>
          !failure?.isBlocked && inRange(now - failedAt, MAX_BACKOFF),
      );
    return map(
      sortBy(failed, [({ action }) => action.effect !== 'restore', 'retryAt']),
      'action',
    );
  }

  /** Returns whether it is news. */
  noteOnce(report: Report): boolean {
    const key = keyOf(report);
    const before = this.#entries.get(key);
    // A deletion that was slow may go on to fail.
    const reason = 'effect' in report ? undefined : report.reason;
    const isNews =
      !before ||
      before.failure !== undefined ||
      (before.reason ?? reason) !== reason;
    if (isNews) this.#edit().set(key, { reason });
    return isNews;
  }

  /** Returns whether it is news. */
  fail(
    action: Report,
    failure: Failure & { at: number },
    waitMillis?: number,
  ): boolean {
    const { attempts = 0, failure: before } =
      this.#entries.get(keyOf(action)) ?? {};
    const backoff =
      waitMillis ?? Math.min(2 ** (attempts + 1) * SECOND, MAX_BACKOFF);
    this.#edit().set(keyOf(action), {
      failure,
      attempts: failure.isBlocked ? attempts : attempts + 1,
      failedAt: failure.at,
      retryAt: failure.at + backoff,
    });
    return failure.message !== before?.message;
  }

  succeed(actions: Report[]): void {
    if (this.#entries.size === 0) return;
    for (const key of actions.map(keyOf))
      if (this.#entries.has(key)) this.#edit().delete(key);
  }

  #edit(): Map<string, Entry> {
    this.#copy ??= new Map(this.#entries);
    this.#entries = this.#copy;
    return this.#copy;
  }
}
