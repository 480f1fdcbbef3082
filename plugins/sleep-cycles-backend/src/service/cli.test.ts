import { once } from 'node:events';
import { BROKEN_IMAGE, eventually } from 'sleep-cycles-sandbox';
import { runCli } from '../__testUtils__/cli';
import { component, entity } from '../__testUtils__/entities';
import {
  ADMIN,
  MONDAY_NIGHT,
  OFFICE_HOURS,
  OWNER,
  TUESDAY_MORNING,
} from '../__testUtils__/TestBackend';
import { API_AND_DB, useEnvironments } from '../__testUtils__/useEnvironments';

const { world, named, addEnvironment, start, expectCounts } = useEnvironments();
const cli = (...args) => runCli(world, ...args);

async function twoPreviews(more) {
  const all = [
    ...(await addEnvironment('pr-1', ['api', 'db'])),
    ...(await addEnvironment('pr-2', ['api', 'db'])),
  ];
  const backend = await start({ entities: API_AND_DB, ...more });
  await expectCounts(backend, all, [0, 0, 0, 0]);
  await Promise.all(all.map(workload => workload.settled()));
  return { all, backend, namespace: named('pr-2') };
}
const overridesOf = async backend =>
  (await backend.get('/fleet?list=overrides')).rows.map(
    ({ override }) => override,
  );

describe('the CLI for developers', () => {
  it('wakes one preview and waits for it, says how things are, and takes it down, while another cluster cannot be read', async () => {
    const lab = { name: 'lab', auth: { type: 'kubeconfig', path: '/missing' } };
    const { all, backend, namespace } = await twoPreviews({
      config: { clusters: [{}, lab] },
    });
    const up = await cli(backend, [
      'up',
      'api',
      '-n',
      namespace,
      '--for',
      '90m',
      '--wait',
    ]);
    expect(up).toMatchObject({
      code: 0,
      out: `dev/${namespace}: Awake until Mon 8 Jan 13:30 UTC, by an override from user stranger.\n`,
      err: expect.stringContaining(`dev/${namespace}: `),
    });
    expect((await all[2].read()).status.readyReplicas).toBe(1);

    const { places } = JSON.parse(
      (await cli(backend, ['status', 'component/default/api', '--json'])).out,
    );
    expect(places.map(({ state }) => state)).toEqual([
      'asleep',
      'awake',
      'unknown',
    ]);

    expect(
      await cli(backend, ['down', '-n', namespace], { as: ADMIN }),
    ).toMatchObject({
      code: 1,
      out: expect.stringContaining(
        'api: It is due awake by an override from user stranger',
      ),
    });

    expect(await cli(backend, ['down', 'api', '-n', namespace])).toMatchObject({
      code: 0,
    });
    await expectCounts(backend, all, [0, 0, 0, 0]);
    expect(await overridesOf(backend)).toEqual([]);
  });

  it('says that a dependency stays down, although the service itself is up', async () => {
    const { backend, namespace } = await twoPreviews();
    await backend.override('db', {
      state: 'suspended',
      for: '1h',
      cluster: 'dev',
      namespace,
    });
    expect(
      await cli(backend, ['up', 'api', '-n', namespace, '--wait']),
    ).toMatchObject({
      code: 0,
      out: expect.stringContaining(
        '  It depends on component db, which stays asleep',
      ),
    });
    expect(
      (await cli(backend, ['up', 'api', '-n', named('pr-1'), '--wait'])).out,
    ).not.toContain('depends on');
  });

  it('takes down what is due awake only for an owner, and says who holds it up', async () => {
    const all = await addEnvironment('qa', ['api']);
    const backend = await start({
      entities: [component('api', OFFICE_HOURS), entity('resource:dev')],
      cluster: { entityRef: 'resource:dev' },
    });
    await backend.tick();
    expect(
      await cli(backend, ['up', 'resource:dev'], { as: ADMIN }),
    ).toMatchObject({ code: 2 });
    expect(await cli(backend, ['down', 'api'])).toMatchObject({
      code: 1,
      err: expect.stringContaining('only owners'),
    });
    await backend.override('api', { state: 'awake', for: '1h' }, ADMIN);
    expect(await cli(backend, ['down', 'api'], { as: OWNER })).toMatchObject({
      code: 1,
      out: expect.stringContaining('user admin'),
    });
    backend.travel('1h');
    expect(await cli(backend, ['down', 'api'], { as: OWNER })).toMatchObject({
      code: 0,
    });
    await expectCounts(backend, all, [0]);
  });

  it("takes it down although someone's wake holds it on another cluster", async () => {
    const all = await addEnvironment('qa', ['api']);
    const backend = await start({
      entities: [component('api', OFFICE_HOURS)],
      config: { clusters: [{}, { name: 'other' }] },
    });
    await backend.tick();
    await backend.override(
      'api',
      { state: 'awake', for: '1h', cluster: 'other' },
      ADMIN,
    );
    expect(await cli(backend, ['down', 'api'], { as: OWNER })).toMatchObject({
      code: 0,
    });
    await expectCounts(backend, all, [0]);
  });

  it('stops waiting at once, with the cause, when the wake has failed or is outranked', async () => {
    const { backend, namespace } = await twoPreviews();
    await world.sandbox.kubectl([
      'create',
      'quota',
      'full',
      '--hard=pods=0',
      '-n',
      namespace,
    ]);
    await eventually(async () =>
      expect(
        (
          await world.admin.get(
            `/api/v1/namespaces/${namespace}/resourcequotas/full`,
          )
        ).status.hard,
      ).toBeDefined(),
    );
    expect(await cli(backend, ['up', '-n', namespace, '--wait'])).toMatchObject(
      {
        code: 1,
        err: expect.stringMatching(
          /error: namespace .* is not awake.*exceeded quota/,
        ),
      },
    );

    await backend.override('api', {
      state: 'suspended',
      for: '1h',
      namespace: named('pr-1'),
    });
    expect(
      await cli(backend, [
        'run',
        'api',
        '-n',
        named('pr-1'),
        '--',
        'echo',
        'ran',
      ]),
    ).toMatchObject({
      code: 1,
      out: '',
      err: expect.stringContaining('by an override from user owner'),
    });
  });

  it('waits for what a deploy has brought up: its dependency, and its own pods', async () => {
    const { all, backend, namespace } = await twoPreviews();
    const [api, db] = all.slice(2);
    const up = (timeout = '0') =>
      cli(backend, [
        'up',
        'api',
        '-n',
        namespace,
        '--wait',
        '--timeout',
        timeout,
      ]);
    await db.setImage(BROKEN_IMAGE);
    await api.deploy('replace');
    await api.settled();
    await backend.skips(api, 'grace');
    expect(await up()).toMatchObject({
      code: 1,
      err: expect.stringContaining('component db, which is waking'),
    });
    await db.setImage('app:2');
    expect(await up('30s')).toMatchObject({ code: 0 });

    await api.patch({
      spec: { strategy: { type: 'Recreate', rollingUpdate: null } },
    });
    await api.setImage(BROKEN_IMAGE);
    await backend.tickUntil(async () =>
      expect((await backend.tab('api')).workloads).toContainEqual(
        expect.objectContaining({ namespace, ready: 0 }),
      ),
    );
    expect(await up()).toMatchObject({
      code: 1,
      err: expect.stringContaining('0 of 1 pods are ready'),
    });
  });

  it('takes down what has failed to wake, and claims nothing of what it cannot read', async () => {
    const [api] = await addEnvironment('qa', ['api']);
    const lab = { name: 'lab', auth: { type: 'kubeconfig', path: '/missing' } };
    const backend = await start({
      entities: [component('api', OFFICE_HOURS)],
      config: { clusters: [{}, lab] },
      at: MONDAY_NIGHT,
    });
    await expectCounts(backend, [api], [0]);
    await api.setImage(BROKEN_IMAGE);
    backend.travel(TUESDAY_MORNING);
    await expectCounts(backend, [api], [1]);
    backend.travel('15m');
    expect((await backend.tab('api')).state).toBe('failed');
    const down = (...args) =>
      cli(backend, ['down', 'api', ...args], { as: OWNER });
    expect(await down('--cluster', 'lab')).toMatchObject({
      code: 1,
      err: expect.stringContaining('may still be up'),
    });
    expect(await down()).toMatchObject({ code: 0 });
    await expectCounts(backend, [api], [0]);
  });

  it('gives up at the timeout, and names the part of a System that it waited for', async () => {
    const [api] = await addEnvironment('pr-1', ['api']);
    const backend = await start({
      entities: [
        entity('system:shop'),
        component('api', {}, { partOf: 'system:shop' }),
      ],
    });
    await expectCounts(backend, [api], [0]);
    await api.setImage(BROKEN_IMAGE);
    expect(
      await cli(backend, ['up', 'system:shop', '--wait', '--timeout', '0']),
    ).toMatchObject({
      code: 1,
      err: expect.stringMatching(/not ready after.*component api: Waking/),
    });
  });

  it("runs a command once the namespace is ready, renews its own hold, and exits with the command's status", async () => {
    const { all, backend, namespace } = await twoPreviews();
    const script = `kubectl get deployment api -n "$0" -o 'jsonpath={.status.readyReplicas}'; cat; exit 7`;
    const job = cli(backend, [
      'run',
      '-n',
      namespace,
      '--for',
      '3s',
      '--',
      'sh',
      '-c',
      script,
      namespace,
    ]);
    await once(job.child.stdout, 'data');
    backend.travel('2s');
    await eventually(async () =>
      expect(await overridesOf(backend)).toMatchObject([
        { until: '2035-01-08T12:00:05.000Z' },
      ]),
    );
    expect(
      await cli(backend, ['run', '-n', namespace, '--', 'no-such-program']),
    ).toMatchObject({ code: 127 });
    expect(await overridesOf(backend)).toHaveLength(1);

    job.child.stdin.end();
    expect(await job).toMatchObject({ code: 7, out: '1' });
    expect(await overridesOf(backend)).toEqual([]);
    await expectCounts(backend, all, [0, 0, 0, 0]);
  });

  it('passes Ctrl-C on, except in a terminal, which sends it to the command itself', async () => {
    const { backend, namespace } = await twoPreviews();
    const script =
      'trap "echo passed on" INT; kill -INT $PPID; sleep 1; echo ended';
    const args = [
      'run',
      '--no-wait',
      '-n',
      namespace,
      '--',
      'sh',
      '-c',
      script,
    ];
    expect((await cli(backend, args)).out).toBe('passed on\nended\n');
    expect((await cli(backend, args, { inTerminal: true })).out.trim()).toBe(
      'ended',
    );
  });

  it('says when down has ended no hold, or can stop nothing', async () => {
    const { backend, namespace } = await twoPreviews();
    await cli(backend, ['up', 'api', '-n', namespace, '--key', 'job-1']);
    expect(
      await cli(backend, ['down', 'api', '-n', namespace, '--key', 'job-2']),
    ).toMatchObject({
      code: 0,
      err: expect.stringContaining('no hold with the key job-2'),
    });

    const unmanaged = await world.addNamespace(named('other'), {});
    await world.addWorkload('api', { namespace: unmanaged });
    await backend.tickUntil(async () =>
      expect((await backend.tab('api')).environments).toHaveLength(3),
    );
    expect(await cli(backend, ['down', 'api', '-n', unmanaged])).toMatchObject({
      code: 1,
      err: expect.stringContaining(`stays up on dev/${unmanaged}`),
    });
  });

  it('lets go at a signal, while the command runs and while it still waits', async () => {
    const { all, backend, namespace } = await twoPreviews();
    const running = cli(backend, [
      'run',
      'db',
      '-n',
      namespace,
      '--',
      'sh',
      '-c',
      'echo up; exec cat',
    ]);
    await once(running.child.stdout, 'data');
    running.child.kill('SIGTERM');
    expect(await running).toMatchObject({ code: 143 });

    await all[1].setImage(BROKEN_IMAGE);
    const waiting = cli(backend, [
      'run',
      'api',
      '-n',
      named('pr-1'),
      '--',
      'echo',
      'ran',
    ]);
    await eventually(async () =>
      expect(await overridesOf(backend)).toHaveLength(1),
    );
    waiting.child.kill('SIGINT');
    expect(await waiting).toMatchObject({ code: 130, out: '' });
    expect(await overridesOf(backend)).toEqual([]);
  });
});
