import { component } from '../__testUtils__/entities';
import {
  MONDAY_NIGHT,
  OFFICE_HOURS,
  TUESDAY_MORNING,
} from '../__testUtils__/TestBackend';
import {
  expectAsleep,
  expectAwake,
  useSandbox,
} from '../__testUtils__/useSandbox';

const world = useSandbox();
const entities = ['api', 'web'].map(name => component(name, OFFICE_HOURS));
const atNight = more =>
  world.startBackend({ entities, at: MONDAY_NIGHT, ...more });
const problemsOf = async backend =>
  (await backend.get('/fleet?list=problems')).rows.map(
    ({ message }) => message,
  );

describe('nothing is stranded', () => {
  it.each([
    ['by night', MONDAY_NIGHT, 'renamed'],
    ['by day', TUESDAY_MORNING, undefined],
  ])(
    "by a change of instance %s, and the sleepers of another installation with the old name stay that one's",
    async (_, time, markedAs) => {
      const api = await world.addWorkload('api');
      const backend = await atNight();
      await expectAsleep(backend, api);
      await backend.stop();
      const web = await world.addWorkload('web');
      const other = await atNight();
      await expectAsleep(other, web);
      await other.stop();

      backend.travel(time);
      await backend.restart({ config: { instance: 'renamed' } });
      await backend.tickUntil(async () =>
        expect((await api.marks())['sleep-cycles/instance']).toBe(markedAs),
      );
      backend.travel(TUESDAY_MORNING);
      await expectAwake(backend, api);
      await backend.skips(web, 'other-instance');
      expect(await web.replicas()).toBe(0);
    },
  );

  it('by the removal of a custom kind, and a lack of rights to it is shown', async () => {
    const type = { apiVersion: 'example.com/v1', kind: 'Cache' };
    await world.sandbox.installKinds(type.apiVersion, type.kind);
    const kubectl = line => world.sandbox.kubectl(line.split(' '));
    const grant = () =>
      kubectl(
        'create clusterrolebinding caches --clusterrole=caches --serviceaccount=sleep-cycles:sleep-cycles',
      );
    await kubectl(
      'create clusterrole caches --verb=get,list,watch,patch --resource=caches.example.com',
    );
    await grant();
    const collection = `/apis/example.com/v1/namespaces/${world.namespace}/caches`;
    await world.admin.post(collection, {
      ...type,
      metadata: {
        name: 'api',
        labels: { 'backstage.io/kubernetes-id': 'api' },
      },
      spec: { size: 4 },
    });
    const backend = await atNight({
      config: {
        tasks: {
          sleep: { customKinds: [{ ...type, asleep: { spec: { size: 0 } } }] },
        },
      },
    });
    const expectSize = size =>
      backend.tickUntil(async () =>
        expect((await world.admin.get(`${collection}/api`)).spec).toEqual({
          size,
        }),
      );
    await expectSize(0);

    await backend.stop();
    await kubectl('delete clusterrolebinding caches');
    backend.config.sleepCycles.tasks.sleep.customKinds = [];
    await backend.restart();
    await backend.tickUntil(async () =>
      expect((await backend.task('sleep')).problem).toMatch(
        /^Cache has left tasks.sleep.customKinds.*forbidden/,
      ),
    );

    await backend.stop();
    await grant();
    await backend.restart();
    await expectSize(4);
    await backend.tickUntil(async () =>
      expect(await backend.plan()).toMatchObject({
        actions: [],
        skips: [{ reason: 'kind-disabled' }],
      }),
    );
    await backend.tick();

    // Once none is asleep, the kind is forgotten.
    await backend.stop();
    await kubectl('delete clusterrolebinding caches');
    await backend.restart();
    await backend.tick();
    expect((await backend.task('sleep')).problem).toBeUndefined();
  });

  it('unseen on a cluster that has left the configuration', async () => {
    const api = await world.addWorkload('api');
    const backend = await atNight();
    await expectAsleep(backend, api);
    const startWith = async settings => {
      await backend.stop();
      Object.assign(backend.config.sleepCycles, settings);
      await backend.start();
    };

    await startWith({ clusters: [] });
    expect(await problemsOf(backend)).toEqual([
      `The cluster dev has left the configuration with 1 asleep on it, which nothing will wake. Run "sleep-cycles wake --all --instance ${world.namespace} --context CONTEXT", with its kubeconfig context. Then, or if the cluster is gone, add dev to sleepCycles.removedClusters.`,
    ]);
    await startWith({ removedClusters: ['dev'] });
    expect(await problemsOf(backend)).toEqual([]);
  });
});

it('a cluster with a new name is no problem, also once all that slept under the old one is deleted', async () => {
  const api = await world.addWorkload('api');
  const backend = await atNight();
  await expectAsleep(backend, api);
  await backend.stop();
  backend.config.sleepCycles.clusters[0].name = 'test';
  await backend.start();
  await backend.connected('test');
  await backend.runJob('report');

  await world.admin.delete(api.path);
  await backend.tickUntil(async () =>
    expect((await backend.get('/fleet')).counts.asleep).toBe(0),
  );
  expect(await problemsOf(backend)).not.toContainEqual(
    expect.stringContaining('has left'),
  );
});
