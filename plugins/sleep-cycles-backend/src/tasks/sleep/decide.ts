import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  describeDuration,
  MARKS,
  MINUTE,
  SECOND,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { isEmpty } from 'lodash';
import { SleeperIntent } from '../../intent/types';
import { describeCause } from '../../intent/verdict';
import { describeSettling, describeSuspension } from '../explanations';
import { isOurs } from './ownSleepers';
import {
  Decision,
  isDown,
  ManagedSleeper,
  Need,
  Note,
  SleepContext,
  SleepSnapshot,
  WakeReason,
} from './types';

const START_TIMEOUT = 10 * MINUTE;
// A registry may refuse a pull once.
const LASTING_AFTER = 2 * MINUTE;
const SLOW_TO_A_PERSON_AFTER = 15 * SECOND;

/** The pods are read only once a wake is slow. */
export function troubleOfSlowWake(
  sleeper: ManagedSleeper,
  wokenAt: number | undefined,
  now: number,
  isShown: boolean,
) {
  const slowAfter = isShown ? SLOW_TO_A_PERSON_AFTER : LASTING_AFTER;
  return now - (wokenAt ?? now) >= slowAfter
    ? sleeper.podTrouble?.(isShown)
    : undefined;
}

/** Why a sleeper that should be running is not. */
export function wakeFailureOf(
  sleeper: ManagedSleeper,
  wokenAt: number | undefined,
  now: number,
  isShown = false,
): Explanation | undefined {
  const { startFailure, startTimeout = START_TIMEOUT } = sleeper;
  if (startFailure) return startFailure;
  const trouble = troubleOfSlowWake(sleeper, wokenAt, now, isShown);
  const elapsed = now - (wokenAt ?? now);
  // What an earlier list found may be over.
  const hasLasted =
    trouble?.isLasting && elapsed - trouble.age >= LASTING_AFTER;
  if (!hasLasted && elapsed < startTimeout) return undefined;
  const after = `${describeDuration(startTimeout)} after waking`;
  return {
    reason: 'not-ready',
    message: trouble?.message ?? sleeper.describeUnready(after),
  };
}

/** Restores what we put to sleep, follows it until it is ready, and leaves anything else alone. */
function decideAwake(
  sleeper: ManagedSleeper,
  why: WakeReason,
  context: SleepContext,
): Decision {
  if (sleeper.marks && sleeper.state !== 'waking')
    return sleeper.planWake(why, context);
  const {
    wokenAt = sleeper.marks && context.now,
    isReported,
    startedAt,
    failedStart,
  } = context.memory?.get(sleeper.id) ?? {};
  if (!wokenAt || sleeper.isReady) return {};
  const failure =
    isReported || !sleeper.isSynced
      ? undefined
      : wakeFailureOf(sleeper, wokenAt, context.now);
  return {
    note: {
      wokenAt,
      startedAt,
      failedStart,
      isReported: isReported || (failure && true),
    },
    action: failure && {
      ...failure,
      type: 'report-failure',
      effect: 'restore',
      isUpkeep: true,
    },
  };
}

/** The note of a sleeper that is left as it is. A wake that has begun may still finish, and one that has not starts afresh. */
function keptNoteOf(
  { id, isReady, isSynced, state }: ManagedSleeper,
  { memory }: SleepContext,
): Note | undefined {
  const { waitingSince, triedSince, ...note } = memory?.get(id) ?? {};
  const { wokenAt, isReported, failedStart, ...afterWake } = note;
  const hasFinished = isReady && state === 'awake';
  const hasNotBegun = isDown({ state }) && !note.startedAt && !failedStart;
  const kept = isSynced && (hasFinished || hasNotBegun) ? afterWake : note;
  return isEmpty(kept) ? undefined : kept;
}

/** While the catalog may still be filling, a missing entity proves nothing, so only what is due is woken. */
function decideWhileSettling(
  sleeper: ManagedSleeper,
  { verdict }: SleeperIntent,
  context: SleepContext,
): Decision {
  const { marks } = sleeper;
  if (marks?.wakeBy && marks.wakeBy <= context.now) {
    const message = `, as its label ${MARKS.wakeBy} says it is due.`;
    return decideAwake(sleeper, { reason: 'due', message }, context);
  }
  return {
    skip:
      marks || verdict.state === 'asleep'
        ? describeSettling(context)
        : undefined,
    note: keptNoteOf(sleeper, context),
    changesAt: marks?.wakeBy,
  };
}

function decideNeeded(
  sleeper: ManagedSleeper,
  { reason, message, earlyFor }: Need,
  context: SleepContext,
): Decision {
  const why = { reason, message: ` ${message}` };
  const decision = decideAwake(sleeper, why, context);
  return {
    skip: { reason, message: `It is kept up ${message}` },
    ...decision,
    note: earlyFor ? { ...decision.note, earlyFor } : decision.note,
    changesAt: decision.changesAt ?? earlyFor,
  };
}

function decideByIntent(
  sleeper: ManagedSleeper,
  intent: SleeperIntent,
  snapshot: SleepSnapshot,
  context: SleepContext,
  findNeed: () => Need | undefined,
): Decision {
  const { outOfScope, verdict } = intent;
  if (outOfScope) {
    const why = { ...outOfScope, message: `. ${outOfScope.message}` };
    return { skip: outOfScope, ...decideAwake(sleeper, why, context) };
  }

  const isAskedAwake =
    verdict.state === 'awake' &&
    !['unscheduled', 'label-rules'].includes(verdict.cause.type);
  const need = isAskedAwake ? undefined : findNeed();
  if (need) return decideNeeded(sleeper, need, context);

  const { now, policy, trigger } = context;
  const isSettled =
    policy.isSettled || (trigger.type === 'forecast' && policy.settlesAt < now);
  if (!isSettled && !isAskedAwake)
    return decideWhileSettling(sleeper, intent, context);

  // A dependant that cannot be seen may be running.
  const isSynced =
    sleeper.isSynced &&
    (snapshot.doubts.length === 0 ||
      ![...policy.dependencies.dependantsOfAny(intent.entityRefs)].some(ref =>
        snapshot.mayLackSleepersOf(policy.record(ref)),
      ));
  const isDue =
    isAskedAwake ||
    (verdict.state === 'awake' &&
      (sleeper.marks?.wakeBy ?? Infinity) <= context.now);
  if (!isSynced && !isDue) {
    const message =
      'The view of the cluster is not current, so nothing is put to sleep.';
    return {
      skip: { reason: 'unsynced', message },
      note: keptNoteOf(sleeper, context),
      changesAt: sleeper.marks?.wakeBy,
    };
  }
  if (verdict.state === 'asleep') return sleeper.planSleep(verdict, context);
  return decideAwake(
    sleeper,
    {
      reason: verdict.cause.type,
      message: `, ${describeCause(verdict.cause)}.`,
      awakeSince: verdict.since,
    },
    context,
  );
}

/** Why a sleeper is left exactly as it is. */
export function suspensionOf(
  { outOfScope, verdict }: SleeperIntent,
  { config, suspension }: SleepContext,
): Explanation | undefined {
  if (suspension)
    return describeSuspension('sleep', suspension, config.tasks.sleep.timezone);
  if (outOfScope || verdict.state !== 'suspended') return undefined;
  return {
    reason: 'suspended',
    message: `It is left as it is, ${describeCause(verdict.cause)}.`,
  };
}

/** What should happen to one sleeper now, if nothing went first. */
export function decide(
  sleeper: ManagedSleeper,
  intent: SleeperIntent,
  snapshot: SleepSnapshot,
  context: SleepContext,
  findNeed: () => Need | undefined,
): Decision {
  if (sleeper.marks && !isOurs(sleeper, context)) {
    const message = `It was put to sleep by another Sleep Cycles instance, "${sleeper.marks.instance}". Wake it from there.`;
    return { skip: { reason: 'other-instance', message } };
  }
  const decideCommon = () => {
    const skip = suspensionOf(intent, context);
    return skip
      ? { skip, note: keptNoteOf(sleeper, context) }
      : decideByIntent(sleeper, intent, snapshot, context, findNeed);
  };
  return sleeper.withUpkeep?.(decideCommon, intent, context) ?? decideCommon();
}
