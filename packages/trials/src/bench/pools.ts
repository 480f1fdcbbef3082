import { setTimeout as delay } from 'node:timers/promises';
import { EntityAvailability } from 'backstage-plugin-sleep-cycles-common';
import { difference, range } from 'lodash';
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
import {
  figure,
  figureOfLoad,
  figureOfTimes,
  heading,
  millis,
  seconds,
} from './report';
import {
  awaitPatches,
  median,
  MINUTE,
  receivedAt,
  timeRequests,
} from './timing';
import { floodDuring } from './visits';

const POOLS = 3;
const TABS = 100;
const PASSES = 20;
const VISITED = 10;
const START_TAKES = MINUTE;

const poolOf = (index: number) => `pool-${index}`;
const poolPath = (index: number) =>
  `/entities/resource/default/${poolOf(index)}`;

async function awaitPoolsAsleep(backend: BackendProcess): Promise<void> {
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
}

async function measureTab(
  backend: BackendProcess,
  title: string,
  path: string,
): Promise<void> {
  const times = await timeRequests(backend, Array(TABS).fill(path), 60);
  figureOfTimes(title, times, 50);
}

async function measureAsleep(backend: BackendProcess): Promise<void> {
  const cpus = [];
  for (const _ of range(PASSES)) {
    await backend.call('load', false);
    await backend.request('POST', '/clusters/dev/tasks/sleep/runs');
    await delay(1000);
    cpus.push((await backend.call('load')).cpu);
  }
  figure('CPU for a run with nothing to do', `median ${millis(median(cpus))}`);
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

async function measureStart(
  rig: Rig,
  backend: BackendProcess,
  visited: number[],
): Promise<void> {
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

/** Every preview is due awake at once, and waits for the pools. */
async function measureWakeOfAll(
  rig: Rig,
  backend: BackendProcess,
  previews: number,
): Promise<void> {
  await rig.admin.delete(
    '/api/v1/namespaces/default/pods?gracePeriodSeconds=0',
  );
  // The overrides and the visits run out.
  await rig.travel(rig.now + 2 * 60 * MINUTE);
  await awaitPoolsAsleep(backend);
  await delay(10_000);

  const more = rig.sandbox.followAudit();
  await backend.call('load');
  await backend.request('POST', '/clusters/dev/overrides', {
    state: 'awake',
    for: '1h',
  });
  await floodDuring(
    backend,
    range(VISITED).map(namespaceOf),
    'A visit, while all wait for the pools',
    () => delay(START_TAKES / 2),
  );
  await figureOfLoad('during those', backend);
  await measureTab(backend, "A waiting entity's tab", entityPath(0));
  const writes = await awaitPatches(more, previews * PER_PREVIEW);
  figure(
    'Then all wake in',
    seconds(receivedAt(writes.at(-1)!) - receivedAt(writes[0])),
  );
  await figureOfLoad('until then', backend);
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
  await awaitPoolsAsleep(backend);
  await measureAsleep(backend);
  // These come last in the cluster's list, where they take longest to find.
  const visited = range(previews)
    .sort((a, b) => (namespaceOf(a) < namespaceOf(b) ? -1 : 1))
    .slice(-VISITED);
  await measureStart(rig, backend, visited);
  await backend.call('load');
  await measurePresses(
    rig,
    backend,
    difference(roundOf(0, previews), visited),
    'First write after a Wake of one preview',
  );
  await figureOfLoad('during those', backend);
  await measureWakeOfAll(rig, backend, previews);
  await rig.stop();
  await aws.stop();
}
