import { compact } from 'lodash';

/** A wake that a visit began. It is stored. */
export interface Visit {
  since: number;
  /** The latest visit while it was waking. */
  at: number;
  readyAt?: number;
  /** How long the last finished wake took. */
  took?: number;
}

/** The latest unbroken stretch of requests. Both are absent for a scope that is measured, and has had none. It is stored. */
export interface Stretch {
  since?: number;
  at?: number;
  /** Its series has gone, so nothing is known of the time after it. */
  isUnmeasured?: boolean;
}

/** A time of which the activity source has no measurements at all. It is stored. */
export interface Gap {
  since: number;
  until: number;
}

/** What is known of visits and traffic on one cluster, by `useKeyOf`. */
export interface Use {
  visits: Record<string, Visit | undefined>;
  /** Absent with no activity source. */
  stretches?: Record<string, Stretch | undefined>;
  /** Why the stretches cannot be trusted now. */
  doubt?: string;
  /** The latest. Anything may have been used until its end. */
  gap?: Gap;
  /** Why the last week, which tells probes from use, could not be read. */
  weekProblem?: string;
  /** With a shorter `idleAfter`, what is in constant use would sleep between two readings. */
  shortestIdleAfter?: number;
  /** Changes whenever any of that does. */
  revision: string;
}

/** A time for which use keeps something awake that its schedule has asleep. */
export interface Hold {
  type: 'visit' | 'use' | 'unmeasured';
  since: number;
  until: number;
}

export interface HoldOptions {
  /** The entity's in its namespace, and then that of the whole namespace. */
  keys: string[];
  /** Those of its dependants, a visit to which wakes it too. */
  dependantKeys(): string[];
  /** If not, only a visit can hold it, since traffic and doubt wake nothing. */
  isRunning(): boolean;
  idleAfter: number;
  maxPostpone: number;
  now: number;
}

export const useKeyOf = (namespace: string, entityRef = '') =>
  `${namespace} ${entityRef}`;

export function scopeOfUseKey(key: string) {
  const [namespace, entityRef] = key.split(' ');
  return { namespace, entityRef };
}

export function lastUseOf(
  visit: Visit,
  stretch: Stretch | undefined,
  idleAfter: number,
) {
  // Traffic of a later day does not bring an old visit back.
  const hasGoneOn = (stretch?.since ?? Infinity) <= visit.at + idleAfter;
  return Math.max(visit.at, hasGoneOn ? stretch!.at! : 0);
}

/** Until when something may be in use without the stretches showing it. */
export function doubtEndOf({ doubt, gap }: Use, idleAfter: number): number {
  return doubt ? Infinity : (gap?.until ?? -Infinity) + idleAfter;
}

function visitHoldsOf(
  key: string,
  use: Use,
  { idleAfter, isRunning, maxPostpone, now }: HoldOptions,
): Hold[] {
  const { visits, stretches } = use;
  const visit = visits[key];
  if (!visit) return [];
  const { since } = visit;
  const stretch = stretches?.[key];
  const usedAt = lastUseOf(visit, stretch, idleAfter);
  const until = usedAt + idleAfter;
  const hasNoSeries = stretches && (!stretch || stretch.isUnmeasured);
  // A first series takes a while to appear, so its lack counts only at the end.
  const doubtEnd =
    hasNoSeries && now >= until ? Infinity : doubtEndOf(use, idleAfter);
  return compact([
    { type: 'visit', since, until },
    now < doubtEnd &&
      isRunning() && {
        type: 'unmeasured',
        since,
        until: Math.min(usedAt + maxPostpone, doubtEnd),
      },
  ]);
}

/** What a visit to a dependant, or to the whole namespace, woke stays awake by its own traffic too. */
function ownTrafficHoldsOf(
  use: Use,
  {
    keys: [key, ...wider],
    dependantKeys,
    idleAfter,
    isRunning,
    maxPostpone,
  }: HoldOptions,
  time: number,
  windowEnd: number,
): Hold[] {
  const { visits, stretches } = use;
  const { since, at, isUnmeasured } = stretches?.[key] ?? {};
  if (since === undefined || at === undefined) return [];
  const doubtEnd = isUnmeasured ? Infinity : doubtEndOf(use, idleAfter);
  const holds: Hold[] = [
    { type: 'visit', since, until: at + idleAfter },
    { type: 'unmeasured', since, until: Math.min(at + maxPostpone, doubtEnd) },
  ];
  const beganDuring = (other: string) => {
    const visit = visits[other];
    return (
      visit &&
      // A later visit takes the place of the one that woke it.
      (visit.since <= since || windowEnd <= visit.since) &&
      since <= lastUseOf(visit, stretches![other], idleAfter) + idleAfter
    );
  };
  const isHeld =
    holds.some(({ until }) => time < until) &&
    isRunning() &&
    [...wider, ...dependantKeys()].some(beganDuring);
  return isHeld ? holds : [];
}

/** @returns for a time outside the schedule's windows, and the end of the window before it, the hold that is then in force */
export function holdFinder(use: Use, options: HoldOptions) {
  const { keys, idleAfter, isRunning, maxPostpone, now } = options;
  return (at: number, windowEnd: number): Hold | undefined => {
    const holds = [
      ...keys.flatMap(key => visitHoldsOf(key, use, options)),
      ...ownTrafficHoldsOf(use, options, at, windowEnd),
    ];
    const latest = windowEnd + maxPostpone;
    if (use.stretches && at < latest && isRunning()) {
      const usedAt = Math.max(...keys.map(key => use.stretches![key]?.at ?? 0));
      const until = Math.min(usedAt + idleAfter, latest);
      holds.push({ type: 'use', since: windowEnd, until });
      // Doubt may pass before the window ends, so it is not forecast.
      if (windowEnd <= now)
        holds.push({
          type: 'unmeasured',
          since: windowEnd,
          until: Math.min(latest, doubtEndOf(use, idleAfter)),
        });
    }
    return holds.find(({ until }) => at < until);
  };
}
