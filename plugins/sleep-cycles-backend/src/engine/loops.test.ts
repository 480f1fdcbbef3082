import { setTimeout as delay } from 'node:timers/promises';
import { mockServices } from '@backstage/backend-test-utils';
import { ConfigReader } from '@backstage/config';
import { createDeferred } from '@backstage/types';
import { Cron } from 'backstage-plugin-sleep-cycles-common';
import {
  Policy,
  readConfig,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { eventually } from 'sleep-cycles-sandbox';
import { newDatabase } from '../__testUtils__/TestBackend';
import { openStores } from '../database/openStores';
import { newRun } from '../database/RunStore';
import { Gate } from '../gate/Gate';
import { SleepLoop } from './SleepLoop';
import { TimedLoop } from './TimedLoop';

const MINUTE = 60_000;
const TICK = { type: 'tick' };
const [config] = readConfig(
  new ConfigReader({
    sleepCycles: { timezone: 'UTC', clusters: [{ name: 'dev' }] },
  }),
).clusters;
const policy = new Policy({ entities: [], isSettled: true }, 0);
const wakeOf = target => ({
  type: 'wake',
  effect: 'restore',
  target,
  entityRefs: [],
  reason: 'schedule',
  message: 'Wake it.',
});
const WEB = { kind: 'Deployment', namespace: 'shop', name: 'web' };
let now;
let loop;
let database;

/** A loop on a real gate and database, for a task whose plans the test writes. */
async function create(Loop, more = {}) {
  now = Date.parse('2035-01-08T12:00:00Z');
  database = newDatabase();
  const task = {
    name: 'sleep',
    observe: jest.fn(),
    plan: jest.fn(() => ({ actions: [], skips: [] })),
    apply: jest.fn(async () => {}),
    ...more,
  };
  const options = {
    task,
    config,
    cluster: { config, revision: 'first' },
    stores: await openStores({ getClient: async () => database }),
    policies: { current: jest.fn(async () => policy) },
    accessReview: { missing: async () => [] },
    clock: { now: () => now },
    auditor: mockServices.auditor.mock({
      createEvent: async () => ({ success() {}, fail() {} }),
    }),
    logger: mockServices.logger.mock(),
    meters: new Proxy({}, { get: () => () => {} }),
  };
  const beforeWake = jest.fn();
  loop = new Loop({ ...options, gate: new Gate(options) }, beforeWake);
  return { ...options, beforeWake };
}

async function start(Loop, more) {
  const parts = await create(Loop, more);
  loop.start();
  return parts;
}

afterEach(async () => {
  await loop.stop();
  await database.destroy();
});

describe('the sleep loop', () => {
  it('makes no pass until it is started', async () => {
    const { task } = await create(SleepLoop);
    await loop.request({ type: 'run' });
    expect(task.plan).not.toHaveBeenCalled();
    loop.start();
    await loop.request(TICK);
    expect(task.plan).toHaveBeenCalledTimes(1);
  });

  it('lets Wakes go ahead of a routine plan for a while, and tries each one twice', async () => {
    const focus = namespace => ({ type: 'focus', scopes: [{ namespace }] });
    const [planned, waiting] = [[], ['b', 'c', 'd', 'e']];
    const { task } = await start(SleepLoop);
    await loop.request(TICK);
    const last = createDeferred();
    task.plan.mockImplementation((_, { trigger: { scopes } }) => {
      planned.push(scopes?.map(({ namespace }) => namespace).join('') ?? 'all');
      if (!scopes) return { actions: [], skips: [] };
      now += 8000;
      if (waiting.length) void loop.request(focus(waiting.shift()));
      else last.resolve();
      return { actions: [], skips: [], covers: [] };
    });
    await loop.request(focus('a'));
    await last;
    await loop.request(TICK);
    expect(planned).toEqual(['a', 'ba', 'cb', 'all', 'd', 'ed', 'all']);
  });

  it('plans at a tick only if the cluster has changed or a minute has passed', async () => {
    const { cluster, task } = await start(SleepLoop);
    const plansAfterTick = async () => {
      await loop.request(TICK);
      return task.plan.mock.calls.length;
    };
    expect([await plansAfterTick(), await plansAfterTick()]).toEqual([1, 1]);
    cluster.revision = 'second';
    expect([await plansAfterTick(), await plansAfterTick()]).toEqual([2, 2]);
    now += MINUTE;
    expect(await plansAfterTick()).toBe(3);
  });

  it.each([
    ['a window has begun', () => (now += MINUTE)],
    [
      'an override has been made',
      ({ overrides }) =>
        jest.spyOn(overrides, 'active').mockResolvedValue([{ id: 'awake' }]),
    ],
  ])(
    'does not undo another replica’s wake if %s before it reads the cluster',
    async (_, change) => {
      const { stores, task } = await start(SleepLoop);
      task.observe.mockImplementationOnce(() => change(stores));
      task.plan.mockReturnValueOnce({
        actions: [{ ...wakeOf(WEB), type: 'sleep', effect: 'change' }],
        skips: [],
        changesAt: now + MINUTE,
      });
      await loop.request(TICK);
      expect([task.plan.mock.calls.length, task.apply.mock.calls]).toEqual([
        2,
        [],
      ]);
    },
  );

  it.each([
    ['in its namespace', {}],
    ["with its provider's", { queue: 'RDS instances' }],
  ])(
    'drops a write that still waits %s, once a plan for its object has none',
    async (_, more) => {
      const { task } = await start(SleepLoop);
      const names = Array.from({ length: 100 }, (__, index) => `app-${index}`);
      const actions = names.map(name => ({
        ...wakeOf({ ...WEB, name }),
        ...more,
      }));
      const writes = createDeferred();
      task.apply.mockReturnValue(writes);
      await loop.gate.submit({ actions }, false);
      await loop.gate.submit(
        { actions: [], covers: [actions[99].target] },
        true,
      );
      writes.resolve();
      await loop.gate.idle();
      expect(task.apply.mock.calls.map(([{ target }]) => target.name)).toEqual(
        names.slice(0, 99),
      );
    },
  );

  it.each([
    ['has cordons lifted before a workload wakes', WEB, 1],
    ['leaves cordons on for a cloud resource', { kind: 'DB', name: 'db' }, 0],
  ])('%s', async (_, target, calls) => {
    const { beforeWake, task } = await start(SleepLoop);
    task.plan.mockReturnValueOnce({ actions: [wakeOf(target)], skips: [] });
    await loop.request(TICK);
    expect(task.apply).toHaveBeenCalledTimes(1);
    expect(beforeWake).toHaveBeenCalledTimes(calls);
  });

  it.each([
    ['the cluster', ({ task }) => task.observe],
    ['the database', ({ policies }) => policies.current],
  ])(
    'does not spin if %s fails just as a slow write ends',
    async (_, readOf) => {
      const parts = await start(SleepLoop);
      const write = createDeferred();
      parts.task.apply.mockReturnValue(write);
      // A change that is due at once keeps the pass from waiting for its write.
      parts.task.plan.mockReturnValueOnce({
        actions: [wakeOf(WEB)],
        skips: [],
        changesAt: now,
      });
      await loop.request(TICK);

      const read = readOf(parts).mockClear();
      read.mockImplementation(async () => {
        await delay(1);
        throw new Error('It is down');
      });
      write.resolve();
      await eventually(async () => expect(read).toHaveBeenCalled());
      await delay(300);
      expect(read.mock.calls.length).toBeLessThan(5);
    },
  );
});

describe('a timed loop', () => {
  const cadence = () => ({ interval: 10 * MINUTE });

  it('plans at its interval and on request, and not when the cluster changes', async () => {
    const { cluster, task } = await start(TimedLoop, { cadence });
    await loop.request(TICK);
    cluster.revision = 'second';
    now += 9 * MINUTE;
    await loop.request(TICK);
    expect(task.plan).toHaveBeenCalledTimes(1);
    now += MINUTE;
    await loop.request(TICK);
    await loop.request({ type: 'run' });
    expect(task.plan).toHaveBeenCalledTimes(3);
  });

  it('that is off looks once a minute whether it has anything to tidy up, and then follows that through', async () => {
    const { policies, task } = await start(TimedLoop, { name: 'drain' });
    const tick = async millis => {
      now += millis;
      await loop.request(TICK);
      return [policies.current, task.plan].map(({ mock }) => mock.calls.length);
    };
    expect(await tick(0)).toEqual([1, 1]);
    await loop.state.replaceMemory({}, { memory: { left: 'behind' } });
    expect(await tick(MINUTE - 1)).toEqual([1, 1]);
    task.plan.mockReturnValue({ actions: [], skips: [], isUnfinished: true });
    expect(await tick(1)).toEqual([2, 2]);
    expect(await tick(1)).toEqual([3, 3]);
  });

  it.each([
    ['history', ({ history }) => jest.spyOn(history, 'add')],
    ['its notes', ({ documents }) => jest.spyOn(documents, 'update')],
  ])(
    'stores what a write did, although a query for %s fails once',
    async (_, spyOn) => {
      const { task, stores } = await start(TimedLoop, { cadence });
      task.plan.mockReturnValueOnce({
        actions: [wakeOf(WEB)],
        skips: [],
        memory: {},
      });
      task.plan.mockImplementation((_snapshot, { memory }) => ({
        actions: [],
        skips: [],
        memory,
      }));
      task.apply.mockImplementation(async () => {
        spyOn(stores).mockRejectedValueOnce(new Error('Connection reset'));
        return memory => ({ ...memory, isDone: true });
      });
      await loop.request(TICK);
      await loop.request(TICK);
      expect((await loop.state.memory()).body).toEqual({ isDone: true });
      expect((await stores.history.ofCluster('dev', {})).items).toMatchObject([
        { action: 'wake', outcome: 'done' },
      ]);
    },
  );

  it('counts a failed write once, although its notes cannot be stored for a while', async () => {
    const { task } = await start(TimedLoop, { cadence });
    task.plan.mockReturnValue({ actions: [wakeOf(WEB)], skips: [] });
    task.apply.mockRejectedValue(new Error('Refused'));
    const down = new Error('Connection reset');
    jest
      .spyOn(loop.state, 'updateMemory')
      .mockRejectedValueOnce(down)
      .mockRejectedValueOnce(down);
    await loop.request(TICK);
    await loop.request(TICK);
    now += 2000;
    await loop.request(TICK);
    expect(task.apply).toHaveBeenCalledTimes(2);
  });

  it.each(['setStatus', 'addCounts', 'update'])(
    'ends a run with its counts, although %s fails once',
    async method => {
      const { task, stores } = await start(TimedLoop, { cadence });
      task.plan.mockReturnValueOnce({ actions: [wakeOf(WEB)], skips: [] });
      await stores.runs.add(loop.state.key, newRun(now));
      jest
        .spyOn(method in loop.state ? loop.state : stores.runs, method)
        .mockRejectedValueOnce(new Error('Connection reset'));
      await loop.request(TICK);
      await loop.request(TICK);
      expect(await stores.runs.last(loop.state.key)).toMatchObject({
        status: 'succeeded',
        done: 1,
      });
    },
  );

  it('counts a write that ends after its task was suspended', async () => {
    const { task, stores } = await start(TimedLoop, { cadence });
    const { key } = loop.state;
    const write = createDeferred();
    task.plan.mockReturnValueOnce({ actions: [wakeOf(WEB)], skips: [] });
    task.apply.mockReturnValue(write);
    await stores.runs.add(key, newRun(now));
    const pass = loop.request({ type: 'run' });
    await eventually(() => expect(task.apply).toHaveBeenCalled());
    await stores.suspensions.set(key, {
      by: 'user:default/admin',
      at: new Date(now).toISOString(),
    });
    loop.interrupt();
    await pass;
    write.resolve();
    await eventually(async () =>
      expect(await stores.runs.last(key)).toMatchObject({
        status: 'running',
        done: 1,
      }),
    );
  });

  it('misses no run of a cron that it did not have at the time', async () => {
    let cron = Cron.parse('0 12 * * *');
    const { stores } = await start(TimedLoop, { cadence: () => ({ cron }) });
    const statusAfter = async hours => {
      now += hours * 60 * MINUTE;
      await loop.request(TICK);
      return (await stores.runs.last(loop.state.key)).status;
    };
    expect(await statusAfter(0)).toBe('succeeded');
    cron = Cron.parse('0 14 * * *');
    expect([await statusAfter(6), await statusAfter(24)]).toEqual([
      'succeeded',
      'missed',
    ]);
  });

  it('reports a failed read, and tries again long before its interval', async () => {
    const { task } = await start(TimedLoop, { cadence });
    task.observe.mockRejectedValueOnce(new Error('It is down'));
    await loop.request(TICK);
    expect(await loop.state.status()).toMatchObject({ problem: 'It is down' });
    now += MINUTE;
    await loop.request(TICK);
    expect((await loop.state.status()).problem).toBeUndefined();
  });
});
