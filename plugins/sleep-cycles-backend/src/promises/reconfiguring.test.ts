import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../__testUtils__/cli';
import { component } from '../__testUtils__/entities';
import {
  MONDAY_NIGHT,
  OFFICE_HOURS,
  TUESDAY_MORNING,
} from '../__testUtils__/TestBackend';
import { resource, useAws } from '../__testUtils__/useAws';
import {
  expectAsleep,
  expectAwake,
  useSandbox,
} from '../__testUtils__/useSandbox';

const world = useSandbox();
const cloud = useAws(world);
const entities = ['api', 'web'].map(name => component(name, OFFICE_HOURS));
const atNight = more =>
  world.startBackend({ entities, at: MONDAY_NIGHT, ...more });
const problemsOf = async backend =>
  (await backend.get('/fleet?list=problems')).rows.map(
    ({ message }) => message,
  );

const kubectl = line => world.sandbox.kubectl(line.split(' '));
const grantCaches = () =>
  kubectl(
    'create clusterrolebinding caches --clusterrole=caches --serviceaccount=sleep-cycles:sleep-cycles',
  );
const CACHE = { apiVersion: 'example.com/v1', kind: 'Cache' };
beforeAll(async () => {
  await world.sandbox.installKinds(CACHE.apiVersion, CACHE.kind);
  await kubectl(
    'create clusterrole caches --verb=get,list,watch,patch --resource=caches.example.com',
  );
});
afterEach(async () => {
  await kubectl('delete clusterrolebinding caches --ignore-not-found');
  await kubectl('delete caches --all --all-namespaces');
});

async function startWithCacheAsleep() {
  await grantCaches();
  const collection = `/apis/example.com/v1/namespaces/${world.namespace}/caches`;
  await world.admin.post(collection, {
    ...CACHE,
    metadata: { name: 'api', labels: { 'backstage.io/kubernetes-id': 'api' } },
    spec: { size: 4 },
  });
  const backend = await atNight({
    config: {
      tasks: {
        sleep: { customKinds: [{ ...CACHE, asleep: { spec: { size: 0 } } }] },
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
  return { backend, expectSize };
}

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
    const { backend, expectSize } = await startWithCacheAsleep();

    await backend.stop();
    await kubectl('delete clusterrolebinding caches');
    backend.config.sleepCycles.tasks.sleep.customKinds = [];
    await backend.restart();
    await backend.tickUntil(async () =>
      expect((await backend.task('sleep')).problem).toMatch(
        /^Cache has left tasks.sleep.customKinds.*forbidden/,
      ),
    );
    expect(await runCli(world, backend, ['doctor'])).toMatchObject({
      code: 1,
      out: expect.stringMatching(/PROBLEM +task +sleep: Cache has left/),
    });

    await backend.stop();
    await grantCaches();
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

  it('unseen by the removal of a built-in kind with the rights to it', async () => {
    const api = await world.addWorkload('api', { kind: 'StatefulSet' });
    let isRefused = false;
    const backend = await atNight(
      await world.throughProxy(async exchange =>
        isRefused && exchange.url.pathname.includes('/statefulsets')
          ? exchange.refuse(403)
          : exchange.relay(await exchange.ask()),
      ),
    );
    await expectAsleep(backend, api);
    await backend.stop();
    isRefused = true;
    backend.config.sleepCycles.tasks = { sleep: { kinds: ['Deployment'] } };
    // The first start must not forget it.
    for (const _ of ['first', 'second']) {
      await backend.restart();
      await backend.tickUntil(async () =>
        expect((await backend.plan()).skips).toContainEqual({
          reason: 'unsynced',
          message: expect.stringMatching(
            /^StatefulSet has left tasks.sleep.kinds/,
          ),
        }),
      );
    }

    isRefused = false;
    await backend.restart();
    await expectAwake(backend, api);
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

describe('a cluster with a new name', () => {
  const strandedOn = async backend =>
    (await problemsOf(backend)).filter(message => message.includes('has left'));
  async function rename(backend, settings) {
    await backend.stop();
    Object.assign(backend.config.sleepCycles, settings);
    backend.config.sleepCycles.clusters[0].name = 'test';
    await backend.start();
    await backend.connected('test');
    await backend.runJob('report');
  }

  it('is no problem, also once all that slept under the old one is deleted', async () => {
    const api = await world.addWorkload('api');
    const backend = await atNight();
    await expectAsleep(backend, api);
    await rename(backend);

    await world.admin.delete(api.path);
    await backend.tickUntil(async () =>
      expect((await backend.get('/fleet')).counts.asleep).toBe(0),
    );
    expect(await strandedOn(backend)).toEqual([]);
  });

  it('wakes its sleepers although the instance has changed too', async () => {
    const api = await world.addWorkload('api');
    const backend = await atNight();
    await expectAsleep(backend, api);
    await rename(backend, { instance: 'renamed' });

    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api);
    expect(await strandedOn(backend)).toEqual([]);
  });

  it('shows a custom kind that was removed with the old name, with a command that wakes it', async () => {
    const web = await world.addWorkload('web');
    const { backend, expectSize } = await startWithCacheAsleep();
    await expectAsleep(backend, web);
    const old = join(world.sandbox.folder, 'old.yaml');
    const { clusters, tasks } = backend.config.sleepCycles;
    writeFileSync(
      old,
      JSON.stringify({
        sleepCycles: {
          ...backend.config.sleepCycles,
          clusters: [...clusters, { ...clusters[0], name: 'other' }],
        },
      }),
    );
    tasks.sleep.customKinds = [];
    await rename(backend);

    const [problem] = await strandedOn(backend);
    expect(problem).toContain('with 1 asleep');
    const [command, more] = problem.match(/(?<=")(sleep-cycles|--)[^"]*/g);
    const args = `${command} ${more}`
      .replace('CONTEXT', (await kubectl('config current-context')).trim())
      .replace('FILE', old)
      .split(' ')
      .slice(1);
    expect(await runCli(world, backend, args)).toMatchObject({ code: 0 });
    await expectSize(4);
  });

  it('shows the cloud resources that are marked with the old one, until it lists them, and then wakes them', async () => {
    const api = await world.addWorkload('api');
    const arn = await cloud.aws.addDatabase('orders');
    const backend = await cloud.start({
      entities: [...entities, resource('orders', arn)],
    });
    await expectAsleep(backend, api);
    await cloud.putToSleep(backend, 'orders', arn);
    await rename(backend, { instance: 'renamed' });
    await world.admin.delete(api.path);
    expect(await strandedOn(backend)).toEqual([
      expect.stringMatching(/ 1 asleep .* wake. Start its cloud resources/),
    ]);

    await cloud.aws.tagByHand(arn, {
      'sleep-cycles/cluster': 'test',
      'sleep-cycles/slept-for': 'test',
    });
    await backend.stepUntil('1m', async () =>
      expect(await strandedOn(backend)).toEqual([]),
    );
    backend.travel(TUESDAY_MORNING);
    await backend.request(
      'POST',
      '/entities/resource/default/orders/overrides',
      {
        body: { state: 'awake', for: '1h' },
      },
    );
    await cloud.expectState(backend, arn, 'starting');
  });
});
