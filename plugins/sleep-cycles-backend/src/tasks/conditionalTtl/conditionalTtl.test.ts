import { createDeferred } from '@backstage/types';
import { waitUpTo } from 'backstage-plugin-sleep-cycles-node/internal';
import { range } from 'lodash';
import { eventually } from 'sleep-cycles-sandbox';
import { component } from '../../__testUtils__/entities';
import { MONDAY_NOON } from '../../__testUtils__/TestBackend';
import { KEPT, suspend, target, useTtls } from '../../__testUtils__/useTtls';

const world = useTtls();
const FINALIZERS = ['target', 'release', 'cloud-event'].map(
  name => `cleaner.vtex.io/${name}-finalizer`,
);
const PREVIEW = { labelSelector: { matchLabels: { preview: 'yes' } } };
const labelled = { metadata: { labels: { preview: 'yes' } } };
const configMaps = () => world.names(world.path('configmaps'));
const justNow = () => ({ at: new Date().toISOString() });
const expectGone = (backend, step = '1s') =>
  backend.stepUntil(step, async () =>
    expect(await world.names(world.ttls())).toEqual([]),
  );
const expectReady = (backend, name, ready) =>
  backend.tickUntil(async () =>
    expect(await world.ready(name)).toMatchObject(ready),
  );

describe('a ConditionalTTL', () => {
  it('waits for its expiry and its conditions, then deletes its targets and sends its CloudEvent', async () => {
    const sink = await world.addSink();
    await world.addConfigMap('flag', { data: { done: 'no' } });
    await world.addConfigMap('app', {
      metadata: { labels: { 'backstage.io/kubernetes-id': 'app' } },
    });
    await Promise.all(
      Array.from({ length: 22 }, (_, index) =>
        world.addConfigMap(`part-${index}`, labelled),
      ),
    );
    const conditions = [
      'size(parts.items) == 22 && parts.kind == "ConfigMapList"',
      'flag.data.done == "yes"',
    ];
    const targets = [
      target('app', { name: 'app', kind: 'configmap', ...PREVIEW }),
      target('parts', PREVIEW),
      target('flag', { name: 'flag' }, { delete: false }),
    ];
    await world.addTtl('app', {
      targets,
      conditions,
      retry: { period: '10m' },
      cloudEventSink: `${sink.url}/hooks/app`,
    });
    const backend = await world.start(
      { allowedSinks: [`${sink.url}/hooks`] },
      { ...justNow(), entities: [component('app')] },
    );
    await expectReady(backend, 'app', {
      type: 'Ready',
      status: 'Unknown',
      reason: 'NotExpired',
      observedGeneration: 1,
    });
    expect((await backend.tab('app')).deletions).toMatchObject([
      { conditions: [{ isMet: true }, { isMet: false }] },
    ]);

    backend.travel('61m');
    await expectReady(backend, 'app', {
      status: 'True',
      reason: 'WaitingForConditions',
      message: 'Condition 1 is false',
    });
    await world.admin.patch(`${world.path('configmaps')}/flag`, {
      data: { done: 'yes' },
    });
    backend.travel('9m');
    await backend.tick();
    expect(await world.names(world.ttls())).toEqual(['app']);
    backend.travel('1m');
    await expectGone(backend, '0');

    expect(await configMaps()).toEqual(['flag']);
    expect(sink.received).toMatchObject([
      {
        headers: {
          'ce-specversion': '1.0',
          'ce-type': 'conditionalTTL.deleted',
          'ce-source': 'cleaner.vtex.io/finalizer',
          'content-type': 'application/json',
          'ce-time': `${new Date(backend.now).toISOString().slice(0, 19)}Z`,
        },
      },
    ]);
    const data = JSON.parse(sink.received[0].body);
    expect(data).toMatchObject({
      name: 'app',
      namespace: world.namespace,
      targets: [
        { name: 'app', state: { kind: 'ConfigMap' } },
        { state: { truncatedItemCount: 22 } },
        { delete: false },
      ],
    });
    expect(data.targets[1].state.items).toHaveLength(20);
    expect([...new Set(await world.events())]).toEqual([
      'EventDelivered',
      'TargetDeleted',
    ]);
    expect((await backend.history('app')).map(({ action }) => action)).toEqual([
      'send-event',
      'delete-targets',
      'expire',
    ]);
  });

  it('shows a lasting fault at once, long before its expiry', async () => {
    const faults = {
      ConditionCompileError: [{ conditions: ['nobody.spec == 1'] }],
      ConditionResultNotBoolean: [{ conditions: ['1 + 1'] }],
      ConditionEnvironmentError: [
        { targets: [target('my-app', PREVIEW)], conditions: ['true'] },
        {
          targets: [target('a', PREVIEW), target('a', PREVIEW)],
          conditions: ['true'],
        },
      ],
      InvalidDuration: [{ ttl: 'tomorrow' }],
      TargetResolveError: [
        { targets: [target('all', { labelSelector: {} })] },
        { targets: [target('pod', { kind: 'Pod', name: 'any' })] },
        { targets: [target('node', { kind: 'Node', name: 'node-1' })] },
        { cloudEventSink: 'http://127.0.0.1:1/hooks-of-others' },
        { cloudEventSink: 'http://127.0.0.1:1/hooks/../admin' },
        { cloudEventSink: 'http://127.0.0.1:1@127.0.0.1:2/hooks' },
      ],
    };
    const backend = await world.start(
      {
        allowedKinds: ['ConfigMap', 'Node'],
        allowedSinks: ['http://127.0.0.1:1/hooks'],
      },
      justNow(),
    );
    for (const [index, [reason, spec]] of Object.entries(faults)
      .flatMap(([name, specs]) => specs.map(one => [name, one]))
      .entries()) {
      await world.addTtl(`fault-${index}`, spec);
      await expectReady(backend, `fault-${index}`, { status: 'False', reason });
    }
  });

  it('deletes nothing on an error, on a name that leaves its collection, or after a deletion by hand', async () => {
    await world.addConfigMap('app');
    const targets = [target('app', { name: 'app' })];
    await world.addTtl('error', {
      targets,
      conditions: ['app.data.absent == 1'],
    });
    await world.addTtl('dots', { targets: [target('up', { name: '..' })] });
    await world.addTtl('cancelled', { targets, conditions: ['false'] });
    const backend = await world.start();
    await expectReady(backend, 'error', {
      status: 'False',
      reason: 'ConditionEvaluationError',
    });
    await expectReady(backend, 'dots', { reason: 'TargetResolveError' });
    await world.admin.delete(`${world.ttls()}/cancelled`);
    await backend.tick();
    expect([await world.names(world.ttls()), await configMaps()]).toEqual([
      ['dots', 'error'],
      ['app'],
    ]);
  });

  it('is not blocked by a target that is gone, unless a condition needs it to decide on others', async () => {
    await Promise.all(
      ['rest', 'guarded'].map(name => world.addConfigMap(name)),
    );
    const gone = target('gone', { name: 'gone' });
    await world.addTtl('unneeded', {
      targets: [gone, target('rest', { name: 'rest' })],
    });
    await world.addTtl('spent', {
      targets: [gone],
      conditions: ['gone.data.idle == "yes"'],
    });
    await world.addTtl('needed', {
      targets: [gone, target('guarded', { name: 'guarded' })],
      conditions: ['gone.data.idle == "yes"'],
    });
    const backend = await world.start();
    await backend.tickUntil(async () =>
      expect([await world.names(world.ttls()), await configMaps()]).toEqual([
        ['needed'],
        ['guarded'],
      ]),
    );
    expect((await world.ready('needed')).reason).toBe('TargetResolveError');
  });

  it('excuses no other condition because a target is gone', async () => {
    await world.addConfigMap('app', { data: { gone: 'no' } });
    const targets = [
      target('gone', { name: 'gone' }),
      target('app', { name: 'app' }, { delete: false }),
    ];
    await world.addTtl('failing', {
      targets,
      conditions: ['gone == null', 'app.status.gone == "gone"'],
    });
    await world.addTtl('false', {
      targets,
      conditions: ['gone.data.idle == "yes"', 'app.data.gone == "yes"'],
    });
    await world.addTtl('unapproved', {
      targets: [
        targets[0],
        target('approval', { name: 'approval' }, { delete: false }),
      ],
      conditions: ['gone.data.idle == "yes"', 'approval != null'],
    });
    const backend = await world.start();
    await expectReady(backend, 'unapproved', { reason: 'TargetResolveError' });
    await expectReady(backend, 'failing', {
      reason: 'ConditionEvaluationError',
    });
    await expectReady(backend, 'false', { reason: 'TargetResolveError' });
  });

  it('shows conditions who last wrote a target, and keeps that from the sink', async () => {
    const sink = await world.addSink();
    await world.addConfigMap('app', { data: { some: 'thing' } });
    await world.addTtl('app', {
      targets: [target('app', { name: 'app' })],
      conditions: [
        'app.metadata.managedFields.exists(f, timestamp(f.time) < time)',
      ],
      cloudEventSink: sink.url,
    });
    await expectGone(await world.start({ allowedSinks: [sink.url] }));
    expect(sink.received[0].body).toContain('thing');
    expect(sink.received[0].body).not.toContain('managedFields');
  });

  it('deletes only the very objects that it evaluated, and none that is excluded', async () => {
    await Promise.all(
      ['seen', 'replaced', 'spared'].map(name =>
        world.addConfigMap(name, labelled),
      ),
    );
    const { items } = await world.admin.get(
      `${world.path('configmaps')}?labelSelector=preview`,
    );
    const pins = {
      targets: [
        Object.fromEntries(
          items.map(({ metadata }) => [metadata.name, metadata.uid]),
        ),
      ],
    };
    await world.addTtl(
      'app',
      { targets: [target('parts', PREVIEW)] },
      {
        finalizers: FINALIZERS,
        annotations: { 'sleep-cycles/evaluated': JSON.stringify(pins) },
      },
    );
    await world.admin.delete(`${world.ttls()}/app`);
    await world.admin.delete(`${world.path('configmaps')}/replaced`);
    await Promise.all(
      ['replaced', 'late'].map(name => world.addConfigMap(name, labelled)),
    );
    await world.admin.patch(`${world.path('configmaps')}/spared`, {
      metadata: { annotations: { 'cleaner.vtex.io/exclude': 'true' } },
    });

    await expectGone(await world.start());
    expect(await configMaps()).toEqual(['late', 'replaced', 'spared']);
  });

  it('that cleaner-controller left half-finalized completes, and its copy of a Secret goes no further', async () => {
    const sink = await world.addSink();
    const seen = await world.addConfigMap('seen', labelled);
    await world.addConfigMap('late', labelled);
    await world.addTtl(
      'old',
      {
        targets: [target('parts', PREVIEW)],
        helm: { delete: true },
        cloudEventSink: sink.url,
      },
      { finalizers: FINALIZERS },
    );
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'db' },
      data: { password: 'aHVudGVyMg==' },
    };
    const targets = [
      { name: 'parts', state: { items: [seen] } },
      { name: 'db', state: secret },
    ];
    await world.admin.patch(`${world.ttls()}/old/status`, {
      status: { evaluationTime: MONDAY_NOON, targets },
    });
    await world.admin.delete(`${world.ttls()}/old`);

    await expectGone(await world.start({ allowedSinks: [sink.url] }));
    expect(await configMaps()).toEqual(['late']);
    expect(sink.received[0].body).toMatch(/"db"/);
    expect(sink.received[0].body).not.toContain('aHVudGVyMg');
  });

  it("never shows a Secret's data to CEL, the status, history or the sink", async () => {
    const sink = await world.addSink(response => response.writeHead(500).end());
    await world.sandbox.kubectl(
      ['apply', '-n', world.namespace, '-f', '-'],
      JSON.stringify({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: 'db' },
        stringData: { password: 'hunter2' },
      }),
    );
    await world.addTtl('app', {
      targets: [target('db', { kind: 'secret', name: 'db' })],
      conditions: ['!has(db.data) && db.type == "Opaque"'],
      cloudEventSink: sink.url,
    });
    const backend = await world.start({ allowedSinks: [sink.url] });
    await backend.tickUntil(() => expect(sink.received).not.toEqual([]));
    const everything = [
      sink.received,
      await world.admin.get(world.ttls()),
      await backend.get('/clusters/dev/history'),
      await backend.database('documents'),
    ];
    expect(JSON.stringify(everything)).not.toMatch(/hunter2|aHVudGVyMg/);
  });

  it('follows no redirect, and a dead sink blocks no other, nor itself for more than an hour', async () => {
    const elsewhere = await world.addSink();
    const sink = await world.addSink(response =>
      response.writeHead(307, { location: elsewhere.url }).end(),
    );
    await world.addTtl('dead', { cloudEventSink: sink.url });
    await world.addTtl('other', {});
    const backend = await world.start({ allowedSinks: [sink.url] });
    await backend.tickUntil(async () =>
      expect([await world.names(world.ttls()), sink.received.length]).toEqual([
        ['dead'],
        1,
      ]),
    );
    await expectGone(backend, '10m');
    expect(elsewhere.received).toEqual([]);
    expect(
      new Set(sink.received.map(({ headers }) => headers['ce-id'])).size,
    ).toBe(sink.received.length);
    expect((await backend.failures())[0]).toContain('Gave up after 1 hour');
  });

  it("with a dead sink does not hold up its namespace's deletion", async () => {
    const sink = await world.addSink(response => response.writeHead(503).end());
    await world.addTtl('dead', { cloudEventSink: sink.url });
    const backend = await world.start({ allowedSinks: [sink.url] });
    await backend.tickUntil(() => expect(sink.received).toHaveLength(1));
    await world.admin.delete(`/api/v1/namespaces/${world.namespace}`);
    await expectGone(backend, '0');
  });

  it('counts its targets against the cap, and in a dry run names them and writes nothing', async () => {
    await Promise.all(
      ['a', 'b', 'c', 'd'].map(name => world.addConfigMap(name)),
    );
    await world.addTtl('first', {
      targets: ['a', 'b'].map(name => target(name, { name })),
    });
    await world.addTtl('second', {
      targets: ['c', 'd'].map(name => target(name, { name })),
    });
    const backend = await world.start({ maxDeletionsPerHour: 3, dryRun: true });
    await backend.tick();
    await backend.tick();
    expect(
      (await backend.get('/clusters/dev/history')).items.map(
        ({ message }) => message.split('with it ')[1],
      ),
    ).toEqual(['ConfigMap c, ConfigMap d.', 'ConfigMap a, ConfigMap b.']);
    expect(await world.ready('first')).toBeUndefined();

    await backend.restart({
      config: { tasks: { conditionalTtl: { dryRun: false } } },
    });
    await backend.tickUntil(async () =>
      expect(await world.names(world.ttls())).toEqual(['second']),
    );
    await backend.skips(
      { namespace: world.namespace, name: 'second' },
      'deletion-cap',
      'conditionalTtl',
    );
    expect(await configMaps()).toEqual(['c', 'd']);
    await expectGone(backend, '20m');
  });

  it('that waits in a dry run is read again only every five minutes', async () => {
    await world.addConfigMap('a');
    await world.addTtl('first', { targets: [target('a', { name: 'a' })] });
    const backend = await world.start({ dryRun: true });
    await backend.tickUntil(async () =>
      expect((await backend.get('/clusters/dev/history')).items).toHaveLength(
        1,
      ),
    );
    const more = world.sandbox.followAudit();
    const readsAfter = async time => {
      backend.travel(time);
      await backend.tick();
      return (await more()).filter(({ requestURI }) =>
        requestURI.includes('/configmaps/a'),
      );
    };
    expect(await readsAfter('2m')).toEqual([]);
    expect(await readsAfter('4m')).toHaveLength(1);
  });

  it('among hundreds is checked and read less often, and still expires on time', async () => {
    await world.addConfigMap('a');
    const start = Date.now() + 3_600_000;
    await world.addTtl('first', {
      ttl: '80m',
      targets: [target('a', { name: 'a' })],
    });
    await Promise.all(
      range(299).map(index => world.addTtl(`other-${index}`, { ttl: '9h' })),
    );
    const backend = await world.start(
      {},
      { at: new Date(start).toISOString() },
    );
    await backend.stepUntil('1s', async () =>
      expect(
        (await world.admin.get(world.ttls())).items.filter(
          ({ status }) => !status,
        ),
      ).toEqual([]),
    );
    const more = world.sandbox.followAudit();
    const readsAt = async minutes => {
      backend.now = start + minutes * 60_000;
      await backend.tick();
      return (await more()).filter(({ requestURI }) =>
        requestURI.includes('/configmaps/a'),
      );
    };
    expect(await readsAt(8)).toEqual([]);

    await world.addTtl('new', { ttl: '9h' });
    backend.travel('5s');
    await backend.tick();
    expect(await world.ready('new')).toBeUndefined();
    await backend.stepUntil('1s', async () =>
      expect(await world.ready('new')).toBeDefined(),
    );

    await backend.tickUntil(async () =>
      expect(await readsAt(14)).toHaveLength(1),
    );
    backend.now = start + 20 * 60_000 + 10_000;
    await backend.tickUntil(async () => expect(await configMaps()).toEqual([]));
  });

  it('cannot get round the cap with finalizers added by hand, and one bad target does not spare the rest', async () => {
    await Promise.all(
      ['a', 'b', 'c'].map(name => world.addConfigMap(name, labelled)),
    );
    await world.addTtl(
      'forged',
      {
        targets: [
          target('pod', { kind: 'Pod', name: 'any' }),
          target('parts', PREVIEW),
        ],
      },
      { finalizers: FINALIZERS },
    );
    await world.admin.delete(`${world.ttls()}/forged`);
    const backend = await world.start({ maxDeletionsPerHour: 2 });
    await backend.skips(
      { namespace: world.namespace, name: 'forged' },
      'deletion-cap',
      'conditionalTtl',
    );
    expect(await configMaps()).toHaveLength(3);

    await backend.restart({
      config: { tasks: { conditionalTtl: { maxDeletionsPerHour: 9 } } },
    });
    await expectGone(backend);
    expect(await configMaps()).toEqual([]);
  });

  it('is judged again on live objects just before it goes', async () => {
    await world.addConfigMap('app', { data: { idle: 'yes' } });
    await world.addTtl('app', {
      targets: [target('app', { name: 'app' })],
      conditions: ['app.data.idle == "yes"'],
      retry: { period: '24h' },
    });
    const backend = await world.start({ dryRun: true });
    await backend.tick();
    await world.admin.patch(`${world.path('configmaps')}/app`, {
      data: { idle: 'no' },
    });
    await backend.restart({
      config: { tasks: { conditionalTtl: { dryRun: false } } },
    });
    await expectReady(backend, 'app', { reason: 'WaitingForConditions' });
    expect(await configMaps()).toEqual(['app']);
  });
});

describe('a kept ConditionalTTL', () => {
  it('keeps what is listed under it from another, which says so', async () => {
    await world.addConfigMap('own');
    await world.addConfigMap('shared', labelled);
    const labels = { 'backstage.io/kubernetes-id': 'app' };
    await world.addTtl(
      'kept',
      { targets: [target('parts', PREVIEW)] },
      { ...KEPT, labels },
    );
    await world.addTtl('expired', {
      targets: ['own', 'shared'].map(name => target(name, { name })),
    });
    const backend = await world.start({}, { entities: [component('app')] });
    await backend.tickUntil(async () =>
      expect(await world.names(world.ttls())).toEqual(['kept']),
    );
    expect(await configMaps()).toEqual(['shared']);
    expect((await backend.tab('app')).deletions).toMatchObject([
      { keptUntil: 'forever', takes: [{ name: 'shared' }] },
    ]);
    expect(
      (await backend.get('/clusters/dev/history')).items.at(-1).message,
    ).toMatch(/with it ConfigMap own\. It leaves .*: ConfigMap shared\./);
  });

  it('keeps it from a cleanup that had begun, but not once its keep has ended', async () => {
    const names = ['ended', 'kept'];
    for (const name of names) await world.addConfigMap(name, labelled);
    await world.addTtl(
      'begun',
      { targets: [target('parts', PREVIEW)] },
      { finalizers: FINALIZERS },
    );
    await world.admin.delete(`${world.ttls()}/begun`);
    for (const [name, until] of [
      ['ended', '2035-01-08T11:00:00Z'],
      ['kept', '2035-01-08T13:00:00Z'],
    ])
      await world.addTtl(
        name,
        { ttl: '36500d', targets: [target(name, { name })] },
        { annotations: { 'sleep-cycles/keep-until': until } },
      );
    await (
      await world.start()
    ).tickUntil(async () =>
      expect(await world.names(world.ttls())).toEqual(names),
    );
    expect([await configMaps(), await world.events()]).toEqual([
      ['kept'],
      ['TargetDeleted', 'TargetKept'],
    ]);
  });
});

describe('a target that a finalizer holds', () => {
  const HELD = { metadata: { finalizers: ['example.com/backup'] } };
  const letGo = () =>
    world.admin.patch(`${world.path('configmaps')}/held`, {
      metadata: { finalizers: null },
    });
  const actionsOf = async backend =>
    (await backend.get('/clusters/dev/history')).items.map(
      ({ action, outcome }) => `${action} ${outcome}`,
    );
  async function startWaiting(spec, settings) {
    await world.addConfigMap('held', HELD);
    const { metadata } = await world.addTtl('app', {
      targets: [target('held', { name: 'held' })],
      ...spec,
    });
    const backend = await world.start(settings);
    expect(
      (await backend.skips(metadata, 'waiting', 'conditionalTtl')).message,
    ).toBe('ConfigMap held is held by the finalizer example.com/backup.');
    return backend;
  }

  it('is reported as deleted only once it has gone', async () => {
    const sink = await world.addSink();
    const backend = await startWaiting(
      { cloudEventSink: sink.url },
      { allowedSinks: [sink.url] },
    );
    expect([
      await actionsOf(backend),
      await world.events(),
      sink.received,
    ]).toEqual([['expire done'], ['TargetDeleting'], []]);
    await letGo();
    await expectGone(backend, '0');
    expect([await actionsOf(backend), await world.events()]).toEqual([
      ['send-event done', 'delete-targets done', 'expire done'],
      ['EventDelivered', 'TargetDeleted', 'TargetDeleting'],
    ]);
  });

  it('is given up after an hour of waiting, in which a suspension does not count, and its finalizer is named', async () => {
    const backend = await startWaiting();
    await suspend(backend, 'conditionalTtl');
    backend.travel('3h');
    await suspend(backend, 'conditionalTtl', false);
    const resumedAt = backend.now;
    await expectGone(backend, '1m');
    expect(backend.now - resumedAt).toBeGreaterThanOrEqual(59 * 60_000);
    expect([await actionsOf(backend), await backend.failures()]).toEqual([
      ['delete-targets failed', 'resume done', 'suspend done', 'expire done'],
      [expect.stringMatching(/^Gave up after 1 hour.*example.com\/backup/)],
    ]);
  });

  it('counts against the cap, also in a cleanup that we did not begin', async () => {
    const backend = await world.start({ maxDeletionsPerHour: 1 });
    for (const [name, reason] of [
      ['first', 'waiting'],
      ['second', 'deletion-cap'],
    ]) {
      await world.addConfigMap(name, HELD);
      const { metadata } = await world.addTtl(
        name,
        { targets: [target(name, { name })] },
        { finalizers: FINALIZERS },
      );
      await world.admin.delete(`${world.ttls()}/${name}`);
      await backend.skips(metadata, reason, 'conditionalTtl');
    }
    expect(await world.events()).toEqual(['TargetDeleting']);
  });
});

it('a step that failed before the backend went down is tried again, and not given up', async () => {
  let status = 503;
  const sink = await world.addSink(response =>
    response.writeHead(status).end(),
  );
  await world.addTtl('app', { cloudEventSink: sink.url });
  const backend = await world.start({ allowedSinks: [sink.url] });
  await backend.tickUntil(() => expect(sink.received).toHaveLength(1));
  await backend.tick();
  backend.travel('3h');
  await backend.restart();
  await backend.tickUntil(() => expect(sink.received).toHaveLength(2));
  status = 204;
  await expectGone(backend);
  expect((await backend.get('/clusters/dev/history')).items[0]).toMatchObject({
    action: 'send-event',
    outcome: 'done',
  });
});

it('a ConditionalTTL whose list is slow delays no other, and goes once the answer comes', async () => {
  const answer = createDeferred();
  await world.addConfigMap('part', labelled);
  await world.addConfigMap('quick');
  const { metadata } = await world.addTtl('a-slow', {
    targets: [target('parts', PREVIEW)],
  });
  await world.addTtl('quick', {
    targets: [target('quick', { name: 'quick' })],
  });
  const backend = await world.start(
    {},
    await world.throughProxy(async ({ url, ask, relay }) => {
      if (url.searchParams.has('labelSelector')) await answer;
      relay(await ask());
    }),
  );
  await backend.skips(metadata, 'reading', 'conditionalTtl');
  await backend.tickUntil(async () =>
    expect(await world.names(world.ttls())).toEqual(['a-slow']),
  );
  answer.resolve();
  await expectGone(backend, '0');
  expect([await configMaps(), await backend.failures()]).toEqual([[], []]);
});

it('a ConditionalTTL whose deletion hangs delays no other', async () => {
  const answer = createDeferred();
  const add = async name => {
    await world.addConfigMap(name);
    await world.addTtl(name, { targets: [target(name, { name })] });
  };
  let isHanging = false;
  await add('slow');
  const backend = await world.start(
    {},
    await world.throughProxy(async ({ method, url, ask, relay }) => {
      if (method === 'DELETE' && url.pathname.endsWith('/configmaps/slow')) {
        isHanging = true;
        await answer;
      }
      relay(await ask());
    }),
  );
  // A tick waits for the write that hangs, and the request's own deadline must not pass meanwhile.
  const tickUntil = check =>
    eventually(() => waitUpTo(200, backend.tick()).then(check));
  await tickUntil(() => expect(isHanging).toBe(true));
  await add('quick');
  await tickUntil(async () => expect(await configMaps()).toEqual(['slow']));
  answer.resolve();
  await expectGone(backend, '0');
  expect([await configMaps(), await backend.failures()]).toEqual([[], []]);
});
