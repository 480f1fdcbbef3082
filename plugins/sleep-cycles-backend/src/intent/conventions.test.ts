import { join } from 'node:path';
import { CONVENTIONS } from 'backstage-plugin-sleep-cycles-node/internal';
import { component, entity } from '../__testUtils__/entities';
import { OFFICE_HOURS } from '../__testUtils__/TestBackend';
import { useSleepers } from '../__testUtils__/useSleepers';

const { world, atNight, sleepersAmong, add } = useSleepers();
const ID = 'backstage.io/kubernetes-id';
const discovering = (...discovery) => ({ tasks: { sleep: { discovery } } });
const bare = (name, more) =>
  entity(`component:${name}`, { ...OFFICE_HOURS, ...more });
const withPodLabels = labels => ({
  spec: { template: { metadata: { labels } } },
});

/** Installs what `helm create` writes, untouched. */
async function installChart(chart, release) {
  const folder = join(world.sandbox.folder, chart);
  await world.sandbox.run('helm', ['create', folder]);
  await world.sandbox.run('helm', [
    'install',
    release,
    folder,
    '-n',
    world.namespace,
  ]);
  return world
    .describeWorkload(`${release}-${chart}`, { replicas: 1 })
    .settled();
}

describe('the conventions', () => {
  it('each find their workloads, and none does unless it is switched on', async () => {
    const other = await world.addNamespace(`${world.namespace}-whole`);
    const workloads = await Promise.all([
      add('in-template', {
        labels: {},
        ...withPodLabels({ [ID]: 'templated' }),
      }),
      add('plain-web', { labels: { app: 'plain' } }),
      installChart('chart', 'one'),
      installChart('generic', 'released'),
      add('tracked', {
        labels: { 'app.kubernetes.io/instance': 'something-else' },
        metadata: {
          annotations: {
            'argocd.argoproj.io/tracking-id': `team_by-annotation:apps/Deployment:${world.namespace}/tracked`,
          },
        },
      }),
      add('labelled', { labels: { 'app.kubernetes.io/instance': 'by-label' } }),
      add('anything', { namespace: other, labels: {} }),
    ]);
    const entities = [
      component('templated', OFFICE_HOURS),
      bare('Plain'),
      bare('chart'),
      bare('released'),
      bare('first-app', { 'argocd/app-name': 'by-annotation' }),
      bare('second-app', { 'argocd/app-name': 'by-label' }),
      bare('whole', { 'backstage.io/kubernetes-namespace': other }),
    ];
    const plannedWith = async (...conventions) => {
      const backend = await atNight({
        entities,
        config: { dryRun: true, ...discovering(...conventions) },
      });
      await backend.tick();
      return (await backend.plan()).actions
        .map(({ target }) => target.name)
        .sort();
    };
    const found = {};
    for (const convention of CONVENTIONS)
      found[convention] = await plannedWith(convention);
    expect(found).toEqual({
      'pod-labels': ['in-template'],
      'name-label': ['one-chart', 'plain-web'],
      'helm-release': ['released-generic'],
      'argocd-app': ['labelled', 'tracked'],
      namespace: ['anything'],
    });
    expect(await sleepersAmong(workloads, { entities })).toEqual([]);
    expect(
      await sleepersAmong(workloads, {
        entities,
        config: discovering(...CONVENTIONS),
      }),
    ).toHaveLength(workloads.length);
  });

  it('rank after the id, and then in the order of the list', async () => {
    const release = {
      metadata: { annotations: { 'meta.helm.sh/release-name': 'umbrella' } },
    };
    await Promise.all([
      add('by-id', { labels: { [ID]: 'owner', app: 'named' }, ...release }),
      add('by-name', { labels: { app: 'named' }, ...release }),
      add('by-release', { labels: {}, ...release }),
      add('rest', { labels: {} }),
    ]);
    const entities = [
      component('owner'),
      bare('named'),
      bare('umbrella'),
      bare('all', { 'backstage.io/kubernetes-namespace': world.namespace }),
    ];
    const ownedWith = async (...conventions) => {
      const backend = await world.startBackend({
        entities,
        config: discovering(...conventions),
      });
      await backend.tick();
      const tabs = await Promise.all(
        entities.map(({ metadata }) => backend.tab(metadata.name)),
      );
      return tabs.map(({ workloads }) =>
        workloads.map(({ name }) => name).join(),
      );
    };
    expect(await ownedWith('name-label', 'helm-release', 'namespace')).toEqual([
      'by-id',
      'by-name',
      'by-release',
      'rest',
    ]);
    expect(await ownedWith('helm-release', 'name-label')).toEqual([
      'by-id',
      '',
      'by-name,by-release',
      '',
    ]);
  });

  it('match equally well, whether an entity has an id or a selector for its other workloads', async () => {
    const redis = await add('redis', {
      labels: { 'app.kubernetes.io/instance': 'shop' },
    });
    const app = { 'argocd/app-name': 'shop' };
    expect(
      await sleepersAmong([redis], {
        entities: [
          bare('api', {
            ...app,
            'backstage.io/kubernetes-label-selector': 'app=api',
            awake: 'always',
          }),
          component('web', { ...app, ...OFFICE_HOURS }),
        ],
        config: discovering('argocd-app'),
      }),
    ).toEqual([]);
  });

  it('put nothing to sleep by a copy of the catalog from before they were on', async () => {
    const api = await add('api', { labels: {} });
    const entities = [
      entity('system:shop', { 'awake.preview': 'always' }),
      entity('component:api', {}, { partOf: 'system:shop' }),
    ];
    const backend = await atNight({ entities });
    await backend.tick();
    backend.entities = undefined;
    const environments = [
      { name: 'preview', namespaces: [world.namespace], schedule: 'on-demand' },
    ];
    await backend.restart({
      config: { environments, ...discovering('name-label') },
    });
    await backend.skips(api, 'catalog-settling');
    backend.entities = entities;
    await backend.tickUntil(async () =>
      expect((await backend.plan()).skips).toEqual([]),
    );
    expect(await api.replicas()).toBe(1);
  });

  it("find a System's parts that have no annotation at all, and leave out those with nothing to run", async () => {
    const api = await add('api', { labels: {} });
    const inShop = name =>
      entity(`component:${name}`, {}, { partOf: 'system:shop' });
    const backend = await atNight({
      entities: [
        entity('system:shop', OFFICE_HOURS),
        inShop('api'),
        inShop('library'),
      ],
      config: discovering('name-label'),
    });
    await backend.tickUntil(async () => expect(await api.replicas()).toBe(0));
    expect(
      (await backend.get('/entities/system/default/shop')).parts,
    ).toMatchObject({ total: 1 });
    expect((await backend.get('/fleet')).counts.problems).toBe(0);
  });
});

describe('an entity with a schedule that finds nothing', () => {
  it('is a problem, and its tab gives a line that finds the workload', async () => {
    const workload = await add('shop-checkout', {
      labels: { app: 'checkout' },
    });
    await add('checkout-worker', { labels: {} });
    const backend = await atNight({
      entities: [entity('component:checkout', { 'awake.dev': 'on-demand' })],
    });
    await backend.tick();
    expect((await backend.get('/fleet?list=problems')).rows).toMatchObject([
      {
        entityRef: 'component:default/checkout',
        message: 'Its schedule has no effect. It finds no workload on dev.',
      },
    ]);
    const { nearMatches, lookedFor } = (await backend.tab('checkout')).search;
    expect(lookedFor).toEqual([]);
    expect(nearMatches).toMatchObject([
      {
        target: { name: 'shop-checkout' },
        message: expect.stringContaining('name-label'),
      },
      {
        target: { name: 'checkout-worker' },
        message: 'It has a similar name.',
      },
    ]);

    const [key, value] = nearMatches[0].snippet.split(': ');
    backend.entities[0].metadata.annotations[key] = value;
    await backend.tickUntil(async () =>
      expect(await workload.replicas()).toBe(0),
    );
    expect((await backend.tab('checkout')).search).toBeUndefined();
    expect((await backend.get('/fleet')).counts.problems).toBe(0);
  });

  it.each([
    ['backstage.io/kubernetes-cluster', 'deev', () => 'dev'],
    ['backstage.io/kubernetes-namespace', 'shoop', () => world.namespace],
  ])('blames %s by name', async (key, wrong, right) => {
    await add('api');
    const backend = await atNight({
      entities: [component('api', { ...OFFICE_HOURS, [key]: wrong })],
    });
    await backend.tick();
    const blame = expect.stringContaining(`${key} names "${wrong}"`);
    expect((await backend.tab('api')).search).toMatchObject({
      message: blame,
      lookedFor: [expect.stringContaining(`${ID}=api`)],
      nearMatches: [{ snippet: `${key}: ${right()}` }],
    });
    expect((await backend.get('/fleet?list=problems')).rows).toMatchObject([
      { message: blame },
    ]);
  });

  it('is not blamed while a cluster cannot be read', async () => {
    const backend = await atNight({
      entities: [component('api', OFFICE_HOURS)],
      config: {
        clusters: [
          {},
          { name: 'lab', auth: { type: 'kubeconfig', path: '/missing' } },
        ],
      },
    });
    await backend.tick();
    expect((await backend.tab('api')).search).toBeUndefined();
    expect((await backend.get('/fleet?list=problems')).rows).toEqual([
      { cluster: 'lab', message: expect.stringContaining('cannot be read') },
    ]);
  });
});
