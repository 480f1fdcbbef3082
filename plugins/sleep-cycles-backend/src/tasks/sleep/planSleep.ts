import { Skip } from 'backstage-plugin-sleep-cycles-common';
import {
  ClusterConfig,
  entryOf,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { sortBy, uniq } from 'lodash';
import { mapYielding } from '../../mapYielding';
import { Plan } from '../types';
import {
  ManagedSleeper,
  rankOf,
  SleepAction,
  SleepContext,
  SleepMemory,
  SleepSnapshot,
} from './types';
import { Decider } from './Decider';
import { noteOf } from './ownSleepers';
import { sleepersAround } from './sleepersAround';
import { SteadyWorkloads } from './SteadyWorkloads';

const steadyByCluster = new WeakMap<ClusterConfig, SteadyWorkloads>();

/** Only for the passes of the loop, which come one at a time and show no skips. */
function steadyFor({ config, trigger }: SleepContext) {
  return trigger.type === 'tick' || trigger.type === 'run'
    ? entryOf(steadyByCluster, config, () => new SteadyWorkloads())
    : undefined;
}

export async function planSleep(
  snapshot: SleepSnapshot,
  context: SleepContext,
): Promise<Plan<SleepAction, SleepMemory>> {
  const decider = new Decider(snapshot, context);
  const actions: SleepAction[] = [];
  const skips: Skip[] = [...snapshot.doubts];
  const { trigger } = context;
  const focused =
    trigger.type === 'focus'
      ? uniq(
          trigger.scopes
            .flatMap(scope => sleepersAround(scope, decider.intents))
            .concat(
              snapshot.slowSleepers.filter(({ sort }) => sort === 'node-pool'),
            ),
        )
      : undefined;
  // A sleeper that an unsynced cache lacks is not gone, so its note stays.
  const memory: SleepMemory =
    focused || snapshot.doubts.length ? { ...context.memory } : {};
  const earliest = (times: Array<number | undefined>) =>
    Math.min(...times.map((at = 0) => (at > context.now ? at : Infinity)));
  let changesAt = earliest([
    context.policy.isSettled ? undefined : context.policy.settlesAt,
  ]);
  let awaitsCluster = false;
  const steady = steadyFor(context);
  await steady?.update(snapshot, context, decider.intents);

  const decide = (sleeper: ManagedSleeper) => {
    const decided = decider.decide(sleeper);
    const { intent, decision } = decided;
    const { action, skip } = decision;
    const { marks, target } = sleeper;
    const { entityRefs, verdict } = intent;
    if (action && !(action.isUpkeep && trigger.type === 'forecast'))
      actions.push({ ...action, sleeper, target, entityRefs });
    if (
      skip &&
      (entityRefs.length > 0 || marks || verdict.cause.type !== 'unscheduled')
    )
      skips.push({ ...skip, target });
    awaitsCluster ||= decision.awaitsCluster ?? false;
    const outcome = {
      note: noteOf(sleeper, decision, context),
      changesAt: intent.outOfScope
        ? Infinity
        : earliest([decision.changesAt, verdict.next?.at]),
    };
    steady?.remember(decided, outcome, context);
    return outcome;
  };
  await mapYielding(
    focused ?? snapshot.sleepers,
    sleeper => {
      const outcome = steady?.get(sleeper, context) ?? decide(sleeper);
      if (outcome.note) memory[sleeper.id] = outcome.note;
      else delete memory[sleeper.id];
      Object.assign(memory, sleeper.relatedNotes?.(context));
      changesAt = Math.min(changesAt, outcome.changesAt);
    },
    context.signal,
  );

  return {
    // Someone may be waiting for a wake; nobody waits for a sleep.
    actions: sortBy(actions, ({ type, sleeper }) =>
      type === 'wake' ? rankOf(sleeper) : 10 - rankOf(sleeper),
    ),
    skips,
    problem: snapshot.doubts[0]?.message,
    memory,
    // The wake's own history entry says only that the count was set.
    reports: actions
      .filter(({ type }) => type === 'report-failure')
      .map(({ target, entityRefs, reason, message }) => ({
        type: 'wake',
        target,
        entityRefs,
        reason,
        message,
      })),
    covers: focused?.map(({ target }) => target),
    awaitsCluster,
    changesAt: changesAt < Infinity ? changesAt : undefined,
  };
}
