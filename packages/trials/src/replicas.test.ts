import knex from 'knex';
import { countBy, range } from 'lodash';
import pLimit from 'p-limit';
import {
  ApiProxy,
  eventually,
  GoogleStandIn,
  Postgres,
  STUCK_LABEL,
} from 'sleep-cycles-sandbox';
import { entityOf } from './rig/CatalogStandIn';
import { inShop, manifestOf } from './rig/manifests';
import { connected, ID_LABEL, OFFICE_HOURS, Rig } from './rig/Rig';

const APPS = range(30).map(index => ({
  name: `app-${index}`,
  count: 1 + (index % 2),
}));
let rig;
let postgres;
let google;
let database;
let proxy;
/** Further wakes hang. */
let wakesLeft = Infinity;

const running = () => rig.backends.filter(({ isRunning }) => isRunning);
/** The worst case: every replica makes a pass at the same moment. */
const raceUntil = (task, check) =>
  eventually(
    async () => {
      await Promise.all(
        running().map(backend =>
          backend.request('POST', `/clusters/dev/tasks/${task}/runs`),
        ),
      );
      return check();
    },
    90_000,
    200,
  );
async function counts() {
  const { items } = await rig.admin.get(inShop('deployments'));
  return Object.fromEntries(
    items.map(({ metadata, spec }) => [metadata.name, spec.replicas]),
  );
}
const allAt = countOf =>
  Object.fromEntries(APPS.map(app => [app.name, countOf(app)]));

beforeAll(async () => {
  [rig, postgres] = await Promise.all([
    Rig.start({ roles: ['rbac-nodes', 'rbac-terminating-pods'] }),
    Postgres.start(),
  ]);
  google = await GoogleStandIn.start(rig.sandbox);
  await rig.admin.post('/api/v1/namespaces', { metadata: { name: 'shop' } });
  for (const app of APPS)
    await rig.admin.post(inShop('deployments'), manifestOf(app));
  rig.catalog.fill(
    APPS.map(({ name }) =>
      entityOf(`component:default/${name}`, {
        [ID_LABEL]: name,
        ...OFFICE_HOURS,
      }),
    ),
  );
  // Only a wake that lands counts. Another replica may still be updating the wake time, and the guard then refuses it.
  const inTurn = pLimit(1);
  proxy = await ApiProxy.start(rig.sandbox, async ({ body, ask, relay }) => {
    if (!/replicas(","value)?":[1-9]/.test(body)) relay(await ask());
    else
      await inTurn(async () => {
        if (wakesLeft === 0) return;
        const answer = await ask();
        if (answer.statusCode === 200) wakesLeft--;
        relay(answer);
      });
  });
  const sleepCycles = {
    catalog: { settle: 0 },
    tasks: {
      sleep: { namespaces: ['shop'] },
      kill: { enabled: true },
      terminatingPods: {
        enabled: true,
        namespaces: ['default'],
        cron: '0 3 * * *',
        maxDeletionsPerHour: 3,
      },
    },
    clusters: [
      { name: 'dev', auth: rig.auth(proxy.url), ...google.clusterConfig },
    ],
  };
  const addBackend = () =>
    rig.addBackend({
      database: { client: 'pg', connection: postgres.connection },
      sleepCycles,
    });
  // Backstage makes its table of keys with no lock, before any of our code runs, so one start goes ahead and only that table is kept.
  const first = await addBackend();
  await first.kill();
  database = knex({
    client: 'pg',
    connection: {
      ...postgres.connection,
      database: 'backstage_plugin_sleep-cycles',
    },
  });
  const tables = await database('pg_tables')
    .where({ schemaname: 'public' })
    .whereNot('tablename', 'like', '%public_keys%')
    .pluck('tablename');
  if (!tables.includes('knex_migrations')) {
    throw new Error(`The first start made only these tables: ${tables}`);
  }
  for (const table of tables) await database.schema.dropTable(table);

  // All at once, as a rollout starts them, so that they race for our migrations and the scheduler's.
  await Promise.all([first.start(), addBackend(), addBackend()]);
  await Promise.all(rig.backends.map(backend => connected(backend)));
}, 240_000);

afterAll(async () => {
  await database?.destroy();
  await google?.stop();
  await rig?.stop();
  proxy?.stop();
  await postgres?.stop();
});

describe('three replicas on PostgreSQL', () => {
  it('all honour an override that was made through one', async () => {
    await rig.travel(rig.next('19:00'));
    const path = '/entities/component/default/app-1';
    const { id } = await rig.backends[0].request('POST', `${path}/overrides`, {
      state: 'awake',
      for: '2h',
    });
    await raceUntil('sleep', async () =>
      expect(await counts()).toEqual({ ...allAt(() => 0), 'app-1': 2 }),
    );
    for (const backend of rig.backends)
      expect(await backend.request('GET', path)).toMatchObject({
        overrides: [{ id }],
        clusters: [{ state: 'awake' }],
      });
    expect(
      await database('history').where({ action: 'sleep', outcome: 'done' }),
    ).toHaveLength(APPS.length - 1);

    await rig.backends[1].request('DELETE', `${path}/overrides/${id}`);
    await raceUntil('sleep', async () =>
      expect(await counts()).toEqual(allAt(() => 0)),
    );
  });

  it('make a timed run once, and keep to one cap', async () => {
    const pods = '/api/v1/namespaces/default/pods';
    for (const name of range(8).map(index => `stuck-${index}`)) {
      await rig.admin.post(pods, {
        metadata: { name, labels: { [STUCK_LABEL]: 'true' } },
        spec: {
          nodeName: 'node-1',
          containers: [{ name: 'main', image: 'app' }],
        },
      });
      await rig.admin.delete(`${pods}/${name}`);
    }
    const slot = rig.next('03:00');
    await rig.travel(slot);
    const timedRuns = () =>
      database('runs')
        .where({ task: 'terminatingPods', requested_by: null })
        .where('slot', '>=', slot);
    await eventually(async () =>
      expect(await timedRuns()).toMatchObject([
        { slot: String(slot), status: 'succeeded', done: 3 },
      ]),
    );

    await rig.travel(slot + 61 * 60_000);
    let races = 0;
    await raceUntil('terminatingPods', () =>
      expect(++races).toBeGreaterThan(8),
    );
    expect((await rig.admin.get(pods)).items).toHaveLength(2);
    const deletes = (await rig.sandbox.auditedRequests()).filter(
      ({ verb }) => verb === 'delete',
    );
    expect(new Set(deletes.map(({ objectRef }) => objectRef.name)).size).toBe(
      6,
    );
  });

  it('take one node down at a time, also when one of them is killed', async () => {
    const names = range(4).map(index => `preemptible-${index}`);
    for (const name of names) await google.addNode(name);
    const originals = names.map(name => google.machines.get(name).id);
    await rig.sandbox.kubectl([
      'annotate',
      'node',
      '--overwrite',
      ...names,
      'estafette.io/gke-preemptible-killer-state=2035-01-01T00:00:00Z',
    ]);

    let mostDown = 0;
    await raceUntil('kill', async () => {
      const { items } = await rig.admin.get('/api/v1/nodes');
      const up = items.filter(
        ({ metadata, spec }) =>
          google.machines.has(metadata.name) && !spec.unschedulable,
      );
      mostDown = Math.max(mostDown, names.length - up.length);
      if (google.deleted.length > 0) await rig.backends[2].kill();
      await google.advance();
      await rig.travel(rig.now + 10_000);
      expect(google.deleted.map(({ id }) => id)).toEqual(
        expect.arrayContaining(originals),
      );
    });
    expect(mostDown).toBe(1);
    expect(Object.values(countBy(google.deleted, 'id'))).toEqual(
      google.deleted.map(() => 1),
    );
    await rig.backends[0].request(
      'PUT',
      '/clusters/dev/tasks/kill/suspension',
      {},
    );
  });

  it('lose no count when one is killed in mid-pass', async () => {
    await rig.travel(rig.next('19:00'));
    await raceUntil('sleep', async () =>
      expect(await counts()).toEqual(allAt(() => 0)),
    );
    wakesLeft = 10;
    await rig.travel(rig.next('09:00'));
    await rig.backends[0].request('POST', '/clusters/dev/tasks/sleep/runs');
    await eventually(() => expect(wakesLeft).toBe(0));
    expect(Object.values(await counts()).filter(Boolean)).toHaveLength(10);
    await rig.backends[0].kill();
    wakesLeft = Infinity;
    await raceUntil('sleep', async () =>
      expect(await counts()).toEqual(allAt(({ count }) => count)),
    );
  });
});
