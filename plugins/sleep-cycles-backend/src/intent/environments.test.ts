import { eventually } from 'sleep-cycles-sandbox';
import { component, entity } from '../__testUtils__/entities';
import { addSizedWorkload, passAnHour } from '../__testUtils__/reporting';
import { refusal } from '../__testUtils__/routes';
import {
  ADMIN,
  MONDAY_NIGHT,
  OFFICE_HOURS,
  OWNER,
  STRANGER,
} from '../__testUtils__/TestBackend';
import {
  API_AND_DB,
  ON_DEMAND,
  useEnvironments,
} from '../__testUtils__/useEnvironments';
import { MANAGED } from '../__testUtils__/useSandbox';

const { world, named, addEnvironment, start, expectCounts } = useEnvironments();
const annotated = (awake, more) => ({
  annotations: { 'sleep-cycles/awake': awake, ...more },
});
const onCluster = (backend, body, as = ADMIN) =>
  backend.request('POST', '/clusters/dev/overrides', {
    body: { for: '1h', ...body },
    as,
  });
const statusOf = (backend, name) =>
  backend.get(`/clusters/dev/namespaces/${named(name)}`);

describe('an environment', () => {
  it('wakes alone, after its own database, and has its own state and history', async () => {
    const all = [
      ...(await addEnvironment('pr-1', ['api', 'db'])),
      ...(await addEnvironment('pr-2', ['api', 'db'])),
      // It has no database, and must not borrow another preview's.
      ...(await addEnvironment('pr-3', ['api'])),
    ];
    const backend = await start({ entities: API_AND_DB });
    await expectCounts(backend, all, [0, 0, 0, 0, 0]);
    await Promise.all(all.map(workload => workload.settled()));
    await backend.tickUntil(async () =>
      expect((await backend.tab('api')).reason).toBe(
        'Asleep, by the schedule of environment preview.',
      ),
    );

    const audit = world.sandbox.followAudit();
    for (const name of ['pr-2', 'pr-3'])
      await backend.override(
        'api',
        { state: 'awake', for: '1h', namespace: named(name) },
        STRANGER,
      );
    await expectCounts(backend, all, [0, 0, 1, 1, 1]);
    expect(
      (await audit())
        .filter(
          ({ verb, objectRef }) =>
            verb === 'patch' && objectRef.namespace === named('pr-2'),
        )
        .map(({ objectRef }) => objectRef.name),
    ).toEqual(['db', 'api']);
    await backend.tickUntil(async () =>
      expect(await backend.tab('api')).toMatchObject({
        state: 'asleep',
        reason: 'Asleep: 2 of 3 environments are awake.',
        environments: [
          {
            namespace: named('pr-1'),
            name: 'preview',
            state: 'asleep',
            schedule: ON_DEMAND,
          },
          {
            state: 'awake',
            next: { state: 'asleep', at: '2035-01-08T13:00:00.000Z' },
          },
          { state: 'awake' },
        ],
      }),
    );
    const actionsIn = async name =>
      (
        await backend.get(
          `/entities/component/default/api/history?namespace=${named(name)}`,
        )
      ).items.map(({ action }) => action);
    expect(await actionsIn('pr-1')).toEqual(['sleep']);
    expect(await actionsIn('pr-2')).toEqual(['wake', 'override', 'sleep']);
  });

  it("takes its schedule from the Namespace, the entity's suffix, the configuration and the entity, in that order", async () => {
    const all = [
      ...(await addEnvironment('pr-1', ['api'], annotated('always'))),
      ...(await addEnvironment('pr-2', ['api', 'plain'])),
      ...(await addEnvironment('qa', ['plain', 'unknown'])),
    ];
    const backend = await start({
      entities: [
        entity('system:shop', { 'awake.preview': '10:00-11:00' }),
        component('api', { awake: 'always' }, { partOf: 'system:shop' }),
        component('plain', OFFICE_HOURS),
      ],
    });
    await expectCounts(backend, all, [1, 0, 0, 1, 1]);
    const causesOf = async name =>
      (await backend.tab(name)).environments.map(
        ({ cause }) => cause.entityRef,
      );
    expect(await causesOf('api')).toEqual([
      `namespace:${named('pr-1')}`,
      'system:default/shop',
    ]);
    expect(await causesOf('plain')).toEqual([
      'environment:preview',
      'component:default/plain',
    ]);
    backend.travel(MONDAY_NIGHT);
    await expectCounts(backend, all, [1, 0, 0, 0, 1]);
  });

  it('shows the URLs whose Services select its pods', async () => {
    await addEnvironment('qa', ['api', 'db']);
    const namespace = named('qa');
    for (const name of ['api', 'db'])
      await world.admin.post(`/api/v1/namespaces/${namespace}/services`, {
        metadata: { name: `to-${name}` },
        spec: {
          clusterIP: 'None',
          selector: { app: name },
          ports: [{ port: 80 }],
        },
      });
    const rule = (host, path, name) => ({
      host,
      http: {
        paths: [
          {
            path,
            pathType: 'ImplementationSpecific',
            backend: { service: { name, port: { number: 80 } } },
          },
        ],
      },
    });
    await world.admin.post(
      `/apis/networking.k8s.io/v1/namespaces/${namespace}/ingresses`,
      {
        metadata: { name: 'all' },
        spec: {
          tls: [{ hosts: ['*.qa.test'] }],
          rules: [
            rule('shop.qa.test', '/api(/|$)(.*)', 'to-api'),
            rule('api.test', '/', 'to-api'),
            rule('*.wild.test', '/', 'to-api'),
            rule('db.qa.test', '/', 'to-db'),
          ],
        },
      },
    );
    const backend = await start({ entities: API_AND_DB });
    await backend.tickUntil(async () =>
      expect((await backend.tab('api')).environments[0].urls).toEqual([
        'http://api.test',
        'https://shop.qa.test/api',
      ]),
    );
    expect((await statusOf(backend, 'qa')).urls).toContain(
      'https://db.qa.test',
    );
  });
});

describe('a namespace with no entity', () => {
  it('sleeps once it matches a pattern, wakes for anyone, sleeps only for its owners, and has its own savings', async () => {
    const backend = await start();
    const namespace = await world.addNamespace(named('pr-1'), {
      annotations: { 'sleep-cycles/owners': 'team' },
    });
    const app = await addSizedWorkload(
      {
        addWorkload: (name, more) =>
          world.addWorkload(name, { ...more, namespace, labels: {} }),
      },
      'app',
      2,
    );
    await expectCounts(backend, [app], [0]);
    await backend.tickUntil(async () =>
      expect(await statusOf(backend, 'pr-1')).toMatchObject({
        name: 'preview',
        reason: 'Asleep, by the schedule of environment preview.',
        workloads: [{ name: 'app', saved: 2 }],
      }),
    );
    await passAnHour(backend);
    expect((await statusOf(backend, 'pr-1')).savings[0].cpuHours).toBeCloseTo(
      1,
    );

    const { body } = await onCluster(
      backend,
      { state: 'awake', namespace },
      STRANGER,
    );
    await eventually(async () => expect(await app.replicas()).toBe(2));
    expect(await backend.get('/clusters/dev/namespaces')).toContainEqual(
      expect.objectContaining({ namespace, overrides: [body] }),
    );
    expect(
      await onCluster(backend, { state: 'asleep', namespace }, STRANGER),
    ).toMatchObject(refusal(403, 'sleep-cycles/owners'));
    const end = as =>
      backend.request('DELETE', `/clusters/dev/overrides/${body.id}`, { as });
    expect(await end('user:default/other')).toMatchObject({ status: 403 });
    expect(await end(OWNER)).toMatchObject({ status: 204 });
    await expectCounts(backend, [app], [0]);
  });

  it('is listed in natural order, whole or a page at a time', async () => {
    for (const name of ['pr-10', 'pr-9', 'pr-11'])
      await addEnvironment(name, []);
    const backend = await start();
    const listed = async query =>
      (await backend.get(`/clusters/dev/namespaces?${query}`)).map(
        ({ namespace }) => namespace,
      );
    const all = await listed('');
    const offset = all.indexOf(named('pr-9'));
    expect([
      await listed(`offset=${offset}&limit=2`),
      await listed(`offset=${offset + 2}`),
      await listed(`offset=${all.length}`),
    ]).toEqual([[named('pr-9'), named('pr-10')], all.slice(offset + 2), []]);
    expect(all[offset + 2]).toBe(named('pr-11'));
  });

  it('takes its overrides with it when it is deleted, so that a new one of the same name starts afresh', async () => {
    await addEnvironment('pr-1', []);
    const backend = await start({ entities: API_AND_DB });
    const namespace = named('pr-1');
    await onCluster(backend, { state: 'awake', namespace });
    await backend.override('api', { state: 'awake', for: '1h', namespace });
    await backend.runJob('remove-orphaned-overrides');
    expect((await backend.get('/fleet')).counts.overrides).toBe(2);

    await world.sandbox.kubectl(['delete', 'namespace', namespace]);
    await expectCounts(backend, await addEnvironment('pr-1', ['api']), [0]);
    expect((await backend.get('/fleet')).counts.overrides).toBe(0);
    await backend.runJob('remove-orphaned-overrides');
    expect(await backend.database('overrides')).toEqual([]);
    expect(await backend.history('api')).toContainEqual(
      expect.objectContaining({ reason: 'namespace-deleted', namespace }),
    );
  });
});

describe("a Namespace's annotation", () => {
  it('cannot widen the bounds', async () => {
    const all = [
      ...(await addEnvironment('unmanaged', ['app'], annotated('on-demand'))),
      ...(await addEnvironment(
        'pr-protected',
        ['app'],
        annotated('on-demand'),
      )),
      ...(await addEnvironment('labelled', ['app'], {
        ...annotated('on-demand'),
        labels: MANAGED,
      })),
    ];
    const backend = await start({
      config: { additionalProtectedNamespaces: [named('pr-protected')] },
    });
    await expectCounts(backend, all, [1, 1, 0]);
    for (const [name, cause] of [
      ['unmanaged', 'is not managed'],
      ['pr-protected', 'is protected'],
      ['absent', 'has no namespace'],
    ])
      expect(
        await onCluster(backend, { state: 'asleep', namespace: named(name) }),
      ).toMatchObject(refusal(400, cause));
    expect(
      await backend.request(
        'GET',
        `/clusters/dev/namespaces/${named('unmanaged')}`,
      ),
    ).toMatchObject(refusal(404, 'is not managed'));
  });

  it.each([
    ['sleep-cycles/awake', 'Mon-Fry 08:00-18:00', '"Fry" is not a day'],
    ['sleep-cycles/awkae', 'always', 'is not a known annotation'],
    ['sleep-cycles/serves-clusters', 'dev', 'belongs on an entity'],
  ])(
    '%s: %s wakes that namespace alone, and shows on the fleet page',
    async (key, value, fault) => {
      const all = [
        ...(await addEnvironment('pr-1', ['api'])),
        ...(await addEnvironment('pr-2', ['api'])),
      ];
      const backend = await start({ entities: API_AND_DB });
      await expectCounts(backend, all, [0, 0]);
      await world.admin.patch(`/api/v1/namespaces/${named('pr-2')}`, {
        metadata: {
          annotations: { [key]: value, 'sleep-cycles/owners': 'team' },
        },
      });
      await expectCounts(backend, all, [0, 1]);
      expect((await backend.get('/fleet?list=problems')).rows).toMatchObject([
        {
          namespace: named('pr-2'),
          owner: 'group:default/team',
          message: expect.stringContaining(fault),
        },
      ]);
      expect((await backend.tab('api')).problems).toMatchObject([
        { annotation: key },
      ]);
      await backend.runJob('report');
      expect(backend.notices).toMatchObject([{ to: ['group:default/team'] }]);
    },
  );
});

describe('an override on many at once', () => {
  it("wakes or freezes a whole cluster for an admin, also through the cluster's entity", async () => {
    const all = [
      ...(await addEnvironment('pr-1', ['app'])),
      ...(await addEnvironment('qa', ['api'])),
    ];
    const backend = await start({
      at: MONDAY_NIGHT,
      cluster: { entityRef: 'resource:dev' },
      entities: [
        component('api', OFFICE_HOURS),
        entity('resource:dev', {}, { owner: 'group:team' }),
      ],
    });
    await expectCounts(backend, all, [0, 0]);
    const onEntity = as =>
      backend.request('POST', '/entities/resource/default/dev/overrides', {
        body: { state: 'awake', for: '1h' },
        as,
      });
    expect(await onCluster(backend, { state: 'awake' }, OWNER)).toMatchObject(
      refusal(403, 'admins'),
    );
    expect(await onEntity(OWNER)).toMatchObject(refusal(403, 'admins'));

    const { body } = await onEntity(ADMIN);
    await expectCounts(backend, all, [1, 1]);
    expect((await backend.get('/clusters/dev')).overrides).toEqual([body]);
    expect((await backend.tab('api')).overrides).toEqual([body]);

    await onCluster(backend, {
      state: 'suspended',
      for: '3h',
      reason: 'release',
    });
    backend.travel('2h');
    await backend.skips(all[0], 'suspended');
    await expectCounts(backend, all, [1, 1]);
    backend.travel('1h');
    await expectCounts(backend, all, [0, 0]);
  });

  it('covers what a Group and its subgroups own, and only its members may put that to sleep', async () => {
    const all = await addEnvironment('qa', ['ours', 'below', 'theirs']);
    const backend = await start({
      entities: [
        entity('group:team'),
        entity('group:squad', {}, { childOf: 'group:team' }),
        component('ours'),
        component('below', {}, { owner: 'group:squad' }),
        component('theirs', {}, { owner: 'group:others' }),
      ],
    });
    const sleep = as =>
      backend.request('POST', '/entities/group/default/team/overrides', {
        body: { state: 'asleep', for: '1h' },
        as,
      });
    expect(await sleep(STRANGER)).toMatchObject({ status: 403 });
    const { body } = await sleep(OWNER);
    await expectCounts(backend, all, [0, 0, 1]);
    expect((await backend.tab('below')).overrides).toEqual([body]);
  });
});
