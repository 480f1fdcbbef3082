import { DAY, HOUR, MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { clamp } from 'lodash';
import { DocumentStore } from '../database/DocumentStore';
import { ClusterEngine } from '../engine/ClusterEngine';
import { StoredActivity } from '../engine/UseState';
import { lastUseOf, scopeOfUseKey, Stretch, Visit } from '../intent/use';
import { ClusterView } from '../views/ClusterView';
import { exceedsProbes } from './findUse';
import { latestGapIn } from './latestGapIn';
import { latestTimeOf } from './latestTimeOf';
import { loadLastWeek } from './readLastWeek';
import { requestsByScope, ScopeRequests } from './requestsByScope';

// It must hold two samples, and Prometheus scrapes once a minute by default.
const LONGEST_WINDOW = 3 * MINUTE;
const LONGEST_CATCH_UP = HOUR;

/** A pause as long as `idleAfter` begins a new stretch. A time that could not be read is no pause. */
function extend(
  before: Stretch | undefined,
  { requests, idleAfter }: ScopeRequests,
  probes: number,
  blindSince?: number,
): Stretch {
  let { since, at } = before ?? {};
  let mayHaveGoneOn = blindSince !== undefined;
  for (const time of [...requests.keys()].sort((a, b) => a - b)) {
    if (!exceedsProbes(requests.get(time)!, probes)) continue;
    const pausedUntil = mayHaveGoneOn ? blindSince! : time;
    if (at === undefined || pausedUntil - at > idleAfter) since = pausedUntil;
    at = Math.max(at ?? time, time);
    mayHaveGoneOn = false;
  }
  return { since, at };
}

/** The visit that keeps a scope awake while it has no series, if there is one. */
function unmeasuredVisitOf(
  key: string,
  before: Stretch | undefined,
  idleAfter: number,
  { context: { config, now, use }, decider }: ClusterView,
): Visit | undefined {
  const visit = use?.visits[key];
  if (!visit || (before && !before.isUnmeasured)) return undefined;
  const { entityRef, namespace } = scopeOfUseKey(key);
  const usedAt = lastUseOf(visit, before, idleAfter);
  const isHeld =
    now < usedAt + config.tasks.sleep.maxPostpone &&
    decider.intents.isRunning(namespace, entityRef);
  return isHeld ? visit : undefined;
}

async function read(
  engine: ClusterEngine,
  documents: DocumentStore,
  { readAt, problem, gap: knownGap, stretches: before }: StoredActivity,
): Promise<StoredActivity> {
  const view = await ClusterView.of(engine);
  const {
    cluster,
    context: { now, config, use },
  } = view;
  const { interval: step } = engine.useState;
  const { idleAfter, maxPostpone } = config.tasks.sleep;
  const behind = clamp(now - (readAt ?? now - idleAfter), 0, LONGEST_CATCH_UP);
  const window = Math.min(idleAfter / 2, LONGEST_WINDOW);
  const start = now - Math.ceil(behind / step) * step;
  const query = { start, end: now, step, window };
  const series = await engine.activity!.read(query);
  const latest = latestTimeOf(series, query);
  if (!latest) throw new Error('The query has no current series');
  if (!series.some(({ subjects }) => subjects.length))
    throw new Error(
      'No series of the query has the labels namespace, and service or workload',
    );
  const needsServices = series.some(({ subjects }) =>
    subjects.some(({ service }) => service),
  );
  if (cluster.outage || (needsServices && !cluster.routes.services.isSynced))
    throw new Error(
      "The cluster's Services or workloads cannot be read, so the series cannot be assigned",
    );

  const gap = latestGapIn(series, query, readAt) ?? knownGap;
  const blindSinceFor = (scope: ScopeRequests) => {
    if (problem || use?.doubt) return readAt ?? 0;
    return gap && now < gap.until + scope.idleAfter ? gap.since : undefined;
  };
  const stretches: StoredActivity['stretches'] = {};
  const week = await loadLastWeek(view, documents);
  for (const [key, scope] of await requestsByScope(series, view)) {
    const probes = (week.scopes[key]?.probesPerMilli ?? 0) * window;
    if (!scope.requests.has(latest)) continue;
    const visit = unmeasuredVisitOf(key, before[key], scope.idleAfter, view);
    // A series appears with its first request, which no increase shows.
    const known =
      visit && (before[key]?.at ?? 0) < visit.at
        ? { since: visit.at, at: now }
        : before[key];
    const gapSince = visit ? known?.at : blindSinceFor(scope);
    stretches[key] = extend(known, scope, probes, gapSince);
  }
  // What a series said before it went still counts, for up to the longest idleAfter or maxPostpone.
  for (const [key, stretch] of Object.entries(before))
    if (stretch?.at && now - stretch.at < Math.max(DAY, maxPostpone))
      stretches[key] ??= { ...stretch, isUnmeasured: true };
  return { readAt: now, gap, stretches, weekProblem: week.problem };
}

/** Stores when each scope of a cluster was last used, or why that is not known. */
export async function readActivity(
  engine: ClusterEngine,
  documents: DocumentStore,
): Promise<void> {
  const { activityKey } = engine.useState;
  const stored = await documents.read<StoredActivity>(activityKey);
  const before = stored.body ?? { stretches: {} };
  const after = await read(engine, documents, before).catch((error: Error) => ({
    ...before,
    problem: error.message,
  }));
  await documents.replace(activityKey, stored, after);
}
