import {
  entryOf,
  Graph,
  PersistentMap,
  Policy,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { isEqual, map } from 'lodash';
import { ELSEWHERE, needsFinder } from './needsFinder';
import { Place, Places } from './Places';

export type Side = 'dependencies' | 'dependants';

/** By a place's key, the keys at the other ends of its edges. */
type Edges = PersistentMap<string[]>;

const unlessEmpty = <T>([key, list]: [string, T[]]): [
  string,
  T[] | undefined,
] => [key, list.length ? list : undefined];

const isRelay = (ref: string, places: Places, policy: Policy) =>
  places.of(ref).length === 0 && policy.record(ref)?.dependsOn !== undefined;

/** Which places of one cluster need which. */
export class PlaceGraph {
  readonly #graphs: Record<Side, Graph>;

  /** @param relays - By entity, the empty places of one that has nothing here, and so only passes a need on. */
  constructor(
    private readonly places = new Places(),
    private readonly needs: Edges = new PersistentMap(),
    private readonly neededBy: Edges = new PersistentMap(),
    private readonly relays = new PersistentMap<Place[]>(),
  ) {
    this.#graphs = {
      dependencies: new Graph(needs),
      dependants: new Graph(neededBy),
    };
  }

  /** The places that some need, or are needed by, followed to their ends. */
  walk(side: Side, keys: string[]): Place[] {
    return Array.from(this.#graphs[side].reachFrom(keys), key =>
      this.places.atKey(key),
    );
  }

  /** The places whose direct dependants differ from those in another graph. */
  changeFrom(other: PlaceGraph): Place[] {
    if (other === this) return [];
    return this.neededBy
      .keysChangedFrom(other.neededBy)
      .filter(key => !isEqual(this.neededBy.get(key), other.neededBy.get(key)))
      .map(key => this.places.atKey(key));
  }

  /**
   * The graph for other places and another copy of the catalog. Only the edges that the change can reach are found again.
   *
   * @param relinked - The entities whose dependencies have changed.
   */
  with(places: Places, policy: Policy, relinked: string[]): PlaceGraph {
    const changed = new Set([
      ...places.refsChangedFrom(this.places),
      ...relinked,
    ]);
    if (changed.size === 0) return this;
    const refs = this.#reachedBy(changed, places, policy);
    const needs = new Map<string, string[]>(
      refs.flatMap(ref => this.#startsOf(ref).map(({ key }) => [key, []])),
    );
    const relays = new Map<string, Place[]>(refs.map(ref => [ref, []]));
    const isStillNeeded = ({ key }: Place) =>
      this.neededBy.get(key)?.some(other => !needs.has(other));

    const starts = new Map<string, Place>();
    const start = (place: Place) => {
      if (starts.has(place.key)) return;
      starts.set(place.key, place);
      if (place.ids.length === 0) relays.get(place.entityRef)!.push(place);
    };
    for (const ref of refs) {
      if (!policy.record(ref)?.dependsOn) continue;
      const own = places.of(ref);
      const kept = this.relays.get(ref)?.filter(isStillNeeded) ?? [];
      (own.length ? own : [places.at(ref), ...kept]).forEach(start);
    }
    const needsOf = needsFinder(places, policy);
    // The loop also visits what is added while it runs.
    for (const place of starts.values()) {
      const needed = needsOf(place, policy.record(place.entityRef)!.dependsOn!);
      needs.set(place.key, map(needed, 'key'));
      for (const other of needed)
        if (
          other.namespace !== ELSEWHERE &&
          isRelay(other.entityRef, places, policy)
        )
          start(other);
    }

    return new PlaceGraph(
      places,
      this.needs.with(Array.from(needs, unlessEmpty)),
      this.neededBy.with(
        Array.from(this.#dependantsAfter(needs, places), unlessEmpty),
      ),
      this.relays.with(Array.from(relays, unlessEmpty)),
    );
  }

  /** Those entities, their direct dependants, and every relay that one of them has needed or needs now. */
  #reachedBy(changed: Set<string>, places: Places, policy: Policy): string[] {
    const refs = new Set(changed);
    const isChanged = (ref: string) => changed.has(ref);
    for (const { ref, dependsOn } of policy.records)
      if (dependsOn?.some(isChanged)) refs.add(ref);
    for (const ref of refs) {
      const before = this.#startsOf(ref)
        .flatMap(({ key }) => this.needs.get(key) ?? [])
        .map(key => this.places.atKey(key).entityRef);
      for (const other of [...before, ...(policy.record(ref)?.dependsOn ?? [])])
        if (isRelay(other, places, policy)) refs.add(other);
    }
    return [...refs];
  }

  #startsOf(ref: string): Place[] {
    return this.relays.get(ref) ?? this.places.of(ref);
  }

  /** For each place that gains or loses an edge when some have new needs. */
  #dependantsAfter(
    needs: Map<string, string[]>,
    places: Places,
  ): Map<string, string[]> {
    const found = new Map<string, string[]>();
    const dependantsOf = (key: string) =>
      entryOf(
        found,
        key,
        () => this.neededBy.get(key)?.filter(other => !needs.has(other)) ?? [],
      );
    for (const [key, needed] of needs) {
      this.needs.get(key)?.forEach(dependantsOf);
      for (const other of needed) dependantsOf(other).push(key);
    }
    // The first is named as the cause of a wake, so relays come last.
    const isEmpty = (key: string) => Number(!places.withKey(key));
    for (const [key, dependants] of found)
      found.set(
        key,
        dependants.toSorted(
          (a, b) => isEmpty(a) - isEmpty(b) || (a < b ? -1 : 1),
        ),
      );
    return found;
  }
}
