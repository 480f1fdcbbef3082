import { ConfigReader } from '@backstage/config';
import {
  HOUR,
  KINDS,
  mergeSnapshot,
  MINUTE,
  Policy,
  readConfig,
  toNamespace,
  toRecord,
  toWorkload,
  withMarks,
} from 'backstage-plugin-sleep-cycles-node/internal';
import * as fc from 'fast-check';
import { map, omit, range, remove } from 'lodash';
import { component, entity } from '../../__testUtils__/entities';
import { MAP_ENTRIES } from '../../database/entryChanges';
import { ScopeIndex } from '../../intent/ScopeIndex';
import { useKeyOf } from '../../intent/use';
import { Decider } from './Decider';
import { WorkloadSleeper } from './kubernetes/WorkloadSleeper';
import { planSleep } from './planSleep';
import { NO_NOTES } from './types';

const NAMES = ['web', 'api', 'db', 'job', 'loose'];
const NAMESPACES = ['shop', 'pr-1', 'pr-2'];
const HOURS = [undefined, '08:00-18:00', '12:10-12:30', 'on-demand', 'x'];
const ID = 'backstage.io/kubernetes-id';
const SELECTOR = 'backstage.io/kubernetes-label-selector';
const ABOVE = ['system:default/shop', 'group:default/team'];
const refOf = name => `component:default/${name}`;

/** All that a plan is made from. What has not changed stays the same object, as in the caches and stores. */
class World {
  now = Date.parse('2035-01-08T12:00:00Z');
  overrides = [];
  use = { visits: {}, stretches: {} };
  memory = NO_NOTES;
  workloads = [];
  deployed = 0;
  namespaces = {};
  minimums = {};
  entities = {
    team: entity('group:team'),
    shop: entity('system:shop', { awake: HOURS[2] }),
    web: component(
      'web',
      {},
      { dependsOn: 'component:api', partOf: 'system:shop' },
    ),
    api: component(
      'api',
      { awake: 'on-demand' },
      { dependsOn: 'component:db' },
    ),
    db: component('db', { awake: 'on-demand' }),
    job: component('job', { awake: HOURS[1] }),
  };

  constructor() {
    [this.config] = readConfig(
      new ConfigReader({
        sleepCycles: {
          timezone: 'UTC',
          environments: [
            { name: 'preview', namespaceSelector: 'sort=preview' },
          ],
          tasks: {
            sleep: {
              namespaces: NAMESPACES,
              idleAfter: '3m',
              grace: '2m',
              maxPostpone: '8m',
              dependencyTimeout: '1m',
            },
          },
          clusters: [{ name: 'dev' }],
        },
      }),
    ).clusters;
    NAMESPACES.forEach(name => this.setNamespace(name));
    this.surroundings = {
      namespace: name => this.namespaces[name],
      isSynced: () => true,
      autoscalerMinimum: ({ name }) => this.minimums[name] ?? 0,
      shutdowns: { isOver: () => true },
      podTroubles: { of: () => undefined },
    };
    // The second preview has no database of its own.
    for (const namespace of NAMESPACES)
      for (const name of NAMES)
        if (namespace !== 'pr-2' || name !== 'db') this.add(namespace, name);
    this.readCatalog();
  }

  setNamespace(
    name,
    sort = name === 'shop' ? 'lasting' : 'preview',
    annotations,
  ) {
    this.namespaces[name] = toNamespace({
      metadata: { name, uid: name, labels: { sort }, annotations },
    });
  }

  add(namespace, name) {
    const labels = {
      [ID]: name,
      ...(name === 'loose' && {
        'sparkfabrik.com/application-availability': 'working-hours',
      }),
    };
    const uid = `${namespace}/${name}/${this.deployed++}`;
    this.workloads.push(
      toWorkload(KINDS.Deployment, {
        metadata: {
          namespace,
          name,
          uid,
          labels,
          generation: 1,
          creationTimestamp: '2035-01-01T00:00:00Z',
        },
        spec: { replicas: 2 },
        status: { replicas: 2, readyReplicas: 2, updatedReplicas: 2 },
      }),
    );
  }

  change(position, changes) {
    const at = position % this.workloads.length;
    this.workloads[at] = {
      ...this.workloads[at],
      ...changes(this.workloads[at]),
    };
  }

  scale(position, replicas, more = {}) {
    this.change(position, ({ generation }) => ({
      replicas,
      wantedPods: replicas,
      pods: replicas,
      readyPods: 0,
      generation: generation + 1,
      ...more,
    }));
  }

  readCatalog() {
    this.catalog = mergeSnapshot(this.catalog, map(this.entities, toRecord), {
      now: this.now,
      settle: 0,
    });
    this.policy = new Policy(this.catalog, 0, undefined, this.policy);
  }

  annotate(name, key, value) {
    const { annotations } = this.entities[name].metadata;
    if (value) annotations[key] = value;
    else delete annotations[key];
    this.readCatalog();
  }

  /** With `isFresh`, from copies that no earlier plan has seen. */
  async plan(isFresh = false) {
    const { now, overrides, use, memory, suspension, surroundings } = this;
    const sleepers = this.workloads.map(
      workload =>
        (!isFresh &&
          this.sleepers?.find(
            known =>
              known.workload === workload && known.isCurrentIn(surroundings),
          )) ||
        new WorkloadSleeper(workload, surroundings),
    );
    if (!isFresh) this.sleepers = sleepers;
    const snapshot = {
      ...surroundings,
      sleepers,
      slowSleepers: sleepers.filter(({ sort }) => sort !== 'workload'),
      doubts: [],
    };
    const context = {
      ...{ now, overrides, use, memory, suspension },
      config: isFresh ? { ...this.config } : this.config,
      policy: isFresh
        ? new Policy(JSON.parse(JSON.stringify(this.catalog)), 0)
        : this.policy,
      trigger: { type: isFresh ? 'preview' : 'tick' },
      failureOf: () => undefined,
    };
    const plan = await planSleep(snapshot, context);
    const index = ScopeIndex.of(snapshot, context);
    return {
      ...omit(plan, 'skips', 'memory'),
      scopes: NAMES.flatMap(name =>
        [undefined, '*', ...NAMESPACES].map(namespace => {
          const scope = index.scope(refOf(name), namespace);
          return [
            scope.key,
            index.scopesOf(refOf(name)).indexOf(scope),
            map(scope.sleepers, 'id'),
            map(index.walk('dependants', [scope]), 'key'),
            map(index.walk('dependencies', [scope]), 'key'),
          ].join(' | ');
        }),
      ),
      actions: plan.actions.map(({ sleeper, ...action }) => ({
        ...action,
        position: sleepers.indexOf(sleeper),
      })),
    };
  }

  carryOut({ actions, memoryChanges }) {
    this.memory = MAP_ENTRIES.withChanges(
      this.memory,
      JSON.parse(JSON.stringify(memoryChanges)),
    );
    for (const { position, replicas, marks, type } of actions) {
      if (type === 'report-failure') continue;
      const labels = withMarks(this.workloads[position], marks);
      if (replicas === undefined) this.change(position, () => ({ labels }));
      else this.scale(position, replicas, { labels });
    }
  }

  /** Carries plans out until there is nothing to do. */
  async settle() {
    for (const _ of range(8)) {
      this.carryOut(await this.plan());
      this.workloads.forEach(({ readyPods, replicas }, position) => {
        if (readyPods !== replicas)
          this.change(position, () => ({ readyPods: replicas }));
      });
    }
  }
}

const oneOf = values => fc.constantFrom(...values);
const position = fc.nat(20);
const owner = oneOf(NAMES.slice(0, -1));
const key = fc
  .tuple(oneOf(NAMESPACES), oneOf([undefined, ...NAMES.map(refOf)]))
  .map(scope => useKeyOf(...scope));

/** Each kind of change, with its random arguments. */
const CHANGES = {
  wait: [
    [oneOf([-MINUTE, 1000, MINUTE, 2 * MINUTE, 4 * MINUTE, 6 * HOUR])],
    (world, millis) => (world.now += millis),
  ],
  scale: [[position, fc.nat(3)], (world, at, count) => world.scale(at, count)],
  ready: [
    [position],
    (world, at) =>
      world.change(at, ({ replicas }) => ({ readyPods: replicas })),
  ],
  relabel: [
    [position, oneOf(NAMES)],
    (world, at, name) =>
      world.change(at, ({ labels }) => ({ labels: { ...labels, [ID]: name } })),
  ],
  exclude: [
    [position, fc.boolean()],
    (world, at, isExcluded) => world.change(at, () => ({ isExcluded })),
  ],
  deploy: [
    [oneOf(NAMESPACES), oneOf(NAMES)],
    (world, ...place) => world.add(...place),
  ],
  remove: [
    [oneOf(NAMESPACES), oneOf(NAMES)],
    (world, namespace, name) => {
      if (world.workloads.length > 1)
        remove(world.workloads, { namespace, name });
    },
  ],
  namespace: [
    [
      oneOf(NAMESPACES),
      oneOf(['lasting', 'preview']),
      oneOf([
        undefined,
        { 'sleep-cycles/awake': HOURS[1] },
        { 'sleep-cycles/owners': 'group:default/other' },
      ]),
    ],
    (world, ...values) => world.setNamespace(...values),
  ],
  autoscaler: [
    [oneOf(NAMES), fc.nat(2)],
    (world, name, minimum) => (world.minimums[name] = minimum),
  ],
  asleepReplicas: [
    [owner, oneOf([undefined, '1'])],
    (world, name, count) =>
      world.annotate(name, 'sleep-cycles/asleep-replicas', count),
  ],
  override: [
    [
      oneOf(['', ...ABOVE, ...NAMES.map(refOf)]),
      oneOf([undefined, ...NAMESPACES]),
      oneOf(['awake', 'asleep', 'suspended']),
      oneOf([0, 0, MINUTE]),
    ],
    (world, entityRef, namespace, state, lead) => {
      const at = millis => new Date(world.now + millis).toISOString();
      world.overrides = [
        ...world.overrides,
        {
          entityRef,
          namespace,
          state,
          createdBy: 'ci',
          createdAt: at(0),
          from: lead ? at(lead) : undefined,
          until: at(3 * MINUTE),
        },
      ];
    },
  ],
  endOverride: [[], world => (world.overrides = world.overrides.slice(0, -1))],
  hours: [
    [oneOf(['team', 'shop', ...NAMES.slice(0, -1)]), oneOf(HOURS)],
    (world, name, hours) => world.annotate(name, 'sleep-cycles/awake', hours),
  ],
  finder: [
    [owner, oneOf([undefined, ...NAMES])],
    (world, name, id) => world.annotate(name, ID, id),
  ],
  relation: [
    [owner, oneOf(['dependsOn', 'partOf', 'ownedBy']), fc.option(owner)],
    (world, name, type, other) => {
      const targetRef =
        { partOf: ABOVE[0], ownedBy: ABOVE[1] }[type] ?? refOf(other);
      const changed = world.entities[name];
      changed.relations = changed.relations.filter(old => old.type !== type);
      if (other) changed.relations.push({ type, targetRef });
      world.readCatalog();
    },
  ],
  serves: [
    [owner, oneOf([undefined, 'dev'])],
    (world, name, clusters) =>
      world.annotate(name, 'sleep-cycles/serves-clusters', clusters),
  ],
  use: [
    [oneOf(['visits', 'stretches']), key],
    (world, kind, scope) => {
      const { now, use } = world;
      const since = use[kind][scope]?.since ?? now;
      world.use = {
        ...use,
        [kind]: { ...use[kind], [scope]: { since, at: now } },
      };
    },
  ],
  doubt: [
    [oneOf([undefined, 'No answer'])],
    (world, doubt) => (world.use = { ...world.use, doubt }),
  ],
  suspend: [
    [oneOf([undefined, undefined, { by: 'configuration' }])],
    (world, suspension) => (world.suspension = suspension),
  ],
  redeploy: [
    [position],
    (world, at) => world.change(at, ({ uid }) => ({ uid: `${uid}+` })),
  ],
  loseNotes: [[], world => (world.memory = NO_NOTES)],
};

it('a plan that leaves steady workloads out, and its scopes, are the same as from scratch', async () => {
  const step = fc.record({
    change: fc.oneof(
      ...map(CHANGES, ([values], name) =>
        fc.tuple(fc.constant(name), ...values),
      ),
    ),
    then: oneOf(['nothing', 'carryOut', 'settle']),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(step, { minLength: 5, maxLength: 30, size: 'max' }),
      async steps => {
        const world = new World();
        await world.settle();
        for (const {
          change: [name, ...values],
          then,
        } of steps) {
          CHANGES[name][1](world, ...values);
          const plan = await world.plan();
          expect(plan).toEqual(await world.plan(true));
          await world[then]?.(plan);
        }
      },
    ),
    { seed: 1, numRuns: 80 },
  );
});

it('after hundreds of entities change at once, the plan is the same as from scratch', async () => {
  const world = new World();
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
  const world = new World();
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
    const world = Object.assign(new World(), { use: undefined });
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
