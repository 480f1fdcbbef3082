import { ConfigReader } from '@backstage/config';
import {
  Policy,
  readConfig,
  toRecord,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { component } from '../__testUtils__/entities';
import { entitiesOf } from './entitiesOf';
import { IntentResolver } from './IntentResolver';

const NOON = Date.parse('2035-01-08T12:00:00Z');
const HOUR = 3_600_000;
const ON_DEMAND = { awake: 'on-demand' };
const [config] = readConfig(
  new ConfigReader({
    sleepCycles: {
      timezone: 'UTC',
      environments: [{ name: 'preview', namespaces: ['pr-*'] }],
      clusters: [{ name: 'dev' }],
    },
  }),
).clusters;
const CHAIN = [
  component('web', ON_DEMAND, { dependsOn: 'component:api' }),
  component('api', ON_DEMAND, { dependsOn: 'component:db' }),
  component('db', ON_DEMAND),
];

function sleeperAt(place) {
  const [namespace, name] = place.split('/');
  const labelled = {
    namespace,
    labels: { 'backstage.io/kubernetes-id': name },
  };
  return {
    id: place,
    namespace,
    isFoundBy: entities => entities.findersOf(labelled, 'dev').length > 0,
    finders: ({ policy }) => policy.findersOf(labelled, 'dev'),
    ownership: context => ({
      entities: entitiesOf([labelled], undefined, context),
      isOptedInByLabel: false,
    }),
  };
}

const hold = (name, more) => ({
  entityRef: name && `component:default/${name}`,
  state: 'awake',
  createdAt: new Date(NOON).toISOString(),
  until: new Date(NOON + HOUR).toISOString(),
  ...more,
});

/** Those of the `namespace/name` places that should be awake. */
function awakeOf(places, overrides, { entities = CHAIN, now = NOON } = {}) {
  const policy = new Policy(
    { entities: entities.map(toRecord), isSettled: true },
    0,
  );
  const sleepers = places.map(sleeperAt);
  const intents = new IntentResolver(
    { sleepers, namespace: name => ({ name, labels: {} }) },
    {
      now,
      config,
      policy,
      overrides,
    },
  );
  return sleepers
    .filter(sleeper => intents.intentOf(sleeper).verdict.state === 'awake')
    .map(({ id }) => id);
}

describe('an override', () => {
  const places = ['a/db', 'b/db', 'b/api'];
  it.each([
    ['an entity', hold('db'), ['a/db', 'b/db']],
    ['an entity in one namespace', hold('db', { namespace: 'a' }), ['a/db']],
    ['a namespace', hold('', { namespace: 'b' }), ['b/db', 'b/api']],
    ['the cluster', hold('', { cluster: 'dev' }), places],
    ['another cluster', hold('', { cluster: 'staging' }), []],
  ])('on %s covers that scope alone', (_, override, awake) => {
    expect(awakeOf(places, [override])).toEqual(awake);
  });
});

describe('a dependant needs its dependency', () => {
  it('in its own namespace, if it is there', () => {
    const places = ['a/web', 'a/api', 'a/db', 'b/web', 'b/api', 'b/db'];
    expect(awakeOf(places, [hold('web', { namespace: 'a' })])).toEqual([
      'a/web',
      'a/api',
      'a/db',
    ]);
  });

  it('wherever it is otherwise, and then with what that one needs', () => {
    const places = ['a/web', 'a/db', 'shared/api', 'shared/db'];
    expect(awakeOf(places, [hold('web')])).toEqual([
      'a/web',
      'shared/api',
      'shared/db',
    ]);
  });

  it('wherever it is, if what it matches in that namespace belongs to another', () => {
    const entities = [
      component('web', ON_DEMAND, { dependsOn: 'component:db' }),
      component('cache', ON_DEMAND),
      component('db', {
        ...ON_DEMAND,
        'backstage.io/kubernetes-label-selector':
          'backstage.io/kubernetes-id in (cache, postgres)',
      }),
    ];
    expect(
      awakeOf(['a/web', 'a/cache', 'data/postgres'], [hold('web')], {
        entities,
      }),
    ).toEqual(['a/web', 'data/postgres']);
  });

  it('but never in another namespace of its own environment', () => {
    const places = ['pr-1/api', 'pr-1/db', 'pr-2/api', 'shared/db'];
    expect(awakeOf(places, [hold('api', { namespace: 'pr-2' })])).toEqual([
      'pr-2/api',
      'shared/db',
    ]);
  });

  it('in its own namespace also where an entity that has nothing here is between them', () => {
    const places = ['pr-1/web', 'pr-1/db', 'pr-2/web', 'pr-2/db'];
    expect(awakeOf(places, [hold('web', { namespace: 'pr-2' })])).toEqual([
      'pr-2/web',
      'pr-2/db',
    ]);
  });

  it('also through an entity that has nothing here', () => {
    expect(awakeOf(['a/web', 'a/db'], [hold('web')])).toEqual([
      'a/web',
      'a/db',
    ]);
  });
});

it('the intent can be worked out for a later time', () => {
  const entities = [
    component('web', { awake: '15:00-18:00' }),
    component('db', ON_DEMAND),
  ];
  expect(
    [0, 2, 4].map(hours =>
      awakeOf(['a/web', 'a/db'], [hold('db')], {
        entities,
        now: NOON + hours * HOUR,
      }),
    ),
  ).toEqual([['a/db'], [], ['a/web']]);
});
