import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  describeDuration,
  describeInstant,
  MINUTE,
  SECOND,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Reading } from '../../../clusters/SleeperCache';
import { Decision, Note, SleepContext, WakeReason } from '../types';

/** A cloud may show the old state for a moment after it has accepted a change. */
export const SETTLE = 20 * SECOND;
const MAX_RETRY_WAIT = 15 * MINUTE;
const STILL_STOPPING: Explanation = {
  reason: 'still-stopping',
  message: 'It starts once its stop has finished.',
};
export const RELEASE: NonNullable<Decision['action']> = {
  type: 'release',
  effect: 'restore',
  isUpkeep: true,
  reason: 'unfinished-write',
  message: 'Restore what is left, and remove our marks.',
};

/** Whether the cloud has accepted a start that a reading may not show yet. */
export function isStartUnseen(
  { read }: Reading,
  { startedAt }: Note,
  now: number,
): boolean {
  return (
    startedAt !== undefined && read.at < startedAt + SETTLE && startedAt <= now
  );
}

/** Likewise for a stop. Without its marks, what stops after all would stay down for good. */
export function isStopUnseen(
  { read, sleeper: { marks: { sleptAt } = {} } }: Reading,
  { startedAt, night }: Note,
  now: number,
): boolean {
  return (
    (startedAt ?? night?.downAt) === undefined &&
    sleptAt !== undefined &&
    read.at < sleptAt + SETTLE &&
    sleptAt <= now
  );
}

/** The cloud accepted the start, and it is stopped again. */
function reportFailedStart(
  { sleeper: { startError } }: Reading,
  { wokenAt, failedStart }: Note,
  { now }: SleepContext,
): Decision {
  const count = (failedStart?.count ?? 0) + 1;
  const retryAt = now + Math.min(2 ** (count - 1) * MINUTE, MAX_RETRY_WAIT);
  const message = `Its start failed: ${startError?.replace(/\.$/, '') ?? 'it stopped again, and the cloud does not say why'}.`;
  return {
    action: {
      type: 'report-failure',
      effect: 'restore',
      isUpkeep: true,
      reason: 'start-failed',
      message,
    },
    note: { wokenAt, failedStart: { count, retryAt, message } },
    changesAt: retryAt,
  };
}

/** For a provider's sleeper that has marks, is due awake, and is not starting. */
export function planStart(
  reading: Reading,
  before: Note,
  { reason, message }: WakeReason,
  context: SleepContext,
): Decision {
  const { config, now } = context;
  const { state, isReady, startTimeout = Infinity } = reading.sleeper;
  const { wokenAt, startedAt, failedStart, isReported } = before;
  if (state === 'awake' && isStopUnseen(reading, before, now))
    return {
      skip: STILL_STOPPING,
      note: { ...before, wokenAt: now },
      changesAt: now + SETTLE,
    };
  if (state === 'awake')
    return {
      action: RELEASE,
      note: isReady || !wokenAt ? undefined : { wokenAt, isReported },
    };
  if (state === 'sleeping') {
    const { stoppingSince = now } = before;
    const isStuck = now - stoppingSince >= startTimeout;
    return {
      skip: isStuck
        ? {
            reason: 'start-failed',
            message: `It cannot start, because its stop has not finished in ${describeDuration(startTimeout)}. Look at it in the cloud's console.`,
          }
        : STILL_STOPPING,
      note: { wokenAt: now, stoppingSince, startedAt, failedStart },
    };
  }
  if (startedAt !== undefined)
    return isStartUnseen(reading, before, now)
      ? { note: { wokenAt, startedAt, failedStart }, changesAt: now + SETTLE }
      : reportFailedStart(reading, before, context);
  if (
    failedStart &&
    now < failedStart.retryAt &&
    failedStart.retryAt - now <= MAX_RETRY_WAIT
  ) {
    const at = describeInstant(
      failedStart.retryAt,
      config.tasks.sleep.timezone,
    );
    return {
      skip: {
        reason: 'start-failed',
        message: `${failedStart.message} It is tried again at ${at}.`,
      },
      note: { wokenAt, failedStart },
      changesAt: failedStart.retryAt,
    };
  }
  return {
    action: {
      type: 'wake',
      effect: 'restore',
      reason,
      message: `Start it${message}`,
    },
    note: { wokenAt: now, failedStart },
  };
}
