import { AuditorService, LoggerService } from '@backstage/backend-plugin-api';
import { HistoryEntry } from 'backstage-plugin-sleep-cycles-common';
import {
  BlockedError,
  MINUTE,
  StaleError,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Clock } from '../clock';
import { NewHistoryEntry } from '../database/HistoryStore';
import { Stores } from '../database/openStores';
import { Tally, TaskKey } from '../database/RunStore';
import { Meters } from '../metrics/Meters';
import { Action, Report } from '../tasks/types';

export interface RecorderOptions {
  stores: Stores;
  auditor: AuditorService;
  logger: LoggerService;
  meters: Meters;
  clock: Clock;
}

type Outcome = HistoryEntry['outcome'];

/** Storing is tried only for a while, so that something that the database refuses does not hold up the rest for good. */
export function recentAmong<T extends { at: number }>(
  items: T[],
  now: number,
): T[] {
  return items.filter(({ at }) => Math.abs(now - at) < 10 * MINUTE);
}

/** Tells what one task did on one cluster: in audit events, history, metrics and the counts of its run. */
export class Recorder {
  #tally: Tally = { done: 0, dryRun: 0, failed: 0 };
  #history: NewHistoryEntry[] = [];
  readonly #unstored: NewHistoryEntry[][] = [];

  constructor(
    private readonly key: TaskKey,
    private readonly options: RecorderOptions,
  ) {}

  async audited<T>(
    { type, target, reason }: Action,
    write: () => Promise<T>,
  ): Promise<T> {
    const event = await this.options.auditor.createEvent({
      eventId: 'cluster-write',
      severityLevel: 'medium',
      meta: { actionType: type, ...this.key, target: { ...target }, reason },
    });
    try {
      const result = await write();
      await event.success();
      return result;
    } catch (error) {
      const isRoutine =
        error instanceof StaleError || error instanceof BlockedError;
      await (isRoutine
        ? event.success({ meta: { written: false } })
        : event.fail({ error: error as Error }));
      throw error;
    }
  }

  count({ type }: Report, outcome: Outcome): void {
    this.#tally[outcome === 'dry-run' ? 'dryRun' : outcome]++;
    this.options.meters.countAction(this.key, type, outcome);
  }

  /** The counts since the last call. */
  takeTally(): Tally {
    const tally = this.#tally;
    this.#tally = { done: 0, dryRun: 0, failed: 0 };
    return tally;
  }

  /** It is stored by the next `flush`. */
  addToHistory(
    { type, target, reason, message, entityRefs }: Report,
    outcome: Outcome,
    actor?: string,
  ): void {
    const { clock, logger } = this.options;
    if (outcome === 'failed')
      logger.warn(
        `${type} of ${target.kind} ${target.name} failed: ${message}`,
      );
    this.#history.push({
      ...this.key,
      at: clock.now(),
      action: type,
      outcome,
      target,
      reason,
      message,
      entityRefs,
      actor,
    });
  }

  /** What the database does not take is kept for `retry`. */
  async flush(atLeast = 1): Promise<void> {
    if (this.#history.length >= atLeast)
      await this.#store(this.#history.splice(0));
  }

  /** Each batch goes alone, so that an entry that the database refuses takes no other batch with it. */
  async retry(): Promise<void> {
    for (const entries of this.#unstored.splice(0)) await this.#store(entries);
  }

  async #store(entries: NewHistoryEntry[]): Promise<void> {
    const { clock, logger, stores } = this.options;
    try {
      await stores.history.add(entries);
    } catch (error) {
      const kept = recentAmong(entries, clock.now());
      if (kept.length) this.#unstored.push(kept);
      logger.warn(`History was not stored: ${(error as Error).message}`);
    }
  }
}
