import { map, max, range, sum } from 'lodash';
import type { Load } from '../rig/backendMain';
import { BackendProcess } from '../rig/BackendProcess';
import { measureFloor } from './baselines';
import { Company } from './Company';
import { figure, figureOfBlock, millis, seconds } from './report';
import { crossEdge, median, mostWrites } from './timing';

// A shared machine can be half as fast in one minute as in the next. The first round
// also favours the floors, since the API server gets slower until its heap has filled.
const ROUNDS = 5;
const EDGES = [
  ['sleep', '18:00'],
  ['wake', '08:00'],
] as const;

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
    const { first, last, writes } = await crossEdge(rig, time, count, () =>
      backend.call('load'),
    );
    steps.push({
      ...(await backend.call('load')),
      first,
      last,
      writesEach: mostWrites(writes),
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
    const worst = (name: 'first' | 'writesEach' | keyof Load) =>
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
    figure(
      'Its first write, and writes per workload',
      `${millis(worst('first'))} after the edge, at most ${worst('writesEach')}`,
      [
        'at most 2 s, and 1',
        worst('first') <= 2000 && worst('writesEach') === 1,
      ],
    );
    const cpu = median(map(all, 'cpu'));
    figureOfBlock(`in mid-${step}`, {
      delayMax: worst('delayMax'),
      delayP99: worst('delayP99'),
      gcMax: worst('gcMax'),
      cpu,
    });
    return cpu;
  });
  return { backend: rounds.at(-1)!.backend, cpu: sum(cpus) };
}
