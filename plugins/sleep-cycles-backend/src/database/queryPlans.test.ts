import knex from 'knex';
import { range, sumBy } from 'lodash';
import { Postgres } from 'sleep-cycles-sandbox';
import { newDatabase } from '../__testUtils__/TestBackend';
import { openStores } from './openStores';

// With fewer entries each, PostgreSQL picks an index however it is asked.
const [ENTITIES, DAYS] = [250, 400];
const refOf = index => `component:default/service-${index}`;
const ABOVE = ['system:default/shop', 'group:default/team'];

let postgres;
let db;
let stores;
beforeAll(async () => {
  postgres = await Postgres.start();
  db = knex({ client: 'pg', connection: postgres.connection });
  stores = await openStores({ getClient: async () => db });
  const eachDay = `generate_series(1, ${DAYS}) day, generate_series(1, ${ENTITIES}) n`;
  await db.raw(`
    insert into history (at, entity_ref, is_copy, cluster, task, action, outcome, kind, namespace, name, reason, message)
    select day, '${refOf('')}' || n, false, 'dev', 'sleep', 'sleep', 'done', 'Deployment', 'shop-' || n, 'api', 'schedule', ''
    from ${eachDay};
    insert into savings (day, cluster, entity_ref, is_dry_run, owner, namespace, cpu_hours, memory_gib_hours)
    select day, 'dev', '${refOf('')}' || n, false, 'team', 'shop-' || n, 1, 1 from ${eachDay};
    analyze`);
});
afterAll(async () => {
  await db?.destroy();
  await postgres?.stop();
});

async function queriesOf(client, read) {
  const queries = [];
  const note = ({ sql, bindings }) => queries.push([sql, bindings]);
  client.on('query', note);
  await read().finally(() => client.off('query', note));
  return queries;
}

/** How many of the database's pages a read goes through, by PostgreSQL's own count. */
async function pagesReadBy(read) {
  const plans = await Promise.all(
    (await queriesOf(db, () => read(stores))).map(([sql, bindings]) =>
      db.raw(
        `explain (analyze, buffers, format json) ${sql.replace(/\$\d+/g, '?')}`,
        bindings,
      ),
    ),
  );
  return sumBy(plans, ({ rows }) => {
    const [{ Plan: plan }] = rows[0]['QUERY PLAN'];
    return plan['Shared Hit Blocks'] + plan['Shared Read Blocks'];
  });
}

it.each([
  [
    'the history of an entity that has never slept',
    ({ history }) => history.ofEntity(refOf(0), ABOVE, {}),
  ],
  [
    'the history of a System whose parts have never slept',
    ({ history }) =>
      history.ofEntity(ABOVE[0], ABOVE, {}, range(-60, 0).map(refOf)),
  ],
  [
    'the history of a task that has done nothing',
    ({ history }) => history.ofCluster('dev', { task: 'drain' }),
  ],
  [
    'the failures of a task that has had none',
    ({ history }) =>
      history.ofCluster('dev', { task: 'sleep', outcome: 'failed' }),
  ],
  [
    "one namespace's savings",
    ({ savings }) =>
      savings.totals(['day'], {
        from: DAYS - 90,
        cluster: 'dev',
        namespace: 'shop-7',
      }),
  ],
])('%s does not read the whole table', async (_, read) => {
  // Each table has over a thousand pages.
  expect(await pagesReadBy(read)).toBeLessThan(250);
});

it("SQLite checks a System's history for shared entries once, and not for each part", async () => {
  const sqlite = newDatabase();
  const { history } = await openStores({ getClient: async () => sqlite });
  const [[sql, bindings]] = await queriesOf(sqlite, () =>
    history.ofEntity(ABOVE[0], ABOVE, {}, range(60).map(refOf)),
  );
  const steps = await sqlite.raw(`explain query plan ${sql}`, bindings);
  expect(
    steps.filter(({ detail }) => detail.startsWith('CORRELATED')),
  ).toHaveLength(1);
});
