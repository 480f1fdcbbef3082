import { groupByKey } from '../groupByKey';

/** One entity in one namespace, with the ids of the sleepers that it matches there. */
export interface Place {
  key: string;
  entityRef: string;
  namespace?: string;
  environment?: string;
  ids: string[];
  /** Whether the entity owns any of them. */
  isOwned: boolean;
}

export const keyOf = (entityRef: string, namespace = '') =>
  `${entityRef} ${namespace}`;

/** Where each entity matches a sleeper on one cluster. */
export class Places {
  constructor(
    private readonly byKey = new Map<string, Place>(),
    private readonly byEntity = new Map<string, Place[]>(),
  ) {}

  of(entityRef: string): Place[] {
    return this.byEntity.get(entityRef) ?? [];
  }

  withKey(key: string): Place | undefined {
    return this.byKey.get(key);
  }

  /** Where the entity matches nothing, the place is empty. */
  at(entityRef: string, namespace?: string): Place {
    const key = keyOf(entityRef, namespace);
    return (
      this.byKey.get(key) ?? {
        key,
        entityRef,
        namespace,
        ids: [],
        isOwned: false,
      }
    );
  }

  /** A copy in which some places are replaced. The empty ones are left out. */
  with(changed: Place[], rankOf: (place: Place) => number): Places {
    const [byKey, byEntity] = [new Map(this.byKey), new Map(this.byEntity)];
    for (const place of changed) {
      if (place.ids.length) byKey.set(place.key, place);
      else byKey.delete(place.key);
    }
    for (const [ref, own] of groupByKey(changed, place => place.entityRef)) {
      const current = [...this.of(ref), ...own].filter(
        place => byKey.get(place.key) === place,
      );
      if (current.length)
        byEntity.set(
          ref,
          current.toSorted((a, b) => rankOf(a) - rankOf(b)),
        );
      else byEntity.delete(ref);
    }
    return new Places(byKey, byEntity);
  }
}
