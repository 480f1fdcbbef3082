import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { metricsServiceRef } from '@backstage/backend-plugin-api/alpha';
import { PrometheusExporter } from '@opentelemetry/exporter-prometheus';
import { MeterProvider } from '@opentelemetry/sdk-metrics';
import getPort from 'get-port';
import { BROKEN_IMAGE } from 'sleep-cycles-sandbox';
import { createMeter } from '../__testUtils__/createMeter';
import { component } from '../__testUtils__/entities';
import {
  MONDAY_NIGHT,
  OFFICE_HOURS,
  provide,
  TUESDAY_MORNING,
} from '../__testUtils__/TestBackend';
import {
  expectAsleep,
  expectAwake,
  useSandbox,
} from '../__testUtils__/useSandbox';
import { newRun, RunStore } from '../database/RunStore';
import { manifests } from '../__testUtils__/visits';

const world = useSandbox();

/** Has promtool check which of the shipped alerts fire if a real scrape stays as it is for 20 minutes. */
async function expectAlerts(backend, port, names, { isCutOff } = {}) {
  const scrape = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  const series = [...scrape.matchAll(/^(sleep_cycles\S+) (\S+)/gm)].map(
    ([, name, value]) => {
      let values = `${value}+0x20`;
      // promtool's clock begins at 0, and these two go with the clock.
      if (name.includes('last_success'))
        values = `${value - backend.now / 1000}+60x20`;
      if (name.includes('cache_age') && isCutOff) values = `${value}+60x20`;
      return { series: name, values };
    },
  );
  const expected = names.map(name => ({
    labels: `{alertname="SleepCycles${name}"}`,
    value: 1,
  }));
  const check = {
    expr: 'max by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: '20m',
    exp_samples: expected,
  };
  const file = join(world.sandbox.folder, 'alerts-test.json');
  writeFileSync(
    file,
    JSON.stringify({
      rule_files: ['alerts.yaml'],
      tests: [
        { interval: '1m', input_series: series, promql_expr_test: [check] },
      ],
    }),
  );
  const outcome = await world.sandbox
    .run('promtool', ['test', 'rules', file])
    .catch(error => error.stdout + error.stderr);
  expect(outcome).toContain('SUCCESS');
}

async function startExporter() {
  writeFileSync(
    join(world.sandbox.folder, 'alerts.yaml'),
    await manifests(world, '--alerts'),
  );
  const port = await getPort({ host: '127.0.0.1' });
  const provider = new MeterProvider({
    readers: [new PrometheusExporter({ host: '127.0.0.1', port })],
  });
  return { port, provider };
}

it.each([
  [true, ['Stalled']],
  [false, []],
])(
  'with no pass since the start, a sleep task with enabled: %s sets off %j',
  async (enabled, alerts) => {
    const { port, provider } = await startExporter();
    const backend = await world.startBackend({
      config: { tasks: { sleep: { enabled } } },
      features: [provide(metricsServiceRef, provider.getMeter('test'))],
    });
    try {
      await expectAlerts(backend, port, alerts);
    } finally {
      await provider.shutdown();
    }
  },
);

it('the shipped alerts fire for what they name, and not while all is well', async () => {
  const { port, provider } = await startExporter();
  const app = await world.addWorkload('app');
  const backend = await world.startBackend({
    entities: [component('app', OFFICE_HOURS)],
    at: MONDAY_NIGHT,
    features: [provide(metricsServiceRef, provider.getMeter('test'))],
  });
  try {
    await expectAsleep(backend, app);
    await backend.runJob('report');
    await expectAlerts(backend, port, []);

    await app.setImage(BROKEN_IMAGE);
    backend.travel(TUESDAY_MORNING);
    backend.travel('11m');
    await expectAlerts(backend, port, ['WakeOverdue', 'Stalled']);

    await backend.tickUntil(async () => expect(await app.replicas()).toBe(3));
    await backend.stepUntil('5m', async () =>
      expect((await backend.tab('app')).state).toBe('failed'),
    );
    await backend.tick();
    await backend.runJob('report');
    await expectAlerts(backend, port, ['WakeFailed']);

    await world.admin.delete(app.path);
    await backend.tickUntil(async () =>
      expect((await backend.tab('app')).workloads).toEqual([]),
    );
    await world.sandbox.plane.stopApiServer();
    await backend.tickUntil(async () =>
      expect((await backend.task('sleep')).problem).toContain('not current'),
    );
    backend.travel('20m');
    await backend.tick();
    await backend.runJob('report');
    await expectAlerts(
      backend,
      port,
      ['TaskFailing', 'ClusterUnreadable', 'Stalled'],
      { isCutOff: true },
    );
    await world.sandbox.plane.startApiServer();
  } finally {
    await provider.shutdown();
  }
});

it('a failed run counts as failing until the next one or, for a task with no cron, for an hour', async () => {
  const { meter, read } = createMeter();
  const on = { enabled: true, namespaces: [world.namespace] };
  const tasks = { terminatingPods: on, idleKnative: on };
  const backend = await world.startBackend({
    config: { tasks },
    at: MONDAY_NIGHT,
    features: [provide(metricsServiceRef, meter)],
  });
  const runs = new RunStore(backend.database);
  for (const task of Object.keys(tasks))
    await runs.add(
      { cluster: 'dev', task },
      newRun(Date.parse(MONDAY_NIGHT), 'failed'),
    );
  const failingAfter = async time => {
    backend.travel(time);
    await backend.runJob('report');
    return Promise.all(
      Object.keys(tasks).map(task => read('task.failing', { task })),
    );
  };
  expect(await failingAfter('59m')).toEqual([1, 1]);
  expect(await failingAfter('1m')).toEqual([1, 0]);
});

it('metrics count actions and sleepers, and show a wake that is overdue', async () => {
  const { meter, read } = createMeter();
  const gauges = async () => [
    await read('sleepers'),
    await read('overdue_wakes'),
  ];

  const app = await world.addWorkload('app');
  const backend = await world.startBackend({
    entities: [component('app', OFFICE_HOURS)],
    at: MONDAY_NIGHT,
    features: [provide(metricsServiceRef, meter)],
  });
  await expectAsleep(backend, app);
  expect(await gauges()).toEqual([1, 0]);
  expect(
    await read('actions', { task: 'sleep', action: 'sleep', outcome: 'done' }),
  ).toBe(1);
  expect(await read('pass.last_success', { task: 'sleep' })).toBe(
    Date.parse(MONDAY_NIGHT) / 1000,
  );
  expect(
    (await read('pass.duration', { task: 'sleep' })).count,
  ).toBeGreaterThan(0);

  backend.travel(TUESDAY_MORNING);
  backend.travel('11m');
  expect(await gauges()).toEqual([1, 1]);
  await expectAwake(backend, app);
  expect(await gauges()).toEqual([0, 0]);

  await world.sandbox.plane.stopApiServer();
  await backend.tickUntil(async () =>
    expect((await backend.task('sleep')).problem).toContain('not current'),
  );
  const [succeededAt, age] = [
    await read('pass.last_success', { task: 'sleep' }),
    await read('cache.age'),
  ];
  backend.travel('5m');
  await backend.tick();
  expect(await read('pass.last_success', { task: 'sleep' })).toBe(succeededAt);
  expect(await read('cache.age')).toBeGreaterThan(age);
  await world.sandbox.plane.startApiServer();
});
