import { setTimeout as delay } from 'node:timers/promises';
import { once } from 'lodash';
import { GoogleStandIn } from 'sleep-cycles-sandbox';
import { podOf } from '../rig/manifests';
import { Rig } from '../rig/Rig';

interface Pods {
  items: Array<{ metadata: { name: string } }>;
}

/** A budget never lets its pod go, so this machine must outlive the run. */
const GUARDED = 'preemptible-guarded';
const NODES = [GUARDED, 'preemptible-1', 'preemptible-2'];
/** How long a Node outlives its machine. It is long enough for `kill` to delete it first. */
const ORPHAN_MILLIS = 15_000;

/** The nodes that `kill` rotates during a fault run, and the checks on each deletion. */
export class PreemptiblePool {
  #refusals?: { left: number; onFirst(): void };
  #isStopped = false;

  static async start(
    rig: Rig,
    breach: (text: string) => void,
  ): Promise<PreemptiblePool> {
    const google = await GoogleStandIn.start(rig.sandbox);
    for (const name of NODES) await google.addNode(name);
    const { metadata, spec } = podOf('guarded');
    await rig.admin.post('/api/v1/namespaces/shop/pods', {
      metadata: { ...metadata, name: 'guarded' },
      spec: { ...spec, nodeName: GUARDED },
    });
    await rig.admin.post(
      '/apis/policy/v1/namespaces/shop/poddisruptionbudgets',
      {
        metadata: { name: 'guarded' },
        spec: { minAvailable: 1, selector: { matchLabels: metadata.labels } },
      },
    );

    const pool = new PreemptiblePool(google);
    google.intercept = request => {
      const refusals = pool.#refusals;
      if (refusals && refusals.left-- > 0) {
        refusals.onFirst();
        return [503, {}];
      }
      const [, node] = /^DELETE .*\/(.+)$/.exec(request) ?? [];
      if (node)
        rig.admin
          .get<Pods>(`/api/v1/pods?fieldSelector=spec.nodeName=${node}`)
          .then(
            ({ items }) =>
              items.forEach(({ metadata: { name } }) =>
                breach(`Promise 8: ${node} was deleted under the pod ${name}`),
              ),
            // The API server is restarting.
            () => {},
          );
      return undefined;
    };
    void pool.#replaceMachines(rig);
    return pool;
  }

  private constructor(readonly google: GoogleStandIn) {}

  get settings() {
    return {
      enabled: true,
      minAge: '1h',
      maxAge: '2h',
      drainTimeout: '3s',
      onTimeout: 'retry',
    };
  }

  /** Makes so many of Google's next answers a 503. */
  refuse(count: number, onFirst = () => {}): void {
    this.#refusals = { left: count, onFirst: once(onFirst) };
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    return this.google.stop();
  }

  /** Acts as the instance group, and as the cloud's controller that deletes a Node whose machine is gone. */
  async #replaceMachines({ admin }: Rig): Promise<void> {
    const lastSeen = new Map<string, number>();
    while (!this.#isStopped) {
      const now = performance.now();
      for (const name of NODES) {
        if (this.google.machines.has(name)) lastSeen.set(name, now);
        else if (now - lastSeen.get(name)! > ORPHAN_MILLIS)
          await admin.delete(`/api/v1/nodes/${name}`).catch(() => {});
      }
      await this.google.advance().catch(() => {});
      await delay(500, undefined, { ref: false });
    }
  }
}
