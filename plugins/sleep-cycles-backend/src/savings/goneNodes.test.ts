import { baselineOf, goneNodes, withCensus } from './goneNodes';

const DAY = 86_400_000;
const CPUS = { small: 2, large: 8 };
const census = (podsAsleep, counts, more) => ({
  at: 0,
  podsAsleep,
  stopped: [],
  known: [],
  groups: Object.entries(counts).map(([type, count]) => ({
    type,
    count,
    cpu: CPUS[type],
  })),
  ...more,
});

it.each([
  [
    'nodes that went count',
    census(9, { small: 1, large: 1 }),
    { small: 3, large: 1 },
  ],
  ['none count where nothing more sleeps', census(1, {}), {}],
  ['each needs a pod that slept', census(3, {}), { small: 2 }],
  ['a large node makes up for four small', census(9, { large: 3 }), {}],
  ['new nodes are no saving', census(9, { small: 9, large: 2 }), {}],
])('%s', (_, now, expected) => {
  const gone = goneNodes(census(1, { small: 4, large: 2 }), now);
  expect(
    Object.fromEntries(gone.map(({ type, count }) => [type, count])),
  ).toEqual(expected);
});

it.each([
  ['known', { sleeperId: 'pool' }, ['pool']],
  ['not yet tagged', {}, []],
])(
  'the machines of a stopped pool that was %s are not counted again, but those that went before its stop are',
  (_, group, known) => {
    const groups = [{ type: 'small', count: 5, cpu: 2, ...group }];
    const stopped = [{ sleeperId: 'pool', type: 'small', count: 2 }];
    expect(
      goneNodes(census(0, {}, { groups, known }), census(9, {}, { stopped })),
    ).toMatchObject([{ count: 3 }]);
  },
);

it('a stopped pool of two types takes its machines off once', () => {
  const groups = Object.entries(CPUS).map(([type, cpu]) => ({
    type,
    cpu,
    count: 5,
    sleeperId: 'pool',
  }));
  const stopped = [{ sleeperId: 'pool', count: 2 }];
  expect(
    goneNodes(
      census(0, {}, { groups, known: ['pool'] }),
      census(20, {}, { stopped }),
    ),
  ).toMatchObject([{ count: 3 }, { count: 5 }]);
});

it('two pools that were tagged late take all their machines off, whichever comes first', () => {
  const stopped = [
    { sleeperId: 'mixed', count: 2 },
    { sleeperId: 'plain', type: 'small', count: 2 },
  ];
  expect(
    goneNodes(census(0, { small: 2, large: 2 }), census(9, {}, { stopped })),
  ).toEqual([]);
});

it('the baseline is the latest time of the last week at which the least was asleep', () => {
  const samples = [
    [0, 0],
    [2, 3],
    [2.5, 3],
    [2.7, 9],
    [6, 5],
  ];
  const kept = samples.reduce(
    (all, [day, pods]) => withCensus(all, census(pods, {}, { at: day * DAY })),
    [],
  );
  expect(baselineOf(kept).at).toBe(0);
  const later = withCensus(kept, census(9, {}, { at: 8 * DAY }));
  expect(baselineOf(later).at).toBe(2.5 * DAY);
});
