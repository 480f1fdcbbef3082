import { countBy, range } from 'lodash';
import { WriteQueue } from './WriteQueue';

let queue;
let started;
beforeEach(() => {
  jest.useFakeTimers();
  [queue, started] = [new WriteQueue(), []];
});
afterEach(() => jest.useRealTimers());

function add(namespace, count, { hangs = false, isUrgent = false } = {}) {
  const run = () => {
    started.push(namespace);
    return hangs ? new Promise(() => {}) : Promise.resolve();
  };
  queue.add(range(count).map(() => ({ namespace, isUrgent, run })));
}

it('lets namespaces take turns, after what someone waits for', async () => {
  add('big', 3);
  add('small', 1);
  add('urgent', 1, { isUrgent: true });
  await jest.advanceTimersByTimeAsync(100);
  expect([started, queue.isBusy]).toEqual([
    ['urgent', 'small', 'big', 'big', 'big'],
    false,
  ]);
});

it('starts all that someone waits for in one turn of the event loop, and one other write beside them', () => {
  add('other', 2, { hangs: true });
  add('urgent', 3, { hangs: true, isUrgent: true });
  jest.runOnlyPendingTimers();
  expect(started).toEqual(['urgent', 'urgent', 'urgent', 'other']);
});

it('keeps slots free for others while writes hang, and bounds those in flight', async () => {
  for (const namespace of ['a', 'b', 'c']) add(namespace, 100, { hangs: true });
  await jest.advanceTimersByTimeAsync(10_000);
  expect(started).toHaveLength(32);

  add('healthy', 50);
  add('a', 1, { isUrgent: true });
  await jest.advanceTimersByTimeAsync(400);
  expect(countBy(started.slice(32))).toEqual({ healthy: 50, a: 1 });
});

it('starts nothing that was withdrawn', async () => {
  add('a', 2);
  add('b', 2);
  expect(queue.withdraw(({ namespace }) => namespace === 'a')).toHaveLength(2);
  await jest.advanceTimersByTimeAsync(100);
  expect(started).toEqual(['b', 'b']);
});
