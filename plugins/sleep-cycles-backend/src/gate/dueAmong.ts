import { difference, reject } from 'lodash';
import { Action } from '../tasks/types';
import { RetryState } from './RetryState';
import { RetryThrottle } from './RetryThrottle';

interface Circumstances {
  retries: RetryState;
  throttle: RetryThrottle;
  now: number;
  /** Someone is waiting, so a failed restore is retried at once. */
  isAskedFor: boolean;
}

/** Leaves out the failed actions that their back-off or the throttle holds back. */
export function dueAmong(
  actions: Action[],
  { retries, throttle, now, isAskedFor }: Circumstances,
): Action[] {
  const isWaiting = retries.waitingAt(now);
  const goesAtOnce = ({ effect }: Action) => isAskedFor && effect === 'restore';
  const ready = actions.filter(
    action => !isWaiting(action) || goesAtOnce(action),
  );
  if (!throttle.isOn) return ready;
  const repeats = retries.recentFailuresAmong(reject(ready, goesAtOnce), now);
  return difference(ready, throttle.overflow(repeats, now));
}
