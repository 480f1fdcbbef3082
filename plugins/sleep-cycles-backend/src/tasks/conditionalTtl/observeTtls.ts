import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  CONDITIONAL_TTLS,
  KNATIVE_SERVICES,
  SECOND,
  toService,
  toTimestamp,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { clamp, memoize, sortBy, sum } from 'lodash';
import { Cluster } from '../../clusters/Cluster';
import { entitiesOf } from '../../intent/entitiesOf';
import { BackgroundReads } from '../cleanup/BackgroundReads';
import { describeAbsence } from '../cleanup/deletions';
import { Keeps } from '../cleanup/Keeps';
import {
  isExcluded,
  isInScope,
  keptUntil,
  NamespaceLookup,
  toLabelled,
} from '../cleanup/scope';
import { assess } from './assess';
import {
  ConditionalTtl,
  FINALIZERS,
  MAX_TARGETS,
  ourFinalizers,
  releaseOf,
  toCachedTtl,
} from './ConditionalTtl';
import { TargetResolver } from './TargetResolver';
import { Finding, TtlContext } from './types';

/** What is known of one ConditionalTTL's targets. */
export interface Reading {
  finding?: Finding;
  /** The finding predates a change. It is shown until the next one, and nothing is done on it. */
  isOutdated?: boolean;
  /** For a cleanup that we did not begin. */
  costs?: Record<string, number>;
  error?: string;
}

export interface TtlSnapshot {
  /** Those in the task's namespaces. Undefined while they cannot be listed. */
  ttls?: ConditionalTtl[];
  absence?: Explanation;
  /** By UID. */
  readings: Record<string, Reading>;
  namespaces: NamespaceLookup;
}

const NAMED_LEAVES = 20;
const REFRESH_PAUSE_PER_TTL = 2 * SECOND;
const backgrounds = new WeakMap<Cluster, BackgroundReads<Reading>>();

const finite = (time: number) => (Number.isFinite(time) ? time : undefined);

/** Before the expiry, a reading only refreshes the tab, so with many each is read less often. A new one's targets may still be arriving. */
function nextLookOf(
  { ready, dueAt = Infinity, nextLookAt }: Omit<Finding, 'basis'>,
  { metadata }: ConditionalTtl,
  ttls: number,
  now: number,
): number | undefined {
  if (ready.reason !== 'NotExpired') return nextLookAt;
  const age = now - Date.parse(metadata.creationTimestamp);
  const pause = Math.min(age, ttls * REFRESH_PAUSE_PER_TTL);
  return clamp(now + pause, nextLookAt!, dueAt);
}

async function find(
  ttl: ConditionalTtl,
  resolver: TargetResolver,
  keeps: Keeps,
  { namespaces }: Cluster,
  context: TtlContext,
): Promise<Omit<Finding, 'basis'>> {
  const found = await assess(ttl, resolver, keeps, context.now);
  const { ready, conditions, takes, targets, release } = found;
  const released = (release?.objects ?? []).map(({ metadata }) => ({
    namespace: resolver.namespace,
    labels: metadata.labels ?? {},
  }));
  const owned = [
    ttl,
    ...targets
      .filter(({ spec }) => spec.delete)
      .flatMap(({ objects }) => objects),
  ].map(toLabelled);
  const entityRefs = entitiesOf(
    [...owned, ...released],
    namespaces.get({ name: resolver.namespace }),
    context,
  ).map(({ ref }) => ref);
  return {
    ready,
    conditions,
    evaluatedAt: conditions.length ? toTimestamp(context.now) : undefined,
    takes,
    leaves: found.leaves.slice(0, NAMED_LEAVES),
    entityRefs,
    release: found.isReleaseKept ? undefined : release?.name,
    dueAt: finite(found.dueAt),
    isCovered: found.isCovered,
    nextLookAt: finite(found.nextLookAt),
  };
}

/** What cannot be read now counts as one, and its step will say why. */
async function costsOf(
  ttl: ConditionalTtl,
  resolver: TargetResolver,
): Promise<Record<string, number>> {
  const count = (found: Promise<{ objects: unknown[] } | undefined>) =>
    found.then(
      value => value?.objects.length ?? 0,
      () => 1,
    );
  const targets = (ttl.spec?.targets ?? [])
    .filter(target => target.delete)
    .slice(0, MAX_TARGETS);
  const release = releaseOf(ttl);
  return {
    [FINALIZERS.targets]: sum(
      await Promise.all(targets.map(target => count(resolver.resolve(target)))),
    ),
    [FINALIZERS.release]: release ? await count(resolver.release(release)) : 0,
  };
}

/** Only for what is shown, so a watch that is behind does no harm: a deletion reads the keeps live. */
export async function watchServices(cluster: Cluster) {
  if (!cluster.config.tasks.idleKnative.enabled) return [];
  const cache = await cluster.watch(KNATIVE_SERVICES, toService);
  return cache.isSynced ? cache.values() : [];
}

/** Targets are read only for those whose time has come, or whose spec or keeps have changed. */
async function readTargets(
  ttls: ConditionalTtl[],
  keepsIn: (namespace: string) => Keeps,
  cluster: Cluster,
  context: TtlContext,
): Promise<TtlSnapshot['readings']> {
  const { config, memory, now, run } = context;
  const isPreview = context.trigger.type === 'preview';
  const background = backgrounds.get(cluster) ?? new BackgroundReads<Reading>();
  backgrounds.set(cluster, background);

  const revisionIn = memoize((namespace: string) =>
    keepsIn(namespace).revisionAt(now),
  );
  const basisOf = (ttl: ConditionalTtl) =>
    `${ttl.metadata.generation} ${keptUntil(ttl)} ${revisionIn(ttl.metadata.namespace)}`.trim();
  const readingOf = (
    ttl: ConditionalTtl,
    arrived: Map<string, Reading | Error>,
  ): Reading => {
    const result = arrived.get(ttl.metadata.uid);
    const reading =
      result instanceof Error ? { error: result.message } : result;
    const finding = reading?.finding ?? memory?.findings[ttl.metadata.uid];
    return { ...reading, finding, isOutdated: finding?.basis !== basisOf(ttl) };
  };
  const dueSince = (ttl: ConditionalTtl, reading: Reading): number => {
    if (ttl.metadata.deletionTimestamp) return reading.costs ? Infinity : 0;
    if (reading.isOutdated) return 0;
    const { dueAt = Infinity, nextLookAt = Infinity } = reading.finding!;
    const isAskedFor = (run || isPreview) && dueAt <= now;
    return Math.min(nextLookAt, isAskedFor ? now : Infinity);
  };
  const read = async (ttl: ConditionalTtl): Promise<Reading> => {
    const { namespace, deletionTimestamp } = ttl.metadata;
    const resolver = new TargetResolver(cluster.reader, namespace, config);
    if (deletionTimestamp) return { costs: await costsOf(ttl, resolver) };
    const found = await find(
      ttl,
      resolver,
      keepsIn(namespace),
      cluster,
      context,
    );
    const nextLookAt = nextLookOf(found, ttl, ttls.length, now);
    return { finding: { ...found, nextLookAt, basis: basisOf(ttl) } };
  };

  const wanted = ttls.filter(ttl =>
    ttl.metadata.deletionTimestamp
      ? ourFinalizers(ttl).length > 0 && !memory?.cleanups[ttl.metadata.uid]
      : !isExcluded(ttl),
  );
  const earlier = background.peek();
  const due = wanted
    .map(ttl => ({ ttl, since: dueSince(ttl, readingOf(ttl, earlier)) }))
    .filter(({ since }) => since <= now);
  await background.run(
    sortBy(due, 'since').map(({ ttl }) => ({
      key: ttl.metadata.uid,
      namespace: ttl.metadata.namespace,
      start: () => read(ttl),
    })),
  );
  // A preview stores nothing, so it leaves the results for a real pass.
  const arrived = isPreview ? background.peek() : background.take();
  return Object.fromEntries(
    wanted.map(ttl => [ttl.metadata.uid, readingOf(ttl, arrived)]),
  );
}

export async function observeTtls(
  cluster: Cluster,
  context: TtlContext,
): Promise<TtlSnapshot> {
  const { config, obstacle } = context;
  const settings = config.tasks.conditionalTtl;
  const { namespaces } = cluster;
  if (!settings.enabled || obstacle) return { namespaces, readings: {} };
  const cache = await cluster.watch(CONDITIONAL_TTLS, toCachedTtl);
  if (!cache.isSynced)
    return {
      namespaces,
      readings: {},
      absence: describeAbsence(cache, 'The ConditionalTTL CRD'),
    };

  const services = await watchServices(cluster);
  const ttls = cache
    .values()
    .filter(({ metadata }) =>
      isInScope(metadata.namespace, settings.namespaces, namespaces, config),
    );
  const keepsIn = Keeps.byNamespace(ttls, services);
  const readings = await readTargets(ttls, keepsIn, cluster, context);
  return { ttls, readings, namespaces };
}
