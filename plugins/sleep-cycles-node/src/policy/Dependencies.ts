import { EntityRecord } from './EntityRecord';

// What a chain of n entities reaches has n²/2 entries, so not all of it is kept.
const MAX_REMEMBERED = 1_000_000;
// Fewer are quickly found again.
const FEWEST_REMEMBERED = 16;

/** The edges in one direction. */
class Graph {
  readonly #next = new Map<string, string[]>();
  readonly #reached = new Map<string, Set<string>>();
  #remembered = 0;

  add(from: string, to: string): void {
    if (!this.#next.get(from)?.push(to)) this.#next.set(from, [to]);
  }

  /** The starts of the edges that only one of two graphs has. */
  differenceFrom(other: Graph): string[] {
    const found = [...other.#next.keys()].filter(ref => !this.#next.has(ref));
    for (const [ref, ends] of this.#next) {
      const others = other.#next.get(ref);
      if (
        others?.length !== ends.length ||
        ends.some((to, at) => to !== others[at])
      )
        found.push(ref);
    }
    return found;
  }

  /** Nearest first. */
  reachFromAny(starts: string[]): Set<string> {
    const found = new Set(starts.flatMap(ref => this.#next.get(ref) ?? []));
    // A set also visits what is added while it is walked.
    for (const ref of found) this.#next.get(ref)?.forEach(to => found.add(to));
    return found;
  }

  reachFrom(start: string): Set<string> {
    let found = this.#reached.get(start);
    if (!found) {
      found = this.reachFromAny([start]);
      if (found.size < FEWEST_REMEMBERED) return found;
      this.#remembered += found.size;
      if (this.#remembered <= MAX_REMEMBERED) this.#reached.set(start, found);
    }
    return found;
  }
}

/** The catalog's `dependsOn`, followed to its ends. An entity in a cycle reaches itself. */
export class Dependencies {
  readonly #needs = new Graph();
  readonly #neededBy = new Graph();

  constructor(records: Array<Pick<EntityRecord, 'ref' | 'dependsOn'>>) {
    for (const { ref, dependsOn = [] } of records) {
      for (const dependency of dependsOn) {
        this.#needs.add(ref, dependency);
        this.#neededBy.add(dependency, ref);
      }
    }
  }

  readonly of = (ref: string) => this.#needs.reachFrom(ref);
  readonly dependantsOf = (ref: string) => this.#neededBy.reachFrom(ref);

  /** Those whose direct dependants differ. */
  withOtherDependantsThan(other: Dependencies): string[] {
    return this.#neededBy.differenceFrom(other.#neededBy);
  }

  /** What any of several entities depends on, in one walk. */
  ofAny(refs: string[]): Set<string> {
    return refs.length === 1
      ? this.of(refs[0])
      : this.#needs.reachFromAny(refs);
  }

  /** What depends on any of several entities, in one walk. */
  dependantsOfAny(refs: string[]): Set<string> {
    return refs.length === 1
      ? this.dependantsOf(refs[0])
      : this.#neededBy.reachFromAny(refs);
  }
}
