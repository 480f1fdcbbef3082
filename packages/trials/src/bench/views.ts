import { range } from 'lodash';
import { BackendProcess, Caller, GUEST_TEAMS } from '../rig/BackendProcess';
import { Company } from './Company';
import {
  entityPath,
  namespaceOf,
  PER_NAMESPACE,
  PER_SYSTEM,
  SYSTEMS_PER_TEAM,
} from './population';
import { figure, figureOfLoad, figureOfTimes, millis } from './report';
import { DAY, spread, timed, timeRequests } from './timing';

const TABS = 200;
const PAGES = 64;
const OTHERS = 20;
const NAMESPACES_PER_PAGE = 100;
const EXPORTED_DAYS = 30;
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

/** What the tabs and the fleet page load beside their main request, and what scripts ask for. */
async function measureOtherLists(
  { count }: Company,
  backend: BackendProcess,
): Promise<void> {
  const cluster = '/clusters/dev';
  const system = (index: number) =>
    `/entities/system/default/system-${Math.floor(index / PER_SYSTEM)}`;
  const team = (index: number) =>
    `/entities/group/default/team-${Math.floor(index / PER_SYSTEM / SYSTEMS_PER_TEAM)}`;
  const lists: Record<string, (index: number) => string> = {
    "An entity's history": index => `${entityPath(index)}/history`,
    "An entity's savings": index => `${entityPath(index)}/savings`,
    "A System's parts": system,
    "A System's history": index => `${system(index)}/history`,
    "A team's parts": team,
    "A team's history": index => `${team(index)}/history`,
    "A cluster's history": () => `${cluster}/history`,
    'Its failures': () => `${cluster}/history?outcome=failed`,
    'The history of a quiet task': () => `${cluster}/history?task=drain`,
    'One namespace': index => `${cluster}/namespaces/${namespaceOf(index)}`,
    'A page of namespaces': index =>
      `${cluster}/namespaces?limit=${NAMESPACES_PER_PAGE}&offset=${Math.floor(index / PER_NAMESPACE)}`,
    'All namespaces': () => `${cluster}/namespaces`,
  };
  for (const [measure, pathOf] of Object.entries(lists))
    figureOfTimes(
      measure,
      await timeRequests(backend, spread(OTHERS, 0, count).map(pathOf), 100),
      150,
    );
}

async function measureExport(
  { rig }: Company,
  backend: BackendProcess,
): Promise<void> {
  const from = new Date(rig.now - EXPORTED_DAYS * DAY).toISOString();
  const took = await timed(() =>
    backend.requestText('GET', `/savings.csv?from=${from.slice(0, 10)}`),
  );
  figure(
    `An export of ${EXPORTED_DAYS} days, split in every way`,
    millis(took),
  );
  await figureOfLoad('during that', backend);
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
  await measureOtherLists(company, backend);
  await figureOfLoad('during those', backend);
  await measureExport(company, backend);
  // The sleep task lists the pods of what is slow to start or stop.
  const { length } = (await more()).filter(
    ({ verb, requestURI }) => verb !== 'watch' && !requestURI.includes('/pods'),
  );
  figure('Requests to the cluster, but for pods', String(length), [
    'none',
    length === 0,
  ]);
}
