import {
  AVAILABILITY_STATES,
  AvailabilityState,
  Cause,
  ClusterAvailability,
  Explanation,
} from 'backstage-plugin-sleep-cycles-common';
import {
  describeInstant,
  toTimestamp,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { capitalize, countBy, minBy } from 'lodash';
import { SleeperIntent } from '../intent/types';
import { describeCause, Verdict } from '../intent/verdict';
import { ManagedSleeper } from '../tasks/sleep/types';
import { ClusterView } from './ClusterView';
import { Condition, conditionOf } from './describeSleeper';
import { nextChangeOf } from './nextChangeOf';

export interface Row {
  sleeper: ManagedSleeper;
  condition: Condition;
  intent: SleeperIntent;
  isToSleep?: boolean;
}

export function rowOf(sleeper: ManagedSleeper, view: ClusterView): Row {
  const { intent, decision } = view.decider.decide(sleeper);
  return {
    sleeper,
    intent,
    condition: conditionOf(sleeper, decision, view.context),
    isToSleep: decision.action?.type === 'sleep',
  };
}

/** The state of several sleepers, as one. */
export type Summary = Pick<ClusterAvailability, 'state' | 'cause'> &
  Pick<Verdict, 'next'>;

type Counted = NonNullable<Extract<Cause, { type: 'parts' }>['of']>;

function exception(
  state: AvailabilityState,
  explanation: Explanation,
): Summary {
  return { state, cause: { type: 'exception', ...explanation } };
}

/** An excluded or parked workload decides a state only if there is no other. */
export function isFollowing({ intent, condition }: Row): boolean {
  return !intent.outOfScope && condition.skip?.reason !== 'parked';
}

/** Whether two verdicts would be told in the same words. */
export function isAlike(first: Verdict, second: Verdict): boolean {
  return (
    first.state === second.state &&
    first.next?.at === second.next?.at &&
    describeCause(first.cause) === describeCause(second.cause)
  );
}

/** The state of anything on a cluster that cannot be read. */
export function summarizeOutage({ cluster, context }: ClusterView): Summary {
  const lastSeen = cluster.namespaces.values().length
    ? ` It was last seen at ${describeInstant(context.now - cluster.silence, context.config.tasks.sleep.timezone)}.`
    : '';
  return exception('unknown', {
    reason: 'unreachable',
    message: `The cluster cannot be read: ${cluster.outage}.${lastSeen} If that lasts, tell the platform team.`,
  });
}

/** Sleepers that follow one verdict. */
export function summarize(
  rows: Row[],
  verdict: Verdict,
  view: ClusterView,
  whyEmpty = 'No workload here matches its Kubernetes annotations.',
): Summary {
  const { cluster, context } = view;
  if (cluster.outage) return summarizeOutage(view);
  if (rows.length === 0)
    return exception('unknown', { reason: 'no-workloads', message: whyEmpty });
  const managed = rows.filter(isFollowing);
  const conditions = (managed.length ? managed : rows).map(
    ({ condition }) => condition,
  );
  const restingState = verdict.state === 'awake' ? 'awake' : 'asleep';
  const leading =
    (['failed', 'unknown', 'waking', 'sleeping', restingState] as const)
      .map(state => conditions.find(condition => condition.state === state))
      .find(Boolean) ?? conditions[0];

  const { state, skip } = leading;
  const isUp = state === 'awake' || state === 'waking';
  const followsVerdict =
    verdict.state === 'suspended' || isUp === (verdict.state === 'awake');
  if (
    skip &&
    (state === 'failed' ||
      state === 'unknown' ||
      !followsVerdict ||
      !managed.length ||
      context.suspension)
  )
    return exception(state, skip);
  return { state, cause: verdict.cause, next: nextChangeOf(verdict, view) };
}

/** Things with verdicts of their own. Together they are awake only once each is, so that a pipeline can wait on them. */
export function countAwake(summaries: Summary[], of?: Counted): Summary {
  const states = summaries.map(({ state }) => state);
  const { awake = 0, failed, unknown } = countBy(states);
  return {
    state: minBy(states, state => AVAILABILITY_STATES.indexOf(state))!,
    cause: {
      type: 'parts',
      ...{ awake, failed, unknown },
      total: states.length,
      of,
    },
    next: minBy(summaries, ({ next }) => next?.at)?.next,
  };
}

function toSentence({ state, cause, next }: Summary, timezone: string): string {
  if (cause.type === 'exception')
    return `${capitalize(state)}. ${cause.message}`;
  if (cause.type === 'parts')
    return `${capitalize(state)}: ${cause.awake} of ${cause.total} ${cause.of ?? 'parts'} are awake.`;
  const isSuspended =
    cause.type === 'override' && cause.override.state === 'suspended';
  const until = next ? ` until ${describeInstant(next.at, timezone)}` : '';
  return `${capitalize(state)}${isSuspended ? ' and suspended' : ''}${until}, ${describeCause(cause)}.`;
}

/** A summary as the API gives it. */
export function describeSummary(
  summary: Summary,
  { own }: Verdict,
): Pick<ClusterAvailability, 'state' | 'reason' | 'cause' | 'next'> {
  const { state, cause, next } = summary;
  return {
    state,
    reason: toSentence(summary, own.settings.schedule.timezone),
    cause,
    next: next && { state: next.state, at: toTimestamp(next.at) },
  };
}
