import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import knex from 'knex';
import { BROKEN_IMAGE, Postgres } from 'sleep-cycles-sandbox';
import { component } from '../__testUtils__/entities';
import { addSizedWorkload, startAsleep } from '../__testUtils__/reporting';
import {
  MONDAY_NIGHT,
  OFFICE_HOURS,
  STRANGER,
} from '../__testUtils__/TestBackend';
import { useSandbox } from '../__testUtils__/useSandbox';

const world = useSandbox();

describe('notices', () => {
  it('go once per cause: a broken annotation and a failed wake to the owner, an ending override to its author', async () => {
    const api = await world.addWorkload('api');
    const backend = await startAsleep(world, [api], {
      entities: [
        component('api', OFFICE_HOURS),
        component('typo', { awake: 'nonsense' }),
      ],
    });
    // Those of one run go in no set order.
    await backend.runJob('report');
    await api.setImage(BROKEN_IMAGE);
    await backend.override('api', { state: 'awake', for: '1h' }, STRANGER);
    await backend.tickUntil(async () => expect(await api.replicas()).toBe(3));
    for (let step = 0; step < 11; step++) {
      backend.travel('5m');
      await backend.tick();
      await backend.runJob('report');
    }

    const link = name => `/catalog/default/component/${name}/availability`;
    expect(backend.notices).toMatchObject([
      {
        to: ['group:default/team'],
        link: link('typo'),
        title: expect.stringContaining('cannot be followed'),
      },
      {
        to: ['group:default/team'],
        link: link('api'),
        title: expect.stringContaining('failed to wake'),
      },
      {
        to: [STRANGER],
        link: link('api'),
        title: expect.stringContaining('ends soon'),
      },
    ]);
    const { items } = await world.admin.get(
      `/api/v1/namespaces/${world.namespace}/events?fieldSelector=reason=WakeFailed`,
    );
    expect(items).toMatchObject([
      { type: 'Warning', involvedObject: { kind: 'Deployment', name: 'api' } },
    ]);
  });

  it('go once for each failed wake of an entity, however many workloads it has', async () => {
    const labels = { 'backstage.io/kubernetes-id': 'api' };
    const workloads = await Promise.all(
      ['api', 'web', 'worker'].map(name =>
        world.addWorkload(name, { labels, replicas: 1 }),
      ),
    );
    const backend = await startAsleep(world, [workloads[0]], {
      entities: [component('api', { awake: 'on-demand' })],
    });
    const useImage = image =>
      Promise.all(workloads.map(workload => workload.setImage(image)));
    const reportOnce = async state => {
      await backend.tickUntil(async () =>
        expect((await backend.tab('api')).workloads).toMatchObject(
          Array(3).fill({ state }),
        ),
      );
      await backend.runJob('report');
    };
    const failToWake = async () => {
      await useImage(BROKEN_IMAGE);
      await backend.override('api', { state: 'awake', for: '1h' });
      await backend.tickUntil(async () => {
        for (const workload of workloads)
          expect(await workload.replicas()).toBe(1);
      });
      backend.travel('11m');
      await reportOnce('failed');
      await backend.runJob('report');
    };
    const notice = {
      title: `component api: api, web, worker failed to wake in ${world.namespace} on dev`,
    };

    await failToWake();
    expect(backend.notices).toMatchObject([notice]);
    await useImage('app:2');
    await reportOnce('awake');
    backend.travel('2h');
    await reportOnce('asleep');
    await failToWake();
    expect(backend.notices).toMatchObject([notice, notice]);
  });

  it('say what follows an override, and on which cluster', async () => {
    const api = await world.addWorkload('api');
    const backend = await startAsleep(world, [api], {
      entities: [component('api', OFFICE_HOURS)],
    });
    await backend.override('api', { state: 'awake', for: '1h' }, STRANGER);
    await backend.override('api', { state: 'awake', for: '3h' });
    await backend.tickUntil(async () =>
      expect((await backend.tab('api')).state).toBe('awake'),
    );
    await backend.tick();
    for (const step of ['50m', '2h']) {
      backend.travel(step);
      await backend.runJob('report');
    }
    expect(backend.notices.map(({ description }) => description)).toEqual([
      'Your override to keep it awake ends Mon 8 Jan 23:00 UTC. On dev, it stays awake until Tue 9 Jan 01:00 UTC.',
      'Your override to keep it awake ends Tue 9 Jan 01:00 UTC. On dev, it is then due to sleep.',
    ]);
  });
});

describe('two replicas on PostgreSQL', () => {
  let postgres;
  let databases;
  beforeAll(async () => {
    postgres = await Postgres.start();
    databases = [0, 1].map(() =>
      knex({ client: 'pg', connection: postgres.connection }),
    );
  });
  afterAll(async () => {
    await Promise.all(databases.map(database => database.destroy()));
    await postgres.stop();
  });

  it('send each notice once and count each saving once, also when they report at the same moment', async () => {
    const api = await addSizedWorkload(world, 'api', 2);
    const entities = [
      component('api', OFFICE_HOURS),
      component('typo', { awake: 'nonsense' }),
    ];
    const replicas = [
      await startAsleep(world, [api], { entities, database: databases[0] }),
      await world.startBackend({
        at: MONDAY_NIGHT,
        entities,
        database: databases[1],
      }),
    ];
    await replicas[1].tick();
    for (let step = 0; step <= 12; step++) {
      await Promise.all(replicas.map(replica => replica.runJob('report')));
      replicas.forEach(replica => replica.travel('5m'));
    }
    expect(replicas.flatMap(({ notices }) => notices)).toMatchObject([
      { title: expect.stringContaining('cannot be followed') },
    ]);
    for (const replica of replicas)
      expect((await replica.get('/fleet')).savings.cpuHours).toBeCloseTo(1);
  });
});

describe('a webhook', () => {
  const MARKUP = '<!channel> [here](https://other.test)';
  let received;
  let status;
  const server = createServer(async (request, response) => {
    received.push(await json(request));
    response.writeHead(status).end();
  });
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => server.close().closeAllConnections());

  const link =
    'https://portal.test/catalog/default/component/typo/availability';
  const quoting = expect.stringContaining('<!channel>');
  it.each([
    [
      'json',
      { description: quoting, link, recipients: ['group:default/team'] },
    ],
    [
      'slack',
      {
        text: expect.not.stringContaining('<'),
        blocks: [
          { text: { type: 'plain_text', text: quoting } },
          { text: { text: `<${link}|Open in Backstage>` } },
        ],
      },
    ],
    [
      'teams',
      {
        attachments: [
          {
            content: {
              body: [{}, { inlines: [{ type: 'TextRun', text: quoting }] }],
              actions: [{ url: link }],
            },
          },
        ],
      },
    ],
  ])(
    'gets each shared notice as %s, with users’ text as text, until it has taken it',
    async (format, body) => {
      [received, status] = [[], 500];
      const api = await world.addWorkload('api');
      const backend = await startAsleep(world, [api], {
        entities: [
          component('api', OFFICE_HOURS),
          component('typo', { awake: MARKUP }),
        ],
        root: { app: { baseUrl: 'https://portal.test/' } },
        config: {
          notices: {
            webhook: {
              format,
              url: `http://127.0.0.1:${server.address().port}/hook`,
            },
          },
        },
      });
      await backend.override('api', { state: 'asleep', for: '30m' });
      await backend.runJob('report');
      status = 200;
      backend.travel('20m');
      await backend.runJob('report');
      await backend.runJob('report');
      expect(received).toMatchObject([body, body]);
      expect(backend.notices.map(({ title }) => title)).toContainEqual(
        expect.stringContaining('ends soon'),
      );
    },
  );
});
