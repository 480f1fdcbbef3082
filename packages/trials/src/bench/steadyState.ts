import { setTimeout as delay } from 'node:timers/promises';
import { range } from 'lodash';
import { BackendProcess } from '../rig/BackendProcess';
import { Rig } from '../rig/Rig';
import { entityPath, SERVICES } from './previews';
import { figure, figureOfLoad, figureOfTimes } from './report';
import { MINUTE, timeRequests } from './timing';

const IDLE_MINUTES = 2;
const TABS = 60;
const PAGES = 20;

export async function measureIdleCpu(
  { sandbox }: Rig,
  backend: BackendProcess,
): Promise<void> {
  const more = sandbox.followAudit();
  await backend.call('load', false);
  await delay(IDLE_MINUTES * MINUTE);
  const share = (await backend.call('load')).cpu / IDLE_MINUTES / MINUTE;
  const requests = (await more()).filter(({ verb }) => verb !== 'watch');
  figure(
    'CPU when idle',
    `${(100 * share).toFixed(1)}% of a core, ${requests.length / IDLE_MINUTES} requests a minute`,
    ['at most 1%', share <= 0.01],
  );
}

/** What an entity's tab, the fleet page and the Maintenance tab poll for. */
export async function measurePolls(
  backend: BackendProcess,
  tasks: string[],
): Promise<void> {
  await backend.call('load');
  figureOfTimes(
    "An entity's tab",
    await timeRequests(
      backend,
      range(TABS).map(tab => entityPath(tab % SERVICES)),
      60,
    ),
    50,
  );
  for (const path of [
    '/fleet',
    '/clusters',
    ...tasks.map(task => `/clusters/dev/tasks/${task}/plan`),
  ])
    figureOfTimes(
      `GET ${path.replace('/clusters/dev/tasks', 'TASK')}`,
      await timeRequests(backend, Array(PAGES).fill(path), 400),
      150,
    );
  await figureOfLoad('during those', backend);
}
