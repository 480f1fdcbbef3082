import {
  Explanation,
  FleetList,
  FleetRow,
  Reason,
} from 'backstage-plugin-sleep-cycles-common';
import { toTimestamp } from 'backstage-plugin-sleep-cycles-node/internal';
import { capitalize } from 'lodash';
import { describeCause, Verdict } from '../intent/verdict';
import { SleeperIntent } from '../intent/types';
import { doubtEndOf } from '../intent/use';
import { Decided } from '../tasks/sleep/Decider';
import { SleepContext } from '../tasks/sleep/types';
import { ClusterView } from './ClusterView';
import { conditionOf } from './describeSleeper';
import { nextChangeOf } from './nextChangeOf';
import { RowCollector } from './RowCollector';

export type ListedRow = FleetRow & { list: FleetList };

const NEEDS_ATTENTION: Array<Reason | undefined> = [
  'left-up',
  'other-instance',
  'pods-remain',
];
const NEEDS_FIXING: Array<Reason | undefined> = [
  'cannot-sleep',
  'deletes-volumes',
  'scaler-failing',
];
const LASTING = [...NEEDS_FIXING, 'at-asleep-count'];

/** A row is shown to those who may read its own entity, so it names no dependant and no entity that shares the workload. */
export function describeOwnCause(
  { cause, intent }: Pick<Verdict, 'cause' | 'intent'>,
  { entityRefs }: SleeperIntent,
): string {
  return intent.entityRef === entityRefs[0]
    ? describeCause(cause)
    : 'for the sake of another entity';
}

function describeVerdict(intent: SleeperIntent): string {
  const { verdict } = intent;
  return `${capitalize(verdict.state)} ${describeOwnCause(verdict, intent)}.`;
}

/** Why a running sleeper would stay up whenever it is due asleep. */
function obstacleOf(
  { sleeper, intent: { verdict, outOfScope }, decision }: Decided,
  context: SleepContext,
): Explanation | undefined {
  const isEverDue = verdict.state === 'asleep' || verdict.next;
  if (sleeper.state !== 'awake' || outOfScope || !isEverDue) return undefined;
  // Its controller may take it down, so only staying up in sleep hours tells.
  if (decision.skip?.reason === 'controller-owned') return decision.skip;
  const { skip } = sleeper.planSleep({ ...verdict, state: 'asleep' }, context);
  return LASTING.includes(skip?.reason) ? skip : undefined;
}

/** Why a sleeper is down and until when, which its verdict tells only if the task is free to follow it. */
function describeSleep(
  intent: SleeperIntent,
  skip: Explanation | undefined,
  view: ClusterView,
): { message: string; until?: string } {
  if (skip?.reason === 'other-instance') return { message: skip.message };
  const { verdict } = intent;
  const isHeld = view.context.suspension || verdict.state === 'awake';
  const next =
    verdict.state === 'asleep' ? nextChangeOf(verdict, view) : undefined;
  return {
    message: skip && isHeld ? skip.message : describeVerdict(intent),
    until: next && toTimestamp(next.at),
  };
}

/** The fleet's lists that one sleeper is in. */
function sleeperRowsOf(decided: Decided, view: ClusterView): ListedRow[] {
  const { context } = view;
  const { sleeper, intent, decision } = decided;
  const {
    verdict,
    outOfScope,
    entityRefs: [entityRef],
  } = intent;
  const { state, skip } = conditionOf(sleeper, decision, context, {
    isShown: false,
  });
  const obstacle = obstacleOf(decided, context);
  const rows: ListedRow[] = [];
  const add = (list: FleetList, message: string, more?: FleetRow) =>
    rows.push({
      list,
      message,
      entityRef,
      cluster: context.config.name,
      namespace: sleeper.namespace,
      target: list === 'asleep' && entityRef ? undefined : sleeper.target,
      ...more,
    });

  const isInScope = !outOfScope || outOfScope.reason === 'excluded';
  // What has left the scope is still woken, and that can fail.
  if (
    (isInScope || sleeper.marks) &&
    (state === 'failed' ||
      NEEDS_FIXING.includes(obstacle?.reason) ||
      NEEDS_ATTENTION.includes(skip?.reason))
  )
    add('problems', (state === 'failed' ? skip : (obstacle ?? skip))!.message);
  // What cannot be read is not known to be asleep or awake.
  if (!isInScope || !sleeper.isSynced) return rows;

  if (
    state === 'asleep' &&
    skip?.reason !== 'parked' &&
    skip?.reason !== 'controller-owned'
  ) {
    const { message, until } = describeSleep(intent, skip, view);
    add('asleep', message, { until });
  }
  // Where the whole source is in doubt, one row says so for all.
  if (
    verdict.cause.type === 'unmeasured' &&
    context.now >=
      doubtEndOf(
        context.use!,
        view.decider.intents.idleAfterOf(verdict.intent.settings),
      )
  )
    add(
      'problems',
      'A visit woke it, but the activity query has no series for it. It stays awake until maxPostpone has passed.',
    );
  if (
    sleeper.state === 'awake' &&
    (outOfScope || obstacle || (verdict.state === 'awake' && !verdict.next))
  )
    add(
      'unscheduled',
      (outOfScope ?? obstacle)?.message ?? describeVerdict(intent),
      { capacity: sleeper.capacityUsed() },
    );
  return rows;
}

/** Collects the sleepers' entries in the fleet's lists. All that an entity has asleep in a namespace is one row. */
export function sleeperRowCollector(view: ClusterView) {
  return new RowCollector(
    decided => sleeperRowsOf(decided, view),
    row =>
      row.list === 'asleep' && row.entityRef
        ? `${row.namespace} ${row.entityRef}`
        : row,
  );
}
