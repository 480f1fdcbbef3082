import { Skip } from 'backstage-plugin-sleep-cycles-common';
import { isEmpty, isMatch } from 'lodash';
import { nextCheckAt } from '../cleanup/checkTimes';
import { describeDeletion } from '../cleanup/deletions';
import { EXCLUDED, isExcluded, keptUntil } from '../cleanup/scope';
import { Plan, Report } from '../types';
import { expiryOf, ourFinalizers, readyOf } from './ConditionalTtl';
import { describeFinding } from './describeFinding';
import { TtlSnapshot } from './observeTtls';
import { planCleanup } from './planCleanup';
import { Finding, TtlAction, TtlContext, TtlMemory } from './types';

const NAMED = 20;

function describeTakes({ takes, leaves = [], release }: Finding): string {
  const names = takes
    .slice(0, NAMED)
    .map(({ kind, name }) => `${kind} ${name}`);
  const list = [
    ...(release ? [`Helm release ${release}`] : []),
    ...names,
    ...(takes.length > NAMED ? [`${takes.length - NAMED} more`] : []),
  ];
  const taken = list.length
    ? `It takes with it ${list.join(', ')}.`
    : 'It takes nothing with it.';
  return leaves.length
    ? `${taken} It leaves what is kept or excluded: ${leaves.join(', ')}.`
    : taken;
}

export function planTtls(
  snapshot: TtlSnapshot,
  context: TtlContext,
): Plan<TtlAction, TtlMemory> {
  const { absence, ttls } = snapshot;
  const memory: TtlMemory = { findings: {}, cleanups: {}, deletions: [] };
  if (!ttls) {
    const before = context.memory ?? memory;
    return {
      actions: [],
      skips: absence ? [absence] : [],
      notice: absence?.message,
      changesAt: context.now,
      // What is due stays listed, so that its owners can still keep it.
      memory: {
        ...memory,
        cleanups: before.cleanups,
        deletions: context.config.tasks.conditionalTtl.enabled
          ? before.deletions
          : [],
      },
    };
  }

  const actions: TtlAction[] = [];
  const skips: Skip[] = [];
  const reports: Report[] = [];
  for (const ttl of ttls) {
    const { uid, namespace, name, generation, deletionTimestamp } =
      ttl.metadata;
    const target = { kind: 'ConditionalTTL', namespace, name };
    const hasFinalizers = ourFinalizers(ttl).length > 0;
    const begun = context.memory?.cleanups[uid];
    const { finding, isOutdated, costs, error } = snapshot.readings[uid] ?? {};
    const unread: Skip = {
      reason: 'reading',
      message: error
        ? `Its targets cannot be read: ${error}.`
        : 'Its targets are being read.',
      target,
    };
    if (deletionTimestamp) {
      if (!hasFinalizers) continue;
      if (!begun && !costs) {
        skips.push(unread);
        continue;
      }
      const { cleanup, steps } = planCleanup(
        begun ?? { entityRefs: [], costs },
        { ttl, target, context },
        Boolean(snapshot.namespaces.get({ name: namespace })?.isDeleting),
      );
      memory.cleanups[uid] = cleanup;
      for (const { action, skip, report } of steps) {
        actions.push(action);
        if (skip) skips.push(skip);
        if (report) reports.push(report);
      }
      continue;
    }

    const about = {
      ttl,
      target,
      context,
      entityRefs: finding?.entityRefs ?? [],
    };
    const isMet = !isOutdated && finding?.ready.reason === 'Terminating';
    // Left by a crash. They would turn a deletion by hand, which cancels, into a cleanup.
    if (hasFinalizers && !isMet && !isOutdated) {
      actions.push({
        ...about,
        type: 'withdraw',
        step: 'withdraw',
        effect: 'restore',
        isUpkeep: true,
        reason: 'not-due',
        message: 'Remove the finalizers.',
      });
    }
    if (isExcluded(ttl)) skips.push({ ...EXCLUDED, target });
    if (isOutdated || error) skips.push(unread);
    if (!finding) continue;

    const { ready, conditions, takes, isCovered, dueAt = Infinity } = finding;
    const why = { reason: ready.reason, message: describeFinding(finding) };
    memory.findings[uid] = finding;
    memory.deletions.push(
      describeDeletion(ttl, {
        ...about,
        ...why,
        dueAt: isOutdated ? Math.max(expiryOf(ttl), keptUntil(ttl)) : dueAt,
        dueAtUnlessKept: isCovered ? dueAt : expiryOf(ttl),
        isCovered,
        conditions,
        evaluatedAt: finding.evaluatedAt,
        takes: takes.slice(0, NAMED),
      }),
    );
    if (isOutdated) continue;
    if (isMet) {
      const message = `${why.message} ${describeTakes(finding)}`;
      actions.push({
        ...about,
        ...why,
        message,
        type: 'expire',
        step: 'expire',
        effect: 'delete',
        deletions: Math.max(1, takes.length),
      });
      continue;
    }
    if (ready.reason !== 'NotExpired') skips.push({ ...why, target });
    if (
      !hasFinalizers &&
      !isMatch(readyOf(ttl) ?? {}, { ...ready, observedGeneration: generation })
    ) {
      actions.push({
        ...about,
        ...why,
        type: 'update-status',
        step: 'status',
        effect: 'change',
        isUpkeep: true,
        ready,
      });
    }
  }
  const isBusy =
    !isEmpty(memory.cleanups) ||
    Object.values(snapshot.readings).some(
      ({ finding, isOutdated }) =>
        isOutdated || (finding?.nextLookAt ?? Infinity) <= context.now,
    );
  // A sink may be slow, so it comes last.
  return {
    actions: actions.sort(
      (a, b) =>
        Number(a.type === 'send-event') - Number(b.type === 'send-event'),
    ),
    skips,
    reports,
    memory,
    changesAt: isBusy ? context.now : nextCheckAt(ttls.length, context.now),
  };
}
