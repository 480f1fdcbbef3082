import { range, times } from 'lodash';
import { dueAmong } from './dueAmong';
import { RetryState } from './RetryState';
import { RetryThrottle } from './RetryThrottle';

const wakes = range(300).map(name => ({
  type: 'wake',
  effect: 'restore',
  target: { kind: 'Deployment', name },
}));

function afterAllFailed() {
  const retries = new RetryState(undefined);
  const throttle = new RetryThrottle();
  for (const wake of wakes) retries.fail(wake, { message: 'HTTP 500', at: 0 });
  times(wakes.length, () => throttle.noteFailure());
  const dueAt = (now, isAskedFor = false) =>
    dueAmong(wakes, { retries, throttle, now, isAskedFor }).length;
  return { throttle, dueAt };
}

it('admits a few retries at a time while all fail, and all after one success', () => {
  const { throttle, dueAt } = afterAllFailed();
  expect([1000, 10_000, 11_000, 15_000].map(now => dueAt(now))).toEqual([
    0, 50, 0, 50,
  ]);
  throttle.noteSuccess();
  expect(dueAt(16_000)).toBe(300);
});

it('holds no wake back for a clock that was set back, or from someone who asks', () => {
  const { dueAt } = afterAllFailed();
  expect([dueAt(200_000), dueAt(10_000), dueAt(11_000, true)]).toEqual([
    50, 50, 300,
  ]);
});
