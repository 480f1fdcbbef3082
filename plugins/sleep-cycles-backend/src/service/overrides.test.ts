import { mockServices } from '@backstage/backend-test-utils';
import { coreServices } from '@backstage/backend-plugin-api';
import { eventually } from 'sleep-cycles-sandbox';
import { component, entity } from '../__testUtils__/entities';
import { API, refusal, SHOP } from '../__testUtils__/routes';
import {
  ADMIN,
  MONDAY_NIGHT,
  OFFICE_HOURS,
  OWNER,
  provide,
  STRANGER,
  TUESDAY_MORNING,
} from '../__testUtils__/TestBackend';
import {
  expectAsleep,
  expectAwake,
  useSandbox,
} from '../__testUtils__/useSandbox';

const world = useSandbox();
const start = (more = {}) => world.startBackend({ entities: SHOP, ...more });

describe('overrides', () => {
  it('from one caller are refused past 600 a minute, which leaves the others theirs', async () => {
    const backend = await start();
    const wake = as =>
      backend.override('api', { state: 'awake', for: '1h' }, as);
    // Refused requests count too, and these are quick.
    for (let count = 0; count < 599; count++)
      await backend.override(
        'missing',
        { state: 'awake', for: '1h' },
        STRANGER,
      );
    expect((await wake(STRANGER)).status).toBe(201);
    expect(await wake(STRANGER)).toMatchObject({
      status: 429,
      body: {
        error: {
          message: expect.stringContaining('600 overrides in a minute'),
        },
      },
    });
    expect((await wake(OWNER)).status).toBe(201);
    backend.travel('1m');
    expect((await wake(STRANGER)).status).toBe(201);
  });

  it('whose entity has left the catalog can be ended by an admin', async () => {
    const backend = await world.startBackend({ entities: SHOP });
    const { body } = await backend.override('api', {
      state: 'suspended',
      for: '5d',
    });
    backend.entities = [SHOP[1]];
    backend.travel('2d');
    await backend.restart();
    const end = as =>
      backend.request('DELETE', `${API}/overrides/${body.id}`, { as });
    expect(await end(STRANGER)).toMatchObject(refusal(404, 'has no entity'));
    await backend.stepUntil('1h', async () => {
      await backend.runJob('refresh-policy');
      expect((await end(ADMIN)).status).toBe(204);
    });
    expect((await backend.get('/fleet?list=overrides')).rows).toEqual([]);
  });

  it('that are inherited are offered for ending to just those who may', async () => {
    await world.addWorkload('api');
    await world.patchNamespace({
      annotations: { 'sleep-cycles/owners': 'group:team' },
    });
    const backend = await start({
      entities: [
        component('api', {}, { partOf: 'system:shop' }),
        entity('system:shop', OFFICE_HOURS, { owner: 'group:others' }),
      ],
    });
    await backend.tickUntil(async () =>
      expect((await backend.tab('api')).workloads).toHaveLength(1),
    );
    const set = async (route, as, more) => {
      const body = { state: 'awake', for: '1h', ...more };
      const answer = await backend.request('POST', `${route}/overrides`, {
        body,
        as,
      });
      return { route, id: answer.body.id };
    };
    const all = [
      await set('/entities/component/default/api', ADMIN),
      await set('/entities/system/default/shop', OWNER),
      await set('/clusters/dev', ADMIN, { namespace: world.namespace }),
      await set('/entities/system/default/shop', ADMIN),
      await set('/clusters/dev', ADMIN, { key: 'whole' }),
    ];
    const offeredOn = async path => {
      const { body } = await backend.request('GET', path, { as: OWNER });
      return all.map(({ id }) => body.viewer.mayEnd.includes(id));
    };
    expect(
      await offeredOn(`/clusters/dev/namespaces/${world.namespace}`),
    ).toEqual([false, false, true, false, false]);
    const offered = await offeredOn('/entities/component/default/api');
    const ended = [];
    for (const { route, id } of all) {
      const { status } = await backend.request(
        'DELETE',
        `${route}/overrides/${id}`,
        { as: OWNER },
      );
      ended.push(status !== 403);
    }
    expect(offered).toEqual([true, true, true, false, false]);
    expect(ended).toEqual(offered);
  });

  it('of a cluster are not offered for ending to someone who may not read clusters', async () => {
    await world.addWorkload('api');
    const denied = [];
    const answer = async requests =>
      requests.map(({ permission }) => ({
        result: denied.includes(permission.name) ? 'DENY' : 'ALLOW',
      }));
    const backend = await start({
      features: [
        provide(coreServices.permissions, {
          authorize: answer,
          authorizeConditional: answer,
        }),
      ],
    });
    await backend.tickUntil(async () =>
      expect((await backend.tab('api')).workloads).toHaveLength(1),
    );
    const route = '/clusters/dev/overrides';
    const { body } = await backend.request('POST', route, {
      body: { state: 'awake', for: '1h' },
    });
    const offered = async () => (await backend.tab('api')).viewer.mayEnd;
    expect(await offered()).toEqual([body.id]);

    denied.push('sleep-cycles.cluster.read');
    expect(await offered()).toEqual([]);
    expect(
      await backend.request('DELETE', `${route}/${body.id}`),
    ).toMatchObject(refusal(403, denied[0]));
  });

  it('Wake acts without waiting for a tick, and the schedule returns when it ends', async () => {
    const api = await world.addWorkload('api');
    const backend = await start({ at: MONDAY_NIGHT });
    await expectAsleep(backend, api);
    await eventually(async () =>
      expect(await backend.tab('api')).toMatchObject({
        state: 'asleep',
        reason:
          'Asleep until Tue 9 Jan 08:00 UTC, by the schedule of system shop.',
        next: { state: 'awake', at: '2035-01-09T08:00:00.000Z' },
        workloads: [{ name: 'api', replicas: 0, ready: 0, saved: 3 }],
      }),
    );

    const { status } = await backend.override(
      'api',
      { state: 'awake', for: '1h30m', reason: 'hotfix' },
      STRANGER,
    );
    expect(status).toBe(201);
    await eventually(async () =>
      expect((await backend.tab('api')).workloads).toMatchObject([
        { state: 'awake', ready: 3 },
      ]),
    );
    expect((await backend.tab('api')).next).toEqual({
      state: 'asleep',
      at: '2035-01-08T23:30:00.000Z',
    });

    backend.travel('90m');
    await expectAsleep(backend, api);
    expect(
      (await backend.history('api')).map(({ action, actor }) => [
        action,
        actor,
      ]),
    ).toEqual([
      ['sleep', undefined],
      ['wake', undefined],
      ['override', STRANGER],
      ['sleep', undefined],
    ]);
    expect(
      backend.auditEvents.map(
        ({ eventId, meta, severityLevel, status: outcome }) =>
          [eventId, meta.actionType, severityLevel, outcome].join(' '),
      ),
    ).toEqual(
      expect.arrayContaining([
        'cluster-write sleep medium succeeded',
        'override create medium succeeded',
        'cluster-write wake medium succeeded',
      ]),
    );
  });

  it('control an entity that has no schedule', async () => {
    const api = await world.addWorkload('api');
    const backend = await start({ entities: [component('api')] });
    const { body } = await backend.override('api', {
      state: 'asleep',
      until: '2035-01-08T15:00:00+01:00',
    });
    await expectAsleep(backend, api);
    expect((await api.marks())['sleep-cycles/wake-by']).toBe(
      String(Date.parse('2035-01-08T14:00:00Z') / 1000),
    );
    expect(
      await backend.request('DELETE', `${API}/overrides/${body.id}`, {
        as: OWNER,
      }),
    ).toMatchObject({ status: 204 });
    await expectAwake(backend, api);
  });

  it('suspended beats awake, which beats asleep, and one on a System covers its parts', async () => {
    const api = await world.addWorkload('api');
    const backend = await start();
    await backend.override('api', { state: 'asleep', for: '5h' });
    await expectAsleep(backend, api);
    await backend.override('api', { state: 'suspended', for: '1h' }, ADMIN);
    await backend.request('POST', '/entities/system/default/shop/overrides', {
      body: { state: 'awake', for: '2h' },
      as: STRANGER,
    });
    await backend.skips(api, 'suspended');
    expect(await api.replicas()).toBe(0);

    backend.travel('1h');
    await expectAwake(backend, api);
    backend.travel('1h');
    await expectAsleep(backend, api);
  });

  it("a new one replaces the caller's own and nobody else's, on the clusters that it names", async () => {
    const backend = await start({
      config: {
        clusters: [
          {},
          { name: 'lab', auth: { type: 'kubeconfig', path: '/missing' } },
        ],
      },
    });
    await backend.override(
      'api',
      { state: 'awake', for: '1h' },
      'external:pipeline',
    );
    await backend.override('api', { state: 'suspended', for: '1h' });
    await backend.override('api', { state: 'awake', for: '2h' });
    await backend.override('api', {
      state: 'asleep',
      for: '1h',
      cluster: 'dev',
    });
    const { overrides } = await backend.tab('api');
    expect(
      overrides
        .map(
          ({ createdBy, state, cluster }) => `${createdBy} ${state} ${cluster}`,
        )
        .sort(),
    ).toEqual([
      'external:pipeline awake undefined',
      `${OWNER} asleep dev`,
      `${OWNER} awake lab`,
    ]);
  });

  it('refuse a bad request with its cause, and store nothing', async () => {
    const backend = await start();
    for (const [body, cause] of [
      [{ state: 'awake' }, '"until" and "for"'],
      [
        { state: 'awake', for: '1h', until: TUESDAY_MORNING },
        '"until" and "for"',
      ],
      [{ state: 'up', for: '1h' }, 'state'],
      [{ state: 'awake', for: '30' }, 'no unit'],
      [{ state: 'awake', for: 'soon' }, '"soon"'],
      [{ state: 'awake', for: '-1h' }, '"-1h"'],
      [{ state: 'awake', for: '15d' }, '14 days'],
      [{ state: 'awake', until: '2020-01-01T00:00:00Z' }, 'future'],
      [{ state: 'awake', until: '2035-01-09T08:00:00' }, 'until'],
      [{ state: 'awake', for: '1h', cluster: 'prod' }, '"prod"'],
      [{ state: 'awake', for: '1h', reason: 'x'.repeat(501) }, '500'],
      [{ state: 'awake', for: '1h', key: '' }, 'key'],
      [{ state: 'awake', for: '1h', key: 'a\0b' }, '"key"'],
      [{ state: 'awake', for: '1h', key: 'x'.repeat(201) }, '200'],
      [{ state: 'awake', for: '1h', clusters: ['dev'] }, 'clusters'],
    ]) {
      expect(await backend.override('api', body)).toMatchObject(
        refusal(400, cause),
      );
    }
    expect(
      await backend.override('nobody', { state: 'awake', for: '1h' }),
    ).toMatchObject(refusal(404, 'nobody'));
    expect((await backend.tab('api')).overrides).toEqual([]);
  });
});

describe('history', () => {
  it('gives end times, names what was replaced, and says once that an override ran out', async () => {
    const backend = await start();
    const other = await start({ database: backend.database });
    await backend.override('api', {
      state: 'suspended',
      for: '1d',
      reason: 'audit',
    });
    await backend.override('api', { state: 'awake', for: '2h' });
    for (const step of ['119m', '1m', '1m'])
      await Promise.all(
        [backend, other].map(replica => {
          replica.travel(step);
          return replica.runJob('remove-orphaned-overrides');
        }),
      );
    expect(
      (await backend.history('api')).map(({ message }) => message),
    ).toEqual([
      'The override "awake" from user owner ran out on Mon 8 Jan 14:00 UTC.',
      'Keep awake until Mon 8 Jan 14:00 UTC. It replaces the override "suspended" until Tue 9 Jan 12:00 UTC (audit).',
      'Suspend until Tue 9 Jan 12:00 UTC: audit',
    ]);
  });
});

describe('the preview of an override', () => {
  const DB = '/entities/component/default/db';
  const SLEEP = { state: 'asleep', for: '1h' };
  const preview = (backend, path, body, as = OWNER) =>
    backend.request('POST', `${path}/overrides/preview`, { body, as });
  async function startWithDatabase(more) {
    await world.addWorkload('api');
    await world.addWorkload('db');
    const backend = await start({
      entities: [
        component('api', OFFICE_HOURS, { dependsOn: 'component:db' }),
        component('db', OFFICE_HOURS),
      ],
      ...more,
    });
    await backend.tickUntil(async () => {
      for (const name of ['api', 'db'])
        expect((await backend.tab(name)).state).toBe('awake');
    });
    return backend;
  }

  it('says that a dependant keeps it awake, until that is put to sleep too', async () => {
    const backend = await startWithDatabase();
    expect((await preview(backend, DB, SLEEP)).body).toEqual({
      until: '2035-01-08T13:00:00.000Z',
      replaces: [],
      outcomes: [
        {
          cluster: 'dev',
          count: 1,
          state: 'awake',
          cause: { type: 'dependency', entityRef: 'component:default/api' },
          until: '2035-01-08T18:00:00.000Z',
        },
      ],
    });
    expect((await backend.tab('db')).overrides).toEqual([]);
    const outcomesOf = async (...args) =>
      (await preview(backend, ...args)).body.outcomes;
    const asleep = count => [{ cluster: 'dev', count, state: 'asleep' }];
    expect(await outcomesOf(DB, { ...SLEEP, from: MONDAY_NIGHT })).toEqual(
      asleep(1),
    );
    expect(
      await outcomesOf(
        '/clusters/dev',
        { ...SLEEP, namespace: world.namespace },
        ADMIN,
      ),
    ).toEqual(asleep(2));

    await backend.override('api', SLEEP);
    expect(await outcomesOf(DB, SLEEP)).toEqual(asleep(1));
    expect((await backend.tab('db')).neededWindows).toContainEqual({
      start: '2035-01-08T13:00:00.000Z',
      end: '2035-01-08T18:00:00.000Z',
    });
  });

  it("has another's suspension win over a wake, and replaces the caller's own", async () => {
    const backend = await startWithDatabase();
    const { body: override } = await backend.override('api', {
      state: 'suspended',
      for: '1d',
    });
    const wake = { state: 'awake', for: '2h' };
    expect((await preview(backend, API, wake, STRANGER)).body).toMatchObject({
      replaces: [],
      outcomes: [
        { state: 'suspended', cause: { override }, until: override.until },
      ],
    });
    expect((await preview(backend, API, wake)).body).toMatchObject({
      replaces: [override],
      outcomes: [{ state: 'awake' }],
    });
    expect(await preview(backend, API, SLEEP, STRANGER)).toMatchObject(
      refusal(403, 'sleep-cycles.entity.control'),
    );
  });

  it('does not name a dependant that the caller may not read', async () => {
    const isOwner = ({ credentials }) =>
      credentials.principal.userEntityRef === OWNER;
    const permissions = mockServices.permissions.mock({
      authorize: async (requests, caller) =>
        requests.map(({ resourceRef }) => ({
          result:
            isOwner(caller) && resourceRef?.endsWith('/api') ? 'DENY' : 'ALLOW',
        })),
      authorizeConditional: async (requests, caller) =>
        requests.map(() => ({
          result: isOwner(caller) ? 'CONDITIONAL' : 'ALLOW',
        })),
    });
    const backend = await startWithDatabase({
      features: [provide(coreServices.permissions, permissions)],
    });
    expect((await preview(backend, DB, SLEEP)).body.outcomes).toEqual([
      { cluster: 'dev', count: 1, state: 'awake' },
    ]);
  });
});

describe("the preview of an entity's schedule", () => {
  it("needs the environment's suffix where that has a schedule, and names the other places that change", async () => {
    const preview = await world.addNamespace(`${world.namespace}-pr`);
    await world.addWorkload('api');
    await world.addWorkload('api', { namespace: preview });
    const backend = await start({
      config: {
        environments: [
          { name: 'preview', namespaces: [preview], schedule: 'on-demand' },
        ],
      },
    });
    await backend.tickUntil(async () =>
      expect((await backend.tab('api')).environments).toHaveLength(2),
    );
    const edit = async place =>
      (
        await backend.request('POST', `${API}/schedule/preview`, {
          body: {
            draft: { awake: 'always' },
            from: MONDAY_NIGHT,
            to: TUESDAY_MORNING,
            ...place,
          },
        })
      ).body;
    const inPreview = await edit({ cluster: 'dev', namespace: preview });
    expect(inPreview.add).toEqual({ 'sleep-cycles/awake.preview': 'always' });
    expect(inPreview.alsoChanges).toEqual([]);
    expect((await edit({})).alsoChanges).toEqual([{ cluster: 'dev' }]);
  });

  it('names the other namespaces of an environment where one has hours of its own, and none that is not managed, and outranks an inherited zone', async () => {
    const [own, plain, production] = ['own', 'plain', 'prod'].map(
      name => `${world.namespace}-${name}`,
    );
    await world.addNamespace(own, {
      annotations: { 'sleep-cycles/awake': 'on-demand' },
    });
    for (const namespace of [plain, production])
      await world.addNamespace(namespace, {});
    for (const namespace of [own, plain, production])
      await world.addWorkload('api', { namespace });
    const backend = await start({
      entities: [
        component('api', OFFICE_HOURS),
        entity('group:team', { 'timezone.qa': 'UTC' }),
      ],
      config: { environments: [{ name: 'qa', namespaces: [own, plain] }] },
    });
    await backend.tickUntil(async () =>
      expect((await backend.tab('api')).environments).toHaveLength(3),
    );
    const { body } = await backend.request('POST', `${API}/schedule/preview`, {
      body: {
        draft: { awake: 'always', timezone: 'Europe/Rome' },
        ...{ from: MONDAY_NIGHT, to: TUESDAY_MORNING },
        ...{ cluster: 'dev', namespace: own },
      },
    });
    expect(body).toMatchObject({
      add: { 'sleep-cycles/timezone.qa': 'Europe/Rome' },
      outrankedBy: `namespace:${own}`,
      alsoChanges: [{ cluster: 'dev', environment: 'qa' }],
    });
  });
});
