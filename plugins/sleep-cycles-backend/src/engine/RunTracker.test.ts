import { newDatabase } from '../__testUtils__/TestBackend';
import { openStores } from '../database/openStores';
import { newRun } from '../database/RunStore';
import { RunTracker } from './RunTracker';

const KEY = { cluster: 'dev', task: 'terminatingPods' };
const SLOT = Date.parse('2035-01-08T03:00:00Z');

it.each([
  [{ done: 0 }, { done: 3 }, { status: 'succeeded', done: 3 }],
  [{ done: 2 }, { done: 1 }, { status: 'succeeded', done: 3 }],
  [{ done: 1 }, { failed: 1 }, { status: 'failed', done: 1, failed: 1 }],
])(
  'a run that two replicas serve at once, with %j and then %j, counts both',
  async (first, second, expected) => {
    const db = newDatabase();
    const { runs } = await openStores({ getClient: async () => db });
    await runs.add(KEY, newRun(SLOT));
    const tracker = new RunTracker(runs, KEY);
    const served = await tracker.openRuns(SLOT);
    for (const counts of [first, second])
      await tracker.record(served, {
        startedAt: SLOT,
        now: SLOT,
        progress: 'finished',
        tally: { done: 0, dryRun: 0, failed: 0, ...counts },
      });
    expect(await runs.last(KEY)).toMatchObject(expected);
  },
);
