import { resolvePackagePath } from '@backstage/backend-plugin-api';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { merge } from 'lodash';
import { useSandbox } from './useSandbox';

export const target = (name, reference, more = {}) => ({
  name,
  delete: true,
  includeWhenEvaluating: true,
  reference: { apiVersion: 'v1', kind: 'ConfigMap', ...reference },
  ...more,
});

export const KEPT = { annotations: { 'sleep-cycles/keep-until': 'forever' } };

export async function suspend(backend, task, isSuspended = true) {
  const { status } = await backend.request(
    isSuspended ? 'PUT' : 'DELETE',
    `/clusters/dev/tasks/${task}/suspension`,
    { body: isSuspended ? {} : undefined },
  );
  expect(status).toBeLessThan(300);
}

/** A sandbox with the ConditionalTTL CRD, whose test namespace has opted in to the role for targets. */
export function useTtls(...manifests) {
  const world = useSandbox({
    manifests: [
      'rbac-conditional-ttl',
      'rbac-conditional-ttl-targets',
      ...manifests,
    ],
  });
  const servers = [];
  const path = (plural, group = '/api/v1') =>
    `${group}/namespaces/${world.namespace}/${plural}`;
  const ttls = () => path('conditionalttls', '/apis/cleaner.vtex.io/v1alpha1');

  beforeAll(async () => {
    await world.sandbox.kubectl([
      'apply',
      '-f',
      resolvePackagePath('backstage-plugin-sleep-cycles-node', 'manifests'),
    ]);
    await world.sandbox.kubectl([
      'wait',
      '--for=condition=Established',
      'crd',
      '--all',
    ]);
  });
  beforeEach(() =>
    world.sandbox.kubectl([
      'create',
      'rolebinding',
      'targets',
      '-n',
      world.namespace,
      '--clusterrole=sleep-cycles-targets',
      '--serviceaccount=sleep-cycles:sleep-cycles',
    ]),
  );
  afterEach(() => {
    servers.splice(0).forEach(server => server.close().closeAllConnections());
  });

  return Object.assign(world, {
    path,
    ttls,
    names: async collection =>
      (await world.admin.get(collection)).items
        .map(({ metadata }) => metadata.name)
        .filter(name => name !== 'kube-root-ca.crt'),
    addConfigMap: (name, more) =>
      world.admin.post(path('configmaps'), merge({ metadata: { name } }, more)),
    addTtl: (name, spec, metadata) =>
      world.admin.post(ttls(), {
        apiVersion: 'cleaner.vtex.io/v1alpha1',
        kind: 'ConditionalTTL',
        metadata: { name, ...metadata },
        spec: { ttl: '1h', ...spec },
      }),
    ready: async name =>
      (await world.admin.get(`${ttls()}/${name}`)).status?.conditions[0],
    events: async () =>
      (
        await world.admin.get(
          `${path('events')}?fieldSelector=source=sleep-cycles`,
        )
      ).items
        .map(({ reason }) => reason)
        .sort(),

    /** A loopback sink. With no `answer`, it says 204. */
    async addSink(answer = response => response.writeHead(204).end()) {
      const received = [];
      const server = createServer(async (request, response) => {
        received.push({
          url: request.url,
          headers: request.headers,
          body: await text(request),
        });
        answer(response);
      });
      servers.push(server);
      await once(server.listen(0, '127.0.0.1'), 'listening');
      return { received, url: `http://127.0.0.1:${server.address().port}` };
    },

    start(settings, more) {
      const conditionalTtl = {
        enabled: true,
        namespaces: [world.namespace],
        allowedKinds: [
          'ConfigMap',
          'Secret',
          'Service',
          'Deployment',
          'Job.batch',
        ],
        ...settings,
      };
      return world.startBackend({
        config: { tasks: { conditionalTtl } },
        ...more,
      });
    },
  });
}
