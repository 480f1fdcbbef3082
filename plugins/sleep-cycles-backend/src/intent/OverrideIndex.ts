import { Override } from 'backstage-plugin-sleep-cycles-common';
import {
  compareLists,
  entryOf,
  PersistentMap,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { groupByKey } from '../groupByKey';

// The store hands out the same list until an override is added or ends.
// Not a WeakMap, whose values outlive every minor garbage collection.
let latest: OverrideIndex | undefined;

const refOf = ({ entityRef }: Override) => entityRef;

/** Finds overrides by their entity and namespace. */
export class OverrideIndex {
  readonly #byEntity: PersistentMap<Override[]>;
  /** Only for the entities that were asked about, since each override makes a new index. */
  readonly #byNamespace = new Map<string, Map<string, Override[]>>();

  static of(overrides: Override[]): OverrideIndex {
    if (latest?.overrides !== overrides)
      latest = new OverrideIndex(overrides, latest);
    return latest;
  }

  /** Only the entities whose overrides differ from the last index's are grouped again. */
  private constructor(
    private readonly overrides: Override[],
    last?: OverrideIndex,
  ) {
    const { added, removed } = compareLists(last?.overrides ?? [], overrides);
    const refs = new Set([...added, ...removed].map(refOf));
    const groups = groupByKey(
      overrides.filter(override => refs.has(refOf(override))),
      refOf,
    );
    this.#byEntity = (
      last ? last.#byEntity : new PersistentMap<Override[]>()
    ).with(Array.from(refs, ref => [ref, groups.get(ref)]));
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
