import { map, max, range, sum, uniq } from 'lodash';
import type { Load } from '../rig/backendMain';
import { BackendProcess } from '../rig/BackendProcess';
import { Rig } from '../rig/Rig';
import { measureFloor } from './baselines';
import { Company } from './Company';
import { figure, figureOfBlock, millis, seconds } from './report';
import { crossEdge, median } from './timing';

// A shared machine can be half as fast in one minute as in the next. The first round
// also favours the floors, since the API server gets slower until its heap has filled.
const ROUNDS = 5;
const EDGES = [
  ['sleep', '18:00'],
  ['wake', '08:00'],
] as const;

const CONFLICTS =
  /^apiserver_request_total\{code="409".*resource="deployments".*verb="PATCH".* (\d+)$/m;

/** The patches so far that a status update has overtaken. They write nothing, but the audit log has no answers to tell them by. */
async function countConflicts({ admin }: Rig): Promise<number> {
  return Number(CONFLICTS.exec(await admin.metrics())?.[1] ?? 0);
}

/** Both floors, and then a new backend that sleeps all and wakes all. The backend is left running. */
async function measureRound(
  { rig, count }: Company,
  start: () => Promise<BackendProcess>,
) {
  const marked = await measureFloor(rig, count, true);
  const bare = await measureFloor(rig, count);
  const backend = await start();
  const steps = [];
  for (const [step, time] of EDGES) {
    let before = 0;
    const { first, last, writes } = await crossEdge(
      rig,
      time,
      count,
      async () => {
        await backend.call('load');
        before = await countConflicts(rig);
      },
    );
    const load = await backend.call('load');
    const conflicts = (await countConflicts(rig)) - before;
    steps.push({
      ...load,
      first,
      last,
      writes: writes.length - conflicts,
      conflicts,
      floors: { bare: bare[step], marked: marked[step] },
    });
  }
  return { backend, steps };
}

/** Lets the floors and the backend take turns. Returns the last backend, and the CPU time to sleep and wake all. */
export async function measureEdges(
  company: Company,
  start: () => Promise<BackendProcess>,
) {
  const rounds: Array<Awaited<ReturnType<typeof measureRound>>> = [];
  for (const round of range(ROUNDS)) {
    await rounds[round - 1]?.backend.stop();
    rounds.push(await measureRound(company, start));
  }

  const cpus = EDGES.map(([step], index) => {
    const all = rounds.map(({ steps }) => steps[index]);
    const worst = (name: 'first' | 'conflicts' | keyof Load) =>
      max(map(all, name))!;
    const against = (floor: 'bare' | 'marked') =>
      all.map(({ last, floors }) => last / floors[floor]);
    const describe = (ratios: number[]) =>
      `${median(ratios).toFixed(2)} times (${ratios.map(ratio => ratio.toFixed(2)).join(', ')})`;
    figure(`All to ${step}`, map(all, 'last').map(seconds).join(', '));
    figure('Against the bare floor', describe(against('bare')), [
      'median at most 1.25',
      median(against('bare')) <= 1.25,
    ]);
    figure('Against the floor with marks', describe(against('marked')));
    figure('Its first write', `${millis(worst('first'))} after the edge`, [
      'at most 2 s',
      worst('first') <= 2000,
    ]);
    figure(
      'Its writes',
      `${uniq(map(all, 'writes')).join(' or ')}, and up to ${worst('conflicts')} more that met a conflict`,
      [
        'one for each workload',
        all.every(({ writes }) => writes === company.count),
      ],
    );
    const cpu = median(map(all, 'cpu'));
    figureOfBlock(`in mid-${step}`, {
      delayMax: worst('delayMax'),
      delayP99: worst('delayP99'),
      blockCpuMax: worst('blockCpuMax'),
      gcMax: worst('gcMax'),
      cpu,
    });
    return cpu;
  });
  return { backend: rounds.at(-1)!.backend, cpu: sum(cpus) };
}
