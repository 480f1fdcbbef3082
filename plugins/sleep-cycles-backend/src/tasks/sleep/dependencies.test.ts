import { component } from '../../__testUtils__/entities';
import {
  MONDAY_NIGHT,
  OFFICE_HOURS,
  TUESDAY_MORNING,
} from '../../__testUtils__/TestBackend';
import {
  expectAsleep,
  expectAwake,
  useSandbox,
} from '../../__testUtils__/useSandbox';
import { eventually, BROKEN_IMAGE, STUCK_LABEL } from 'sleep-cycles-sandbox';

const world = useSandbox();
const ON_DEMAND = { awake: 'on-demand' };
const needing = (name, annotations, other, more) =>
  component(name, annotations, { dependsOn: `component:${other}`, ...more });
const addAll = (...names) =>
  Promise.all(names.map(name => world.addWorkload(name, { replicas: 1 })));
const expectAll = (backend, workloads, count) =>
  backend.tickUntil(async () =>
    expect(
      await Promise.all(workloads.map(workload => workload.replicas())),
    ).toEqual(workloads.map(() => count)),
  );

async function patchOrder() {
  const requests = await world.sandbox.auditedRequests();
  return requests
    .filter(
      ({ verb, objectRef }) =>
        verb === 'patch' && objectRef.namespace === world.namespace,
    )
    .map(({ objectRef }) => objectRef.name);
}

describe('a dependency', () => {
  it('sleeps after its dependants and wakes before them, all the way down', async () => {
    const workloads = await addAll('web', 'api', 'db');
    const entities = [
      needing('web', ON_DEMAND, 'api'),
      needing('api', ON_DEMAND, 'db'),
      component('db', ON_DEMAND),
    ];
    const backend = await world.startBackend({ entities });
    await expectAll(backend, workloads, 0);
    expect(await patchOrder()).toEqual(['web', 'api', 'db']);
    await Promise.all(workloads.map(workload => workload.settled()));

    await backend.override('web', { state: 'awake', for: '1h' });
    await expectAll(backend, workloads, 1);
    expect((await patchOrder()).slice(3)).toEqual(['db', 'api', 'web']);
    await eventually(async () =>
      expect((await backend.tab('db')).reason).toMatch(
        /^Awake until .* because component (web|api) needs it/,
      ),
    );
  });

  it("stays awake in a dependant's hours, which its week shows, but not for one that is unscheduled or runs elsewhere", async () => {
    const [db] = await addAll('db', 'web', 'cron');
    const entities = [
      component('db', ON_DEMAND),
      needing('web', OFFICE_HOURS, 'db'),
      needing('cron', {}, 'db'),
      needing('absent', { awake: 'always' }, 'db'),
    ];
    const backend = await world.startBackend({ entities });
    await backend.tick();
    expect(await backend.tab('db')).toMatchObject({
      state: 'awake',
      cause: { type: 'dependency', entityRef: 'component:default/web' },
      next: { at: '2035-01-08T18:00:00.000Z' },
      neededWindows: expect.arrayContaining([
        { start: '2035-01-09T08:00:00.000Z', end: '2035-01-09T18:00:00.000Z' },
      ]),
    });
    backend.travel(MONDAY_NIGHT);
    await expectAsleep(backend, db);
    expect((await db.marks())['sleep-cycles/wake-by']).toBe(
      String(Date.parse(TUESDAY_MORNING) / 1000),
    );
  });

  it('stays up under a dependant that is suspended while it runs', async () => {
    const [, db] = await addAll('web', 'db');
    const backend = await world.startBackend({
      entities: [
        needing('web', OFFICE_HOURS, 'db'),
        component('db', ON_DEMAND),
      ],
    });
    await backend.override('web', { state: 'suspended', for: '1d' });
    backend.travel(MONDAY_NIGHT);
    await backend.tick();
    expect([await db.replicas(), (await backend.tab('db')).cause.type]).toEqual(
      [1, 'dependency'],
    );
  });

  it('that never gets ready holds a wake up for dependencyTimeout only', async () => {
    const [web, db] = await addAll('web', 'db');
    const backend = await world.startBackend({
      entities: [
        needing('web', OFFICE_HOURS, 'db'),
        component('db', ON_DEMAND),
      ],
      at: MONDAY_NIGHT,
    });
    await expectAsleep(backend, db);
    await db.setImage(BROKEN_IMAGE);
    backend.travel(TUESDAY_MORNING);
    await backend.skips(web, 'awaits-dependency');
    backend.travel('4m');
    await backend.tick();
    expect([await web.replicas(), (await backend.tab('web')).state]).toEqual([
      0,
      'waking',
    ]);
    backend.travel('1m');
    await expectAwake(backend, web);
  });

  it('in a chain has dependencyTimeout for each link, from its own wake', async () => {
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    const workloads = await addAll(...names);
    const backend = await world.startBackend({
      entities: names.map((name, index) =>
        index
          ? needing(name, ON_DEMAND, names[index - 1])
          : component(name, ON_DEMAND),
      ),
      config: { tasks: { sleep: { dependencyTimeout: '12s' } } },
    });
    await expectAll(backend, workloads, 0);
    await Promise.all(
      workloads.map(workload => workload.setImage(BROKEN_IMAGE)),
    );

    await backend.override('f', { state: 'awake', for: '1h' });
    for (const [index, workload] of workloads.entries()) {
      await expectAll(backend, [workload], 1);
      backend.travel('4s');
      await backend.tick();
      expect(await Promise.all(workloads.map(link => link.replicas()))).toEqual(
        workloads.map((_, link) => Number(link <= index)),
      );
      await workload.setImage('app:2');
    }
  });

  it('stays up for as long as the sleep of a dependant is put off', async () => {
    const [web, db] = await addAll('web', 'db');
    await web.setImage(BROKEN_IMAGE);
    const backend = await world.startBackend({
      entities: [needing('web', ON_DEMAND, 'db'), component('db', ON_DEMAND)],
    });
    await backend.skips(web, 'rollout-unfinished');
    backend.travel('1h');
    expect((await backend.skips(db, 'dependant-running')).message).toContain(
      'component web',
    );
    expect(await db.replicas()).toBe(1);
    await web.setImage('app:1');
    await expectAll(backend, [web, db], 0);
  });

  it.each([
    [
      'they are gone',
      () =>
        world.admin.delete(
          `/api/v1/namespaces/${world.namespace}/pods?labelSelector=app%3Dweb&gracePeriodSeconds=0`,
        ),
    ],
    ['dependencyTimeout', backend => backend.travel('4m')],
  ])("waits for a dependant's terminating pods until %s", async (_, end) => {
    const web = await world.addWorkload('web', {
      spec: { template: { metadata: { labels: { [STUCK_LABEL]: 'true' } } } },
    });
    const [db] = await addAll('db');
    const backend = await world.startBackend({
      entities: [needing('web', ON_DEMAND, 'db'), component('db', ON_DEMAND)],
    });
    const requests = world.sandbox.followAudit();
    await expectAsleep(backend, web);
    backend.travel('1m');
    let lists = 0;
    await backend.tickUntil(async () => {
      lists += (await requests()).filter(
        ({ objectRef }) => objectRef?.resource === 'pods',
      ).length;
      expect(lists).toBeGreaterThan(1);
    });
    await backend.skips(db, 'awaits-dependant');
    expect(await db.replicas()).toBe(1);
    await end(backend);
    await expectAsleep(backend, db);
  });

  it('in a cycle wakes together with the others', async () => {
    const workloads = await addAll('ping', 'pong');
    const backend = await world.startBackend({
      entities: [
        needing('ping', ON_DEMAND, 'pong'),
        needing('pong', ON_DEMAND, 'ping'),
      ],
    });
    await expectAll(backend, workloads, 0);
    await Promise.all(
      workloads.map(workload => workload.setImage(BROKEN_IMAGE)),
    );
    await backend.override('ping', { state: 'awake', for: '1h' });
    await expectAll(backend, workloads, 1);
  });
});
