import { randomUUID } from 'node:crypto';
import type {
  V1Container,
  V1Node,
  V1Pod,
  V1Taint,
} from '@kubernetes/client-node';
import { AdminClient } from './AdminClient';
import { pause } from './pause';

/** A pod with this image never becomes ready. */
export const BROKEN_IMAGE = 'broken';
/** A pod with this label stays Terminating, as on a node that has died. */
export const STUCK_LABEL = 'sandbox/stuck';

export const CRASHING_IMAGE = 'crashing';

const FAILURES: Record<
  string,
  { phase: string; reason: string; message: string }
> = {
  [BROKEN_IMAGE]: {
    phase: 'Pending',
    reason: 'ImagePullBackOff',
    message: `Back-off pulling image "${BROKEN_IMAGE}"`,
  },
  [CRASHING_IMAGE]: {
    phase: 'Running',
    reason: 'CrashLoopBackOff',
    message: 'back-off 10s restarting failed container',
  },
};

function failedStatus({ name, image = '' }: V1Container) {
  const { phase, ...waiting } = FAILURES[image];
  const restartCount = phase === 'Running' ? 1 : 0;
  return {
    phase,
    containerStatuses: [
      {
        name,
        image,
        imageID: '',
        ready: false,
        restartCount,
        state: { waiting },
      },
    ],
  };
}

export interface NodeOptions {
  name: string;
  labels?: Record<string, string>;
  providerID?: string;
  taints?: V1Taint[];
}

/**
 * The part of a kubelet that the control plane can see: it registers nodes,
 * reports pods as running, and confirms their deletion. No container runs.
 */
export class Kubelet {
  #stopped = false;

  constructor(
    private readonly admin: AdminClient,
    private readonly podStartMillis: number,
  ) {}

  async addNode(options: NodeOptions): Promise<V1Node> {
    const { name, labels, providerID, taints } = options;
    const capacity = { cpu: '1000', memory: '4000Gi', pods: '20000' };
    await this.admin.post('/api/v1/nodes', {
      metadata: { name, labels: { 'kubernetes.io/hostname': name, ...labels } },
      spec: { providerID },
      status: {
        capacity,
        nodeInfo: { bootID: randomUUID() },
        conditions: [{ type: 'Ready', status: 'True' }],
      },
    });
    // Admission taints a new node as not ready, and no lifecycle controller runs to lift that.
    return this.admin.patch(`/api/v1/nodes/${name}`, {
      spec: { taints: taints ?? null },
    });
  }

  async run(): Promise<void> {
    while (!this.#stopped) {
      try {
        for await (const pod of this.admin.watch<V1Pod>('/api/v1/pods')) {
          void this.#syncUntilDone(pod);
        }
      } catch {
        await pause(200);
      }
    }
  }

  stop(): void {
    this.#stopped = true;
  }

  /** As a kubelet does, it tries again while the API server is away or refuses. */
  async #syncUntilDone(pod: V1Pod): Promise<void> {
    while (!this.#stopped) {
      try {
        await this.#sync(pod);
        return;
      } catch (error) {
        // The pod is gone or replaced, and any successor comes as a new event.
        if ([404, 409, 422].includes((error as { status: number }).status))
          return;
        await pause(500);
      }
    }
  }

  async #sync({ metadata = {}, spec, status }: V1Pod): Promise<void> {
    if (!spec?.nodeName) return;
    const { namespace, name, uid } = metadata;
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;

    if (metadata.deletionTimestamp) {
      if (
        metadata.deletionGracePeriodSeconds === 0 ||
        metadata.labels?.[STUCK_LABEL]
      )
        return;
      await this.admin.delete(path, {
        gracePeriodSeconds: 0,
        preconditions: { uid },
      });
    } else if (status?.phase === 'Pending') {
      const failing = spec.containers.filter(
        ({ image = '' }) => image in FAILURES,
      );
      if (failing.length) {
        if (!status.containerStatuses)
          await this.admin.patch(`${path}/status`, {
            metadata: { uid },
            status: failedStatus(failing[0]),
          });
        return;
      }
      await pause(this.podStartMillis * (0.5 + Math.random()));
      const lastTransitionTime = new Date().toISOString();
      await this.admin.patch(`${path}/status`, {
        metadata: { uid },
        status: {
          phase: 'Running',
          conditions: [
            'PodScheduled',
            'Initialized',
            'ContainersReady',
            'Ready',
          ].map(type => ({
            type,
            status: 'True',
            lastTransitionTime,
          })),
        },
      });
    }
  }
}
