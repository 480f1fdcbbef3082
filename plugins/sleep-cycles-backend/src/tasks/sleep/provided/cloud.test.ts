import { metricsServiceRef } from '@backstage/backend-plugin-api/alpha';
import { eventually, KedaStandIn } from 'sleep-cycles-sandbox';
import { createMeter } from '../../../__testUtils__/createMeter';
import { component, entity } from '../../../__testUtils__/entities';
import {
  newDatabase,
  OFFICE_HOURS,
  provide,
  TUESDAY_MORNING,
} from '../../../__testUtils__/TestBackend';
import { resource, useAws } from '../../../__testUtils__/useAws';
import { useObjects } from '../../../__testUtils__/useObjects';
import {
  expectAsleep,
  expectAwake,
  useSandbox,
} from '../../../__testUtils__/useSandbox';

const world = useSandbox();
const cloud = useAws(world);
const add = useObjects(world);
const { expectShown, expectState, putToSleep } = cloud;
const MINUTE = 60_000;

const web = (annotations = OFFICE_HOURS) =>
  component('web', annotations, { dependsOn: 'resource:db' });
const marksOf = async arn =>
  Object.keys((await cloud.aws.read(arn)).tags).filter(
    key => key !== 'sleep-cycles/cluster',
  );

async function startAsleep(annotations) {
  const arn = await cloud.aws.addDatabase('orders');
  const backend = await cloud.start({
    entities: [resource('db', arn, annotations)],
  });
  await putToSleep(backend, 'db', arn);
  return { arn, backend };
}

describe('a database', () => {
  it('sleeps after its dependant, and starts early by the time that it last took', async () => {
    const arn = await cloud.aws.addDatabase('orders');
    const workload = await world.addWorkload('web');
    const backend = await cloud.start({
      entities: [resource('db', arn), web()],
    });
    await putToSleep(backend, 'db', arn);

    await backend.override('web', { state: 'awake', for: '1h' });
    const wokenAt = backend.now;
    await expectState(backend, arn, 'starting');
    await backend.tickUntil(async () =>
      expect(await backend.tab('web')).toMatchObject({
        state: 'waking',
        workloads: [
          { replicas: 0, progress: 'Starting the database, about 6 minutes.' },
        ],
      }),
    );
    // A workload would get five minutes.
    backend.now = wokenAt + 10 * MINUTE;
    await backend.skips(workload, 'awaits-dependency');
    cloud.aws.advance();
    await expectShown(backend, 'db', {
      state: 'awake',
      startSeconds: expect.closeTo(600, -2),
    });
    await expectAwake(backend, workload);
    await backend.tickUntil(async () => expect(await marksOf(arn)).toEqual([]));

    backend.travel('1h');
    await putToSleep(backend, 'db', arn);
    const { items } = await backend.get('/clusters/dev/history?task=sleep');
    expect(
      items
        .filter(({ target }) => target)
        .map(({ action, target }) => `${action} ${target.kind}`)
        .reverse()
        .slice(0, 4),
    ).toEqual([
      'sleep Deployment',
      'sleep RDS instance',
      'wake RDS instance',
      'wake Deployment',
    ]);

    backend.travel('2035-01-09T07:48:00Z');
    expect((await backend.plan()).actions).toEqual([]);
    backend.travel('2035-01-09T07:51:00Z');
    await expectState(backend, arn, 'starting');
    cloud.aws.advance();
    // That start was quick, and it still stays up for the window.
    await expectShown(backend, 'db', {
      state: 'awake',
      skip: { reason: 'starts-early' },
    });
    await backend.tick();
    expect((await backend.plan()).actions).toEqual([]);
    await expectAsleep(backend, workload);
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, workload);
  });

  it("of a component's own wakes before its workload, also for one namespace", async () => {
    const arn = await cloud.aws.addDatabase('orders');
    const workload = await world.addWorkload('web');
    const missing = arn.replace('orders', 'ordres');
    const backend = await cloud.start({
      entities: [
        component('web', {
          awake: 'on-demand',
          'cloud-resources': `["${arn}", "${missing}"]`,
        }),
      ],
    });
    await expectState(backend, arn, 'stopping');
    expect(await workload.replicas()).toBe(0);
    expect((await backend.tab('web')).unlistedResources).toEqual([missing]);

    await backend.override('web', {
      state: 'awake',
      for: '1h',
      namespace: world.namespace,
    });
    await backend.skips(workload, 'awaits-dependency');
    expect((await backend.tab('web')).resources).toMatchObject([
      { state: 'waking', skip: { reason: 'still-stopping' } },
    ]);
    cloud.aws.advance();
    await expectState(backend, arn, 'starting');
    await backend.skips(workload, 'awaits-dependency');
    cloud.aws.advance();
    await backend.stepUntil('2s', async () =>
      expect(await workload.replicas()).toBeGreaterThan(0),
    );
  });

  it.each(['at-once', 'later'])(
    'whose start lacks capacity %s is shown, notified and tried again',
    async when => {
      const { arn, backend } = await startAsleep(OFFICE_HOURS);
      cloud.aws.lackCapacity(arn, when);
      backend.travel(TUESDAY_MORNING);
      if (when === 'later') {
        await expectState(backend, arn, 'starting');
        cloud.aws.advance();
        backend.travel('1m');
      }
      await expectShown(backend, 'db', { state: 'failed' });
      await backend.runJob('report');
      expect(backend.notices).toMatchObject([
        {
          to: ['group:default/team'],
          title: expect.stringContaining('orders failed to wake'),
        },
      ]);
      // The tab can show a reading that no pass has acted on yet.
      await backend.tickUntil(async () =>
        expect(await backend.failures()).toHaveLength(1),
      );

      cloud.aws.restoreCapacity(arn);
      backend.travel('5m');
      await expectState(backend, arn, 'starting');
      cloud.aws.advance();
      await expectShown(backend, 'db', { state: 'awake' });
    },
  );

  it('that RDS starts after seven days is stopped again, with no grace', async () => {
    const { arn, backend } = await startAsleep();
    await cloud.aws.restartStoppedDatabases();
    cloud.aws.advance();
    backend.travel('7d');
    await expectState(backend, arn, 'stopping');
    await backend.tick();
    const { items } = await backend.get('/clusters/dev/history');
    expect(items[0].message).toContain('by itself after 7 days');
  });

  it('that something keeps starting gets a grace, and then is left up', async () => {
    const { arn, backend } = await startAsleep();
    const startByHand = async () => {
      await cloud.aws.startByHand(arn);
      cloud.aws.advance();
      backend.travel('5m');
    };
    await startByHand();
    await expectShown(backend, 'db', { skip: { reason: 'grace' } });
    await backend.tick();
    backend.travel('1h');
    await putToSleep(backend, 'db', arn);
    await backend.tick();
    await startByHand();
    await expectShown(backend, 'db', { skip: { reason: 'left-up' } });
  });

  it('that was started by hand gets no longer grace from a clock that is set back', async () => {
    const { arn, backend } = await startAsleep();
    const night = new Date(backend.now).toISOString();
    await cloud.aws.startByHand(arn);
    cloud.aws.advance();
    backend.travel('5h');
    await expectShown(backend, 'db', { skip: { reason: 'grace' } });
    await backend.tick();
    backend.travel(night);
    await backend.tick();
    await expectShown(backend, 'db', { skip: { reason: 'grace' } });
    backend.travel('1h');
    await backend.tick();
    expect(await backend.plan()).toMatchObject({ skips: [] });
    await expectState(backend, arn, 'stopping');
  });

  it('that is left up gets at least its grace', async () => {
    const arn = await cloud.aws.addDatabase('orders');
    const backend = await cloud.start({
      entities: [resource('db', arn)],
      config: { tasks: { sleep: { grace: '8h' } } },
    });
    for (const reason of ['grace', 'left-up']) {
      await putToSleep(backend, 'db', arn);
      await backend.tick();
      await cloud.aws.startByHand(arn);
      cloud.aws.advance();
      backend.travel('5m');
      await expectShown(backend, 'db', { skip: { reason } });
      await backend.tick();
      backend.travel('7h');
      expect(await backend.plan()).toMatchObject({
        actions: [],
        skips: [{ reason }],
      });
      backend.travel('1h');
    }
  });

  it('counts among the sleepers in the metrics', async () => {
    const { meter, read } = createMeter();
    const arn = await cloud.aws.addDatabase('orders');
    const backend = await cloud.start({
      entities: [resource('db', arn)],
      features: [provide(metricsServiceRef, meter)],
    });
    await putToSleep(backend, 'db', arn);
    expect(await read('sleepers')).toBe(1);
  });

  it('that was started by hand once is not taken for a fight by a replica with an older reading', async () => {
    const { arn, backend } = await startAsleep();
    backend.travel('5m');
    const other = await cloud.start({
      entities: backend.entities,
      database: backend.database,
      at: new Date(backend.now).toISOString(),
    });
    await expectShown(other, 'db', { state: 'asleep' });
    await cloud.aws.startByHand(arn);
    cloud.aws.advance();
    backend.travel('5m');
    await expectShown(backend, 'db', { skip: { reason: 'grace' } });
    // The other replica's reads hang, so it keeps the old one.
    cloud.aws.intercept = () => 'hang';
    other.now = backend.now;
    for (const replica of [backend, other, backend, other, backend]) {
      replica.travel('1s');
      await replica.tick();
    }
    const { skips } = await backend.plan();
    expect(skips.map(({ reason }) => reason)).toEqual(['grace']);
  });

  it('whose stop never ends fails its wake, and is among the problems', async () => {
    const arn = await cloud.aws.addDatabase('orders');
    const backend = await cloud.start({
      entities: [resource('db', arn, OFFICE_HOURS)],
    });
    await expectState(backend, arn, 'stopping');
    expect(
      (await backend.get('/fleet?list=upcoming')).rows[0].change,
    ).toMatchObject({
      type: 'wake',
      at: '2035-01-09T07:54:00.000Z',
    });
    backend.travel(TUESDAY_MORNING);
    await backend.tick();
    backend.travel('31m');
    await backend.tickUntil(async () =>
      expect((await backend.get('/fleet?list=problems')).rows).toMatchObject([
        { message: expect.stringContaining('its stop has not finished') },
      ]),
    );
  });

  it("of a component's own wakes no dependency in another environment", async () => {
    const arn = await cloud.aws.addDatabase('orders');
    const elsewhere = await world.addNamespace(`${world.namespace}-b`);
    const [, here, there] = await Promise.all([
      world.addWorkload('web'),
      world.addWorkload('api'),
      world.addWorkload('api', { namespace: elsewhere }),
      world.addWorkload('front'),
    ]);
    const backend = await cloud.start({
      entities: [
        component(
          'front',
          { awake: 'on-demand' },
          { dependsOn: 'component:web' },
        ),
        component(
          'web',
          { awake: 'on-demand', 'cloud-resources': arn },
          { dependsOn: 'component:api' },
        ),
        component('api', { awake: 'on-demand' }),
      ],
    });
    await expectAsleep(backend, here);
    await expectAsleep(backend, there);
    await backend.override('front', {
      state: 'awake',
      for: '1h',
      namespace: world.namespace,
    });
    await expectAwake(backend, here);
    expect(await there.replicas()).toBe(0);
  });

  it('is woken by its tags alone, once it has lost its permission to sleep', async () => {
    const { arn, backend } = await startAsleep();
    await cloud.aws.tagByHand(arn, { 'sleep-cycles/cluster': undefined });
    await backend.restart({ database: newDatabase() });
    await expectState(backend, arn, 'starting');
  });
});

it('no catalog file stops what lacks one of the three locks', async () => {
  const { aws } = cloud;
  const [untagged, elsewhere, unscheduled, parked] = [
    await aws.addDatabase('production', { tags: {} }),
    await aws.addDatabase('other', {
      tags: { 'sleep-cycles/cluster': 'live' },
    }),
    await aws.addDatabase('unscheduled'),
    await aws.addDatabase('parked'),
    await aws.addDatabase('unnamed'),
  ];
  await aws.stopByHand(parked);
  aws.advance();
  const backend = await cloud.start({
    entities: [
      resource('production', untagged),
      resource('other', elsewhere),
      resource('unscheduled', unscheduled, {}),
      resource('parked', parked, { awake: 'always' }),
      entity('group:team'),
    ],
  });
  await backend.request('POST', '/clusters/dev/overrides', {
    body: { state: 'asleep', for: '1h' },
  });
  await expectShown(backend, 'unscheduled', {
    state: 'awake',
    skip: { reason: 'unscheduled' },
  });
  await expectShown(backend, 'parked', { skip: { reason: 'parked' } });
  await backend.tickUntil(async () =>
    expect(
      (await backend.get('/entities/resource/default/production')).search,
    ).toMatchObject({
      remedy: expect.stringContaining('sleep-cycles/cluster'),
    }),
  );
  expect(cloud.writes()).toEqual([]);
});

it('a service of AWS that hangs delays no other, and no workload', async () => {
  const database = await cloud.aws.addDatabase('orders');
  const machine = await cloud.aws.addInstance('runner');
  const workload = await world.addWorkload('api');
  cloud.aws.intercept = ({ service }) =>
    service === 'rds' ? 'hang' : undefined;
  const backend = await cloud.start({
    entities: [
      resource('db', database),
      resource('runner', machine),
      component('api', OFFICE_HOURS),
    ],
  });
  await expectAsleep(backend, workload);
  await expectState(backend, machine, 'stopping');
  expect((await backend.task('sleep')).problem).toContain('in eu-west-1');
});

describe('a node pool', () => {
  const GPU = { key: 'gpu', effect: 'NoSchedule' };
  const onPool = {
    spec: {
      template: {
        spec: { nodeSelector: { pool: 'apps' }, tolerations: [GPU] },
      },
    },
  };
  let count = 0;
  async function addPool() {
    const name = `apps-${++count}`;
    const arn = await cloud.aws.addNodegroup(name, {
      ...{ min: 2, max: 7, size: 3 },
      labels: { pool: 'apps' },
      taints: [{ key: 'gpu', effect: 'NO_SCHEDULE' }],
    });
    const addNode = async () => {
      await world.sandbox.kubelet.addNode({
        name,
        labels: { 'eks.amazonaws.com/nodegroup': name, pool: 'apps' },
      });
      await world.admin.patch(`/api/v1/nodes/${name}`, {
        spec: { taints: [GPU] },
      });
    };
    await addNode();
    const removeNode = () => world.admin.delete(`/api/v1/nodes/${name}`);
    return { arn, name, addNode, removeNode };
  }

  it('sleeps once it is empty, and wakes to its size before a workload that may need it', async () => {
    const { arn, addNode, removeNode } = await addPool();
    const [workload, held, other] = [
      await world.addWorkload('web', onPool),
      await world.addWorkload('held', onPool),
      await world.addWorkload('other'),
    ];
    const backend = await cloud.start({
      entities: [
        resource('pool', arn),
        component('web', { awake: 'on-demand' }),
        component('other', { awake: 'on-demand' }),
      ],
    });
    await expectAsleep(backend, workload);
    await expectAsleep(backend, other);
    await expectShown(backend, 'pool', {
      state: 'awake',
      skip: {
        reason: 'nodes-in-use',
        message: expect.stringContaining(
          `runs Deployment ${world.namespace}/held.`,
        ),
      },
    });
    await world.admin.delete(held.path);
    await putToSleep(backend, 'pool', arn);
    await removeNode();
    expect(await cloud.aws.read(arn)).toMatchObject({ min: 0, size: 0 });

    // The pool's taint keeps this one off it.
    await backend.override('other', { state: 'awake', for: '1h' });
    await expectAwake(backend, other);
    expect((await cloud.aws.read(arn)).size).toBe(0);

    await backend.override('web', { state: 'awake', for: '1h' });
    await expectState(backend, arn, 'starting');
    await backend.skips(workload, 'awaits-dependency');
    expect((await backend.tab('web')).workloads[0].progress).toContain(
      'Starting the node pool',
    );
    await addNode();
    cloud.aws.advance();
    await expectShown(backend, 'pool', { state: 'awake' });
    await expectAwake(backend, workload);
    await expectShown(backend, 'pool', { skip: { reason: 'nodes-in-use' } });
    expect(await cloud.aws.read(arn)).toMatchObject({
      min: 2,
      max: 7,
      size: 3,
    });
    await removeNode();
  });

  it('wakes for a deploy whose pods find no node, but not for ever', async () => {
    const { arn, removeNode } = await addPool();
    const backend = await cloud.start({ entities: [resource('pool', arn)] });
    await putToSleep(backend, 'pool', arn);
    await removeNode();
    await world.admin.post(`/api/v1/namespaces/${world.namespace}/pods`, {
      metadata: { name: 'migration' },
      spec: {
        ...onPool.spec.template.spec,
        containers: [{ name: 'main', image: 'app' }],
      },
    });
    await expectState(backend, arn, 'starting');

    // No node comes, so the pod has another fault.
    cloud.aws.advance();
    await expectShown(backend, 'pool', { state: 'awake' });
    await backend.tick();
    backend.travel('11m');
    await putToSleep(backend, 'pool', arn);
    backend.travel('1d');
    await backend.tick();
    expect((await backend.plan()).actions).toEqual([]);
    await world.admin.delete(
      `/api/v1/namespaces/${world.namespace}/pods/migration`,
    );
  });

  it('is among the upcoming sleeps if all that it runs is a workload that KEDA scales', async () => {
    const keda = await KedaStandIn.start(world.sandbox);
    const { arn, removeNode } = await addPool();
    try {
      await world.addWorkload('web', onPool);
      const scaler = await add('keda.sh/v1alpha1', 'ScaledObject', {
        scaleTargetRef: { name: 'web' },
        triggers: [{ metadata: { state: 'active' } }],
      });
      await eventually(async () =>
        expect((await scaler.read()).status).toBeDefined(),
      );
      const backend = await cloud.start({
        entities: [
          resource('pool', arn, OFFICE_HOURS),
          component('web', OFFICE_HOURS),
        ],
        at: '2035-01-08T12:00:00Z',
      });
      await backend.tickUntil(async () => {
        expect((await backend.tab('web')).workloads).toMatchObject([
          { kind: 'ScaledObject' },
        ]);
        const { rows } = await backend.get('/fleet?list=upcoming&search=pool');
        expect(rows[0].change.type).toBe('sleep');
      });
    } finally {
      await keda.stop();
      await removeNode();
    }
  });

  it('is never stopped under Backstage', async () => {
    const { arn, name, removeNode } = await addPool();
    await world.admin.post('/api/v1/namespaces/default/pods', {
      metadata: { name: 'backstage-0' },
      spec: { nodeName: name, containers: [{ name: 'main', image: 'app' }] },
    });
    process.env.POD_NAME = 'backstage-0';
    const backend = await cloud
      .start({ entities: [resource('pool', arn)] })
      .finally(() => delete process.env.POD_NAME);
    await expectShown(backend, 'pool', { skip: { reason: 'runs-backstage' } });
    expect(cloud.writes()).toEqual([]);
    await removeNode();
  });
});
