import { SECOND, waitUpTo } from 'backstage-plugin-sleep-cycles-node/internal';
import DataLoader from 'dataloader';

// A query that hangs holds the next up no longer than this.
const LONGEST_WAIT = SECOND;

/**
 * Joins the calls that arrive together, or while the last batch is under way, into one batch.
 * So a flood of them takes one connection, and leaves the others to the tasks.
 */
export function batched<Input, Result>(
  run: (inputs: readonly Input[]) => Promise<Array<Result | Error>>,
): (input: Input) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  const loader = new DataLoader<Input, Result>(inputs => (last = run(inputs)), {
    cache: false,
    // A database limits the parameters of a query.
    maxBatchSize: 200,
    batchScheduleFn: dispatch =>
      void waitUpTo(LONGEST_WAIT, last).then(() => process.nextTick(dispatch)),
  });
  return input => loader.load(input);
}
