import { Explanation, Skip } from 'backstage-plugin-sleep-cycles-common';
import {
  controllerOf,
  describeDuration,
  KubernetesObject,
  MINUTE,
  TaskSettings,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { mapYielding } from '../../mapYielding';
import { entitiesOf } from '../../intent/entitiesOf';
import {
  EXCLUDED,
  isExcluded,
  isInScope,
  NamespaceLookup,
  toLabelled,
} from '../cleanup/scope';
import { Action, Plan, PlanContext, Report } from '../types';

export interface Snapshot {
  terminating?: KubernetesObject[];
  /** The namespaces whose pods could not be listed, each with the cause. */
  unread?: string[];
  namespaces: NamespaceLookup;
}

export interface Memory {
  /** The run that has had its pass. */
  slot?: number;
  /** The pods whose finalizers are in history already. */
  reported?: string[];
  /** What that pass found and is not gone yet, such as what the cap holds back. */
  pending?: Stuck[];
  unread?: string[];
}

type Stuck = Report & { uid: string };
type Settings = TaskSettings['terminatingPods'];
export type ForceDelete = Action & {
  uid: string;
  isStillStuck(live: KubernetesObject): boolean;
};

/** `deletionTimestamp` is the end of the grace period, not its start. */
function isOverdue(
  { metadata }: KubernetesObject,
  { stuckFor }: Settings,
  now: number,
): boolean {
  return now - Date.parse(metadata.deletionTimestamp ?? '') > stuckFor;
}

function reasonToSpare(
  pod: KubernetesObject,
  settings: Settings,
): Explanation | undefined {
  const { finalizers = [] } = pod.metadata;
  if (isExcluded(pod)) return EXCLUDED;
  if (finalizers.length) {
    return {
      reason: 'finalizer',
      message: `It is held by the finalizer ${finalizers.join(', ')}, which no delete overrides. See the controller behind it.`,
    };
  }
  if (
    controllerOf(pod)?.kind === 'StatefulSet' &&
    !settings.includeStatefulSets
  ) {
    return {
      reason: 'stateful-set',
      message:
        'Its replacement might run beside it, with the same identity. Set includeStatefulSets to accept that.',
    };
  }
  return undefined;
}

function describeUnread(unread: string[] = []): string | undefined {
  return unread.length
    ? `The last run could not list the pods of ${unread.join(', ')}.`
    : undefined;
}

export async function planTerminatingPods(
  { terminating, unread, namespaces }: Snapshot,
  context: PlanContext<Memory>,
): Promise<Plan<ForceDelete, Memory>> {
  const { config, memory = {}, now, run } = context;
  const settings = config.tasks.terminatingPods;
  const withActions = (pending: Stuck[]) => ({
    actions: pending.map((stuck): ForceDelete => ({
      ...stuck,
      effect: 'delete',
      isStillStuck: live =>
        isOverdue(live, settings, now) && !reasonToSpare(live, settings),
    })),
    changesAt: pending.length ? now + MINUTE : undefined,
  });
  if (!terminating) {
    // The run's slot is used up, so what it has found is kept until the obstacle has gone.
    if (context.obstacle)
      return { actions: [], skips: [], memory, isUnfinished: Boolean(run) };
    const isLive = settings.enabled && !settings.dryRun;
    const pending = (isLive ? (memory.pending ?? []) : []).filter(
      ({ target }) =>
        isInScope(target.namespace!, settings.namespaces, namespaces, config),
    );
    return {
      ...withActions(pending),
      skips: [],
      problem: isLive ? describeUnread(memory.unread) : undefined,
      memory: { ...memory, pending },
    };
  }

  const pending: Stuck[] = [];
  const skips: Skip[] = [];
  const reports: Report[] = [];
  const reported: string[] = [];
  const reportedBefore = new Set(memory.reported);
  await mapYielding(terminating, pod => {
    const { namespace = '', name, uid, deletionTimestamp } = pod.metadata;
    if (
      !isInScope(namespace, settings.namespaces, namespaces, config) ||
      !isOverdue(pod, settings, now)
    )
      return;
    const entityRefs = entitiesOf(
      [toLabelled(pod)],
      namespaces.get({ name: namespace }),
      context,
    ).map(({ ref }) => ref);
    const about = {
      type: 'force-delete',
      target: { kind: 'Pod', namespace, name },
      entityRefs,
    };
    const spared = reasonToSpare(pod, settings);
    if (spared) skips.push({ ...spared, target: about.target });
    if (spared?.reason === 'finalizer') {
      reported.push(uid);
      if (!reportedBefore.has(uid)) reports.push({ ...about, ...spared });
    }
    if (spared) return;
    pending.push({
      ...about,
      reason: 'stuck',
      message: `It is ${describeDuration(now - Date.parse(deletionTimestamp!))} past its deletion deadline.`,
      uid,
    });
  });
  return {
    ...withActions(pending),
    skips,
    reports,
    problem: describeUnread(unread),
    memory: { slot: run?.slot, reported, pending, unread },
  };
}
