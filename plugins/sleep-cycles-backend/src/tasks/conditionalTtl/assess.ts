import {
  ConditionResult,
  Reason,
  Target,
} from 'backstage-plugin-sleep-cycles-common';
import {
  CONDITIONAL_TTLS,
  MINUTE,
  parseDuration,
  toSecondsTimestamp,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { maxBy } from 'lodash';
import { evaluateConditions } from '../../cel/evaluateConditions';
import { variablesIn } from '../../cel/tokens';
import { Release } from '../../helm/Release';
import { END_OF_TIME } from '../cleanup/deletions';
import { Keeps } from '../cleanup/Keeps';
import { keptUntil } from '../cleanup/scope';
import {
  ConditionalTtl,
  MAX_TARGETS,
  ReadyCondition,
  releaseOf,
} from './ConditionalTtl';
import { findSparedLive, takesOf } from './takesOf';
import {
  OutOfBoundsError,
  TargetResolver,
  ResolvedTarget,
} from './TargetResolver';

export interface Assessment {
  ready: ReadyCondition;
  /** Infinite if it is kept for good, or cannot be read. */
  dueAt: number;
  /** Whether that time is the end of another object's keep. */
  isCovered?: boolean;
  /** When to look again if the object itself does not change. */
  nextLookAt: number;
  conditions: ConditionResult[];
  /** What its cleanup would delete now. */
  takes: Target[];
  /** What it would leave, as kept or excluded. */
  leaves: string[];
  targets: ResolvedTarget[];
  release?: Release;
  isReleaseKept?: boolean;
}

const DEFAULT_RETRY = MINUTE;
// Also keeps the results on the tab fresh before the expiry.
const SLOW_RETRY = 5 * MINUTE;
const MAX_CONDITIONS = 50;

function namesOf({
  spec: { targets = [], conditions = [] } = {},
}: ConditionalTtl): string[] {
  if (targets.length > MAX_TARGETS || conditions.length > MAX_CONDITIONS) {
    throw new Error(
      `The limits are ${MAX_TARGETS} targets and ${MAX_CONDITIONS} conditions`,
    );
  }
  const names = conditions.length
    ? targets
        .filter(target => target.includeWhenEvaluating)
        .map(({ name }) => name)
    : [];
  const invalid = names.find(
    (name, index) =>
      !/^[a-z_]\w*$/i.test(name) ||
      name === 'time' ||
      names.indexOf(name) !== index,
  );
  if (invalid !== undefined)
    throw new Error(
      `The target name "${invalid}" must be a CEL identifier other than time, and be used once`,
    );
  return names;
}

/** Reads a ConditionalTTL's targets and runs its conditions. A permanent problem is reported before the expiry. */
export async function assess(
  ttl: ConditionalTtl,
  resolver: TargetResolver,
  keeps: Keeps,
  now: number,
): Promise<Assessment> {
  const { spec = {}, metadata } = ttl;
  const { conditions: expressions = [] } = spec;
  const found: Omit<Assessment, 'ready' | 'nextLookAt'> = {
    dueAt: Infinity,
    conditions: [],
    takes: [],
    leaves: [],
    targets: [],
  };
  const refuse = (
    reason: Reason,
    { message }: { message: string },
    nextLookAt = Infinity,
  ): Assessment => ({
    ...found,
    ready: { status: 'False', reason, message },
    nextLookAt,
  });

  let period: number;
  try {
    found.dueAt = Math.max(
      Date.parse(metadata.creationTimestamp) + parseDuration(spec.ttl ?? ''),
      keptUntil(ttl),
    );
    period = spec.retry?.period
      ? parseDuration(spec.retry.period)
      : DEFAULT_RETRY;
  } catch (error) {
    return refuse('InvalidDuration', error as Error);
  }
  const keep = maxBy(
    keeps
      .of(CONDITIONAL_TTLS, metadata)
      .filter(({ until }) => until > Math.max(found.dueAt, now)),
    'until',
  );
  if (keep) [found.dueAt, found.isCovered] = [keep.until, true];
  let names: string[];
  try {
    names = namesOf(ttl);
  } catch (error) {
    return refuse('ConditionEnvironmentError', error as Error);
  }

  const compiled = await evaluateConditions(expressions, names);
  found.conditions = compiled.results;
  // A busy process can run out of time on any condition. The targets are still read, as they say whose it is.
  if (compiled.fault && !compiled.fault.isOverBudget)
    return refuse(compiled.fault.reason, compiled.fault);

  const isExpired = now >= found.dueAt;
  const retryAt = now + Math.min(period, DEFAULT_RETRY);
  const message =
    found.dueAt >= END_OF_TIME
      ? 'It is kept for good'
      : `It expires at ${toSecondsTimestamp(found.dueAt)}`;
  const notExpired = (): Assessment => ({
    ...found,
    ready: {
      status: 'Unknown',
      reason: 'NotExpired',
      message: keep ? `It is kept by ${keep.by}` : message,
    },
    nextLookAt: Math.min(found.dueAt, now + SLOW_RETRY),
  });
  try {
    for (const target of spec.targets ?? [])
      found.targets.push(await resolver.resolve(target));
    if (spec.cloudEventSink) resolver.sink(spec.cloudEventSink);
    const release = releaseOf(ttl);
    found.release = release ? await resolver.release(release) : undefined;
  } catch (error) {
    const isLasting = error instanceof OutOfBoundsError;
    return isExpired || isLasting
      ? refuse(
          'TargetResolveError',
          error as Error,
          isLasting ? now + SLOW_RETRY : retryAt,
        )
      : notExpired();
  }
  Object.assign(found, takesOf(found, keeps, metadata.namespace, now));

  const included = found.targets.filter(
    target => target.spec.includeWhenEvaluating,
  );
  const values = Object.fromEntries(
    included.map(target => [target.spec.name, target.state]),
  );
  const { results, fault } = await evaluateConditions(expressions, names, {
    values,
    now,
  });
  found.conditions = results;
  if (!isExpired) return notExpired();

  const met: Assessment = {
    ...found,
    ready: {
      status: 'True',
      reason: 'Terminating',
      message: 'It has expired, and every condition is true',
    },
    // Thousands may wait in a dry run or behind the cap, and each is judged again just before it goes.
    nextLookAt: now + Math.max(period, SLOW_RETRY),
  };
  const unmet = results.findIndex(({ isMet }) => isMet === false);
  const goneIn = (expression = '') =>
    included.find(
      ({ state, spec: { name } }) =>
        state === null && variablesIn(expression).includes(name),
    );
  const gone = goneIn(results.find(({ error }) => error)?.expression);
  if (
    fault?.reason === 'ConditionEvaluationError' &&
    gone &&
    !fault.isOverBudget
  ) {
    // With nothing left to delete, a condition on what is gone protects nothing.
    const isSpent =
      gone.spec.delete &&
      found.takes.length === 0 &&
      !found.release &&
      unmet < 0 &&
      // The error has kept the later conditions from running.
      (
        await evaluateConditions(
          expressions.filter(expression => !goneIn(expression)?.spec.delete),
          names,
          { values, now },
        )
      ).results.every(({ isMet }) => isMet);
    if (isSpent)
      return {
        ...met,
        ready: {
          ...met.ready,
          message: 'It has expired, and its targets are gone already',
        },
      };
    return refuse(
      'TargetResolveError',
      {
        message: `Target ${gone.spec.name} is gone, and a condition needs it. Write "${gone.spec.name} == null || …" to go on without it`,
      },
      now + period,
    );
  }
  if (fault)
    return refuse(
      fault.reason,
      fault,
      fault.reason === 'ConditionEvaluationError'
        ? now + Math.max(period, fault.isOverBudget ? SLOW_RETRY : 0)
        : Infinity,
    );
  const wait = (what: string, nextLookAt: number): Assessment => ({
    ...met,
    ready: { status: 'True', reason: 'WaitingForConditions', message: what },
    nextLookAt,
  });
  if (unmet >= 0) return wait(`Condition ${unmet} is false`, now + period);
  if (found.release?.isBeingDeployed(now))
    return wait(
      `It has expired, and waits for Helm to finish deploying release ${found.release.name}`,
      retryAt,
    );
  // That takes a request for each object, so it is left until now.
  try {
    const sparedLive = await findSparedLive(found, resolver, now);
    return {
      ...met,
      ...takesOf(found, keeps, metadata.namespace, now, sparedLive),
    };
  } catch (error) {
    return refuse('TargetResolveError', error as Error, retryAt);
  }
}
