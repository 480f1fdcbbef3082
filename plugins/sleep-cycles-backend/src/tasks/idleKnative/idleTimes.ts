import {
  describeDuration,
  KnativeService,
  SECOND,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { keptUntil } from '../cleanup/scope';
import { PlanContext } from '../types';
import { Idleness } from './judgeIdleness';
import { StoredThreshold } from './thresholdOf';

/** What is remembered of an idle Service. */
export interface IdleNote extends StoredThreshold {
  /** It stands in for the annotation in a dry run. */
  since: number;
  generations: number;
  isRestarted?: boolean;
}

/** Since when a Service has been idle, and whether its annotation says so. */
export function idleSinceOf(
  { generations, idleSince, lastActiveAt }: Idleness,
  known: IdleNote | undefined,
  { config, now }: PlanContext,
): { since: number; isCurrent: boolean } {
  const hasWoken =
    known !== undefined &&
    (known.generations !== generations || known.since < lastActiveAt);
  const stamp = config.tasks.idleKnative.dryRun
    ? (known?.since ?? idleSince)
    : idleSince;
  // What we know of a wake-up outranks an older annotation, also while writing the new one fails.
  const isCurrent =
    stamp !== undefined &&
    !hasWoken &&
    (!known?.isRestarted || stamp >= known.since);
  const restartedAt =
    known?.isRestarted && !hasWoken && stamp !== undefined
      ? known.since
      : Math.max(now - (now % SECOND), lastActiveAt);
  return { since: isCurrent ? stamp : restartedAt, isCurrent };
}

/** When an idle Service is deleted. `rule` ends a sentence that says why. */
export function dueTimesOf(
  service: KnativeService,
  { since, shortenedAt = 0 }: IdleNote,
  {
    threshold,
    keptByOthersUntil = 0,
  }: { threshold: number; keptByOthersUntil?: number },
  { config, now }: PlanContext,
) {
  const settings = config.tasks.idleKnative;
  // However long the threshold still is, the configured one is notice enough.
  const endsAt = Math.max(since + threshold, shortenedAt + settings.threshold);
  const dueAtUnlessKept = Math.max(endsAt, keptByOthersUntil);
  const dueAt = Math.max(dueAtUnlessKept, keptUntil(service));
  const rule =
    endsAt > since + threshold
      ? `deleted ${describeDuration(settings.threshold)} after an annotation stopped holding it back.`
      : `deleted once it has been idle for ${describeDuration(threshold)}.`;
  const isPutOff = dueAt > Math.max(endsAt, now);
  return { dueAt, dueAtUnlessKept, isPutOff, rule };
}
