import { RetryState } from './RetryState';

it('a failed action waits out its back-off, but not a clock that was set back', () => {
  const wake = { type: 'wake', target: { kind: 'Deployment', name: 'app' } };
  const retries = new RetryState(undefined);
  retries.fail(wake, { message: 'HTTP 500', at: 3_600_000 });
  expect(
    [3_601_000, 3_602_000, 0].map(now => retries.waitingAt(now)(wake)),
  ).toEqual([true, false, false]);
});
