import { ClusterView } from './ClusterView';
import { managedNamespaces } from './describeNamespace';
import { ListedRow, sleeperRowsOf } from './sleeperRowsOf';
import { troubleWithUse } from './troubleWithUse';

/** One cluster's entries in the fleet's lists. */
export async function fleetRowsOf(view: ClusterView): Promise<ListedRow[]> {
  const { context, decider } = view;
  const cluster = view.cluster.name;
  const ofSleepers = await view.distinctRows(
    decided => sleeperRowsOf(decided, context),
    // All that an entity has asleep in a namespace is one row.
    row =>
      row.list === 'asleep' && row.entityRef
        ? `${row.namespace} ${row.entityRef}`
        : row,
  );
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
    ...ofSleepers,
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
