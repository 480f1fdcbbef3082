import { Skip } from 'backstage-plugin-sleep-cycles-common';
import {
  ClusterConfig,
  entryOf,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { forEach, isEmpty, sortBy, uniq } from 'lodash';
import { ScopeLayout } from '../../intent/ScopeLayout';
import { mapYielding } from '../../mapYielding';
import { Plan } from '../types';
import { Decider } from './Decider';
import { keptWhileAsked } from './keptWhileAsked';
import { isSameNote, noteOf } from './ownSleepers';
import { sleepersAround } from './sleepersAround';
import { SteadyWorkloads, Unsteady } from './SteadyWorkloads';
import {
  ManagedSleeper,
  NO_NOTES,
  Note,
  rankOf,
  SleepAction,
  SleepContext,
  SleepMemory,
  SleepSnapshot,
} from './types';

const steadyByCluster = new WeakMap<ClusterConfig, SteadyWorkloads>();
const steadyForNextRun = keptWhileAsked(() => new SteadyWorkloads());

/** Only those plans remember any that come one at a time and show no skips. */
function steadyFor({ config, trigger }: SleepContext) {
  if (trigger.type === 'focus') return undefined;
  if (trigger.type === 'next-run') return steadyForNextRun(config);
  return trigger.type === 'tick' || trigger.type === 'run'
    ? entryOf(steadyByCluster, config, () => new SteadyWorkloads())
    : new SteadyWorkloads();
}

function inFocus(
  { slowSleepers }: SleepSnapshot,
  { trigger }: SleepContext,
  { intents }: Decider,
): Unsteady {
  const scopes = trigger.type === 'focus' ? trigger.scopes : [];
  const sleepers = uniq([
    ...scopes.flatMap(scope => sleepersAround(scope, intents)),
    ...slowSleepers.filter(({ sort }) => sort === 'node-pool'),
  ]);
  return { sleepers, strayIds: [], changesAt: Infinity, dryActions: [] };
}

export async function planSleep(
  snapshot: SleepSnapshot,
  context: SleepContext,
): Promise<Plan<SleepAction, SleepMemory>> {
  const { memory = NO_NOTES, now, policy, trigger } = context;
  await ScopeLayout.prepare(snapshot, context);
  const decider = new Decider(
    snapshot,
    context,
    trigger.type === 'forecast' ? 'later' : 'present',
  );
  const steady = steadyFor(context);
  const open =
    (await steady?.leaveOut(snapshot, context, decider.intents)) ??
    inFocus(snapshot, context, decider);

  const actions = open.dryActions;
  const skips: Skip[] = [...snapshot.doubts];
  const memoryChanges: Plan['memoryChanges'] = {};
  const setNote = (value: Note | undefined, id: string) => {
    if (!isSameNote(value, memory.get(id))) memoryChanges[id] = { value };
    else delete memoryChanges[id];
  };
  const earliest = (...times: Array<number | undefined>) =>
    Math.min(...times.map((at = 0) => (at > now ? at : Infinity)));
  let changesAt = earliest(
    open.changesAt,
    policy.isSettled ? undefined : policy.settlesAt,
  );
  let awaitsCluster = false;

  const planFor = (sleeper: ManagedSleeper) => {
    const decided = decider.decide(sleeper);
    const { intent, decision } = decided;
    const { skip } = decision;
    const { id, marks, target } = sleeper;
    const { entityRefs, verdict } = intent;
    const action = decision.action && {
      ...decision.action,
      sleeper,
      target,
      entityRefs,
    };
    if (action && !(action.isUpkeep && trigger.type === 'forecast'))
      actions.push(action);
    if (
      skip &&
      (entityRefs.length > 0 || marks || verdict.cause.type !== 'unscheduled')
    )
      skips.push({ ...skip, target });
    awaitsCluster ||= decision.awaitsCluster ?? false;

    const own = {
      action,
      note: noteOf(sleeper, decision, context),
      changesAt: intent.outOfScope
        ? Infinity
        : earliest(decision.changesAt, verdict.next?.at),
    };
    const relatedNotes = sleeper.relatedNotes?.(context);
    setNote(own.note, id);
    forEach(relatedNotes, setNote);
    changesAt = Math.min(changesAt, own.changesAt);
    if (isEmpty(relatedNotes)) steady?.remember(decided, own, context);
  };
  // A sleeper that an unsynced cache lacks is not gone, so its note stays.
  if (snapshot.doubts.length === 0)
    open.strayIds.forEach(id => setNote(undefined, id));
  await decider.prepare();
  await mapYielding(open.sleepers, planFor, {
    signal: context.signal,
    keepsPace: true,
  });

  return {
    // Someone may be waiting for a wake; nobody waits for a sleep.
    actions: sortBy(actions, ({ type, sleeper }) =>
      type === 'wake' ? rankOf(sleeper) : 10 - rankOf(sleeper),
    ),
    skips,
    memory,
    memoryChanges,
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
    problem: snapshot.doubts[0]?.message,
    notice: snapshot.notice,
    changesAt: changesAt === Infinity ? undefined : changesAt,
    covers: steady ? undefined : open.sleepers.map(({ target }) => target),
    awaitsCluster,
  };
}
