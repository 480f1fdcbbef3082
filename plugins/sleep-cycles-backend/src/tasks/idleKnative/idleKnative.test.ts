import { component, entity } from '../../__testUtils__/entities';
import {
  MONDAY_NIGHT,
  MONDAY_NOON,
  newDatabase,
  OFFICE_HOURS,
  OWNER,
  STRANGER,
} from '../../__testUtils__/TestBackend';
import { KEPT, suspend, target, useTtls } from '../../__testUtils__/useTtls';

const world = useTtls('rbac-idle-knative');
const IDLE_SINCE = 'cleaner.vtex.io/idle-since';
const LONG_AGO = { [IDLE_SINCE]: '2035-01-01T00:00:00Z' };
const ZERO = { 'autoscaling.knative.dev/min-scale': '0' };
const pathOf = plural =>
  `/apis/serving.knative.dev/v1/namespaces/${world.namespace}/${plural}`;
const add = (kind, body) =>
  world.admin.post(pathOf(`${kind.toLowerCase()}s`), {
    apiVersion: 'serving.knative.dev/v1',
    kind,
    ...body,
  });
const left = async () =>
  (await world.admin.get(pathOf('services'))).items.map(
    ({ metadata }) => metadata.name,
  );
const stampOf = async name =>
  (await world.admin.get(`${pathOf('services')}/${name}`)).metadata
    .annotations?.[IDLE_SINCE];
const start = (settings, more) =>
  world.startBackend({
    config: {
      tasks: {
        idleKnative: {
          enabled: true,
          namespaces: [world.namespace],
          ...settings,
        },
      },
    },
    ...more,
  });
const expectLeft = (backend, names) =>
  backend.tickUntil(async () => expect(await left()).toEqual(names));
const expectStamp = (backend, stamp) =>
  backend.tickUntil(async () => expect(await stampOf('app')).toBe(stamp));

async function addService(
  name,
  { annotations, template = ZERO, replicas = 0, owner, ...more } = {},
) {
  const labels = { 'backstage.io/kubernetes-id': name };
  const { metadata } = await add('Service', {
    metadata: { name, labels, annotations, ...more },
    spec: { template: { metadata: { annotations: template } } },
  });
  const own = {
    'serving.knative.dev/service': name,
    'serving.knative.dev/serviceUID': owner ?? metadata.uid,
  };
  return world.addWorkload(`${name}-00001-deployment`, {
    replicas,
    labels: { ...labels, ...own },
  });
}

it('a cluster without Knative is a status, not an error', async () => {
  const backend = await start();
  await backend.tick();
  const { notice, problem } = await backend.task('idleKnative');
  expect([notice, problem, await backend.failures()]).toEqual([
    expect.stringContaining('not installed'),
    undefined,
    [],
  ]);
});

describe('an idle Knative Service', () => {
  beforeAll(() => world.sandbox.installKnativeKinds());

  it('is stamped, and deleted after the threshold, with Events', async () => {
    await addService('app', {
      annotations: {
        [IDLE_SINCE]: 'yesterday',
        'meta.helm.sh/release-name': 'preview',
      },
    });
    const backend = await start({}, { entities: [component('app')] });
    await expectStamp(backend, MONDAY_NOON);
    backend.travel('11h59m');
    await backend.tick();
    expect((await backend.tab('app')).deletions).toMatchObject([
      {
        dueAt: '2035-01-09T00:00:00.000Z',
        message: expect.stringContaining('Helm release preview stays'),
      },
    ]);

    await backend.runJob('report');
    expect(backend.notices).toMatchObject([
      { title: 'component app: Service app on dev is due for deletion' },
    ]);

    backend.travel('1m');
    await expectLeft(backend, []);
    const { items } = await world.admin.get(
      `/api/v1/namespaces/${world.namespace}/events?fieldSelector=source=sleep-cycles`,
    );
    expect(items.map(({ reason }) => reason).sort()).toEqual([
      'IdleServiceDeleted',
      'IdleServiceMarked',
    ]);
  });

  it.each([
    [false, ['absent']],
    [true, []],
  ])(
    "follows cleaner-controller's rules, with clusterDefaultScaleToZero %s",
    async (clusterDefaultScaleToZero, more) => {
      const annotations = LONG_AGO;
      await Promise.all([
        addService('zero', { annotations }),
        addService('old-spelling', {
          annotations,
          template: { 'autoscaling.knative.dev/minScale': '0' },
        }),
        addService('absent', { annotations, template: {} }),
        addService('both', {
          annotations,
          template: {
            'autoscaling.knative.dev/min-scale': '1',
            'autoscaling.knative.dev/minScale': '0',
          },
        }),
        addService('excluded', {
          annotations: { ...annotations, 'cleaner.vtex.io/exclude': 'true' },
        }),
        addService('recreated', { annotations, owner: 'an-earlier-one' }),
        addService('running', { annotations, replicas: 1 }),
      ]);
      await expectLeft(await start({ clusterDefaultScaleToZero }), [
        ...more,
        'both',
        'excluded',
        'recreated',
        'running',
      ]);
      expect([await stampOf('excluded'), await stampOf('running')]).toEqual([
        undefined,
        undefined,
      ]);
    },
  );

  it('stays while another Route points at it or at one of its Revisions', async () => {
    await Promise.all(
      ['alone', 'by-name', 'by-revision'].map(name =>
        addService(name, { annotations: LONG_AGO }),
      ),
    );
    await add('Revision', {
      metadata: {
        name: 'r1',
        labels: { 'serving.knative.dev/service': 'by-revision' },
      },
    });
    await add('Route', {
      metadata: { name: 'alone' },
      spec: { traffic: [{ configurationName: 'alone' }] },
    });
    await add('Route', {
      metadata: { name: 'front' },
      spec: {
        traffic: [{ configurationName: 'by-name' }, { revisionName: 'r1' }],
      },
    });
    await expectLeft(await start(), ['by-name', 'by-revision']);
  });

  it('starts over after a wake-up between two passes', async () => {
    const deployment = await addService('app');
    const backend = await start();
    await expectStamp(backend, MONDAY_NOON);
    await deployment.scale(1);
    await deployment.scale(0);
    backend.travel('12h');
    await expectStamp(backend, '2035-01-09T00:00:00Z');
  });

  it('starts over after a wake-up while the backend was down, which only its Revision shows', async () => {
    await addService('app', { annotations: LONG_AGO });
    const conditions = [
      {
        type: 'Active',
        status: 'False',
        lastTransitionTime: '2035-01-08T11:00:00Z',
      },
    ];
    await add('Revision', {
      metadata: {
        name: 'app-00001',
        labels: { 'serving.knative.dev/service': 'app' },
      },
      status: { conditions },
    });
    await expectStamp(await start(), MONDAY_NOON);
  });

  it("starts over when its namespace's exclusion is lifted", async () => {
    await addService('app', { annotations: LONG_AGO });
    await world.patchNamespace({
      annotations: { 'cleaner.vtex.io/exclude': 'true' },
    });
    const backend = await start();
    await backend.tick();
    await world.patchNamespace({ annotations: null });
    await expectStamp(backend, MONDAY_NOON);
  });

  it.each([
    ["its namespace's", metadata => world.patchNamespace(metadata)],
    [
      'its own',
      metadata => world.admin.patch(`${pathOf('services')}/app`, { metadata }),
    ],
  ])(
    'keeps the timer that began when %s exclusion was lifted in a dry run',
    async (_, patch) => {
      const exclude = value =>
        patch({ annotations: { 'cleaner.vtex.io/exclude': value } });
      await addService('app', { annotations: LONG_AGO });
      await exclude('true');
      const backend = await start(
        { dryRun: true },
        { entities: [component('app')] },
      );
      await backend.tick();
      await exclude(null);
      await backend.tickUntil(async () =>
        expect((await backend.tab('app')).deletions).toMatchObject([
          { dueAt: '2035-01-09T00:00:00.000Z' },
        ]),
      );
      backend.travel('1h');
      await backend.tick();
      await backend.restart({
        config: { tasks: { idleKnative: { dryRun: false } } },
      });
      await expectStamp(backend, MONDAY_NOON);
    },
  );

  it('gets a longer threshold from its entity, never a shorter one, and stays in doubt', async () => {
    const names = {
      broken: 'soon',
      longer: '30d',
      never: 'Never',
      shorter: '1m',
    };
    await Promise.all(
      Object.keys(names).map(name =>
        addService(name, {
          annotations: { [IDLE_SINCE]: '2035-01-08T11:00:00Z' },
        }),
      ),
    );
    const backend = await start(
      {},
      {
        entities: Object.entries(names).map(([name, value]) =>
          component(name, { 'delete-after-idle': value }),
        ),
      },
    );
    await backend.tick();
    expect(await left()).toHaveLength(4);
    backend.travel('1d');
    await expectLeft(backend, ['broken', 'longer', 'never']);
    backend.travel('30d');
    await expectLeft(backend, ['broken', 'never']);
  });

  it.each(['never', '30d', 'nevr'])(
    'is listed as due for the threshold first, when an entity with %s leaves the catalog',
    async value => {
      await addService('app', { annotations: LONG_AGO });
      const backend = await start(
        {},
        { entities: [component('app', { 'delete-after-idle': value })] },
      );
      await backend.tickUntil(async () => {
        const { skips, deletions = [] } = await backend.plan('idleKnative');
        expect([...skips, ...deletions]).toHaveLength(1);
      });
      await backend.tick();
      backend.entities = [];
      await backend.tick();
      backend.travel('11h');
      await backend.tick();
      expect(await left()).toEqual(['app']);
      expect((await backend.plan('idleKnative')).deletions).toMatchObject([
        {
          dueAt: expect.stringContaining('2035-01-09T00:00'),
          message: expect.stringContaining('stopped holding it back'),
        },
      ]);
      backend.travel('1h');
      await expectLeft(backend, []);
    },
  );

  it('stays after a long stop of the backend, until the catalog has been read again', async () => {
    await addService('app');
    const backend = await start({}, { entities: [component('app')] });
    await expectStamp(backend, MONDAY_NOON);
    backend.travel('3d');
    backend.entities = [component('app', { 'delete-after-idle': 'never' })];
    await backend.restart();
    await backend.runJob('tick:dev');
    expect((await backend.task('idleKnative')).problem).toContain(
      'since the backend started',
    );
    await backend.skips(
      { name: 'app', namespace: world.namespace },
      'never',
      'idleKnative',
    );
    expect(await left()).toEqual(['app']);
  });

  it('stays for catalog.settle after an outage, so that its owners can act', async () => {
    await addService('app');
    const backend = await start();
    await expectStamp(backend, MONDAY_NOON);
    await backend.restart({ config: { catalog: { settle: '10m' } } });
    backend.entities = undefined;
    await backend.tick();
    backend.travel('1d');
    backend.entities = [];
    await backend.tick();
    backend.travel('9m');
    await backend.tick();
    expect((await backend.task('idleKnative')).problem).toContain(
      'before Tue 9 Jan 12:10',
    );
    expect(await left()).toEqual(['app']);
    backend.travel('1m');
    await expectLeft(backend, []);
  });

  it('stays while the catalog is unreadable, which the cluster says', async () => {
    await addService('app');
    const backend = await start();
    await expectStamp(backend, MONDAY_NOON);
    backend.entities = undefined;
    await backend.tick();
    backend.travel('1d');
    await backend.tick();
    expect(await left()).toEqual(['app']);
    const since = expect.stringContaining(
      'unreadable since Mon 8 Jan 12:00 UTC (The catalog is down)',
    );
    expect((await backend.task('idleKnative')).problem).toEqual(since);
    expect((await backend.get('/clusters/dev')).warnings).toEqual([since]);

    backend.entities = [];
    await expectLeft(backend, []);
    expect((await backend.get('/clusters/dev')).warnings).toEqual([]);
  });

  it('can be extended or kept by an owner, which outlives the database', async () => {
    await addService('app');
    const backend = await start(
      {},
      { entities: [component('app'), component('other')] },
    );
    await expectStamp(backend, MONDAY_NOON);
    const [{ id }] = (await backend.tab('app')).deletions;
    const reprieve = (method, body, as = OWNER, name = 'app') =>
      backend.request(
        method,
        `/entities/component/default/${name}/deletions/${id}/reprieve`,
        { body, as },
      );
    expect([
      (await reprieve('PUT', { for: '1d' }, STRANGER)).status,
      (await reprieve('PUT', { for: '1d' }, OWNER, 'other')).status,
      (await reprieve('PUT', {})).status,
    ]).toEqual([403, 404, 400]);

    await reprieve('PUT', { for: '1d' });
    expect((await backend.tab('app')).deletions).toMatchObject([
      { dueAt: '2035-01-10T00:00:00.000Z' },
    ]);
    await reprieve('PUT', { forever: true });
    expect((await reprieve('PUT', { for: '1d' })).status).toBe(409);
    await backend.restart({ database: newDatabase() });
    backend.travel('30d');
    await backend.tickUntil(async () =>
      expect((await backend.tab('app')).deletions).toMatchObject([
        { keptUntil: 'forever' },
      ]),
    );
    await reprieve('DELETE');
    await expectLeft(backend, []);
  });

  it('in a dry run is recorded as due after the threshold, and never written to', async () => {
    await addService('app');
    const backend = await start({ dryRun: true });
    await backend.tick();
    backend.travel('12h');
    await backend.tick();
    await backend.tick();
    expect(
      (await backend.get('/clusters/dev/history?task=idleKnative')).items,
    ).toMatchObject([{ action: 'delete', outcome: 'dry-run' }]);
    expect(await stampOf('app')).toBeUndefined();
  });

  it('that a finalizer holds is not reported as deleted, and the finalizer is named', async () => {
    await addService('app', {
      annotations: LONG_AGO,
      finalizers: ['example.com/dns'],
    });
    const backend = await start({}, { entities: [component('app')] });
    const naming = { message: expect.stringContaining('example.com/dns') };
    expect(
      await backend.skips(
        { namespace: world.namespace, name: 'app' },
        'finalizer',
        'idleKnative',
      ),
    ).toMatchObject(naming);
    expect([await backend.history('app'), await world.events()]).toMatchObject([
      [{ action: 'start-delete', ...naming }],
      ['IdleServiceDeleting'],
    ]);
  });

  it('stays if it is excluded with a long explanation', async () => {
    await addService('app', {
      annotations: { ...LONG_AGO, 'sleep-cycles/exclude': 'Why. '.repeat(60) },
    });
    await (
      await start()
    ).skips(
      { namespace: world.namespace, name: 'app' },
      'excluded',
      'idleKnative',
    );
    expect(await left()).toEqual(['app']);
  });

  it('stays if an operator controls it', async () => {
    const { metadata } = await world.admin.post(
      `/api/v1/namespaces/${world.namespace}/configmaps`,
      { metadata: { name: 'model' } },
    );
    const owner = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      name: 'model',
      uid: metadata.uid,
      controller: true,
    };
    await addService('app', {
      annotations: LONG_AGO,
      ownerReferences: [owner],
    });
    await (
      await start()
    ).skips(
      { namespace: world.namespace, name: 'app' },
      'controller-owned',
      'idleKnative',
    );
    expect(await left()).toEqual(['app']);
  });

  it('never has its Deployments put to sleep', async () => {
    const deployment = await addService('app', { replicas: 1 });
    await (
      await start(
        {},
        { at: MONDAY_NIGHT, entities: [component('app', OFFICE_HOURS)] },
      )
    ).skips(deployment, 'controller-owned');
    expect(await deployment.replicas()).toBe(1);
  });
});

describe('what reads "Kept" is deleted by no task', () => {
  beforeAll(() => world.sandbox.installKnativeKinds());
  const SERVICE = { apiVersion: 'serving.knative.dev/v1', kind: 'Service' };
  const partsOf = name => ({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    labelSelector: { matchLabels: { 'serving.knative.dev/service': name } },
  });
  const startBoth = more => {
    const on = { enabled: true, namespaces: [world.namespace] };
    const allowedKinds = ['Deployment', 'Service.serving.knative.dev'];
    return world.startBackend({
      config: {
        tasks: { idleKnative: on, conditionalTtl: { ...on, allowedKinds } },
      },
      ...more,
    });
  };
  const reprieve = async (backend, name, id, method, as = OWNER) =>
    (
      await backend.request(
        method,
        `/entities/component/default/${name}/deletions/${id}/reprieve`,
        { body: method === 'PUT' ? { forever: true } : undefined, as },
      )
    ).status;

  it('Keep on a ConditionalTTL keeps the idle Service listed under it, also while that task is suspended', async () => {
    await addService('app');
    const { metadata } = await world.addTtl('app', {
      ttl: '36500d',
      targets: [target('app', { ...SERVICE, name: 'app' })],
    });
    const backend = await startBoth({ entities: [component('app')] });
    const rowOf = async task =>
      (await backend.tab('app')).deletions.find(row => row.task === task);
    await expectStamp(backend, MONDAY_NOON);
    await backend.tickUntil(async () =>
      expect(await rowOf('conditionalTtl')).toBeDefined(),
    );
    await suspend(backend, 'conditionalTtl');
    await reprieve(backend, 'app', metadata.uid, 'PUT');

    backend.travel('13h');
    await backend.skips(metadata, 'kept', 'idleKnative');
    const { dueAt, message } = await rowOf('idleKnative');
    expect([await left(), dueAt, message]).toEqual([
      ['app'],
      undefined,
      expect.stringContaining('kept by ConditionalTTL app'),
    ]);
    await reprieve(backend, 'app', metadata.uid, 'DELETE');
    await expectLeft(backend, []);
  });

  it('a kept ConditionalTTL keeps a Service by its selector, its release, its parts or as its owner, but not one that it only reads', async () => {
    const annotations = LONG_AGO;
    await Promise.all([
      ...['selected', 'by-parts', 'owner', 'only-read'].map(name =>
        addService(name, { annotations }),
      ),
      addService('released', {
        annotations: { ...annotations, 'meta.helm.sh/release-name': 'pr-1' },
      }),
    ]);
    const { uid } = (await world.admin.get(`${pathOf('services')}/owner`))
      .metadata;
    const matchLabels = { 'backstage.io/kubernetes-id': 'selected' };
    await world.addTtl(
      'kept',
      {
        helm: { release: 'pr-1', delete: true },
        targets: [
          target('a', { ...SERVICE, labelSelector: { matchLabels } }),
          target('b', partsOf('by-parts')),
          target('c', { ...SERVICE, name: 'only-read' }, { delete: false }),
        ],
      },
      { ...KEPT, ownerReferences: [{ ...SERVICE, name: 'owner', uid }] },
    );
    await expectLeft(await startBoth(), [
      'by-parts',
      'owner',
      'released',
      'selected',
    ]);
  });

  it('a Keep that the watch has not shown yet holds too', async () => {
    await Promise.all(
      ['app', 'other'].map(name => addService(name, { annotations: LONG_AGO })),
    );
    const backend = await startBoth({
      at: '2035-01-01T01:00:00Z',
      ...(await world.throughProxy(async ({ url, response, ask, relay }) =>
        url.pathname.endsWith('ttls') && url.searchParams.has('watch')
          ? response.writeHead(200).flushHeaders()
          : relay(await ask()),
      )),
    });
    await backend.tickUntil(async () =>
      expect(
        (await backend.get('/clusters/dev/tasks/idleKnative/plan')).skips,
      ).not.toContainEqual(expect.objectContaining({ reason: 'unsynced' })),
    );
    await world.addTtl(
      'app',
      { targets: [target('app', { ...SERVICE, name: 'app' })] },
      KEPT,
    );
    backend.travel('1d');
    await expectLeft(backend, ['app']);
    expect((await backend.plan('idleKnative')).actions).toMatchObject([
      { type: 'delete', target: { name: 'app' } },
    ]);
  });

  it('Keep on a Service keeps it and its Deployments from a ConditionalTTL, also while its own task is suspended', async () => {
    const deployment = await addService('app', KEPT);
    await addService('other');
    const backend = await startBoth();
    await suspend(backend, 'idleKnative');
    await world.addTtl('app', {
      targets: [
        target('app', { ...SERVICE, name: 'app' }),
        target('parts', partsOf('app')),
        target('other', { ...SERVICE, name: 'other' }),
      ],
    });
    await backend.tickUntil(async () =>
      expect(await world.names(world.ttls())).toEqual([]),
    );
    expect([await left(), await deployment.replicas()]).toEqual([['app'], 0]);
  });

  it("a team with a broad selector cannot end another's Keep", async () => {
    await addService('app', KEPT);
    await world.addTtl(
      'app',
      { targets: [target('app', { ...SERVICE, name: 'app' })] },
      { annotations: { 'sleep-cycles/keep-until': '2036-01-01T00:00:00Z' } },
    );
    const broad = entity(
      'component:broad',
      {
        'backstage.io/kubernetes-label-selector': 'backstage.io/kubernetes-id',
      },
      { owner: 'user:stranger' },
    );
    await addService('unclaimed');
    const backend = await startBoth({ entities: [component('app'), broad] });
    const rows = await backend.tickUntil(async () => {
      const { deletions } = await backend.tab('app');
      expect(deletions).toHaveLength(2);
      return deletions;
    });

    const [own, ...others] = (await backend.tab('broad')).deletions;
    expect([own.target.name, others]).toEqual(['unclaimed', []]);
    expect(
      await reprieve(backend, 'broad', own.id, 'PUT', STRANGER),
    ).toBeLessThan(300);
    for (const { id } of rows)
      expect(await reprieve(backend, 'broad', id, 'DELETE', STRANGER)).toBe(
        404,
      );
    await backend.tick();
    expect((await backend.tab('app')).deletions).toMatchObject([
      { keptUntil: expect.any(String) },
      { keptUntil: expect.any(String) },
    ]);
  });
});
