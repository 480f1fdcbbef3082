import { useSandbox } from '../../../__testUtils__/useSandbox';
import { KubeConfig } from '@kubernetes/client-node';
import {
  changeWorkload,
  ClusterClient,
  Connection,
  KINDS,
  KubernetesWriter,
  readKubeconfig,
  StaleError,
  toWorkload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { eventually, kubeconfigFor } from 'sleep-cycles-sandbox';
import { addHangingWebhook } from '../../../__testUtils__/addHangingWebhook';
import { WatchCache } from '../../../clusters/WatchCache';
import { GateWriter } from '../../../gate/GateWriter';

const STRATEGIC = 'application/strategic-merge-patch+json';
const GUARDED = 'application/json-patch+json';

const world = useSandbox();
let client;

function connect() {
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromString(
    kubeconfigFor({ ...world.sandbox.plane, token: world.token }),
  );
  return new ClusterClient(new Connection(async () => kubeConfig));
}

beforeAll(() => {
  client = connect();
});
afterAll(() => client.close());

/** A watch that has caught up with the API server, and then hears no more. */
async function watchedNow(type) {
  const cache = new WatchCache(type, raw => toWorkload(type, raw));
  const own = connect();
  void cache.run(own, console);
  await cache.tried;
  own.close();
  return { workloads: { [type.kind]: cache }, refresh() {} };
}

/** Plans a sleep now, to be applied later. That gives the sorts of patch that were sent. */
async function plannedSleep(api, watch, replicas = 0) {
  const type = KINDS[api.kind];
  const workload = toWorkload(type, await api.read());
  const atPlan = await watchedNow(type);
  return async () => {
    const request = jest.spyOn(client, 'request').mockClear();
    const writer = new GateWriter(
      watch === 'behind' ? atPlan : await watchedNow(type),
      client,
    );
    await changeWorkload(
      {
        type: 'sleep',
        workload,
        replicas,
        marks: { state: 'asleep', saved: workload.replicas, left: 0 },
        unchangedAt:
          watch === 'absent' ? undefined : writer.unchangedAt(workload),
      },
      writer,
    );
    return request.mock.calls.map(([{ headers }]) => headers['content-type']);
  };
}

// No kind that sleeps can be created without one now, so a ConfigMap stands in for an old CronJob.
it('patches an object that has no generation', async () => {
  const type = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
  const path = `/api/v1/namespaces/${world.namespace}/configmaps`;
  const workload = toWorkload(
    type,
    await world.admin.post(path, { metadata: { name: 'old' } }),
  );
  const admin = new ClusterClient(
    new Connection(() =>
      readKubeconfig({ path: world.sandbox.plane.kubeconfig }),
    ),
  );
  await changeWorkload(
    {
      type: 'relabel',
      workload,
      marks: { state: 'asleep', saved: 1, left: 0 },
    },
    new KubernetesWriter(admin),
  );
  admin.close();
  expect((await world.admin.get(`${path}/old`)).metadata).toMatchObject({
    labels: { 'sleep-cycles/state': 'asleep' },
  });
});

describe.each([
  ['absent', [GUARDED]],
  ['behind', [STRATEGIC, GUARDED]],
  ['up to date', [STRATEGIC]],
])(
  'a patch that was planned on an old view, with the watch %s',
  (watch, patches) => {
    it.each([
      ['a scale', api => api.scale(5)],
      [
        'a scale down and up again',
        api => api.scale(0).then(() => api.scale(3)),
      ],
      [
        'a new label',
        api =>
          api.patch({
            metadata: { labels: { 'sleep-cycles/exclude': 'true' } },
          }),
      ],
      [
        'an excluding annotation',
        api =>
          api.patch({
            metadata: { annotations: { 'sleep-cycles/exclude': 'true' } },
          }),
      ],
      [
        'a new object of the same name',
        api => world.admin.delete(api.path).then(() => api.create()),
      ],
    ])('is refused after %s', async (_, change) => {
      const api = await world.addWorkload('api', {
        kind: 'StatefulSet',
        labels: {},
      });
      const apply = await plannedSleep(api, watch);
      await change(api);
      await expect(apply()).rejects.toThrow(StaleError);
      expect(await api.replicas()).not.toBe(0);
    });

    it('goes through after a mere status update', async () => {
      const api = await world.addWorkload('api', {
        labels: { team: 'a', 'sleep-cycles/wake-by': '1' },
      });
      const apply = await plannedSleep(api, watch);
      await world.admin.patch(`${api.path}/status`, {
        status: { collisionCount: 1 },
      });
      expect(await apply()).toEqual(patches);
      const { metadata, spec } = await api.read();
      expect([spec.replicas, metadata.labels]).toEqual([
        0,
        {
          team: 'a',
          'sleep-cycles/state': 'asleep',
          'sleep-cycles/replicas': '3',
        },
      ]);
    });

    it('is told apart from an invalid one, which is the same 422', async () => {
      const apply = await plannedSleep(
        await world.addWorkload('api'),
        watch,
        -1,
      );
      await expect(apply()).rejects.toThrow('spec.replicas');
    });
  },
);

// The API server asks a mutating webhook before it compares the versions.
it('a wake that a mutating webhook refuses has not failed if someone has scaled it up meanwhile', async () => {
  const addAsleep = async name => {
    const api = await world.addWorkload(name, {
      replicas: 0,
      labels: { 'sleep-cycles/state': 'asleep', 'sleep-cycles/replicas': '3' },
    });
    const raw = await api.read();
    const change = {
      type: 'wake',
      replicas: 3,
      workload: toWorkload(KINDS.Deployment, raw),
      unchangedAt: raw.metadata.resourceVersion,
    };
    return {
      api,
      wake: () => changeWorkload(change, new KubernetesWriter(client)),
    };
  };
  const webhook = await addHangingWebhook(world.admin, world.namespace, {
    sort: 'mutating',
    timeoutSeconds: 1,
  });
  // The API server takes a moment to start calling it.
  let probes = 0;
  await eventually(async () => {
    const { wake } = await addAsleep(`probe-${probes++}`);
    await expect(wake()).rejects.toThrow('failed calling webhook');
  });

  const { api, wake } = await addAsleep('api');
  await api.scale(5);
  await expect(wake()).rejects.toThrow(StaleError);
  await webhook.remove();
  const { items } = await world.admin.get(
    `/api/v1/namespaces/${world.namespace}/events?fieldSelector=reason=WakeFailed`,
  );
  expect(items.map(({ involvedObject }) => involvedObject.name)).toEqual([
    `probe-${probes - 1}`,
  ]);
});

it('a wake is refused after the record that it needs was damaged', async () => {
  const path = `/apis/apps/v1/namespaces/${world.namespace}/deployments/api`;
  const type = {
    ...KINDS.Deployment,
    asleep: [{ path: ['spec', 'paused'], value: true }],
  };
  const setRecord = record =>
    world.admin.patch(path, {
      metadata: { annotations: { 'sleep-cycles/restore': record } },
      spec: { paused: true },
    });
  await world.addWorkload('api', {
    labels: { 'sleep-cycles/state': 'asleep' },
  });
  const asleep = await setRecord('{"/spec/paused":{"set":true}}');
  const workload = toWorkload(type, asleep);
  // A Deployment's annotations move its generation, which those of other kinds do not.
  workload.generation = (await setRecord('{"/spec/pau')).metadata.generation;
  await expect(
    changeWorkload({ type: 'wake', workload }, new KubernetesWriter(client)),
  ).rejects.toThrow(StaleError);
});
