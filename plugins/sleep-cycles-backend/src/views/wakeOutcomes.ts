import { compact } from 'lodash';
import { mapYielding } from '../mapYielding';
import { WorkloadSleeper } from '../tasks/sleep/kubernetes/WorkloadSleeper';
import { ManagedSleeper, SleepContext } from '../tasks/sleep/types';
import { ClusterView } from './ClusterView';
import { conditionOf } from './describeSleeper';

export interface WakeOutcome {
  sleeper: ManagedSleeper;
  entityRefs: string[];
  /** Why its wake has failed. */
  failure?: string;
  /** Whether it can be read, and has neither failed nor is still waking. */
  isSound: boolean;
}

export function wakeOutcomeOf(
  sleeper: ManagedSleeper,
  view: ClusterView,
): WakeOutcome {
  const { intent, decision } = view.decider.decide(sleeper);
  const { state, skip } = conditionOf(sleeper, decision, view.context, {
    isShown: false,
  });
  const isWaking =
    decision.action?.type === 'wake' ||
    decision.note?.wokenAt !== undefined ||
    skip?.reason === 'count-lost';
  const failure = state === 'failed' && isWaking ? skip!.message : undefined;
  return {
    sleeper,
    entityRefs: intent.entityRefs,
    failure,
    isSound: sleeper.isSynced && !failure && state !== 'waking',
  };
}

/** It spares deciding the thousands that are simply asleep or awake. */
function mayHaveFailed(
  sleeper: ManagedSleeper,
  { failureOf, memory }: SleepContext,
): boolean {
  if (!(sleeper instanceof WorkloadSleeper)) return true;
  const { id, isReady, marks } = sleeper;
  if (!isReady && memory?.get(id)?.wokenAt !== undefined) return true;
  return (
    marks !== undefined &&
    (marks.state === 'waking' ||
      !marks.saved ||
      failureOf('wake', sleeper.target) !== undefined)
  );
}

/** A cluster's sleepers whose wake has failed. */
export async function failedWakesOf(view: ClusterView): Promise<WakeOutcome[]> {
  const outcomes = await mapYielding(
    view.snapshot.sleepers,
    sleeper =>
      mayHaveFailed(sleeper, view.context) && wakeOutcomeOf(sleeper, view),
  );
  return compact(outcomes).filter(({ failure }) => failure);
}
