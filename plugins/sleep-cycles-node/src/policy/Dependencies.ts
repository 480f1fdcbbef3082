import { EntityRecord } from './EntityRecord';
import { Graph } from './Graph';

/** The catalog's `dependsOn`, followed to its ends. An entity in a cycle reaches itself. */
export class Dependencies {
  readonly #needs: Graph;
  readonly #neededBy: Graph;

  constructor(records: Array<Pick<EntityRecord, 'ref' | 'dependsOn'>>) {
    const needs = new Map<string, string[]>();
    const neededBy = new Map<string, string[]>();
    for (const { ref, dependsOn = [] } of records) {
      if (dependsOn.length) needs.set(ref, dependsOn);
      for (const dependency of dependsOn)
        if (!neededBy.get(dependency)?.push(ref))
          neededBy.set(dependency, [ref]);
    }
    [this.#needs, this.#neededBy] = [new Graph(needs), new Graph(neededBy)];
  }

  readonly of = (ref: string) => this.#needs.reachFrom([ref]);
  readonly dependantsOf = (ref: string) => this.#neededBy.reachFrom([ref]);

  /** What depends on any of several entities, in one walk. */
  dependantsOfAny(refs: string[]): Set<string> {
    return this.#neededBy.reachFrom(refs);
  }
}
