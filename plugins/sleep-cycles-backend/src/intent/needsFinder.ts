import { Policy } from 'backstage-plugin-sleep-cycles-node/internal';
import { memoize } from 'lodash';
import { keyOf, Place, Places } from './Places';

/** In place of a namespace, for the scope that stands for an entity on other clusters. */
export const ELSEWHERE = '*';

/** Gives the places that one needs directly. */
export function needsFinder(places: Places, policy: Policy) {
  const outside = memoize(
    (entityRef: string, environment?: string) =>
      places
        .of(entityRef)
        .filter(place => !environment || place.environment !== environment),
    keyOf,
  );

  /** A dependant needs its dependency in its own namespace. If it is not there, it needs it outside its own environment. */
  function needed(dependency: string, { namespace, environment }: Place) {
    const all = places.of(dependency);
    if (all.length === 0) {
      // An entity with nothing here passes the dependant's namespace on to its own dependencies.
      return policy.record(dependency)?.dependsOn
        ? [{ ...places.at(dependency, namespace), environment }]
        : [places.at(dependency)];
    }
    const placeIn = (name?: string) =>
      all.length === 1
        ? all[0].namespace === name && all[0]
        : places.withKey(keyOf(dependency, name));
    const beside = namespace && placeIn(namespace);
    if (!beside || !beside.isOwned) return outside(dependency, environment);
    const resources = placeIn();
    return resources ? [beside, resources] : [beside];
  }

  return (place: Place, dependsOn: string[]): Place[] => {
    // An entity's own cloud resources are in no environment, so only its workloads say which they need.
    const isBesideWorkloads =
      !place.namespace &&
      places.of(place.entityRef).some(other => other.namespace);
    const found: Place[] = [];
    for (const ref of dependsOn) {
      found.push(
        ...(isBesideWorkloads
          ? places.of(ref).filter(other => !other.namespace)
          : needed(ref, place)),
      );
    }
    for (const ref of dependsOn)
      if (policy.sharedRefs.has(ref)) found.push(places.at(ref, ELSEWHERE));
    return found;
  };
}
