import { Target } from 'backstage-plugin-sleep-cycles-common';
import { MINUTE, SECOND } from 'backstage-plugin-sleep-cycles-node/internal';
import { inRange, isEmpty, map, pickBy, sortBy } from 'lodash';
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

/** Every view needs it, so it copies nothing. It is asked about every sleeper, and mostly nothing has failed. */
export function failuresIn(stored?: StoredRetryState): FailureLookup {
  return isEmpty(stored?.entries)
    ? () => undefined
    : (type, target) => stored!.entries[keyOf({ type, target })]?.failure;
}

/** What the gate remembers of one task, so that it neither hammers the cluster nor repeats itself in history. */
export class RetryState {
  #entries: StoredRetryState['entries'];

  constructor(stored: StoredRetryState | undefined) {
    this.#entries = { ...stored?.entries };
  }

  get stored(): StoredRetryState {
    return { entries: this.#entries };
  }

  /** When the first failed action may be tried again. */
  get retryAt(): number {
    return Object.values(this.#entries).reduce(
      (first, { retryAt = Infinity }) => Math.min(first, retryAt),
      Infinity,
    );
  }

  /** Forgets what has left the plan. */
  keepOnly(planned: Report[]): void {
    if (isEmpty(this.#entries)) return;
    const keys = new Set(planned.map(keyOf));
    this.#entries = pickBy(this.#entries, (_, key) => keys.has(key));
  }

  /** Tells whether an action has failed, and may not be tried again yet. */
  waitingAt(now: number): (action: Report) => boolean {
    if (isEmpty(this.#entries)) return () => false;
    return action => {
      const { failedAt = 0, retryAt = 0 } = this.#entries[keyOf(action)] ?? {};
      // A clock that is set back must not hold a wake up.
      return failedAt <= now && now < retryAt;
    };
  }

  /** Those that failed less than the longest back-off ago, with restores first and then the longest due. */
  recentFailuresAmong(actions: Action[], now: number): Action[] {
    if (isEmpty(this.#entries)) return [];
    const failed = actions
      .map(action => ({ action, ...this.#entries[keyOf(action)] }))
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
    const before: Entry | undefined = this.#entries[keyOf(report)];
    // A deletion that was slow may go on to fail.
    const reason = 'effect' in report ? undefined : report.reason;
    this.#entries[keyOf(report)] = { reason };
    return (
      !before ||
      before.failure !== undefined ||
      (before.reason ?? reason) !== reason
    );
  }

  /** Returns whether it is news. */
  fail(
    action: Report,
    failure: Failure & { at: number },
    waitMillis?: number,
  ): boolean {
    const { attempts = 0, failure: before } =
      this.#entries[keyOf(action)] ?? {};
    const backoff =
      waitMillis ?? Math.min(2 ** (attempts + 1) * SECOND, MAX_BACKOFF);
    this.#entries[keyOf(action)] = {
      failure,
      attempts: failure.isBlocked ? attempts : attempts + 1,
      failedAt: failure.at,
      retryAt: failure.at + backoff,
    };
    return failure.message !== before?.message;
  }

  succeed(actions: Report[]): void {
    if (isEmpty(this.#entries)) return;
    for (const action of actions) delete this.#entries[keyOf(action)];
  }
}
