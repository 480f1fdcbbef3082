import { merge } from 'lodash';
import { eventually, KedaStandIn } from 'sleep-cycles-sandbox';
import { component } from '../../../__testUtils__/entities';
import {
  MONDAY_NIGHT,
  OFFICE_HOURS,
  TUESDAY_MORNING,
} from '../../../__testUtils__/TestBackend';
import {
  expectObject,
  expectRestored,
  POD_TEMPLATE as template,
  useObjects,
} from '../../../__testUtils__/useObjects';
import { expectAwake, useSandbox } from '../../../__testUtils__/useSandbox';

const PAUSED = 'autoscaling.keda.sh/paused-replicas';
const world = useSandbox({ manifests: ['rbac-more-kinds'] });
const add = useObjects(world);
let keda;
beforeAll(async () => {
  keda = await KedaStandIn.start(world.sandbox);
});
afterAll(() => keda?.stop());

const start = (annotations = {}, more = {}) =>
  world.startBackend({
    ...more,
    entities: [component('app', { ...OFFICE_HOURS, ...annotations })],
    at: MONDAY_NIGHT,
    config: { tasks: { sleep: { kinds: ['Deployment', 'DaemonSet'] } } },
  });
const triggers = state => [{ metadata: { state } }];
const expectPaused = (backend, scaler, count = '0') =>
  expectObject(backend, scaler, {
    metadata: { annotations: { [PAUSED]: count } },
  });

async function addScaler({ annotations, kind, state = 'active' } = {}) {
  const scaler = await add(
    'keda.sh/v1alpha1',
    'ScaledObject',
    { scaleTargetRef: { kind, name: 'app' }, triggers: triggers(state) },
    { annotations },
  );
  await eventually(async () =>
    expect((await scaler.read()).status).toBeDefined(),
  );
  return scaler;
}

describe('a workload that KEDA scales', () => {
  it('sleeps by a pause of its ScaledObject, and is never written to', async () => {
    const [app, scaler] = [await world.addWorkload('app'), await addScaler()];
    const backend = await start({ 'asleep-replicas': '1' });
    await expectPaused(backend, scaler, '1');
    await eventually(async () =>
      expect(await backend.tab('app')).toMatchObject({
        state: 'asleep',
        workloads: [{ kind: 'ScaledObject' }],
      }),
    );
    await expectRestored(backend, scaler);
    expect([
      (await scaler.read()).metadata.annotations?.[PAUSED],
      await app.requests(),
    ]).toEqual([undefined, []]);
  });

  it('is not taken for a plain one by a backend that starts while a restarted API server refuses everything', async () => {
    const [app, scaler] = [await world.addWorkload('app'), await addScaler()];
    const refused = new Set();
    let isStarting = true;
    const proxied = await world.throughProxy(async exchange => {
      if (!isStarting) return exchange.relay(await exchange.ask());
      refused.add(exchange.url.pathname.split('/').at(-1));
      return exchange.refuse(403);
    });
    const backend = await start({}, { ...proxied, connects: false });
    await eventually(async () =>
      expect([...refused]).toEqual(
        expect.arrayContaining(['namespaces', 'scaledobjects']),
      ),
    );
    isStarting = false;
    await expectPaused(backend, scaler);
    expect(await app.requests()).toEqual([]);
  });

  it('costs no request while asleep, also where it is server-side applied', async () => {
    const [, scaler] = [await world.addWorkload('app'), await addScaler()];
    const { apiVersion, kind, spec } = scaler.created;
    await world.sandbox.kubectl(
      ['apply', '--server-side', '-n', world.namespace, '-f', '-'],
      JSON.stringify({ apiVersion, kind, metadata: { name: 'app' }, spec }),
    );
    const backend = await start();
    await expectPaused(backend, scaler);
    expect((await backend.plan()).actions).toEqual([]);
  });

  it('wakes by itself if its ScaledObject is deleted meanwhile, even with the backend down', async () => {
    const [app, scaler] = [await world.addWorkload('app'), await addScaler()];
    const backend = await start();
    await expectPaused(backend, scaler);
    await expectObject(backend, app, { spec: { replicas: 0 } });
    await backend.stop();
    await scaler.remove();
    backend.travel(TUESDAY_MORNING);
    await backend.restart();
    await expectAwake(backend, app, 3);
  });

  it('keeps its count while a finalizer holds its deleted ScaledObject', async () => {
    const [app, scaler] = [await world.addWorkload('app'), await addScaler()];
    await scaler.patch({ metadata: { finalizers: ['finalizer.keda.sh'] } });
    const backend = await start();
    await expectPaused(backend, scaler);
    await expectObject(backend, app, { spec: { replicas: 0 } });
    await backend.tick();
    await scaler.remove();
    // A new backend has surely seen the deletion.
    await backend.restart();
    await backend.tick();
    await scaler.patch({ metadata: { finalizers: null } });
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, app, 3);
  });

  it('counts in the savings, as does a DaemonSet', async () => {
    const requesting = cpu =>
      merge({}, template, {
        spec: { containers: [{ resources: { requests: { cpu } } }] },
      });
    const app = await world.addWorkload('app', {
      spec: { template: requesting('2') },
    });
    const scaler = await addScaler();
    const daemonSet = await add('apps/v1', 'DaemonSet', {
      selector: { matchLabels: { app: 'app' } },
      template: requesting('500m'),
    });
    await eventually(async () =>
      expect((await daemonSet.read()).status.numberReady).toBe(1),
    );
    const backend = await start();
    await expectPaused(backend, scaler);
    await backend.tickUntil(async () =>
      expect(await backend.tab('app')).toMatchObject({
        workloads: [{ state: 'asleep' }, { state: 'asleep' }],
        capacity: { cpu: 6.5 },
      }),
    );
    await backend.runJob('report');
    backend.travel('3m');
    await backend.runJob('report');
    const [week] = await backend.get('/entities/component/default/app/savings');
    expect(week.cpuHours).toBeCloseTo(6.5 / 20);
  });

  it.each([
    { [PAUSED]: '2' },
    ...['true', 'True', '1'].map(value => ({
      'autoscaling.keda.sh/paused': value,
    })),
  ])(
    "keeps someone else's pause %j, and reads awake while its pods run",
    async annotations => {
      const app = await world.addWorkload('app', { replicas: 2 });
      const scaler = await addScaler({ annotations });
      const backend = await start();
      await backend.skips(app, 'parked');
      backend.travel(TUESDAY_MORNING);
      await backend.tick();
      expect(await backend.tab('app')).toMatchObject({
        state: 'awake',
        workloads: [{ state: 'awake', hasCount: true, replicas: 2, ready: 2 }],
      });
      expect([
        (await scaler.read()).metadata.annotations,
        await app.requests(),
      ]).toEqual([annotations, []]);
    },
  );

  it('shows no pod where KEDA has scaled it to 0', async () => {
    await world.addWorkload('app');
    await addScaler({ state: 'idle' });
    const backend = await start({ awake: 'always' });
    await backend.tickUntil(async () =>
      expect((await backend.tab('app')).workloads).toMatchObject([
        {
          state: 'awake',
          replicas: 0,
          ready: 0,
          skip: { reason: 'scaled-to-zero' },
        },
      ]),
    );
  });

  it.each([
    [0, 'idle'],
    [1, 'active'],
  ])(
    'gets no more than its %d pods from asleep-replicas: 2',
    async (replicas, state) => {
      const app = await world.addWorkload('app', { replicas });
      const scaler = await addScaler({ state });
      await expectPaused(
        await start({ 'asleep-replicas': '2' }),
        scaler,
        String(replicas),
      );
      expect(await app.replicas()).toBe(replicas);
    },
  );

  it('is also found by its kind in lower case', async () => {
    const app = await world.addWorkload('app');
    const scaler = await addScaler({ kind: 'deployment' });
    await expectPaused(await start(), scaler);
    expect(await app.requests()).toEqual([]);
  });

  it.each([
    ['a failing trigger', { state: 'failing' }, 'not working correctly'],
    [
      'paused-scale-out',
      { annotations: { 'autoscaling.keda.sh/paused-scale-out': 'true' } },
      'paused-scale-out',
    ],
  ])(
    'does not sleep with %s, since it could not come back',
    async (_, options, cause) => {
      const app = await world.addWorkload('app');
      await addScaler(options);
      const backend = await start();
      expect((await backend.skips(app, 'scaler-failing')).message).toContain(
        cause,
      );
      expect(await app.replicas()).toBe(3);
    },
  );

  it('has its wake reported as failed if a trigger fails meanwhile, until that is fixed', async () => {
    const [app, scaler] = [await world.addWorkload('app'), await addScaler()];
    const backend = await start();
    await expectPaused(backend, scaler);
    await expectObject(backend, app, { spec: { replicas: 0 } });
    await scaler.patch({ spec: { triggers: triggers('failing') } });
    backend.travel(TUESDAY_MORNING);
    await backend.tickUntil(async () =>
      expect((await backend.history('app'))[0]).toMatchObject({
        action: 'wake',
        outcome: 'failed',
        message: expect.stringContaining('not working correctly'),
      }),
    );
    expect(await backend.tab('app')).toMatchObject({
      state: 'failed',
      workloads: [{ ready: 0, skip: { reason: 'scaler-failing' } }],
    });

    await scaler.patch({ spec: { triggers: triggers('active') } });
    await backend.tickUntil(async () =>
      expect(await backend.tab('app')).toMatchObject({
        state: 'awake',
        workloads: [{ ready: 1 }],
      }),
    );
  });

  it('has the missing permissions for ScaledObjects named', async () => {
    const kubectl = command => world.sandbox.kubectl(command.split(' '));
    await kubectl('create serviceaccount reader -n default');
    await kubectl(
      'create clusterrolebinding reader --clusterrole=view --serviceaccount=default:reader',
    );
    const token = (await kubectl('create token reader -n default')).trim();
    const { url, caFile } = world.sandbox.plane;
    const backend = await world.startBackend({
      cluster: { auth: { type: 'token', token, url, caFile } },
    });
    await eventually(async () =>
      expect((await backend.get('/clusters/dev')).missingPermissions).toEqual(
        expect.arrayContaining([
          'list scaledobjects.keda.sh',
          'patch scaledobjects.keda.sh',
        ]),
      ),
    );
  });

  it('gets its grace when it is scaled up during the pause, which KEDA does not undo, and then sleeps again', async () => {
    const [app, scaler] = [await world.addWorkload('app'), await addScaler()];
    const backend = await start();
    const deploy = async reason => {
      await backend.tickUntil(async () =>
        expect((await backend.tab('app')).state).toBe('asleep'),
      );
      await world.admin.patch(
        `/apis/apps/v1/namespaces/${world.namespace}/deployments/app?fieldManager=argocd-controller`,
        { spec: { replicas: 2 } },
      );
      return backend.skips(app, reason);
    };
    expect(await deploy('grace')).toMatchObject({
      message: expect.stringMatching(/^Argo CD/),
      snippet: expect.stringMatching(/kind: Deployment.*\/spec\/replicas/s),
    });
    expect((await backend.tab('app')).state).toBe('awake');
    backend.travel('2h');
    await expectObject(backend, app, { spec: { replicas: 0 } });

    await deploy('left-up');
    await expectRestored(backend, scaler);
    expect([await app.replicas(), await backend.failures()]).toEqual([2, []]);
  });

  it('is scaled back again after a write that failed, with no further grace', async () => {
    const [app] = [await world.addWorkload('app'), await addScaler()];
    let refusals = 1;
    const backend = await start(
      {},
      await world.throughProxy(async exchange =>
        exchange.method === 'PATCH' &&
        exchange.url.pathname.includes('/deployments/') &&
        refusals-- > 0
          ? exchange.refuse(500)
          : exchange.relay(await exchange.ask()),
      ),
    );
    await backend.tickUntil(async () =>
      expect((await backend.tab('app')).state).toBe('asleep'),
    );
    await app.scale(2);
    await backend.skips(app, 'grace');
    backend.travel('2h');
    await backend.tickUntil(async () =>
      expect(await backend.failures()).toHaveLength(1),
    );
    backend.travel('5m');
    await expectObject(backend, app, { spec: { replicas: 0 } });
  });

  it('is left up if it was scaled up after its record was lost', async () => {
    const [app, scaler] = [await world.addWorkload('app'), await addScaler()];
    const backend = await start();
    await backend.tickUntil(async () =>
      expect((await backend.tab('app')).state).toBe('asleep'),
    );
    await scaler.patch({
      metadata: { annotations: { 'sleep-cycles/restore': null } },
    });
    await app.scale(2);
    await backend.tickUntil(async () =>
      expect((await backend.tab('app')).workloads).toMatchObject([
        { ready: 2, skip: { reason: 'count-lost' } },
      ]),
    );
  });

  it('stays up if an exclusion selector matches its ScaledObject', async () => {
    const [app, scaler] = [await world.addWorkload('app'), await addScaler()];
    await scaler.patch({
      metadata: { labels: { 'sparkfabrik.com/always-on': 'true' } },
    });
    await (await start()).skips(app, 'excluded');
    expect(await app.replicas()).toBe(3);
  });

  it('reads awake once someone has changed our pause to a count of their own', async () => {
    const [app, scaler] = [await world.addWorkload('app'), await addScaler()];
    const backend = await start();
    await expectObject(backend, app, { spec: { replicas: 0 } });
    await scaler.patch({ metadata: { annotations: { [PAUSED]: '2' } } });
    await backend.tickUntil(async () =>
      expect((await backend.tab('app')).workloads).toMatchObject([
        { state: 'awake', ready: 2, skip: { reason: 'parked' } },
      ]),
    );
    await expectPaused(backend, scaler, '2');
  });

  it('follows a lower asleep count while it sleeps', async () => {
    const [app, scaler] = [await world.addWorkload('app'), await addScaler()];
    const backend = await start({ 'asleep-replicas': '1' });
    await expectPaused(backend, scaler, '1');
    backend.entities = [component('app', OFFICE_HOURS)];
    await expectObject(backend, app, { spec: { replicas: 0 } });
    backend.travel(TUESDAY_MORNING);
    await backend.tickUntil(async () =>
      expect((await scaler.read()).metadata.annotations ?? {}).toEqual({}),
    );
  });

  it('keeps its asleep count if a lower one would delete a volume', async () => {
    const app = await world.addWorkload('app', { kind: 'StatefulSet' });
    const scaler = await addScaler({ kind: 'StatefulSet' });
    const backend = await world.startBackend({
      entities: [component('app', { ...OFFICE_HOURS, 'asleep-replicas': '1' })],
      at: MONDAY_NIGHT,
    });
    await expectObject(backend, app, { spec: { replicas: 1 } });
    await world.sandbox.kubectl([
      ...`patch statefulset app -n ${world.namespace} -p`.split(' '),
      '{"spec": {"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"}}}',
    ]);
    await backend.stop();
    backend.entities = [component('app', OFFICE_HOURS)];
    await backend.restart();
    await backend.skips(app, 'deletes-volumes');
    await expectPaused(backend, scaler, '1');
  });

  it('that was adopted together with its ScaledObject stays asleep until its window', async () => {
    const marks = {
      'sleep-cycles/state': 'asleep',
      'sleep-cycles/instance': world.namespace,
    };
    const app = await world.addWorkload('app', {
      replicas: 0,
      labels: {
        'backstage.io/kubernetes-id': 'app',
        ...marks,
        'sleep-cycles/replicas': '3',
      },
    });
    const record = {
      '/metadata/annotations/autoscaling.keda.sh~1paused-replicas': {
        set: '0',
      },
    };
    const scaler = await addScaler({
      annotations: {
        [PAUSED]: '0',
        'sleep-cycles/restore': JSON.stringify(record),
      },
    });
    await scaler.patch({ metadata: { labels: marks } });
    const backend = await start();
    await expectObject(backend, scaler, {
      metadata: {
        labels: { 'sleep-cycles/wake-by': expect.any(String) },
        annotations: { [PAUSED]: '0' },
      },
    });
    expect(await app.replicas()).toBe(0);

    backend.travel(TUESDAY_MORNING);
    await backend.tickUntil(async () => {
      expect((await scaler.read()).metadata.annotations ?? {}).toEqual({});
      expect((await backend.tab('app')).workloads).toMatchObject([
        { state: 'awake' },
      ]);
    });
  });

  it('gets its grace when someone lifts our pause', async () => {
    const [app, scaler] = [await world.addWorkload('app'), await addScaler()];
    const backend = await start();
    await expectPaused(backend, scaler);
    await scaler.patch({ metadata: { annotations: { [PAUSED]: null } } });
    await backend.skips(app, 'grace');
  });
});
