import { HOUR, MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import * as fc from 'fast-check';
import { map, remove } from 'lodash';
import { useKeyOf } from '../intent/use';
import { NO_NOTES } from '../tasks/sleep/types';
import { ABOVE, HOURS, ID, NAMES, NAMESPACES, refOf } from './PlanWorld';

export const oneOf = values => fc.constantFrom(...values);
export const position = fc.nat(20);
const owner = oneOf(NAMES.slice(0, -1));
const key = fc
  .tuple(oneOf(NAMESPACES), oneOf([undefined, ...NAMES.map(refOf)]))
  .map(scope => useKeyOf(...scope));

/** Each kind of change, with its random arguments. */
export const CHANGES = {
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
  gap: [
    [],
    world =>
      (world.use = { ...world.use, gap: { since: 0, until: world.now } }),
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

/** Random changes to a world, each with what is then done about its plan. */
export const stepsOf = changes =>
  fc.array(
    fc.record({
      change: fc.oneof(
        ...map(changes, ([values], name) =>
          fc.tuple(fc.constant(name), ...values),
        ),
      ),
      then: oneOf(['nothing', 'carryOut', 'settle']),
    }),
    { minLength: 5, maxLength: 30, size: 'max' },
  );
