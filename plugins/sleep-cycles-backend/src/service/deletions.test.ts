import { resolvePackagePath } from '@backstage/backend-plugin-api';
import { eventually } from 'sleep-cycles-sandbox';
import { component } from '../__testUtils__/entities';
import { ADMIN, OWNER } from '../__testUtils__/TestBackend';
import { target, useTtls } from '../__testUtils__/useTtls';

const world = useTtls();
const DUE = '2035-01-09T00:00:00.000Z';
const KEEP = 'sleep-cycles/keep-until';
const labels = { 'backstage.io/kubernetes-id': 'app' };
const entities = [component('app')];
const services = () => world.path('services', '/apis/serving.knative.dev/v1');

beforeAll(async () => {
  await world.sandbox.installKnativeKinds();
  await world.sandbox.kubectl([
    'apply',
    '-f',
    resolvePackagePath(
      'backstage-plugin-sleep-cycles-backend',
      'manifests/rbac-idle-knative.yaml',
    ),
  ]);
});

const suspend = (backend, task, method = 'PUT') =>
  backend.request(method, `/clusters/dev/tasks/${task}/suspension`);
const reprieve = async (backend, id, body) =>
  (
    await backend.request(
      body ? 'PUT' : 'DELETE',
      `/entities/component/default/app/deletions/${id}/reprieve`,
      { body, as: OWNER },
    )
  ).status;
const preview = (backend, id) =>
  backend.get(`/entities/component/default/app/deletions/${id}/preview`);
const listed = async backend => (await backend.tab('app')).deletions;
const expectListed = (backend, deletions) =>
  eventually(async () =>
    expect(await listed(backend)).toMatchObject(deletions),
  );
const named = (...names) => names.map(name => ({ target: { name } }));

async function addService(name) {
  await world.admin.post(services(), {
    apiVersion: 'serving.knative.dev/v1',
    kind: 'Service',
    metadata: { name, labels },
    spec: {
      template: {
        metadata: { annotations: { 'autoscaling.knative.dev/min-scale': '0' } },
      },
    },
  });
  return world.addWorkload(name, {
    replicas: 0,
    labels: { 'serving.knative.dev/service': name },
  });
}

/** Each makes objects that are due twelve hours after the backend's clock starts. */
const TASKS = {
  idleKnative: { collection: services, add: addService },
  conditionalTtl: {
    collection: () => world.ttls(),
    async add(name) {
      const { metadata } = await world.addTtl(name, {}, { labels });
      const seconds =
        (Date.parse(DUE) - Date.parse(metadata.creationTimestamp)) / 1000;
      await world.admin.patch(`${world.ttls()}/${name}`, {
        spec: { ttl: `${seconds}s` },
      });
    },
  },
};

function start(task, more) {
  return world.startBackend({
    config: {
      tasks: { [task]: { enabled: true, namespaces: [world.namespace] } },
    },
    entities,
    ...more,
  });
}

async function startSuspended(task, count = 1) {
  const backend = await start(task);
  await backend.tickUntil(async () =>
    expect(await listed(backend)).toHaveLength(count),
  );
  await suspend(backend, task);
  return backend;
}

/** Waits for one deletion of each task. */
async function startBoth() {
  const settings = { enabled: true, namespaces: [world.namespace] };
  const backend = await world.startBackend({
    config: {
      tasks: {
        idleKnative: settings,
        conditionalTtl: {
          ...settings,
          allowedKinds: ['ConfigMap', 'Service.serving.knative.dev'],
        },
      },
    },
    entities,
  });
  await backend.tickUntil(async () =>
    expect(await listed(backend)).toHaveLength(2),
  );
  return backend;
}

describe.each(Object.keys(TASKS))('while %s is suspended', task => {
  const { add, collection } = TASKS[task];
  const annotate = (name, annotations) =>
    world.admin.patch(`${collection()}/${name}`, { metadata: { annotations } });

  it('every replica says that deletions are paused, and after Stop keeping shows what Resume then does', async () => {
    await add('pr-1');
    const backend = await start(task);
    await backend.tickUntil(async () =>
      expect(await listed(backend)).toHaveLength(1),
    );
    const [{ id, suspension }] = await listed(backend);
    expect(suspension).toBeUndefined();
    await reprieve(backend, id, { forever: true });
    await backend.tick();
    await suspend(backend, task);
    const other = await start(task, { database: backend.database });
    await expectListed(other, [
      { keptUntil: 'forever', suspension: { by: ADMIN } },
    ]);

    expect(await reprieve(backend, id)).toBe(204);
    const released = await listed(backend);
    expect(released).toMatchObject([{ dueAt: DUE, suspension: { by: ADMIN } }]);
    expect(JSON.stringify(released)).not.toMatch(/kept/i);
    await eventually(async () => expect(await listed(other)).toEqual(released));
    expect((await other.plan(task)).deletions).toEqual(released);

    backend.travel(DUE);
    await backend.tick();
    expect(await world.names(collection())).toEqual(['pr-1']);
    await suspend(backend, task, 'DELETE');
    await backend.tickUntil(async () =>
      expect(await world.names(collection())).toEqual([]),
    );
  });

  it('each press of Extend adds a day, also on two replicas at once', async () => {
    await add('pr-1');
    const backend = await startSuspended(task);
    const [{ id }] = await listed(backend);
    await reprieve(backend, id, { for: '1d' });
    await reprieve(backend, id, { for: '1d' });
    expect(await listed(backend)).toMatchObject([
      {
        dueAt: '2035-01-11T00:00:00.000Z',
        keptUntil: '2035-01-11T00:00:00.000Z',
      },
    ]);

    const other = await start(task, { database: backend.database });
    expect(
      await Promise.all(
        [backend, other].map(replica => reprieve(replica, id, { for: '1d' })),
      ),
    ).toEqual([204, 204]);
    await expectListed(other, [{ dueAt: '2035-01-13T00:00:00.000Z' }]);
  });

  it('a mark set by hand shows, and what is gone or excluded leaves the list', async () => {
    for (const name of ['excluded', 'gone', 'kept']) await add(name);
    const backend = await startSuspended(task, 3);
    await annotate('excluded', { 'sleep-cycles/exclude': 'true' });
    await annotate('kept', { [KEEP]: 'forever' });
    await world.admin.delete(`${collection()}/gone`);
    await expectListed(backend, [
      { target: { name: 'kept' }, keptUntil: 'forever' },
    ]);

    await world.patchNamespace({
      annotations: { 'sleep-cycles/exclude': 'true' },
    });
    await expectListed(backend, []);
  });

  it('a deletion that was stored without its unkept time still gets that back', async () => {
    await add('pr-1');
    await annotate('pr-1', { [KEEP]: 'forever' });
    const backend = await startSuspended(task);
    const row = () =>
      backend.database('documents').where({ key: `memory/dev/${task}` });
    const { body } = await row().first();
    const released = body.replace(/,"dueAtUnlessKept":\d+/, '');
    expect(released).not.toBe(body);
    await row().update({ body: released, revision: 'released' });

    await annotate('pr-1', { [KEEP]: null });
    await expectListed(backend, [{ dueAt: DUE }]);
  });
});

describe.each(Object.keys(TASKS))('a deletion by %s', task => {
  it('is announced also during a suspension, ahead of its end', async () => {
    await TASKS[task].add('pr-1');
    const backend = await startSuspended(task);
    await backend.request('PUT', `/clusters/dev/tasks/${task}/suspension`, {
      body: { until: '2035-01-15T08:00:00Z' },
    });
    backend.travel(DUE);
    await backend.runJob('report');
    expect(backend.notices).toEqual([]);
    backend.travel('2035-01-15T07:00:00Z');
    await backend.runJob('report');
    expect(backend.notices).toMatchObject([
      { description: expect.stringContaining('from Mon 15 Jan 08:00') },
    ]);
  });

  it('is announced during a suspension with no end', async () => {
    await TASKS[task].add('pr-1');
    const backend = await startSuspended(task);
    backend.travel(DUE);
    await backend.runJob('report');
    expect(backend.notices).toMatchObject([
      { description: expect.stringContaining('once its task is resumed') },
    ]);
  });

  it('stays listed after a pass that could not read the cluster', async () => {
    await TASKS[task].add('pr-1');
    const backend = await startSuspended(task);
    await suspend(backend, task, 'DELETE');
    const cutOff = await start(task, {
      database: backend.database,
      cluster: {
        auth: { type: 'kubeconfig', path: `${world.sandbox.folder}/missing` },
      },
      connects: false,
    });
    await cutOff.stepUntil('5s', async () =>
      expect((await cutOff.task(task)).problem).toContain('cannot be read'),
    );
    await suspend(backend, task);
    expect(await listed(backend)).toMatchObject(named('pr-1'));
  });
});

it("one task's suspension does not pause the other's deletions", async () => {
  await addService('pr-1');
  await world.addConfigMap('pr-2', { metadata: { labels } });
  await world.addTtl('pr-2', {
    ttl: '200000h',
    targets: [target('map', { name: 'pr-2' })],
  });
  const backend = await startBoth();
  await suspend(backend, 'idleKnative');
  expect(
    (await listed(backend)).map(({ task, suspension }) => [
      task,
      suspension?.by,
    ]),
  ).toEqual([
    ['idleKnative', ADMIN],
    ['conditionalTtl', undefined],
  ]);
});

it('a ConditionalTTL that owns a kept Service waits for that keep, and says so', async () => {
  const KEPT_UNTIL = '2035-01-12T00:00:00.000Z';
  await TASKS.conditionalTtl.add('owner');
  await addService('pr-1');
  const { apiVersion, kind, metadata } = await world.admin.get(
    `${world.ttls()}/owner`,
  );
  await world.admin.patch(`${services()}/pr-1`, {
    metadata: {
      annotations: { [KEEP]: KEPT_UNTIL },
      ownerReferences: [{ apiVersion, kind, name: 'owner', uid: metadata.uid }],
    },
  });
  const backend = await startBoth();
  backend.travel('2035-01-11T00:00:00Z');
  await backend.tick();
  expect(await listed(backend)).toContainEqual(
    expect.objectContaining({
      task: 'conditionalTtl',
      dueAt: KEPT_UNTIL,
      message: 'It is kept by Service pr-1.',
    }),
  );
  expect(await world.names(services())).toEqual(['pr-1']);

  backend.travel(KEPT_UNTIL);
  await backend.tickUntil(async () =>
    expect(await world.names(world.ttls())).toEqual([]),
  );
});

it('a Service follows the Keep of the ConditionalTTL that lists it while both tasks are suspended', async () => {
  await addService('pr-1');
  const reference = {
    apiVersion: 'serving.knative.dev/v1',
    kind: 'Service',
    name: 'pr-1',
  };
  await world.addTtl(
    'pr-1',
    { ttl: '200000h', targets: [target('service', reference)] },
    { labels },
  );
  const backend = await startBoth();
  await suspend(backend, 'idleKnative');
  await suspend(backend, 'conditionalTtl');
  const [, { id }] = await listed(backend);

  await reprieve(backend, id, { forever: true });
  await expectListed(backend, [
    {
      reason: 'kept',
      message: expect.stringContaining('kept by ConditionalTTL pr-1'),
    },
    { keptUntil: 'forever' },
  ]);
  await reprieve(backend, id);
  await expectListed(backend, [{ reason: 'idle', dueAt: DUE }, { id }]);
});

it('a Service that comes into use while the task is suspended leaves the list', async () => {
  await addService('idle');
  const deployment = await addService('used');
  const backend = await startSuspended('idleKnative', 2);
  await deployment.patch({ spec: { replicas: 1 } });
  await expectListed(backend, named('idle'));
});

it('a ConditionalTTL whose ttl changes while the task is suspended shows its new time', async () => {
  await TASKS.conditionalTtl.add('pr-1');
  const backend = await startSuspended('conditionalTtl');
  const { metadata } = await world.admin.patch(`${world.ttls()}/pr-1`, {
    spec: { ttl: '0s' },
  });
  await expectListed(backend, [
    {
      dueAt: new Date(metadata.creationTimestamp).toISOString(),
      message: `It expires at ${metadata.creationTimestamp}.`,
    },
  ]);
});

it('a replica that cannot read the cluster says that the list may be out of date', async () => {
  await TASKS.conditionalTtl.add('pr-1');
  const backend = await startSuspended('conditionalTtl');
  const cutOff = await start('conditionalTtl', {
    database: backend.database,
    cluster: {
      auth: { type: 'kubeconfig', path: `${world.sandbox.folder}/missing` },
    },
    connects: false,
  });
  const [deletion] = await listed(backend);
  expect(deletion.isStale).toBeUndefined();
  expect(await listed(cutOff)).toEqual([{ ...deletion, isStale: true }]);
});

it('a kept Service does not say that it will be deleted', async () => {
  await addService('pr-1');
  const backend = await startSuspended('idleKnative');
  const [{ id }] = await listed(backend);
  await reprieve(backend, id, { forever: true });
  await expectListed(backend, [
    { message: expect.stringMatching(/^If it were not kept, it would be/) },
  ]);
  expect(await preview(backend, id)).toEqual({
    isDue: false,
    dueAt: DUE,
    conditions: [],
  });
});

it('the preview of a kept ConditionalTTL evaluates its conditions afresh, and deletes nothing', async () => {
  const expression = 'flag.data.done == "yes"';
  await world.addConfigMap('flag', { data: { done: 'no' } });
  await world.addTtl(
    'pr-1',
    { targets: [target('flag', { name: 'flag' })], conditions: [expression] },
    { labels },
  );
  const backend = await world.start({}, { entities });
  await backend.tickUntil(async () =>
    expect(await listed(backend)).toMatchObject([
      {
        message: `It has expired, and waits for this condition to be true: ${expression}`,
      },
    ]),
  );
  const [{ id }] = await listed(backend);
  await reprieve(backend, id, { forever: true });
  await backend.tickUntil(async () =>
    expect(await listed(backend)).toMatchObject([{ reason: 'NotExpired' }]),
  );
  await world.admin.patch(`${world.path('configmaps')}/flag`, {
    data: { done: 'yes' },
  });

  expect(await preview(backend, id)).toMatchObject({
    isDue: true,
    conditions: [{ isMet: true }],
  });
  await backend.tick();
  expect(await listed(backend)).toMatchObject([
    {
      keptUntil: 'forever',
      conditions: [{ isMet: false }],
      evaluatedAt: '2035-01-08T12:00:00.000Z',
    },
  ]);
});
