import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  controllerOf,
  KINDS,
  KNATIVE_SERVICES,
  KnativeService,
  Revision,
  REVISIONS,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { maxBy, sumBy } from 'lodash';
import { Keep } from '../cleanup/keepRules';
import { Keeps } from '../cleanup/Keeps';
import { EXCLUDED, isExcluded } from '../cleanup/scope';
import { NamespaceContents } from './NamespaceContents';

export const IDLE_SINCE_MARK = 'cleaner.vtex.io/idle-since';

export interface Idleness {
  /** Undefined if it is idle. */
  busy?: Explanation;
  /** Its annotation, unless a Revision has woken since. */
  idleSince?: number;
  lastActiveAt: number;
  /** Moves with every scaling, so it shows a wake-up that nobody saw. */
  generations: number;
  deployments: Workload[];
  revisions: Revision[];
}

/** The one rule for both the plan and the check just before a delete. */
export function judgeIdleness(
  service: KnativeService,
  around: NamespaceContents,
  defaultsToZero: boolean,
): Idleness {
  const { annotations } = service.metadata;
  const { deployments, revisions, otherRoute } = around.of(service.metadata);
  const controller = controllerOf(service);
  let busy: Explanation | undefined;
  if (isExcluded(service)) {
    busy = EXCLUDED;
  } else if (controller) {
    busy = {
      reason: 'controller-owned',
      message: `${controller.kind} ${controller.name} controls it, and would create it again.`,
    };
  } else if (
    (service.minScale ?? (defaultsToZero ? '0' : undefined))?.trim() !== '0'
  ) {
    busy = {
      reason: 'min-scale',
      message:
        'Its min-scale is not "0". For one with none, see clusterDefaultScaleToZero.',
    };
  } else if (deployments.length === 0) {
    busy = {
      reason: 'no-deployment',
      message: 'It has no Deployment, so nothing shows that it is idle.',
    };
  } else if (
    deployments.some(({ replicas, pods }) => replicas + pods > 0) ||
    revisions.some(({ isActive }) => isActive)
  ) {
    busy = { reason: 'running', message: 'It is running.' };
  } else if (otherRoute) {
    busy = {
      reason: 'routed',
      message: `The Route ${otherRoute} points at it.`,
    };
  }

  const lastActiveAt = Math.max(
    0,
    ...revisions.map(({ changedAt }) => changedAt),
  );
  const stamp = /^\d{4}-\d\d-\d\dT/.test(annotations[IDLE_SINCE_MARK] ?? '')
    ? Date.parse(annotations[IDLE_SINCE_MARK])
    : NaN;
  return {
    busy,
    deployments,
    revisions,
    lastActiveAt,
    generations: sumBy(deployments, 'generation'),
    idleSince: stamp >= lastActiveAt ? stamp : undefined,
  };
}

/** The longest keep of another object that covers the Service, or what would go with it. */
export function keepOf(
  { metadata }: KnativeService,
  { deployments, revisions }: Idleness,
  keeps: Keeps,
): Keep | undefined {
  const covering = [
    ...keeps.of(KNATIVE_SERVICES, metadata),
    ...revisions.flatMap(revision => keeps.of(REVISIONS, revision)),
    ...deployments.flatMap(workload => keeps.of(KINDS.Deployment, workload)),
  ];
  return maxBy(
    covering.filter(({ by }) => by !== `Service ${metadata.name}`),
    'until',
  );
}
