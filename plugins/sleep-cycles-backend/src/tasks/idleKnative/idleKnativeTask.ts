import {
  CONDITIONAL_TTLS,
  KINDS,
  KNATIVE_SERVICES,
  RawService,
  RawWorkload,
  REVISIONS,
  ROUTES,
  SERVICE_LABEL,
  StaleError,
  toRevision,
  toRoute,
  toService,
  toWorkload,
  undefinedIfAbsent,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { memoize } from 'lodash';
import { Cluster } from '../../clusters/Cluster';
import { ClusterWriter } from '../ClusterWriter';
import { CHECK_CADENCE } from '../cleanup/checkTimes';
import { describeAbsence } from '../cleanup/deletions';
import { Keeps } from '../cleanup/Keeps';
import { toCachedTtl } from '../conditionalTtl/ConditionalTtl';
import { PlanContext, Task } from '../types';
import { IDLE_SINCE_MARK, judgeIdleness, keepOf } from './judgeIdleness';
import { NamespaceContents } from './NamespaceContents';
import {
  IdleAction,
  IdleMemory,
  IdleSnapshot,
  planIdleKnative,
} from './planIdleKnative';
import { groupByKey } from '../../groupByKey';

/** Reads only watch caches, so a pass costs the cluster nothing. */
async function observe(
  cluster: Cluster,
  { config, obstacle }: PlanContext,
): Promise<IdleSnapshot> {
  const nothing = {
    namespaces: cluster.namespaces,
    around: () => new NamespaceContents(),
    keepsIn: Keeps.byNamespace([], []),
  };
  if (!config.tasks.idleKnative.enabled || obstacle) return nothing;

  const services = await cluster.watch(KNATIVE_SERVICES, toService);
  if (!services.isSynced)
    return {
      ...nothing,
      absence: describeAbsence(services, 'Knative Serving'),
    };
  const [revisions, routes, ttls] = await Promise.all([
    cluster.watch(REVISIONS, toRevision),
    cluster.watch(ROUTES, toRoute),
    config.tasks.conditionalTtl.enabled
      ? cluster.watch(CONDITIONAL_TTLS, toCachedTtl)
      : undefined,
  ]);
  const unsynced = [revisions, routes, ttls, cluster.workloads.Deployment].find(
    cache => cache && !cache.isSynced && !cache.isAbsent,
  );
  if (unsynced)
    return {
      ...nothing,
      absence: describeAbsence(unsynced, 'Knative Serving'),
    };

  const byNamespace = <T extends { namespace: string }>(items: T[]) =>
    groupByKey(items, ({ namespace }) => namespace);
  const deployments = byNamespace(
    cluster.workloads.Deployment.values().filter(
      ({ labels }) => SERVICE_LABEL in labels,
    ),
  );
  const [revisionsIn, routesIn] = [
    byNamespace(revisions.values()),
    byNamespace(routes.values()),
  ];
  return {
    ...nothing,
    services: services.values(),
    keepsIn: Keeps.byNamespace(ttls?.values() ?? [], services.values()),
    around: memoize(
      namespace =>
        new NamespaceContents(
          deployments.get(namespace),
          revisionsIn.get(namespace),
          routesIn.get(namespace),
        ),
    ),
  };
}

async function deleteIfStillIdle(
  action: Extract<IdleAction, { generations: number }>,
  writer: ClusterWriter,
): Promise<void> {
  const { namespace, name, resourceVersion } = action.service.metadata;
  const { config, now } = action.context;
  const own = { namespace, labelSelector: `${SERVICE_LABEL}=${name}` };
  const [live, deployments, revisions = [], routes = [], keeps] =
    await Promise.all([
      writer.find<RawService>(KNATIVE_SERVICES, { namespace, name }),
      writer.reader.list(
        KINDS.Deployment,
        (raw: RawWorkload) => toWorkload(KINDS.Deployment, raw),
        own,
      ),
      writer.reader.list(REVISIONS, toRevision, own).catch(undefinedIfAbsent),
      writer.reader
        .list(ROUTES, toRoute, { namespace })
        .catch(undefinedIfAbsent),
      Keeps.read(writer.reader, namespace, config),
    ]);
  if (live?.metadata.resourceVersion !== resourceVersion)
    throw new StaleError();
  const service = toService(live);
  const idleness = judgeIdleness(
    service,
    new NamespaceContents(deployments, revisions, routes),
    config.tasks.idleKnative.clusterDefaultScaleToZero,
  );
  if (
    idleness.busy ||
    idleness.idleSince === undefined ||
    idleness.generations !== action.generations ||
    (keepOf(service, idleness, keeps)?.until ?? 0) > now
  )
    throw new StaleError();

  try {
    await writer.deleteAsRead(KNATIVE_SERVICES, live);
  } catch (error) {
    if (!(error instanceof StaleError))
      await writer.recordWarning(
        KNATIVE_SERVICES,
        live,
        'IdleServiceDeleteFailed',
        (error as Error).message,
      );
    throw error;
  }
  await writer.recordEvent(
    KNATIVE_SERVICES,
    live,
    action.type === 'delete' ? 'IdleServiceDeleted' : 'IdleServiceDeleting',
    action.message,
  );
}

export const idleKnativeTask: Task<IdleSnapshot, IdleAction, IdleMemory> = {
  name: 'idleKnative',
  cadence: () => CHECK_CADENCE,
  deletions: { resource: KNATIVE_SERVICES, listed: memory => memory.deletions },
  observe,
  plan: planIdleKnative,

  async apply(action, writer) {
    if (!('stamp' in action)) return deleteIfStillIdle(action, writer);
    const { service, stamp, message } = action;
    await writer.mergePatch(KNATIVE_SERVICES, service.metadata, {
      metadata: { annotations: { [IDLE_SINCE_MARK]: stamp } },
    });
    return writer.recordEvent(
      KNATIVE_SERVICES,
      service,
      stamp ? 'IdleServiceMarked' : 'IdleServiceReactivated',
      message,
    );
  },
};
