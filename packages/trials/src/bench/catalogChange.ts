import { setTimeout as delay } from 'node:timers/promises';
import { map, mapValues, merge, range, reject } from 'lodash';
import type { Load } from '../rig/backendMain';
import { BackendProcess } from '../rig/BackendProcess';
import { Company } from './Company';
import { componentOf, nameOf, SELECTOR } from './population';
import { figure, millis } from './report';
import { median, MINUTE } from './timing';

// The scheduler's poll, the reading of the catalog and a tick. It always holds three ticks.
const REFRESH = 15_000;
// It is found by a selector.
const CHANGED = 15;
// About every third reading has a major garbage collection. With fewer rounds, all of one sort may.
const CHANGE_ROUNDS = 10;
// The scheduler's poll, and the jobs.
const JOBS = 7000;
const READINGS_PER_MINUTE = 3;

/** Starts the next minute and has its work done, which would otherwise fall on some readings and not on others. It counts in the idle figure. */
async function runMinuteJobs({ rig }: Company, backend: BackendProcess) {
  await rig.travel(Math.ceil(rig.now / MINUTE) * MINUTE);
  await Promise.all([
    backend.triggerJob('report'),
    backend.triggerJob('remove-orphaned-overrides'),
    backend.request('POST', '/clusters/dev/tasks/sleep/runs'),
    delay(JOBS),
  ]);
}

/** Returns what a reading of the catalog with one changed entity costs. A major garbage collection comes with or without a change, so readings with one are left out. */
export async function measureCatalogChange(
  company: Company,
  backend: BackendProcess,
): Promise<number> {
  const refresh = async (watchesLoop: boolean) => {
    await backend.call('load', watchesLoop);
    await backend.triggerJob('refresh-policy');
    await delay(REFRESH);
    return backend.call('load');
  };
  const entity = componentOf(CHANGED);
  const edit = (annotations: Record<string, string>, spec = {}) =>
    company.changeEntity(merge(entity, { metadata: { annotations }, spec }));
  // Another System's, and found by discovery until a selector takes it.
  const other = (round: number) => nameOf(21 + 20 * round);
  const changes: Record<string, (round: number) => Promise<unknown>> = {
    none: async () => {},
    hours: round => edit({ 'sleep-cycles/awake': `05:${10 + round}-17:00` }),
    selector: round =>
      edit({ [SELECTOR]: `app in (${nameOf(CHANGED)},${other(round)})` }),
    dependsOn: round =>
      edit(
        { 'example.com/round': String(round) },
        { dependsOn: [`component:default/${other(round + 1)}`] },
      ),
  };
  // The sorts take turns, so that a slow minute of the machine falls on all of them.
  const loads = mapValues(changes, (): Load[] => []);
  let readings = 0;
  for (const round of range(1 + CHANGE_ROUNDS)) {
    for (const [what, change] of Object.entries(changes)) {
      if (readings++ % READINGS_PER_MINUTE === 0)
        await runMinuteJobs(company, backend);
      const before = await company.catalogRevision();
      await change(round);
      // Watching the event loop takes more CPU than a change, so the first round only times the blocks.
      loads[what].push(await refresh(round === 0));
      if (what !== 'none' && (await company.catalogRevision()) === before)
        throw new Error(`The reading has missed a change to ${what}`);
    }
  }
  const { none, ...changed } = mapValues(loads, ([{ delayMax }, ...rest]) => {
    const cpus = map(reject(rest, 'majorGcs'), 'cpu');
    return { cpus, cpu: median(cpus), delayMax };
  });
  const describe = ({ cpu, cpus }: typeof none) =>
    `${millis(cpu)} (${cpus.map(Math.round).join(', ')})`;
  figure('A reading of the catalog with no change', `CPU ${describe(none)}`);
  const costs = Object.entries(changed).map(([what, sort]) => {
    const { cpu, delayMax } = sort;
    figure(
      `A change to one entity's ${what}`,
      `CPU ${millis(cpu - none.cpu)} more, ${describe(sort)}; longest block ${millis(delayMax)}`,
      // Far less than with no change only shows that the readings vary too much to tell.
      ['within 50 ms of that', Math.abs(cpu - none.cpu) <= 50],
    );
    return cpu;
  });
  return Math.max(...costs);
}
