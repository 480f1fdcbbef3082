import { setTimeout as delay } from 'node:timers/promises';
import { EntityAvailability } from 'backstage-plugin-sleep-cycles-common';
import { range } from 'lodash';
import { AwsStandIn, eventually } from 'sleep-cycles-sandbox';
import { BackendProcess } from '../rig/BackendProcess';
import { entityOf } from '../rig/CatalogStandIn';
import { podOf } from '../rig/manifests';
import { Rig } from '../rig/Rig';
import {
  addPreviews,
  entityPath,
  measurePresses,
  namespaceOf,
  PER_PREVIEW,
  roundOf,
  startBackend,
} from './previews';
import { figure, figureOfLoad, figureOfTimes, heading, millis } from './report';
import { awaitPatches, MINUTE, timed } from './timing';
import { floodDuring } from './visits';

const POOLS = 3;
const TABS = 100;
const PASSES = 20;
const VISITED = 10;
const START_TAKES = MINUTE;

const poolOf = (index: number) => `pool-${index}`;
const poolPath = (index: number) =>
  `/entities/resource/default/${poolOf(index)}`;

async function measureTab(
  backend: BackendProcess,
  title: string,
  path: string,
): Promise<void> {
  const times = [];
  for (const _ of range(TABS)) {
    times.push(await timed(() => backend.request('GET', path)));
    await delay(60);
  }
  figureOfTimes(title, times, 50);
}

async function measureAsleep(backend: BackendProcess): Promise<void> {
  await backend.call('load', false);
  for (const _ of range(PASSES)) {
    await backend.request('POST', '/clusters/dev/tasks/sleep/runs');
    await delay(1000);
  }
  const { cpu } = await backend.call('load');
  figure('CPU for a run with nothing to do', millis(cpu / PASSES));
  await measureTab(backend, "A sleeping pool's tab", poolPath(0));
  await figureOfLoad('during those', backend);
}

/** As the woken previews' pods would. The pools then stay up, although they are due asleep. */
async function occupyPools({ admin }: Rig): Promise<void> {
  for (const name of range(POOLS).map(poolOf)) {
    await admin.post('/api/v1/nodes', {
      metadata: { name, labels: { 'eks.amazonaws.com/nodegroup': name } },
    });
    await admin.post('/api/v1/namespaces/default/pods', {
      metadata: { name },
      spec: { ...podOf(name).spec, nodeName: name },
    });
  }
}

/** The visited previews come last in the cluster's list, where they take longest to find. */
async function measureStart(
  rig: Rig,
  backend: BackendProcess,
  previews: number,
): Promise<void> {
  const visited = range(previews)
    .sort((a, b) => (namespaceOf(a) < namespaceOf(b) ? -1 : 1))
    .slice(-VISITED);
  const more = rig.sandbox.followAudit();
  await floodDuring(
    backend,
    visited.map(namespaceOf),
    'A visit, while the pools start',
    () => delay(START_TAKES / 2),
  );
  await figureOfLoad('during those', backend);
  await measureTab(backend, "A waiting entity's tab", entityPath(visited[0]));
  if ((await more()).some(({ verb }) => verb === 'patch'))
    throw new Error('The previews have not waited for the pools');
  await occupyPools(rig);
  await delay(START_TAKES / 2);
  await awaitPatches(more, VISITED * PER_PREVIEW);
}

/** The previews of `environments`, and node pools that sleep whenever no preview needs them. */
export async function benchPools(previews: number, profile?: string) {
  const [rig, aws] = await Promise.all([
    Rig.start({ hasControllers: false }),
    AwsStandIn.start({ delays: { stopping: 2000, starting: START_TAKES } }),
  ]);
  const arns: string[] = [];
  for (const pool of range(POOLS))
    arns.push(await aws.addNodegroup(poolOf(pool)));
  await addPreviews(
    rig,
    previews,
    arns.map((arn, pool) =>
      entityOf(`resource:default/${poolOf(pool)}`, {
        'amazonaws.com/arn': arn,
        'sleep-cycles/awake': 'on-demand',
      }),
    ),
  );
  heading(
    `${previews} namespaces with ${previews * PER_PREVIEW} Deployments, on ${POOLS} node pools`,
  );
  const backend = await startBackend(rig, previews, { aws, profile });
  await eventually(async () => {
    for (const pool of range(POOLS)) {
      const { clusters } = await backend.request<EntityAvailability>(
        'GET',
        poolPath(pool),
      );
      const state = clusters[0]?.state;
      if (state !== 'asleep') throw new Error(`Pool ${pool} is ${state}`);
    }
  }, 2 * MINUTE);

  await measureAsleep(backend);
  await measureStart(rig, backend, previews);
  await backend.call('load');
  await measurePresses(
    rig,
    backend,
    roundOf(0, previews),
    'First write after a Wake of one preview',
  );
  await figureOfLoad('during those', backend);
  await rig.stop();
  await aws.stop();
}
