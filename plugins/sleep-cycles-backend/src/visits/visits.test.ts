import { coreServices } from '@backstage/backend-plugin-api';
import { mockServices } from '@backstage/backend-test-utils';
import { AuthorizeResult } from '@backstage/plugin-permission-common';
import { countBy, isEmpty, merge, range } from 'lodash';
import {
  BROKEN_IMAGE,
  eventually,
  PodServers,
  startNginx,
  startTraefik,
} from 'sleep-cycles-sandbox';
import { load } from 'js-yaml';
import { addHangingWebhook } from '../__testUtils__/addHangingWebhook';
import { component } from '../__testUtils__/entities';
import { provide, STRANGER } from '../__testUtils__/TestBackend';
import { API_AND_DB, useEnvironments } from '../__testUtils__/useEnvironments';
import {
  addService,
  BROWSER,
  expectVisitState,
  expose,
  manifests,
  send,
  visit,
  wakeByVisit,
} from '../__testUtils__/visits';

const { world, named, addEnvironment, start, expectCounts } = useEnvironments();

const startWithVisits = ({ entities = API_AND_DB, ...more }) =>
  start(
    merge(
      {
        entities,
        root: { app: { baseUrl: 'https://portal.test' } },
        config: { visits: { enabled: true, wakeNamespaces: [named('pr-1*')] } },
      },
      more,
    ),
  );

async function sleepingPreview({ name = 'pr-1', annotations, ...more } = {}) {
  const [api, db] = await addEnvironment(name, ['api', 'db']);
  const url = await expose(world, api, { annotations });
  const backend = await startWithVisits(more);
  await expectCounts(backend, [api, db], [0, 0]);
  await expectVisitState(backend, url, 'asleep');
  return { api, db, url, backend };
}

/** A deploy brings up only the service. A visit then wakes its slow database, and waits for that. */
async function expectWakeAfterDeploy({ api, db, url, backend }) {
  await db.setImage(BROKEN_IMAGE);
  await api.deploy('replace');
  await api.settled();
  await backend.skips(api, 'grace');
  // Visits are answered from a view that may be from before the deploy.
  await backend.restart();
  await wakeByVisit(backend, url);
  await expectCounts(backend, [api, db], [1, 1]);
  backend.travel('1m');
  await backend.tick();
  await expectVisitState(backend, url, 'waking');
}

const visitsIn = async backend =>
  (await backend.history('api')).filter(({ action }) => action === 'visit');
const everythingStored = async ({ database }) => {
  const tables = await database('sqlite_master')
    .where({ type: 'table' })
    .pluck('name');
  return JSON.stringify(
    await Promise.all(tables.map(table => database(table))),
  );
};

describe('a visit', () => {
  it('wakes its own preview and that one’s database, for idleAfter, with one line of history', async () => {
    const others = await addEnvironment('pr-11', ['api', 'db']);
    const { api, db, url, backend } = await sleepingPreview();
    await expectCounts(backend, others, [0, 0]);

    const answers = await Promise.all(range(30).map(() => visit(backend, url)));
    expect(answers[0]).toMatchObject({
      status: 503,
      state: 'waking',
      headers: { 'retry-after': '2', 'cache-control': 'no-store' },
    });
    // No tick comes between, so the visit itself has started the pass.
    await eventually(async () => expect(await db.replicas()).toBe(1));
    expect((await visit(backend, url, BROWSER)).text).toContain(
      'for 30 minutes, whether or not it is in use',
    );
    backend.travel('40s');
    await expectCounts(backend, [api, db, ...others], [1, 1, 0, 0]);
    await eventually(async () =>
      expect(await everythingStored(backend)).toContain('readyAt'),
    );
    expect(await visitsIn(backend)).toMatchObject([
      { namespace: api.namespace },
    ]);
    expect((await backend.tab('api')).environments).toContainEqual(
      expect.objectContaining({
        namespace: api.namespace,
        cause: { type: 'visit' },
        next: expect.objectContaining({
          at: expect.stringContaining('12:30:00'),
        }),
      }),
    );

    await backend.restart();
    backend.travel('29m');
    await backend.tick();
    expect(await api.replicas()).toBe(1);
    backend.travel('1m');
    await expectCounts(backend, [api, db], [0, 0]);

    await wakeByVisit(backend, url);
    expect((await visit(backend, url, BROWSER)).text).toContain(
      'The last wake took about 40 seconds',
    );
    await eventually(async () =>
      expect(await visitsIn(backend)).toHaveLength(2),
    );
  });

  it('wakes a namespace with no entity, and follows an entity’s own idle-after', async () => {
    const [loose] = await addEnvironment('pr-12', ['loose']);
    const looseUrl = await expose(world, loose);
    const { api, url, backend } = await sleepingPreview({
      entities: [component('api', { 'idle-after': '2h' }), component('db')],
    });
    await wakeByVisit(backend, url);
    await wakeByVisit(backend, looseUrl);
    await expectCounts(backend, [api, loose], [1, 1]);
    backend.travel('1h');
    await expectCounts(backend, [api, loose], [1, 0]);
    backend.travel('1h');
    await expectCounts(backend, [api, loose], [0, 0]);
  });

  it('reaches a workload behind a pattern of type Prefix, and a Service that Argo Rollouts has narrowed', async () => {
    const [api] = await addEnvironment('pr-1', ['api']);
    const { origin } = new URL(
      await expose(world, api, { path: '/api(/|$)(.*)' }),
    );
    await world.admin.patch(
      `/api/v1/namespaces/${api.namespace}/services/api`,
      {
        spec: { selector: { 'rollouts-pod-template-hash': '5b9c7d' } },
      },
    );
    const backend = await startWithVisits({ entities: [component('api')] });
    await wakeByVisit(backend, `${origin}/api/orders`);
    await expectCounts(backend, [api], [1]);
  });

  it('is no override: the page says what holds it, and stops refreshing', async () => {
    const { api, url, backend } = await sleepingPreview();
    for (const [state, shown, title] of [
      ['asleep', 'held', 'Kept asleep'],
      ['suspended', 'suspended', 'Suspended'],
    ]) {
      await backend.override('api', {
        state,
        for: '1h',
        reason: 'A private reason',
      });
      await expectVisitState(backend, url, shown);
      const { text, headers } = await visit(backend, url, BROWSER);
      expect(text).toContain(`<h1>${title}</h1>`);
      expect(text).not.toMatch(/http-equiv="refresh"|private|owner|component/);
      expect(headers['retry-after']).toBe('60');
    }
    backend.travel('61m');
    await expectVisitState(backend, url, 'asleep');
    expect([await api.replicas(), await visitsIn(backend)]).toEqual([0, []]);
  });

  it('is told when the wake has failed, and when the service is awake but broken', async () => {
    const { api, url, backend } = await sleepingPreview();
    await api.setImage(BROKEN_IMAGE);
    await wakeByVisit(backend, url);
    await expectCounts(backend, [api], [1]);
    backend.travel('20m');
    await expectVisitState(backend, url, 'failed');
    expect((await visit(backend, url, BROWSER)).text).not.toContain(
      'http-equiv="refresh"',
    );

    await api.setImage('app:2');
    await api.settled();
    await backend.stepUntil('1s', async () =>
      expect((await visit(backend, url)).state).toBe('broken'),
    );
  });

  it('is not told that a wake has failed when it is the sleep that was refused', async () => {
    const [api] = await addEnvironment('pr-1', ['api', 'db']);
    const url = await expose(world, api);
    const webhook = await addHangingWebhook(world.admin, api.namespace, {
      timeoutSeconds: 1,
    });
    const backend = await startWithVisits({});
    await backend.tickUntil(async () =>
      expect((await backend.tab('api')).state).toBe('failed'),
    );

    await wakeByVisit(backend, url);
    await eventually(async () =>
      expect(await visitsIn(backend)).toHaveLength(1),
    );
    await webhook.remove();
  });

  it('wakes the dependency of a service that a deploy has brought up alone', async () => {
    const { api, db, url, backend } = await sleepingPreview();
    await expectWakeAfterDeploy({ api, db, url, backend });

    await db.setImage('app:2');
    await db.settled();
    await backend.stepUntil('1s', async () =>
      expect((await visit(backend, url)).state).toBe('broken'),
    );
  });

  it.each([
    ['its entity', { 'backstage.io/kubernetes-id': 'api' }],
    ['its namespace, with no entity', {}],
  ])(
    'wakes and waits for the other workloads of %s, once a deploy has brought the service up',
    async (_, labels) => {
      const namespace = await world.addNamespace(named('pr-1'), {});
      const [api, db] = await Promise.all(
        ['api', 'db'].map(name =>
          world.addWorkload(name, { namespace, labels, replicas: 1 }),
        ),
      );
      const url = await expose(world, api);
      const backend = await startWithVisits({
        entities: isEmpty(labels) ? [] : [component('api')],
      });
      await expectCounts(backend, [api, db], [0, 0]);
      await expectWakeAfterDeploy({ api, db, url, backend });
    },
  );

  it('is told, as the tab is, of a dependency that sleeps under a service with no schedule', async () => {
    const [api, db] = await addEnvironment('qa', ['api', 'db']);
    const url = await expose(world, api);
    const backend = await startWithVisits({
      entities: [
        component('api', {}, { dependsOn: 'component:db' }),
        component('db', { awake: 'on-demand' }),
      ],
    });
    await expectCounts(backend, [api, db], [1, 0]);
    await backend.tickUntil(async () => {
      expect(await visit(backend, url)).toMatchObject({
        state: 'broken',
        message: expect.stringContaining('that it depends on is down'),
      });
      expect((await backend.tab('api')).warning).toMatch(
        /^It depends on component db, which is asleep by the schedule of component db\./,
      );
    });
  });

  it('is not told that a dependency is down because that has a parked workload', async () => {
    const [api] = await addEnvironment('qa', ['api', 'db']);
    await world.addWorkload('db-tool', {
      namespace: named('qa'),
      replicas: 0,
      labels: { 'backstage.io/kubernetes-id': 'db' },
    });
    const url = await expose(world, api);
    const backend = await startWithVisits({});
    await expectVisitState(backend, url, 'broken');
    expect((await visit(backend, url)).message).toContain(
      'the error is its own',
    );
  });

  it('is told nothing from an old view while the database is away', async () => {
    const { url, backend } = await sleepingPreview({ name: 'pr-2' });
    await backend.database.schema.renameTable('documents', 'away');
    const clock = jest
      .spyOn(performance, 'now')
      .mockReturnValue(performance.now() + 60_000);
    try {
      expect(await visit(backend, url)).toMatchObject({
        state: 'unknown',
        headers: { 'retry-after': '10' },
      });
    } finally {
      clock.mockRestore();
      await backend.database.schema.renameTable('away', 'documents');
    }
  });

  it('wakes nothing if it comes from a probe, a crawler, a link preview or a prefetch', async () => {
    const { api, url, backend } = await sleepingPreview();
    for (const headers of [
      ...[
        'kube-probe/1.34',
        'Blackbox Exporter/0.25.0',
        'ELB-HealthChecker/2.0',
        'Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)',
        'Mozilla/5.0+(compatible; UptimeRobot/2.0; http://www.uptimerobot.com/)',
        'Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)',
        'Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5',
        'Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)',
      ].map(agent => ({ 'user-agent': agent })),
      { 'sec-purpose': 'prefetch;prerender' },
    ])
      expect([headers, (await visit(backend, url, headers)).state]).toEqual([
        headers,
        'asleep',
      ]);
    await backend.tick();
    expect([await api.replicas(), await visitsIn(backend)]).toEqual([0, []]);
  });

  it('leaves no credential and no query in the log or the database, and its URL stays text', async () => {
    const logged = [];
    const log = (...args) => void logged.push(args);
    const logger = {
      error: log,
      warn: log,
      info: log,
      debug: log,
      child: () => logger,
    };
    const { api, url, backend } = await sleepingPreview({
      features: [provide(coreServices.logger, logger)],
    });
    const secrets = {
      authorization: 'Bearer s3cret',
      cookie: 'session=s3cret',
      referer: `${url}?s3cret`,
    };
    const visited = `${url.replace('//', '//me:s3cret@')}s3cret/"><script>?token=s3cret`;
    const { text, headers } = await visit(backend, visited, {
      ...BROWSER,
      ...secrets,
    });
    expect(text).toContain('Waking up');
    expect(headers['content-security-policy']).toContain("default-src 'none'");
    await expectCounts(backend, [api], [1]);
    expect(await visitsIn(backend)).toHaveLength(1);
    expect(
      JSON.stringify([logged, backend.auditEvents, text]) +
        (await everythingStored(backend)),
    ).not.toMatch(/s3cret|<script/);
  });

  it('is refused past the limits, which leaves another namespace its share, and costs one write', async () => {
    const [other] = await addEnvironment('pr-11', ['api']);
    const otherUrl = await expose(world, other);
    const { api, url, backend } = await sleepingPreview();
    await expectVisitState(backend, otherUrl, 'asleep');
    for (const [bad, message] of [
      [url + 'a'.repeat(2048), 'limit of 2048'],
      ['ftp://a.test', 'http or https'],
      ['', 'http or https'],
    ])
      expect(await visit(backend, bad)).toMatchObject({
        status: 400,
        error: { message: expect.stringContaining(message) },
      });

    const writes = [];
    backend.database.on('query', ({ method, bindings }) => {
      if (/insert|update/.test(method) && bindings.includes('visits/dev'))
        writes.push(method);
    });
    // The limit counts by the process's own clock.
    const clock = jest
      .spyOn(performance, 'now')
      .mockReturnValue(performance.now() + 1000);
    try {
      const answers = await Promise.all(
        range(250).map(() => visit(backend, url)),
      );
      expect(countBy(answers, 'status')).toEqual({ 503: 200, 429: 50 });
      expect(writes).toHaveLength(1);
      expect((await visit(backend, otherUrl)).state).toBe('waking');
    } finally {
      clock.mockRestore();
    }
    await expectCounts(backend, [api, other], [1, 1]);
  });

  it('finds no route while visits are off, and nothing watches HTTPRoutes', async () => {
    const more = world.sandbox.followAudit();
    const backend = await start({ entities: API_AND_DB });
    await backend.tick();
    const { port, pathname } = new URL(backend.baseUrl);
    expect(
      (await send(port, `${pathname}/clusters/dev/visit?url=http://a.test`))
        .text,
    ).not.toContain('Nothing that sleeps');
    expect(
      await backend.request('POST', '/clusters/dev/visits', {
        body: { url: 'http://a.test' },
      }),
    ).toMatchObject({
      status: 404,
      body: { error: { message: expect.stringContaining('visits.enabled') } },
    });
    expect(
      (await more()).filter(({ requestURI }) => requestURI.includes('gateway')),
    ).toEqual([]);
  });
});

describe('outside wakeNamespaces', () => {
  const post = (backend, url) =>
    backend.request('POST', '/clusters/dev/visits', {
      body: { url },
      as: STRANGER,
    });

  it('the page links to the portal, which wakes for a user and returns only a URL that the cluster serves', async () => {
    const { api, url, backend } = await sleepingPreview({ name: 'pr-2' });
    const { text } = await visit(backend, `${url}cart?item="1"`, BROWSER);
    expect(text).toContain(
      `href="https://portal.test/sleep-cycles/wake?cluster=dev&amp;url=${encodeURIComponent(new URL(url).origin)}#/cart?item=%221%22"`,
    );
    await backend.tick();
    expect(await api.replicas()).toBe(0);

    for (const foreign of [
      'https://other.test/',
      `${url.slice(0, -1)}@other.test/`,
      `${url.slice(0, -1)}.other.test/`,
    ])
      expect((await post(backend, foreign)).status).toBe(404);
    expect((await post(backend, `${url}cart`)).body).toMatchObject({
      state: 'waking',
      url: `${url}cart`,
      entityRefs: ['component:default/api'],
    });
    await expectVisitState(backend, url, 'waking');
    await expectCounts(backend, [api], [1]);
    expect(await visitsIn(backend)).toMatchObject([{ actor: STRANGER }]);
  });

  it('a user who may not wake it is refused', async () => {
    const authorize = async requests =>
      requests.map(({ permission }) => ({
        result: permission.name.endsWith('.wake')
          ? AuthorizeResult.DENY
          : AuthorizeResult.ALLOW,
      }));
    const { api, url, backend } = await sleepingPreview({
      name: 'pr-2',
      root: { permission: { enabled: true } },
      features: [
        mockServices.permissions.mock({
          authorize,
          authorizeConditional: authorize,
        }).factory,
      ],
    });
    expect((await post(backend, url)).status).toBe(403);
    await backend.tick();
    expect(await api.replicas()).toBe(0);
  });
});

describe('routing', () => {
  /** The workload that a URL leads to, by the entity that the portal's route names. */
  async function expectRoutes(backend, expected) {
    const reached = async url => {
      const { body } = await backend.request('POST', '/clusters/dev/visits', {
        body: { url },
      });
      return (
        body.entityRefs?.map(ref => ref.split('/')[1]).join() ?? body.error.name
      );
    };
    await backend.tickUntil(async () => {
      const urls = Object.keys(expected);
      const found = await Promise.all(urls.map(reached));
      expect(
        Object.fromEntries(urls.map((url, index) => [url, found[index]])),
      ).toEqual(expected);
    });
  }
  const NAMES = ['web', 'api', 'exact', 'wild'];
  const entities = NAMES.map(name => component(name));

  it('follows an Ingress’s hosts, wildcards and paths', async () => {
    const [web, api, exact, wild] = await addEnvironment('pr-1', NAMES);
    await expose(world, web, { host: 'shop.in.test' });
    await expose(world, api, { host: 'shop.in.test', path: '/api/' });
    await expose(world, exact, {
      host: 'shop.in.test',
      path: '/api',
      pathType: 'Exact',
    });
    await expose(world, wild, { host: '*.in.test' });
    const [unmanaged] = await addEnvironment('production', ['web']);
    await expose(world, unmanaged, { host: 'live.in.test' });
    const backend = await startWithVisits({ entities });
    await expectRoutes(backend, {
      'http://shop.in.test': 'web',
      'https://SHOP.in.test.:8443/apis?to=/api': 'web',
      'http://shop.in.test/api/orders': 'api',
      'http://shop.in.test/api': 'exact',
      'http://other.in.test/api': 'wild',
      'http://a.b.in.test': 'NotFoundError',
      'http://in.test': 'NotFoundError',
      'http://live.in.test': 'NotFoundError',
    });
    // An outsider cannot tell what is unmanaged from what does not exist.
    const [live, none] = [
      await visit(backend, 'http://live.in.test'),
      await visit(backend, 'http://in.test'),
    ];
    expect([live.status, live.text]).toEqual([404, none.text]);
  });

  it('follows an HTTPRoute’s hosts, its Gateway’s listeners and their ports', async () => {
    const group = 'gateway.networking.k8s.io';
    await world.sandbox.installKinds(`${group}/v1`, 'Gateway', 'HTTPRoute');
    const workloads = await addEnvironment('pr-1', NAMES);
    await Promise.all(workloads.map(workload => addService(world, workload)));
    const add = (kind, name, spec) =>
      world.admin.post(
        `/apis/${group}/v1/namespaces/${named('pr-1')}/${kind.toLowerCase()}s`,
        { apiVersion: `${group}/v1`, kind, metadata: { name }, spec },
      );
    const listener = (name, port) => ({
      name,
      port,
      protocol: 'HTTP',
      hostname: '*.gw.test',
    });
    await add('Gateway', 'main', {
      listeners: [listener('web', 80), listener('admin', 8080)],
    });
    const route = (name, sectionName, hostnames, path) =>
      add('HTTPRoute', name, {
        parentRefs: [{ name: 'main', sectionName }],
        hostnames,
        rules: [
          {
            matches: path && [{ path }],
            backendRefs: [{ name }, { name: 'wild', weight: 0 }],
          },
        ],
      });
    await route('web', 'web', ['shop.gw.test', 'shop.elsewhere.test']);
    await route('api', 'admin', ['shop.gw.test']);
    await route('exact', 'web', ['shop.gw.test'], {
      type: 'Exact',
      value: '/one',
    });
    await route('wild', 'web');
    await add('HTTPRoute', 'own-certificate', {
      parentRefs: [{ kind: 'ListenerSet', name: 'main' }],
      hostnames: ['shop.set.test'],
      rules: [{ backendRefs: [{ name: 'api' }] }],
    });
    await expectRoutes(await startWithVisits({ entities }), {
      'http://shop.gw.test/one/more': 'web',
      'http://shop.gw.test:8080/one': 'api',
      'http://shop.gw.test/one': 'exact',
      'http://a.b.gw.test': 'wild',
      'http://shop.set.test': 'api',
      'http://shop.elsewhere.test': 'NotFoundError',
    });
  });
});

describe('the output of manifests --visits', () => {
  let pods;
  beforeAll(() => (pods = new PodServers(world.admin)));
  afterAll(() => pods.stop());

  const print = (backend, ingress) =>
    manifests(
      world,
      `--visits=${ingress}`,
      '--cluster=dev',
      `--backend-url=${new URL(backend.baseUrl).origin}`,
    );

  /** From the waiting page to the app, and on with Backstage down. */
  async function expectWholePath({ api, url, backend }, port) {
    const open = more =>
      send(port, '/cart?a=1&url=b%20c', {
        headers: {
          ...BROWSER,
          host: new URL(url).host,
          authorization: 'Bearer of-the-app',
        },
        ...more,
      });
    await eventually(async () =>
      expect(await open({ method: 'POST', body: 'an order' })).toMatchObject({
        status: 503,
        headers: { 'retry-after': '2', 'cache-control': 'no-store' },
        text: expect.stringContaining('<h1>Waking up</h1>'),
      }),
    );
    const app = {
      status: 200,
      text: expect.stringContaining(`Hello from ${api.namespace}/api`),
    };
    await backend.tickUntil(async () =>
      expect(await open()).toMatchObject(app),
    );

    await backend.stop();
    expect(await open()).toMatchObject(app);
    await api.scale(0);
    await eventually(async () =>
      expect((await open()).status).toBeGreaterThan(500),
    );
  }

  it('makes Traefik show the waiting page, and then the app', async () => {
    const { port } = await startTraefik(world.sandbox);
    const preview = await sleepingPreview();
    const printed = await print(preview.backend, 'traefik');
    await world.sandbox.kubectl(['apply', '-f', '-'], printed);
    const [, key, value] = /# +(traefik.ingress.*): (.*)/.exec(printed);
    await world.sandbox.kubectl([
      'annotate',
      'ingress/api',
      '-n',
      preview.api.namespace,
      `${key}=${value}`,
    ]);
    await expectWholePath(preview, port);
  });

  it('makes nginx do so', async () => {
    const preview = await sleepingPreview();
    const { api, url, backend } = preview;
    const upstream = `location / { proxy_pass http://127.0.0.1:${pods.portOf(api.namespace, 'api')}; }`;
    const port = await startNginx(world.sandbox, {
      [new URL(url).host]: `${await print(backend, 'nginx')}\n${upstream}`,
    });
    await expectWholePath(preview, port);
  });

  it('ends with one error where Backstage is down behind the same nginx', async () => {
    const printed = await manifests(
      world,
      '--visits=nginx',
      '--cluster=dev',
      '--backend-url=http://127.0.0.1:1',
    );
    const port = await startNginx(world.sandbox, {
      '127.0.0.1 app.test': `${printed.replaceAll('127.0.0.1:1', () => '127.0.0.1:$server_port')} location / { return 503; }`,
    });
    expect(
      await send(port, '/', { headers: { host: 'app.test' } }),
    ).toMatchObject({
      status: 503,
      text: expect.stringContaining('503 Service Temporarily Unavailable'),
    });
  });

  // The two controllers are not run. Their snippets are, in an nginx that answers as theirs does for a Service with no pods.
  it('works in nginx as ingress-nginx and NGINX Gateway Fabric configure it', async () => {
    const { url, backend } = await sleepingPreview({ name: 'pr-2' });
    const { host } = new URL(url);
    const [values, filter] = (
      await Promise.all(
        ['ingress-nginx', 'nginx-gateway'].map(name => print(backend, name)),
      )
    ).map(text => load(text));
    for (const server of [
      `${values.controller.config['server-snippet']} location / { error_page 401 = @signin; ${values.controller.config['location-snippet']} return 503; }`,
      `${filter.spec.snippets[0].value} location / { proxy_set_header Host none; proxy_pass http://127.0.0.1:$server_port; }`,
    ]) {
      const port = await startNginx(world.sandbox, {
        [host]: server,
        none: 'return 503;',
      });
      expect(
        await send(port, '/cart?a=1&b=2', { headers: { ...BROWSER, host } }),
      ).toMatchObject({
        status: 503,
        text: expect.stringContaining(
          '.test#/cart?a=1&amp;b=2">Sign in and wake it',
        ),
      });
    }
  });
});
