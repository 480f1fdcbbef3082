import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { ApiProxy, kubeconfigFor } from 'sleep-cycles-sandbox';
import { parseAllDocuments } from 'yaml';
import { cli, useFiles } from '../__testUtils__/cli';
import { marks, useCluster } from '../__testUtils__/useCluster';

const world = useCluster();
const write = useFiles();
const PAUSED = 'autoscaling.keda.sh/paused-replicas';
const SERVER_SIDE = ['apply', '--server-side', '--field-manager=helm'];
const AS_US = '?fieldManager=sleep-cycles';
const config = () =>
  write(
    'app-config.yaml',
    'sleepCycles: { timezone: UTC, tasks: { drain: { enabled: true }, sleep: { kinds: [Deployment, StatefulSet, CronJob, DaemonSet, Rollout] } } }',
  );
const dueIn = minutes => ({
  'sleep-cycles/wake-by': String(Math.round(Date.now() / 1000 + minutes * 60)),
});

async function addSleeper(
  name,
  labels,
  { kind = 'Deployment', left = 0, command } = {},
) {
  const sleeper = await world.add(
    kind,
    name,
    { spec: { replicas: 3 } },
    command,
  );
  await sleeper.patch(
    { metadata: { labels }, spec: { replicas: left } },
    AS_US,
  );
  return sleeper;
}

async function kubeconfigOf(account, namespace = 'sleep-cycles') {
  const token = (
    await world.sandbox.kubectl(['create', 'token', account, '-n', namespace])
  ).trim();
  return write(
    `${account}.kubeconfig`,
    kubeconfigFor({ ...world.sandbox.plane, token }),
  );
}

/** Applies the manifests, and runs the CronJob's command as the cluster stores it, under the job's own account. */
async function runFailSafe() {
  await world.sandbox.kubectl(
    ['apply', '-f', '-'],
    (await cli('manifests', '--fail-safe', '--config', config())).out,
  );
  const { spec } = await world.admin.get(
    '/apis/batch/v1/namespaces/sleep-cycles/cronjobs/sleep-cycles-fail-safe',
  );
  const { serviceAccountName, containers } =
    spec.jobTemplate.spec.template.spec;
  const [{ command, env }] = containers;
  const KUBECONFIG = await kubeconfigOf(serviceAccountName);
  return promisify(execFile)(command[0], command.slice(1), {
    env: {
      ...Object.fromEntries(env.map(({ name, value = '' }) => [name, value])),
      HOME: dirname(KUBECONFIG),
      PATH: process.env.PATH,
      KUBECONFIG,
    },
  }).then(
    ({ stdout, stderr }) => ({ code: 0, out: stdout + stderr }),
    ({ code, stdout, stderr }) => ({ code, out: stdout + stderr }),
  );
}

afterEach(() =>
  world.admin.delete(`/apis/apps/v1/namespaces/${world.namespace}/deployments`),
);

describe.each([
  ['wake --all', () => world.cli('wake', '--all')],
  ['the fail-safe', runFailSafe],
])('%s', (_, wake) => {
  it('restores each kind as the backend would, and lifts only our cordons', async () => {
    const due = marks(3, dueIn(-60));
    const restore = record => ({
      labels: marks(undefined, dueIn(-60)),
      annotations: { 'sleep-cycles/restore': JSON.stringify(record) },
    });
    const counted = {
      plain: await addSleeper('plain', due),
      set: await addSleeper('set', due, { kind: 'StatefulSet' }),
      floor: await addSleeper(
        'floor',
        { ...due, 'sleep-cycles/asleep-replicas': '1' },
        { left: 1 },
      ),
      applied: await addSleeper('applied', due, { command: SERVER_SIDE }),
      deployed: await addSleeper('deployed', due),
      scaled: await addSleeper('scaled', due),
      parked: await world.add('Deployment', 'parked', {
        spec: { replicas: 0 },
      }),
      foreign: await addSleeper('foreign', {
        ...due,
        'sleep-cycles/instance': 'another',
      }),
    };
    await counted.deployed.patch({ spec: { replicas: 2 } });
    await counted.scaled.patch({ spec: { replicas: 1 } }, '/scale');
    const cronJob = await world.add('CronJob', 'nightly', {
      metadata: restore({ '/spec/suspend': { set: true, was: false } }),
      spec: { suspend: true },
    });
    const agent = await world.add('DaemonSet', 'agent', {
      metadata: restore({}),
      spec: {
        template: {
          spec: { nodeSelector: { 'sleep-cycles/asleep': 'true', pool: 'a' } },
        },
      },
    });
    const scaler = await world.add('ScaledObject', 'worker', {
      metadata: restore({
        [`/metadata/annotations/${PAUSED.replace('/', '~1')}`]: { set: '0' },
      }),
      spec: { scaleTargetRef: { name: 'worker' } },
    });
    await scaler.patch({ metadata: { annotations: { [PAUSED]: '0' } } });
    const nodes = [
      await world.addCordon('ours'),
      await world.addCordon('recordoned', {}, 'kubectl'),
      await world.addCordon('theirs', { instance: 'another' }),
    ];

    expect(await wake()).toMatchObject({ code: 0 });
    const states = await Promise.all(
      Object.values(counted).map(object => object.state()),
    );
    expect(states.map(({ replicas }) => replicas)).toEqual([
      3, 3, 3, 3, 2, 3, 0, 0,
    ]);
    expect(states.findIndex(({ isMarked }) => isMarked)).toBe(7);
    await counted.applied.send(SERVER_SIDE, { spec: { replicas: 5 } });
    expect(await cronJob.state()).toMatchObject({
      suspend: false,
      isMarked: false,
    });
    expect((await cronJob.read()).status.lastScheduleTime).toBeDefined();
    expect([
      (await agent.state()).template.spec.nodeSelector,
      (await scaler.read()).metadata.annotations ?? {},
    ]).toEqual([{ pool: 'a' }, {}]);
    expect(await Promise.all(nodes.map(read => read()))).toEqual([
      { isCordoned: false, isMarked: false },
      { isCordoned: true, isMarked: false },
      { isCordoned: true, isMarked: true },
    ]);
  });

  it.each([
    ['from before the sleep', '0', '2'],
    ['that someone has set since', '5', '5'],
  ])('keeps a pause %s', async (__, live, expected) => {
    const record = {
      [`/metadata/annotations/${PAUSED.replace('/', '~1')}`]: {
        set: '0',
        was: '2',
      },
    };
    const annotations = {
      [PAUSED]: live,
      'sleep-cycles/restore': JSON.stringify(record),
    };
    const scaler = await world.add('ScaledObject', 'worker', {
      metadata: { labels: marks(undefined, dueIn(-60)), annotations },
      spec: { scaleTargetRef: { name: 'worker' } },
    });
    await wake();
    expect((await scaler.read()).metadata.annotations).toEqual({
      [PAUSED]: expected,
    });
  });

  it('only clears the marks of what someone has woken by hand', async () => {
    const scaled = await addSleeper('scaled', marks('three', dueIn(-60)), {
      left: 2,
    });
    const resumed = await world.add('CronJob', 'resumed', {
      metadata: {
        labels: marks(undefined, dueIn(-60)),
        annotations: {
          'sleep-cycles/restore': '{"/spec/suspend":{"set":true,"was":false}}',
        },
      },
    });
    expect(await wake()).toMatchObject({ code: 0 });
    expect([await scaled.state(), await resumed.state()]).toMatchObject([
      { replicas: 2, isMarked: false },
      { suspend: false, isMarked: false },
    ]);
    expect((await resumed.read()).status).toEqual({});
  });

  it('fails on a count that is damaged, and still wakes the rest', async () => {
    const [damaged, sound] = [
      await addSleeper('damaged', marks('three', dueIn(-60))),
      await addSleeper('sound', marks(3, dueIn(-60))),
    ];
    expect(await wake()).toMatchObject({
      code: 1,
      out: expect.stringContaining('damaged'),
    });
    expect([await damaged.state(), await sound.state()]).toMatchObject([
      { replicas: 0, isMarked: true },
      { replicas: 3 },
    ]);
  });
});

it('the fail-safe leaves alone what is not well past due, and a drain under way', async () => {
  const sleepers = [
    await addSleeper('soon', marks(3, dueIn(60))),
    await addSleeper('just', marks(3, dueIn(-5))),
    await addSleeper('on-demand', marks(3)),
  ];
  const nodes = [
    await world.addCordon('draining'),
    await world.addCordon('forgotten', { time: '2020-01-01T00:00:00.000Z' }),
  ];
  expect(await runFailSafe()).toEqual({
    code: 0,
    out: 'node/forgotten patched\n',
  });
  for (const sleeper of sleepers)
    expect(await sleeper.state()).toMatchObject({
      replicas: 0,
      isMarked: true,
    });
  expect(await Promise.all(nodes.map(read => read()))).toMatchObject([
    { isCordoned: true },
    { isCordoned: false },
  ]);
});

it('a sleeper that the fail-safe cannot wake is no reason to lift a cordon', async () => {
  await addSleeper('damaged', marks('three', dueIn(-60)));
  const read = await world.addCordon('draining');
  expect(await runFailSafe()).toMatchObject({ code: 1 });
  expect(await read()).toMatchObject({ isCordoned: true });
});

describe('wake', () => {
  it('keeps to its namespace and instance, and to a dry run', async () => {
    const here = await addSleeper(
      'here',
      marks(3, { 'sleep-cycles/instance': 'demo' }),
    );
    const inNamespace = (...args) =>
      world.cli('wake', '-n', world.namespace, ...args);
    expect(await inNamespace()).toMatchObject({
      code: 1,
      out: expect.stringContaining('add --instance demo'),
    });
    expect(
      await world.cli('wake', '-n', 'default', '--instance', 'demo'),
    ).toMatchObject({ code: 0, out: '0 changed, 0 left alone, 0 failed' });
    expect(
      (await inNamespace('--instance', 'demo', '--dry-run')).out,
    ).toContain(
      `[1/1] Deployment ${world.namespace}/here: would scale from 0 to 3`,
    );
    expect(await here.state()).toMatchObject({ replicas: 0 });
    await inNamespace('--instance', 'demo');
    expect(await here.state()).toMatchObject({ replicas: 3, isMarked: false });
  });

  it('goes on when one kind cannot be listed', async () => {
    const sleeper = await addSleeper('app', marks(3));
    const proxy = await ApiProxy.start(
      world.sandbox,
      async ({ url, ask, relay, refuse }) =>
        url.pathname.includes('keda.sh') ? refuse(503) : relay(await ask()),
    );
    const direct = readFileSync(world.sandbox.plane.kubeconfig, 'utf8');
    const outcome = await cli(
      'wake',
      '-n',
      world.namespace,
      '--kubeconfig',
      write('proxied', direct.replace(world.sandbox.plane.url, proxy.url)),
    );
    proxy.stop();
    expect(outcome).toMatchObject({
      code: 1,
      out: expect.stringContaining('ScaledObject cannot be listed'),
    });
    expect(await sleeper.state()).toMatchObject({ replicas: 3 });
  });

  it.each([
    'sleepCycles: { timezone: UTC, instance: "${NOT_SET}" }',
    'sleepCycles: { $include: included.yaml }',
  ])(
    'refuses an instance that comes from an unset variable: %s',
    async text => {
      write('included.yaml', '{ timezone: UTC, instance: "${NOT_SET}" }');
      const file = write('unset.yaml', text);
      expect(await world.cli('wake', '--all', '--config', file)).toMatchObject({
        code: 2,
        err: expect.stringContaining('Pass --instance'),
      });
    },
  );

  it('restores a custom kind from the configuration', async () => {
    await world.sandbox.installKinds('example.com/v1', 'Database');
    const metadata = {
      labels: marks(),
      annotations: {
        'sleep-cycles/restore': '{"/spec/instances":{"set":0,"was":4}}',
      },
    };
    const database = await world.add('Database', 'orders', {
      metadata,
      spec: { instances: 0 },
    });
    const file = write(
      'custom.yaml',
      'sleepCycles: { timezone: UTC, tasks: { sleep: { customKinds: [{ apiVersion: example.com/v1, kind: Database, asleep: { spec: { instances: 0 } } }] } } }',
    );
    const outdated = write(
      'outdated.yaml',
      readFileSync(file, 'utf8').replace('/v1', '/v1beta1'),
    );
    expect(
      (await world.cli('wake', '--all', '--config', outdated)).err,
    ).toContain('serves no Database as example.com/v1beta1');
    await world.cli('wake', '--all', '--config', file);
    expect(await database.state()).toEqual({ instances: 4, isMarked: false });
  });

  it.each([
    [[], 'Say where'],
    [['--all', '-n', 'shop'], 'cannot be used with'],
    [['-n', 'shpo'], 'has no namespace shpo'],
    [['-n', '../x'], 'lower-case letters'],
    [['--all', '--context', 'prod'], 'Its contexts are: sandbox'],
  ])('refuses %j', async (args, message) => {
    expect(await world.cli('wake', ...args)).toMatchObject({
      code: 2,
      err: expect.stringContaining(message),
    });
  });
});

describe('manifests', () => {
  it("give the backend's account enough to wake, and nothing that its tasks do not need", async () => {
    const { out } = await cli(
      'manifests',
      '-n',
      'ops',
      '--service-account',
      'portal',
      '--role',
      'custom:sleep:controller',
    );
    await world.sandbox.kubectl(['apply', '-f', '-'], out);
    const sleeper = await addSleeper('app', marks(3));
    expect(
      await cli(
        'wake',
        '--all',
        '--kubeconfig',
        await kubeconfigOf('portal', 'ops'),
      ),
    ).toMatchObject({
      code: 0,
      err: expect.stringContaining('may not list cronjobs'),
    });
    expect(await sleeper.state()).toMatchObject({ replicas: 3 });
    expect(out).not.toMatch(/delete|secrets|eviction/);
    expect(
      parseAllDocuments(out).flatMap(one => one.toJS().rules ?? []),
    ).toContainEqual({
      apiGroups: [''],
      resources: ['nodes'],
      verbs: ['list', 'watch'],
    });
  });

  it('take the labels, image and placement of the job, and bring the CRD', async () => {
    const { out } = await cli(
      ...'manifests --fail-safe --tasks sleep,kill,conditionalTtl --no-create-namespace -n default --label scope=finops --label backup=no --image tools/kubectl:1 --toleration pool=system:NoSchedule'.split(
        ' ',
      ),
      ...['--node-affinity', 'pool in (system, tools)'],
    );
    await world.sandbox.kubectl(['apply', '--dry-run=server', '-f', '-'], out);
    const objects = parseAllDocuments(out).map(document => document.toJS());
    expect(objects.map(({ kind }) => kind).join(' ')).toBe(
      'ServiceAccount ClusterRole ClusterRoleBinding CustomResourceDefinition ServiceAccount ClusterRole ClusterRoleBinding CronJob',
    );
    for (const { metadata } of objects)
      expect(metadata.labels).toMatchObject({ scope: 'finops', backup: 'no' });
    expect(objects[1].rules).toContainEqual({
      apiGroups: [''],
      resources: ['nodes'],
      verbs: ['list', 'patch', 'get', 'delete', 'watch'],
    });
    const pod = objects.at(-1).spec.jobTemplate.spec.template.spec;
    expect(pod.containers[0].image).toBe('tools/kubectl:1');
    expect(pod.nodeSelector).toEqual({ 'kubernetes.io/os': 'linux' });
    expect(pod.tolerations).toContainEqual({
      key: 'pool',
      operator: 'Equal',
      value: 'system',
      effect: 'NoSchedule',
    });
    expect(
      pod.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution
        .nodeSelectorTerms,
    ).toEqual([
      {
        matchExpressions: [
          { key: 'pool', operator: 'In', values: ['system', 'tools'] },
        ],
      },
    ]);
  });
});
