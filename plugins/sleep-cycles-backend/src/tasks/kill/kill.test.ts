import {
  createBackendFeatureLoader,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import { createDeferred } from '@backstage/types';
import {
  ChangeFailedError,
  machineProvidersExtensionPoint,
} from 'backstage-plugin-sleep-cycles-node';
import { omit } from 'lodash';
import {
  changeMemory,
  clusterEntity,
  KILL_TIME,
  PAUSES,
  useNodes,
} from '../../__testUtils__/useNodes';
import { STUCK_LABEL } from 'sleep-cycles-sandbox';

// The real library would ask a metadata address for default credentials.
jest.mock('google-auth-library', () => ({
  GoogleAuth: class {
    constructor({ keyFile = 'the default credentials' }) {
      throw new Error(`asked for ${keyFile}`);
    }
  },
}));

const world = useNodes();
const HOUR = 3_600_000;
const LATER = '2036-01-01T00:00:00Z';
const start = (settings, more) => world.startTask('kill', settings, more);
const on = node => ({ 'kubernetes.io/hostname': node });
const setKillTime = (node, time = '2035-01-08T11:00:00Z') =>
  world.patchNode(node, { metadata: { annotations: { [KILL_TIME]: time } } });
const killTimeOf = async node =>
  (await world.node(node)).metadata.annotations?.[KILL_TIME];
const deleted = () => world.google.deleted.map(({ name }) => name);
const deletions = () =>
  world.google.requests.filter(request => request.startsWith('DELETE'));

/** The first `due` nodes are past their kill time, and the others far from it. */
async function pool(size, due = 1) {
  const nodes = await world.addNodes(size);
  await Promise.all(
    nodes.map((node, index) =>
      setKillTime(node, index < due ? undefined : LATER),
    ),
  );
  return nodes;
}

/** Lets Google and the clock move until a check holds. */
const expectInTime = (backend, check, step = '10s') =>
  backend.stepUntil(step, async () => {
    await world.google.advance();
    await check();
  });

const expectPoolNotRecovered = backend =>
  expectInTime(
    backend,
    async () =>
      expect(await backend.failures()).toEqual([
        expect.stringContaining('No Ready node has replaced it'),
      ]),
    '2m',
  );

async function blockedNode(settings, more) {
  const [node] = await pool(1);
  await world.addWorkloadOn('api', on(node));
  const removeBudget = await world.addBudget('keep-one', 'api');
  const backend = await start(settings, more);
  await world.expectBlocked(backend, 'kill');
  return { node, backend, removeBudget };
}

const deletionOf = async backend =>
  (await backend.get('/clusters/dev/history')).items.find(
    ({ action, outcome }) => action === 'delete-machine' && outcome === 'done',
  );

describe('a kill', () => {
  it('cordons, drains, deletes the machine, awaits that, and only then deletes the Node', async () => {
    const [node] = await pool(2);
    await world.addPod('bare', node, {
      spec: { volumes: [{ name: 'tmp', emptyDir: {} }] },
    });
    const { uid } = (await world.node(node)).metadata;
    const backend = await start();
    await backend.tickUntil(() => expect(deletions()).toHaveLength(1));
    await backend.tick();
    expect(await world.writes()).toEqual(['patch node-0', 'eviction bare']);

    await expectInTime(backend, async () =>
      expect((await world.node(node)).metadata.uid).not.toBe(uid),
    );
    await expectInTime(backend, async () =>
      expect(Date.parse(await killTimeOf(node))).toBeGreaterThan(
        backend.now + 11 * HOUR,
      ),
    );
    expect(await world.writes()).toEqual([
      'patch node-0',
      'eviction bare',
      'delete node-0',
      'patch node-0',
    ]);
    expect([deleted(), await backend.failures()]).toEqual([[node], []]);
  });

  it('waits for the replacement before the next, reports a pool that does not recover, and goes on when told', async () => {
    const [first, second] = await pool(3, 2);
    world.google.replacesMachines = false;
    const backend = await start();
    await expectPoolNotRecovered(backend);
    backend.travel('3h');
    await backend.skips({ name: second }, 'max-unavailable', 'kill');
    expect([deleted(), (await backend.task('kill')).problem]).toEqual([
      [first],
      expect.stringContaining(first),
    ]);

    await backend.request('POST', '/clusters/dev/tasks/kill/runs');
    await expectInTime(backend, () =>
      expect(deleted()).toEqual([first, second]),
    );
  });

  it('says that the next starts a step later, when a replacement has just made room', async () => {
    const [first, second] = await pool(3, 2);
    world.google.replacesMachines = false;
    const backend = await start();
    await expectInTime(backend, async () =>
      expect(await world.nodes()).toHaveLength(2),
    );
    await backend.tick();
    await world.google.addNode(first);
    expect((await backend.plan('kill')).skips).toContainEqual(
      expect.objectContaining({
        target: expect.objectContaining({ name: second }),
        message: 'It is due, and there is room for it from the next step on.',
      }),
    );
  });

  it('counts nodes that are down for any reason against maxUnavailable', async () => {
    const [first, second, third, sick] = await pool(4, 3);
    await world.admin.patch(`/api/v1/nodes/${sick}/status`, {
      status: { conditions: [{ type: 'Ready', status: 'False' }] },
    });
    const backend = await start({ maxUnavailable: 3 });
    await backend.skips({ name: third }, 'max-unavailable', 'kill');
    expect(await world.cordoned()).toEqual([first, second]);
  });

  it('looks up only the machine that is next, past one whose node cannot be drained', async () => {
    const nodes = await pool(4, 4);
    await world.addPod('kept', nodes[0], {
      metadata: { labels: { 'sleep-cycles/exclude': 'true' } },
    });
    const backend = await start({ dryRun: true });
    await backend.skips({ name: nodes[3] }, 'max-unavailable', 'kill');
    world.google.requests.length = 0;
    const { actions } = await backend.plan('kill');
    expect(actions[0].target.name).toBe(nodes[1]);
    expect(
      nodes.filter(node =>
        world.google.requests.some(request => request.includes(node)),
      ),
    ).toEqual([nodes[1]]);
  });

  it('looks up a node that is down already, past one that has to wait for it', async () => {
    const [first, second, sick] = await pool(3, 3);
    await world.admin.patch(`/api/v1/nodes/${sick}/status`, {
      status: { conditions: [{ type: 'Ready', status: 'False' }] },
    });
    const backend = await start({ dryRun: true, maxUnavailable: 2 });
    await backend.skips({ name: second }, 'max-unavailable', 'kill');
    const { actions } = await backend.plan('kill');
    expect(
      actions
        .filter(({ type }) => type === 'cordon')
        .map(({ target }) => target.name),
    ).toEqual([first, sick]);
  });

  it('lists the pods of a node that is being drained after it has looked up the next machine', async () => {
    const [first, second] = await pool(3, 1);
    await world.addWorkloadOn('api', on(first));
    await world.addBudget('keep-one', 'api');
    let lookUpsAtLastList;
    const backend = await start(
      { maxUnavailable: 2 },
      await world.throughProxy(async exchange => {
        if (exchange.url.search.includes(first))
          lookUpsAtLastList = world.google.requests.length;
        exchange.relay(await exchange.ask());
      }),
    );
    await world.expectBlocked(backend, 'kill');
    await setKillTime(second);
    world.google.requests.length = 0;
    await backend.plan('kill');
    expect(world.google.requests).toContainEqual(
      expect.stringContaining(second),
    );
    expect(lookUpsAtLastList).toBe(world.google.requests.length);
  });

  it('with several at once, takes one replacement for one kill', async () => {
    const nodes = await pool(5, 4);
    world.google.replacesMachines = false;
    const backend = await start({ maxUnavailable: 2 });
    await expectInTime(backend, async () =>
      expect(await world.nodes()).toHaveLength(3),
    );
    await world.google.addNode(nodes[0]);
    await backend.tickUntil(async () =>
      expect(await world.cordoned()).toContain(nodes[2]),
    );
    await backend.skips({ name: nodes[3] }, 'max-unavailable', 'kill');
    expect(await world.cordoned()).toEqual([nodes[2]]);
  });

  it('checks the hours again at kill time', async () => {
    const [node] = await pool(1);
    const backend = await start(
      { blockedHours: ['7:00 - 19:00,'] },
      { config: { timezone: 'Asia/Tokyo' } },
    );
    await backend.skips({ name: node }, 'blocked-hours', 'kill');
    expect(await world.writes()).toEqual([]);
    backend.travel('2035-01-08T19:00:00Z');
    await expectInTime(backend, () => expect(deleted()).toEqual([node]));
  });

  it('is called off when the allowed hours end during its drain', async () => {
    const { backend } = await blockedNode({ allowedHours: ['11:00 - 12:06'] });
    backend.travel('7m');
    await backend.tickUntil(async () =>
      expect(await world.cordoned()).toEqual([]),
    );
    expect(deletions()).toEqual([]);
  });

  it('goes ahead after drainTimeout, and says which budget it overran', async () => {
    const { node, backend } = await blockedNode();
    const startedAt = backend.now;
    await expectInTime(backend, () => expect(deleted()).toEqual([node]));
    expect(backend.now - startedAt).toBeGreaterThanOrEqual(HOUR / 12);
    expect((await deletionOf(backend)).message).toContain('keep-one');
  });

  it('with onTimeout: retry, lifts the cordon and tries again later', async () => {
    const { node, backend } = await blockedNode({
      onTimeout: 'retry',
      drainTimeout: '30s',
    });
    await expectInTime(backend, async () =>
      expect(await world.cordoned()).toEqual([]),
    );
    await backend.skips({ name: node }, 'retry-later', 'kill');
    expect([await world.cordoned(), await backend.failures()]).toEqual([
      [],
      [expect.stringContaining('keep-one')],
    ]);
    expect(
      (await backend.get('/clusters/dev/tasks/kill/plan?run=requested'))
        .actions,
    ).toContainEqual(expect.objectContaining({ type: 'cordon' }));
    backend.travel('15m');
    await backend.tickUntil(async () =>
      expect(await world.cordoned()).toEqual([node]),
    );
    expect(deletions()).toEqual([]);
  });

  it('of a younger node goes ahead of an older one that can never be drained, although that is due again each time', async () => {
    const [oldest, younger] = await pool(2);
    await setKillTime(younger, '2035-01-08T13:00:00Z');
    await world.addWorkloadOn('api', on(oldest));
    await world.addBudget('keep-one', 'api');
    const backend = await start({ onTimeout: 'retry', drainTimeout: '30s' });
    await backend.tickUntil(async () =>
      expect(await world.cordoned()).toEqual([oldest]),
    );
    await backend.stepUntil('10s', async () =>
      expect(await backend.failures()).toHaveLength(1),
    );
    await backend.skips({ name: oldest }, 'retry-later', 'kill');

    // The next pass finds both due, and the wait for the retry over.
    backend.travel('2h');
    await expectInTime(
      backend,
      () => expect(deleted()).toEqual([younger]),
      '1s',
    );
    expect(await backend.failures()).toHaveLength(1);
  });

  it.each([
    ['its time is moved', node => setKillTime(node, '2035-01-09T00:00:00Z')],
    [
      'the task is disabled',
      (_, backend) =>
        backend.restart({ config: { tasks: { kill: { enabled: false } } } }),
    ],
    [
      'a pod that is excluded arrives',
      node =>
        world.addPod('pinned', node, {
          metadata: { labels: { 'sleep-cycles/exclude': 'true' } },
        }),
    ],
    [
      'it leaves the selector',
      (_, backend) =>
        backend.restart({
          config: { tasks: { kill: { nodeSelector: 'pool=another' } } },
        }),
    ],
    [
      'someone lifts the cordon',
      node => world.sandbox.kubectl(['uncordon', node]),
    ],
  ])('is called off when %s', async (_, change) => {
    const { node, backend } = await blockedNode();
    await change(node, backend);
    backend.travel('5m');
    await backend.tick();
    await backend.tick();
    expect([await world.cordoned(), deletions()]).toEqual([[], []]);
  });

  it('never follows an eviction that was refused', async () => {
    const [node] = await pool(1);
    await world.addPod('bare', node);
    const backend = await start();
    await backend.get('/clusters/dev');
    const role = await world.admin.get(
      '/apis/rbac.authorization.k8s.io/v1/clusterroles/sleep-cycles-nodes',
    );
    const setRules = rules =>
      world.admin.patch(
        '/apis/rbac.authorization.k8s.io/v1/clusterroles/sleep-cycles-nodes',
        { rules },
      );
    await setRules(
      role.rules.filter(
        ({ resources }) => !resources.includes('pods/eviction'),
      ),
    );
    try {
      await backend.stepUntil('1m', async () =>
        expect(await backend.failures()).toContainEqual(
          expect.stringContaining('pods/eviction'),
        ),
      );
      backend.travel('1h');
      await backend.tickUntil(async () =>
        expect((await backend.task('kill')).problem).toContain(
          'create pods/eviction',
        ),
      );
      expect([
        await world.cordoned(),
        await world.podsOn(node),
        deletions(),
      ]).toEqual([[], ['bare'], []]);
    } finally {
      await setRules(role.rules);
    }
  });

  it('with podRemoval: delete, ignores budgets', async () => {
    const [node] = await pool(1);
    await world.addWorkloadOn('api', on(node));
    await world.addBudget('keep-one', 'api');
    await world.sandbox.kubectl(
      'create clusterrole pod-deleter --verb=delete --resource=pods'.split(' '),
    );
    await world.sandbox.kubectl(
      'create clusterrolebinding pod-deleter --clusterrole=pod-deleter --serviceaccount=sleep-cycles:sleep-cycles'.split(
        ' ',
      ),
    );
    const backend = await start({ podRemoval: 'delete' });
    await backend.tickUntil(() => expect(deletions()).toHaveLength(1));
    expect(await world.writes()).toEqual([
      'patch node-0',
      expect.stringMatching(/^delete api-/),
    ]);
  });

  it.each([
    ['evicts a replacement that a lagging scheduler binds to the node', 3],
    ['leaves a replacement that names the node', 2],
  ])('%s', async (_, evictions) => {
    const [node] = await pool(1);
    const pods = `/api/v1/namespaces/${world.namespace}/pods`;
    const addReplica = async name => {
      const metadata = { name, generateName: 'web-' };
      if (evictions === 2) return world.addPod(name, node, { metadata });
      await world.admin.post(pods, {
        metadata,
        spec: {
          schedulerName: 'lagging',
          containers: [{ name: 'main', image: 'app' }],
        },
      });
      return world.admin.post(`${pods}/${name}/binding`, {
        metadata: { name },
        target: { name: node },
      });
    };
    await addReplica('web-1');
    await world.addPod('slow', node, {
      metadata: { labels: { [STUCK_LABEL]: 'true' } },
    });
    const backend = await start();
    await backend.tickUntil(async () => {
      expect(await world.evictions()).toHaveLength(2);
      expect(await world.podsOn(node)).toEqual(['slow']);
    });
    await addReplica('web-2');
    await world.admin.delete(`${pods}/slow`, { gracePeriodSeconds: 0 });

    await backend.tickUntil(async () =>
      expect(await deletionOf(backend)).toMatchObject({ reason: 'drained' }),
    );
    expect(await world.evictions()).toHaveLength(evictions);
  });

  it('evicts a pod that tolerates the cordon once, and names its replacement', async () => {
    const [node] = await pool(1);
    await world.addTolerantWorkloadOn('agent', node);
    await world.addPod('critical', node, {
      metadata: { labels: { [STUCK_LABEL]: 'true' } },
      spec: { priorityClassName: 'system-cluster-critical' },
    });
    const backend = await start();
    await backend.tickUntil(async () => {
      expect(await world.evictions()).toContain('eviction critical');
      expect((await backend.plan('kill')).skips).toMatchObject([
        { reason: 'replacement' },
      ]);
    });
    await world.admin.delete(
      `/api/v1/namespaces/${world.namespace}/pods/critical`,
      { gracePeriodSeconds: 0 },
    );

    await backend.tickUntil(async () =>
      expect(await deletionOf(backend)).toMatchObject({
        reason: 'drained',
        message: expect.stringMatching(/not evicted again: pod \S+\/agent-/),
      }),
    );
    expect(await world.evictions()).toHaveLength(2);
  });

  it('that is suspended reads as deleting only while Google is at it', async () => {
    const { backend, removeBudget } = await blockedNode();
    const suspension = '/clusters/dev/tasks/kill/suspension';
    const shown = async () => (await backend.plan('kill')).nodes[0];
    await backend.request('PUT', suspension);
    await removeBudget();
    backend.travel('1h');
    expect(await shown()).toMatchObject({
      state: 'cordoned',
      drain: { podsLeft: 1, blockers: [] },
    });

    await backend.request('DELETE', suspension);
    await backend.tickUntil(async () =>
      expect((await shown()).state).toBe('deleting'),
    );
    await backend.request('PUT', suspension);
    expect((await shown()).state).toBe('deleting');
    await world.google.advance();
    expect((await shown()).state).toBe('cordoned');
  });

  it('in a dry run is only recorded', async () => {
    await pool(2);
    const backend = await start({ dryRun: true });
    await backend.tick();
    expect((await backend.plan('kill')).actions).toMatchObject([
      { type: 'cordon', dryRun: true },
      { type: 'delete-machine', dryRun: true },
    ]);
    expect([await world.writes(), deletions()]).toEqual([[], []]);
  });
});

const unavailable = [503, { error: { message: 'Try again' } }];

describe("a kill's timeout", () => {
  const expectDrainedFirst = async (backend, node) => {
    await expectInTime(backend, () => expect(deleted()).toEqual([node]), '1s');
    expect(await world.podsOn(node)).toEqual([]);
    expect(await deletionOf(backend)).toMatchObject({ reason: 'drained' });
  };

  it.each(PAUSES)('does not count time %s', async (_, pause) => {
    const { node, backend, removeBudget } = await blockedNode();
    backend.travel('6s');
    await pause(backend, 'kill');
    for (let step = 0; step < 3; step++) {
      await backend.tick();
      backend.travel('5s');
    }
    expect(deletions()).toEqual([]);

    await pause(backend, 'kill', removeBudget);
    await expectDrainedFirst(backend, node);
  });

  it('leaves 30 more seconds to a pod that was evicted just before it', async () => {
    const [node] = await pool(1);
    await world.addWorkloadOn('api', on(node), {
      spec: { template: { metadata: { labels: { [STUCK_LABEL]: 'true' } } } },
    });
    const removeBudget = await world.addBudget('keep-one', 'api');
    const backend = await start({ drainTimeout: '60s' });
    await world.expectBlocked(backend, 'kill');
    for (let step = 0; step < 11; step++) {
      if (step === 10) await removeBudget();
      backend.travel('5s');
      await backend.tick();
    }
    const evictedAt = backend.now;
    await backend.stepUntil('5s', () => expect(deletions()).toHaveLength(1));
    expect(backend.now - evictedAt).toBeGreaterThanOrEqual(30_000);
  });

  it('rests on no refusal from before it', async () => {
    const { node, backend, removeBudget } = await blockedNode({
      drainTimeout: '10s',
    });
    await removeBudget();
    backend.travel('10s');
    await backend.tickUntil(() => expect(deletions()).toHaveLength(1));
    await expectDrainedFirst(backend, node);
  });

  it('is judged again when a pause comes before Google has taken the deletion', async () => {
    world.google.intercept = request =>
      request.startsWith('DELETE') ? unavailable : undefined;
    const { node, backend, removeBudget } = await blockedNode({
      drainTimeout: '10s',
    });
    await expectInTime(backend, () => expect(deletions()).not.toEqual([]));
    const [[, suspend]] = PAUSES;
    await suspend(backend, 'kill', async () => {
      await removeBudget();
      world.google.intercept = undefined;
    });
    await backend.tickUntil(async () =>
      expect(await deletionOf(backend)).toBeDefined(),
    );
    await expectDrainedFirst(backend, node);
    expect(await backend.failures()).toEqual([
      expect.stringContaining('Try again'),
    ]);
  });

  it('comes on time on a cluster whose lists are slow', async () => {
    const [node] = await pool(1);
    await world.addWorkloadOn('api', on(node));
    await world.addBudget('keep-one', 'api');
    const backend = await world.startSlowTask('kill');
    const startedAt = backend.now;
    await expectInTime(backend, () => expect(deleted()).toEqual([node]), '5s');
    const { at, reason } = await deletionOf(backend);
    const minutes = (Date.parse(at) - startedAt) / 60_000;
    expect(reason).toBe('timeout');
    expect(minutes).toBeGreaterThan(5);
    expect(minutes).toBeLessThan(10);
  });

  it('starts anew for a kill that is stored with no account of its time', async () => {
    const { node, backend, removeBudget } = await blockedNode();
    await changeMemory(
      backend,
      'kill',
      ({ kills }) => delete kills[node].drain,
    );
    await removeBudget();
    backend.travel('1h');
    await expectDrainedFirst(backend, node);
  });
});

describe('a deletion', () => {
  const refuseDeletions = () =>
    (world.google.intercept = request =>
      request.startsWith('DELETE') ? unavailable : undefined);

  const endHours = backend => backend.travel('25s');
  const listsPods = ({ url }, node) => url.search.includes(node);
  const readsNode = ({ method, url }, node) =>
    method === 'GET' && url.pathname.endsWith(`/nodes/${node}`);

  it.each([
    ['the hours end while the pods are being listed', endHours, listsPods],
    ['the hours end during the last look at the Node', endHours, readsNode],
    [
      'its kill time is moved while the pods are being listed',
      (_, node) => setKillTime(node, LATER),
      listsPods,
    ],
  ])('is not sent if %s', async (_, change, isTheMoment) => {
    const [node] = await pool(2);
    const started = createDeferred();
    let hasChanged = false;
    const proxied = await world.throughProxy(async exchange => {
      if (
        !hasChanged &&
        isTheMoment(exchange, node) &&
        (await world.cordoned()).length
      ) {
        hasChanged = true;
        await change(await started, node);
      }
      exchange.relay(await exchange.ask());
    });
    const backend = await start(
      { allowedHours: '11:00 - 12:01', drainTimeout: '10s' },
      { ...proxied, at: '2035-01-08T12:00:45Z' },
    );
    started.resolve(backend);
    await backend.tickUntil(async () =>
      expect([hasChanged, await world.cordoned()]).toEqual([true, []]),
    );
    expect(deletions()).toEqual([]);
  });

  it('is not sent again while an annotation is broken', async () => {
    await pool(2);
    refuseDeletions();
    const backend = await start(
      {},
      { entities: [clusterEntity({ 'kill-allowed-hours': '11:00 - 13:00' })] },
    );
    await backend.tickUntil(() => expect(deletions()).toHaveLength(1));
    backend.entities = [clusterEntity({ 'kill-allowed-hours': 'noon' })];
    await backend.runJob('refresh-policy');
    expect((await backend.plan('kill')).skips).toContainEqual(
      expect.objectContaining({ reason: 'broken-annotation' }),
    );
    await backend.stepUntil('10s', async () =>
      expect(await world.cordoned()).toEqual([]),
    );
    expect(deletions()).toHaveLength(1);
  });

  it('with no clear answer keeps its node counting as down for a while, although the kill is called off', async () => {
    const [first, second] = await pool(3, 2);
    refuseDeletions();
    const backend = await start();
    await backend.tickUntil(() => expect(deletions()).toHaveLength(1));
    await setKillTime(first, LATER);
    for (const step of ['5s', '1m', '50s']) {
      backend.travel(step);
      await backend.tick();
      expect(await world.cordoned()).toEqual([first]);
    }
    await backend.stepUntil('5s', async () =>
      expect(await world.cordoned()).toEqual([second]),
    );
  });

  it('does not follow evictions that were only throttled, and blames no budget for them', async () => {
    const [node] = await pool(2);
    await world.addWorkloadOn('api', on(node));
    await world.addBudget('keep-one', 'api');
    const proxied = await world.throughProxy(
      async ({ ask, refuse, relay, url }) =>
        url.pathname.endsWith('/eviction') ? refuse(429) : relay(await ask()),
    );
    const backend = await start({ drainTimeout: '30s' }, proxied);
    await expectInTime(backend, async () =>
      expect(await backend.failures()).toContainEqual(
        expect.stringMatching(
          /not drained.*not removed: The proxy answers 429/,
        ),
      ),
    );
    expect(deletions()).toEqual([]);
  });
});

describe('kills at once', () => {
  beforeEach(() => (world.google.replacesMachines = false));

  it('keep their pace while another waits for its replacement', async () => {
    const [, second] = await pool(4);
    await world.addPod('slow', second, {
      metadata: { labels: { [STUCK_LABEL]: 'true' } },
    });
    const backend = await start({ maxUnavailable: 2, drainTimeout: '2m' });
    await expectPoolNotRecovered(backend);
    await setKillTime(second);
    await backend.stepUntil('10s', async () =>
      expect(await world.cordoned()).toContain(second),
    );
    const cordonedAt = backend.now;
    await backend.stepUntil('10s', () => expect(deletions()).toHaveLength(2));
    expect(backend.now - cordonedAt).toBeLessThan(HOUR / 12);
  });
});

describe('an installation of the first release', () => {
  it.each([
    ['finishes', undefined, []],
    ['reports the failure of', 'Stuck', ['Its machine was not deleted: Stuck']],
  ])('%s a deletion that it stored under way', async (_, error, failures) => {
    const [node] = await pool(1);
    const { uid } = (await world.node(node)).metadata;
    world.google.nextOperationError = error;
    const backend = await start();
    await backend.tickUntil(async () =>
      expect((await backend.plan('kill')).nodes[0].state).toBe('deleting'),
    );
    await backend.stop();
    await changeMemory(backend, 'kill', ({ kills }) => {
      kills[node] = omit(kills[node], 'drain', 'deletion');
      expect(Object.keys(kills[node]).sort().join(' ')).toBe(
        'availableBefore bootId machineId operation phase providerID requestId since uid wasCordoned',
      );
      expect(kills[node].operation).toMatch(/^operation-\d+$/);
    });
    await backend.restart();
    await backend.tick();
    await expectInTime(backend, async () =>
      expect({
        isReplaced: (await world.node(node)).metadata.uid !== uid,
        failures: await backend.failures(),
      }).toEqual({
        isReplaced: !error,
        failures,
      }),
    );
    expect(deletions()).toHaveLength(1);
  });

  it('with no google or gke section, uses the default credentials', async () => {
    const backend = await world.startBackend({
      config: { tasks: { kill: { enabled: true } } },
    });
    await backend.tickUntil(async () =>
      expect((await backend.task('kill')).problem).toBe(
        'There is no working Google credential: asked for the default credentials',
      ),
    );
  });
});

describe("another module's machine provider, with no receipts", () => {
  async function startOnMetal(onDelete) {
    const name = `${world.namespace}-metal`;
    await world.sandbox.kubelet.addNode({
      name,
      labels: { metal: 'true' },
      providerID: 'metal://one',
    });
    await setKillTime(name);
    const metal = { machine: { id: 'one' }, deletions: [] };
    const create = () => ({
      handles: providerID => providerID.startsWith('metal://'),
      checkAccess: async () => {},
      get: async () => metal.machine,
      async delete(_, { machineId }) {
        metal.deletions.push(machineId);
        onDelete(metal.machine);
      },
    });
    const module = createBackendModule({
      pluginId: 'sleep-cycles',
      moduleId: 'metal',
      register: env =>
        env.registerInit({
          deps: { machines: machineProvidersExtensionPoint },
          init: async ({ machines }) =>
            machines.addProvider({ id: 'metal', create }),
        }),
    });
    const backend = await world.startBackend({
      // Given a bare module, the test backend would make up a second plugin for it.
      features: [createBackendFeatureLoader({ loader: () => [module] })],
      cluster: { providers: { metal: {} } },
      config: { tasks: { kill: { enabled: true, nodeSelector: 'metal' } } },
    });
    return { backend, metal };
  }

  it('needs no Google credential, is asked once, and has a slow deletion reported', async () => {
    const { backend, metal } = await startOnMetal(machine => {
      machine.isDeleting = true;
    });
    await backend.tickUntil(() => expect(metal.deletions).toEqual(['one']));
    await backend.stepUntil('10s', async () =>
      expect(await backend.failures()).toEqual([
        expect.stringContaining('not known to be gone'),
      ]),
    );
    expect(await world.nodes()).toHaveLength(1);

    metal.machine = undefined;
    await backend.stepUntil('10s', async () =>
      expect(await world.nodes()).toEqual([]),
    );
    expect(metal.deletions).toEqual(['one']);
  });

  it('ends the kill by a ChangeFailedError, and the cordon is lifted', async () => {
    const { backend, metal } = await startOnMetal(() => {
      throw new ChangeFailedError('It is protected');
    });
    await backend.stepUntil('1s', async () =>
      expect(await backend.failures()).toContain(
        'Its machine was not deleted: It is protected',
      ),
    );
    await backend.tickUntil(async () =>
      expect(await world.cordoned()).toEqual([]),
    );
    expect(metal.deletions).toEqual(['one']);
  });
});

describe('when Google fails', () => {
  it('a refused deletion ends the kill at once', async () => {
    await pool(1);
    world.google.intercept = request =>
      request.startsWith('DELETE')
        ? [400, { error: { message: 'It is protected' } }]
        : undefined;
    const backend = await start();
    await backend.tickUntil(async () =>
      expect([await backend.failures(), await world.cordoned()]).toEqual([
        expect.arrayContaining([
          expect.stringMatching(/not deleted: .*protected/),
        ]),
        [],
      ]),
    );
    expect(deletions()).toHaveLength(1);
  });

  it('an operation that ends in an error keeps the Node, and lifts the cordon', async () => {
    const [node] = await pool(1);
    world.google.nextOperationError = 'The disk is stuck';
    const backend = await start();
    await expectInTime(backend, async () =>
      expect(await backend.failures()).toEqual([
        expect.stringContaining('The disk is stuck'),
      ]),
    );
    expect([await world.cordoned(), deleted()]).toEqual([[], []]);
    await expectInTime(backend, () => expect(deleted()).toEqual([node]), '5m');
  });

  it('a retry never hits the replacement of the same name', async () => {
    const [node] = await pool(1);
    world.google.intercept = request =>
      request.startsWith('DELETE') ? unavailable : undefined;
    const backend = await start();
    await backend.tickUntil(() => expect(deletions()).toHaveLength(1));

    // The request went through after all, and the group has made a new machine.
    world.google.intercept = undefined;
    world.google.machines.set(node, { id: 'replacement', labels: {} });
    await backend.stepUntil('10s', async () =>
      expect(await world.nodes()).toEqual([]),
    );
    expect(deletions()).toHaveLength(1);
  });

  it('a new machine that takes over the Node gets no cordon, and a kill time of its own', async () => {
    const [node] = await pool(1);
    const backend = await start();
    await backend.tickUntil(() => expect(deletions()).toHaveLength(1));
    await world.admin.patch(`/api/v1/nodes/${node}/status`, {
      status: { nodeInfo: { bootID: 'another' } },
    });

    await backend.stepUntil('10s', async () =>
      expect(Date.parse(await killTimeOf(node))).toBeGreaterThan(
        backend.now + 11 * HOUR,
      ),
    );
    expect([await world.cordoned(), deletions().length]).toEqual([[], 1]);
  });

  it.each([
    ['compute.instances.delete', ['delete']],
    ['compute.instances.list', ['delete', 'list']],
  ])(
    'a credential that lacks %s shows at the start, and no node is drained for nothing',
    async (named, lacking) => {
      await pool(1);
      for (const verb of lacking)
        world.google.permissions.delete(`compute.instances.${verb}`);
      const backend = await start();
      await backend.tick();
      expect([
        (await backend.task('kill')).problem,
        await world.writes(),
      ]).toEqual([expect.stringContaining(named), []]);
    },
  );

  it('a permission that is taken away after the start costs no drain either', async () => {
    const [node] = await pool(1, 0);
    const backend = await start();
    await backend.tick();
    world.google.permissions.delete('compute.instances.delete');
    await setKillTime(node);
    backend.travel('1m');
    await backend.skips({ name: node }, 'deletion-denied', 'kill');
    expect([
      (await backend.task('kill')).problem,
      await world.writes(),
    ]).toEqual([expect.stringContaining('compute.instances.delete'), []]);
  });

  it('a bad credential shows at the start, long before a kill is due, and is never repeated', async () => {
    await pool(1, 0);
    const backend = await start(
      {},
      { cluster: { google: { accessToken: 'expired-secret' } } },
    );
    await backend.tick();
    expect((await backend.task('kill')).problem).toContain('401');
    expect(JSON.stringify(await backend.get('/clusters'))).not.toContain(
      'expired-secret',
    );
  });
});

describe('kill times', () => {
  const justNow = () => ({ at: new Date().toISOString() });

  it('are honoured where they exist, and written where they are missing or unreadable', async () => {
    const [edited, broken, fresh] = await world.addNodes(3);
    await setKillTime(edited, '2040-01-01T10:00:00+01:00');
    await setKillTime(broken, '{"expiry": 1}');
    const backend = await start({}, justNow());
    await backend.tick();
    expect(await killTimeOf(edited)).toBe('2040-01-01T10:00:00+01:00');
    for (const node of [broken, fresh]) {
      expect(await killTimeOf(node)).toMatch(
        /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/,
      );
      expect(
        Math.abs(Date.parse(await killTimeOf(node)) - backend.now - 18 * HOUR),
      ).toBeLessThan(6.01 * HOUR);
    }
  });

  it('skip a node with no gce:// provider ID, and follow a selector for Spot nodes', async () => {
    const spot = { 'cloud.google.com/gke-spot': 'true' };
    const [preemptible] = await world.addNodes(1);
    await world.google.addNode(`${world.namespace}-spot`, spot);
    await world.sandbox.kubelet.addNode({
      name: `${world.namespace}-metal`,
      labels: spot,
    });
    const backend = await start(
      { nodeSelector: 'cloud.google.com/gke-spot=true' },
      justNow(),
    );
    await backend.skips(
      { name: `${world.namespace}-metal` },
      'unknown-cloud',
      'kill',
    );
    expect([await world.writes(), await killTimeOf(preemptible)]).toEqual([
      ['patch spot'],
      undefined,
    ]);
  });

  it("keep to the hours that the cluster's entity narrows, and wait while those allow nothing", async () => {
    const [node] = await world.addNodes(1);
    const backend = await start(
      { allowedHours: ['02:00 - 06:00'] },
      { entities: [clusterEntity({ 'kill-allowed-hours': '07:00 - 08:00' })] },
    );
    await backend.tick();
    expect((await backend.get('/clusters/dev')).problems).toMatchObject([
      { message: 'The hours leave no time for a kill' },
    ]);
    expect(await world.writes()).toEqual([]);

    backend.entities = [
      clusterEntity({ 'kill-blocked-hours': '22:00 - 05:00' }),
    ];
    await backend.tickUntil(async () =>
      expect(await killTimeOf(node)).toMatch(/^2035-01-09T05:/),
    );
  });
});
