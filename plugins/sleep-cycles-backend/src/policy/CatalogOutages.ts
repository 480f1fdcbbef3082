import {
  SECOND,
  SleepCyclesConfig,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { inRange } from 'lodash';
import { Clock } from '../clock';
import { DocumentStore } from '../database/DocumentStore';

/** The readings of the catalog have all failed since a time. */
export interface CatalogFailure {
  since: number;
  message: string;
}

interface Stored {
  failure?: CatalogFailure;
  /** When the catalog was first read again after the last outage. */
  endedAt?: number;
}

/** Why the copy may lack what people have asked for. */
export interface Outage {
  /** One that has lasted for `catalog.settle`. */
  failure?: CatalogFailure;
  /** The copy is still the one from before a long stop of the backend. */
  isFromBeforeStop: boolean;
  /** Either of those has just ended, and the catalog has until this time to catch up. */
  catchesUpAt?: number;
}

export const COPY_DEADLINE = 90 * SECOND;
const KEY = 'catalog-outage';
// Apart from the copy, which would otherwise change with every reading.
const READ_AT_KEY = 'catalog-read-at';

/** Keeps track, for all replicas, of the times in which the catalog was not read. */
export class CatalogOutages {
  readonly #startedAt: number;

  constructor(
    private readonly settings: SleepCyclesConfig['catalog'],
    private readonly documents: DocumentStore,
    private readonly clock: Clock,
  ) {
    this.#startedAt = clock.now();
  }

  /** Whether the last reading was long before a time. */
  async isUnreadBefore(time: number): Promise<boolean> {
    const { refresh, settle } = this.settings;
    const { body = -Infinity } = await this.documents.read<number>(READ_AT_KEY);
    return time - body > settle + refresh + COPY_DEADLINE;
  }

  async current(): Promise<Outage> {
    const [now, { settle }] = [this.clock.now(), this.settings];
    const [{ body: { failure, endedAt = -Infinity } = {} }, isFromBeforeStop] =
      await Promise.all([
        this.documents.read<Stored>(KEY),
        // The clock may have been set back since the start.
        this.isUnreadBefore(Math.min(this.#startedAt, now)),
      ]);
    return {
      failure: failure && now - failure.since >= settle ? failure : undefined,
      isFromBeforeStop,
      catchesUpAt: inRange(now - endedAt, settle)
        ? endedAt + settle
        : undefined,
    };
  }

  noteFailure({ message }: Error): Promise<void> {
    const now = this.clock.now();
    return this.documents.update<Stored>(KEY, (stored = {}) => ({
      ...stored,
      failure: { since: Math.min(stored.failure?.since ?? now, now), message },
    }));
  }

  /** For a reading that has been stored. */
  async noteReading(beganAt: number): Promise<void> {
    const { failure, isFromBeforeStop } = await this.current();
    await this.documents.update<Stored>(KEY, stored => ({
      endedAt: failure || isFromBeforeStop ? beganAt : stored?.endedAt,
    }));
    await this.documents.update(READ_AT_KEY, () => beganAt);
  }
}
