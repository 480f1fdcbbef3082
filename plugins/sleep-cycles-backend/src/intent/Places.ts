import { PersistentMap } from 'backstage-plugin-sleep-cycles-node/internal';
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
    private readonly byKey = new PersistentMap<Place>(),
    private readonly byEntity = new PersistentMap<Place[]>(),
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

  /** Like `at`, for a key. */
  atKey(key: string): Place {
    const split = key.lastIndexOf(' ');
    return (
      this.byKey.get(key) ??
      this.at(key.slice(0, split), key.slice(split + 1) || undefined)
    );
  }

  /** The entities whose places differ from another's. */
  refsChangedFrom(other: Places): string[] {
    return this.byEntity.keysChangedFrom(other.byEntity);
  }

  /** A copy in which some places are replaced. The empty ones are left out. */
  with(changed: Place[], rankOf: (place: Place) => number): Places {
    const byKey = this.byKey.with(
      changed.map(place => [place.key, place.ids.length ? place : undefined]),
    );
    const byEntity = this.byEntity.with(
      Array.from(
        groupByKey(changed, place => place.entityRef),
        ([ref, own]) => {
          const current = [...this.of(ref), ...own]
            .filter(place => byKey.get(place.key) === place)
            .toSorted((a, b) => rankOf(a) - rankOf(b));
          return [ref, current.length ? current : undefined];
        },
      ),
    );
    return new Places(byKey, byEntity);
  }
}
