import {
  Node,
  NODES,
  RawNode,
  RefusalError,
  StaleError,
  toNode,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Cluster } from '../../clusters/Cluster';
import { ClusterWriter } from '../ClusterWriter';
import { applyNodeAction } from '../nodes/nodeActions';
import { listNodes, observeNodes } from '../nodes/observeNodes';
import { throwIfExpired } from '../throwIfExpired';
import { Task } from '../types';
import { planKill } from './planKill';
import { Pool } from './Pool';
import { MACHINE_NOT_READ, reasonNotToKill, reasonToWait } from './startKills';
import {
  Kill,
  KillAction,
  KillContext,
  KillMemory,
  KillSnapshot,
  MachineView,
} from './types';

async function viewMachine(
  { cloud }: Cluster,
  { providerID }: Node,
  kill?: Kill,
): Promise<MachineView> {
  const deletion =
    kill?.operation === undefined
      ? undefined
      : {
          machineId: kill.machineId,
          requestId: kill.requestId,
          receipt: kill.operation || undefined,
        };
  try {
    const machine = await cloud.getMachine(providerID, deletion);
    return { id: machine?.id, isDeleting: machine?.isDeleting };
  } catch (error) {
    const { message } = error as Error;
    return deletion && error instanceof RefusalError
      ? { failure: message }
      : { error: message || 'The machine provider failed.' };
  }
}

/** A permission may have been taken away since the start, and no node is to be drained for nothing. */
async function viewMachineToKill(
  cluster: Cluster,
  node: Node,
): Promise<MachineView> {
  const view = await viewMachine(cluster, node);
  return view.id ? { ...view, denial: await checkCloud(cluster, node) } : view;
}

/** Tries the credential on a real machine at the start, so that it does not first fail hours later. */
async function checkCloud(
  cluster: Cluster,
  node: Node | undefined,
): Promise<string | undefined> {
  try {
    await cluster.cloud.checkAccess(node?.providerID);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

const checked = new WeakSet<Cluster>();

async function observe(
  cluster: Cluster,
  context: KillContext,
): Promise<KillSnapshot> {
  const { enabled } = context.config.tasks.kill;
  const kills = context.memory?.kills ?? {};
  const readingSince = performance.now();
  const nodes = await listNodes(cluster, enabled);
  const pool = new Pool(nodes, context);
  const isKnownCloud = (node: Node) => cluster.cloud.handles(node.providerID);

  const cloudError =
    enabled && !checked.has(cluster)
      ? await checkCloud(cluster, pool.candidates.find(isKnownCloud))
      : undefined;
  if (!cloudError) checked.add(cluster);

  const underWay = nodes.filter(
    ({ name, uid }) =>
      kills[name]?.uid === uid && kills[name].phase !== 'recovering',
  );
  const killing = Object.keys(kills);
  // Room that this very plan frees is used by the next one.
  const next =
    context.obstacle || cloudError
      ? []
      : pool
          .due()
          .filter(
            node =>
              isKnownCloud(node) && !reasonToWait(node, killing, pool, context),
          );
  const machines = new Map<string, MachineView>();
  for (const node of underWay.filter(
    ({ name }) => kills[name].phase === 'deleting',
  )) {
    machines.set(node.name, await viewMachine(cluster, node, kills[node.name]));
  }
  const readPods = () =>
    observeNodes(cluster, nodes, [...underWay, ...next], readingSince);
  const snapshot = {
    ...(await readPods()),
    machines,
    isKnownCloud,
    cloudError,
  };
  // Hundreds may be due and each look takes several calls to the cloud, so only those that would start are looked up.
  for (const node of next) {
    const skip = () => reasonNotToKill(node, killing, snapshot, pool, context);
    if (skip() !== MACHINE_NOT_READ) continue;
    machines.set(node.name, await viewMachineToKill(cluster, node));
    if (!skip()) killing.push(node.name);
  }
  // That may have taken minutes, and a machine is deleted only on a fresh list of its pods.
  return underWay.length > 0 && next.some(({ name }) => machines.has(name))
    ? { ...snapshot, ...(await readPods()) }
    : snapshot;
}

/** Not every cloud can pin a deletion to one machine, so both the Node and the machine are read again just before. */
async function deleteMachine(
  action: Extract<KillAction, { kill: Kill }>,
  writer: ClusterWriter,
): Promise<string> {
  const { name, killTimeText } = action.node;
  const { uid, bootId, providerID, machineId, requestId } = action.kill;
  const raw = await writer.find<RawNode>(NODES, { name });
  const live = raw && toNode(raw);
  const { cloud } = writer;
  const isSameNode =
    live?.uid === uid &&
    live.bootId === bootId &&
    live.isCordonOurs &&
    live.killTimeText === killTimeText &&
    !live.isExcluded;
  if (!isSameNode || (await cloud.getMachine(providerID))?.id !== machineId)
    throw new StaleError();
  throwIfExpired(action, writer.clock);
  return (
    (await cloud.deleteMachine(providerID, { machineId, requestId })) || ''
  );
}

export const killTask: Task<KillSnapshot, KillAction, KillMemory> = {
  name: 'kill',
  cadence: ({ config }) => ({ interval: config.tasks.kill.interval }),
  observe,
  plan: planKill,

  async apply(action, writer) {
    if ('kill' in action) {
      const { name } = action.target;
      const operation = await deleteMachine(action, writer);
      return memory =>
        memory.kills[name]
          ? {
              ...memory,
              kills: {
                ...memory.kills,
                [name]: { ...memory.kills[name], operation },
              },
            }
          : memory;
    }
    if ('deadNode' in action) {
      const { uid, resourceVersion } = action.deadNode;
      return writer.delete(NODES, action.deadNode, { uid, resourceVersion });
    }
    return applyNodeAction(action, writer);
  },
};
