import { range } from 'lodash';
import { eventually, startTraefik } from 'sleep-cycles-sandbox';
import { runCli } from '../__testUtils__/cli';
import { component } from '../__testUtils__/entities';
import { OFFICE_HOURS } from '../__testUtils__/TestBackend';
import { useEnvironments } from '../__testUtils__/useEnvironments';
import { expose, manifests } from '../__testUtils__/visits';

const { world, named, addEnvironment, start, expectCounts } = useEnvironments();

async function doctor(backend, ...args) {
  const { code, out, err } = await runCli(world, backend, ['doctor', ...args]);
  return { code, out: out.replace(/ +/g, ' '), err };
}

describe('sleep-cycles doctor', () => {
  it('says what would sleep tonight and why the rest would not', async () => {
    await world.addWorkload('api');
    await world.addWorkload('db');
    const backend = await start({
      entities: [component('api', OFFICE_HOURS), component('db')],
    });
    await backend.tick();
    const { namespace } = world;
    expect(await doctor(backend)).toEqual({
      code: 0,
      err: '',
      out: [
        'dev',
        ' ok credential The cluster accepts it.',
        ' ok rights None that the enabled tasks need was refused.',
        ' off metrics It has no activity source, so traffic puts off no sleep.',
        ' off ingress Visits are off, so opening a URL wakes nothing.',
        ` ok tonight By Tue 9 Jan 03:00 UTC, 1 would go to sleep: ${namespace}/api. Asleep now, by entity and namespace: 0. These are left as they are:`,
        ` - ${namespace}/db: Awake because no schedule applies.`,
        '',
        '0 problems on 1 cluster\n',
      ].join('\n'),
    });
  });

  it('does not call it ok that something is asleep now, if it wakes by night or the task is suspended', async () => {
    const [api] = await addEnvironment('qa', ['api']);
    const backend = await start({
      entities: [component('api', { awake: '00:00-06:00' })],
    });
    await expectCounts(backend, [api], [0]);
    await api.settled();
    expect((await doctor(backend)).out).toMatch(
      /off tonight .* 1 would wake: /,
    );
    await backend.request('PUT', '/clusters/dev/tasks/sleep/suspension', {
      body: {},
    });
    expect((await doctor(backend)).out).toContain('off tonight');
  });

  it.each([
    ['deployments', 'PROBLEM credential The cluster cannot be read'],
    ['selfsubjectaccessreviews', 'off rights'],
  ])('says so when only %s fail', async (plural, line) => {
    const proxied = await world.throughProxy(async exchange =>
      exchange.url.pathname.endsWith(plural)
        ? exchange.refuse(500)
        : exchange.relay(await exchange.ask()),
    );
    const backend = await start({ ...proxied, connects: false });
    await eventually(async () =>
      expect((await backend.get('/clusters/dev')).reachable).toBe(true),
    );
    expect(await doctor(backend)).toMatchObject({
      code: 1,
      out: expect.stringContaining(line),
    });
  });

  it('names a refused credential, missing rights and metrics that cannot be read', async () => {
    const { url, caFile } = world.sandbox.plane;
    const backend = await start({
      config: {
        clusters: [
          {
            tasks: { drain: { enabled: true } },
            activity: {
              prometheus: {
                url: `${url.replace('https', 'http')}/`,
                preset: 'traefik',
              },
            },
          },
          {
            name: 'lab',
            auth: { type: 'token', token: 'expired', url, caFile },
          },
        ],
      },
    });
    await backend.runJob('activity:dev').catch(() => {});
    const { code, out } = await doctor(backend);
    expect(code).toBe(1);
    expect(out).toMatch(/PROBLEM rights It may not patch nodes.*manifests/);
    expect(out).toContain(
      'PROBLEM metrics The activity metrics cannot be trusted',
    );
    expect(out).toMatch(/lab\n PROBLEM credential .*401/);
    expect(out).not.toContain('expired');
    expect(await doctor(backend, '--cluster', 'nope')).toMatchObject({
      code: 2,
      err: expect.stringContaining('nope'),
    });
  });

  it('names what holds a task up, but not as a problem while the catalog settles', async () => {
    const backend = await start({
      config: {
        catalog: { settle: '10m' },
        tasks: { terminatingPods: { enabled: true, namespaces: ['*'] } },
      },
    });
    await backend.tickUntil(async () =>
      expect((await backend.task('terminatingPods')).problem).toBeDefined(),
    );
    expect((await doctor(backend)).out).toContain(
      'off task terminatingPods: The catalog may still be filling',
    );
  });

  it('names a custom kind that the cluster does not serve', async () => {
    const customKinds = [
      {
        apiVersion: 'exmple.com/v1',
        kind: 'Queue',
        asleep: { spec: { n: 0 } },
      },
    ];
    const backend = await start({
      config: { tasks: { sleep: { customKinds } } },
    });
    await backend.tickUntil(async () =>
      expect(await doctor(backend)).toMatchObject({
        code: 0,
        out: expect.stringContaining(
          'off task sleep: The cluster does not serve Queue of exmple.com/v1, so only the other kinds sleep.',
        ),
      }),
    );
  });

  it('names a cluster that has left with something asleep, whatever else is wrong', async () => {
    const [api] = await addEnvironment('qa', ['api']);
    const broken = range(201).map(n => component(`a${n}`, { awake: 'soon' }));
    const backend = await start({
      entities: [component('api', { awake: 'on-demand' }), ...broken],
    });
    await expectCounts(backend, [api], [0]);
    await backend.stop();
    await world.admin.delete(api.path);
    const { sleepCycles } = backend.config;
    for (const clusters of [
      [{ ...sleepCycles.clusters[0], name: 'lab' }],
      [],
    ]) {
      sleepCycles.clusters = clusters;
      await backend.start();
      expect(await doctor(backend)).toMatchObject({
        code: 1,
        out: expect.stringContaining(
          'PROBLEM fleet The cluster dev has left the configuration with 1 asleep',
        ),
      });
      await backend.stop();
    }
  });

  it('tells an ingress with the waiting page from one without, and wakes nothing', async () => {
    const { port } = await startTraefik(world.sandbox);
    const [api] = await addEnvironment('pr-1', ['api']);
    await expose(world, api, { host: 'localhost' });
    const backend = await start({
      cluster: { ingressPorts: { http: port } },
      config: { visits: { enabled: true, wakeNamespaces: [named('pr-*')] } },
    });
    await expectCounts(backend, [api], [0]);
    const expectIngress = line =>
      eventually(async () =>
        expect((await doctor(backend)).out).toContain(line),
      );
    await expectIngress(
      `PROBLEM ingress http://localhost:${port} is asleep, and answers 503 with no waiting page.`,
    );

    const printed = await manifests(
      world,
      '--visits=traefik',
      '--cluster=dev',
      `--backend-url=${new URL(backend.baseUrl).origin}`,
    );
    await world.sandbox.kubectl(['apply', '-f', '-'], printed);
    const [, key, value] = /# +(traefik.ingress.*): (.*)/.exec(printed);
    await world.sandbox.kubectl([
      'annotate',
      'ingress/api',
      '-n',
      api.namespace,
      `${key}=${value}`,
    ]);
    await expectIngress(
      `ok ingress http://localhost:${port} is asleep, and gives the waiting page.`,
    );
    await backend.tick();
    expect(await api.replicas()).toBe(0);
  });
});
