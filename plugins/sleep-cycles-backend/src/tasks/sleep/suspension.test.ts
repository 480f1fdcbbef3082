import { BROKEN_IMAGE, GoogleStandIn } from 'sleep-cycles-sandbox';
import { component, entity } from '../../__testUtils__/entities';
import {
  MONDAY_NIGHT,
  OFFICE_HOURS,
  OWNER,
  TUESDAY_MORNING,
} from '../../__testUtils__/TestBackend';
import {
  expectAsleep,
  expectAwake,
  useSandbox,
} from '../../__testUtils__/useSandbox';

const world = useSandbox();
const SUSPENSION = '/clusters/dev/tasks/sleep/suspension';
const WEB = component('web', OFFICE_HOURS);
const WEB_AND_DB = [
  component('web', OFFICE_HOURS, { dependsOn: 'component:db' }),
  component('db', { awake: 'on-demand' }),
];
const suspendWeb = (backend, length = '7d') =>
  backend.override('web', { state: 'suspended', for: length });
const suspendTask = (backend, body = {}) =>
  backend.request('PUT', SUSPENSION, { body });
const add = name => world.addWorkload(name, { replicas: 1 });
const expectTab = (backend, name, expected) =>
  backend.tickUntil(async () =>
    expect(await backend.tab(name)).toMatchObject(expected),
  );

async function startAsleep(workload, more) {
  const backend = await world.startBackend({
    entities: [WEB],
    at: MONDAY_NIGHT,
    ...more,
  });
  await expectAsleep(backend, workload);
  return backend;
}

async function wakeUnready(backend, workload) {
  await workload.setImage(BROKEN_IMAGE);
  backend.travel(TUESDAY_MORNING);
  await backend.tickUntil(async () =>
    expect(await workload.replicas()).toBe(1),
  );
}

describe('a wake that is under way', () => {
  it.each([
    ['the workload', suspendWeb],
    ['the task', suspendTask],
  ])(
    'is over for good once its pods are ready, though %s is suspended',
    async (_, suspend) => {
      const web = await add('web');
      const backend = await startAsleep(web);
      await wakeUnready(backend, web);
      await suspend(backend);
      expect((await backend.tab('web')).state).toBe('waking');

      await web.setImage('app:1');
      await web.settled();
      backend.travel('10m');
      await expectTab(backend, 'web', {
        state: 'awake',
        reason: expect.stringContaining('suspended'),
      });
      await backend.tick();

      await web.setImage(BROKEN_IMAGE);
      await web.scale(4);
      await expectTab(backend, 'web', {
        state: 'awake',
        workloads: [{ replicas: 4 }],
      });
      expect((await backend.get('/fleet')).counts.problems).toBe(0);
    },
  );

  it('holds no pool up past its timeout while the workload is suspended', async () => {
    const google = await GoogleStandIn.start();
    const pool = google.pools.add('apps');
    const web = await add('web');
    const backend = await startAsleep(web, {
      entities: [
        WEB,
        entity('resource:pool', {
          awake: 'on-demand',
          'cloud-resources': pool,
        }),
      ],
      cluster: {
        ...google.clusterConfig,
        providers: { gcp: { projects: ['demo'] } },
      },
    });
    const expectPool = expected =>
      backend.stepUntil('1s', async () => {
        await google.advance();
        const { clusters } = await backend.get(
          '/entities/resource/default/pool',
        );
        expect(clusters[0].resources).toMatchObject([expected]);
      });
    try {
      await expectPool({ state: 'asleep' });
      await web.setImage(BROKEN_IMAGE);
      backend.travel(TUESDAY_MORNING);
      await expectPool({ state: 'awake' });
      await expectTab(backend, 'web', { workloads: [{ replicas: 1 }] });
      await suspendWeb(backend);
      await expectPool({ skip: { reason: 'needs-nodes' } });
      backend.travel('10m');
      await expectPool({ state: 'asleep' });
    } finally {
      await google.stop();
    }
  });

  it('is not recorded as failed while the cluster cannot be read', async () => {
    const web = await add('web');
    const responses = [];
    let isAway = false;
    const proxied = await world.throughProxy(async exchange => {
      responses.push(exchange.response);
      return isAway
        ? exchange.refuse(503)
        : exchange.relay(await exchange.ask());
    });
    const backend = await startAsleep(web, proxied);
    await wakeUnready(backend, web);
    isAway = true;
    responses.forEach(response => response.destroy());
    await backend.tickUntil(async () =>
      expect((await backend.task('sleep')).problem).toContain('Deployment'),
    );
    backend.travel('10m');
    await backend.tick();
    expect(await backend.failures()).toEqual([]);

    isAway = false;
    await backend.tickUntil(async () =>
      expect(await backend.failures()).toHaveLength(1),
    );
  });

  it('is not timed from before the suspension, if it was refused then', async () => {
    const web = await add('web');
    let isRefused = false;
    const proxied = await world.throughProxy(async exchange =>
      exchange.method === 'PATCH' && isRefused
        ? exchange.refuse(403)
        : exchange.relay(await exchange.ask()),
    );
    const backend = await startAsleep(web, proxied);
    isRefused = true;
    backend.travel(TUESDAY_MORNING);
    await expectTab(backend, 'web', { state: 'failed' });
    await suspendTask(backend);
    await backend.tick();
    backend.travel('1h');
    await web.setImage(BROKEN_IMAGE);
    await web.scale(2);
    await expectTab(backend, 'web', {
      state: 'awake',
      workloads: [{ replicas: 2 }],
    });
  });

  it('waits for its dependency afresh after a suspension', async () => {
    const [web, db] = [await add('web'), await add('db')];
    const backend = await startAsleep(db, { entities: WEB_AND_DB });
    await wakeUnready(backend, db);
    await backend.skips(web, 'awaits-dependency');
    await suspendWeb(backend, '1h');
    await backend.tickUntil(async () => expect(await db.replicas()).toBe(0));

    backend.travel('1h');
    await backend.tickUntil(async () => expect(await db.replicas()).toBe(1));
    await backend.tick();
    expect(await web.replicas()).toBe(0);
  });
});

it('a suspended sleeper that someone scales up gets its dependency', async () => {
  const [web, db] = [await add('web'), await add('db')];
  const backend = await startAsleep(db, { entities: WEB_AND_DB });
  await suspendWeb(backend);
  await web.scale(1);
  await expectAwake(backend, db);
  expect((await backend.tab('db')).cause.type).toBe('dependency');
});

it("the fleet's list promises no wake that a suspended task will not make", async () => {
  const backend = await startAsleep(await add('web'));
  const expectRow = (message, until) =>
    backend.tickUntil(async () => {
      const [row] = (await backend.get('/fleet?list=asleep')).rows;
      expect([row.message, row.until && Date.parse(row.until)]).toEqual([
        expect.stringContaining(message),
        until && Date.parse(until),
      ]);
    });
  await expectRow('Asleep by the schedule', TUESDAY_MORNING);
  await suspendTask(backend, { for: '1h' });
  await expectRow('task is suspended', TUESDAY_MORNING);
  backend.travel('1h');
  await suspendTask(backend, { from: '2035-01-09T07:00:00Z' });
  await expectRow('Asleep by the schedule', undefined);
  backend.travel(TUESDAY_MORNING);
  await expectRow('task is suspended', undefined);
});

describe('a booked suspension of the task', () => {
  const FROM = '2035-01-09T07:00:00.000Z';

  it.each([
    ['ends before the wake', '30m', '2035-01-09T08:00:00.000Z'],
    ['ends in awake hours', '3h', '2035-01-09T10:00:00.000Z'],
    ['outlasts the awake hours', '13h', '2035-01-10T08:00:00.000Z'],
    ['has no end', undefined, undefined],
  ])('that %s shows in the time of the wake', async (_, length, at) => {
    const backend = await startAsleep(await add('web'));
    await suspendTask(backend, { from: FROM, for: length });
    await expectTab(backend, 'web', { state: 'asleep' });
    expect((await backend.tab('web')).next?.at).toBe(at);
    expect((await backend.get('/fleet?list=asleep')).rows[0].until).toBe(at);
  });

  it('is told to someone who books a wake in it, or whose override ends in it', async () => {
    const backend = await startAsleep(await add('web'));
    await suspendTask(backend, { from: FROM, for: '3h' });
    expect((await backend.task('sleep')).nextRun).toBe(
      '2035-01-09T10:00:00.000Z',
    );
    const outcomesAt = async from => {
      const { body } = await backend.request(
        'POST',
        '/entities/component/default/web/overrides/preview',
        { body: { state: 'awake', from, for: '1h' }, as: OWNER },
      );
      return body.outcomes;
    };
    expect(await outcomesAt('2035-01-09T05:00:00Z')).toMatchObject([
      { state: 'awake' },
    ]);
    expect(await outcomesAt('2035-01-09T07:30:00Z')).toMatchObject([
      { state: 'unknown', cause: { reason: 'suspended' } },
    ]);

    await backend.override('web', {
      state: 'awake',
      until: '2035-01-09T07:05:00Z',
    });
    backend.travel('2035-01-09T06:55:00Z');
    await backend.runJob('report');
    expect(backend.notices).toContainEqual(
      expect.objectContaining({
        description: expect.stringContaining(
          'while the sleep task is suspended',
        ),
      }),
    );
  });
});

it('a suspended task shows no problem that it can no longer check', async () => {
  const backend = await world.startBackend({
    cluster: {
      auth: { type: 'kubeconfig', path: `${world.sandbox.folder}/missing` },
    },
    connects: false,
  });
  await backend.tickUntil(async () =>
    expect((await backend.task('sleep')).problem).toBeDefined(),
  );
  await suspendTask(backend);
  expect((await backend.task('sleep')).problem).toBeUndefined();
  expect((await backend.get('/clusters/dev')).reachable).toBe(false);
});
