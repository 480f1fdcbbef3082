import { component } from '../__testUtils__/entities';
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
import { eventually, BROKEN_IMAGE, STUCK_LABEL } from 'sleep-cycles-sandbox';

const world = useSandbox();
const entities = [component('api', OFFICE_HOURS)];
const atNight = (more = {}) =>
  world.startBackend({ entities, at: MONDAY_NIGHT, ...more });

describe('what sleeps, wakes as it was', () => {
  it.each(['Deployment', 'StatefulSet'])(
    'a %s gets its count back, with one write each way',
    async kind => {
      const api = await world.addWorkload('api', { kind });
      const backend = await world.startBackend({ entities });
      await backend.tickUntil(async () =>
        expect((await backend.tab('api')).state).toBe('awake'),
      );

      backend.travel('2035-01-08T18:00:00Z');
      await expectAsleep(backend, api);
      expect(await api.marks()).toEqual({
        'sleep-cycles/state': 'asleep',
        'sleep-cycles/replicas': '3',
        'sleep-cycles/wake-by': String(Date.parse(TUESDAY_MORNING) / 1000),
        'sleep-cycles/instance': world.namespace,
      });

      backend.travel(TUESDAY_MORNING);
      await expectAwake(backend, api, 3);
      expect(await api.requests()).toEqual(['patch', 'patch']);
    },
  );

  it('loses no count with the database', async () => {
    const api = await world.addWorkload('api', { replicas: 5 });
    const backend = await atNight();
    await expectAsleep(backend, api);

    await backend.restart({ database: newDatabase() });
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api, 5);
  });

  it('loses no count to a rollback, which replaces the annotations', async () => {
    const api = await world.addWorkload('api');
    await api.setImage('app:2');
    await api.settled();
    const backend = await atNight();
    await expectAsleep(backend, api);

    await world.sandbox.kubectl([
      'rollout',
      'undo',
      '-n',
      world.namespace,
      'deployment/api',
    ]);
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api, 3);
  });

  it('two backends that act at once leave the true count', async () => {
    const workloads = await Promise.all(
      [2, 3, 4, 5].map(replicas =>
        world.addWorkload(`api-${replicas}`, {
          replicas,
          labels: WORKING_HOURS,
        }),
      ),
    );
    const backends = [await atNight(), await atNight()];
    for (const day of ['08', '09', '10']) {
      for (const [time, count] of [
        [`2035-01-${day}T12:00:00Z`, api => api.manifest.spec.replicas],
        [`2035-01-${day}T23:00:00Z`, () => 0],
      ]) {
        backends.forEach(backend => backend.travel(time));
        await eventually(async () => {
          await Promise.all(backends.map(backend => backend.tick()));
          expect(
            await Promise.all(workloads.map(api => api.replicas())),
          ).toEqual(workloads.map(count));
        });
      }
    }
  });

  it('never sleeps a StatefulSet whose volumes would be deleted', async () => {
    const api = await world.addWorkload('api', {
      kind: 'StatefulSet',
      spec: { persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' } },
    });
    const backend = await atNight();
    await backend.skips(api, 'deletes-volumes');
    expect(await api.replicas()).toBe(3);
    expect(await backend.tab('api')).toMatchObject({
      state: 'awake',
      reason: expect.stringContaining('whenScaled'),
    });
  });

  it('skips a stuck rollout until it is undone', async () => {
    const api = await world.addWorkload('api');
    await api.setImage(BROKEN_IMAGE);
    await eventually(async () =>
      expect((await api.read()).status).toMatchObject({
        replicas: 4,
        updatedReplicas: 1,
      }),
    );
    const backend = await atNight();
    await backend.skips(api, 'rollout-unfinished');
    expect(await api.replicas()).toBe(3);

    await world.sandbox.kubectl([
      'rollout',
      'undo',
      '-n',
      world.namespace,
      'deployment/api',
    ]);
    await expectAsleep(backend, api);
  });

  it('does not take a StatefulSet pod that is shutting down for a rollout', async () => {
    const api = await world.addWorkload('api', {
      kind: 'StatefulSet',
      replicas: 1,
      spec: { template: { metadata: { labels: { [STUCK_LABEL]: 'true' } } } },
    });
    await world.admin.delete(
      `/api/v1/namespaces/${world.namespace}/pods/api-0`,
    );
    await eventually(async () =>
      expect((await api.read()).status.updatedReplicas).toBeUndefined(),
    );
    const backend = await atNight();
    await backend.tickUntil(async () => expect(await api.replicas()).toBe(0));
  });

  it("skips a StatefulSet's stuck rollout", async () => {
    const api = await world.addWorkload('api', { kind: 'StatefulSet' });
    await api.setImage(BROKEN_IMAGE);
    await (await atNight()).skips(api, 'rollout-unfinished');
    expect(await api.replicas()).toBe(3);
  });

  it('skips a paused rollout', async () => {
    const api = await world.addWorkload('api');
    await api.patch({
      spec: {
        paused: true,
        template: { spec: { containers: [{ name: 'main', image: 'app:2' }] } },
      },
    });
    await (await atNight()).skips(api, 'rollout-unfinished');
    expect(await api.replicas()).toBe(3);
  });

  it('skips a workload that a controller owns', async () => {
    const { metadata } = await world.admin.post(
      `/api/v1/namespaces/${world.namespace}/configmaps`,
      { metadata: { name: 'boss' } },
    );
    const owner = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      name: 'boss',
      uid: metadata.uid,
      controller: true,
    };
    const api = await world.addWorkload('api', {
      metadata: { ownerReferences: [owner] },
    });
    expect(
      (await (await atNight()).skips(api, 'controller-owned')).message,
    ).toContain('ConfigMap boss');
    expect(await api.replicas()).toBe(3);
  });

  it.each([403, 422, 500])(
    'leaves one Event each half hour for a wake that keeps being refused with %i',
    async status => {
      const api = await world.addWorkload('api');
      let [isRefused, refusals] = [false, 0];
      const backend = await world.startBackend({
        entities: [component('api', { awake: 'on-demand' })],
        ...(await world.throughProxy(async exchange => {
          if (!isRefused || exchange.method !== 'PATCH')
            return exchange.relay(await exchange.ask());
          refusals++;
          return exchange.refuse(status);
        })),
      });
      await expectAsleep(backend, api);
      isRefused = true;
      await backend.override('api', { state: 'awake', for: '2h' });
      await backend.stepUntil('10s', () => expect(refusals).toBeGreaterThan(3));
      const events = `/api/v1/namespaces/${world.namespace}/events?fieldSelector=reason=WakeFailed`;
      expect((await world.admin.get(events)).items).toHaveLength(1);

      refusals = 0;
      await backend.stepUntil('5m', () => expect(refusals).toBeGreaterThan(7));
      expect((await world.admin.get(events)).items).toHaveLength(2);
    },
  );

  it('shows a wake that a quota blocks as failed', async () => {
    const api = await world.addWorkload('api');
    const backend = await atNight();
    await expectAsleep(backend, api);
    const quotas = `/api/v1/namespaces/${world.namespace}/resourcequotas`;
    await world.admin.post(quotas, {
      metadata: { name: 'none' },
      spec: { hard: { pods: '0' } },
    });
    await eventually(async () =>
      expect(
        (await world.admin.get(`${quotas}/none`)).status.hard,
      ).toBeDefined(),
    );

    backend.travel(TUESDAY_MORNING);
    await backend.tickUntil(async () =>
      expect(await backend.tab('api')).toMatchObject({
        state: 'failed',
        reason: expect.stringContaining('quota'),
      }),
    );
  });

  it('shows pods that never get ready as failed, not as waking for ever', async () => {
    const api = await world.addWorkload('api');
    const backend = await atNight();
    await expectAsleep(backend, api);
    await api.setImage(BROKEN_IMAGE);

    backend.travel(TUESDAY_MORNING);
    await backend.tickUntil(async () => expect(await api.replicas()).toBe(3));
    expect((await backend.tab('api')).state).toBe('waking');
    backend.travel('10m');
    expect(await backend.tab('api')).toMatchObject({
      state: 'failed',
      cause: { reason: 'not-ready' },
    });
  });

  it('guesses no count when the label is damaged', async () => {
    const api = await world.addWorkload('api');
    const backend = await atNight({
      entities: [component('api', { ...OFFICE_HOURS, 'asleep-replicas': '1' })],
    });
    await expectAsleep(backend, api, 1);
    await api.patch({
      metadata: { labels: { 'sleep-cycles/replicas': 'many' } },
    });
    await backend.skips(api, 'count-lost');

    backend.travel(TUESDAY_MORNING);
    await backend.skips(api, 'count-lost');
    expect(await api.replicas()).toBe(1);
  });

  it('restores a sleeper whose state label is edited to waking', async () => {
    const api = await world.addWorkload('api');
    const backend = await atNight();
    await expectAsleep(backend, api);
    await api.patch({
      metadata: { labels: { 'sleep-cycles/state': 'waking' } },
    });
    await expectAsleep(backend, api);
    await api.patch({
      metadata: { labels: { 'sleep-cycles/state': 'waking' } },
    });
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api, 3);
  });

  it.each([
    { 'sleep-cycles/replicas': 'three', 'sleep-cycles/asleep-replicas': '1' },
    { 'sleep-cycles/replicas': '0' },
  ])(
    'keeps the damaged marks %j until someone brings the workload up',
    async labels => {
      const api = await world.addWorkload('api');
      const backend = await atNight();
      await expectAsleep(backend, api);
      await api.patch({ metadata: { labels } });
      backend.travel(TUESDAY_MORNING);
      await backend.skips(api, 'count-lost');
      expect([await api.marks(), await backend.history('api')]).toMatchObject([
        labels,
        [{ action: 'sleep' }],
      ]);
      await api.scale(2);
      await expectAwake(backend, api, 2);
    },
  );

  it('keeps the saved count through a deploy and then a scale, both lower, that no backend saw', async () => {
    const api = await world.addWorkload('api');
    const first = await atNight();
    await expectAsleep(first, api);
    await first.stop();
    await api.deploy('apply', 1);
    await api.scale(2);
    await expectAwake(await atNight({ at: TUESDAY_MORNING }), api, 3);
  });

  it('keeps asleep-replicas, follows a change to it overnight, and still restores the count', async () => {
    const api = await world.addWorkload('api', { replicas: 4 });
    const backend = await atNight({
      entities: [component('api', { ...OFFICE_HOURS, 'asleep-replicas': '2' })],
    });
    await expectAsleep(backend, api, 2);
    for (const count of [0, 1]) {
      backend.entities = [
        component('api', { ...OFFICE_HOURS, 'asleep-replicas': String(count) }),
      ];
      await expectAsleep(backend, api, count);
    }
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api, 4);
  });

  it.each([
    ['Deployment', '1', 2],
    ['deployment', '1', 2],
    ['Deployment', '0', 0],
  ])(
    'with an autoscaler of a %s whose minimum is 2, asleep-replicas %s keeps %d',
    async (kind, asked, kept) => {
      const api = await world.addWorkload('api', { replicas: 4 });
      const autoscalers = `/apis/autoscaling/v2/namespaces/${world.namespace}/horizontalpodautoscalers`;
      const scaleTargetRef = {
        apiVersion: 'apps/v1',
        kind,
        name: 'api',
      };
      const { spec } = await world.admin.post(autoscalers, {
        metadata: { name: 'api' },
        spec: { scaleTargetRef, minReplicas: 2, maxReplicas: 9 },
      });
      await expectAsleep(
        await atNight({
          entities: [
            component('api', { ...OFFICE_HOURS, 'asleep-replicas': asked }),
          ],
        }),
        api,
        kept,
      );
      expect((await world.admin.get(`${autoscalers}/api`)).spec).toEqual(spec);
    },
  );
});

describe('only our own changes are undone', () => {
  it('a parked workload stays parked', async () => {
    const api = await world.addWorkload('api', { replicas: 0 });
    const backend = await atNight();
    await backend.skips(api, 'parked');
    backend.travel(TUESDAY_MORNING);
    await backend.override('api', { state: 'awake', for: '1h' });
    await backend.tick();
    expect((await backend.tab('api')).workloads).toMatchObject([
      { replicas: 0, skip: { reason: 'parked' } },
    ]);
    expect(await api.requests()).toEqual([]);
  });

  it("another instance's sleeper is reported and left alone", async () => {
    const api = await world.addWorkload('api');
    await expectAsleep(await atNight({ config: { instance: 'other' } }), api);
    const backend = await world.startBackend({ entities, at: TUESDAY_MORNING });
    expect((await backend.skips(api, 'other-instance')).message).toContain(
      '"other"',
    );
    expect(await api.replicas()).toBe(0);
  });
});

describe('nothing is stranded', () => {
  const unmanage = () =>
    world.patchNamespace({
      labels: { 'sparkfabrik.com/application-sleep-cycles': null },
    });
  it.each([
    [
      'loses its id label',
      (_, api) =>
        api.patch({
          metadata: { labels: { 'backstage.io/kubernetes-id': null } },
        }),
    ],
    ['loses its entity', backend => (backend.entities = [])],
    ['loses its schedule', backend => (backend.entities = [component('api')])],
    ['loses its namespace', unmanage],
    [
      'becomes protected',
      backend =>
        backend.restart({
          config: { additionalProtectedNamespaces: ['test-*'] },
        }),
    ],
    [
      'is excluded',
      (_, api) =>
        api.patch({
          metadata: { labels: { 'sparkfabrik.com/always-on': 'true' } },
        }),
    ],
    [
      'has its kind switched off',
      backend =>
        backend.restart({
          config: { tasks: { sleep: { kinds: ['StatefulSet'] } } },
        }),
    ],
    [
      'has its task disabled',
      backend =>
        backend.restart({ config: { tasks: { sleep: { enabled: false } } } }),
    ],
    [
      'has its task disabled in a dry run',
      backend =>
        backend.restart({
          config: { dryRun: true, tasks: { sleep: { enabled: false } } },
        }),
    ],
  ])('a sleeper that %s is restored', async (_, change) => {
    const api = await world.addWorkload('api');
    const backend = await atNight();
    await expectAsleep(backend, api);
    await change(backend, api);
    await expectAwake(backend, api, 3);
  });

  it('a dry run restores, and records a sleep once instead of doing it', async () => {
    const api = await world.addWorkload('api');
    const backend = await atNight();
    await expectAsleep(backend, api);
    await backend.restart({ config: { dryRun: true } });
    backend.travel(TUESDAY_MORNING);
    await expectAwake(backend, api);

    backend.travel('12h');
    await backend.tickUntil(async () =>
      expect((await backend.history('api'))[0].outcome).toBe('dry-run'),
    );
    await backend.tick();
    expect(
      (await backend.history('api')).map(
        ({ action, outcome }) => `${action} ${outcome}`,
      ),
    ).toEqual(['sleep dry-run', 'wake done', 'sleep done']);
    expect((await backend.plan()).actions).toMatchObject([
      { type: 'sleep', dryRun: true },
    ]);
    expect(await backend.tab('api')).toMatchObject({
      state: 'awake',
      cause: { reason: 'dry-run' },
    });
    expect(await api.replicas()).toBe(3);
  });

  it('only suspension freezes, and it outlasts a restart', async () => {
    const api = await world.addWorkload('api');
    const backend = await atNight();
    await expectAsleep(backend, api);
    await backend.request('PUT', '/clusters/dev/tasks/sleep/suspension', {
      body: { reason: 'migration' },
    });
    await backend.restart();
    backend.travel(TUESDAY_MORNING);
    await backend.tick();
    expect(await backend.tab('api')).toMatchObject({
      state: 'asleep',
      reason: expect.stringContaining('migration'),
    });
    expect(await api.replicas()).toBe(0);

    await backend.request('DELETE', '/clusters/dev/tasks/sleep/suspension');
    await expectAwake(backend, api);
  });

  it('keeps wake-by current, and drops it on demand', async () => {
    const api = await world.addWorkload('api');
    const backend = await atNight();
    await expectAsleep(backend, api);
    for (const [awake, wakeBy] of [
      ['06:00-07:00', String(Date.parse('2035-01-09T06:00:00Z') / 1000)],
      ['on-demand', undefined],
    ]) {
      backend.entities = [component('api', { awake })];
      await backend.tickUntil(async () =>
        expect((await api.marks())['sleep-cycles/wake-by']).toBe(wakeBy),
      );
    }
  });
});
