// What a chain of n entities reaches has n²/2 entries, so not all of it is kept.
const MAX_REMEMBERED = 1_000_000;
// Fewer are quickly found again.
const FEWEST_REMEMBERED = 16;

/** Follows edges in one direction to their ends. */
export class Graph {
  readonly #reached = new Map<string, Set<string>>();
  #remembered = 0;

  constructor(
    private readonly next: { get(from: string): string[] | undefined },
  ) {}

  /** Nearest first. A node in a cycle reaches itself. */
  reachFrom(starts: string[]): Set<string> {
    return starts.length === 1
      ? this.#reachFromOne(starts[0])
      : this.#walk(starts);
  }

  #walk(starts: string[]): Set<string> {
    const found = new Set(starts.flatMap(from => this.next.get(from) ?? []));
    // A set also visits what is added while it is walked.
    for (const from of found) this.next.get(from)?.forEach(to => found.add(to));
    return found;
  }

  #reachFromOne(start: string): Set<string> {
    let found = this.#reached.get(start);
    if (!found) {
      found = this.#walk([start]);
      if (found.size < FEWEST_REMEMBERED) return found;
      this.#remembered += found.size;
      if (this.#remembered <= MAX_REMEMBERED) this.#reached.set(start, found);
    }
    return found;
  }
}
