import type { V1LabelSelector } from '@kubernetes/client-node';
import {
  BUDGETS,
  hasStatus,
  KubernetesObject,
  Node,
  NODES,
  Pod,
  PODS,
  RawPod,
  Selector,
  SelectorIndex,
  toNode,
  toPod,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { memoize, sortBy } from 'lodash';
import pLimit from 'p-limit';
import { Cluster } from '../../clusters/Cluster';
import { groupByKey } from '../../groupByKey';
import { ClusterSnapshot, observeSleepers } from '../sleep/observeSleepers';

export interface Budget {
  namespace: string;
  name: string;
  selector?: Selector;
  allowsNoEviction: boolean;
}

/** Nodes, and what runs on those that might be drained. */
export interface NodeSnapshot {
  nodes: Node[];
  podsByNode: Map<string, Pod[]>;
  sleep: ClusterSnapshot;
  /** How long all this took to read. */
  readMillis: number;
  workloadOf(pod: Pod): Workload | undefined;
  budgetsOf(pod: Pod): Budget[];
}

const CONCURRENT_LISTS = 8;
const FEW_NODES = 20;

function toBudget({
  metadata,
  spec,
  status,
}: KubernetesObject & {
  spec: { selector?: V1LabelSelector };
  status?: { disruptionsAllowed?: number };
}): Budget {
  return {
    namespace: metadata.namespace!,
    name: metadata.name,
    selector: spec.selector && Selector.fromObject(spec.selector),
    allowsNoEviction: status?.disruptionsAllowed === 0,
  };
}

/** @param isNeeded - False for a task that is off and knows of no cordon. It has none if it may not list nodes. */
export async function listNodes(
  { reader }: Cluster,
  isNeeded: boolean,
): Promise<Node[]> {
  try {
    return await reader.list(NODES, toNode);
  } catch (error) {
    if (!isNeeded && hasStatus(error, 403)) return [];
    throw error;
  }
}

/** A CronJob names each Job after itself and the minute, counted from 1970. */
function workloadNameOf({ namespace, owner }: Pod) {
  const cronJob = owner?.kind === 'Job' && /^(.+)-\d{8}$/.exec(owner.name);
  return cronJob
    ? { kind: 'CronJob', namespace, name: cronJob[1] }
    : owner && { ...owner, namespace };
}

/** For a good part of a large cluster, one list of all pods takes far fewer requests than one for each node. */
async function listPods(
  { reader }: Cluster,
  nodes: Node[],
  drainable: Node[],
): Promise<Array<[string, Pod[]]>> {
  if (drainable.length > Math.max(FEW_NODES, nodes.length / 4)) {
    const byNode = new Map<string, Pod[]>(
      drainable.map(({ name }) => [name, []]),
    );
    for await (const { items } of reader.pages<RawPod>(PODS))
      for (const raw of items)
        byNode.get(raw.spec?.nodeName ?? '')?.push(toPod(raw));
    return [...byNode];
  }
  const podsOn = async ({ name }: Node): Promise<[string, Pod[]]> => [
    name,
    await reader.list(PODS, toPod, { fieldSelector: `spec.nodeName=${name}` }),
  ];
  const limit = pLimit(CONCURRENT_LISTS);
  return Promise.all(drainable.map(node => limit(podsOn, node)));
}

/** Lists pods afresh at each step, so that late arrivals are not missed. */
export async function observeNodes(
  cluster: Cluster,
  nodes: Node[],
  drainable: Node[],
  readingSince: number,
): Promise<NodeSnapshot> {
  const { reader, workloads } = cluster;
  const [pods, budgets] = await Promise.all([
    listPods(cluster, nodes, drainable),
    drainable.length ? reader.list(BUDGETS, toBudget) : [],
  ]);
  const cacheOf = (kind = '') =>
    Object.hasOwn(workloads, kind) ? workloads[kind] : undefined;
  // An outage holds the task up by itself, but covers only the kinds that sleep.
  const unread = pods
    .flatMap(([, list]) => list)
    .filter(
      ({ isFinished, owner }) => !isFinished && owner?.kind !== 'DaemonSet',
    )
    .map(pod => cacheOf(workloadNameOf(pod)?.kind))
    .find(cache => cache && !cache.isSynced && !cache.isUnavailable);
  if (unread && !cluster.outage)
    throw new Error(
      `The ${unread.resource.kind} objects cannot be read, and one may exclude its pods. ${unread.error?.message ?? ''}`.trim(),
    );
  const byNamespace = groupByKey(budgets, ({ namespace }) => namespace);
  const budgetsIn = memoize(
    (namespace: string) => new SelectorIndex(byNamespace.get(namespace) ?? []),
  );
  return {
    nodes,
    podsByNode: new Map(pods),
    readMillis: Math.round(performance.now() - readingSince),
    sleep: observeSleepers(cluster),
    workloadOf: pod => {
      const name = workloadNameOf(pod);
      return name && cacheOf(name.kind)?.get(name);
    },
    budgetsOf: ({ namespace, labels }) =>
      sortBy(budgetsIn(namespace).match(labels), 'name'),
  };
}
