import { KINDS } from 'backstage-plugin-sleep-cycles-node/internal';
import * as fc from 'fast-check';
import { chunk, range, remove, sortBy } from 'lodash';
import { component } from '../../__testUtils__/entities';
import { CHANGES, stepsOf } from '../../__testUtils__/planChanges';
import { ID, NAMES, PlanWorld } from '../../__testUtils__/PlanWorld';
import { Decider } from './Decider';

const SELECTOR = 'backstage.io/kubernetes-label-selector';

it.each([
  { run: 'real', numRuns: 80, inOrder: actions => actions },
  // The sleeps that it remembers come first.
  { run: 'dry', numRuns: 40, inOrder: actions => sortBy(actions, 'position') },
])(
  'in a $run run, a plan that leaves steady workloads out, and its scopes, are the same as from scratch',
  async ({ run, numRuns, inOrder }) => {
    const ordered = plan => ({ ...plan, actions: inOrder(plan.actions) });
    await fc.assert(
      fc.asyncProperty(stepsOf(CHANGES), async steps => {
        const world = new PlanWorld({ dryRun: run === 'dry' });
        await world.settle();
        for (const {
          change: [name, ...values],
          then,
        } of steps) {
          CHANGES[name][1](world, ...values);
          const plan = await world.plan();
          expect(ordered(plan)).toEqual(ordered(await world.plan(true)));
          await world[then]?.(plan);
        }
      }),
      { seed: 1, numRuns },
    );
  },
);

it('a dry run decides no workload again while nothing changes', async () => {
  const world = new PlanWorld({ dryRun: true });
  await world.settle();
  const decide = jest.spyOn(Decider.prototype, 'decide');
  expect((await world.plan()).actions).toContainEqual(
    expect.objectContaining({ type: 'sleep' }),
  );
  expect(decide).not.toHaveBeenCalled();
  decide.mockRestore();
});

it('the next run is the same as from scratch, however many changes have come since it was last asked for', async () => {
  await fc.assert(
    fc.asyncProperty(stepsOf(CHANGES), async steps => {
      const world = new PlanWorld();
      await world.settle();
      for (const some of chunk(steps, 3)) {
        await world.nextRun();
        for (const {
          change: [name, ...values],
          then,
        } of some) {
          CHANGES[name][1](world, ...values);
          await world[then]?.(await world.plan());
        }
        expect(await world.nextRun()).toBe((await world.plan(true)).changesAt);
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});

it('asking for the next run again decides no workload', async () => {
  const world = new PlanWorld();
  await world.settle();
  await world.nextRun();
  const decide = jest.spyOn(Decider.prototype, 'decide');
  expect(await world.nextRun()).toBe(Date.parse('2035-01-08T12:10Z'));
  expect(decide).not.toHaveBeenCalled();
  decide.mockRestore();
});

it('after hundreds of entities change at once, the plan is the same as from scratch', async () => {
  const world = new PlanWorld();
  await world.settle();
  for (const index of range(300))
    world.entities[`more-${index}`] = component(`more-${index}`);
  world.workloads.shift();
  world.annotate('job', ID, 'loose');
  const plan = await world.plan();
  expect(plan.scopes.join()).toMatch(/job shop \| 0 \| shop\/loose/);
  expect(plan).toEqual(await world.plan(true));
});

it('two slow sleepers with one id are both decided', async () => {
  const world = new PlanWorld();
  const type = { ...KINDS.Deployment, readyWhen: 'Ready' };
  const twins = [2, 7];
  twins.forEach(at => world.change(at, () => ({ type, uid: 'same' })));
  const decide = jest.spyOn(Decider.prototype, 'decide');
  await world.plan();
  const ids = decide.mock.calls.map(([{ id }]) => id);
  decide.mockRestore();
  expect(ids.filter(id => id === 'same')).toHaveLength(twins.length);
});

const REACHED = [
  [
    "an entity's hours change",
    world => world.annotate('api', 'sleep-cycles/awake', '09:00-17:00'),
    ['shop/api', 'shop/db', 'pr-1/api', 'pr-1/db', 'pr-2/api'],
  ],
  [
    'an entity gains a dependency',
    world => CHANGES.relation[1](world, 'job', 'dependsOn', 'db'),
    ['shop/db', 'shop/job', 'pr-1/db', 'pr-1/job', 'pr-2/job'],
  ],
  [
    'a preview gets a database of its own',
    world => world.add('pr-2', 'db'),
    ['shop/db', 'pr-2/db'],
  ],
  [
    'a workload is deleted',
    world => remove(world.workloads, { namespace: 'pr-1', name: 'api' }),
    ['shop/api', 'shop/db', 'pr-1/db'],
  ],
  [
    "one of an entity's two workloads is deleted",
    world => world.workloads.pop(),
    ['pr-1/api', 'pr-1/db'],
    world => world.add('pr-1', 'api'),
  ],
  [
    "an entity's id takes workloads from another's selector",
    world => world.annotate('job', ID, 'web'),
    [
      ...['shop/web', 'shop/api', 'shop/db', 'shop/job'],
      ...['pr-1/web', 'pr-1/api', 'pr-1/db', 'pr-1/job'],
      ...['pr-2/web', 'pr-2/api', 'pr-2/job'],
    ],
    world => world.annotate('web', SELECTOR, `${ID}=web`),
  ],
  [
    'a namespace changes',
    world => world.setNamespace('pr-1'),
    NAMES.map(name => `pr-1/${name}`),
  ],
];

describe('only what a change can reach is decided again, after', () => {
  afterEach(() => jest.restoreAllMocks());

  it.each(REACHED)('%s', async (...[, change, reached, prepare]) => {
    const world = Object.assign(new PlanWorld(), { use: undefined });
    prepare?.(world);
    await world.settle();
    const decide = jest.spyOn(Decider.prototype, 'decide');
    await world.plan();
    expect(decide).not.toHaveBeenCalled();

    change(world);
    await world.plan();
    expect(
      decide.mock.calls.map(([{ namespace, name }]) => `${namespace}/${name}`),
    ).toEqual(reached);
  });
});
