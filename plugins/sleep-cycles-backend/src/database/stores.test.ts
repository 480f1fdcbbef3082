import { Socket } from 'node:net';
import { resolvePackagePath } from '@backstage/backend-plugin-api';
import { mergeSnapshot } from 'backstage-plugin-sleep-cycles-node/internal';
import knex from 'knex';
import { groupBy, mapValues, range, sortBy, sumBy, uniqBy } from 'lodash';
import { Postgres } from 'sleep-cycles-sandbox';
import { newDatabase } from '../__testUtils__/TestBackend';
import { CATALOG_ENTRIES } from '../policy/catalogEntries';
import { MAP_ENTRIES } from './entryChanges';
import { limitQueryTime } from './limitQueryTime';
import { openStores } from './openStores';
import { newRun } from './RunStore';

const NOW = Date.parse('2035-01-08T12:00:00Z');
const KEY = { cluster: 'dev', task: 'drain' };
// As long as the catalog and Kubernetes allow.
const LONGEST_REF = `${'k'.repeat(63)}:${'n'.repeat(63)}/${'e'.repeat(63)}`;
const OVERRIDE = {
  entityRef: LONGEST_REF,
  state: 'awake',
  createdBy: 'pipeline',
  createdAt: new Date(NOW).toISOString(),
  until: new Date(NOW + 1).toISOString(),
};
const RELEASED_ROW = {
  id: 'released',
  entity_ref: LONGEST_REF,
  state: 'awake',
  created_by: 'pipeline',
  created_at: NOW,
  until: NOW + 1,
};
const directory = resolvePackagePath(
  'backstage-plugin-sleep-cycles-backend',
  'migrations',
);

let postgres;
beforeAll(async () => (postgres = await Postgres.start()));
afterAll(() => postgres?.stop());

async function emptyPostgres() {
  const db = knex({ client: 'pg', connection: postgres.connection });
  await db.raw('drop schema public cascade; create schema public');
  return db;
}

it('MySQL is refused with the remedy', async () => {
  const db = knex({ client: 'mysql2' });
  await expect(openStores({ getClient: async () => db })).rejects.toThrow(
    'needs PostgreSQL or SQLite',
  );
});

it('a query that gets no answer fails, and the next has another connection', async () => {
  const other = await emptyPostgres();
  const db = knex({
    client: 'pg',
    connection: postgres.connection,
    pool: { min: 0, max: 1 },
  });
  const { documents, suspensions } = await openStores({
    getClient: async () => db,
  });
  limitQueryTime(db, 1000);
  await other.transaction(async tx => {
    await tx.raw('lock table documents');
    await expect(documents.read('any')).rejects.toThrow('timeout');
    expect(await suspensions.get(KEY)).toBeUndefined();
  });
  await Promise.all([db.destroy(), other.destroy()]);
});

/** With one connection at a time, whose sockets the test can cut. */
async function limitedPostgres() {
  await (await emptyPostgres()).destroy();
  const sockets = [];
  const db = knex({
    client: 'pg',
    connection: {
      ...postgres.connection,
      stream: () => sockets[sockets.push(new Socket()) - 1],
    },
    pool: { min: 0, max: 1 },
  });
  const { overrides } = await openStores({ getClient: async () => db });
  limitQueryTime(db, 1000);
  return { db, overrides, sockets };
}

it.each(['BEGIN', 'COMMIT'])(
  'a transaction whose %s gets no answer fails, and the next has another connection',
  async statement => {
    const { db, overrides, sockets } = await limitedPostgres();
    // What is written to it from now on goes nowhere, as after a failover.
    db.on('query', ({ sql }) => {
      if (sql.startsWith(statement)) sockets[0].write = () => true;
    });
    await expect(overrides.replaceOwn(OVERRIDE, ['dev'])).rejects.toThrow(
      'Connection terminated',
    );
    await overrides.replaceOwn(OVERRIDE, ['dev']);
    expect(await overrides.active(NOW)).toMatchObject([OVERRIDE]);
    await db.destroy();
  },
  15_000,
);

it('a connection that is closed between two queries is not used again, although the server never answers', async () => {
  const { db, overrides, sockets } = await limitedPostgres();
  const transaction = db.transaction(async trx => {
    // It ends with a last message, which goes nowhere, or with none.
    await new Promise(
      resolve => (sockets[0].on('close', resolve).write = resolve),
    );
    await trx.raw('select 1');
  });
  await expect(transaction).rejects.toThrow('not queryable');
  expect(await overrides.active(NOW)).toEqual([]);
  await db.destroy();
}, 15_000);

describe.each([
  ['SQLite', newDatabase],
  ['PostgreSQL', emptyPostgres],
])('on %s', (_, connect) => {
  let db;
  const open = () => openStores({ getClient: async () => db });
  beforeEach(async () => (db = await connect()));
  afterEach(() => db.destroy());

  it('the migrations go up, down and up again', async () => {
    await db.migrate.latest({ directory });
    await db.migrate.rollback({ directory }, true);
    expect(await db.schema.hasTable('history')).toBe(false);
    await db.migrate.latest({ directory });
    expect(await db.schema.hasTable('history')).toBe(true);
  });

  it('nothing is migrated when migrations are skipped', async () => {
    await openStores({ getClient: async () => db, migrations: { skip: true } });
    expect(await db.schema.hasTable('history')).toBe(false);
  });

  it('only one of several replicas replaces a document', async () => {
    const replicas = [await open(), await open(), await open()];
    for (const round of ['first', 'second']) {
      const seen = await Promise.all(
        replicas.map(({ documents }) => documents.read('key')),
      );
      const won = await Promise.all(
        replicas.map(({ documents }, index) =>
          documents.replace('key', seen[index], `${round} ${index}`),
        ),
      );
      expect(won.filter(Boolean)).toHaveLength(1);
      for (const { documents } of replicas)
        expect((await documents.read('key')).body).toBe(
          `${round} ${won.findIndex(Boolean)}`,
        );
    }
  });

  it('a large document reads as it was written, on each replica, after few changes and after many', async () => {
    const [mine, other] = [await open(), await open()];
    const entries = (from, to, value) =>
      Object.fromEntries(range(from, to).map(id => [`id-${id}`, { value }]));
    const versions = [
      entries(0, 1000, 'a'),
      { ...entries(1, 1000, 'a'), ...entries(999, 1002, 'b') },
      { ...entries(0, 1000, 'a'), ...entries(5, 400, 'c') },
      { ...entries(0, 1000, 'a'), ...entries(400, 800, 'd') },
      entries(3, 1000, 'a'),
      entries(0, 10, 'a'),
      {},
    ];
    for (const [index, body] of versions.entries()) {
      const { documents } = index % 3 ? mine : other;
      const before = await documents.read('key');
      const written = await documents.replace('key', before, body);
      expect(await documents.replace('key', before, versions[0])).toEqual(
        index === 1 ? { revision: before.revision } : undefined,
      );
      for (const stores of [mine, other, await open()]) {
        const stored = await stores.documents.read('key');
        expect(stored.body).toEqual(body);
        expect(
          await stores.documents.replace('key', stored, structuredClone(body)),
        ).toEqual(written);
      }
    }

    // A replica of the first release writes only the revision and the body.
    for (const body of versions.slice(0, 2))
      await mine.documents.update('key', () => body);
    await db('documents').update({ revision: 'older', body: '{"a":1}' });
    expect((await mine.documents.read('key')).body).toEqual({ a: 1 });
  });

  it('changes to single entries read as they were written, in a small document and a large one', async () => {
    const [mine, other] = [await open(), await open()];
    let expected = {};
    for (const [from, to, value] of [
      [0, 5, 'a'],
      [0, 1000, 'b'],
      [3, 6, 'c'],
      [4, 8],
      [5, 6, 'd'],
      [100, 700, 'e'],
      [0, 999],
    ]) {
      const names = range(from, to).map(id => `id-${id}`);
      const changes = Object.fromEntries(names.map(name => [name, { value }]));
      const before = await mine.documents.read('key', MAP_ENTRIES);
      expect(
        await mine.documents.replaceEntries('key', before, changes),
      ).toBeDefined();
      expect(
        await other.documents.replaceEntries('key', before, changes),
      ).toBeUndefined();
      await other.documents.update(
        'key',
        map => map.with([['id-4', to]]),
        MAP_ENTRIES,
      );
      expected = { ...expected, ...mapValues(changes, 'value'), 'id-4': to };
      for (const { documents } of [mine, other, await open()])
        expect(
          (await documents.read('key', MAP_ENTRIES)).body.toJSON(),
        ).toEqual(expected);
    }
  });

  it('a change to one entity stores only that one, and leaves the others the same objects on each replica', async () => {
    const [mine, other] = [await open(), await open()];
    const read = ({ documents }) => documents.read('catalog', CATALOG_ENTRIES);
    const copy = async records => {
      const before = await read(mine);
      const snapshot = mergeSnapshot(before.body, records, {
        now: NOW,
        settle: 0,
      });
      await mine.documents.replace(
        'catalog',
        before,
        snapshot,
        CATALOG_ENTRIES,
      );
    };
    const record = (ref, owners = []) => ({ ref, annotations: {}, owners });
    await copy([record('a'), record('c'), record('d')]);
    const [stored] = await db('documents').pluck('body');
    const [kept] = (await read(other)).body.entities;

    for (const records of [
      [record('a'), record('b'), record('c', ['team'])],
      [record('a'), record('c'), record('d')],
    ]) {
      await copy(records);
      for (const stores of [mine, other, await open()])
        expect((await read(stores)).body.entities).toEqual(records);
      expect((await read(other)).body.entities[0]).toBe(kept);
      expect(await db('documents').pluck('body')).toEqual([stored]);
    }
  });

  it('undoing the migration for changes folds them into each body, and drops a copy of the catalog that has some', async () => {
    const { documents } = await open();
    const notes = Object.fromEntries(range(300).map(id => [`id-${id}`, id]));
    await documents.replaceEntries(
      'notes',
      {},
      mapValues(notes, value => ({ value })),
    );
    await documents.replaceEntries(
      'notes',
      await documents.read('notes', MAP_ENTRIES),
      {
        'id-0': {},
        'id-1': { value: 'changed' },
      },
    );
    for (const entities of [[], [{ ref: LONGEST_REF }]])
      await documents.replace(
        'catalog',
        await documents.read('catalog', CATALOG_ENTRIES),
        { entities },
        CATALOG_ENTRIES,
      );
    expect(await db('documents').whereNotNull('changes')).toHaveLength(2);

    while (await db.schema.hasColumn('documents', 'changes'))
      await db.migrate.down({ directory });
    const rows = await db('documents').whereIn('key', ['notes', 'catalog']);
    expect(rows.map(({ body }) => JSON.parse(body))).toEqual([
      { ...notes, 'id-0': undefined, 'id-1': 'changed' },
    ]);
  });

  it('the overrides of each time are right, in whatever order the times are asked for', async () => {
    const { overrides } = await open();
    for (const hour of [1, 2])
      await overrides.replaceOwn(
        {
          ...OVERRIDE,
          key: `hour-${hour}`,
          until: new Date(NOW + hour * 3_600_000).toISOString(),
        },
        [],
      );
    const counts = [];
    for (const hours of [0, 0.5, 1, 1.5, 0.99, 2, 1.99, 3, 0])
      counts.push((await overrides.active(NOW + hours * 3_600_000)).length);
    expect(counts).toEqual([2, 2, 1, 1, 2, 0, 1, 0, 2]);
  });

  it('each replica holds the overrides that the table does, and lists it only after a change that it did not make', async () => {
    const [mine, other] = [await open(), await open()];
    const add = ({ overrides }, key, more) =>
      overrides.replaceOwn({ ...OVERRIDE, key, ...more }, ['dev', 'staging']);
    const isListedAfter = async (...changes) => {
      for (const change of changes) await change();
      const queries = [];
      const note = ({ sql }) => queries.push(sql);
      db.on('query', note);
      const active = await mine.overrides.active(NOW);
      db.off('query', note);
      expect(active).toEqual(await (await open()).overrides.active(NOW));
      return queries.length > 1;
    };
    const own = (key, more) => () => add(mine, key, more);
    const removeOne = () => db('overrides').where({ key: 'b' }).delete();

    expect(await isListedAfter()).toBe(true);
    expect(await isListedAfter(own('a'), own('b'))).toBe(false);
    expect(await isListedAfter(own('a', { cluster: 'dev' }))).toBe(false);
    expect(await isListedAfter(own('c'), removeOne)).toBe(true);
    // The count stays as it is.
    const replaceOne = () => add(other, 'c', { state: 'asleep' });
    expect(await isListedAfter(own('d'), replaceOne, own('e'))).toBe(true);
    expect(await isListedAfter(own('f'))).toBe(false);
  });

  it('of overrides that arrive together, only the one past the limit is refused', async () => {
    const { overrides } = await open();
    const add = more => overrides.replaceOwn({ ...OVERRIDE, ...more }, ['dev']);
    await Promise.all(range(199).map(key => add({ key: `${key}` })));
    const results = await Promise.allSettled([
      add({ key: 'last' }),
      add({ key: 'too many' }),
      add({ key: 'last', state: 'asleep' }),
      add({ key: 'last', createdBy: 'someone else' }),
    ]);
    expect(
      results.map(({ value, reason }) => reason?.name ?? value.replaced.length),
    ).toEqual([0, 'ConflictError', 1, 0]);
    expect(await overrides.active(NOW)).toHaveLength(201);
  });

  it("an override replaces its author's own, also in a race, and ends on time", async () => {
    const { overrides } = await open();
    const add = (createdBy, more = {}) =>
      overrides.replaceOwn({ ...OVERRIDE, createdBy, ...more }, [
        'dev',
        'staging',
      ]);
    await Promise.all([
      add('pipeline'),
      ...range(5).map(() => add('user:default/a')),
    ]);
    await add('user:default/a', {
      cluster: 'dev',
      state: 'asleep',
      reason: "it's 100% ?",
    });
    const active = await overrides.active(NOW);
    expect(
      active
        .map(({ createdBy, cluster, state, reason }) => [
          createdBy,
          cluster,
          state,
          reason,
        ])
        .sort(),
    ).toEqual([
      ['pipeline', undefined, 'awake', undefined],
      ['user:default/a', 'dev', 'asleep', "it's 100% ?"],
      ['user:default/a', 'staging', 'awake', undefined],
    ]);
    expect(await overrides.active(NOW + 1)).toEqual([]);
  });

  it("an override replaces only its author's own with the same key, and an author has at most 200 keys", async () => {
    const { overrides } = await open();
    const add = (key, more) =>
      overrides.replaceOwn({ ...OVERRIDE, key, ...more }, ['dev', 'staging']);
    for (const key of [undefined, 'job', 'Job', 'k'.repeat(200)])
      await add(key);
    await add('job', { cluster: 'dev', state: 'asleep' });
    await add(undefined, { state: 'suspended' });
    expect(
      (await overrides.active(NOW))
        .map(
          ({ key = 'none', cluster = 'all', state }) =>
            `${key} ${cluster} ${state}`,
        )
        .sort(),
    ).toEqual([
      'Job all awake',
      'job dev asleep',
      'job staging awake',
      `${'k'.repeat(200)} all awake`,
      'none all suspended',
    ]);

    await db('overrides').insert(
      range(197).map(index => ({
        ...RELEASED_ROW,
        id: `${index}`,
        key: `${index}`,
      })),
    );
    await expect(add('one more')).rejects.toThrow('limit of 200');
    await add('job');
    await add('one more', { createdBy: 'another' });
    await add('one more', {
      createdAt: OVERRIDE.until,
      until: new Date(NOW + 2).toISOString(),
    });
    expect(await overrides.active(NOW + 1)).toHaveLength(1);
  });

  it('an override that has run out goes to only one of two replicas', async () => {
    const replicas = [await open(), await open()];
    const { override } = await replicas[0].overrides.replaceOwn(OVERRIDE, []);
    const take = now =>
      Promise.all(replicas.map(({ overrides }) => overrides.takeEnded(0, now)));
    expect((await take(NOW)).flat()).toEqual([]);
    expect((await take(NOW + 1)).flat()).toEqual([override]);
  });

  it('bookings and timed suspensions come back as they were stored', async () => {
    const { overrides, suspensions } = await open();
    const at = hours => new Date(NOW + hours * 3_600_000).toISOString();
    const book = (from, until) =>
      overrides.replaceOwn(
        {
          ...OVERRIDE,
          cluster: 'dev',
          namespace: 'pr-1',
          namespaceUid: 'uid',
          from: at(from),
          until: at(until),
        },
        ['dev'],
      );
    await book(1, 3);
    const kept = [await book(3, 4), await book(2, 3)].map(
      ({ override }) => override,
    );
    expect(sortBy(await overrides.active(NOW), 'id')).toEqual(
      sortBy(kept, 'id'),
    );
    const suspension = { by: 'pipeline', at: at(0), from: at(1), until: at(2) };
    await suspensions.set(KEY, suspension);
    expect(await suspensions.get(KEY)).toEqual(suspension);
  });

  it('an override from before there were keys outlives the migration and its undoing, and has no key', async () => {
    await db.migrate.up({ directory });
    await db.migrate.up({ directory });
    expect(await db.schema.hasColumn('overrides', 'key')).toBe(false);
    await db('overrides').insert(RELEASED_ROW);

    const { overrides } = await open();
    const { override: keyed } = await overrides.replaceOwn(
      { ...OVERRIDE, key: 'job' },
      [],
    );
    expect(await overrides.active(NOW)).toEqual([
      keyed,
      { ...OVERRIDE, id: 'released' },
    ]);
    const { override: plain } = await overrides.replaceOwn(OVERRIDE, []);
    expect(await overrides.active(NOW)).toEqual(sortBy([keyed, plain], 'id'));

    await db.migrate.rollback({ directory });
    expect(await db.schema.hasColumn('overrides', 'key')).toBe(false);
    expect(await db('overrides')).toHaveLength(2);
  });

  it('a slot has one run, which stays ended', async () => {
    const { runs } = await open();
    await Promise.all(range(3).map(() => runs.add(KEY, newRun(NOW))));
    expect(await runs.open(KEY)).toEqual([newRun(NOW)]);
    const ended = { ...newRun(NOW, 'succeeded'), done: 2, finishedAt: NOW + 1 };
    await runs.update(KEY, ended);
    await runs.update(KEY, newRun(NOW, 'running'));
    await runs.addCounts(KEY, NOW, ended);
    expect([await runs.open(KEY), await runs.last(KEY)]).toEqual([[], ended]);
  });

  it('tasks that ask together each get their own open runs', async () => {
    const { runs } = await open();
    const keys = [KEY, { ...KEY, task: 'kill' }, { ...KEY, cluster: 'test' }];
    for (const [index, key] of keys.entries())
      await runs.add(key, newRun(NOW + index));
    expect(await Promise.all(keys.map(key => runs.open(key)))).toEqual(
      range(3).map(index => [newRun(NOW + index)]),
    );
  });

  it("a System's history has a shared workload once, whichever of its entities are parts", async () => {
    const { history } = await open();
    await history.add(
      ['one', 'two'].map(name => ({
        ...KEY,
        at: NOW,
        action: 'sleep',
        outcome: 'done',
        reason: 'schedule',
        message: name,
        target: { kind: 'Database', name },
        entityRefs: ['a', 'b', 'c'],
      })),
    );
    for (const parts of [['a', 'c'], ['b', 'c'], ['c']]) {
      const { items } = await history.ofEntity('system', [], {}, parts);
      expect(items.map(({ message }) => message)).toEqual(['two', 'one']);
    }
  });

  it.each([3, 300, 301])(
    'the history of %i parts that share workloads has each entry once, over its pages',
    async count => {
      const { history } = await open();
      const parts = range(count).map(index => `part-${index}`);
      const sharers = [[0], [0, 1], [1, 0, 2], [2], [-1, 2, 1], [-1]];
      await history.add(
        range(24).map(index => ({
          ...KEY,
          at: NOW + index,
          action: 'sleep',
          outcome: 'done',
          reason: 'schedule',
          message: `${index}`,
          target: { kind: 'Database', name: 'shared' },
          entityRefs: sharers[index % 6].map(at => parts[at] ?? 'other'),
        })),
      );
      const seen = [];
      let cursor;
      do {
        const page = await history.ofEntity(
          'system',
          [],
          { limit: 3, cursor },
          parts,
        );
        seen.push(...page.items.map(({ message }) => Number(message)));
        cursor = page.nextCursor;
      } while (cursor);
      expect(seen).toEqual(range(23, -1).filter(index => index % 6 < 5));
    },
  );

  it('history is paged, takes whatever a cluster says, and is pruned', async () => {
    const { history } = await open();
    const target = {
      kind: 'Deployment',
      namespace: 'shop',
      name: 'n'.repeat(253),
    };
    const entry = index => ({
      ...KEY,
      at: NOW + index,
      action: 'sleep',
      outcome: 'done',
      reason: 'schedule',
      message: `${index}`,
      target,
      entityRefs: [LONGEST_REF, 'other'],
    });
    await history.add([
      ...range(450).map(entry),
      { ...entry(450), message: 'a webhook said \0', reason: 'r'.repeat(300) },
    ]);
    const first = await history.ofEntity(LONGEST_REF, [], { limit: 2 });
    const second = await history.ofCluster('dev', {
      limit: 2,
      cursor: first.nextCursor,
    });
    expect(
      [...first.items, ...second.items].map(({ message }) => message),
    ).toEqual(['a webhook said ', '449', '448', '447']);
    expect(second.items[0]).toMatchObject({
      target,
      at: new Date(NOW + 448).toISOString(),
    });
    await history.prune(NOW + 449);
    expect((await history.ofCluster('dev', {})).items).toHaveLength(2);
  });

  it('savings add up', async () => {
    const { savings } = await open();
    const saving = {
      day: 7,
      cluster: 'dev',
      entityRef: 'a',
      isDryRun: false,
      cpuHours: 0.1,
      memoryGibHours: 2,
      owner: 'team',
    };
    await savings.add([
      saving,
      { ...saving, isDryRun: true },
      { ...saving, day: 6 },
    ]);
    await savings.add([saving]);
    const totals = await savings.totals(['entityRef'], {
      from: 7,
      entityRefs: ['a'],
    });
    expect(
      totals.map(({ isDryRun, cpuHours }) => [isDryRun, cpuHours]).sort(),
    ).toEqual([
      [false, 0.2],
      [true, 0.1],
    ]);
  });

  it('savings of many days and owners, which are read in parts, count each row of the period once', async () => {
    const { savings } = await open();
    const owners = ['', ...range(44).map(index => `team-${index}`)];
    // Each has savings from another day on.
    const rows = owners.flatMap((owner, index) =>
      range(index % 13, 13).map(day => ({
        ...{ day, owner, cluster: 'dev', isDryRun: false },
        entityRef: `entity-${index}`,
        cpuHours: 2 ** day,
        memoryGibHours: 0,
      })),
    );
    await savings.add(rows);
    const period = { from: 1, to: 11 };
    const within = rows.filter(({ day }) => day >= 1 && day <= 11);
    const sums = (list, key) =>
      mapValues(groupBy(list, key), same => sumBy(same, 'cpuHours'));

    for (const by of [['day'], ['cluster'], ['entityRef', 'owner']]) {
      const totals = await savings.totals(by, period);
      expect(sums(totals, by[0])).toEqual(sums(within, by[0]));
      expect(totals).toHaveLength(uniqBy(within, by[0]).length);
    }
    expect(
      (await savings.entities(period)).map(({ owner }) => owner).sort(),
    ).toEqual(Object.keys(sums(within, 'owner')).sort());
    expect(await savings.entities({ ...period, cluster: 'other' })).toEqual([]);
  });

  it('the first price of requests reaches earlier days, and a later one only recent rows that have none', async () => {
    const { savings } = await open();
    const row = {
      day: 7,
      cluster: 'dev',
      entityRef: 'a',
      isDryRun: false,
      owner: 'team',
      memoryGibHours: 0,
    };
    await savings.add([{ ...row, cpuHours: 2, currency: '' }]);
    await savings.add([
      { ...row, cpuHours: 0, currency: 'EUR', stoppedAmount: 5 },
    ]);
    const fillIn = (cpuHour, recentFrom) =>
      savings.fillInPrices(
        'dev',
        { currency: 'EUR', cpuHour, memoryGibHour: 0 },
        recentFrom,
      );
    await fillIn(3, 8);
    // From a replica that does not have the prices yet.
    await savings.add([{ ...row, cpuHours: 1, currency: '' }]);
    await fillIn(100, 8);
    await Promise.all([fillIn(3, 7), fillIn(3, 7)]);
    expect(await savings.totals([], { from: 0 })).toMatchObject([
      { currency: 'EUR', cpuHours: 3, amount: 9, stoppedAmount: 5 },
    ]);
  });

  it('a suspension is replaced, and removed', async () => {
    const { suspensions } = await open();
    await suspensions.set(KEY, {
      by: 'a',
      at: OVERRIDE.createdAt,
      reason: 'audit',
    });
    await suspensions.set(KEY, { by: 'b', at: OVERRIDE.createdAt });
    expect(await suspensions.get(KEY)).toEqual({
      by: 'b',
      at: new Date(NOW).toISOString(),
    });
    await suspensions.remove(KEY);
    expect(await suspensions.get(KEY)).toBeUndefined();
  });
});
