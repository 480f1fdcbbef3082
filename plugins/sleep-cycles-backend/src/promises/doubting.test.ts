import { eventually } from 'sleep-cycles-sandbox';
import { component, entity } from '../__testUtils__/entities';
import {
  MONDAY_NIGHT,
  newDatabase,
  OFFICE_HOURS,
  TUESDAY_MORNING,
} from '../__testUtils__/TestBackend';
import {
  expectAsleep,
  expectAwake,
  useSandbox,
  WORKING_HOURS,
} from '../__testUtils__/useSandbox';

const world = useSandbox();
const withSettle = { catalog: { settle: '10m' } };

/** A backend whose copy of the catalog is old enough to be trusted. */
async function settledBackend(entities) {
  const backend = await world.startBackend({ entities, config: withSettle });
  backend.travel('2035-01-08T21:50:00Z');
  await backend.tick();
  backend.travel(MONDAY_NIGHT);
  return backend;
}

describe('doubt keeps things running', () => {
  it.each([
    [{ awake: 'Mon-Fry 08:00-18:00' }, '"Fry"'],
    [{ ...OFFICE_HOURS, timezone: 'Europe/Roma' }, '"Europe/Roma"'],
    [{ ...OFFICE_HOURS, 'asleep-replicas': '-1' }, '"-1"'],
    [{ ...OFFICE_HOURS, 'awake.prod': 'always' }, '"prod"'],
    [{ 'sleep-cron': '0 0 30 2 *', 'wake-cron': '0 8 * * *' }, 'never fires'],
    [{ awake: 'x'.repeat(100_000) }, 'limit'],
    [
      { ...OFFICE_HOURS, 'backstage.io/kubernetes-label-selector': 'app in (' },
      '"app in ("',
    ],
  ])(
    'broken annotation %# wakes its entity alone, and shows on its tab',
    async (annotations, quoted) => {
      const [api, web] = await Promise.all(
        ['api', 'web'].map(name => world.addWorkload(name)),
      );
      const backend = await settledBackend([
        component('api', OFFICE_HOURS),
        component('web', OFFICE_HOURS),
      ]);
      await expectAsleep(backend, api);
      await expectAsleep(backend, web);

      backend.entities = [
        component('api', annotations),
        component('web', OFFICE_HOURS),
      ];
      await expectAwake(backend, api);
      expect((await backend.tab('api')).problems).toMatchObject([
        { message: expect.stringContaining(quoted) },
      ]);
      expect(await backend.tab('web')).toMatchObject({
        state: 'asleep',
        problems: [],
      });
    },
  );

  it('a selector that breaks does not hand its workloads to the label rules', async () => {
    const api = await world.addWorkload('api', {
      labels: { ...WORKING_HOURS, app: 'api' },
    });
    const selecting = selector => [
      entity('component:api', {
        awake: 'always',
        'backstage.io/kubernetes-label-selector': selector,
      }),
    ];
    const backend = await settledBackend(selecting('app=api'));
    backend.entities = selecting('app=api,');
    await backend.tick();
    expect(await backend.tab('api')).toMatchObject({
      state: 'awake',
      cause: { type: 'problem' },
    });
    expect(await api.replicas()).toBe(3);
  });

  it.each([
    ['an id', undefined],
    ['its name', 'name-label'],
    ['its namespace', 'namespace'],
  ])(
    'an id that breaks does not hand the workloads that %s found to the label rules',
    async (_, convention) => {
      const id = convention ? {} : { 'backstage.io/kubernetes-id': 'api' };
      const api = await world.addWorkload('api', {
        labels: { ...WORKING_HOURS, ...id, 'app.kubernetes.io/name': 'api' },
      });
      const annotated = more => [
        entity('component:api', {
          awake: 'always',
          'backstage.io/kubernetes-namespace': world.namespace,
          ...more,
        }),
      ];
      const backend = await world.startBackend({
        entities: annotated(id),
        at: MONDAY_NIGHT,
        config: convention && { tasks: { sleep: { discovery: [convention] } } },
      });
      await backend.tickUntil(async () =>
        expect((await backend.tab('api')).workloads).toHaveLength(1),
      );
      backend.entities = annotated({ 'backstage.io/kubernetes-id': 'the api' });
      await backend.tick();
      expect(await api.replicas()).toBe(3);
      expect(await backend.tab('api')).toMatchObject({
        state: 'awake',
        cause: { type: 'problem' },
      });
    },
  );

  it("an id that is no label value does not make a selector's entity claim what has its name", async () => {
    await world.addWorkload('other', { labels: { app: 'api' } });
    await world.addWorkload('own', { labels: { tier: 'api' } });
    const backend = await world.startBackend({
      entities: [
        entity('component:api', {
          'backstage.io/kubernetes-id': 'team/api',
          'backstage.io/kubernetes-label-selector': 'tier=api',
        }),
      ],
      config: { tasks: { sleep: { discovery: ['name-label'] } } },
    });
    await backend.tick();
    expect((await backend.tab('api')).workloads).toMatchObject([
      { name: 'own' },
    ]);
  });

  it("a task waits for the cluster's entity when configuration first names it", async () => {
    const config = {
      tasks: {
        terminatingPods: { enabled: true, namespaces: [world.namespace] },
      },
    };
    const backend = await world.startBackend({ config });
    await backend.tick();
    await backend.restart({
      config: { clusters: [{ entityRef: 'resource:dev' }] },
    });
    const doubts = async () => [
      (await backend.plan('terminatingPods')).skips.some(
        ({ reason }) => reason === 'catalog-settling',
      ),
      (await backend.get('/clusters/dev')).warnings,
    ];
    expect(await doubts()).toEqual([true, []]);
    await backend.tick();
    expect(await doubts()).toEqual([
      false,
      [expect.stringContaining('The catalog has no resource:default/dev')],
    ]);
  });

  it('a restarted API server that refuses everything does not hide the sleepers of a kind that is switched off', async () => {
    const api = await world.addWorkload('api');
    const refused = new Set();
    let isStarting = false;
    const backend = await world.startBackend({
      entities: [component('api', OFFICE_HOURS)],
      at: MONDAY_NIGHT,
      ...(await world.throughProxy(async exchange => {
        if (!isStarting) return exchange.relay(await exchange.ask());
        refused.add(exchange.url.pathname.split('/').at(-1));
        return exchange.refuse(403);
      })),
    });
    await expectAsleep(backend, api);
    await backend.stop();
    isStarting = true;
    backend.config.sleepCycles.tasks = { sleep: { kinds: ['StatefulSet'] } };
    await backend.start();
    await eventually(async () =>
      expect([...refused]).toEqual(
        expect.arrayContaining(['namespaces', 'deployments']),
      ),
    );
    isStarting = false;
    await expectAwake(backend, api);
  });

  it('an unreadable catalog is not an empty one, also after a restart', async () => {
    const api = await world.addWorkload('api');
    const backend = await settledBackend([component('api', OFFICE_HOURS)]);
    await expectAsleep(backend, api);

    backend.entities = undefined;
    await backend.restart();
    backend.travel('5h');
    await backend.tick();
    expect(await api.replicas()).toBe(0);
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api);
  });

  it.each([
    ['entity', 'component'],
    ['System', 'system'],
  ])('a vanished %s keeps its policy for catalog.settle', async (_, kind) => {
    const api = await world.addWorkload('api');
    const backend = await settledBackend([
      component('api', {}, { partOf: 'system:shop' }),
      entity('system:shop', OFFICE_HOURS),
    ]);
    await expectAsleep(backend, api);

    backend.entities = backend.entities.filter(
      candidate => candidate.kind !== kind,
    );
    await backend.tick();
    backend.travel('9m');
    await backend.tick();
    expect(await api.replicas()).toBe(0);
    backend.travel('1m');
    await expectAwake(backend, api);
  });

  it('a vanished entity gets all of catalog.settle again after an outage of the catalog', async () => {
    const api = await world.addWorkload('api', {
      labels: { ...WORKING_HOURS, 'backstage.io/kubernetes-id': 'api' },
    });
    const backend = await settledBackend([
      component('api', { awake: 'always' }),
    ]);
    backend.entities = [];
    await backend.tick();
    backend.entities = undefined;
    backend.travel('1h');
    await backend.tick();

    backend.entities = [];
    await backend.tick();
    backend.travel('9m');
    await backend.tick();
    expect(await api.replicas()).toBe(3);
    backend.travel('1m');
    await expectAsleep(backend, api);
  });

  it('an entity that drops its annotations has not vanished, and lets go at once', async () => {
    const api = await world.addWorkload('api');
    const backend = await settledBackend([component('api', OFFICE_HOURS)]);
    await expectAsleep(backend, api);
    backend.entities = [entity('component:api')];
    await expectAwake(backend, api);
  });

  it('with no stored policy it only wakes what is due, for catalog.settle', async () => {
    const [due, idle] = await Promise.all(
      ['due', 'idle'].map(name => world.addWorkload(name)),
    );
    const backend = await settledBackend([
      component('due', { awake: '22:05-23:00' }),
      component('idle', { awake: 'on-demand' }),
    ]);
    await expectAsleep(backend, due);
    await expectAsleep(backend, idle);
    await backend.stop();
    const labelled = await world.addWorkload('labelled', {
      labels: WORKING_HOURS,
    });

    backend.entities = [];
    await backend.restart({ database: newDatabase() });
    await backend.skips(labelled, 'catalog-settling');
    expect([
      await due.replicas(),
      await idle.replicas(),
      await labelled.replicas(),
    ]).toEqual([0, 0, 3]);
    backend.travel('5m');
    await expectAwake(backend, due);
    expect([await idle.replicas(), await labelled.replicas()]).toEqual([0, 3]);

    backend.travel('5m');
    await expectAwake(backend, idle);
    await expectAsleep(backend, labelled);
  });

  it('a first copy is not believed just because the catalog then stays away', async () => {
    const labelled = await world.addWorkload('labelled', {
      labels: WORKING_HOURS,
    });
    const backend = await world.startBackend({
      at: MONDAY_NIGHT,
      config: { catalog: { settle: '10m' } },
    });
    await backend.tick();
    backend.entities = undefined;
    backend.travel('1h');
    await backend.skips(labelled, 'catalog-settling');
    expect(await labelled.replicas()).toBe(3);

    // It may be filling again.
    backend.entities = [];
    await backend.tick();
    backend.travel('9m');
    await backend.skips(labelled, 'catalog-settling');
    expect(await labelled.replicas()).toBe(3);
    backend.travel('1m');
    await expectAsleep(backend, labelled);
  });

  it('a dead cluster shows as that, sleeps nothing, and is picked up again', async () => {
    const api = await world.addWorkload('api');
    const backend = await world.startBackend({
      entities: [component('api', OFFICE_HOURS)],
    });
    await world.sandbox.plane.stopApiServer();
    try {
      await eventually(async () =>
        expect(await backend.get('/clusters/dev')).toMatchObject({
          reachable: false,
          error: expect.stringContaining('ECONNREFUSED'),
        }),
      );
      backend.travel(MONDAY_NIGHT);
      await backend.skips(api, 'unsynced');
      expect((await backend.plan()).actions).toEqual([]);
      expect((await backend.tab('api')).state).toBe('unknown');
    } finally {
      await world.sandbox.plane.startApiServer();
    }
    await backend.tickUntil(async () => expect(await api.replicas()).toBe(0));
  });
});
