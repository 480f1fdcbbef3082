import { createDeferred } from '@backstage/types';
import { SECOND } from 'backstage-plugin-sleep-cycles-node/internal';

export interface Write {
  namespace: string;
  /** Someone is waiting for it, so it goes first. */
  isUrgent: boolean;
  /** Never rejects. */
  run(): Promise<void>;
}

const SLOTS = 20;
const FEWEST_STARTED = 8;
const SLOW_AFTER = 0.5 * SECOND;
// Writes that hang hold seats of the API server, which other clients need too.
const MOST_IN_FLIGHT = 96;
const MOST_IN_FLIGHT_FOR_SLOW = 32;
const MOST_IN_FLIGHT_FOR_URGENT_SLOW = 64;

/**
 * Runs writes a few at a time, with namespaces taking turns. A write that is
 * slow gives its slot up, and its namespace takes none until it answers in time
 * again, so that a webhook that hangs in one namespace delays no other.
 */
export class WriteQueue<T extends Write> {
  #urgent: T[] = [];
  /** In the order of their turns. Each list is reversed, so that taking the next is cheap. */
  #byNamespace = new Map<string, T[]>();
  readonly #inFlight = new Set<T>();
  readonly #inSlots = new Set<T>();
  readonly #overdue = new Set<T>();
  readonly #slowNamespaces = new Set<string>();
  #isStartScheduled = false;
  #idle = createDeferred();

  get isBusy(): boolean {
    return (
      this.#inFlight.size + this.#urgent.length + this.#byNamespace.size > 0
    );
  }

  /** Whether writes that nobody waits for have yet to start. */
  get hasBacklog(): boolean {
    return this.#byNamespace.size > 0;
  }

  get inFlight(): T[] {
    return [...this.#inFlight];
  }

  idle(): Promise<void> {
    return this.isBusy ? this.#idle : Promise.resolve();
  }

  /** They go ahead of what waits in their namespaces. */
  add(writes: T[]): void {
    const turns = new Map<string, T[]>();
    for (const { namespace } of writes.filter(write => !write.isUrgent))
      turns.set(namespace, this.#byNamespace.get(namespace) ?? []);
    for (const write of [...writes].reverse())
      if (!write.isUrgent) turns.get(write.namespace)!.push(write);
    if (turns.size)
      this.#byNamespace = new Map([...turns, ...this.#byNamespace]);
    this.#urgent = [...this.#urgent, ...writes.filter(write => write.isUrgent)];
    this.#scheduleStart();
  }

  /**
   * Takes back writes that have not started.
   *
   * @param namespaces - The only ones to look in, so that a Wake does not go through a whole backlog.
   */
  withdraw(
    isChosen: (write: T) => boolean,
    namespaces: Iterable<string> = this.#byNamespace.keys(),
  ): T[] {
    const withdrawn: T[] = [];
    const isKept = (write: T) => !(isChosen(write) && withdrawn.push(write));
    this.#urgent = this.#urgent.filter(isKept);
    for (const namespace of namespaces) {
      const kept = this.#byNamespace.get(namespace)?.filter(isKept);
      if (kept?.length) this.#byNamespace.set(namespace, kept);
      else this.#byNamespace.delete(namespace);
    }
    this.#scheduleStart();
    return withdrawn;
  }

  /**
   * Writes start in groups, which takes a sixth less CPU than waking up for each.
   * The urgent ones do not wait for that.
   */
  #scheduleStart(): void {
    if (this.#isStartScheduled) return;
    this.#isStartScheduled = true;
    setImmediate(() => {
      this.#isStartScheduled = false;
      this.#fillSlots(() => this.#takeUrgent());
      // A flood of urgent ones may never leave that many slots free.
      if (
        SLOTS - this.#inSlots.size >= FEWEST_STARTED ||
        [...this.#inSlots].every(({ isUrgent }) => isUrgent)
      )
        this.#fillSlots(() => this.#takeNext());
      if (!this.isBusy) {
        this.#slowNamespaces.clear();
        this.#idle.resolve();
        this.#idle = createDeferred();
      }
    });
  }

  #fillSlots(take: () => T | undefined): void {
    while (this.#hasRoom) {
      const write = take();
      if (!write) return;
      void this.#run(write);
    }
  }

  get #hasRoom(): boolean {
    return this.#inFlight.size < MOST_IN_FLIGHT && this.#inSlots.size < SLOTS;
  }

  #takeUrgent(): T | undefined {
    const mayBeSlow = this.#inFlight.size < MOST_IN_FLIGHT_FOR_URGENT_SLOW;
    const at = this.#urgent.findIndex(
      ({ namespace }) => mayBeSlow || !this.#slowNamespaces.has(namespace),
    );
    return at < 0 ? undefined : this.#urgent.splice(at, 1)[0];
  }

  #takeNext(): T | undefined {
    const { size } = this.#inFlight;
    for (const [namespace, writes] of this.#byNamespace) {
      if (
        size >= MOST_IN_FLIGHT_FOR_SLOW &&
        this.#slowNamespaces.has(namespace)
      )
        continue;
      this.#byNamespace.delete(namespace);
      if (writes.length > 1) this.#byNamespace.set(namespace, writes);
      return writes.pop();
    }
    return undefined;
  }

  async #run(write: T): Promise<void> {
    this.#inFlight.add(write);
    if (write.isUrgent || !this.#slowNamespaces.has(write.namespace))
      this.#inSlots.add(write);
    const timer = setTimeout(() => {
      this.#overdue.add(write);
      this.#slowNamespaces.add(write.namespace);
      this.#inSlots.delete(write);
      this.#scheduleStart();
    }, SLOW_AFTER);

    await write.run();
    clearTimeout(timer);
    if (
      ![...this.#overdue].some(({ namespace }) => namespace === write.namespace)
    )
      this.#slowNamespaces.delete(write.namespace);
    this.#overdue.delete(write);
    this.#inSlots.delete(write);
    this.#inFlight.delete(write);
    this.#scheduleStart();
  }
}
