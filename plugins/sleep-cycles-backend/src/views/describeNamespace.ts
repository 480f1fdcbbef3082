import {
  NamespaceDetails,
  NamespaceStatus,
} from 'backstage-plugin-sleep-cycles-common';
import {
  environmentOf,
  Namespace,
  reasonNotManaged,
  toTimestamp,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { describeCause, Verdict } from '../intent/verdict';
import { ClusterView } from './ClusterView';
import { describeHours, describeSchedule } from './describeHours';
import { listSleepers } from './describeSleeper';
import { splitBookings } from './openOverrides';
import {
  countAwake,
  describeSummary,
  isAlike,
  isFollowing,
  Row,
  rowOf,
  summarize,
} from './summarize';
import { urlsOf } from './urlsOf';

const collator = new Intl.Collator('en', { numeric: true });

/** The collator ties `pr-01` with `pr-1`, which would let pages overlap. */
export const inNaturalOrder = (first: string, second: string) =>
  collator.compare(first, second) || first.localeCompare(second, 'en');

/** Where workloads may sleep, with `pr-9` before `pr-10`. */
export function managedNamespaces({
  cluster: { config, namespaces },
}: ClusterView): Namespace[] {
  return namespaces
    .values()
    .filter(
      namespace =>
        !namespace.isDeleting &&
        !reasonNotManaged(namespace.name, namespace, config),
    )
    .sort((a, b) => inNaturalOrder(a.name, b.name));
}

function observe({ name }: Namespace, view: ClusterView) {
  const { decider } = view;
  const rows = decider.intents.index
    .sleepersIn(name)
    .map(sleeper => rowOf(sleeper, view));
  const following = rows.filter(isFollowing);
  const verdict = decider.intents.verdictFor(
    [],
    following.length > 0 &&
      following.every(({ intent }) => intent.isOptedInByLabel),
    { namespace: name },
  );
  return { rows, following, verdict };
}

/** It has one cause if all its workloads follow the namespace itself. Otherwise they are counted, which names no entity that the caller may not read. */
export function describeNamespace(
  namespace: Namespace,
  view: ClusterView,
  { rows, following, verdict } = observe(namespace, view),
): NamespaceStatus {
  const { cluster, context } = view;
  const isAgreed = following.every(
    ({ intent, condition }) =>
      isAlike(intent.verdict, verdict) &&
      condition.skip?.reason !== 'dependant-running',
  );
  const summary =
    isAgreed || cluster.outage
      ? summarize(rows, verdict, view, 'It has no workload.')
      : countAwake(
          following.map(row => summarize([row], row.intent.verdict, view)),
          'workloads',
        );
  return {
    cluster: cluster.name,
    namespace: namespace.name,
    name: environmentOf(namespace, context.config)?.name,
    ...describeSummary(summary, verdict),
    schedule: describeSchedule(verdict.own),
    urls: urlsOf(namespace.name, cluster),
    problems: verdict.own.settings.problems,
    ...splitBookings(verdict.own.overrides, context.now),
  };
}

/** Says why a workload is awake although its namespace is not simply so. */
function withCause(row: Row, own: Verdict): Row {
  const {
    condition,
    intent: { verdict },
  } = row;
  if (condition.skip || verdict.state !== 'awake' || isAlike(verdict, own))
    return row;
  const { cause } = verdict;
  const skip = {
    reason: cause.type,
    message: `It is due awake ${describeCause(cause)}.`,
  };
  return { ...row, condition: { ...condition, skip } };
}

export function describeNamespaceInFull(
  namespace: Namespace,
  view: ClusterView,
): Omit<NamespaceDetails, 'savings' | 'viewer' | 'maxOverrideSeconds'> {
  const { config, now } = view.context;
  const observed = observe(namespace, view);
  return {
    ...describeNamespace(namespace, view, observed),
    ...describeHours(observed.verdict.own, [], now),
    isManaged: true,
    workloads: listSleepers(
      observed.rows.map(row => withCause(row, observed.verdict)),
      view.context,
    ).workloads,
    dryRun: config.tasks.sleep.dryRun,
    now: toTimestamp(now),
  };
}
