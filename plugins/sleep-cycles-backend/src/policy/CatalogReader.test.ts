import { mockServices } from '@backstage/backend-test-utils';
import { catalogServiceMock } from '@backstage/plugin-catalog-node/testUtils';
import { Policy, toRecord } from 'backstage-plugin-sleep-cycles-node/internal';
import { cloneDeep, keyBy, range } from 'lodash';
import { component, entity } from '../__testUtils__/entities';
import { CatalogReader } from './CatalogReader';

const AWAKE = 'sleep-cycles/awake';
const COUNT = 1200;
const refOf = index => `component:default/app-${index}`;

function setUp() {
  const entities = range(COUNT).map(index => {
    const made = component(`app-${index}`, { awake: '08:00-18:00' });
    made.metadata.etag = 'first';
    return made;
  });
  let fetched = [];
  const reader = new CatalogReader(
    {
      streamEntities: (...args) =>
        catalogServiceMock({ entities }).streamEntities(...args),
      getEntitiesByRefs: (request, options) => {
        fetched.push(...request.entityRefs);
        return catalogServiceMock({ entities }).getEntitiesByRefs(
          request,
          options,
        );
      },
    },
    mockServices.auth(),
    { kind: 'component' },
  );
  const read = async (refs = [], stored = []) => {
    fetched = [];
    const records = await reader.read(
      () => refs,
      new Policy({ entities: stored }, 0),
    );
    return { records: keyBy(records, 'ref'), count: records.length, fetched };
  };
  const edit = (index, etag) => {
    entities[index].metadata.annotations[AWAKE] = 'always';
    entities[index].metadata.etag = etag;
  };
  return { entities, reader, read, edit };
}

const hoursOf = ({ records }, index) =>
  records[refOf(index)].annotations[AWAKE];

it('a reading has every entity, and fetches the changed ones and 500 others', async () => {
  const { entities, read, edit } = setUp();
  expect((await read()).fetched).toHaveLength(COUNT);

  edit(900, 'second');
  entities.splice(1000, 1, component('new'));
  const reading = await read();
  expect(reading.count).toBe(COUNT);
  expect(reading.fetched).toHaveLength(502);
  expect(hoursOf(reading, 900)).toBe('always');
  expect(reading.records[refOf(1000)]).toBeUndefined();
  expect(reading.records['component:default/new']).toBeDefined();
});

it('an entity that changes and keeps its etag is fetched in its turn', async () => {
  const { read, edit } = setUp();
  await read();
  range(COUNT).forEach(index => edit(index, 'first'));
  await read();
  await read();
  const reading = await read();
  expect(
    range(COUNT).filter(index => hoursOf(reading, index) !== 'always'),
  ).toEqual([]);
});

it('one that has no etag, or is forgotten, is fetched by the next reading', async () => {
  const { reader, read, edit } = setUp();
  await read();
  edit(900, undefined);
  edit(901, 'first');
  reader.forget(refOf(901));
  const reading = await read();
  expect([hoursOf(reading, 900), hoursOf(reading, 901)]).toEqual([
    'always',
    'always',
  ]);
});

it('an edit that keeps its etag is not undone, once another replica has stored it', async () => {
  const { entities, read, edit } = setUp();
  await read();
  edit(900, 'first');
  expect(hoursOf(await read([], entities.map(toRecord)), 900)).toBe('always');
});

it('one that the filter misses is read for as long as it is asked for by name', async () => {
  const { entities, read } = setUp();
  entities.push(entity('resource:db'));
  const refs = ['resource:default/db', 'resource:default/gone', refOf(900)];
  expect((await read(refs)).count).toBe(COUNT + 1);
  expect((await read(refs)).count).toBe(COUNT + 1);
  expect((await read()).count).toBe(COUNT);
});

it('an entity that is removed and added again during a listing is read once', async () => {
  const { entities, read, edit } = setUp();
  await read();
  entities.push(cloneDeep(entities[900]));
  edit(COUNT, 'second');
  expect((await read()).count).toBe(COUNT);
});
