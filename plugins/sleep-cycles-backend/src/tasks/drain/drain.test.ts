import { resolvePackagePath } from '@backstage/backend-plugin-api';
import { component, entity } from '../../__testUtils__/entities';
import {
  MONDAY_NOON,
  newDatabase,
  OFFICE_HOURS,
} from '../../__testUtils__/TestBackend';
import { expectAwake } from '../../__testUtils__/useSandbox';
import {
  changeMemory,
  clusterEntity,
  PAUSES,
  useNodes,
} from '../../__testUtils__/useNodes';
import { BROKEN_IMAGE, eventually, STUCK_LABEL } from 'sleep-cycles-sandbox';

const world = useNodes();
const DRAIN_TIME = '2035-01-08T20:30:00Z';
const start = (settings, more) =>
  world.startTask(
    'drain',
    { nodeSelectors: [`pool=${world.namespace}`], ...settings },
    { at: DRAIN_TIME, ...more },
  );
const on = node => ({ 'kubernetes.io/hostname': node });
const expectRun = (backend, status) =>
  backend.stepUntil('5s', async () =>
    expect((await backend.task('drain')).lastRun).toMatchObject({ status }),
  );
const expectCordoned = (backend, nodes) =>
  backend.tickUntil(async () => expect(await world.cordoned()).toEqual(nodes));
const lastRun = async backend => (await backend.task('drain')).lastRun;

async function blockedDrain(settings, more) {
  const [node] = await world.addNodes(1);
  await world.addWorkloadOn('api', on(node));
  const removeBudget = await world.addBudget('keep-one', 'api');
  const backend = await start({ cron: '30 20 * * *', ...settings }, more);
  await world.expectBlocked(backend, 'drain');
  return { node, backend, removeBudget };
}

describe('the drain', () => {
  it("runs on its cron in its zone, after that tick's sleep, and cordons every node before any pod goes", async () => {
    const [first, second] = await world.addNodes(2);
    const api = await world.addWorkloadOn('api', on(first));
    await Promise.all([
      world.addPod('bare-1', first),
      world.addPod('bare-2', second),
    ]);
    const entities = [component('api', { awake: '08:00-19:30' })];
    const backend = await start(
      { timezone: 'Europe/Rome' },
      { entities, at: '2035-01-08T19:29:00Z' },
    );
    await backend.tick();
    expect(await backend.task('drain')).toMatchObject({
      nextRun: '2035-01-08T19:30:00.000Z',
    });
    expect(await world.writes()).toEqual([]);

    backend.travel('1m');
    await expectRun(backend, 'succeeded');
    expect((await world.writes()).slice(0, 2).sort()).toEqual([
      'patch node-0',
      'patch node-1',
    ]);
    expect([
      await world.podsOn(first),
      await world.podsOn(second),
      await api.replicas(),
    ]).toEqual([[], [], 0]);
    expect(await world.cordoned()).toEqual([first, second]);
  });

  it("leaves DaemonSet and mirror pods, and takes critical pods, DNS and Backstage's own last", async () => {
    const [node] = await world.addNodes(1);
    const labels = { app: 'agent' };
    const template = {
      metadata: { labels },
      spec: { containers: [{ name: 'main', image: 'app' }] },
    };
    const daemonSets = `/apis/apps/v1/namespaces/${world.namespace}/daemonsets`;
    await world.admin.post(daemonSets, {
      metadata: { name: 'agent' },
      spec: { selector: { matchLabels: labels }, template },
    });
    await Promise.all([
      world.addPod('backstage', node),
      world.addPod('dns', node, {
        metadata: {
          namespace: 'kube-system',
          labels: { 'k8s-app': 'kube-dns' },
        },
      }),
      world.addPod('critical', node, {
        spec: { priorityClassName: 'system-cluster-critical' },
      }),
      world.addPod('ordinary', node),
      world.addPod('mirror', node, {
        metadata: { annotations: { 'kubernetes.io/config.mirror': 'x' } },
      }),
    ]);
    await eventually(async () =>
      expect(await world.podsOn(node)).toHaveLength(6),
    );
    await world.google.addNode('system', {});
    await world.admin.patch('/api/v1/nodes/system', {
      spec: { taints: [{ key: 'CriticalAddonsOnly', effect: 'NoSchedule' }] },
    });
    process.env.POD_NAME = 'backstage';
    const backend = await start({}, { at: MONDAY_NOON }).finally(
      () => delete process.env.POD_NAME,
    );
    await backend.skips({ name: node }, 'runs-backstage', 'drain');
    await world.google.addNode('refuge', {});
    backend.travel(DRAIN_TIME);

    await expectRun(backend, 'succeeded');
    expect(await world.writes()).toEqual([
      'patch node-0',
      'eviction ordinary',
      'eviction critical',
      'eviction dns',
      'eviction backstage',
    ]);
    expect(await world.podsOn(node)).toEqual([
      expect.stringMatching(/^agent-/),
      'mirror',
    ]);
    await world.admin.delete(daemonSets);
  });

  it('refuses, before any cordon, the nodes that it cannot or must not drain, and drains the rest', async () => {
    const nodes = await world.addNodes(8);
    await Promise.all([
      world.addPod('scratch', nodes[0], {
        spec: { volumes: [{ name: 'tmp', emptyDir: {} }] },
      }),
      world.addPod('pinned', nodes[1], {
        metadata: { annotations: { 'sleep-cycles/exclude': 'true' } },
      }),
      world.patchNode(nodes[2], {
        metadata: { labels: { 'sleep-cycles/exclude': 'true' } },
      }),
      world.addWorkloadOn('open', on(nodes[3])),
      world.addWorkloadOn('held', on(nodes[4])),
      world.addWorkloadOn('doubled', on(nodes[5])),
      world.patchNode(nodes[6], { spec: { unschedulable: true } }),
    ]);
    await world.addBudget('one', 'doubled');
    await world.addBudget('two', 'doubled');
    const backend = await start(
      {},
      {
        at: MONDAY_NOON,
        entities: [
          component('open', { awake: '08:00-23:00' }),
          component('held', OFFICE_HOURS),
        ],
      },
    );
    await backend.override('held', { state: 'awake', for: '12h' });
    backend.travel(DRAIN_TIME);

    await expectRun(backend, 'succeeded');
    expect(
      (await backend.plan('drain')).skips.map(({ reason }) => reason),
    ).toEqual([
      'empty-dir',
      'excluded-pod',
      'excluded',
      'workload-awake',
      'workload-awake',
      'two-budgets',
      'cordoned',
    ]);
    expect(await world.writes()).toEqual(['patch node-7']);
  });

  it('spares what stays up because the sleep task is suspended', async () => {
    const [node] = await world.addNodes(1);
    await world.addWorkloadOn('api', on(node));
    const backend = await start(
      {},
      { at: MONDAY_NOON, entities: [component('api', OFFICE_HOURS)] },
    );
    await backend.request('PUT', '/clusters/dev/tasks/sleep/suspension');
    backend.travel(DRAIN_TIME);
    await expectRun(backend, 'skipped');
    expect((await backend.task('drain')).lastRun.message).toContain(
      'the sleep task is suspended',
    );
    expect(await world.writes()).toEqual([]);
  });

  it('tells the owner again of a budget that blocks it the next night', async () => {
    const [node] = await world.addNodes(1);
    await world.addWorkloadOn('api', on(node));
    await world.addBudget('keep-one', 'api');
    const backend = await start(
      { cron: '30 20 * * *', timeout: '30s' },
      { entities: [component('api')] },
    );
    for (const [nights, day] of ['08', '09'].entries()) {
      backend.travel(`2035-01-${day}T20:30:00Z`);
      await world.expectBlocked(backend, 'drain');
      await expectRun(backend, 'failed');
      for (let hour = 0; hour < 23; hour++) {
        await backend.runJob('report');
        backend.travel('1h');
      }
      expect(backend.notices).toHaveLength(nights + 1);
    }
  });

  it('takes a pod with an emptyDir when told to', async () => {
    const [node] = await world.addNodes(1);
    await world.addPod('scratch', node, {
      spec: { volumes: [{ name: 'tmp', emptyDir: {} }] },
    });
    await expectRun(await start({ deleteEmptyDirData: true }), 'succeeded');
    expect(await world.podsOn(node)).toEqual([]);
  });

  it('waits for a budget, across a restart, and catches a pod that arrives late', async () => {
    const [node] = await world.addNodes(1);
    await world.addWorkloadOn('api', on(node));
    const removeBudget = await world.addBudget('keep-one', 'api');
    const backend = await start();
    await backend.tickUntil(async () =>
      expect((await backend.plan('drain')).nodes).toMatchObject([
        {
          state: 'draining',
          drain: {
            podsLeft: 1,
            blockers: [expect.stringContaining('keep-one')],
          },
        },
      ]),
    );
    expect((await backend.plan('drain')).actions).toMatchObject([
      {
        type: 'evict',
        warning: expect.stringContaining('keep-one allows no eviction'),
      },
    ]);

    await backend.restart();
    await world.addPod('late', node);
    await removeBudget();
    await expectRun(backend, 'succeeded');
    expect(await world.podsOn(node)).toEqual([]);
  });

  it('on a timeout names the pod, the budget and the entity, lifts that cordon, and blocks no later run', async () => {
    const [blocked, stuck, fine] = await world.addNodes(3);
    await world.addWorkloadOn('api', on(blocked));
    await world.addBudget('keep-one', 'api');
    await world.addPod('slow', stuck, {
      metadata: { labels: { [STUCK_LABEL]: 'true' } },
    });
    const backend = await start(
      { timeout: '30s' },
      { entities: [component('api')] },
    );
    await expectCordoned(backend, [blocked, stuck, fine]);

    await expectRun(backend, 'failed');
    expect(await world.cordoned()).toEqual([fine]);
    expect((await backend.failures()).sort()).toEqual([
      expect.stringMatching(
        /pod test-\d+\/api-.* of component api is held by the disruption budget keep-one/,
      ),
      expect.stringContaining('slow is still terminating'),
    ]);
    const { items } = await backend.get(
      '/clusters/dev/history?task=drain&outcome=failed',
    );
    expect(items).toMatchObject([{ reason: 'timeout' }, { reason: 'timeout' }]);
    expect((await backend.task('drain')).failures).toEqual(items);
    await backend.runJob('report');
    expect(backend.notices).toMatchObject([
      {
        to: ['group:default/team'],
        description: expect.stringContaining('keep-one'),
      },
    ]);
    backend.travel('2035-01-08T21:30:00Z');
    await expectCordoned(backend, [blocked, stuck, fine]);
  });

  it('evicts a pod that tolerates the cordon once, goes on to the critical pods, and says what stays', async () => {
    const [node] = await world.addNodes(1);
    await world.addTolerantWorkloadOn('agent', node);
    await world.addPod('critical', node, {
      metadata: { labels: { [STUCK_LABEL]: 'true' } },
      spec: { priorityClassName: 'system-cluster-critical' },
    });
    const backend = await start();
    await backend.tickUntil(async () => {
      expect(await world.evictions()).toContain('eviction critical');
      expect((await backend.plan('drain')).skips).toMatchObject([
        { reason: 'replacement', target: { kind: 'Pod' } },
      ]);
    });
    await world.admin.delete(
      `/api/v1/namespaces/${world.namespace}/pods/critical`,
      { gracePeriodSeconds: 0 },
    );

    await expectRun(backend, 'succeeded');
    const [replacement] = await world.podsOn(node);
    expect(await world.evictions()).toEqual([
      expect.stringMatching(/^eviction agent-/),
      'eviction critical',
    ]);
    expect((await lastRun(backend)).message).toContain(
      `not evicted again: pod ${world.namespace}/${replacement}`,
    );
  });

  it('of many nodes lists their pods together, and leaves those of other nodes', async () => {
    const nodes = await world.addNodes(22);
    await world.patchNode(nodes[0], {
      metadata: { labels: { pool: 'other' } },
    });
    await world.addPod('stays', nodes[0]);
    await world.addPod('goes', nodes[1]);
    const more = world.sandbox.followAudit();
    const backend = await start({ dryRun: true });
    await backend.tickUntil(async () => {
      const { actions } = await backend.plan('drain');
      expect(
        actions.filter(({ target }) => target.kind === 'Pod'),
      ).toMatchObject([{ target: { name: 'goes' } }]);
    });
    expect(
      (await more()).filter(({ requestURI }) => /nodeName/.test(requestURI)),
    ).toEqual([]);
  });

  it('evicts a Pending pod, however many budgets cover it', async () => {
    const [node] = await world.addNodes(1);
    const labels = { app: 'starting' };
    for (const name of ['one', 'two'])
      await world.admin.post(
        `/apis/policy/v1/namespaces/${world.namespace}/poddisruptionbudgets`,
        {
          metadata: { name },
          spec: { minAvailable: 1, selector: { matchLabels: labels } },
        },
      );
    await world.admin.post(`/api/v1/namespaces/${world.namespace}/pods`, {
      metadata: { name: 'starting', labels },
      spec: {
        nodeName: node,
        containers: [{ name: 'main', image: BROKEN_IMAGE }],
      },
    });
    await expectRun(await start(), 'succeeded');
    expect(await world.podsOn(node)).toEqual([]);
  });

  it('holds the entity whose id matches a pod to account, and not one with a broad selector', async () => {
    const broad = entity(
      'component:all',
      {
        'backstage.io/kubernetes-label-selector': 'backstage.io/kubernetes-id',
      },
      { owner: 'group:others' },
    );
    const { backend } = await blockedDrain(
      { timeout: '10s' },
      { entities: [broad, component('api')] },
    );
    await expectRun(backend, 'failed');
    await backend.runJob('report');
    expect(await backend.history('api')).toMatchObject([
      { reason: 'timeout', message: expect.stringContaining('component api') },
    ]);
    expect(await backend.history('all')).toEqual([]);
    expect(backend.notices.map(({ to }) => to)).toEqual([
      ['group:default/team'],
    ]);
  });

  it('in a dry run records everything and writes nothing', async () => {
    const [node] = await world.addNodes(1);
    await world.addPod('bare', node);
    const backend = await start({ dryRun: true });
    await expectRun(backend, 'succeeded');
    const { items } = await backend.get('/clusters/dev/history');
    expect(items.map(({ action, outcome }) => `${action} ${outcome}`)).toEqual([
      'evict dry-run',
      'cordon dry-run',
    ]);
    expect(await world.writes()).toEqual([]);
  });

  it('runs a slot once, records one that is over an hour late as missed, and runs on request', async () => {
    const [node] = await world.addNodes(1);
    const backend = await start({ cron: '30 20 * * *' });
    await expectRun(backend, 'succeeded');
    await world.sandbox.kubectl(['uncordon', node]);
    await backend.restart();
    await backend.tick();
    backend.travel('2035-01-09T21:31:00Z');
    await expectRun(backend, 'missed');
    expect(await world.cordoned()).toEqual([]);

    await backend.request('POST', '/clusters/dev/tasks/drain/runs');
    await expectCordoned(backend, [node]);
  });

  it("spares the node of an excluded CronJob's pod, also while CronJobs cannot be read", async () => {
    const [node] = await world.addNodes(1);
    await world.sandbox.kubectl([
      'apply',
      '-f',
      resolvePackagePath(
        'backstage-plugin-sleep-cycles-backend',
        'manifests/rbac-more-kinds.yaml',
      ),
    ]);
    const batch = `/apis/batch/v1/namespaces/${world.namespace}`;
    const spec = {
      template: {
        spec: {
          nodeSelector: on(node),
          restartPolicy: 'Never',
          containers: [{ name: 'main', image: 'app:1' }],
        },
      },
    };
    await world.admin.post(`${batch}/cronjobs`, {
      metadata: {
        name: 'backup',
        annotations: { 'sleep-cycles/exclude': 'true' },
      },
      spec: { schedule: '0 0 1 1 *', suspend: true, jobTemplate: { spec } },
    });
    // Named as its controller would, which makes one only by the real clock.
    await world.admin.post(`${batch}/jobs`, {
      metadata: { name: `backup-${Math.floor(Date.now() / 60_000)}` },
      spec,
    });
    await eventually(async () =>
      expect(await world.podsOn(node)).toHaveLength(1),
    );
    let isAway = true;
    const proxied = await world.throughProxy(async exchange =>
      isAway && exchange.url.pathname.endsWith('/cronjobs')
        ? exchange.refuse(500)
        : exchange.relay(await exchange.ask()),
    );
    try {
      const backend = await start({}, proxied);
      await backend.tickUntil(async () =>
        expect((await backend.task('drain')).problem).toContain('CronJob'),
      );
      isAway = false;
      await backend.skips({ name: node }, 'excluded-pod', 'drain');
      await expectRun(backend, 'skipped');
      expect(await world.writes()).toEqual([]);
    } finally {
      await world.admin.delete(`${batch}/jobs`);
    }
  });

  it('skips a slot that falls in a suspension, and says so beforehand', async () => {
    await world.addNodes(1);
    const backend = await start({ cron: '30 20 * * *' }, { at: MONDAY_NOON });
    await backend.request('PUT', '/clusters/dev/tasks/drain/suspension', {
      body: { from: '2035-01-08T20:00:00Z', for: '1h' },
    });
    expect((await backend.task('drain')).nextRun).toBe(
      '2035-01-09T20:30:00.000Z',
    );
    for (const time of ['20:31', '21:01', '23:00']) {
      backend.travel(`2035-01-08T${time}:00Z`);
      await backend.tick();
      expect(await lastRun(backend)).toMatchObject({
        status: 'skipped',
        message: expect.stringContaining('suspended'),
      });
    }
    expect(await world.writes()).toEqual([]);
  });
});

describe("a drain's timeout", () => {
  it.each(PAUSES)('does not count time %s', async (_, pause) => {
    const { node, backend, removeBudget } = await blockedDrain();
    backend.travel('6s');
    await pause(backend, 'drain');
    for (let step = 0; step < 3; step++) {
      await backend.tick();
      backend.travel('5s');
    }
    expect(await lastRun(backend)).toMatchObject({ status: 'running' });

    await pause(backend, 'drain', removeBudget);
    await expectRun(backend, 'succeeded');
    expect([await world.podsOn(node), await backend.failures()]).toEqual([
      [],
      [],
    ]);
  });

  it('does not count time in which the task is held up, and names what held it', async () => {
    const { backend } = await blockedDrain({ timeout: '30s' });
    backend.entities = [clusterEntity({ 'drain-nodes': 'spare in (' })];
    await expectRun(backend, 'failed');
    expect([await backend.failures(), await world.cordoned()]).toEqual([
      [expect.stringContaining('"spare in ("')],
      [],
    ]);
  });

  it('comes on time on a cluster whose lists are slow', async () => {
    const [node] = await world.addNodes(1);
    await world.addWorkloadOn('api', on(node));
    await world.addBudget('keep-one', 'api');
    const backend = await world.startSlowTask(
      'drain',
      { nodeSelectors: [`pool=${world.namespace}`] },
      { at: DRAIN_TIME },
    );
    await expectRun(backend, 'failed');
    const { finishedAt, message } = await lastRun(backend);
    const minutes = (Date.parse(finishedAt) - Date.parse(DRAIN_TIME)) / 60_000;
    expect(minutes).toBeGreaterThan(10);
    expect(minutes).toBeLessThan(15);
    expect(message).toContain('keep-one');
  });

  it('starts anew for a run that is stored with no account of its time', async () => {
    const { node, backend, removeBudget } = await blockedDrain();
    await changeMemory(backend, 'drain', ({ run }) => {
      delete run.drains;
      delete run.results;
    });
    await removeBudget();
    backend.travel('1h');
    await expectRun(backend, 'succeeded');
    expect(await world.podsOn(node)).toEqual([]);
  });
});

describe('a run reads', () => {
  it('stopped when someone lifts its cordon with pods left', async () => {
    const { node, backend } = await blockedDrain();
    await world.sandbox.kubectl(['uncordon', node]);
    await expectRun(backend, 'stopped');
    expect((await lastRun(backend)).message).toBe(
      `Drained 0 of 1 node. ${node}: Someone lifted or took over its cordon before it was empty.`,
    );
  });

  it.each([
    ['a wake', undefined],
    ['a booked wake', '2035-01-08T20:31:00Z'],
  ])('stopped when %s cuts it short', async (_, from) => {
    const [node] = await world.addNodes(1);
    const web = await world.addWorkloadOn('web', on(node));
    await world.addWorkloadOn('api', on(node));
    await world.addBudget('keep-one', 'api');
    const backend = await start(
      {},
      { entities: [component('web', OFFICE_HOURS)] },
    );
    await world.expectBlocked(backend, 'drain');
    await backend.override('web', { state: 'awake', for: '1h', from });
    if (from) backend.travel(from);
    await expectAwake(backend, web);
    await expectRun(backend, 'stopped');
    expect((await lastRun(backend)).message).toContain('about to wake');
  });

  it('skipped when it leaves every node alone', async () => {
    const [node] = await world.addNodes(1);
    await world.sandbox.kubectl(['cordon', node]);
    const backend = await start();
    await expectRun(backend, 'skipped');
    expect((await lastRun(backend)).message).toContain(
      `${node}: Someone else has cordoned it`,
    );
  });

  it("failed after the morning's uncordon, as it did in the night", async () => {
    await world.google.addNode(`${world.namespace}-spare`, {
      pool: world.namespace,
    });
    const { backend } = await blockedDrain({ timeout: '10s' });
    await expectRun(backend, 'failed');
    const night = await lastRun(backend);
    expect(night.message).toMatch(/^Drained 1 of 2 nodes\..*keep-one/);

    backend.travel('13h');
    await expectCordoned(backend, []);
    await backend.tick();
    expect(await lastRun(backend)).toEqual(night);
  });
});

describe("the cluster's entity", () => {
  it('gives the cron where configuration has none, and can only narrow the nodes', async () => {
    const nodes = await world.addNodes(3);
    await world.patchNode(nodes[0], { metadata: { labels: { spare: 'yes' } } });
    await world.patchNode(nodes[1], {
      metadata: { labels: { spare: 'yes', pool: 'other' } },
    });
    const backend = await start(
      {},
      {
        at: MONDAY_NOON,
        entities: [
          clusterEntity({ 'drain-cron': '0 12 * * *', 'drain-nodes': 'spare' }),
        ],
      },
    );
    await expectRun(backend, 'succeeded');
    expect(await world.cordoned()).toEqual([nodes[0]]);
  });

  it('holds the drain back while an annotation is broken, and cannot switch it on', async () => {
    await world.addNodes(1);
    const backend = await start(
      {},
      { entities: [clusterEntity({ 'drain-nodes': 'spare in (' })] },
    );
    await backend.tick();
    expect(await backend.task('drain')).toMatchObject({
      problem: expect.stringContaining('"spare in ("'),
      lastRun: { status: 'pending' },
    });

    backend.entities = [clusterEntity({ 'drain-cron': '* * * * *' })];
    await backend.restart({ config: { tasks: { drain: { enabled: false } } } });
    await backend.tick();
    expect(await world.writes()).toEqual([]);
  });
});

describe('our cordons, and only ours, are lifted', () => {
  it.each([
    ['after cordonFor', backend => backend.travel('13h')],
    [
      'when the clock is set back by hours',
      backend =>
        backend.travel(new Date(backend.now - 13 * 3_600_000).toISOString()),
    ],
    [
      'when the task is disabled',
      backend =>
        backend.restart({ config: { tasks: { drain: { enabled: false } } } }),
    ],
    [
      'when it is disabled and the database is lost',
      backend =>
        backend.restart({
          config: { tasks: { drain: { enabled: false } } },
          database: newDatabase(),
        }),
    ],
  ])('%s', async (_, change) => {
    const [ours, theirs, takenOver] = await world.addNodes(3);
    await world.sandbox.kubectl(['cordon', theirs]);
    const backend = await start();
    await expectRun(backend, 'succeeded');
    await world.sandbox.kubectl(['uncordon', takenOver]);
    await world.sandbox.kubectl(['cordon', takenOver]);

    await change(backend);
    await expectCordoned(backend, [theirs, takenOver]);
    for (const node of [ours, takenOver])
      expect(
        (await world.node(node)).metadata.annotations?.[
          'sleep-cycles/cordoned'
        ],
      ).toBeUndefined();
  });

  it('before a wake, also while the drain is suspended', async () => {
    const [node] = await world.addNodes(1);
    const api = await world.addWorkloadOn('api', on(node));
    const backend = await start(
      {},
      { entities: [component('api', OFFICE_HOURS)] },
    );
    await expectRun(backend, 'succeeded');
    await backend.request('PUT', '/clusters/dev/tasks/drain/suspension');
    const before = (await world.sandbox.auditedRequests()).length;

    await backend.override('api', { state: 'awake', for: '1h' });
    await expectAwake(backend, api);
    const patches = (await world.sandbox.auditedRequests())
      .slice(before)
      .filter(({ verb }) => verb === 'patch');
    expect(patches.map(({ objectRef }) => objectRef.resource)).toEqual([
      'nodes',
      'deployments',
    ]);
  });

  it.each([
    [
      'while another replica has the ticks',
      backend =>
        backend
          .database('documents')
          .where({ key: 'ticks/dev' })
          .update({ revision: `another's at ${backend.now}` }),
      () => {},
    ],
    ['after a restart', () => {}, backend => backend.restart()],
  ])(
    'after a wake whose first try failed, also %s',
    async (_, beforeTick, afterFailure) => {
      const [node] = await world.addNodes(1);
      const api = await world.addWorkloadOn('api', on(node));
      let refusesNodes = false;
      const proxied = await world.throughProxy(async exchange =>
        refusesNodes && exchange.url.pathname.includes('/nodes')
          ? exchange.refuse(500)
          : exchange.relay(await exchange.ask()),
      );
      const backend = await start(
        {},
        { entities: [component('api', OFFICE_HOURS)], ...proxied },
      );
      await expectRun(backend, 'succeeded');
      refusesNodes = true;
      await backend.override('api', { state: 'awake', for: '4h' });
      await eventually(async () => expect(await api.replicas()).toBe(1));
      expect(await world.cordoned()).toEqual([node]);
      await afterFailure(backend);

      refusesNodes = false;
      await eventually(async () => {
        backend.travel('30s');
        await beforeTick(backend);
        await backend.tick();
        expect(await world.cordoned()).toEqual([]);
      });
    },
  );
});

it('nothing is stranded by a change of instance: a cordon from before it is lifted', async () => {
  const [node] = await world.addNodes(1);
  const backend = await start({ cron: '30 20 * * *' });
  await expectCordoned(backend, [node]);
  await expectRun(backend, 'succeeded');
  await backend.restart({
    config: { instance: 'renamed', tasks: { drain: { enabled: false } } },
  });
  await expectCordoned(backend, []);
});

it.each(['GET', 'PATCH'])(
  'a drain that is off, and is refused a %s of nodes, says that its cordons are left',
  async method => {
    const [node] = await world.addNodes(1);
    let isRefused = false;
    const proxied = await world.throughProxy(async exchange =>
      isRefused &&
      exchange.method === method &&
      exchange.url.pathname.includes('/nodes')
        ? exchange.refuse(403)
        : exchange.relay(await exchange.ask()),
    );
    const backend = await start({ cron: '30 20 * * *' }, proxied);
    await expectCordoned(backend, [node]);
    await expectRun(backend, 'succeeded');
    const warnings = async () =>
      (await backend.get('/clusters/dev')).warnings.filter(text =>
        text.includes('drain'),
      );

    await backend.stop();
    isRefused = true;
    await backend.restart({ config: { tasks: { drain: { enabled: false } } } });
    await backend.tick();
    expect(await warnings()).toEqual([
      expect.stringContaining('has not lifted its cordons'),
    ]);

    isRefused = false;
    await backend.stepUntil('1m', async () =>
      expect(await warnings()).toEqual([]),
    );
    expect(await world.cordoned()).toEqual([]);
  },
);
