import { once } from 'node:events';
import { createServer } from 'node:net';

/** An admission webhook that never answers our changes to a namespace's Deployments. */
export async function addHangingWebhook(
  admin,
  namespace,
  { sort = 'validating', timeoutSeconds = 30 } = {},
) {
  const path = `/apis/admissionregistration.k8s.io/v1/${sort}webhookconfigurations`;
  const sockets = [];
  const server = createServer(socket =>
    sockets.push(socket.on('error', () => {})),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await admin.post(path, {
    metadata: { name: namespace },
    webhooks: [
      {
        name: 'hangs.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        timeoutSeconds,
        clientConfig: { url: `https://127.0.0.1:${server.address().port}` },
        namespaceSelector: {
          matchLabels: { 'kubernetes.io/metadata.name': namespace },
        },
        matchConditions: [
          {
            name: 'ours',
            expression: 'request.userInfo.username.endsWith(":sleep-cycles")',
          },
        ],
        rules: [
          {
            operations: ['UPDATE'],
            apiGroups: ['apps'],
            apiVersions: ['v1'],
            resources: ['deployments'],
          },
        ],
      },
    ],
  });
  return {
    sockets,
    async remove() {
      await admin.delete(`${path}/${namespace}`);
      server.close();
      sockets.forEach(socket => socket.destroy());
    },
  };
}
