import { mapValues } from 'lodash';
import { useFiles } from '../../__testUtils__/cli';
import { useCluster } from '../../__testUtils__/useCluster';

const world = useCluster();
const PAUSED = 'autoscaling.keda.sh/paused-replicas';
const config = useFiles()(
  'app-config.yaml',
  'sleepCycles: { timezone: UTC, tasks: { sleep: { kinds: [Deployment, StatefulSet, CronJob, DaemonSet] } } }',
);
const here = (...args) =>
  world.cli(...args, '-n', world.namespace, '--config', config);
const downscaled = (original, spec, annotations) => ({
  metadata: {
    annotations: { 'downscaler/original-replicas': original, ...annotations },
  },
  spec,
});
const addSleepInfo = (name, text) =>
  world.add('Secret', `sleepinfo-${name}`, {
    data: mapValues({ 'operation-type': 'SLEEP', ...text }, value =>
      Buffer.from(value).toString('base64'),
    ),
  });

it('what a downscaler left asleep wakes as it was, with no mark of either tool', async () => {
  const scaler = spec => ({ scaleTargetRef: { name: 'x' }, ...spec });
  const objects = [
    await world.add('Deployment', 'api', downscaled('4', { replicas: 0 })),
    await world.add('StatefulSet', 'floor', downscaled('3', { replicas: 1 })),
    await world.add(
      'CronJob',
      'nightly',
      downscaled('false', { suspend: true }),
    ),
    await world.add(
      'DaemonSet',
      'agent',
      downscaled('1', {
        template: {
          spec: {
            nodeSelector: { 'kube-downscaler-non-existent': 'true', pool: 'a' },
          },
        },
      }),
    ),
    await world.add(
      'ScaledObject',
      'running',
      downscaled('-1', scaler(), { [PAUSED]: '0' }),
    ),
    await world.add(
      'ScaledObject',
      'paused',
      downscaled('2', scaler(), { [PAUSED]: '0' }),
    ),
  ];
  const readAll = () => Promise.all(objects.map(({ read }) => read()));
  const before = await readAll();
  const { out: planned } = await here('adopt', '--dry-run');
  expect(planned).toContain('6 would be changed');
  expect(planned.match(/paused at \w+/g)).toEqual(['paused at 2']);
  expect(await readAll()).toEqual(before);

  expect(await here('adopt')).toMatchObject({ code: 0 });
  expect(await readAll()).toMatchObject([
    { spec: { replicas: 0 } },
    { spec: { replicas: 1 } },
    { spec: { suspend: true } },
    {
      spec: {
        template: { spec: { nodeSelector: { 'sleep-cycles/asleep': 'true' } } },
      },
    },
    {},
    {},
  ]);
  expect((await here('adopt')).out).toBe('0 changed, 0 left alone, 0 failed');

  await here('wake');
  const [api, floor, nightly, agent, ...scalers] = await readAll();
  expect([
    api.spec.replicas,
    floor.spec.replicas,
    nightly.spec.suspend,
    agent.spec.template.spec.nodeSelector,
  ]).toEqual([4, 3, false, { pool: 'a' }]);
  expect(
    [api, agent, ...scalers].map(({ metadata }) => ({
      ...metadata.labels,
      ...metadata.annotations,
    })),
  ).toEqual([
    {},
    { 'deprecated.daemonset.template.generation': '3' },
    {},
    { [PAUSED]: '2' },
  ]);
});

it('what an older GoKubeDownscaler stopped with no annotation is adopted, or named', async () => {
  const nodeSelector = { 'downscaler/match-none': 'true' };
  await world.add('DaemonSet', 'agent', {
    spec: { template: { spec: { nodeSelector } } },
  });
  await world.add('CronJob', 'nightly', { spec: { suspend: true } });
  const { code, out } = await here('adopt', '--from', 'downscaler');
  expect(code).toBe(0);
  expect(out).toMatch(/agent.*take over from the downscaler/);
  expect(out).toMatch(/nightly.*Nothing says who suspended it/);
});

it('what it cannot take over is named, and fails the command', async () => {
  await world.add('Deployment', 'garbled', downscaled('many', { replicas: 0 }));
  await world.add(
    'HorizontalPodAutoscaler',
    'api',
    downscaled('5', {
      scaleTargetRef: {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        name: 'api',
      },
      maxReplicas: 9,
    }),
  );
  await addSleepInfo('custom', {
    'original-resource-info': JSON.stringify({
      'Database.example.com': { orders: '{"spec":{"paused":null}}' },
    }),
  });
  await world.add('CronJob', 'nightly', downscaled('false', { suspend: true }));
  const { code, out } = await world.cli('adopt', '-n', world.namespace);
  expect(code).toBe(1);
  for (const text of [
    'garbled: FAILED',
    'Add CronJob to tasks.sleep.kinds',
    'its earlier value, "5"',
    'Database.example.com orders',
  ])
    expect(out).toContain(text);
});

it("kube-green's counts come from its Secret, old or new, and beat --replicas", async () => {
  const zero = {
    metadata: { labels: { team: 'shop' } },
    spec: { replicas: 0 },
  };
  const objects = [
    await world.add('Deployment', 'new', zero),
    await world.add('Deployment', 'old', zero),
    await world.add('Deployment', 'woken', { spec: { replicas: 0 } }),
    await world.add('CronJob', 'nightly', { spec: { suspend: true } }),
    await world.add('Deployment', 'deployed', { spec: { replicas: 2 } }),
  ];
  await addSleepInfo('new', {
    'original-resource-info': JSON.stringify({
      'Deployment.apps': {
        new: '{"spec":{"replicas":3}}',
        deployed: '{"spec":{"replicas":5}}',
      },
      'CronJob.batch': { nightly: '{"spec":{"suspend":false}}' },
    }),
  });
  await addSleepInfo('old', {
    'deployment-replicas': '[{"name":"old","replicas":2}]',
  });
  await addSleepInfo('awake', {
    'operation-type': 'WAKE_UP',
    'deployment-replicas': '[{"name":"woken","replicas":2}]',
  });
  expect(
    (
      await here(
        'adopt',
        '--from',
        'terraform',
        '--replicas',
        '1',
        '-l',
        'team=shop',
      )
    ).out,
  ).toContain('0 changed');
  expect(
    await here('adopt', '--replicas', '1', '-l', 'team=shop'),
  ).toMatchObject({ code: 0 });
  await here('wake');
  expect(await Promise.all(objects.map(({ state }) => state()))).toMatchObject([
    { replicas: 3 },
    { replicas: 2 },
    { replicas: 0 },
    { suspend: false },
    { replicas: 2 },
  ]);
});

it("bare zeros are taken only with --replicas, and only where the Terraform module's rules reach", async () => {
  const zero = metadata => ({
    metadata: {
      labels: { 'sparkfabrik.com/application-availability': 'working-hours' },
      ...metadata,
    },
    spec: { replicas: 0 },
  });
  const ownerReferences = [
    {
      apiVersion: 'v1',
      kind: 'Revision',
      name: 'r',
      uid: 'u',
      controller: true,
    },
  ];
  const objects = [
    await world.add('Deployment', 'opted-in', zero()),
    await world.add('Deployment', 'parked', zero({ labels: {} })),
    await world.add('Deployment', 'owned', zero({ ownerReferences })),
    await world.add(
      'Deployment',
      'protected',
      zero({ namespace: 'kube-system' }),
    ),
    await world.add('Deployment', 'template', zero()),
  ];
  await world.sandbox.installKinds('argoproj.io/v1alpha1', 'Rollout');
  await world.add('Rollout', 'canary', {
    spec: { workloadRef: { kind: 'Deployment', name: 'template' } },
  });
  expect((await here('adopt')).out).toBe('0 changed, 0 left alone, 0 failed');
  expect(
    (
      await world.cli(
        'adopt',
        '--all',
        '--from',
        'terraform',
        '--replicas',
        '1',
      )
    ).out,
  ).toContain('parked: left alone: No label rule');
  await world.cli('wake', '--all');
  expect(
    (await Promise.all(objects.map(({ state }) => state()))).map(
      ({ replicas }) => replicas,
    ),
  ).toEqual([1, 0, 0, 0, 0]);
});
