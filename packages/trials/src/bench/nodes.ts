import { setTimeout as delay } from 'node:timers/promises';
import { ClusterStatus } from 'backstage-plugin-sleep-cycles-common';
import { range } from 'lodash';
import { eventually, GoogleStandIn } from 'sleep-cycles-sandbox';
import { BackendProcess } from '../rig/BackendProcess';
import { Rig } from '../rig/Rig';
import { deploymentOf, inParallel } from './population';
import {
  addPreviews,
  nameOf,
  namespaceOf,
  PER_PREVIEW,
  startBackend,
} from './previews';
import { figure, figureOfLoad, heading, seconds } from './report';
import { measureIdleCpu, measurePolls } from './steadyState';
import { MINUTE, timed } from './timing';

const PREVIEWS_PER_NODE = 4;

const nodeOf = (preview: number) =>
  `node-of-${Math.floor(preview / PREVIEWS_PER_NODE)}`;

/** One for each Deployment. No controller runs, so they stay when that sleeps. */
async function addPods({ admin }: Rig, previews: number): Promise<void> {
  await inParallel(range(previews), async preview => {
    const namespace = namespaceOf(preview);
    for (const part of range(PER_PREVIEW)) {
      const name = nameOf(preview, part);
      const { metadata, spec } = deploymentOf(name, namespace).spec.template;
      await admin.post(`/api/v1/namespaces/${namespace}/pods`, {
        metadata: { ...metadata, name },
        spec: { ...spec, nodeName: nodeOf(preview) },
      });
    }
  });
}

async function measureRun(backend: BackendProcess, task: string) {
  await backend.call('load');
  const time = await timed(async () => {
    await backend.request('POST', `/clusters/dev/tasks/${task}/runs`);
    await eventually(
      async () => {
        const { tasks } = await backend.request<ClusterStatus>(
          'GET',
          '/clusters/dev',
        );
        const { lastRun } = tasks.find(({ name }) => name === task)!;
        if (lastRun?.status !== 'succeeded')
          throw new Error(`The run is ${lastRun?.status}: ${lastRun?.message}`);
      },
      15 * MINUTE,
      1000,
    );
  });
  figure(`A run of ${task}`, seconds(time));
  await figureOfLoad('during it', backend);
}

/** The previews of `environments` with their pods, on preemptible nodes. */
export async function benchNodes(previews: number, profile?: string) {
  const rig = await Rig.start({
    hasControllers: false,
    roles: ['rbac-nodes', 'rbac-terminating-pods'],
  });
  const google = await GoogleStandIn.start(rig.sandbox);
  await addPreviews(rig, previews);
  await inParallel(range(0, previews, PREVIEWS_PER_NODE), preview =>
    google.addNode(nodeOf(preview)),
  );
  await addPods(rig, previews);
  heading(
    `${previews * PER_PREVIEW} pods on ${previews / PREVIEWS_PER_NODE} nodes`,
  );
  const yearly = { enabled: true, cron: '0 0 1 7 *' };
  const tasks = {
    // The backend's clock is years ahead of the nodes' birth, so the blocked hours keep them.
    kill: { enabled: true, blockedHours: '06:00 - 23:00' },
    drain: {
      ...yearly,
      nodeSelectors: ['cloud.google.com/gke-preemptible=true'],
    },
    terminatingPods: { ...yearly, namespaces: ['*'] },
  };
  const backend = await startBackend(rig, previews, {
    cluster: { ...google.clusterConfig, tasks },
    profile,
  });
  await delay(MINUTE);
  await measureIdleCpu(rig, backend);
  await measurePolls(backend, ['kill', 'drain']);
  await measureRun(backend, 'terminatingPods');
  await measureRun(backend, 'drain');
  await rig.stop();
  await google.stop();
}
