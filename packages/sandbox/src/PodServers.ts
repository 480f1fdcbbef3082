import { once } from 'node:events';
import { createServer, Server } from 'node:http';
import { AddressInfo } from 'node:net';
import type { V1Pod, V1Service } from '@kubernetes/client-node';
import { AdminClient } from './AdminClient';
import { pause } from './pause';

const HOST = '127.0.0.1';

interface Served {
  service: V1Service;
  server: Server;
  /** What its EndpointSlice says. */
  isReady?: boolean;
}

const keyOf = ({ metadata }: V1Pod | V1Service) =>
  `${metadata!.namespace}/${metadata!.name}`;

const pageOf = (name: string) =>
  `<!doctype html><html lang="en"><meta name="color-scheme" content="light dark"><link rel="icon" href="data:,"><title>${name}</title><h1>Hello from ${name}</h1></html>`;

/**
 * Stands in for containers and the pod network. Each Service gets a port on loopback,
 * which answers with a small page while one of its pods is ready, and an EndpointSlice that says so.
 */
export class PodServers {
  readonly #readyPods = new Map<string, V1Pod>();
  readonly #served = new Map<string, Served>();
  #queue = Promise.resolve();
  #isStopped = false;

  constructor(private readonly admin: AdminClient) {
    void this.#follow<V1Service>('services', service =>
      this.#addService(service),
    );
    void this.#follow<V1Pod>('pods', pod => this.#notePod(pod));
  }

  /** The port that stands for a Service's cluster IP, once that Service has been seen. */
  portOf(namespace: string, name: string): number {
    return (
      this.#served.get(`${namespace}/${name}`)!.server.address() as AddressInfo
    ).port;
  }

  stop(): void {
    this.#isStopped = true;
    this.#served.forEach(({ server }) => server.close().closeAllConnections());
  }

  async #follow<T>(plural: string, handle: (object: T) => Promise<void>) {
    while (!this.#isStopped) {
      try {
        for await (const object of this.admin.watch<T>(`/api/v1/${plural}`))
          // A write fails where the Service or its namespace has gone since.
          this.#queue = this.#queue.then(() => handle(object)).catch(() => {});
      } catch {
        await pause(200);
      }
    }
  }

  async #addService(service: V1Service): Promise<void> {
    const key = keyOf(service);
    if (!service.spec?.selector || this.#served.has(key) || this.#isStopped)
      return;
    const server = createServer((request, response) => {
      // kube-proxy likewise rejects a connection to a Service with no endpoints.
      if (!this.#hasReadyPod(service)) request.socket.resetAndDestroy();
      else response.setHeader('content-type', 'text/html').end(pageOf(key));
    });
    await once(server.listen(0, HOST), 'listening');
    this.#served.set(key, { service, server });
    const { name, namespace, uid } = service.metadata!;
    await this.admin.post(
      `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices`,
      {
        metadata: {
          name,
          labels: {
            'kubernetes.io/service-name': name,
            'endpointslice.kubernetes.io/managed-by': 'sandbox',
          },
          ownerReferences: [{ apiVersion: 'v1', kind: 'Service', name, uid }],
        },
        // The API server refuses a loopback address of the type IPv4.
        addressType: 'FQDN',
        ports: service.spec.ports?.map(port => ({
          name: port.name ?? '',
          port: this.portOf(namespace!, name!),
        })),
        endpoints: [],
      },
    );
    await this.#publish(this.#served.get(key)!);
  }

  async #notePod(pod: V1Pod): Promise<void> {
    const { metadata, status } = pod;
    if (status?.phase === 'Running' && !metadata!.deletionTimestamp)
      this.#readyPods.set(keyOf(pod), pod);
    else this.#readyPods.delete(keyOf(pod));
    for (const served of this.#served.values())
      if (served.service.metadata!.namespace === metadata!.namespace)
        await this.#publish(served);
  }

  #hasReadyPod({ metadata, spec }: V1Service): boolean {
    return [...this.#readyPods.values()].some(
      pod =>
        pod.metadata!.namespace === metadata!.namespace &&
        Object.entries(spec!.selector!).every(
          ([key, value]) => pod.metadata!.labels?.[key] === value,
        ),
    );
  }

  async #publish(served: Served): Promise<void> {
    const isReady = this.#hasReadyPod(served.service);
    if (isReady === served.isReady) return;
    const { name, namespace } = served.service.metadata!;
    await this.admin.patch(
      `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices/${name}`,
      {
        endpoints: isReady
          ? [{ addresses: [HOST], conditions: { ready: true, serving: true } }]
          : [],
      },
    );
    served.isReady = isReady;
  }
}
