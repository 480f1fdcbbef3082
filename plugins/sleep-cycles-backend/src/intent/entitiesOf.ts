import {
  ClusterConfig,
  Discoverable,
  EntityRecord,
  FinderIndex,
  Labelled,
  Namespace,
  WorkloadFinder,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { union, uniq } from 'lodash';
import { CatalogContext } from './types';

/** Whether a namespace's `sleep-cycles/owners`, if it has any, admit an entity. */
export function acceptsEntity(
  namespace: Namespace | undefined,
  { owners }: EntityRecord,
): boolean {
  return namespace?.owners?.some(owner => owners.includes(owner)) ?? true;
}

/** Of the matches that a namespace accepts, those by id outrank those by selector, where those made the match. */
export function strongestOf(
  finders: WorkloadFinder[],
  namespace: Namespace | undefined,
  isByLabels = true,
): EntityRecord[] {
  const accepted = finders.filter(({ record }) =>
    acceptsEntity(namespace, record),
  );
  const byId = isByLabels ? accepted.filter(({ isById }) => isById) : [];
  return uniq((byId.length ? byId : accepted).map(({ record }) => record));
}

/** The matches by id and selector, and then those of each convention in turn, until the namespace accepts one. */
export function matchesOfWorkload(
  workload: Discoverable,
  namespace: Namespace | undefined,
  { policy, config }: { policy: FinderIndex; config: ClusterConfig },
): { finders: WorkloadFinder[]; isByLabels: boolean } {
  let finders = policy.findersOf(workload, config.name);
  let isByLabels = true;
  for (const convention of config.tasks.sleep.discovery) {
    if (finders.some(({ record }) => acceptsEntity(namespace, record))) break;
    const found = policy.findersByConvention(convention, workload, config.name);
    isByLabels = convention === 'pod-labels';
    if (found.length)
      finders = union(
        finders,
        found.filter(({ record }) => record.ref !== config.entityRef),
      );
  }
  return { finders, isByLabels };
}

/**
 * Finds the entities that own something other than a workload. Related objects of one namespace are
 * judged together. The conventions do not count, since they are too loose for a task that deletes.
 */
export function entitiesOf(
  objects: Labelled[],
  namespace: Namespace | undefined,
  { policy, config }: CatalogContext,
): EntityRecord[] {
  return strongestOf(
    objects.flatMap(object => policy.findersOf(object, config.name)),
    namespace,
  );
}
