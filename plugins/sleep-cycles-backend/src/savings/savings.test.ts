import { coreServices } from '@backstage/backend-plugin-api';
import { mockCredentials } from '@backstage/backend-test-utils';
import { range } from 'lodash';
import { component, entity } from '../__testUtils__/entities';
import {
  addSizedWorkload,
  passAnHour,
  startAsleep,
} from '../__testUtils__/reporting';
import {
  ADMIN,
  MONDAY_NIGHT,
  OFFICE_HOURS,
  OWNER,
  provide,
  STRANGER,
} from '../__testUtils__/TestBackend';
import { resource, useAws } from '../__testUtils__/useAws';
import { expectAsleep, useSandbox } from '../__testUtils__/useSandbox';

const world = useSandbox();
const cloud = useAws(world);
const prices = { currency: 'eur', cpuHour: 0.04, memoryGibHour: 0.01 };

describe('savings', () => {
  const near = (cpuHours, memoryGibHours) => ({
    cpuHours: expect.closeTo(cpuHours),
    memoryGibHours: expect.closeTo(memoryGibHours),
  });

  it('count the requests that really slept, once, and not the time that nobody saw', async () => {
    const api = await addSizedWorkload(world, 'api', 4);
    const backend = await startAsleep(world, [api], {
      entities: [
        component('api', { awake: 'on-demand', 'asleep-replicas': '1' }),
      ],
      config: { prices },
    });
    await passAnHour(backend);
    const savings = () =>
      backend.get('/entities/component/default/api/savings');
    expect((await savings())[0]).toEqual({
      days: 7,
      ...near(1.5, 6),
      money: { amount: expect.closeTo(0.12), currency: 'EUR' },
    });
    expect((await backend.tab('api')).capacity).toEqual({
      cpu: 1.5,
      memoryGib: 6,
    });

    backend.travel('10d');
    await backend.runJob('report');
    expect(await savings()).toMatchObject([
      near(0.125, 0.5),
      near(1.625, 6.5),
      near(1.625, 6.5),
    ]);
  });

  it('and history can be asked for one cluster', async () => {
    const api = await addSizedWorkload(world, 'api', 2);
    const backend = await startAsleep(world, [api], {
      entities: [component('api', { awake: 'on-demand' })],
      config: {
        clusters: [
          {},
          { name: 'lab', auth: { type: 'kubeconfig', path: '/missing' } },
        ],
      },
    });
    await passAnHour(backend);
    await backend.override('api', { state: 'asleep', for: '1h' });
    const on = async cluster => {
      const get = what =>
        backend.get(
          `/entities/component/default/api/${what}?cluster=${cluster}`,
        );
      return [
        (await get('savings'))[0].cpuHours,
        (await get('history')).items.map(({ action }) => action),
      ];
    };
    expect(await on('dev')).toEqual([expect.closeTo(1), ['override', 'sleep']]);
    expect(await on('lab')).toEqual([0, ['override']]);
  });

  it('of a dry run are kept apart', async () => {
    await addSizedWorkload(world, 'api', 2);
    const backend = await world.startBackend({
      at: MONDAY_NIGHT,
      entities: [component('api', OFFICE_HOURS)],
      config: { dryRun: true },
    });
    await backend.tick();
    await passAnHour(backend);
    expect(
      (await backend.get('/entities/component/default/api/savings'))[0],
    ).toEqual({ days: 7, ...near(0, 0), dryRun: near(1, 4) });
  });
});

async function csv(backend, query, as = ADMIN) {
  const response = await fetch(`${backend.baseUrl}/savings.csv?${query}`, {
    headers: { authorization: mockCredentials.user.header(as) },
  });
  return (await response.text()).trim().split('\n');
}

describe('the past', () => {
  it('does not change with a new owner, a new price or a removed entity', async () => {
    const workloads = [
      await addSizedWorkload(world, 'api', 2),
      await addSizedWorkload(world, 'gone', 2),
    ];
    const grouping = ['system:shop', 'group:team', 'group:other'].map(ref =>
      entity(ref),
    );
    const backend = await startAsleep(world, workloads, {
      entities: [
        ...['api', 'gone'].map(name =>
          component(name, OFFICE_HOURS, { partOf: 'system:shop' }),
        ),
        ...grouping,
      ],
      config: { prices },
    });
    await passAnHour(backend);
    const read = async () => ({
      fleet: (await backend.get('/fleet')).savings,
      csv: await csv(backend, ''),
      wholes: await Promise.all(
        [
          'system/default/shop',
          'group/default/team',
          'group/default/other',
        ].map(
          async path =>
            (await backend.get(`/entities/${path}/savings`))[0].money.amount,
        ),
      ),
    });
    const before = await read();
    expect(before.wholes).toEqual([
      expect.closeTo(0.16),
      expect.closeTo(0.16),
      0,
    ]);

    backend.entities = [
      component('api', OFFICE_HOURS, { owner: 'group:other' }),
      ...grouping,
    ];
    await backend.restart({ config: { prices: { cpuHour: 1 } } });
    await backend.tick();
    expect(await read()).toEqual(before);

    await passAnHour(backend);
    expect((await read()).fleet.byOwner).toMatchObject([
      { name: 'group:default/other', money: { amount: expect.closeTo(1.04) } },
      { name: 'group:default/team', money: { amount: expect.closeTo(0.16) } },
    ]);
  });

  const DAY = Date.parse(MONDAY_NIGHT.slice(0, 10)) / 86_400_000;
  const row = (name, more) => ({
    day: DAY,
    cluster: 'dev',
    entity_ref: `component:default/${name}`,
    owner: `group:default/${name}`,
    is_dry_run: false,
    cpu_hours: 1,
    memory_gib_hours: 0,
    currency: 'EUR',
    ...{ namespace: '', environment: '' },
    ...{ amount: 0, resource_hours: 0, stopped_amount: 0 },
    ...more,
  });

  it('is ranked by the figure that is shown, with every owner', async () => {
    const backend = await world.startBackend();
    await backend
      .database('savings')
      .insert([
        ...range(19).map(n => row(`cpu-${n}`, { cpu_hours: 10, amount: 1 })),
        row('memory', { amount: 5 }),
        row('cloud', { cpu_hours: 0, resource_hours: 2, stopped_amount: 9 }),
      ]);
    const { savings, rows } = await backend.get('/fleet?list=savings');
    expect([savings.byOwner[0].name, rows[0].entityRef]).toEqual([
      'group:default/memory',
      'component:default/memory',
    ]);
    expect(savings.byOwner).toHaveLength(21);
    const stopped = await backend.get('/fleet?measure=stopped');
    expect(stopped.savings.byOwner[0].name).toBe('group:default/cloud');
  });

  it('is exported for 13 months, as text that no spreadsheet runs', async () => {
    const backend = await world.startBackend();
    await backend
      .database('savings')
      .insert([
        row('a', { day: DAY - 404, environment: 'too-old' }),
        row('a', { day: DAY - 403, environment: '=SUM(A1,"x")', amount: 0.5 }),
        row('b', { namespace: '2024-10', currency: '' }),
      ]);
    await backend.runJob('prune-history');
    expect(await csv(backend, 'by=environment,day')).toEqual([
      'day,environment,namespace,dry_run,currency,requests_cpu_hours,requests_memory_gib_hours,requests_amount,stopped_node_hours,stopped_resource_hours,stopped_unpriced_hours,stopped_amount',
      `2033-12-01,"'=SUM(A1,""x"")",,false,EUR,1,0,0.5,0,0,0,0`,
      "2035-01-08,,'2024-10,false,,1,0,,0,0,0,",
    ]);
    expect(await backend.database('savings')).toHaveLength(2);
    expect(await csv(backend, 'by=owner&from=2035-01-01')).toHaveLength(2);
    for (const [query, cause] of [
      ['from=2033-11-30', 'kept from 2033-12-01'],
      ['from=2035-01-02&to=2035-01-01', 'ends before it starts'],
      ['from=2034-02-30', 'not a day'],
      ['by=team', 'by'],
    ])
      expect(
        await backend.request('GET', `/savings.csv?${query}`),
      ).toMatchObject({
        status: 400,
        body: { error: { message: expect.stringContaining(cause) } },
      });
  });

  it("is exported under the viewer's permissions, where what has left the catalog stays with its owner", async () => {
    const permissions = {
      authorizeConditional: async () => [{ result: 'CONDITIONAL' }],
      authorize: async requests =>
        requests.map(({ resourceRef }) => ({
          result: resourceRef?.endsWith('secret') ? 'DENY' : 'ALLOW',
        })),
    };
    const backend = await world.startBackend({
      entities: [component('open'), component('secret')],
      features: [provide(coreServices.permissions, permissions)],
    });
    await backend.tick();
    await backend
      .database('savings')
      .insert(
        ['open', 'secret', 'gone'].map(name =>
          row(name, { owner: 'group:default/team' }),
        ),
      );
    const seenBy = async as =>
      (await csv(backend, 'by=entity', as))
        .slice(1)
        .map(line => /\/(\w+)/.exec(line)[1]);
    expect([await seenBy(OWNER), await seenBy(STRANGER)]).toEqual([
      ['gone', 'open'],
      ['open'],
    ]);
  });
});

describe('what really stopped', () => {
  const instanceTypes = [
    { type: 'm5.large', hourlyCost: 0.1 },
    { type: 'db.t3.micro', hourlyCost: 0.02 },
  ];
  const addNode = (name, labels) =>
    world.sandbox.kubelet.addNode({
      name,
      labels: { 'node.kubernetes.io/instance-type': 'm5.large', ...labels },
    });
  const removeNode = name => world.admin.delete(`/api/v1/nodes/${name}`);
  const nodesOf = backend => backend.get('/clusters/dev/nodes');

  it('is nothing while no node goes, and what holds the nodes is named', async () => {
    const api = await addSizedWorkload(world, 'api', 2);
    await world.addWorkload('busy');
    await addNode('old');
    const backend = await world.startBackend({
      entities: [component('api', OFFICE_HOURS)],
      config: { prices },
    });
    await backend.tickUntil(async () =>
      expect((await nodesOf(backend)).state).toBe('nothing-asleep'),
    );
    await backend.runJob('report');
    backend.travel(MONDAY_NIGHT);
    await expectAsleep(backend, api);
    await passAnHour(backend);
    expect((await backend.get('/fleet')).savings.stopped).toBeUndefined();
    expect(await nodesOf(backend)).toMatchObject({
      state: 'held',
      message: expect.stringMatching(/^With 2 pods asleep, no node has gone/),
      holders: expect.arrayContaining([
        {
          target: {
            kind: 'Deployment',
            namespace: world.namespace,
            name: 'busy',
          },
          nodes: 1,
        },
      ]),
    });

    await addNode('new', { 'node.kubernetes.io/instance-type': 'c5.large' });
    await removeNode('old');
    await backend.tickUntil(async () =>
      expect((await nodesOf(backend)).message).toContain(
        'others have taken the place',
      ),
    );
    await removeNode('new');
  });

  it('is nodes that went and resources that we stopped, each counted once', async () => {
    const { aws } = cloud;
    const api = await addSizedWorkload(world, 'api', 4);
    const arns = {
      pool: await aws.addNodegroup('apps', { size: 2, type: 'm5.large' }),
      db: await aws.addDatabase('orders', { type: 'db.t3.micro' }),
      priced: await aws.addDatabase('priced', { type: 'db.t3.micro' }),
      unpriced: await aws.addInstance('runner', { type: 'c5.large' }),
    };
    await addNode('autoscaled');
    for (const name of ['apps-1', 'apps-2'])
      await addNode(name, { 'eks.amazonaws.com/nodegroup': 'apps' });
    const backend = await cloud.start({
      at: '2035-01-08T12:00:00Z',
      entities: [
        component('api', OFFICE_HOURS),
        ...Object.entries(arns).map(([name, arn]) =>
          resource(name, arn, {
            ...OFFICE_HOURS,
            ...(name === 'priced' && { 'hourly-cost': '3' }),
          }),
        ),
      ],
      config: { prices: { ...prices, instanceTypes } },
    });
    await backend.tickUntil(async () =>
      expect((await nodesOf(backend)).state).toBe('nothing-asleep'),
    );
    await backend.runJob('report');

    backend.travel(MONDAY_NIGHT);
    await backend.runJob('report');
    for (const [name, arn] of Object.entries(arns))
      await cloud.putToSleep(backend, name, arn);
    await expectAsleep(backend, api);
    await Promise.all(['autoscaled', 'apps-1', 'apps-2'].map(removeNode));
    await backend.tickUntil(async () =>
      expect((await nodesOf(backend)).message).toContain('3 nodes went since'),
    );
    await backend.runJob('report');
    await backend.database('savings').delete();
    await passAnHour(backend);
    expect((await backend.get('/fleet')).savings).toMatchObject({
      money: { amount: expect.closeTo(0.16) },
      stopped: {
        nodeHours: expect.closeTo(1),
        resourceHours: expect.closeTo(4),
        unpricedHours: expect.closeTo(1),
        money: { amount: expect.closeTo(0.1 + 2 * 0.1 + 0.02 + 3) },
      },
    });
  });
});
