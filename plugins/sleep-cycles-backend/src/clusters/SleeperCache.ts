import { setTimeout as delay } from 'node:timers/promises';
import { Sleeper, SleeperProvider } from 'backstage-plugin-sleep-cycles-node';
import { MINUTE, SECOND } from 'backstage-plugin-sleep-cycles-node/internal';
import { cloneDeep, isEqual } from 'lodash';
import { Clock } from '../clock';
import { askProvider } from '../cloud/askProvider';

/** One instant by both clocks, so that a clock that is set back stops no poll. */
interface Moment {
  at: number;
  uptime: number;
}

/** One sleeper as it was last read. It is replaced when the sleeper differs, and else only its times move. */
export interface Reading {
  sleeper: Sleeper;
  /** When the request began. */
  read: Moment;
  firstRead: Moment;
  isWanted?: boolean;
}

const STEP = 0.25 * SECOND;
const QUICK = 5 * SECOND;
const SLOW = 15 * SECOND;
// What never settles must not be polled for ever.
const FOLLOW_FOR = 30 * MINUTE;
const MOST_READ_SINGLY = 10;
const MAX_BACKOFF = 5 * MINUTE;

const isChanging = ({ state, isReady }: Sleeper) =>
  state !== 'asleep' && (state !== 'awake' || !isReady);

/** One provider's sleepers. It lists them seldom, and reads often only those that are changing. */
export class SleeperCache {
  readonly #readings = new Map<string, Reading>();
  #listed?: Moment;
  #failures = 0;
  #isListWanted = false;
  /** While lists fail too, a read that has failed waits out their back-off. */
  #hasReadFailed = false;
  /** Until this is true, the contents may be old or incomplete. */
  isSynced = false;
  error?: Error;
  /** Changes whenever the contents change. */
  revision = 0;

  /** @param id - That of the factory, which may have made several. */
  constructor(
    readonly id: string,
    readonly provider: Omit<SleeperProvider, 'sleep' | 'wake'>,
    readonly clock: Clock,
  ) {}

  /** For a sentence. */
  get title(): string {
    const { name } = this.provider;
    return `The provider ${this.id}${name ? ` (${name})` : ''}`;
  }

  values(): Reading[] {
    return [...this.#readings.values()];
  }

  /** For someone who has just changed a tag, and need not wait for the next poll. */
  listSoon(): void {
    this.#isListWanted = true;
  }

  /** Reads one sleeper afresh, ahead of the next list. */
  async read(id: string): Promise<Sleeper | undefined> {
    const began = this.#now();
    const sleeper = await askProvider(this.title, () => this.provider.get(id));
    this.#put(id, sleeper, began);
    return sleeper;
  }

  async run(signal: AbortSignal, onListed: () => void): Promise<void> {
    while (!signal.aborted) {
      const followed = this.values().filter(
        ({ sleeper, firstRead, isWanted }) =>
          isWanted ||
          (isChanging(sleeper) && this.#since(firstRead) < FOLLOW_FOR),
      );
      if (this.#since(this.#listed) >= this.#listInterval(followed.length)) {
        await this.#list();
        onListed();
      } else if (
        followed.length <= MOST_READ_SINGLY &&
        (this.isSynced || !this.#hasReadFailed)
      )
        await this.#readDue(followed);
      await delay(STEP, undefined, { ref: false });
    }
  }

  #listInterval(changing: number): number {
    const { pollInterval = MINUTE } = this.provider;
    const quick = Math.min(pollInterval, QUICK);
    if (this.#isListWanted) return quick;
    if (this.#failures)
      return Math.min(quick * 2 ** (this.#failures - 1), MAX_BACKOFF);
    return changing > MOST_READ_SINGLY
      ? Math.max(quick, pollInterval / 12)
      : pollInterval;
  }

  async #readDue(followed: Reading[]): Promise<void> {
    const due = followed.filter(
      ({ read, firstRead }) =>
        this.#since(read) >= (this.#since(firstRead) < MINUTE ? QUICK : SLOW),
    );
    const results = await Promise.allSettled(
      due.map(({ sleeper }) => this.read(sleeper.id)),
    );
    this.#hasReadFailed = results.some(({ status }) => status === 'rejected');
    // The next list says why.
    if (this.#hasReadFailed && this.isSynced)
      await delay(SLOW, undefined, { ref: false });
  }

  async #list(): Promise<void> {
    const began = this.#now();
    this.#isListWanted = false;
    this.#hasReadFailed = false;
    try {
      const listed = await askProvider(this.title, () => this.provider.list());
      const byId = new Map(listed.map(sleeper => [sleeper.id, sleeper]));
      for (const id of new Set([...byId.keys(), ...this.#readings.keys()]))
        this.#put(id, byId.get(id), began);
      [this.isSynced, this.error, this.#failures] = [true, undefined, 0];
      this.#listed = began;
    } catch (error) {
      if (this.error?.message !== (error as Error).message) this.revision++;
      [this.isSynced, this.error] = [false, error as Error];
      this.#failures++;
      this.#listed = this.#now();
    }
  }

  #put(id: string, sleeper: Sleeper | undefined, read: Moment): void {
    const known = this.#readings.get(id);
    // A request that began before a change of ours may not show it.
    if (known && known.read.uptime > read.uptime) return;
    if (isEqual(known?.sleeper, sleeper)) {
      if (known) Object.assign(known, { read, isWanted: false });
      return;
    }
    if (sleeper)
      this.#readings.set(id, {
        sleeper: cloneDeep(sleeper),
        read,
        firstRead: read,
      });
    else this.#readings.delete(id);
    this.revision++;
  }

  #now(): Moment {
    return { at: this.clock.now(), uptime: performance.now() };
  }

  #since(moment?: Moment): number {
    const { at, uptime } = this.#now();
    return moment ? Math.max(at - moment.at, uptime - moment.uptime) : Infinity;
  }
}
