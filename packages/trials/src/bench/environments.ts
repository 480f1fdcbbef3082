import { setTimeout as delay } from 'node:timers/promises';
import { range } from 'lodash';
import { BackendProcess } from '../rig/BackendProcess';
import { Rig } from '../rig/Rig';
import { measureBareHeap, measureHeap } from './heap';
import {
  addPreviews,
  entityPath,
  measurePresses,
  namespaceOf,
  PER_PREVIEW,
  roundOf,
  SERVICES,
  startBackend,
} from './previews';
import { figure, heading, millis } from './report';
import { percentile } from './timing';
import { floodDuring, measureFirstVisits } from './visits';

const VIEWS = 20;
const FLOODED = 10;

async function measureViews(backend: BackendProcess, previews: number) {
  const timeOf = async (path: string) => {
    const start = performance.now();
    await backend.request('GET', path);
    return performance.now() - start;
  };
  const times = [];
  await backend.call('load');
  for (const view of range(VIEWS)) times.push(await timeOf(entityPath(view)));
  figure(
    `GET ENTITY, with ${previews / SERVICES} environments`,
    `p95 ${millis(percentile(times, 95))}`,
  );
  figure('GET /fleet', millis(await timeOf('/fleet?list=namespaces')));
  figure(
    'GET /clusters/dev/namespaces',
    millis(await timeOf('/clusters/dev/namespaces')),
  );
  figure(
    'Longest event-loop delay meanwhile',
    millis((await backend.call('load')).delayMax),
  );
}

/** One cluster of sleeping previews, five Deployments in each, which a convention finds. */
export async function benchEnvironments(previews: number, profile?: string) {
  const rig = await Rig.start({ hasControllers: false });
  await addPreviews(rig, previews);
  heading(`${previews} namespaces with ${previews * PER_PREVIEW} Deployments`);
  const bareHeap = await measureBareHeap(rig);

  const backend = await startBackend(rig, previews, { profile });
  const round = (number: number) => roundOf(number, previews);
  await measurePresses(
    rig,
    backend,
    round(0),
    'First write after a Wake of one preview',
  );
  await measureFirstVisits(
    rig,
    backend,
    round(1).map(namespaceOf),
    PER_PREVIEW,
  );
  const flooded = (number: number) =>
    round(number).slice(0, FLOODED).map(namespaceOf);
  await floodDuring(backend, flooded(2), 'A visit, at 500 a second', () =>
    delay(57_000),
  );
  await floodDuring(
    backend,
    flooded(4),
    'The same, beside the Wakes above',
    () =>
      measurePresses(rig, backend, round(3), 'A Wake, at 500 visits a second'),
  );
  await measureViews(backend, previews);
  await measureHeap(backend, bareHeap);
  await rig.stop();
}
