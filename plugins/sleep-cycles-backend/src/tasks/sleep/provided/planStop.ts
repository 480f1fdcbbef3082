import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import { Sleeper } from 'backstage-plugin-sleep-cycles-node';
import {
  describeDuration,
  describeInstant,
  HOUR,
  MINUTE,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { NodeOccupancy } from '../../../clusters/NodeCache';
import { Reading } from '../../../clusters/SleeperCache';
import { describeCause, Verdict } from '../../../intent/verdict';
import {
  MAX_REVERSALS,
  graceAfter,
  REVERSAL_WINDOW,
  currentPeriod,
} from '../reversals';
import { Decision, isDown, Note, SleepContext, SleepPeriod } from '../types';
import { isStartUnseen, isStopUnseen, RELEASE, SETTLE } from './planStart';
import { reasonNodesStay } from './reasonNodesStay';

// Older marks on what runs are not from a stop that is about to begin.
const STOP_BEGINS_WITHIN = 5 * MINUTE;

export function describeParked({ sort }: Sleeper): Explanation {
  return {
    reason: 'parked',
    message:
      sort === 'node-pool'
        ? 'Someone else or an autoscaler has emptied it, so it is not woken. It follows the schedule once it has nodes again.'
        : 'Someone else stopped it, so it is not woken. Start it to have it follow the schedule.',
  };
}

/** A cloud keeps its own time only roughly. */
function isCloudsRestart({ marks, restartsAfter }: Sleeper, now: number) {
  return (
    restartsAfter !== undefined &&
    now >= (marks?.sleptAt ?? Infinity) + restartsAfter - HOUR
  );
}

/** The period of a sleeper that is up, with a start by someone else noted in it. */
function followStart(
  { sleeper: { marks } }: Reading,
  period: SleepPeriod,
  now: number,
): SleepPeriod {
  const { downAt, sleptAt, upSince, ...rest } = period;
  // With no note, as after the loss of the database, the marks tell that it slept.
  const wasDown =
    downAt !== undefined ||
    (sleptAt === undefined &&
      now - (marks?.sleptAt ?? now) > STOP_BEGINS_WITHIN);
  if (upSince !== undefined || !wasDown) return period;
  const isReversal = period.isOurs && now - (sleptAt ?? 0) < REVERSAL_WINDOW;
  return {
    ...rest,
    upSince: now,
    reversals: isReversal ? period.reversals + 1 : 0,
  };
}

/** "Sleep now", pressed since its start, ends its grace. */
function reasonToStayUp(
  { upSince = -Infinity, reversals }: SleepPeriod,
  verdict: Verdict,
  { config, now }: SleepContext,
): Decision | undefined {
  const { grace, timezone } = config.tasks.sleep;
  const isFight = reversals >= MAX_REVERSALS;
  const changesAt = upSince + graceAfter(reversals, grace);
  if (upSince === -Infinity || upSince < verdict.since || now >= changesAt)
    return undefined;
  const until = describeInstant(changesAt, timezone);
  const skip: Explanation = isFight
    ? {
        reason: 'left-up',
        message: `Something keeps starting it, so it is left up until ${until} or its next stretch of sleep. The cloud's audit log says what. Have that tool ignore its state and size.`,
      }
    : {
        reason: 'grace',
        message: `Someone started it in sleep hours, so it stays up until ${until}. Use Wake to keep it up for longer.`,
      };
  return { skip, changesAt };
}

/** For a provider's sleeper that is due asleep. */
export function planStop(
  reading: Reading,
  before: Note,
  verdict: Verdict,
  occupancy: NodeOccupancy,
  context: SleepContext,
): Decision {
  const { config, now } = context;
  const { sleeper, read } = reading;
  const { marks, nodes, reasonNotToSleep, restartsAfter } = sleeper;
  const { night: stored, wokenAt, startedAt } = before;
  if (isDown(sleeper) && isStartUnseen(reading, before, now))
    return {
      note: { wokenAt, startedAt, night: stored },
      changesAt: now + SETTLE,
    };
  const known: SleepPeriod = {
    generation: 0,
    reversals: 0,
    // We started it ourselves, for a need that has passed.
    ...((wokenAt ?? startedAt) !== undefined && { sleptAt: now }),
    ...currentPeriod(stored, now),
    until: verdict.next?.at,
    isOurs: marks !== undefined,
  };
  // Another replica has read it since this one did, and found it otherwise.
  const otherReadAt = (isDown(sleeper) ? known.upSince : known.downAt) ?? 0;
  if (read.at < otherReadAt && otherReadAt <= now)
    return { note: { night: known } };
  if (isDown(sleeper)) {
    const { sleptAt = now, downAt = read.at } = known;
    return {
      skip: marks ? undefined : describeParked(sleeper),
      note: { night: { ...known, sleptAt, downAt, upSince: undefined } },
    };
  }

  const isRestart = isCloudsRestart(sleeper, now);
  const night = isRestart ? known : followStart(reading, known, now);
  const stayUp = reasonToStayUp(night, verdict, context);
  if (stayUp) return { ...stayUp, note: { night } };

  let skip: Explanation | undefined;
  // A pool that lacks capacity would never finish.
  if (sleeper.state === 'waking' && sleeper.sort !== 'node-pool')
    skip = {
      reason: 'just-changed',
      message: 'It sleeps once its start has finished.',
    };
  else if (reasonNotToSleep)
    skip = { reason: 'cannot-sleep', message: reasonNotToSleep };
  else if (nodes) skip = reasonNodesStay(occupancy.occupantsOf(nodes), config);
  // Pods may keep it up for days, and it must not go without its autoscaling meanwhile.
  const isHalfRestored =
    skip?.reason === 'nodes-in-use' &&
    marks &&
    sleeper.state === 'awake' &&
    !isStopUnseen(reading, before, now);
  // Another replica may still have a reading from before our start.
  if (skip)
    return {
      skip,
      action: isHalfRestored ? RELEASE : undefined,
      note: { night, startedAt },
    };

  // A stop that keeps failing changes nothing, so there is nothing to poll for.
  const failure = context.failureOf('sleep', {
    kind: sleeper.kind,
    name: sleeper.id,
  });
  const sleptAt = failure && !failure.isBlocked ? night.sleptAt : now;
  const restart = isRestart
    ? ` The cloud starts it by itself after ${describeDuration(restartsAfter!)}.`
    : '';
  return {
    action: {
      type: 'sleep',
      effect: 'change',
      marks: {
        state: 'asleep',
        left: 0,
        instance: config.instance,
        wakeBy: verdict.wakesAt,
      },
      reason: verdict.cause.type,
      message: `Stop it, ${describeCause(verdict.cause)}.${restart}`,
    },
    note: config.tasks.sleep.dryRun
      ? undefined
      : {
          night: {
            ...night,
            sleptAt: sleptAt ?? now,
            downAt: undefined,
            upSince: undefined,
          },
        },
  };
}
