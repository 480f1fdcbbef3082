import { ClusterView } from './ClusterView';
import { managedNamespaces } from './describeNamespace';
import { ListedRow } from './sleeperRowCollector';
import { troubleWithUse } from './troubleWithUse';

/** The entries for a cluster itself and its namespaces in the fleet's lists. */
export function clusterRowsOf(view: ClusterView): ListedRow[] {
  const { decider } = view;
  const cluster = view.cluster.name;
  const { index } = decider.intents;
  const namespaces = managedNamespaces(view);
  const brokenNamespaces = namespaces.flatMap(({ name }) =>
    index
      .settingsOf(undefined, name)
      .problems.map(({ annotation, message }): ListedRow => ({
        list: 'problems',
        cluster,
        namespace: name,
        target: { kind: 'Namespace', name },
        message: `${annotation}: ${message}. Everything in the namespace stays awake.`,
      })),
  );

  const { outage } = view.cluster;
  const ofCluster = [
    ...(outage
      ? [
          `The cluster cannot be read, so the state of its workloads is unknown: ${outage}`,
        ]
      : []),
    ...troubleWithUse(view),
  ];
  return [
    ...brokenNamespaces,
    ...ofCluster.map((message): ListedRow => ({
      list: 'problems',
      cluster,
      message,
    })),
    ...namespaces.map(({ name }): ListedRow => ({
      list: 'namespaces',
      cluster,
      namespace: name,
    })),
  ];
}
