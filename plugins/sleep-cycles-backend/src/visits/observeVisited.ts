import { VisitStatus } from 'backstage-plugin-sleep-cycles-common';
import {
  awakePodsOf,
  IngressRoute,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { sumBy, uniq, uniqBy } from 'lodash';
import { WorkloadSleeper } from '../tasks/sleep/kubernetes/WorkloadSleeper';
import { ClusterView } from '../views/ClusterView';
import { rowOf, isFollowing, Row } from '../views/summarize';
import {
  describeDownDependency,
  isUnready,
  unreadyDependenciesOf,
} from '../views/unreadyDependencies';
import { UseScope, useScopesOf, workloadsOf } from '../views/workloadsOf';

/** The workloads behind a URL, at one instant. */
export interface Visited {
  state: Exclude<VisitStatus['state'], 'broken'> | 'awake';
  /** What a visit keeps awake. */
  scopes: UseScope[];
  awaitsDependency: boolean;
  /** Something that it needs stays down. */
  lacksDependency: boolean;
  /** A sentence on a slow start that it waits for. */
  slowStart?: string;
  readyPods: number;
  wantedPods: number;
}

/** A visit ranks below an override, and starts nothing that someone else took down. */
const mayWake = ({ sleeper, condition, intent: { verdict } }: Row) =>
  (sleeper.marks !== undefined || sleeper.isUp) &&
  condition.skip?.reason !== 'other-instance' &&
  verdict.state === 'asleep' &&
  verdict.cause.type !== 'override';

const isWaking = ({ condition }: Row) => condition.state === 'waking';

/** A sleep that was refused is nothing to a visitor, and must not keep the rest from waking. */
const hasFailed = ({ condition, isToSleep }: Row) =>
  condition.state === 'failed' && !isToSleep;

const isAwake = ({ condition }: Row) => condition.state === 'awake';

/** The other workloads that a visit wakes, such as a database of the same entity. */
function unreadySiblingsOf(scopes: UseScope[], view: ClusterView): Row[] {
  const { index } = view.decider.intents;
  return scopes
    .flatMap(({ entityRef, namespace }) =>
      entityRef
        ? index.scope(entityRef, namespace).sleepers
        : index.sleepersIn(namespace),
    )
    .filter(isUnready)
    .map(sleeper => rowOf(sleeper, view))
    .filter(isFollowing);
}

/** @param needed - What they need, and is not ready. */
function stateOf(
  rows: Row[],
  needed: Row[],
  { cluster, context }: ClusterView,
): Visited['state'] {
  if (cluster.outage) return 'unknown';
  const following = rows.filter(isFollowing);
  const has = (test: (row: Row) => boolean) => following.some(test);
  if (following.length && following.every(isAwake)) {
    // A deploy in sleep hours brings a service up without its dependencies.
    if (!context.suspension && has(mayWake) && needed.some(mayWake))
      return 'asleep';
    return needed.some(isWaking) ? 'waking' : 'awake';
  }
  if (has(hasFailed)) return 'failed';
  if (has(isWaking)) return 'waking';
  if (
    context.suspension ||
    has(({ intent }) => intent.verdict.state === 'suspended')
  )
    return 'suspended';
  if (has(mayWake)) return 'asleep';
  return has(({ condition }) => condition.skip?.reason === 'catalog-settling')
    ? 'unknown'
    : 'held';
}

/** Nothing, if no managed workload is behind the routes. */
export function observeVisited(
  routes: IngressRoute[],
  view: ClusterView,
): Visited | undefined {
  const sleepers: WorkloadSleeper[] = uniq(
    routes.flatMap(route => workloadsOf(route, view)),
  );
  if (sleepers.length === 0) return undefined;
  const rows = sleepers.map(sleeper => rowOf(sleeper, view));
  const scopes = uniqBy(
    sleepers.flatMap(sleeper => useScopesOf(sleeper, view)),
    'key',
  );
  const dependencies = rows.flatMap(({ intent, sleeper }) =>
    unreadyDependenciesOf(intent.entityRefs, sleeper.namespace, view),
  );
  // Until the service runs, they wake together with it.
  const needed = rows.filter(isFollowing).every(isAwake)
    ? [...dependencies, ...unreadySiblingsOf(scopes, view)]
    : dependencies;
  return {
    state: stateOf(rows, needed, view),
    scopes,
    lacksDependency: describeDownDependency(dependencies) !== undefined,
    awaitsDependency:
      needed.some(isWaking) ||
      rows.some(
        ({ condition }) => condition.skip?.reason === 'awaits-dependency',
      ),
    slowStart: [...rows, ...needed].find(({ condition }) => condition.progress)
      ?.condition.progress,
    readyPods: sumBy(sleepers, ({ subject }) => subject.readyPods),
    wantedPods: sumBy(sleepers, ({ workload }) => awakePodsOf(workload)),
  };
}
