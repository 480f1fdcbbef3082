import { Override } from 'backstage-plugin-sleep-cycles-common';
import { entryOf } from 'backstage-plugin-sleep-cycles-node/internal';
import { groupByKey } from '../groupByKey';

// The store hands out the same list until an override is added or ends.
// Not a WeakMap, whose values outlive every minor garbage collection.
let latest: { overrides: Override[]; index: OverrideIndex } | undefined;

/** Finds overrides by their entity and namespace. */
export class OverrideIndex {
  readonly #byEntity: Map<string, Override[]>;
  /** Only for the entities that were asked about, since each override makes a new index. */
  readonly #byNamespace = new Map<string, Map<string, Override[]>>();

  static of(overrides: Override[]): OverrideIndex {
    if (latest?.overrides !== overrides)
      latest = { overrides, index: new OverrideIndex(overrides) };
    return latest.index;
  }

  private constructor(overrides: Override[]) {
    this.#byEntity = groupByKey(overrides, ({ entityRef }) => entityRef);
  }

  /** For each entity in turn, those that name no namespace, and then those that name this one. */
  on(entityRefs: string[], namespace?: string): Override[] {
    const found: Override[] = [];
    for (const ref of entityRefs) {
      const own = this.#byEntity.get(ref);
      if (!own) continue;
      const all = entryOf(this.#byNamespace, ref, () =>
        groupByKey(own, override => override.namespace ?? ''),
      );
      found.push(
        ...(all.get('') ?? []),
        ...((namespace && all.get(namespace)) || []),
      );
    }
    return found;
  }
}
