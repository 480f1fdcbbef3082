import { HOUR, MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import * as fc from 'fast-check';
import { findIndex, map, remove, uniq } from 'lodash';
import { entity } from '../../__testUtils__/entities';
import {
  CHANGES,
  oneOf,
  position,
  stepsOf,
} from '../../__testUtils__/planChanges';
import { HOURS, ID, PlanWorld, refOf } from '../../__testUtils__/PlanWorld';
import { IntentResolver } from '../../intent/IntentResolver';
import { Decider } from './Decider';

const POOLS = ['blue', 'green'];
const ANY = expect.anything();

/** All asleep. Each workload fits one pool, and a machine that is slow to start depends on `api`. */
async function sleepingWorld() {
  const world = new PlanWorld();
  const add = (id, awake, traits, relations) => {
    world.listed.push({
      id,
      kind: 'Machine',
      state: 'awake',
      isReady: true,
      ...traits,
    });
    world.entities[id] = entity(
      `resource:${id}`,
      { awake, 'cloud-resources': id },
      relations,
    );
  };
  for (const pool of POOLS)
    add(pool, 'on-demand', {
      sort: 'node-pool',
      nodes: { labels: { pool } },
      startEstimate: 3 * MINUTE,
    });
  add(
    'machine',
    '12:40-13:00',
    { startEstimate: 5 * MINUTE },
    { dependsOn: 'component:api' },
  );
  world.workloads.forEach((_, at) => place(world, at, POOLS[at % 2]));
  world.setNamespace('shop', 'lasting', { 'sleep-cycles/awake': 'on-demand' });
  world.annotate('job', 'sleep-cycles/awake', 'on-demand');
  world.annotate('web', 'sleep-cycles/awake', 'on-demand');
  await world.settle();
  return world;
}

function place(world, at, pool) {
  world.change(at, () => ({ placement: pool && { nodeSelector: { pool } } }));
}

function travel(world, time) {
  world.now = Date.parse(`2035-01-08T${time}Z`);
}

/** What a view shows of the pools, when it is called. */
function viewOf(world, { isFresh = false, later = 0 } = {}) {
  const { snapshot, context } = world.observe(isFresh);
  const decider = new Decider(
    snapshot,
    { ...context, now: context.now + later },
    later ? 'later' : 'present',
  );
  return POOLS.map(
    (_, at) => () => decider.decide(snapshot.slowSleepers[at]).decision,
  );
}

const WITH_POOLS = {
  ...CHANGES,
  place: [[position, oneOf([undefined, ...POOLS])], place],
  // Near the starts that come ahead of a window.
  travel: [
    [oneOf(['12:06', '12:08', '12:11', '12:31', '12:33', '12:36', '12:41'])],
    travel,
  ],
  machineHours: [
    [oneOf(HOURS)],
    (world, hours) => world.annotate('machine', 'sleep-cycles/awake', hours),
  ],
};

it('plans and overlapping views decide the pools as they would from scratch', async () => {
  const reasons = new Set();
  await fc.assert(
    fc.asyncProperty(stepsOf(WITH_POOLS), async steps => {
      const world = await sleepingWorld();
      for (const {
        change: [name, ...values],
        then,
      } of steps) {
        const [early, late] = viewOf(world);
        const expected = viewOf(world, { isFresh: true }).map(show => show());
        expect(early()).toEqual(expected[0]);

        WITH_POOLS[name][1](world, ...values);
        const plan = await world.plan();
        expect(plan).toEqual(await world.plan(true));
        // A snapshot reads its namespaces from the live cache.
        expect(late()).toEqual(name === 'namespace' ? ANY : expected[1]);
        map(plan.actions, 'reason').forEach(reason => reasons.add(reason));
        await world[then]?.(plan);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
  expect([...reasons]).toEqual(
    expect.arrayContaining(['needs-nodes', 'starts-early']),
  );
});

const positionOf = (world, name, namespace = 'pr-1') =>
  findIndex(world.workloads, { namespace, name });
const setNote = (world, name, note) => {
  const { uid } = world.workloads[positionOf(world, name)];
  world.memory = world.memory.with([[uid, note]]);
};

function startOnlyJob(world, note) {
  world.annotate('job', 'sleep-cycles/awake', '08:00-18:00');
  remove(
    world.workloads,
    ({ name, namespace }) => name === 'job' && namespace !== 'pr-1',
  );
  world.scale(positionOf(world, 'job'), 2, { labels: { [ID]: 'job' } });
  setNote(world, 'job', note);
}

it.each([
  [
    'it is excluded',
    'shop/loose',
    () => {},
    world =>
      CHANGES.exclude[1](world, positionOf(world, 'loose', 'shop'), true),
  ],
  [
    'the clock is set back into its window',
    'pr-1/job',
    world => world.annotate('job', 'sleep-cycles/awake', '08:00-11:00'),
    world => travel(world, '10:59'),
  ],
  [
    'what depends on it has to start early',
    'shop/api',
    world => travel(world, '12:34'),
    world => travel(world, '12:36'),
  ],
  [
    'a failure that only a view has seen is over',
    'pr-1/job',
    world => {
      startOnlyJob(world, { wokenAt: world.now - 3 * MINUTE });
      world.surroundings.podTroubles.of = () => ({ isLasting: true, age: 0 });
    },
    world => (world.surroundings.podTroubles.of = () => undefined),
  ],
  [
    'its note tells of a new wake',
    'pr-1/job',
    world =>
      startOnlyJob(world, { wokenAt: world.now - HOUR, isReported: true }),
    world => setNote(world, 'job', { wokenAt: world.now }),
  ],
])(
  'a pool wakes for a resting workload once %s',
  async (...[, name, prepare, change]) => {
    const world = Object.assign(await sleepingWorld(), { use: undefined });
    const shown = () =>
      viewOf(world)
        .map(show => show().skip?.message)
        .join();
    prepare(world);
    expect(shown()).not.toContain('Deployment');
    change(world);
    expect(shown()).toContain(`Deployment ${name}, which is waking`);
  },
);

describe('a view of the sleeping pools looks at', () => {
  afterEach(() => jest.restoreAllMocks());

  function workloadsLookedAt(shows) {
    const intentOf = jest
      .spyOn(IntentResolver.prototype, 'intentOf')
      .mockClear();
    shows.forEach(show => show());
    return uniq(
      intentOf.mock.calls
        .filter(([{ sort }]) => sort === 'workload')
        .map(([{ namespace, name }]) => `${namespace}/${name}`),
    );
  }

  async function worldWithNoMachine() {
    const world = await sleepingWorld();
    world.listed.pop();
    world.use = undefined;
    await world.settle();
    return world;
  }

  it('no workload while nothing changes, also after a forecast', async () => {
    const world = await worldWithNoMachine();
    viewOf(world, { later: HOUR }).forEach(show => show());
    expect(workloadsLookedAt(viewOf(world))).toEqual([]);
  });

  it('no workload once it is prepared, although another reader has had all forgotten', async () => {
    const world = await worldWithNoMachine();
    const { snapshot, context } = world.observe();
    const decider = new Decider(snapshot, context, 'present');
    await decider.prepare();
    CHANGES.override[1](world, '', undefined, 'asleep', 0);
    viewOf(world).forEach(show => show());
    const shows = snapshot.slowSleepers.map(pool => () => decider.decide(pool));
    expect(workloadsLookedAt(shows)).toEqual([]);
  });

  it('no workload after a wake, which had kept the pool from needing their leads', async () => {
    const world = await worldWithNoMachine();
    CHANGES.override[1](world, '', undefined, 'asleep', 0);
    CHANGES.override[1](world, refOf('job'), 'pr-2', 'awake', 0);
    viewOf(world).forEach(show => show());
    CHANGES.endOverride[1](world);
    expect(workloadsLookedAt(viewOf(world))).not.toContain('shop/web');
  });

  it('only what a Wake reaches', async () => {
    const world = await worldWithNoMachine();
    CHANGES.override[1](world, refOf('job'), 'pr-2', 'awake', 0);
    expect(workloadsLookedAt(viewOf(world))).toEqual(['pr-2/job']);
  });
});
