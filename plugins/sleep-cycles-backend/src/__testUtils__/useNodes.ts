import { merge } from 'lodash';
import { eventually, GoogleStandIn } from 'sleep-cycles-sandbox';
import { entity } from './entities';
import { useSandbox } from './useSandbox';

export const KILL_TIME = 'estafette.io/gke-preemptible-killer-state';

/** Ways to keep a task from trying for an hour. `meanwhile` runs during the pause. */
export const PAUSES = [
  [
    'suspended',
    async (backend, task, meanwhile) => {
      const path = `/clusters/dev/tasks/${task}/suspension`;
      await backend.request('PUT', path);
      await meanwhile?.();
      backend.travel('1h');
      await backend.tick();
      await backend.request('DELETE', path);
    },
  ],
  [
    'with the backend down',
    async (backend, _, meanwhile) => {
      await backend.stop();
      await meanwhile?.();
      backend.travel('1h');
      await backend.restart();
    },
  ],
];

/** Rewrites a task's stored memory. */
export async function changeMemory(backend, task, change) {
  const row = () =>
    backend.database('documents').where({ key: `memory/dev/${task}` });
  const memory = JSON.parse((await row().first()).body);
  change(memory);
  await row().update({ body: JSON.stringify(memory), revision: 'changed' });
}

export const clusterEntity = annotations => entity('resource:dev', annotations);

/** A sandbox in which each test makes its own nodes, with a Google stand-in behind them. */
export function useNodes() {
  const world = useSandbox({ nodes: [], manifests: ['rbac-nodes'] });
  const inNamespace = (
    plural,
    group = '/api/v1',
    namespace = world.namespace,
  ) => `${group}/namespaces/${namespace}/${plural}`;

  beforeEach(async () => {
    world.earlierRequests = (await world.sandbox.auditedRequests()).length;
    world.google = await GoogleStandIn.start(world.sandbox);
  });
  afterEach(async () => {
    await world.google.stop();
    for (const namespace of [world.namespace, 'kube-system'])
      await world.admin.delete(inNamespace('pods', undefined, namespace), {
        gracePeriodSeconds: 0,
      });
    await world.admin.delete('/api/v1/nodes');
  });

  return Object.assign(world, {
    /** Names are unique to the test, so that no earlier test's pods land on its nodes. */
    async addNodes(count, labels) {
      const names = Array.from(
        { length: count },
        (_, index) => `${world.namespace}-node-${index}`,
      );
      for (const name of names)
        await world.google.addNode(name, {
          'cloud.google.com/gke-preemptible': 'true',
          pool: world.namespace,
          ...labels,
        });
      return names;
    },
    nodes: async () => (await world.admin.get('/api/v1/nodes')).items,
    node: name => world.admin.get(`/api/v1/nodes/${name}`),
    patchNode: (name, body) => world.admin.patch(`/api/v1/nodes/${name}`, body),
    cordoned: async () =>
      (await world.nodes())
        .filter(({ spec }) => spec.unschedulable)
        .map(({ metadata }) => metadata.name),
    podsOn: async node =>
      (
        await world.admin.get(
          `/api/v1/pods?fieldSelector=spec.nodeName=${node}`,
        )
      ).items.map(({ metadata }) => metadata.name),

    async addPod(name, nodeName, more = {}) {
      const pod = merge(
        {
          metadata: { name },
          spec: { nodeName, containers: [{ name: 'main', image: 'app' }] },
        },
        more,
      );
      const path = inNamespace('pods', undefined, pod.metadata.namespace);
      await world.admin.post(path, pod);
      await eventually(async () =>
        expect((await world.admin.get(`${path}/${name}`)).status.phase).toBe(
          'Running',
        ),
      );
    },
    addWorkloadOn: (name, nodeSelector, more = {}) =>
      world.addWorkload(
        name,
        merge(
          { replicas: 1, spec: { template: { spec: { nodeSelector } } } },
          more,
        ),
      ),

    /** A workload whose pods come straight back to the node, cordoned or not. */
    addTolerantWorkloadOn: (name, node) =>
      world.addWorkloadOn(
        name,
        { 'kubernetes.io/hostname': node },
        {
          spec: {
            template: { spec: { tolerations: [{ operator: 'Exists' }] } },
          },
        },
      ),

    /** As `startTask`, where each list of nodes, pods or budgets takes 14 s of the backend's clock. */
    async startSlowTask(task, settings, more) {
      const started = [];
      const proxied = await world.throughProxy(async exchange => {
        if (/\/(nodes|pods|poddisruptionbudgets)$/.test(exchange.url.pathname))
          started[0]?.travel('14s');
        exchange.relay(await exchange.ask());
      });
      started.push(
        await world.startTask(task, settings, { ...more, ...proxied }),
      );
      return started[0];
    },

    /** A budget that allows no eviction of the pods labelled `app`. Returns its removal. */
    async addBudget(name, app) {
      const path = inNamespace('poddisruptionbudgets', '/apis/policy/v1');
      await world.admin.post(path, {
        metadata: { name },
        spec: { minAvailable: 1, selector: { matchLabels: { app } } },
      });
      await eventually(async () =>
        expect(
          (await world.admin.get(`${path}/${name}`)).status.currentHealthy,
        ).toBe(1),
      );
      return () => world.admin.delete(`${path}/${name}`);
    },

    /** The plugin's writes to this test's nodes and pods, in order. */
    async writes() {
      return (await world.sandbox.auditedRequests())
        .slice(world.earlierRequests)
        .filter(
          ({ verb, objectRef }) =>
            /create|patch|delete/.test(verb) &&
            /^(nodes|pods)$/.test(objectRef.resource),
        )
        .map(
          ({ verb, objectRef }) =>
            `${objectRef.subresource ?? verb} ${objectRef.name.replace(`${world.namespace}-`, '')}`,
        );
    },

    evictions: async () =>
      (await world.writes()).filter(write => write.startsWith('eviction')),

    /** Ticks until a budget has refused an eviction. */
    expectBlocked: (backend, task) =>
      backend.tickUntil(async () =>
        expect((await backend.plan(task)).nodes[0].drain.blockers).toEqual([
          expect.stringContaining('disruption budget'),
        ]),
      ),

    startTask: (task, settings, { config, cluster, ...rest } = {}) =>
      world.startBackend({
        ...rest,
        config: merge(
          { tasks: { [task]: { enabled: true, ...settings } } },
          config,
        ),
        cluster: merge(
          { entityRef: 'resource:default/dev' },
          world.google.clusterConfig,
          cluster,
        ),
      }),
  });
}
