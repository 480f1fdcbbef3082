import { Override } from 'backstage-plugin-sleep-cycles-common';
import { entryOf } from 'backstage-plugin-sleep-cycles-node/internal';
import { groupByKey } from '../groupByKey';

// The store hands out the same list until an override is added or ends.
const known = new WeakMap<Override[], OverrideIndex>();

/** Finds overrides by their entity and namespace. */
export class OverrideIndex {
  readonly #byEntity: Map<string, Override[]>;
  /** Only for the entities that were asked about, since each override makes a new index. */
  readonly #byNamespace = new Map<string, Map<string, Override[]>>();

  static of(overrides: Override[]): OverrideIndex {
    return entryOf(known, overrides, () => new OverrideIndex(overrides));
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
