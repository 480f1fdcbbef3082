import { compact, groupBy, sum } from 'lodash';
import { isNodeOf } from '../clusters/sleeperNodes';
import { mapYielding } from '../mapYielding';
import { isOurs } from '../tasks/sleep/ownSleepers';
import { Decision, isDown, ManagedSleeper } from '../tasks/sleep/types';
import { ClusterView } from '../views/ClusterView';
import { Census } from './goneNodes';

const TYPE_LABEL = 'node.kubernetes.io/instance-type';
// It is stored as JSON, which has no Infinity.
const ALL = Number.MAX_SAFE_INTEGER;

/** A sleeper that is not running because of us, or that a dry run would have stopped. */
export interface Asleep {
  sleeper: ManagedSleeper;
  /** Only in a dry run: what would have been done. */
  action?: Decision['action'];
  isDryRun: boolean;
}

export async function asleepIn({
  context,
  decider,
  snapshot,
}: ClusterView): Promise<Asleep[]> {
  const found = await mapYielding(snapshot.sleepers, sleeper => {
    if (!sleeper.isSynced) return undefined;
    if (isDown(sleeper) && isOurs(sleeper, context))
      return { sleeper, isDryRun: false };
    if (!context.config.tasks.sleep.dryRun) return undefined;
    const { action } = decider.decide(sleeper).decision;
    return action?.type === 'sleep' && { sleeper, action, isDryRun: true };
  });
  return compact(found);
}

/** Nothing, while a node or a cloud sleeper may be missing from what is known. */
export async function takeCensus(
  { cluster, context, snapshot }: ClusterView,
  asleep: Asleep[],
): Promise<Census | undefined> {
  const { nodes } = cluster.nodeCache;
  if (!nodes.isSynced || snapshot.doubts.length) return undefined;
  const withNodes = snapshot.provided.filter(sleeper => sleeper.nodes);
  const described = nodes.values().map(node => ({
    type: node.labels[TYPE_LABEL] ?? '',
    sleeperId: withNodes.find(sleeper => isNodeOf(sleeper.nodes!, node))?.id,
    cpu: node.cpu || 1,
  }));
  const groups = groupBy(
    described,
    ({ type, sleeperId }) => `${type} ${sleeperId}`,
  );
  const pods = await mapYielding(asleep, ({ sleeper, isDryRun }) =>
    isDryRun ? 0 : sleeper.savedBy().pods,
  );
  return {
    at: context.now,
    podsAsleep: sum(pods),
    groups: Object.values(groups).map(same => ({
      ...same[0],
      count: same.length,
    })),
    stopped: withNodes.filter(isDown).map(({ id, machines, marks }) => ({
      sleeperId: id,
      type: machines?.type ?? '',
      count: (marks && machines?.count) ?? ALL,
    })),
    known: withNodes.map(({ id }) => id),
  };
}
