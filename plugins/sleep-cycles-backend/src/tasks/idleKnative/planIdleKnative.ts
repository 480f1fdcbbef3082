import { Explanation, Skip } from 'backstage-plugin-sleep-cycles-common';
import {
  KnativeService,
  toSecondsTimestamp,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { entitiesOf } from '../../intent/entitiesOf';
import { mapYielding } from '../../mapYielding';
import { nextCheckAt } from '../cleanup/checkTimes';
import { describeDeletion, StoredDeletion } from '../cleanup/deletions';
import { Keeps } from '../cleanup/Keeps';
import {
  describeHold,
  isInScope,
  NamespaceLookup,
  toLabelled,
} from '../cleanup/scope';
import { Action, Plan, PlanContext } from '../types';
import { dueTimesOf, IdleNote, idleSinceOf } from './idleTimes';
import { IDLE_SINCE_MARK, judgeIdleness, keepOf } from './judgeIdleness';
import { NamespaceContents } from './NamespaceContents';
import { thresholdOf } from './thresholdOf';

export interface IdleSnapshot {
  /** Undefined while they cannot be listed, and `absence` says why. */
  services?: KnativeService[];
  absence?: Explanation;
  around(namespace: string): NamespaceContents;
  keepsIn(namespace: string): Keeps;
  namespaces: NamespaceLookup;
}

export interface IdleMemory {
  /** By UID. */
  idle: Record<string, IdleNote>;
  deletions: StoredDeletion[];
}

export type IdleAction = Action & { service: KnativeService } & (
    { stamp: string | null } | { generations: number; context: PlanContext }
  );

/** For a Service whose annotation no longer holds, but is still on it. */
const STARTS_OVER = { since: 0, generations: -1 };

function describeRelease({ metadata }: KnativeService): string {
  const release = metadata.annotations['meta.helm.sh/release-name'];
  return release
    ? ` The rest of Helm release ${release} stays; a ConditionalTTL can uninstall it.`
    : '';
}

/** The request names the version that was planned for, so its finalizers tell whether it goes at once. */
function describeDelete(service: KnativeService, since: number) {
  const isHeld = Boolean(service.metadata.finalizers?.length);
  const hold = isHeld
    ? ` It is not gone while it ${describeHold(service)}.`
    : '';
  return {
    type: isHeld ? 'start-delete' : 'delete',
    reason: 'idle' as const,
    message: `It has been idle since ${toSecondsTimestamp(since)}.${hold}${describeRelease(service)}`,
  };
}

export async function planIdleKnative(
  snapshot: IdleSnapshot,
  context: PlanContext<IdleMemory>,
): Promise<Plan<IdleAction, IdleMemory>> {
  const { config, now } = context;
  const settings = config.tasks.idleKnative;
  const before = context.memory ?? { idle: {}, deletions: [] };
  if (!snapshot.services) {
    const { absence } = snapshot;
    return {
      actions: [],
      skips: absence ? [absence] : [],
      notice: absence?.message,
      changesAt: now,
      // What is due stays listed, so that its owners can still keep it.
      memory: settings.enabled ? before : { idle: {}, deletions: [] },
    };
  }

  const actions: IdleAction[] = [];
  const skips: Skip[] = [];
  const memory: IdleMemory = { idle: {}, deletions: [] };
  await mapYielding(snapshot.services, service => {
    const { namespace, name, uid, annotations, deletionTimestamp } =
      service.metadata;
    if (
      !isInScope(namespace, settings.namespaces, snapshot.namespaces, config)
    ) {
      // Its annotation may not be touched here, so this makes it start over once the exclusion is lifted.
      if (
        IDLE_SINCE_MARK in annotations &&
        snapshot.namespaces.get({ name: namespace })?.isNeverCleaned
      )
        memory.idle[uid] = STARTS_OVER;
      return;
    }
    const target = { kind: 'Service', namespace, name };
    if (deletionTimestamp) {
      skips.push({
        reason: 'finalizer',
        message: `Its deletion has begun, and it ${describeHold(service)}.`,
        target,
      });
      return;
    }
    const idleness = judgeIdleness(
      service,
      snapshot.around(namespace),
      settings.clusterDefaultScaleToZero,
    );
    const { busy, generations, deployments } = idleness;
    const entities = entitiesOf(
      [
        toLabelled(service),
        { namespace, labels: service.templateLabels },
        ...deployments,
      ],
      snapshot.namespaces.get({ name: namespace }),
      context,
    );
    const about = {
      service,
      target,
      entityRefs: entities.map(({ ref }) => ref),
    };

    if (busy) {
      if (busy.reason !== 'running')
        skips.push({ ...busy, target: about.target });
      if (!(IDLE_SINCE_MARK in annotations)) return;
      memory.idle[uid] = STARTS_OVER;
      actions.push({
        ...about,
        ...busy,
        type: 'unmark',
        effect: 'change',
        isUpkeep: true,
        stamp: null,
      });
      return;
    }

    const known = before.idle[uid];
    const { since, isCurrent } = idleSinceOf(idleness, known, context);
    const { threshold, stored } = thresholdOf(
      entities,
      snapshot.namespaces.get({ name: namespace }),
      known,
      context,
    );
    memory.idle[uid] = {
      ...stored,
      since,
      generations,
      // A dry run leaves the old annotation in place.
      isRestarted:
        !isCurrent || (settings.dryRun && known?.isRestarted) || undefined,
    };
    if (!isCurrent) {
      actions.push({
        ...about,
        type: 'mark',
        effect: 'change',
        isUpkeep: true,
        reason: 'idle',
        message: 'It has gone idle.',
        stamp: toSecondsTimestamp(since),
      });
    }

    if (typeof threshold !== 'number') {
      skips.push({ ...threshold, target: about.target });
      return;
    }
    const keep = keepOf(service, idleness, snapshot.keepsIn(namespace));
    const keeper = keep && keep.until > now ? `It is kept by ${keep.by}. ` : '';
    if (keeper) skips.push({ reason: 'kept', message: keeper.trim(), target });
    const { dueAt, dueAtUnlessKept, isPutOff, rule } = dueTimesOf(
      service,
      memory.idle[uid],
      { threshold, keptByOthersUntil: keep?.until },
      context,
    );
    memory.deletions.push(
      describeDeletion(service, {
        ...about,
        reason: 'idle',
        message: isPutOff
          ? `${keeper}If it were not kept, it would be ${rule}`
          : `${keeper}It is ${rule}${describeRelease(service)}`,
        dueAt,
        dueAtUnlessKept,
      }),
    );
    if (dueAt <= now && isCurrent) {
      actions.push({
        ...about,
        ...describeDelete(service, since),
        effect: 'delete',
        generations,
        context,
      });
    }
  });
  const changesAt = nextCheckAt(snapshot.services.length, now);
  return { actions, skips, memory, changesAt };
}
