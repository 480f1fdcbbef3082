import {
  Cause,
  describeEntity,
  Override,
  OVERRIDE_STATES,
  OverrideState,
  SleepSettings,
} from 'backstage-plugin-sleep-cycles-common';
import { min, minBy } from 'lodash';
import { holdFinder } from './use';

/** What one entity, or the label rules alone, ask of a workload. */
export interface Intent {
  entityRef?: string;
  settings: SleepSettings;
  overrides: Override[];
  /** Whether the default schedule applies where the entity has none. */
  isOptedInByLabel: boolean;
  /** Set for a dependant's intent, which counts only while it keeps that dependant awake. */
  isDependant?: boolean;
  /** Whether that dependant is running now, which decides while it is suspended or its annotations are invalid. */
  isRunning?: boolean;
  findHold?: ReturnType<typeof holdFinder>;
}

/** Only the views report the other two. */
type IntentCause = Exclude<Cause, { type: 'parts' | 'exception' }>;

interface IntentState {
  intent: Intent;
  state: OverrideState;
  cause: IntentCause;
  since: number;
  /** When its cause ends. Another cause may then keep the same state. */
  until: number;
}

/** A later change of state, and what brings it. */
export interface Change extends IntentState {
  at: number;
}

/** What should hold now, why, and for how long. */
export interface Verdict extends IntentState {
  next?: { state: OverrideState; at: number };
  /** While it is asleep: when it is next due awake, which may be after a suspension. */
  wakesAt?: number;
  /** The later changes, in order, if nothing but time moves. */
  changes(): Generator<Change>;
  asleepReplicas: number;
  /** The first intent, which is never a dependant's. */
  own: Intent;
}

// Overlapping schedules can keep it awake for ever, so the search is bounded.
const MAX_EDGES = 32;

function strongest<T extends { state: OverrideState }>(
  candidates: T[],
): T | undefined {
  return minBy(candidates, ({ state }) => OVERRIDE_STATES.indexOf(state));
}

export function isScheduled({ settings, isOptedInByLabel }: Intent): boolean {
  return (
    settings.problems.length === 0 &&
    (settings.scheduledBy !== undefined || isOptedInByLabel)
  );
}

export function startOf({ from, createdAt }: Override): number {
  return Date.parse(from ?? createdAt);
}

/** Whether an override has yet to begin. */
export function isBooked({ from }: Override, at: number): boolean {
  return from !== undefined && Date.parse(from) > at;
}

function stateOf(intent: Intent, at: number): IntentState {
  const { problems, schedule, scheduledBy } = intent.settings;
  // Of equally strong overrides, the newest explains the state.
  const override = strongest(
    intent.overrides
      .filter(
        candidate =>
          Date.parse(candidate.until) > at && !isBooked(candidate, at),
      )
      .reverse(),
  );
  if (override && (override.state !== 'asleep' || problems.length === 0)) {
    return {
      intent,
      state: override.state,
      cause: { type: 'override', override },
      since: startOf(override),
      until: Date.parse(override.until),
    };
  }
  if (!isScheduled(intent)) {
    const cause: IntentCause = problems.length
      ? { type: 'problem', problem: problems[0] }
      : { type: 'unscheduled' };
    return { intent, state: 'awake', cause, since: -Infinity, until: Infinity };
  }
  const { awake, start, end } = schedule.phaseAt(at);
  const hold = awake ? undefined : intent.findHold?.(at, start);
  if (hold) {
    const { type, since, until } = hold;
    return { intent, state: 'awake', cause: { type }, since, until };
  }
  const cause: IntentCause = scheduledBy
    ? { type: 'schedule', entityRef: scheduledBy }
    : { type: 'label-rules' };
  return {
    intent,
    state: awake ? 'awake' : 'asleep',
    cause,
    since: start,
    until: end,
  };
}

function stateNeededBy(intent: Intent, at: number): IntentState {
  const own = stateOf(intent, at);
  const followsNoSchedule =
    own.state === 'suspended' || own.cause.type === 'problem';
  const isNeeded = followsNoSchedule
    ? intent.isRunning
    : own.state === 'awake' && own.cause.type !== 'unscheduled';
  return {
    ...own,
    state: isNeeded ? 'awake' : 'asleep',
    cause: { type: 'dependency', entityRef: intent.entityRef! },
  };
}

/** Not nested in its caller: each new generator function gets a hidden class, which only a major collection frees. */
function* changesAfter(
  current: IntentState,
  stateAt: (at: number) => IntentState,
): Generator<Change> {
  let before = current;
  for (let edges = 0; before.until < Infinity && edges < MAX_EDGES; edges++) {
    const after = stateAt(before.until);
    if (after.state !== before.state) yield { ...after, at: before.until };
    before = after;
  }
}

/** Weighs the intents of equal rank: suspended beats awake, which beats asleep. */
export function verdictOf(intents: Intent[], now: number): Verdict {
  const bookedStarts = intents.flatMap(({ overrides }) =>
    overrides.filter(override => isBooked(override, now)).map(startOf),
  );
  function strongestStateAt(at: number): IntentState {
    const states = intents.map(intent =>
      (intent.isDependant ? stateNeededBy : stateOf)(intent, at),
    );
    const winner = strongest(states)!;
    // Any intent can end a sleep, but a lower-ranked intent cannot end the winning one.
    const ends = (winner.state === 'asleep' ? states : [winner]).map(
      ({ until }) => until,
    );
    return {
      ...winner,
      until: min([...ends, ...bookedStarts.filter(start => start > at)])!,
    };
  }
  const current = strongestStateAt(now);

  const changes = () => changesAfter(current, strongestStateAt);
  let next: Verdict['next'];
  let wakesAt: number | undefined;
  for (const { state, at } of changes()) {
    next ??= { state, at };
    if (current.state !== 'asleep') break;
    if (state !== 'awake') continue;
    wakesAt = at;
    break;
  }

  const asleepReplicas = Math.max(
    ...intents
      .filter(({ isDependant }) => !isDependant)
      .map(({ settings }) => settings.asleepReplicas),
  );
  return {
    ...current,
    own: intents[0],
    asleepReplicas,
    next,
    wakesAt,
    changes,
  };
}

/** The second half of a sentence: `by the schedule of system shop`. */
export function describeCause(cause: Cause): string {
  switch (cause.type) {
    case 'schedule':
      return `by the schedule of ${describeEntity(cause.entityRef)}`;
    case 'dependency':
      return `because ${describeEntity(cause.entityRef)} needs it`;
    case 'parts':
      return 'by the states of its parts';
    case 'label-rules':
      return 'by the default schedule, which its Kubernetes labels opt in to';
    case 'override': {
      const { createdBy, reason } = cause.override;
      return `by an override from ${describeEntity(createdBy)}${reason ? ` (${reason})` : ''}`;
    }
    case 'problem':
      return `because ${cause.problem.annotation} on ${describeEntity(cause.problem.entityRef)} is broken`;
    case 'visit':
      return 'because someone visited it';
    case 'use':
      return 'because it is still in use';
    case 'unmeasured':
      return 'because the metrics cannot tell whether it is still in use';
    case 'unscheduled':
      return 'because no schedule applies';
    default:
      return cause.message;
  }
}
