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
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const world = useSandbox();
const entities = [component('api', OFFICE_HOURS)];
const atNight = (more = {}) =>
  world.startBackend({ entities, at: MONDAY_NIGHT, ...more });
const managersOf = async workload =>
  (await workload.read()).metadata.managedFields.map(({ manager }) => manager);

async function sleeper(options) {
  const api = await world.addWorkload('api', options);
  const backend = await atNight();
  await expectAsleep(backend, api);
  return { api, backend };
}

describe('no fights', () => {
  it('a workload scaled up at night stays up for the grace period, across a restart', async () => {
    const { api, backend } = await sleeper();
    await api.scale(1);
    await backend.skips(api, 'grace');
    await backend.restart();
    backend.travel('59m');
    await backend.skips(api, 'grace');
    expect(await api.replicas()).toBe(1);

    backend.travel('1m');
    await expectAsleep(backend, api);
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api, 3);
  });

  it('a clock that is set back does not lengthen a grace period', async () => {
    const { api, backend } = await sleeper();
    backend.travel('5h');
    await api.scale(1);
    await backend.skips(api, 'grace');
    await backend.tick();
    backend.travel(MONDAY_NIGHT);
    await backend.tick();
    await backend.skips(api, 'grace');
    backend.travel('1h');
    await expectAsleep(backend, api);
  });

  it('a workload created in sleep hours stays up for the grace period', async () => {
    const backend = await atNight({
      entities: [component('api', { awake: 'on-demand' })],
      at: new Date().toISOString(),
    });
    const api = await world.addWorkload('api');
    await backend.skips(api, 'grace');
    expect(await api.replicas()).toBe(3);
    backend.travel('65m');
    await expectAsleep(backend, api);
  });

  it('a parked workload that someone starts at night gets grace too', async () => {
    const api = await world.addWorkload('api', { replicas: 0 });
    const backend = await atNight();
    await backend.skips(api, 'parked');
    await api.scale(2);
    await backend.skips(api, 'grace');
    backend.travel('1h');
    await expectAsleep(backend, api);
    expect((await api.marks())['sleep-cycles/replicas']).toBe('2');
  });

  it.each([
    [
      'apply --server-side --field-manager=argocd-controller',
      'argocd-controller',
    ],
    ['replace', 'kubectl-replace'],
  ])(
    'after two reversals by %s it is left up until the next night, and the tab says who',
    async (command, manager) => {
      const { api, backend } = await sleeper();
      const revert = () =>
        api.deploy(command.replace('apply', 'apply --force-conflicts'));
      await revert();
      await backend.skips(api, 'grace');
      backend.travel('1h');
      await expectAsleep(backend, api);
      await revert();
      await backend.skips(api, 'left-up');

      backend.travel('5h');
      await backend.skips(api, 'left-up');
      expect(await backend.tab('api')).toMatchObject({
        state: 'awake',
        reason: expect.stringContaining(`"${manager}"`),
      });
      expect(await api.replicas()).toBe(3);

      backend.travel(TUESDAY_MORNING);
      await expectAwake(backend, api);
      backend.travel('2035-01-09T18:00:00Z');
      await expectAsleep(backend, api);
    },
  );

  describe('an on-demand preview, whose stretch of sleep never ends,', () => {
    async function preview() {
      const api = await world.addWorkload('api');
      const backend = await atNight({
        entities: [component('api', { awake: 'on-demand' })],
      });
      await expectAsleep(backend, api);
      return { api, backend };
    }

    it.each([
      ['new images, at once', '0s', release => `app:${release}`],
      ['the same manifest, later', '1h', () => 'app:1'],
    ])(
      'sleeps again after any number of deploys of %s',
      async (_, pause, imageOf) => {
        const { api, backend } = await preview();
        for (const release of [2, 3, 4]) {
          backend.travel(pause);
          api.manifest.spec.template.spec.containers[0].image =
            imageOf(release);
          await api.deploy('apply');
          await backend.skips(api, 'grace');
          backend.travel('1h');
          await expectAsleep(backend, api);
        }
      },
    );

    it('is tried again six hours after a fight', async () => {
      const { api, backend } = await preview();
      for (const [reason, wait] of [
        ['grace', '1h'],
        ['left-up', '6h'],
        ['left-up', '6h'],
      ]) {
        await api.deploy('apply');
        await backend.skips(api, reason);
        backend.travel(wait);
        await expectAsleep(backend, api);
      }
    });
  });

  it.each([
    ['a lower deploy replaces the count', api => api.deploy('apply', 2), 2],
    ['a higher deploy replaces the count', api => api.deploy('apply', 6), 6],
    [
      'kubectl replace, which erases our marks, sets its own count',
      api => api.deploy('replace', 2),
      2,
    ],
    ['a lower scale keeps the count', api => api.scale(1), 3],
    ['a higher scale raises the count', api => api.scale(5), 5],
  ])('%s', async (_, change, restored) => {
    const { api, backend } = await sleeper();
    await change(api);
    await backend.skips(api, 'grace');
    backend.travel('1h');
    await expectAsleep(backend, api);
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api, restored);
  });

  it('a scale that is still in grace at wake time does not lower the count', async () => {
    const { api, backend } = await sleeper();
    await api.scale(1);
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api, 3);
  });

  it.each([
    ['apply', 3],
    ['apply --server-side', 1],
  ])(
    'after a lower scale, %s of that same count wakes it with %i',
    async (command, restored) => {
      const { api, backend } = await sleeper();
      await api.scale(1);
      await api.deploy(command, 1);
      backend.travel(TUESDAY_MORNING);
      await expectAwake(backend, api, restored);
    },
  );

  it('a GitOps tool that applies the live count of 0 does not erase the saved one', async () => {
    const { api, backend } = await sleeper();
    await api.deploy('apply --server-side', 0);
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api, 3);
  });

  it('Sleep now ends a grace period', async () => {
    const { api, backend } = await sleeper();
    await api.scale(1);
    await backend.skips(api, 'grace');
    backend.travel('1m');
    await backend.override('api', { state: 'asleep', for: '1h' });
    await expectAsleep(backend, api);
  });
});

describe('deploys keep working', () => {
  it('Helm 4 upgrades to other counts, asleep and after waking', async () => {
    const api = world.describeWorkload('api', { replicas: 'COUNT' });
    const chart = join(world.sandbox.folder, 'chart');
    mkdirSync(join(chart, 'templates'), { recursive: true });
    writeFileSync(
      join(chart, 'Chart.yaml'),
      'apiVersion: v2\nname: api\nversion: 1.0.0\n',
    );
    writeFileSync(
      join(chart, 'templates/api.yaml'),
      JSON.stringify(api.manifest).replace('"COUNT"', ' {{ .Values.count }} '),
    );
    const upgrade = count =>
      world.sandbox.run('helm', [
        'upgrade',
        '--install',
        'api',
        chart,
        '-n',
        world.namespace,
        `--set=count=${count}`,
      ]);
    await upgrade(3);
    await api.settled();
    expect((await api.read()).metadata.managedFields).toContainEqual(
      expect.objectContaining({ manager: 'helm', operation: 'Apply' }),
    );

    const backend = await atNight();
    await expectAsleep(backend, api);
    await upgrade(2);
    await backend.skips(api, 'grace');
    backend.travel('1h');
    await expectAsleep(backend, api);

    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api, 2);
    expect(await managersOf(api)).not.toContain('sleep-cycles');
    await upgrade(4);
    expect(await api.replicas()).toBe(4);
  });

  it.each(['Deployment', 'StatefulSet'])(
    'giving up the count of a %s leaves the other managers their fields',
    async kind => {
      const api = world.describeWorkload('api', { kind });
      await api.deploy('apply --server-side --field-manager=flux');
      await api.settled();
      const backend = await atNight();
      await expectAsleep(backend, api);
      backend.travel(TUESDAY_MORNING);
      await expectAwake(backend, api);

      expect((await managersOf(api)).sort()).toEqual([
        'flux',
        'kube-controller-manager',
      ]);
      await api.deploy('apply --server-side --field-manager=flux', 5);
      expect(await api.replicas()).toBe(5);
    },
  );

  it.each([
    ['sleep', { state: 'asleep', replicas: 0, at: MONDAY_NIGHT }, 'asleep'],
    ['wake', { state: 'waking', replicas: 2, at: TUESDAY_MORNING }, undefined],
  ])(
    'a crash between the two requests of a %s is made good',
    async (_, { state, replicas, at }, finalState) => {
      const api = world.describeWorkload('api');
      await api.deploy('apply --server-side');
      const labels = {
        'sleep-cycles/state': state,
        'sleep-cycles/replicas': '2',
        'sleep-cycles/instance': world.namespace,
      };
      await world.admin.patch(`${api.path}?fieldManager=sleep-cycles`, {
        metadata: { labels },
        spec: { replicas },
      });
      await expect(
        api.deploy('apply --server-side --dry-run=server', 7),
      ).rejects.toThrow('conflict with "sleep-cycles"');

      const backend = await atNight({ at });
      await backend.tickUntil(() =>
        api.deploy('apply --server-side --dry-run=server', 7),
      );
      expect((await api.marks())['sleep-cycles/state']).toBe(finalState);
      expect(await api.replicas()).toBe(replicas);
    },
  );
});

describe('light on the cluster', () => {
  it('makes no request while nothing changes', async () => {
    const { api, backend } = await sleeper();
    const before = await world.sandbox.auditedRequests();
    for (let minute = 0; minute < 20; minute++) {
      backend.travel('1m');
      await backend.tick();
      await backend.tab('api');
    }
    expect(
      (await world.sandbox.auditedRequests()).slice(before.length),
    ).toEqual([]);
    expect(await api.replicas()).toBe(0);
  });
});
