import { FleetRow, Reason } from 'backstage-plugin-sleep-cycles-common';
import { DAY, toTimestamp } from 'backstage-plugin-sleep-cycles-node/internal';
import { memoize, upperFirst } from 'lodash';
import { resumedAt } from '../engine/TaskState';
import { Verdict } from '../intent/verdict';
import { Decided } from '../tasks/sleep/Decider';
import { WorkloadSleeper } from '../tasks/sleep/kubernetes/WorkloadSleeper';
import { expectedStartOf } from '../tasks/sleep/startTimes';
import { ManagedSleeper } from '../tasks/sleep/types';
import { ClusterView } from './ClusterView';
import { RowCollector } from './RowCollector';
import { describeOwnCause } from './sleeperRowCollector';

type Stage = Pick<Verdict, 'state' | 'cause' | 'intent' | 'since' | 'until'> & {
  at: number;
};

// These are over in moments, and say nothing about tonight.
const PASSING: Array<Reason | undefined> = ['just-changed', 'unsynced'];
const NEVER_WOKEN: Array<Reason | undefined> = ['count-lost', 'other-instance'];

/** The present state and each later one, up to a time. */
function stagesOf(verdict: Verdict, now: number, end: number): Stage[] {
  const stages: Stage[] = [{ ...verdict, at: now }];
  for (const change of verdict.changes()) {
    if (change.at > end) break;
    stages.push(change);
  }
  return stages;
}

/** Whether all that runs on a pool's nodes is due asleep at a time. */
function isEmptiedAt(pool: ManagedSleeper, at: number, view: ClusterView) {
  const { context, decider, snapshot } = view;
  const pods = snapshot.occupancy.occupantsOf(pool.nodes!);
  return (
    Array.isArray(pods) &&
    pods.every(({ namespace, owner }) =>
      decider.intents.index.sleepersIn(namespace).some(sleeper => {
        // The pods of a ScaledObject belong to its target.
        const runner = sleeper instanceof WorkloadSleeper && sleeper.subject;
        if (
          !runner ||
          runner.kind !== owner?.kind ||
          runner.name !== owner.name
        )
          return false;
        const { outOfScope, verdict } = decider.intents.intentOf(sleeper);
        return (
          !outOfScope &&
          stagesOf(verdict, context.now, at).at(-1)!.state === 'asleep'
        );
      }),
    )
  );
}

/** When a stage has a running sleeper put to sleep, if it does. A grace period puts that off, and so does a dependant's. */
function sleepTimeOf(
  decided: Decided,
  stage: Stage,
  view: ClusterView,
): number | undefined {
  const { sleeper, intent } = decided;
  const { skip, changesAt } = sleeper.planSleep(
    { ...intent.verdict, ...stage },
    { ...view.context, now: stage.at },
  );
  const passes =
    skip?.reason === 'nodes-in-use'
      ? isEmptiedAt(sleeper, stage.at, view)
      : !skip || PASSING.includes(skip.reason);
  const at = passes ? stage.at : changesAt;
  const { now, config } = view.context;
  // Asking decides its dependants again, so it is left to the sleeps that a grace period can reach.
  return at && at <= now + config.tasks.sleep.grace
    ? Math.max(at, view.decider.keptUpUntil(decided) ?? 0)
    : at;
}

/** Thousands of rows have the same few times and reasons, and keep one copy of each. */
const sharedParts = () => ({
  share: memoize((message: string) => message),
  changeOf: memoize(
    (type: 'sleep' | 'wake', at: number, dryRun: boolean) => ({
      type,
      at: toTimestamp(at),
      dryRun,
    }),
    (...parts) => parts.join(),
  ),
});

/** Follows one sleeper through the next day. A suspension of the task puts off what falls into it. */
function changesOf(
  decided: Decided,
  view: ClusterView,
  { changeOf, share }: ReturnType<typeof sharedParts>,
): FleetRow[] {
  const { sleeper, intent, decision } = decided;
  const { now, config } = view.context;
  const { dryRun } = config.tasks.sleep;
  if (
    !sleeper.isSynced ||
    intent.outOfScope ||
    NEVER_WOKEN.includes(decision.skip?.reason)
  )
    return [];

  const rows: FleetRow[] = [];
  const stages = stagesOf(intent.verdict, now, now + DAY);
  let isAsleep = Boolean(sleeper.marks);
  for (const [index, stage] of stages.entries()) {
    if (stage.state !== (isAsleep ? 'awake' : 'asleep')) continue;
    const due = isAsleep
      ? stage.at - expectedStartOf(sleeper, view.context)
      : sleepTimeOf(decided, stage, view);
    const at = resumedAt(due ?? Infinity, view.suspension);
    if (at >= (stages[index + 1]?.at ?? now + DAY + 1)) continue;
    isAsleep = !isAsleep;
    if (at <= now) continue;
    const type = isAsleep ? 'sleep' : 'wake';
    // A dry run still wakes what really sleeps.
    const isReal = !dryRun || (sleeper.marks && !isAsleep && rows.length === 0);
    rows.push({
      cluster: config.name,
      namespace: sleeper.namespace,
      entityRef: intent.entityRefs[0],
      change: changeOf(type, at, !isReal),
      message: share(`${upperFirst(describeOwnCause(stage, intent))}.`),
    });
  }
  return rows;
}

/** Collects what is going to sleep and wake on a cluster in the next 24 hours, if nothing else changes. */
export function changeRowCollector(view: ClusterView): RowCollector<FleetRow> {
  const shared = sharedParts();
  return new RowCollector(
    decided => changesOf(decided, view, shared),
    ({ entityRef, namespace, change }) =>
      `${entityRef} ${namespace} ${change!.type} ${change!.at}`,
  );
}
