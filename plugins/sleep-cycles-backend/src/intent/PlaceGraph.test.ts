import { Policy } from 'backstage-plugin-sleep-cycles-node/internal';
import * as fc from 'fast-check';
import { map, sortBy } from 'lodash';
import { PlaceGraph } from './PlaceGraph';
import { keyOf, Places } from './Places';

const REFS = ['a', 'b', 'c', 'd', 'e', 'f'];
const NAMESPACES = [undefined, 'shop', 'pr-1', 'pr-2'];
const KEYS = REFS.flatMap(ref =>
  [...NAMESPACES, '*'].map(name => keyOf(ref, name)),
);

const ref = fc.constantFrom(...REFS);
const edit = fc.record({
  ref,
  isGone: fc.constantFrom(false, false, false, true),
  dependsOn: fc.subarray(REFS, { maxLength: 3 }),
  isShared: fc.boolean(),
});
const move = fc.record({
  entityRef: ref,
  namespace: fc.constantFrom(...NAMESPACES),
  ids: fc.constantFrom([], [], ['id']),
  isOwned: fc.boolean(),
});

const toRecord = ({ ref: own, dependsOn, isShared }) => ({
  ref: own,
  owners: [],
  annotations: isShared ? { 'sleep-cycles/serves-clusters': 'dev' } : {},
  dependsOn: dependsOn.length ? dependsOn : undefined,
});
const toPlace = place => ({
  ...place,
  key: keyOf(place.entityRef, place.namespace),
  environment: place.namespace?.startsWith('pr-') ? 'preview' : undefined,
});
const walksOf = graph =>
  KEYS.flatMap(key =>
    ['dependencies', 'dependants'].map(
      side => `${side} of ${key}: ${map(graph.walk(side, [key]), 'key')}`,
    ),
  );

it('a graph that follows changes equals one made from scratch, also through entities with nothing here and cycles', async () => {
  const step = fc.record({
    edit: fc.option(edit),
    move: fc.option(move, { freq: 2 }),
  });
  await fc.assert(
    fc.property(
      fc.array(step, { minLength: 10, maxLength: 40, size: 'max' }),
      steps => {
        let [places, graph] = [new Places(), new PlaceGraph()];
        let policy = new Policy(undefined, 0);
        for (const change of steps) {
          const entities = policy.records.filter(
            record => record.ref !== change.edit?.ref,
          );
          if (change.edit && !change.edit.isGone)
            entities.push(toRecord(change.edit));
          const before = policy;
          policy = new Policy(
            { entities: sortBy(entities, 'ref') },
            0,
            undefined,
            before,
          );
          if (change.move)
            places = places.with([toPlace(change.move)], place =>
              NAMESPACES.indexOf(place.namespace),
            );

          graph = graph.with(
            places,
            policy,
            policy.changeFrom(before).relinked,
          );
          expect(walksOf(graph)).toEqual(
            walksOf(new PlaceGraph().with(places, policy, REFS)),
          );
        }
      },
    ),
    { seed: 1, numRuns: 100 },
  );
});

it('a dependant that runs here comes before one that has nothing here', () => {
  const entities = ['a', 'b'].map(name =>
    toRecord({ ref: name, dependsOn: ['c'] }),
  );
  const places = new Places().with(
    ['b', 'c'].map(entityRef =>
      toPlace({ entityRef, namespace: 'shop', ids: ['id'], isOwned: true }),
    ),
    () => 0,
  );
  const graph = new PlaceGraph().with(
    places,
    new Policy({ entities }, 0),
    REFS,
  );
  expect(
    map(graph.walk('dependants', [keyOf('c', 'shop')]), 'entityRef'),
  ).toEqual(['b', 'a']);
});
