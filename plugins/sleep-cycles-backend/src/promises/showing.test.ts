import { setTimeout as delay } from 'node:timers/promises';
import { createDeferred } from '@backstage/types';
import { eventually, STUCK_LABEL } from 'sleep-cycles-sandbox';
import { component, entity } from '../__testUtils__/entities';
import {
  MONDAY_NIGHT,
  newDatabase,
  OFFICE_HOURS,
} from '../__testUtils__/TestBackend';
import { expectAsleep, useSandbox } from '../__testUtils__/useSandbox';

const world = useSandbox();

it.each([
  ['soon', () => delay(300), { outcome: 'done' }],
  [
    'never',
    () => new Promise(() => {}),
    {
      outcome: 'failed',
      message: expect.stringContaining('may have been made'),
    },
  ],
])(
  'history tells of a wake whose answer comes %s as the backend stops',
  async (_, wait, entry) => {
    const web = await world.addWorkload('web');
    let landed;
    const backend = await world.startBackend({
      entities: [component('web', OFFICE_HOURS)],
      at: MONDAY_NIGHT,
      ...(await world.throughProxy(async ({ ask, method, relay }) => {
        const answer = await ask();
        if (landed && method === 'PATCH') {
          landed.resolve();
          landed = undefined;
          await wait();
        }
        relay(answer);
      })),
    });
    await expectAsleep(backend, web);
    landed = createDeferred();
    backend.travel('11h');
    void backend.tick();
    await landed;
    await backend.restart();
    expect(await web.replicas()).toBe(3);
    expect(
      (await backend.history('web')).filter(({ action }) => action === 'wake'),
    ).toMatchObject([entry]);
  },
);

describe('a StatefulSet', () => {
  const atNight = () =>
    world.startBackend({
      entities: [component('db', OFFICE_HOURS)],
      at: MONDAY_NIGHT,
    });
  const expectShown = (backend, workload) =>
    backend.tickUntil(async () =>
      expect((await backend.tab('db')).workloads).toMatchObject([workload]),
    );

  it('whose unready pods keep it from scaling down is a problem after ten minutes', async () => {
    const db = await world.addWorkload('db', { kind: 'StatefulSet' });
    for (const pod of ['db-0', 'db-2'])
      await world.admin.patch(
        `/api/v1/namespaces/${world.namespace}/pods/${pod}/status`,
        { status: { conditions: [{ type: 'Ready', status: 'False' }] } },
      );
    const backend = await atNight();
    await expectShown(backend, { state: 'sleeping', replicas: 0, ready: 1 });
    expect((await backend.get('/fleet')).counts.problems).toBe(0);

    backend.travel('11m');
    await expectShown(backend, {
      state: 'sleeping',
      skip: { reason: 'pods-remain' },
    });
    expect((await backend.get('/fleet')).counts.problems).toBe(1);
    expect((await db.read()).status.replicas).toBe(3);
  });

  it('is not awake on the strength of a pod that is shutting down', async () => {
    const db = await world.addWorkload('db', {
      kind: 'StatefulSet',
      replicas: 1,
      spec: { template: { metadata: { labels: { [STUCK_LABEL]: 'true' } } } },
    });
    const backend = await atNight();
    const expectStatus = generation =>
      backend.tickUntil(async () => {
        const { observedGeneration, readyReplicas, updatedReplicas } = (
          await db.read()
        ).status;
        expect([observedGeneration, readyReplicas, updatedReplicas]).toEqual([
          generation,
          1,
          undefined,
        ]);
      });
    await expectStatus(2);
    await backend.override('db', { state: 'awake', for: '1h' });
    await expectStatus(3);
    await expectShown(backend, { state: 'waking', replicas: 1, ready: 0 });
  });

  it('with OnDelete has its pods counted as ready after a rollback that they have not followed', async () => {
    const db = await world.addWorkload('db', {
      kind: 'StatefulSet',
      replicas: 1,
      spec: { updateStrategy: { type: 'OnDelete' } },
    });
    const expectOutdated = () =>
      eventually(async () =>
        expect((await db.read()).status.updatedReplicas).toBeUndefined(),
      );
    await db.setImage('app:2');
    await expectOutdated();
    await world.admin.delete(`/api/v1/namespaces/${world.namespace}/pods/db-0`);
    await db.settled();
    await db.setImage('app:1');
    await expectOutdated();
    const backend = await world.startBackend({
      entities: [component('db', OFFICE_HOURS)],
    });
    await expectShown(backend, { state: 'awake', ready: 1 });
  });

  it('whose pods the cluster refuses is not said to have unready ones', async () => {
    const db = await world.addWorkload('db', { kind: 'StatefulSet' });
    const backend = await atNight();
    await expectShown(backend, { state: 'asleep' });
    await db.patch({
      spec: { template: { spec: { priorityClassName: 'missing' } } },
    });
    await backend.override('db', { state: 'awake', for: '1h' });
    await expectShown(backend, { state: 'waking', replicas: 3 });
    backend.travel('11m');
    await expectShown(backend, {
      state: 'failed',
      skip: { message: expect.stringContaining('have not all been created') },
    });
  });
});

describe('what is shown is so', () => {
  it('a wake whose pods the cluster refuses is a failure in history, and not only a write that was done', async () => {
    const api = await world.addWorkload('api');
    const backend = await world.startBackend({
      entities: [component('api', OFFICE_HOURS)],
      at: MONDAY_NIGHT,
    });
    await expectAsleep(backend, api);
    await api.patch({
      spec: { template: { spec: { priorityClassName: 'missing' } } },
    });
    backend.travel('12h');
    await backend.tickUntil(async () =>
      expect(await backend.history('api')).toMatchObject([
        { action: 'wake', outcome: 'failed', reason: 'pods-refused' },
        { action: 'wake', outcome: 'done' },
        { action: 'sleep', outcome: 'done' },
      ]),
    );
  });

  it("every replica gives the same answer about a task's problem, notice and next run", async () => {
    const kubectl = command => world.sandbox.kubectl(command.split(' '));
    await kubectl(
      'create clusterrolebinding all --clusterrole=cluster-admin --serviceaccount=sleep-cycles:sleep-cycles',
    );
    const shared = {
      database: newDatabase(),
      config: {
        tasks: {
          idleKnative: { enabled: true, namespaces: ['*'] },
          kill: { enabled: true, interval: '10m' },
        },
      },
      // Nothing is asked of Google, since no node is preemptible.
      cluster: {
        google: { accessToken: 'unused', computeUrl: 'http://127.0.0.1:1' },
        entityRef: 'resource:dev',
      },
      entities: [entity('resource:dev', { 'terminating-pods-cron': 'often' })],
    };
    shared.config.tasks.terminatingPods = { enabled: true, namespaces: ['*'] };
    const [ticking, idle] = [
      await world.startBackend(shared),
      await world.startBackend(shared),
    ];
    await ticking.tickUntil(async () =>
      expect(
        await Promise.all(
          ['idleKnative', 'terminatingPods', 'kill'].map(name =>
            idle.task(name),
          ),
        ),
      ).toMatchObject([
        { notice: expect.stringContaining('not installed') },
        { problem: expect.stringContaining('cannot be followed') },
        { nextRun: '2035-01-08T12:10:00.000Z' },
      ]),
    );
    expect(await idle.get('/clusters/dev')).toEqual(
      await ticking.get('/clusters/dev'),
    );
  });
});
