import { RetryState } from './RetryState';

it('a failed action waits out its back-off, but not a clock that was set back', () => {
  const wake = { type: 'wake', target: { kind: 'Deployment', name: 'app' } };
  const retries = new RetryState(undefined);
  retries.fail(wake, { message: 'HTTP 500', at: 3_600_000 });
  expect(
    [3_601_000, 3_602_000, 0].map(now => retries.waitingAt(now)(wake)),
  ).toEqual([true, false, false]);
});

it('puts a failed wake ahead of sleeps that failed before it', () => {
  const [late, early, wake] = ['change', 'change', 'restore'].map(
    (effect, name) => ({
      type: effect === 'restore' ? 'wake' : 'sleep',
      effect,
      target: { kind: 'Deployment', name },
    }),
  );
  const retries = new RetryState(undefined);
  [early, late, wake].forEach((action, at) =>
    retries.fail(action, { message: 'HTTP 500', at }),
  );
  expect(retries.recentFailuresAmong([late, early, wake], 10_000)).toEqual([
    wake,
    early,
    late,
  ]);
});

it('takes a report as news when its reason changes', () => {
  const retries = new RetryState(undefined);
  const target = { kind: 'Node', name: 'node-1' };
  expect(
    ['deletion-slow', 'deletion-slow', 'deletion-failed'].map(reason =>
      retries.noteOnce({ type: 'kill', target, reason }),
    ),
  ).toEqual([true, false, true]);
});
