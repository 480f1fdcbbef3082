import { DAY } from 'backstage-plugin-sleep-cycles-node/internal';
import { minBy, sortBy, sumBy } from 'lodash';

/** The nodes of one instance type, and of one cloud sleeper or of none. */
export interface NodeGroup {
  type: string;
  sleeperId?: string;
  count: number;
  /** Of one node. */
  cpu: number;
}

/** A cluster at one instant. */
export interface Census {
  at: number;
  podsAsleep: number;
  groups: NodeGroup[];
  /** The cloud sleepers that are down. Ours count as their own hours, and others' not at all. */
  stopped: Array<Omit<NodeGroup, 'cpu'>>;
  /** The ids of all cloud sleepers that may be nodes. */
  known: string[];
}

const BASELINE_DAYS = 7;

const dayOf = ({ at }: Census) => Math.floor(at / DAY);
const isSame = (a: NodeGroup, b: NodeGroup) =>
  a.type === b.type && a.sleeperId === b.sleeperId;
const beyond = (group: NodeGroup, other: Census) =>
  Math.max(
    group.count - (other.groups.find(one => isSame(one, group))?.count ?? 0),
    0,
  );

/** Whether it has fewer nodes of any type, whatever has come in their place. */
export function hasLostNodes(baseline: Census, now: Census): boolean {
  return baseline.groups.some(group => beyond(group, now) > 0);
}

/** The latest of those at which the least was asleep. */
export function baselineOf(censuses: Census[]): Census | undefined {
  return minBy(sortBy(censuses, 'at').reverse(), 'podsAsleep');
}

/** Keeps one for each day of the last week. */
export function withCensus(kept: Census[], census: Census): Census[] {
  const today = kept.filter(one => dayOf(one) === dayOf(census));
  return [
    ...kept.filter(
      one =>
        dayOf(one) < dayOf(census) && census.at - one.at < BASELINE_DAYS * DAY,
    ),
    baselineOf([...today, census])!,
  ];
}

/**
 * The nodes that sleep has removed since the baseline. New nodes of another type make up
 * for old ones of as many CPUs, and a node counts only if a pod has gone to sleep for it.
 */
export function goneNodes(baseline: Census, now: Census): NodeGroup[] {
  let addedCpu = sumBy(
    now.groups,
    group => beyond(group, baseline) * group.cpu,
  );
  let allowed = Math.max(now.podsAsleep - baseline.podsAsleep, 0);
  // A pool may have several types, and each of its machines stands for one node. Those of one type choose first.
  const stopped = sortBy(now.stopped, ({ type }) => !type).map(pool => ({
    ...pool,
  }));
  return sortBy(baseline.groups, 'cpu').flatMap(group => {
    // The nodes of a pool that was tagged after the baseline are among those of no sleeper.
    const pools = stopped.filter(({ sleeperId = '', type }) =>
      baseline.known.includes(sleeperId)
        ? group.sleeperId === sleeperId
        : !group.sleeperId && (!type || type === group.type),
    );
    let missing = beyond(group, now);
    for (const pool of pools) {
      const counted = Math.min(missing, pool.count);
      missing -= counted;
      pool.count -= counted;
    }
    const replaced = Math.min(missing, Math.ceil(addedCpu / group.cpu));
    addedCpu = Math.max(addedCpu - replaced * group.cpu, 0);
    const count = Math.min(missing - replaced, allowed);
    allowed -= count;
    return count ? [{ ...group, count }] : [];
  });
}
