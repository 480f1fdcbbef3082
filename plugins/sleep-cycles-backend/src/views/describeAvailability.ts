import {
  Capacity,
  ClusterAvailability,
  describeEntity,
  EnvironmentAvailability,
  Explanation,
} from 'backstage-plugin-sleep-cycles-common';
import {
  EntityRecord,
  environmentOf,
  Namespace,
  OWNERS_MARK,
  reasonNotManaged,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { once, sortBy, sumBy } from 'lodash';
import { acceptsEntity } from '../intent/entitiesOf';
import { Where } from '../intent/ScopeIndex';
import { SleeperIntent } from '../intent/types';
import { describeCause, Verdict } from '../intent/verdict';
import { mapYielding } from '../mapYielding';
import { ManagedSleeper } from '../tasks/sleep/types';
import { ClusterView } from './ClusterView';
import { describeHours } from './describeHours';
import { conditionOf, listSleepers } from './describeSleeper';
import {
  countAwake,
  describeSummary,
  isAlike,
  isFollowing,
  Row,
  summarize,
} from './summarize';
import {
  describeDownDependency,
  describeWakingDependency,
  unreadyDependenciesOf,
} from './unreadyDependencies';
import { urlsOf } from './urlsOf';

/** An entity's sleepers in one namespace, or those that have none. */
interface Place {
  namespace?: string;
  rows: Row[];
  verdict: Verdict;
}

/** Why another entity, and not this one, decides a workload's state. */
function describeOtherEntity(
  entity: EntityRecord,
  { entityRefs, verdict }: SleeperIntent,
  own: Verdict,
  namespace?: Namespace,
): Explanation | undefined {
  if (!acceptsEntity(namespace, entity)) {
    const owners =
      namespace?.owners?.map(describeEntity).join(', ') || 'no readable group';
    return {
      reason: 'other-owners',
      message: `Its namespace accepts only entities of ${owners} (${OWNERS_MARK}), so this entity does not control it.`,
    };
  }
  const rival = verdict.intent.entityRef;
  if (rival && !entityRefs.includes(entity.ref)) {
    return {
      reason: 'other-entity',
      message: `It belongs to ${describeEntity(rival)}, whose match by id outranks this entity's selector.`,
    };
  }
  if (rival && verdict.state !== own.state) {
    return {
      reason: 'other-entity',
      message: `It also belongs to ${describeEntity(rival)}, which keeps it ${verdict.state} ${describeCause(verdict.cause)}.`,
    };
  }
  return undefined;
}

/** The requests that a sleep of the entity frees. */
function capacityOf(rows: Row[]): Capacity {
  const freed = rows
    .filter(({ intent }) => !intent.outOfScope)
    .map(({ sleeper, intent }) =>
      sleeper.capacityFreed(intent.verdict.asleepReplicas),
    );
  return { cpu: sumBy(freed, 'cpu'), memoryGib: sumBy(freed, 'memoryGib') };
}

function verdictAt(
  entity: EntityRecord,
  rows: Row[],
  where: Where,
  { decider }: ClusterView,
): Verdict {
  return decider.intents.verdictFor(
    [entity],
    rows.some(({ intent }) => intent.isOptedInByLabel && !intent.outOfScope),
    where,
  );
}

function placesOf(entity: EntityRecord, view: ClusterView): Place[] {
  const { context, decider, snapshot } = view;
  const { intents } = decider;
  const toRow = (sleeper: ManagedSleeper): Row => {
    const { intent, decision } = decider.decide(sleeper);
    const skip =
      decision.skip ??
      describeOtherEntity(
        entity,
        intent,
        intents.verdictFor([entity], intent.isOptedInByLabel, sleeper),
        snapshot.namespace(sleeper.namespace ?? ''),
      );
    const condition = conditionOf(sleeper, { ...decision, skip }, context);
    return { sleeper, intent, condition };
  };
  return intents.index.scopesOf(entity.ref).map(({ namespace, sleepers }) => {
    const rows = sleepers.map(toRow);
    const verdict = verdictAt(entity, rows, { namespace }, view);
    return { namespace, rows, verdict };
  });
}

/** Environments that agree are told as one, and those that differ are counted. */
function sumUp(entity: EntityRecord, places: Place[], view: ClusterView) {
  const rows = places.flatMap(place => place.rows);
  const environments = places.filter(
    place => place.namespace && place.rows.some(isFollowing),
  );
  // Every environment needs them.
  const resources = rows.filter(({ sleeper }) => !sleeper.namespace);
  const [first] = environments;
  const isAgreed = environments.every(other =>
    isAlike(other.verdict, first.verdict),
  );
  const verdict =
    first && isAgreed
      ? first.verdict
      : verdictAt(entity, rows, undefined, view);
  const summary =
    isAgreed || view.cluster.outage
      ? summarize(rows, verdict, view)
      : countAwake(
          environments.map(place =>
            summarize([...place.rows, ...resources], place.verdict, view),
          ),
          'environments',
        );
  return { rows, verdict, described: describeSummary(summary, verdict) };
}

function describeDependencies(
  { ref }: EntityRecord,
  { namespace, verdict }: Pick<Place, 'namespace' | 'verdict'>,
  isAwake: boolean,
  view: ClusterView,
): Pick<EnvironmentAvailability, 'waitsFor' | 'warning'> {
  const unready = once(() => unreadyDependenciesOf([ref], namespace, view));
  return {
    waitsFor: isAwake ? describeWakingDependency(unready(), ref) : undefined,
    warning:
      verdict.state === 'awake'
        ? describeDownDependency(unready(), ref)
        : undefined,
  };
}

function describeEnvironment(
  entity: EntityRecord,
  { namespace = '', rows, verdict }: Place,
  view: ClusterView,
): EnvironmentAvailability {
  const { cluster, context, decider, snapshot } = view;
  const found = snapshot.namespace(namespace);
  const summary = summarize(rows, verdict, view);
  return {
    namespace,
    name: environmentOf(found, context.config)?.name,
    isManaged: !reasonNotManaged(namespace, found, context.config),
    ...describeSummary(summary, verdict),
    ...describeDependencies(
      entity,
      { namespace, verdict },
      summary.state === 'awake',
      view,
    ),
    ...describeHours(
      verdict.own,
      decider.intents.needsOf([entity], { namespace }),
      context.now,
    ),
    urls: urlsOf(
      namespace,
      cluster,
      rows.map(({ sleeper }) => sleeper),
    ),
  };
}

/** An entity's state on one cluster, with none of the details. */
export function describeState(entity: EntityRecord, view: ClusterView) {
  const { described, rows } = sumUp(entity, placesOf(entity, view), view);
  const isChanging = ['waking', 'sleeping', 'failed'].includes(described.state);
  const { skip } =
    rows.find(
      ({ condition }) => condition.state === described.state && condition.skip,
    )?.condition ?? {};
  return {
    ...described,
    waitsFor:
      isChanging && described.cause.type !== 'exception'
        ? skip?.message
        : undefined,
  };
}

/** An entity on one cluster. */
export async function describeAvailability(
  entity: EntityRecord,
  view: ClusterView,
): Promise<ClusterAvailability> {
  const { cluster, context, decider } = view;
  const places = placesOf(entity, view);
  const { rows, verdict, described } = sumUp(entity, places, view);
  const environments = await mapYielding(
    sortBy(
      places.filter(({ namespace }) => namespace),
      'namespace',
    ),
    place => describeEnvironment(entity, place, view),
  );
  const cloud = places.find(({ namespace }) => !namespace);
  return {
    name: cluster.name,
    ...described,
    ...describeHours(
      verdict.own,
      decider.intents.needsOf([entity]),
      context.now,
    ),
    environments,
    warning:
      environments.find(({ warning }) => warning)?.warning ??
      (cloud && describeDependencies(entity, cloud, false, view).warning),
    capacity: capacityOf(rows),
    prices: context.config.prices,
    hasActivity: context.use?.stretches && true,
    ...listSleepers(rows, context),
    dryRun: context.config.tasks.sleep.dryRun,
  };
}
