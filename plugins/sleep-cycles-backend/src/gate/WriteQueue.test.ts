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

it('starts writes in groups, and what someone waits for in any free slot', async () => {
  const answers = [];
  const run = () => new Promise(resolve => answers.push(resolve));
  const answer = async count => {
    answers.splice(0, count).forEach(resolve => resolve());
    await jest.advanceTimersByTimeAsync(10);
    return answers.length;
  };
  queue.add(range(100).map(() => ({ namespace: 'a', isUrgent: false, run })));
  expect([await answer(0), await answer(7), await answer(1)]).toEqual([
    20, 13, 20,
  ]);

  add('urgent', 1, { isUrgent: true });
  expect([await answer(1), started]).toEqual([19, ['urgent']]);
});

it('gives the few slots that urgent writes leave to the others', async () => {
  add('urgent', 18, { hangs: true, isUrgent: true });
  add('other', 5);
  await jest.advanceTimersByTimeAsync(100);
  expect(countBy(started)).toEqual({ urgent: 18, other: 5 });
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

it('keeps room for others while writes that someone waits for hang', async () => {
  add('hanging', 200, { hangs: true, isUrgent: true });
  await jest.advanceTimersByTimeAsync(10_000);
  add('urgent', 1, { isUrgent: true });
  add('other', 5);
  await jest.advanceTimersByTimeAsync(100);
  expect(countBy(started)).toEqual({ hanging: 64, urgent: 1, other: 5 });
});

it('starts nothing that was withdrawn', async () => {
  add('a', 2);
  add('b', 2);
  expect(queue.withdraw(({ namespace }) => namespace === 'a')).toHaveLength(2);
  await jest.advanceTimersByTimeAsync(100);
  expect(started).toEqual(['b', 'b']);
});
