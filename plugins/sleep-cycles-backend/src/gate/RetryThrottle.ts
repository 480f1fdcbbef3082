import { SECOND } from 'backstage-plugin-sleep-cycles-node/internal';

const MOST_FAILURES_IN_A_ROW = 200;
const RETRIES_PER_PERIOD = 50;
const PERIOD = 5 * SECOND;

/** While every write fails, as when a webhook is down, only a few are tried again at a time. One success lets all go. */
export class RetryThrottle {
  #failuresInARow = 0;
  #periodBeganAt = -Infinity;

  get isOn(): boolean {
    return this.#failuresInARow > MOST_FAILURES_IN_A_ROW;
  }

  /** No retry is admitted before this time. */
  get nextAt(): number {
    return this.isOn ? this.#periodBeganAt + PERIOD : -Infinity;
  }

  noteSuccess(): void {
    this.#failuresInARow = 0;
  }

  noteFailure(): void {
    this.#failuresInARow++;
  }

  /** While it is on: those that have to wait, which are the last. */
  overflow<T>(retries: T[], now: number): T[] {
    // A clock that is set back must not hold a wake up.
    if (now < this.#periodBeganAt) this.#periodBeganAt = -Infinity;
    if (retries.length === 0) return [];
    if (now < this.nextAt) return retries;
    this.#periodBeganAt = now;
    return retries.slice(RETRIES_PER_PERIOD);
  }
}
