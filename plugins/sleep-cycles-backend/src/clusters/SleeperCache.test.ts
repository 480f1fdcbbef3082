import { setTimeout as delay } from 'node:timers/promises';
import { eventually } from 'sleep-cycles-sandbox';
import { SleeperCache } from './SleeperCache';

it('follows a start while lists fail, and waits for the next list once a read fails too', async () => {
  let now = 0;
  const starting = { id: 'db', state: 'waking' };
  const provider = {
    list: jest
      .fn()
      .mockResolvedValueOnce([starting])
      .mockRejectedValue(new Error('Throttled')),
    get: jest.fn(async () => starting),
  };
  const cache = new SleeperCache('cloud', provider, { now: () => now });
  const stopped = new AbortController();
  const running = cache.run(stopped.signal, () => {});
  const expectCalls = (lists, reads) =>
    eventually(() =>
      expect(
        [provider.list, provider.get].map(({ mock }) => mock.calls.length),
      ).toEqual([lists, reads]),
    );
  try {
    await eventually(() => expect(cache.isSynced).toBe(true));
    now += 60_000;
    await expectCalls(2, 1);

    provider.get.mockRejectedValue(new Error('Throttled'));
    now += 60_000;
    await expectCalls(3, 2);
    // That is several steps of its loop, in each of which the read is due.
    await delay(1000);
    expect(provider.get).toHaveBeenCalledTimes(2);
  } finally {
    stopped.abort();
    await running;
  }
});
