import {
  Explanation,
  Override,
  OverrideOutcome,
  OverrideState,
  Reason,
} from 'backstage-plugin-sleep-cycles-common';
import { toTimestamp } from 'backstage-plugin-sleep-cycles-node/internal';
import { groupBy, uniq } from 'lodash';
import { ClusterEngine } from '../engine/ClusterEngine';
import { startOf } from '../intent/verdict';
import { mapYielding } from '../mapYielding';
import { suspensionOf } from '../tasks/sleep/decide';
import { Decided, Decider } from '../tasks/sleep/Decider';
import { observeSleepers } from '../tasks/sleep/observeSleepers';
import { isDown, SleepContext, SleepMemory } from '../tasks/sleep/types';

type Outcome = Pick<OverrideOutcome, 'state' | 'cause' | 'until'>;

/** With these skips a sleeper is on its way, or as far asleep as it goes. */
const HARMLESS_REASONS: Reason[] = [
  'at-asleep-count',
  'awaits-dependant',
  'awaits-dependency',
  'starts-early',
  'still-stopping',
];

const DRY_RUN: Explanation = {
  reason: 'dry-run',
  message: 'The cluster is in a dry run, which puts nothing to sleep.',
};

const UNREACHABLE: Explanation = {
  reason: 'unreachable',
  message: 'The cluster cannot be read. Nothing changes until it can.',
};

function exception(state: Outcome['state'], { reason, message }: Explanation) {
  return { state, cause: { type: 'exception' as const, reason, message } };
}

/** What keeps a sleeper as it is now, although it is due in another state. */
function hindranceOf(
  { sleeper, decision: { action, skip } }: Decided,
  wanted: OverrideState,
  { config }: SleepContext,
): Explanation | undefined {
  if (wanted === 'suspended' || isDown(sleeper) === (wanted === 'asleep'))
    return undefined;
  if (action?.type === 'sleep')
    return config.tasks.sleep.dryRun ? DRY_RUN : undefined;
  return action?.type === 'wake' ||
    (skip && HARMLESS_REASONS.includes(skip.reason))
    ? undefined
    : skip;
}

function outcomeOf(
  decided: Decided,
  { state: wanted, from }: Override,
  context: SleepContext,
): Outcome {
  // Whether it is up by then depends on when the suspension began.
  if (from && context.suspension && wanted !== 'suspended')
    return exception('unknown', suspensionOf(decided.intent, context)!);
  const { state, cause, next } = decided.intent.verdict;
  if (state !== wanted)
    return { state, cause, until: next && toTimestamp(next.at) };
  // What holds a workload back today says nothing about the day of a booking.
  const hindrance = !from && hindranceOf(decided, wanted, context);
  return hindrance
    ? exception(wanted === 'awake' ? 'asleep' : 'awake', hindrance)
    : { state };
}

/**
 * What the sleep task would decide on one cluster when an override begins.
 *
 * @param overrides - All that would then be stored, with the proposed one.
 * @param entityRefs - Whose sleepers count, for an override on an entity.
 */
export async function planOverride(
  { cluster, loops }: ClusterEngine,
  proposed: Override,
  overrides: Override[],
  entityRefs: string[],
): Promise<OverrideOutcome[]> {
  if (cluster.outage)
    return [
      { cluster: cluster.name, count: 0, ...exception('unknown', UNREACHABLE) },
    ];
  const loaded = await loops.sleep.planner.load<SleepMemory>(startOf(proposed));
  const context = { ...loaded.context, overrides };
  const snapshot = observeSleepers(cluster, context.memory);
  const decider = new Decider(
    snapshot,
    context,
    proposed.from ? 'later' : 'present',
  );
  const { index } = decider.intents;
  const { entityRef, namespace } = proposed;
  const covered = (
    entityRef
      ? uniq(entityRefs.flatMap(ref => index.sleepersOf(ref)))
      : snapshot.sleepers
  ).filter(
    sleeper =>
      (!namespace || sleeper.namespace === namespace) &&
      // A whole cluster has many workloads that nobody expects to follow.
      (entityRef || !index.ownershipOf(sleeper).outOfScope),
  );
  const outcomes = await mapYielding(covered, sleeper =>
    outcomeOf(decider.decide(sleeper), proposed, context),
  );
  return Object.values(groupBy(outcomes, one => JSON.stringify(one))).map(
    alike => ({ cluster: cluster.name, count: alike.length, ...alike[0] }),
  );
}
