import { ActivitySubject } from 'backstage-plugin-sleep-cycles-node';
import { entryOf } from 'backstage-plugin-sleep-cycles-node/internal';
import { minBy } from 'lodash';
import { groupByKey } from '../groupByKey';
import { useKeyOf } from '../intent/use';
import { WorkloadSleeper } from '../tasks/sleep/kubernetes/WorkloadSleeper';
import { ManagedSleeper } from '../tasks/sleep/types';
import { ClusterView } from './ClusterView';

// No label has this key.
const BY_NAME = '';

/** For each index, a namespace's workloads by the value of one pod label. It may have thousands, and as many Services. */
const groups = new WeakMap<
  object,
  Map<string, Map<string, WorkloadSleeper[]>>
>();

function workloadsWith(
  [key, value]: [string, string],
  namespace: string,
  { decider }: ClusterView,
): WorkloadSleeper[] {
  const { index } = decider.intents;
  const byValue = entryOf(
    entryOf(groups, index, () => new Map()),
    `${namespace} ${key}`,
    () =>
      groupByKey(
        index
          .sleepersIn(namespace)
          .filter(sleeper => sleeper instanceof WorkloadSleeper),
        ({ subject }) =>
          key === BY_NAME ? subject.name : subject.podLabels[key],
      ),
  );
  return byValue.get(value) ?? [];
}

function selectedBy(
  service: string,
  namespace: string,
  view: ClusterView,
): WorkloadSleeper[] {
  const { routes } = view.cluster;
  const { selector = {} } =
    routes.services.get({ namespace, name: service }) ?? {};
  const candidates = Object.entries(selector).map(label =>
    workloadsWith(label, namespace, view),
  );
  return (minBy(candidates, 'length') ?? []).filter(({ subject }) =>
    routes.leadsTo({ namespace, service }, subject.podLabels),
  );
}

/** The managed workloads that a Service selects, or that have a name. */
export function workloadsOf(
  { namespace, service, workload = '' }: ActivitySubject,
  view: ClusterView,
): WorkloadSleeper[] {
  const { index } = view.decider.intents;
  const found = service
    ? selectedBy(service, namespace, view)
    : workloadsWith([BY_NAME, workload], namespace, view);
  return found.filter(sleeper => !index.ownershipOf(sleeper).outOfScope);
}

/** What a sleeper's use counts for: each of its entities in its namespace or, with none, the namespace. */
export function useScopesOf(sleeper: ManagedSleeper, { decider }: ClusterView) {
  const { index } = decider.intents;
  const namespace = sleeper.namespace!;
  const { entities } = index.ownershipOf(sleeper);
  return (entities.length ? entities : [undefined]).map(entity => ({
    key: useKeyOf(namespace, entity?.ref),
    namespace,
    entityRef: entity?.ref,
    idleAfter: decider.intents.idleAfterOf(index.settingsOf(entity, namespace)),
  }));
}

export type UseScope = ReturnType<typeof useScopesOf>[number];
