// With more changes, the next copy is made whole.
const MOST_CHANGES = 500;

/** A map that never changes. A copy with a few changes shares the rest, and so leaves little garbage. */
export class PersistentMap<V> {
  constructor(
    private readonly base = new Map<string, V>(),
    private readonly changes = new Map<string, V | undefined>(),
  ) {}

  get(key: string): V | undefined {
    return this.changes.has(key) ? this.changes.get(key) : this.base.get(key);
  }

  keys(): string[] {
    const added = [...this.changes.keys()].filter(key => !this.base.has(key));
    return [...this.base.keys(), ...added].filter(
      key => this.get(key) !== undefined,
    );
  }

  /** A key with no value is removed. */
  with(latest: Iterable<[string, V | undefined]>): PersistentMap<V> {
    const changes = new Map(this.changes);
    for (const [key, value] of latest) changes.set(key, value);
    if (changes.size <= MOST_CHANGES)
      return new PersistentMap(this.base, changes);
    const base = new Map(this.base);
    for (const [key, value] of changes) {
      if (value === undefined) base.delete(key);
      else base.set(key, value);
    }
    return new PersistentMap(base);
  }

  /** The keys for which another map holds another object, or none. */
  keysChangedFrom(other: PersistentMap<V>): string[] {
    const maps = [this, other].flatMap(({ base, changes }) =>
      this.base === other.base ? [changes] : [changes, base],
    );
    return [...new Set(maps.flatMap(map => [...map.keys()]))].filter(
      key => this.get(key) !== other.get(key),
    );
  }

  toJSON(): Record<string, V> {
    const object: Record<string, V> = Object.create(null);
    for (const key of this.keys()) object[key] = this.get(key)!;
    return object;
  }
}
