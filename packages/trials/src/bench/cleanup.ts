import { setTimeout as delay } from 'node:timers/promises';
import { range } from 'lodash';
import { eventually } from 'sleep-cycles-sandbox';
import { CleanupTargets } from '../rig/CleanupTargets';
import { Rig } from '../rig/Rig';
import { measureBareHeap, measureHeap } from './heap';
import { inParallel } from './population';
import {
  addPreviews,
  measurePresses,
  nameOf,
  namespaceOf,
  roundOf,
  startBackend,
} from './previews';
import { figureOfLoad, heading } from './report';
import { measureIdleCpu, measurePolls } from './steadyState';
import { MINUTE } from './timing';

const TTLS = '/apis/cleaner.vtex.io/v1alpha1';
const HOUR = 60 * MINUTE;
const SETTINGS = { enabled: true, namespaces: ['pr-*'] };

/** Each preview's ConditionalTTL expires in a day, and then waits for its pull request to be merged. */
async function addTtls(rig: Rig, previews: number): Promise<void> {
  const ttl = `${Math.round((rig.now - Date.now()) / HOUR) + 24}h`;
  await inParallel(range(previews), async preview => {
    const namespace = `namespaces/${namespaceOf(preview)}`;
    const name = nameOf(preview, 0);
    const metadata = { name, labels: { 'app.kubernetes.io/name': name } };
    await rig.admin.post(`/api/v1/${namespace}/configmaps`, {
      metadata,
      data: { state: 'open' },
    });
    await rig.admin.post(`${TTLS}/${namespace}/conditionalttls`, {
      apiVersion: 'cleaner.vtex.io/v1alpha1',
      kind: 'ConditionalTTL',
      metadata,
      spec: {
        ttl,
        retry: { period: '10m' },
        targets: [
          {
            name: 'pr',
            delete: true,
            includeWhenEvaluating: true,
            reference: { apiVersion: 'v1', kind: 'ConfigMap', name },
          },
        ],
        conditions: ['pr.data.state == "merged"'],
      },
    });
  });
}

/** Each preview's Knative Service has no pod. */
async function addIdleServices({ admin }: Rig, previews: number) {
  await inParallel(range(previews), async preview => {
    const namespace = `namespaces/${namespaceOf(preview)}`;
    const labels = { 'serving.knative.dev/service': 'function' };
    await admin.post(`/apis/apps/v1/${namespace}/deployments`, {
      metadata: { name: 'function-00001-deployment', labels },
      spec: {
        replicas: 0,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: { containers: [{ name: 'main', image: 'function' }] },
        },
      },
    });
    await admin.post(`/apis/serving.knative.dev/v1/${namespace}/services`, {
      apiVersion: 'serving.knative.dev/v1',
      kind: 'Service',
      metadata: {
        name: 'function',
        labels: { 'app.kubernetes.io/name': nameOf(preview, 0) },
      },
      spec: {
        template: {
          metadata: {
            annotations: { 'autoscaling.knative.dev/min-scale': '0' },
          },
        },
      },
    });
  });
}

/** Until the backend has made no request for two ticks. */
async function awaitQuiet({ sandbox }: Rig): Promise<void> {
  await eventually(async () => {
    const more = sandbox.followAudit();
    await delay(11_000);
    const { length } = (await more()).filter(({ verb }) => verb !== 'watch');
    if (length) throw new Error(`The backend still makes ${length} requests`);
  }, 10 * MINUTE);
}

/** The previews of `environments`, each with a ConditionalTTL and an idle Knative Service. */
export async function benchCleanup(previews: number, profile?: string) {
  const rig = await Rig.start({
    hasControllers: false,
    roles: CleanupTargets.roles,
  });
  await new CleanupTargets(rig).prepare();
  await rig.sandbox.kubectl(
    'create clusterrolebinding targets --clusterrole sleep-cycles-targets --serviceaccount sleep-cycles:sleep-cycles'.split(
      ' ',
    ),
  );
  await addPreviews(rig, previews);
  await addTtls(rig, previews);
  await addIdleServices(rig, previews);
  heading(`${previews} previews with a ConditionalTTL and a Knative Service`);
  const bareHeap = await measureBareHeap(rig);

  const tasks = {
    conditionalTtl: { ...SETTINGS, allowedKinds: ['ConfigMap'] },
    idleKnative: { ...SETTINGS, threshold: '14d' },
  };
  const backend = await startBackend(rig, previews, {
    cluster: { tasks },
    profile,
  });
  await awaitQuiet(rig);
  await measureIdleCpu(rig, backend);
  await measurePolls(backend, Object.keys(tasks));
  await measureHeap(backend, bareHeap);

  await rig.travel(rig.now + 25 * HOUR);
  await backend.call('load');
  await measurePresses(
    rig,
    backend,
    roundOf(0, previews),
    'First write after a Wake, as all expire',
  );
  await awaitQuiet(rig);
  await figureOfLoad('until all are evaluated', backend);
  await rig.stop();
}
