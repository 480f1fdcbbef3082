import { range } from 'lodash';
import { BackendProcess, Caller, GUEST_TEAMS } from '../rig/BackendProcess';
import { Company } from './Company';
import { entityPath, PER_SYSTEM, SYSTEMS_PER_TEAM } from './population';
import { figure, figureOfLoad, figureOfTimes, millis } from './report';
import { spread, timeRequests } from './timing';

const TABS = 200;
const PAGES = 64;
const LISTS = [
  'asleep',
  'upcoming',
  'overrides',
  'problems',
  'unscheduled',
  'unused',
  'namespaces',
  'savings',
];

function figureOfList(measure: string, times: number[]): void {
  figureOfTimes(measure, times, 150);
  figure('The first of those', millis(times[0]), [
    'at most 150 ms',
    times[0] <= 150,
  ]);
}

/** Requests are spaced out, so that the cluster changes between any two of them. */
async function measureRequests(
  backend: BackendProcess,
  entities: number,
  [who, caller]: [string, Caller?],
): Promise<void> {
  const timesOf = (paths: string[], pause: number) =>
    timeRequests(backend, paths, pause, caller);
  figureOfTimes(
    `An entity's tab, for ${who}`,
    await timesOf(spread(TABS, 0, entities).map(entityPath), 60),
    50,
  );
  const pages = await timesOf(
    range(PAGES).map(page => `/fleet?list=${LISTS[page % LISTS.length]}`),
    400,
  );
  figureOfList(`GET /fleet, each list, for ${who}`, pages);
  // The fleet page asks for this too.
  figureOfList(
    `GET /clusters, for ${who}`,
    await timesOf(Array(PAGES).fill('/clusters'), 400),
  );
}

export async function measureViews(
  company: Company,
  backend: BackendProcess,
): Promise<void> {
  const more = company.rig.sandbox.followAudit();
  const user = await company.signIn();
  await backend.call('load');
  await measureRequests(backend, company.count, ['a service']);
  await measureRequests(backend, GUEST_TEAMS * SYSTEMS_PER_TEAM * PER_SYSTEM, [
    'a user',
    user,
  ]);
  await figureOfLoad('during those', backend);
  // The sleep task lists the pods of what is slow to start or stop.
  const { length } = (await more()).filter(
    ({ verb, requestURI }) => verb !== 'watch' && !requestURI.includes('/pods'),
  );
  figure('Requests to the cluster, but for pods', String(length), [
    'none',
    length === 0,
  ]);
}
