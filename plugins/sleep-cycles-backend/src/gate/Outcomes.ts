import {
  BlockedError,
  RefusalError,
  StaleError,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { map, reject } from 'lodash';
import { Clock } from '../clock';
import { Action, StateUpdate } from '../tasks/types';
import { recentAmong, Recorder } from './Recorder';
import { RetryState } from './RetryState';
import { RetryStore } from './RetryStore';
import { RetryThrottle } from './RetryThrottle';

/** An action that the cap has let through. */
export interface Booked {
  action: Action;
  bookedAt: number;
}

interface Outcome extends Booked {
  at: number;
  error?: Error;
  stateUpdate?: StateUpdate;
}

export type MemoryUpdater = (updates: StateUpdate[]) => Promise<void>;

const HISTORY_BATCH = 50;

export const isFailure = ({ error }: Outcome) =>
  error !== undefined && !(error instanceof StaleError);

/** With no answer, a write may have landed. */
export const hasWrittenNothing = ({ error }: Outcome) =>
  [StaleError, BlockedError, RefusalError].some(type => error instanceof type);

/** What has come of one task's writes, until it is stored. */
export class Outcomes {
  #unstored: Outcome[] = [];

  constructor(
    private readonly recorder: Recorder,
    private readonly retries: RetryStore,
    private readonly throttle: RetryThrottle,
    private readonly clock: Clock,
  ) {}

  get unstored(): Booked[] {
    return this.#unstored;
  }

  /** Makes a write, and notes how it ended. */
  async attempt(
    { action, bookedAt }: Booked,
    write: () => Promise<StateUpdate | void>,
  ): Promise<void> {
    const { clock, recorder, throttle } = this;
    const outcome: Pick<Outcome, 'error' | 'stateUpdate'> = {};
    try {
      outcome.stateUpdate = (await write()) ?? undefined;
      throttle.noteSuccess();
      recorder.count(action, 'done');
      if (!action.isUpkeep) recorder.addToHistory(action, 'done');
    } catch (error) {
      outcome.error = error as Error;
      if (error instanceof StaleError) outcome.stateUpdate = error.forget;
      else if (!(error instanceof BlockedError)) {
        throttle.noteFailure();
        recorder.count(action, 'failed');
      }
    }
    this.#unstored.push({ action, bookedAt, ...outcome, at: clock.now() });
    await recorder.flush(HISTORY_BATCH);
  }

  /** If that fails, the next call tries again. */
  async store(
    updateMemory: MemoryUpdater,
  ): Promise<{ outcomes: Outcome[]; retries: RetryState }> {
    const outcomes = this.#unstored.splice(0);
    let retries: RetryState;
    try {
      await updateMemory(
        outcomes.flatMap(({ stateUpdate }) => stateUpdate ?? []),
      );
      for (const outcome of outcomes) outcome.stateUpdate = undefined;
      retries = await this.#updateRetries(outcomes);
    } catch (error) {
      const recent = recentAmong(outcomes, this.clock.now());
      this.#unstored = [...recent, ...this.#unstored];
      throw error;
    }
    await this.recorder.flush();
    return { outcomes, retries };
  }

  async #updateRetries(outcomes: Outcome[]): Promise<RetryState> {
    let news: Outcome[] = [];
    const retries = await this.retries.update(state => {
      state.succeed(map(reject(outcomes, 'error'), 'action'));
      news = outcomes.filter(isFailure).filter(({ action, error, at }) => {
        const { message, status } = error as RefusalError;
        const isBlocked = error instanceof BlockedError;
        const isNews = state.fail(
          action,
          { message, status, isBlocked, at },
          isBlocked ? error.waitMillis : undefined,
        );
        return isNews && !isBlocked;
      });
    });
    for (const { action, error } of news)
      this.recorder.addToHistory(
        { ...action, message: error!.message },
        'failed',
      );
    return retries;
  }
}
