import { resolvePackagePath } from '@backstage/backend-plugin-api';
import { merge } from 'lodash';
import { ApiProxy, Sandbox } from 'sleep-cycles-sandbox';
import { TestBackend } from './TestBackend';
import { TestWorkload } from './TestWorkload';

export const MANAGED = {
  'sparkfabrik.com/application-sleep-cycles': 'enabled',
};
export const WORKING_HOURS = {
  'sparkfabrik.com/application-availability': 'working-hours',
};

/**
 * One real cluster for a test file. Each test gets a namespace and an `instance`
 * of its own, and the plugin runs under the ClusterRole that we ship.
 */
export function useSandbox({ manifests = [], ...options } = {}) {
  let count = 0;
  const backends = [];
  const namespaces = [];
  const proxies = [];
  const world = {
    async addNamespace(name, metadata = { labels: MANAGED }) {
      await world.admin.post('/api/v1/namespaces', {
        metadata: { name, ...metadata },
      });
      namespaces.push(name);
      return name;
    },
    describeWorkload: (name, { namespace = world.namespace, ...more } = {}) =>
      new TestWorkload(world.sandbox, namespace, name, more),
    addWorkload: (name, more) => world.describeWorkload(name, more).create(),
    patchNamespace: metadata =>
      world.admin.patch(`/api/v1/namespaces/${world.namespace}`, { metadata }),

    authAt: url => ({
      type: 'token',
      token: world.token,
      url,
      caFile: world.sandbox.plane.caFile,
    }),

    /** Options for `startBackend` that send its requests through `handle`, until the test ends. */
    async throughProxy(handle) {
      const proxy = await ApiProxy.start(world.sandbox, handle);
      proxies.push(proxy);
      return { cluster: { auth: world.authAt(proxy.url) } };
    },

    async startBackend({
      config = {},
      cluster = {},
      root = {},
      connects = true,
      ...rest
    } = {}) {
      const clusters = [
        {
          name: 'dev',
          auth: world.authAt(world.sandbox.plane.url),
          ...cluster,
        },
      ];
      const sleepCycles = merge(
        { instance: world.namespace, clusters },
        config,
      );
      const backend = new TestBackend({
        ...rest,
        config: { sleepCycles, ...root },
      });
      backends.push(backend);
      await backend.start();
      if (connects) await backend.connected();
      return backend;
    },
  };

  beforeAll(async () => {
    world.sandbox = await Sandbox.start(options);
    world.admin = world.sandbox.plane.admin;
    world.token = await world.sandbox.installServiceAccount(
      ['rbac', ...manifests].map(name =>
        resolvePackagePath(
          'backstage-plugin-sleep-cycles-backend',
          `manifests/${name}.yaml`,
        ),
      ),
    );
  });
  beforeEach(async () => {
    world.namespace = await world.addNamespace(`test-${++count}`);
  });
  afterEach(async () => {
    proxies.splice(0).forEach(proxy => proxy.stop());
    await Promise.all(backends.splice(0).map(backend => backend.stop()));
    for (const namespace of namespaces.splice(0)) {
      await Promise.all(
        ['deployments', 'statefulsets'].map(plural =>
          world.admin.delete(`/apis/apps/v1/namespaces/${namespace}/${plural}`),
        ),
      );
    }
  });
  afterAll(() => world.sandbox?.stop());
  return world;
}

export async function expectAsleep(backend, workload, replicas = 0) {
  await backend.tickUntil(async () => {
    expect(await workload.read()).toMatchObject({
      spec: { replicas },
      metadata: { labels: { 'sleep-cycles/state': 'asleep' } },
    });
  });
  await workload.settled();
}

export async function expectAwake(
  backend,
  workload,
  replicas = workload.manifest.spec.replicas,
) {
  await backend.tickUntil(async () => {
    expect({
      replicas: await workload.replicas(),
      marks: await workload.marks(),
    }).toEqual({ replicas, marks: {} });
  });
  await workload.settled();
}
