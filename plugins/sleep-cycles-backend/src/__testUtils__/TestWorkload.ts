import { KINDS, pathOf } from 'backstage-plugin-sleep-cycles-node/internal';
import { merge, pickBy } from 'lodash';
import { eventually } from 'sleep-cycles-sandbox';

/** A Deployment or StatefulSet on the sandbox, handled as people and their tools would. */
export class TestWorkload {
  constructor(
    sandbox,
    namespace,
    name,
    {
      kind = 'Deployment',
      replicas = 3,
      labels = { 'backstage.io/kubernetes-id': name },
      ...more
    } = {},
  ) {
    Object.assign(this, { sandbox, namespace, name, kind });
    const podLabels = { app: name };
    this.path = pathOf(KINDS[kind], this);
    this.manifest = merge(
      {
        apiVersion: 'apps/v1',
        kind,
        metadata: { name, namespace, labels },
        spec: {
          replicas,
          selector: { matchLabels: podLabels },
          template: {
            metadata: { labels: podLabels },
            spec: { containers: [{ name: 'main', image: 'app:1' }] },
          },
        },
      },
      more,
    );
  }

  async create() {
    await this.sandbox.plane.admin.post(
      pathOf(KINDS[this.kind], { namespace: this.namespace }),
      this.manifest,
    );
    return this.settled();
  }

  /** Waits until every pod that it asks for is ready, and no other is left. */
  async settled() {
    await eventually(async () => {
      const { metadata, spec, status } = await this.read();
      const counts = [
        status.replicas,
        status.readyReplicas,
        status.updatedReplicas,
      ].map(count => count ?? 0);
      expect([status.observedGeneration, ...counts]).toEqual([
        metadata.generation,
        spec.replicas,
        spec.replicas,
        spec.replicas,
      ]);
    });
    return this;
  }

  read() {
    return this.sandbox.plane.admin.get(this.path);
  }

  patch(body) {
    return this.sandbox.plane.admin.patch(this.path, body);
  }

  setImage(image) {
    return this.patch({
      spec: { template: { spec: { containers: [{ name: 'main', image }] } } },
    });
  }

  async replicas() {
    return (await this.read()).spec.replicas;
  }

  async marks() {
    return pickBy((await this.read()).metadata.labels, (_, key) =>
      key.startsWith('sleep-cycles/'),
    );
  }

  scale(replicas) {
    return this.sandbox.plane.admin.patch(`${this.path}/scale`, {
      spec: { replicas },
    });
  }

  /** Sends its manifest with a count, by a kubectl command such as `apply --server-side`. */
  deploy(command, replicas = this.manifest.spec.replicas) {
    return this.sandbox.kubectl(
      [...command.split(' '), '-f', '-'],
      JSON.stringify(merge({}, this.manifest, { spec: { replicas } })),
    );
  }

  /** The verbs of the plugin's requests for it. */
  async requests() {
    const requests = await this.sandbox.auditedRequests();
    return requests
      .filter(
        ({ objectRef }) =>
          objectRef?.namespace === this.namespace &&
          objectRef.name === this.name &&
          objectRef.resource === KINDS[this.kind].plural,
      )
      .map(({ verb }) => verb);
  }
}
