import { DocumentStore } from '../database/DocumentStore';
import { FailureLookup } from '../tasks/types';
import { failuresIn, RetryState, StoredRetryState } from './RetryState';

/** One task's `RetryState` in the database, where all replicas share it. */
export class RetryStore {
  constructor(
    private readonly documents: DocumentStore,
    private readonly key: string,
  ) {}

  async failures(): Promise<FailureLookup> {
    const { body } = await this.documents.read<StoredRetryState>(this.key);
    return failuresIn(body);
  }

  /** @param change - It is called again if another replica wrote first. */
  async update(change: (state: RetryState) => void): Promise<RetryState> {
    let state!: RetryState;
    await this.documents.update<StoredRetryState | undefined>(
      this.key,
      stored => {
        state = new RetryState(stored);
        change(state);
        return state.changed;
      },
    );
    return state;
  }
}
