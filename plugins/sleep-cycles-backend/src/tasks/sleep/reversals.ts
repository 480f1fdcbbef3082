import { HOUR, MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { SleepPeriod } from './types';

export const MAX_REVERSALS = 2;
// A tool that enforces the count undoes a sleep at its next sync. What comes later is taken for a person.
export const REVERSAL_WINDOW = 30 * MINUTE;
const RETRY_AFTER_FIGHT = 6 * HOUR;

/** A stored period, unless it has ended. */
export function currentPeriod(
  stored: SleepPeriod | undefined,
  now: number,
): SleepPeriod | undefined {
  if (!stored || (stored.until ?? Infinity) <= now) return undefined;
  // A clock that is set back must not lengthen a grace.
  return (stored.upSince ?? now) > now ? { ...stored, upSince: now } : stored;
}

/** How long what someone has started again is left up. */
export function graceAfter(reversals: number, grace: number): number {
  return reversals >= MAX_REVERSALS
    ? Math.max(grace, RETRY_AFTER_FIGHT)
    : grace;
}
