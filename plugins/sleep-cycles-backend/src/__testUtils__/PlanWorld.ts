import { ConfigReader } from '@backstage/config';
import {
  KINDS,
  mergeSnapshot,
  Policy,
  readConfig,
  toNamespace,
  toRecord,
  toWorkload,
  withMarks,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { map, memoize, omit, range } from 'lodash';
import { MAP_ENTRIES } from '../database/entryChanges';
import { ScopeIndex } from '../intent/ScopeIndex';
import { WorkloadSleeper } from '../tasks/sleep/kubernetes/WorkloadSleeper';
import { planSleep } from '../tasks/sleep/planSleep';
import { ProvidedSleeper } from '../tasks/sleep/provided/ProvidedSleeper';
import { NO_NOTES } from '../tasks/sleep/types';
import { component, entity } from './entities';

export const NAMES = ['web', 'api', 'db', 'job', 'loose'];
export const NAMESPACES = ['shop', 'pr-1', 'pr-2'];
export const HOURS = [
  undefined,
  '08:00-18:00',
  '12:10-12:30',
  'on-demand',
  'x',
];
export const ID = 'backstage.io/kubernetes-id';
export const ABOVE = ['system:default/shop', 'group:default/team'];
export const refOf = name => `component:default/${name}`;

const PROVIDER = { id: 'cloud', title: 'The provider', isSynced: true };
const NO_PODS = { occupantsOf: () => [], unscheduled: () => [] };
const toProvided = sleeper =>
  new ProvidedSleeper({ sleeper, read: { at: 0 } }, PROVIDER, NO_PODS);

/** All that a plan is made from. What has not changed stays the same object, as in the caches and stores. */
export class PlanWorld {
  now = Date.parse('2035-01-08T12:00:00Z');
  overrides = [];
  use = { visits: {}, stretches: {} };
  memory = NO_NOTES;
  workloads = [];
  /** As a provider lists them. */
  listed = [];
  #providedOf = memoize(toProvided);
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

  constructor({ dryRun = false } = {}) {
    [this.config] = readConfig(
      new ConfigReader({
        sleepCycles: {
          timezone: 'UTC',
          dryRun,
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
  observe(isFresh = false) {
    const { now, overrides, use, memory, suspension, surroundings } = this;
    const workloads = this.workloads.map(
      workload =>
        (!isFresh &&
          this.sleepers?.find(
            known =>
              known.workload === workload && known.isCurrentIn(surroundings),
          )) ||
        new WorkloadSleeper(workload, surroundings),
    );
    if (!isFresh) this.sleepers = workloads;
    const sleepers = [
      ...workloads,
      ...this.listed.map(isFresh ? toProvided : this.#providedOf),
    ];
    const snapshot = {
      ...surroundings,
      sleepers,
      slowSleepers: sleepers.filter(({ sort }) => sort !== 'workload'),
      doubts: [],
      occupancy: NO_PODS,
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
    return { snapshot, context };
  }

  async plan(isFresh = false) {
    const { snapshot, context } = this.observe(isFresh);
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
        position: snapshot.sleepers.indexOf(sleeper),
      })),
    };
  }

  async nextRun() {
    const { snapshot, context } = this.observe();
    const trigger = { type: 'next-run' };
    return (await planSleep(snapshot, { ...context, trigger })).changesAt;
  }

  carryOut({ actions, memoryChanges }) {
    this.memory = MAP_ENTRIES.withChanges(
      this.memory,
      JSON.parse(JSON.stringify(memoryChanges)),
    );
    for (const { position, replicas, marks, type } of actions) {
      if (type === 'report-failure') continue;
      if (type === 'sleep' && this.config.tasks.sleep.dryRun) continue;
      const listed = this.listed[position - this.workloads.length];
      if (listed) {
        this.listed[position - this.workloads.length] = {
          ...listed,
          state: type === 'sleep' ? 'asleep' : 'awake',
          marks,
        };
        continue;
      }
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
