import { BROKEN_IMAGE, CRASHING_IMAGE, eventually } from 'sleep-cycles-sandbox';
import { component, entity } from '../__testUtils__/entities';
import { SHOP, useBackendWithoutCluster } from '../__testUtils__/routes';
import {
  expectAsleep,
  expectAwake,
  useSandbox,
} from '../__testUtils__/useSandbox';

const world = useSandbox();
const startWithoutCluster = useBackendWithoutCluster();
const SYSTEM = '/entities/system/default/shop';
const withPod = spec => ({ spec: { template: { spec } } });
const withImage = image => withPod({ containers: [{ name: 'main', image }] });

describe('a System, Domain or Group', () => {
  it('has a row for each part, and one override wakes a whole System', async () => {
    const workloads = [
      await world.addWorkload('web'),
      await world.addWorkload('db'),
    ];
    const inShop = { partOf: 'system:shop' };
    const entities = [
      component('web', {}, inShop),
      component('db', {}, inShop),
      entity(
        'system:shop',
        { awake: 'on-demand' },
        { partOf: 'domain:retail' },
      ),
      entity('domain:retail'),
      entity('group:team'),
    ];
    const backend = await world.startBackend({ entities });
    for (const workload of workloads) await expectAsleep(backend, workload);
    await backend.request('POST', '/entities/system/default/shop/overrides', {
      body: { state: 'awake', for: '1h' },
    });
    for (const path of [
      'system/default/shop',
      'domain/default/retail',
      'group/default/team',
    ]) {
      await eventually(async () =>
        expect(await backend.get(`/entities/${path}`)).toMatchObject({
          clusters: [
            { state: 'awake', reason: 'Awake: 2 of 2 parts are awake.' },
          ],
          parts: {
            total: 2,
            items: [
              { entityRef: 'component:default/db' },
              { clusters: [{ name: 'dev', state: 'awake' }] },
            ],
          },
        }),
      );
    }
  });
});

describe('the parts', () => {
  it('that need a person come first, with their causes, and are paged and searched', async () => {
    const specs = {
      'a-fine': {},
      'b-waits': {},
      'c-crashes': withImage(CRASHING_IMAGE),
      'd-too-big': withPod({ nodeSelector: { pool: 'none' } }),
      'e-typo': {},
      'f-no-image': withImage(BROKEN_IMAGE),
    };
    const workloads = await Promise.all(
      Object.keys(specs).map(name => world.addWorkload(name)),
    );
    const backend = await world.startBackend({
      entities: [
        ...Object.keys(specs).map(name =>
          component(name, name === 'e-typo' ? { awake: 'Fry' } : {}, {
            partOf: 'system:shop',
            dependsOn: name === 'b-waits' ? 'component:c-crashes' : undefined,
          }),
        ),
        entity('system:shop', { awake: 'on-demand' }),
      ],
    });
    for (const workload of workloads.filter(({ name }) => name !== 'e-typo'))
      await expectAsleep(backend, workload);
    for (const workload of workloads)
      await workload.patch(specs[workload.name]);
    await backend.request('POST', `${SYSTEM}/overrides`, {
      body: { state: 'awake', for: '1h' },
    });
    await expectAwake(backend, workloads[0]);
    await backend.tickUntil(async () =>
      expect(
        (await backend.tab('f-no-image')).workloads[0].replicas,
      ).toBeGreaterThan(0),
    );
    backend.travel('3m');

    const saying = text => expect.stringMatching(text);
    const part = (name, status) => ({
      entityRef: `component:default/${name}`,
      clusters: [status],
    });
    await backend.tickUntil(async () =>
      expect(await backend.get(`${SYSTEM}?limit=5`)).toMatchObject({
        clusters: [
          { state: 'failed', cause: { awake: 2, failed: 1, total: 6 } },
        ],
        parts: {
          total: 6,
          items: [
            part('f-no-image', {
              reason: saying(/pod f-no-image-.* ImagePullBackOff.*pull secret/),
            }),
            { problem: { annotation: 'sleep-cycles/awake' } },
            part('b-waits', {
              waitsFor: saying(/waits for component c-crashes/),
            }),
            part('c-crashes', {
              waitsFor: saying(/CrashLoopBackOff.*kubectl logs/),
            }),
            part('d-too-big', { waitsFor: saying(/Unschedulable.*Add nodes/) }),
          ],
        },
      }),
    );
    expect((await backend.get(`${SYSTEM}?search=%20FINE`)).parts).toMatchObject(
      {
        total: 1,
        items: [{ entityRef: 'component:default/a-fine' }],
      },
    );
    expect((await backend.get(`${SYSTEM}/history`)).items).toContainEqual(
      expect.objectContaining({
        action: 'wake',
        target: expect.objectContaining({ name: 'a-fine' }),
      }),
    );
  });

  it('that start slowly have their pods listed in the first minute only for someone who looks', async () => {
    const web = await world.addWorkload('web');
    const backend = await world.startBackend({
      entities: [component('web', { awake: 'on-demand' })],
    });
    await expectAsleep(backend, web);
    await web.patch(withImage(BROKEN_IMAGE));
    await backend.request('POST', '/entities/component/default/web/overrides', {
      body: { state: 'awake', for: '1h' },
    });
    await backend.tickUntil(async () =>
      expect(await web.replicas()).toBeGreaterThan(0),
    );
    const more = world.sandbox.followAudit();
    backend.travel('30s');
    await backend.request('POST', '/clusters/dev/tasks/sleep/runs');
    await backend.get('/fleet');
    await backend.tick();
    expect(
      (await more()).filter(({ requestURI }) => requestURI.includes('/pods')),
    ).toEqual([]);

    await eventually(async () =>
      expect((await backend.tab('web')).workloads[0].skip.message).toMatch(
        /ImagePullBackOff/,
      ),
    );
  });

  it('on a cluster that was never read are unknown, and not asleep', async () => {
    const backend = await startWithoutCluster({ entities: SHOP });
    await backend.tick();
    expect(await backend.get(SYSTEM)).toMatchObject({
      clusters: [{ state: 'unknown', cause: { reason: 'unreachable' } }],
      parts: { items: [{ clusters: [{ name: 'dev', state: 'unknown' }] }] },
    });
  });
});

it('a service that is awake while its database is suspended asleep says so', async () => {
  const [web, db] = [
    await world.addWorkload('web'),
    await world.addWorkload('db'),
  ];
  const backend = await world.startBackend({
    entities: [
      component('web', { awake: 'on-demand' }, { dependsOn: 'component:db' }),
      component('db', { awake: 'on-demand' }),
    ],
  });
  await expectAsleep(backend, db);
  await backend.override('db', { state: 'suspended', for: '1h' });
  expect((await backend.tab('web')).warning).toBeUndefined();
  await backend.override('web', { state: 'awake', for: '1h' });
  await expectAwake(backend, web);
  expect((await backend.tab('web')).warning).toMatch(
    /^It depends on component db, which stays asleep.*override from user owner/,
  );
});
