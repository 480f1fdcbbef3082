import {
  Dependencies,
  Policy,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { memoize } from 'lodash';
import { keyOf, Place, Places } from './Places';

export type Side = 'dependencies' | 'dependants';

/** In place of a namespace, for the scope that stands for an entity on other clusters. */
export const ELSEWHERE = '*';

/** Gives the places that one needs directly. */
function needsFinder(places: Places, policy: Policy) {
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

/** Which places of one cluster need which. */
export class PlaceGraph {
  readonly #dependencies: Dependencies;
  /** Those that an edge starts or ends at, and that hold no sleeper. */
  readonly #empty = new Map<string, Place>();

  constructor(
    private readonly places: Places,
    policy: Policy,
  ) {
    const needsOf = needsFinder(places, policy);
    const edges: Array<{ ref: string; dependsOn: string[] }> = [];
    const followed: Place[] = [];
    const noteIfEmpty = (place: Place) => {
      if (place.ids.length || this.#empty.has(place.key)) return;
      this.#empty.set(place.key, place);
      if (place.namespace !== ELSEWHERE) followed.push(place);
    };
    const addEdges = (place: Place, dependsOn: string[] = []) => {
      const needed = needsOf(place, dependsOn);
      needed.forEach(noteIfEmpty);
      edges.push({ ref: place.key, dependsOn: needed.map(({ key }) => key) });
    };

    for (const { ref, dependsOn } of policy.records) {
      if (!dependsOn) continue;
      const own = places.of(ref);
      if (own.length === 0) noteIfEmpty(places.at(ref));
      for (const place of own) addEdges(place, dependsOn);
    }
    // The loop also visits what is added while it runs.
    for (const place of followed)
      addEdges(place, policy.record(place.entityRef)?.dependsOn);
    this.#dependencies = new Dependencies(edges);
  }

  /** The places that some need, or are needed by, followed to their ends. */
  walk(side: Side, keys: string[]): Place[] {
    const found =
      side === 'dependencies'
        ? this.#dependencies.ofAny(keys)
        : this.#dependencies.dependantsOfAny(keys);
    return Array.from(found, key => this.#withKey(key)!);
  }

  /** The places whose direct dependants differ from those in another graph. */
  changeFrom(other: PlaceGraph): Place[] {
    if (other === this) return [];
    return this.#dependencies
      .withOtherDependantsThan(other.#dependencies)
      .map(key => this.#withKey(key) ?? other.#withKey(key)!);
  }

  #withKey(key: string): Place | undefined {
    return this.places.withKey(key) ?? this.#empty.get(key);
  }
}
