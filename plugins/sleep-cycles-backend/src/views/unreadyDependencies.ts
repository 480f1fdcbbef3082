import { describeEntity } from 'backstage-plugin-sleep-cycles-common';
import { describeCause } from '../intent/verdict';
import { isDown, ManagedSleeper } from '../tasks/sleep/types';
import { ClusterView } from './ClusterView';
import { rowOf } from './summarize';

export const isUnready = (sleeper: ManagedSleeper) =>
  !sleeper.isReady || isDown(sleeper);

/** What some entities need in a namespace, and is not ready: their own cloud resources, and their dependencies on this cluster. */
export function unreadyDependenciesOf(
  entityRefs: string[],
  namespace: string | undefined,
  view: ClusterView,
) {
  const { intents } = view.decider;
  return [
    ...entityRefs.map(ref => intents.index.scope(ref)),
    ...intents.related('dependencies', entityRefs, { namespace }).scopes,
  ]
    .filter(({ cluster }) => cluster === view.cluster.name)
    .flatMap(scope =>
      scope.sleepers
        .filter(isUnready)
        .map(sleeper => ({ ...rowOf(sleeper, view), scope })),
    );
}

export type UnreadyDependency = ReturnType<
  typeof unreadyDependenciesOf
>[number];

/** For an entity that is due awake: the first dependency that stays down, and why. */
export function describeDownDependency(
  unready: UnreadyDependency[],
  entityRef?: string,
): string | undefined {
  for (const row of unready) {
    const { intent, sleeper, scope } = row;
    const { state, skip } = row.condition;
    // Its own are listed on its tab.
    if (scope.entityRef === entityRef) continue;
    const start = `It depends on ${describeEntity(scope.entityRef)}, which`;
    if (!skip && state === 'asleep' && intent.verdict.state === 'asleep')
      return `${start} is asleep ${describeCause(intent.verdict.cause)}. A service that follows no schedule does not keep its dependencies awake, so press Wake on that one's tab.`;
    if (!skip) continue;
    if (state === 'failed') return `${start} has failed. ${skip.message}`;
    if (state === 'asleep' && sleeper.marks)
      return `${start} stays asleep. ${skip.message}`;
    if (skip.reason === 'parked' && scope.sleepers.every(isDown))
      return `${start} is down. ${skip.message}`;
  }
  return undefined;
}

/** An entity that was running already has no wake of its own to wait with. */
export function describeWakingDependency(
  unready: UnreadyDependency[],
  entityRef: string,
): string | undefined {
  const waking = unready.find(({ condition }) => condition.state === 'waking');
  if (!waking) return undefined;
  const { condition, scope, sleeper } = waking;
  const name =
    scope.entityRef === entityRef
      ? sleeper.name
      : describeEntity(scope.entityRef);
  return condition.progress ?? `It depends on ${name}, which is waking.`;
}
