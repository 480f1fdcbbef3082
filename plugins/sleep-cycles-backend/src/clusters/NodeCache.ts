import { SleeperNodes } from 'backstage-plugin-sleep-cycles-node';
import {
  Node,
  NODES,
  parseQuantity,
  Placement,
  Pod,
  PODS,
  RawNode,
  RawPod,
  toNode,
  toPod,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { once, pick } from 'lodash';
import { isNodeOf } from './sleeperNodes';
import { groupByKey } from '../groupByKey';
import { WatchCache } from './WatchCache';

export interface NodeSummary extends Pick<
  Node,
  'name' | 'labels' | 'providerID'
> {
  cpu: number;
}

function toSummary(raw: RawNode): NodeSummary {
  return {
    ...pick(toNode(raw), ['name', 'labels', 'providerID']),
    cpu: parseQuantity(raw.status?.capacity?.cpu),
  };
}

/** A pod that needs a node, which a DaemonSet's, a static or a finished one does not. */
export interface Occupant extends Pick<Pod, 'namespace' | 'name' | 'owner'> {
  nodeName: string;
  /** Set while the scheduler finds no node for it. */
  unscheduled?: Placement;
  /** Likewise: which revision of its owner's template it is from. */
  revision?: string;
}

const REVISION_LABELS = [
  'pod-template-hash',
  'controller-revision-hash',
  'rollouts-pod-template-hash',
];

export function toOccupant(raw: RawPod): Occupant | undefined {
  const { namespace, name, labels, owner, isMirror, isFinished, placement } =
    toPod(raw);
  if (isMirror || isFinished || owner?.kind === 'DaemonSet') return undefined;
  // GKE spreads these over all nodes, and nobody can pin them to one pool.
  if (namespace === 'kube-system' && owner?.name === 'konnectivity-agent')
    return undefined;
  const isUnschedulable = raw.status?.conditions?.some(
    ({ type, reason }) => type === 'PodScheduled' && reason === 'Unschedulable',
  );
  return {
    ...{ namespace, name, owner, nodeName: raw.spec?.nodeName ?? '' },
    unscheduled: isUnschedulable ? (placement ?? {}) : undefined,
    revision: isUnschedulable
      ? REVISION_LABELS.map(key => labels[key]).find(Boolean)
      : undefined,
  };
}

/** What made a pod, or else the pod. */
export function ownerOf({ namespace, name, owner }: Occupant) {
  return { kind: 'Pod', name, ...owner, namespace };
}

const OPTIONS = { isOptional: true, ignoresUnchanged: true };

/** The nodes and, where a cloud sleeper may run some, their pods. */
export class NodeCache {
  readonly nodes = new WatchCache(
    // A copy, since a cluster finds a task's cache by the identity of its resource.
    { ...NODES },
    toSummary,
    OPTIONS,
  );
  readonly pods = new WatchCache({ ...PODS }, toOccupant, OPTIONS);

  /** What they hold now. The work is put off until a sleeper asks. */
  snapshot() {
    const { nodes, pods } = this;
    const doubtOf = ({
      isSynced,
      error,
      resource,
    }: typeof nodes | typeof pods) =>
      isSynced
        ? undefined
        : `The cluster's ${resource.plural} cannot be read${error ? `: ${error.message}` : ' yet'}`;
    const [nodeDoubt, podDoubt] = [nodes, pods].map(doubtOf);
    const all = once(() => nodes.values());
    const byNode = once(() =>
      groupByKey(
        pods.values().filter(pod => pod !== undefined),
        ({ nodeName }) => nodeName,
      ),
    );
    return {
      /** The pods on a sleeper's nodes, or why they are not known. */
      occupantsOf(of: SleeperNodes): Occupant[] | { doubt: string } {
        const own = all().filter(node => isNodeOf(of, node));
        const doubt = nodeDoubt ?? podDoubt;
        return doubt
          ? { doubt }
          : own.flatMap(({ name }) => byNode().get(name) ?? []);
      },
      unscheduled: () =>
        (byNode().get('') ?? []).filter(({ unscheduled }) => unscheduled),
    };
  }
}

export type NodeOccupancy = ReturnType<NodeCache['snapshot']>;
