import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import {
  createBackendFeatureLoader,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import { activitySourcesExtensionPoint } from 'backstage-plugin-sleep-cycles-node';
import { DAY, HOUR, MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { merge } from 'lodash';
import { DateTime } from 'luxon';
import { counter, eventually, Prometheus } from 'sleep-cycles-sandbox';
import { load } from 'js-yaml';
import { component } from '../__testUtils__/entities';
import { addSizedWorkload } from '../__testUtils__/reporting';
import { MONDAY_NOON, OFFICE_HOURS } from '../__testUtils__/TestBackend';
import { useEnvironments } from '../__testUtils__/useEnvironments';
import { addService, expose, wakeByVisit } from '../__testUtils__/visits';

const { world, named, addEnvironment, start, expectCounts } = useEnvironments();

let prometheus;
beforeAll(async () => (prometheus = await Prometheus.start(world.sandbox)));

const NOON = Date.parse(MONDAY_NOON);
const monday = time => Date.parse(`2035-01-08T${time}Z`);
const between = (from, to) => at =>
  at >= monday(from) && at < monday(to) ? 20 : 0;
const traefik = ({ namespace, name }, code = 200) =>
  `traefik_service_requests_total{service="${namespace}-${name}-80@kubernetes",code="${code}"}`;
/** Requests a minute, from an hour before noon until the next morning. */
const day = (count, end = NOON + 20 * HOUR) =>
  counter(NOON - HOUR, end, MINUTE, count);

const startMeasured = ({
  source = { preset: 'traefik' },
  entities = [component('api', OFFICE_HOURS)],
  ...more
} = {}) =>
  start(
    merge(
      {
        entities,
        cluster: {
          activity: { prometheus: { url: prometheus.url, ...source } },
        },
        config: { visits: { enabled: true, wakeNamespaces: ['*'] } },
      },
      more,
    ),
  );

const problemsOf = async backend =>
  (await backend.get('/fleet?list=problems')).rows
    .map(({ message }) => message)
    .join();

/** Reads the activity every ten minutes until a time, and then ticks. */
async function runUntil(backend, time) {
  while (backend.now < monday(time)) {
    backend.now = Math.min(backend.now + 10 * MINUTE, monday(time));
    await backend.runJob('activity:dev');
  }
  await backend.tick();
}

async function measured(backend) {
  await backend.tickUntil(async () => {
    await backend.runJob('activity:dev');
    expect(await problemsOf(backend)).toBe('');
  });
  return backend;
}

async function addExposed(environment = 'qa') {
  const [api] = await addEnvironment(environment, ['api']);
  return Object.assign(api, { url: await expose(world, api) });
}

async function expectHeld(backend, workload, type, time) {
  expect(await workload.replicas()).toBe(1);
  expect(await backend.tab('api')).toMatchObject({
    cause: { type },
    next: { at: expect.stringContaining(`T${time}`) },
  });
}

describe('use', () => {
  it('holds off the end of a window until it stops, and wakes nothing', async () => {
    const api = await addExposed();
    await prometheus.backfill({
      [traefik(api)]: day(
        at => between('17:00', '18:30')(at) + between('20:00', '21:00')(at),
      ),
    });
    const backend = await measured(
      await startMeasured({ at: '2035-01-08T17:50:00Z' }),
    );
    await runUntil(backend, '18:10');
    await expectHeld(backend, api, 'use', '18:40');
    await runUntil(backend, '18:55');
    expect(await api.replicas()).toBe(1);
    await runUntil(backend, '19:05');
    await expectCounts(backend, [api], [0]);
    await runUntil(backend, '20:30');
    expect([
      await api.replicas(),
      (await backend.tab('api')).cause.type,
    ]).toEqual([0, 'schedule']);
  });

  it("is read through a proxy that rounds a query's times down to its step, as Thanos Query Frontend does", async () => {
    const api = await addExposed();
    await prometheus.backfill({
      [traefik(api)]: day(between('17:00', '18:30')),
    });
    const proxy = createServer(async (request, response) => {
      const form = new URLSearchParams(await text(request));
      for (const key of ['start', 'end'])
        form.set(key, form.get(key) - (form.get(key) % form.get('step')));
      const answer = await fetch(`${prometheus.url}${request.url}?${form}`);
      response.end(await answer.text());
    }).unref();
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const backend = await measured(
      await startMeasured({
        at: '2035-01-08T17:50:07Z',
        source: {
          preset: 'traefik',
          url: `http://127.0.0.1:${proxy.address().port}`,
        },
      }),
    );
    await runUntil(backend, '18:10:07');
    await expectHeld(backend, api, 'use', '18:40');
    proxy.close().closeAllConnections();
  });

  it('holds it off no longer than maxPostpone, and keeps its database up', async () => {
    const [api, db] = await addEnvironment('qa', ['api', 'db']);
    await addService(world, api);
    await prometheus.backfill({ [traefik(api)]: day(() => 20) });
    const backend = await measured(
      await startMeasured({
        at: '2035-01-08T17:50:00Z',
        entities: [
          component('api', OFFICE_HOURS, { dependsOn: 'component:db' }),
          component('db', OFFICE_HOURS),
        ],
      }),
    );
    await runUntil(backend, '21:55');
    await expectHeld(backend, api, 'use', '22:00');
    expect(await db.replicas()).toBe(1);
    await runUntil(backend, '22:00');
    await expectCounts(backend, [api, db], [0, 0]);
  });

  it('keeps awake what a visit woke, while errors and the next day’s traffic do not', async () => {
    const api = await addExposed('pr-1');
    await prometheus.backfill({
      [traefik(api)]: day(
        at => between('12:01', '17:00')(at) + between('19:00', '20:00')(at),
      ),
      [traefik(api, 503)]: day(() => 20),
    });
    const backend = await measured(
      await startMeasured({ entities: [component('api')] }),
    );
    await wakeByVisit(backend, api.url);
    await expectCounts(backend, [api], [1]);
    await runUntil(backend, '16:50');
    await expectHeld(backend, api, 'visit', '17:20');
    await runUntil(backend, '17:35');
    await expectCounts(backend, [api], [0]);
    await runUntil(backend, '19:30');
    expect([await api.replicas(), (await backend.tab('api')).state]).toEqual([
      0,
      'asleep',
    ]);
  });

  it('keeps awake a dependency that a visit woke, once it alone is used, also through a later visit', async () => {
    const [web, api] = await addEnvironment('pr-1', ['web', 'api']);
    const url = await expose(world, web);
    await addService(world, api);
    await prometheus.backfill({
      [traefik(web)]: day(between('12:01', '12:10')),
      [traefik(api)]: day(between('12:20', '17:00')),
    });
    const backend = await measured(
      await startMeasured({
        entities: [
          component('web', {}, { dependsOn: 'component:api' }),
          component('api'),
        ],
      }),
    );
    await wakeByVisit(backend, url);
    await expectCounts(backend, [web, api], [1, 1]);
    await runUntil(backend, '14:00');
    await expectCounts(backend, [web, api], [0, 1]);
    await wakeByVisit(backend, url);
    await expectCounts(backend, [web, api], [1, 1]);
    await runUntil(backend, '16:50');
    await expectCounts(backend, [web, api], [0, 1]);
    await expectHeld(backend, api, 'visit', '17:20');
    await runUntil(backend, '17:35');
    await expectCounts(backend, [api], [0]);
  });

  it.each([
    ['twice a minute', () => 2],
    ['every ten minutes', at => (at % (10 * MINUTE) === 2 * MINUTE ? 1 : 0)],
  ])(
    'is not what a monitor has long been sending %s, but what comes on top of that',
    async (_, probes) => {
      const api = await addExposed();
      await prometheus.backfill({
        [traefik(api)]: counter(
          NOON - 2 * DAY,
          NOON + 12 * HOUR,
          MINUTE,
          at => probes(at) + between('17:00', '18:10')(at),
        ),
      });
      const backend = await measured(
        await startMeasured({ at: '2035-01-08T17:50:00Z' }),
      );
      for (const time of ['18:00', '18:15', '18:30']) {
        await backend.runJob('last-week:dev');
        await runUntil(backend, time);
      }
      await expectHeld(backend, api, 'use', '18:4');
      await runUntil(backend, '18:45');
      await expectCounts(backend, [api], [0]);
    },
  );

  it.each([
    [
      'ingress-nginx',
      ({ namespace }) =>
        `nginx_ingress_controller_requests{namespace="${namespace}",service="api",status="200"}`,
    ],
    [
      'ingress-nginx',
      ({ namespace }) =>
        `nginx_ingress_controller_requests{namespace="ingress",service="metrics",exported_namespace="${namespace}",exported_service="api",status="200"}`,
    ],
    [
      'istio',
      ({ namespace }) =>
        `istio_requests_total{destination_service_namespace="${namespace}",destination_service_name="api",response_code="200"}`,
    ],
    [
      'a query',
      ({ namespace }) => `jobs_total{namespace="${namespace}",workload="api"}`,
    ],
  ])('is read with %s', async (preset, seriesOf) => {
    const api = await addExposed();
    await prometheus.backfill({ [seriesOf(api)]: day(() => 20) });
    const source =
      preset === 'a query'
        ? { query: 'increase(jobs_total[$window]) # done' }
        : { preset };
    const backend = await measured(
      await startMeasured({ source, at: '2035-01-08T17:50:00Z' }),
    );
    await runUntil(backend, '18:10');
    await expectHeld(backend, api, 'use', '18:40');
    expect(
      (await backend.get('/entities/component/default/api/suggestion')).message,
    ).toContain('only 1 of the last 28 days');
  });

  it('is not that of a Service whose name only begins the same', async () => {
    const [api, admin] = await addEnvironment('qa', ['api', 'api-admin']);
    await Promise.all([api, admin].map(one => addService(world, one)));
    await prometheus.backfill({
      [traefik(api)]: day(() => 0),
      [traefik(admin)]: day(() => 200),
    });
    const backend = await measured(
      await startMeasured({
        at: '2035-01-08T17:50:00Z',
        entities: ['api', 'api-admin'].map(name =>
          component(name, OFFICE_HOURS),
        ),
      }),
    );
    await runUntil(backend, '18:05');
    await expectCounts(backend, [api, admin], [0, 1]);
  });

  it('is not a gRPC call that found nothing to answer it', async () => {
    const api = await addExposed();
    await prometheus.backfill({
      [`istio_requests_total{destination_service_namespace="${api.namespace}",destination_service_name="api",response_code="200",grpc_response_status="14"}`]:
        day(() => 20),
    });
    const backend = await measured(
      await startMeasured({
        source: { preset: 'istio' },
        at: '2035-01-08T17:50:00Z',
      }),
    );
    await runUntil(backend, '18:10');
    await expectCounts(backend, [api], [0]);
  });

  async function startInConstantUse(annotations) {
    const api = await addExposed();
    const module = createBackendModule({
      pluginId: 'sleep-cycles',
      moduleId: 'logs',
      register: env =>
        env.registerInit({
          deps: { sources: activitySourcesExtensionPoint },
          init: async ({ sources }) =>
            sources.addSource({
              id: 'logs',
              create: ({ settings }) => ({
                read: async ({ end }) => [
                  { subjects: [settings], points: [{ at: end, requests: 1 }] },
                ],
              }),
            }),
        }),
    });
    const backend = await start({
      at: '2035-01-08T17:50:00Z',
      entities: [component('api', { ...OFFICE_HOURS, ...annotations })],
      cluster: {
        activity: { logs: { namespace: api.namespace, workload: 'api' } },
      },
      // Given as it is, the test backend would add a second plugin for it.
      features: [createBackendFeatureLoader({ loader: () => [module] })],
    });
    await runUntil(await measured(backend), '18:10');
    return { api, backend };
  }

  it('can come from a module’s own source', async () => {
    const { api, backend } = await startInConstantUse();
    await expectHeld(backend, api, 'use', '18:40');
  });

  it('holds until after the next reading, however short its idle-after', async () => {
    const { api, backend } = await startInConstantUse({ 'idle-after': '10s' });
    backend.travel('25s');
    await backend.tick();
    await expectHeld(backend, api, 'use', '18:11');
  });
});

describe('doubt about use', () => {
  it.each([
    ['a query that fails', { query: 'sum(' }, 'Prometheus says'],
    [
      'a query with no series',
      { query: 'no_such_metric' },
      'no current series',
    ],
    ['series with the wrong labels', { query: 'vector(0)' }, 'has the labels'],
    [
      'a server that is not Prometheus',
      { preset: 'traefik', path: '/wrong', token: 's3cret' },
      'answered 404',
    ],
  ])(
    'from %s ends no visit before maxPostpone, and is a problem',
    async (_, { path = '', ...source }, problem) => {
      const api = await addExposed('pr-1');
      const backend = await startMeasured({
        entities: [component('api')],
        source: { ...source, url: prometheus.url + path },
      });
      await wakeByVisit(backend, api.url);
      await expectCounts(backend, [api], [1]);
      await runUntil(backend, '15:55');
      await expectHeld(backend, api, 'unmeasured', '16:00');
      expect(await problemsOf(backend)).toContain(problem);
      expect(JSON.stringify(await backend.get('/clusters/dev'))).toMatch(
        new RegExp(`^(?!.*s3cret).*${problem}`),
      );
      await runUntil(backend, '16:00');
      await expectCounts(backend, [api], [0]);
    },
  );

  it.each([
    ['Prometheus', {}, '18:12', '18:3'],
    ['Backstage', { 'idle-after': '3h' }, '18:50', '20:4'],
  ])(
    'lasts for idleAfter once an outage of %s is over',
    async (down, annotations, backAt, until) => {
      const api = await addExposed();
      await prometheus.backfill({
        [traefik(api)]: day(between('17:00', '17:20')),
      });
      const isLost = down === 'Prometheus';
      // No other test's series may fill the gap.
      const query = `increase(traefik_service_requests_total{service=~"${api.namespace}-.*"}[$window])`;
      const measuredOnly = isLost
        ? ` unless on () (vector(time()) > ${monday('17:25') / 1000} < ${monday('18:10') / 1000})`
        : '';
      const backend = await measured(
        await startMeasured({
          at: '2035-01-08T16:50:00Z',
          entities: [component('api', { ...OFFICE_HOURS, ...annotations })],
          source: {
            query: `label_replace(label_replace(${query}, "namespace", "${api.namespace}", "", ""), "service", "api", "", "")${measuredOnly}`,
          },
        }),
      );
      if (!isLost) backend.now = monday(backAt) - MINUTE;
      await runUntil(backend, backAt);
      await expectHeld(backend, api, 'unmeasured', until);
      expect(await problemsOf(backend)).toBe('');
      await runUntil(backend, '20:50');
      await expectCounts(backend, [api], [0]);
    },
  );

  it('moves the end of a window only once that has come, and then says why', async () => {
    const api = await addExposed();
    const backend = await startMeasured({
      source: { preset: 'traefik', url: `${prometheus.url}/wrong` },
      at: '2035-01-08T17:30:00Z',
    });
    await runUntil(backend, '17:50');
    await backend.tickUntil(async () =>
      expect(await problemsOf(backend)).toContain('cannot be trusted'),
    );
    await expectHeld(backend, api, 'schedule', '18:00');
    await runUntil(backend, '18:00');
    await expectHeld(backend, api, 'unmeasured', '22:00');
  });

  it('from a reading that is stale, or a service with no series, is no idleness either', async () => {
    const api = await addExposed('pr-1');
    await prometheus.backfill({
      [traefik({ namespace: named('other'), name: 'api' })]: day(() => 0),
    });
    const backend = await measured(
      await startMeasured({ entities: [component('api')] }),
    );
    await wakeByVisit(backend, api.url);
    await expectCounts(backend, [api], [1]);
    await runUntil(backend, '13:00');
    await expectHeld(backend, api, 'unmeasured', '16:00');
    expect(await problemsOf(backend)).toContain('no series for it');

    await prometheus.backfill({ [traefik(api)]: day(() => 0) });
    await backend.runJob('activity:dev');
    await backend.tick();
    await expectHeld(backend, api, 'visit', '13:30');
    backend.travel('35m');
    await backend.tick();
    await expectHeld(backend, api, 'unmeasured', '17:00');
    expect(await problemsOf(backend)).toContain('not been read lately');
    await runUntil(backend, '13:40');
    await expectCounts(backend, [api], [0]);
  });

  it('that a first series ends leaves the service awake for as long as it is then used', async () => {
    const api = await addExposed('pr-1');
    await prometheus.backfill({
      [traefik(api)]: counter(
        monday('13:00'),
        monday('20:00'),
        MINUTE,
        between('13:00', '17:00'),
      ),
      [traefik({ namespace: named('other'), name: 'api' })]: day(() => 0),
    });
    const backend = await measured(
      await startMeasured({ entities: [component('api')] }),
    );
    await wakeByVisit(backend, api.url);
    await expectCounts(backend, [api], [1]);
    await runUntil(backend, '13:20');
    await expectHeld(backend, api, 'visit', '13:50');
    await runUntil(backend, '16:50');
    await expectHeld(backend, api, 'visit', '17:20');
    await runUntil(backend, '17:40');
    await expectCounts(backend, [api], [0]);
  });

  it('from a series that goes holds what a visit woke from its last use on', async () => {
    const api = await addExposed('pr-1');
    await prometheus.backfill({
      [traefik(api)]: day(between('12:01', '17:00'), monday('17:00')),
      [traefik({ namespace: named('other'), name: 'api' })]: day(() => 0),
    });
    const backend = await measured(
      await startMeasured({ entities: [component('api')] }),
    );
    await wakeByVisit(backend, api.url);
    await expectCounts(backend, [api], [1]);
    await runUntil(backend, '18:00');
    await expectHeld(backend, api, 'unmeasured', '21:0');
    await runUntil(backend, '21:10');
    await expectCounts(backend, [api], [0]);
  });

  it('wakes no database for a service that someone has parked', async () => {
    const [api, db] = await addEnvironment('qa', ['api', 'db']);
    await api.scale(0);
    const backend = await startMeasured({
      at: '2035-01-08T18:10:00Z',
      source: { query: 'no_such_metric' },
      entities: [
        component('api', OFFICE_HOURS, { dependsOn: 'component:db' }),
        component('db', { awake: 'on-demand' }),
      ],
    });
    await expectCounts(backend, [api, db], [0, 0]);
  });

  it('of the last week is a problem of its own', async () => {
    const api = await addExposed();
    // The two series differ in name alone, which a week's query trips over and a current one does not reach.
    const old = counter(NOON - 3 * DAY, NOON - 2 * DAY, MINUTE, () => 0);
    const labels = `{namespace="${api.namespace}",workload="api"}`;
    await prometheus.backfill({
      [`late_a_total${labels}`]: [...old, ...day(() => 0)],
      [`late_b_total${labels}`]: old,
    });
    const backend = await measured(
      await startMeasured({
        source: { query: 'increase({__name__=~"late_._total"}[$window])' },
      }),
    );
    await backend.runJob('last-week:dev');
    await backend.runJob('activity:dev');
    expect(await problemsOf(backend)).toContain(
      'The last week of activity cannot be read: Prometheus says',
    );
  });
});

describe('four weeks of activity', () => {
  // Rome's clocks go forward on 25 March.
  const END = Date.parse('2035-04-09T10:00:00Z');
  const weeks = (count, days = 29) =>
    counter(END - days * DAY, END, 10 * MINUTE, count);
  const PROBES = 10;
  function testers(at) {
    const { weekday, hour, minute } = DateTime.fromMillis(at, {
      zone: 'Europe/Rome',
    });
    const clock = hour + minute / 60;
    const isUsed =
      weekday === 6
        ? clock >= 10 && clock < 12
        : weekday < 6 && clock >= 9.5 && clock < 17 && hour !== 13;
    return PROBES + (isUsed ? 300 : 0);
  }

  async function addSized(name, cpu, samples) {
    const workload = await addSizedWorkload(world, name, 1, cpu);
    await addService(world, workload);
    await prometheus.backfill({ [traefik(workload)]: samples });
  }
  const startAtEnd = async (names, ...more) => {
    const backend = await startMeasured({
      at: new Date(END).toISOString(),
      entities: [...names.map(name => component(name)), ...more],
      config: {
        timezone: 'Europe/Rome',
        prices: { currency: 'EUR', cpuHour: 0.1, memoryGibHour: 0 },
      },
    });
    await prometheus.backfill({
      [traefik({ namespace: named('other'), name: 'api' })]: counter(
        END - HOUR,
        END,
        MINUTE,
        () => 0,
      ),
    });
    return measured(backend);
  };
  const suggestionFor = (backend, name) =>
    backend.get(`/entities/component/default/${name}/suggestion`);

  it('give the hours that would have covered it, by the wall clock across a change of daylight saving', async () => {
    await addSized('api', '1', weeks(testers));
    await addSized(
      'probed',
      '1',
      weeks(() => PROBES),
    );
    await addSized('young', '1', weeks(testers, 3));
    const backend = await startAtEnd(['api', 'probed', 'young']);

    const suggestion = await eventually(async () => {
      const answer = await suggestionFor(backend, 'api');
      expect(answer.awake).toBe('Mon-Fri 09:30-17:00; Sat 10:00-12:00');
      return answer;
    });
    expect(suggestion).toMatchObject({
      awakeHours: { present: 168, suggested: 39.5 },
      saved: { cpuHours: 128.5, money: { amount: expect.closeTo(12.85) } },
    });
    expect(suggestion.usedWindows).toContainEqual({
      start: '2035-04-10T07:30:00.000Z',
      end: '2035-04-10T11:00:00.000Z',
    });
    expect(await suggestionFor(backend, 'probed')).toMatchObject({
      awake: 'on-demand',
      usedWindows: [],
    });
    expect(await suggestionFor(backend, 'young')).toEqual({
      message: expect.stringContaining('only 3 of the last 28 days'),
    });

    // Pasted into the catalog, the YAML gives those hours.
    backend.entities = [component('api', load(suggestion.snippet))];
    await backend.tickUntil(async () =>
      expect((await backend.tab('api')).windows).toContainEqual({
        start: '2035-04-10T07:30:00.000Z',
        end: '2035-04-10T15:00:00.000Z',
      }),
    );
  });

  it('give no saving for the hours in which a dependant keeps it awake', async () => {
    await addSized('api', '1', weeks(testers));
    await world.addWorkload('web');
    const backend = await startAtEnd(
      ['api'],
      component('web', OFFICE_HOURS, { dependsOn: 'component:api' }),
    );
    await eventually(async () =>
      expect(await suggestionFor(backend, 'api')).toMatchObject({
        awake: 'Mon-Fri 09:30-17:00; Sat 10:00-12:00',
        awakeHours: { present: 168, suggested: 52 },
        saved: { cpuHours: 116 },
        message: expect.stringContaining('the hours of what depends on it'),
      }),
    );
  });

  it.each(['', '.dev'])(
    'give hours for a Namespace that cover all in it, and name the keys in their way, with the suffix "%s"',
    async suffix => {
      await addSized('api', '1', weeks(testers));
      await addSized(
        'admin',
        '1',
        weeks(() => PROBES),
      );
      await world.admin.patch(`/api/v1/namespaces/${world.namespace}`, {
        metadata: {
          annotations: {
            [`sleep-cycles/sleep-cron${suffix}`]: '0 23 * * *',
            [`sleep-cycles/wake-cron${suffix}`]: '0 1 * * *',
          },
        },
      });
      const backend = await startAtEnd(['api', 'admin']);
      await eventually(async () =>
        expect(await suggestionFor(backend, 'admin')).toMatchObject({
          awake: 'Mon-Fri 09:30-17:00; Sat 10:00-12:00',
          message: expect.stringMatching(
            `whole namespace .* remove sleep-cycles/sleep-cron${suffix}, sleep-cycles/wake-cron${suffix}\\.$`,
          ),
          snippet: expect.stringContaining(`sleep-cycles/awake${suffix}: Mon`),
        }),
      );
    },
  );

  it('rank what is awake and unused by what it wastes', async () => {
    await addSized('used', '8', weeks(testers));
    await addSized(
      'small',
      '100m',
      weeks(() => 0),
    );
    await addSized(
      'large',
      '2',
      weeks(() => PROBES),
    );
    const backend = await startAtEnd(['used', 'small', 'large']);
    await backend.tickUntil(async () => {
      await backend.runJob('last-week:dev');
      expect((await backend.get('/fleet?list=unused')).rows).toMatchObject([
        {
          entityRef: 'component:default/large',
          message: expect.stringContaining('6 days'),
        },
        { entityRef: 'component:default/small' },
      ]);
    });
  });
});
