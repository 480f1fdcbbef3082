import { LIMITS } from 'backstage-plugin-sleep-cycles-common';
import { range } from 'lodash';
import { component } from '../__testUtils__/entities';
import { API, refusal } from '../__testUtils__/routes';
import {
  ADMIN,
  MONDAY_NIGHT,
  OFFICE_HOURS,
  OWNER,
  TUESDAY_MORNING,
} from '../__testUtils__/TestBackend';
import {
  API_AND_DB,
  ON_DEMAND,
  useEnvironments,
} from '../__testUtils__/useEnvironments';

const { world, named, addEnvironment, start, expectCounts } = useEnvironments();
const SATURDAY = '2035-01-13T09:00:00.000Z';
const SUSPENSION = '/clusters/dev/tasks/sleep/suspension';
const book = (backend, more, as) =>
  backend.override(
    'api',
    { state: 'awake', from: SATURDAY, for: '4h', ...more },
    as,
  );
const expectWakeBy = (backend, workloads, time) =>
  backend.tickUntil(async () => {
    for (const workload of workloads)
      expect((await workload.marks())['sleep-cycles/wake-by']).toBe(
        time && String(Date.parse(time) / 1000),
      );
  });

describe('a booking', () => {
  it('moves wake-by, survives a restart, and wakes at its time with its dependency first', async () => {
    const all = await addEnvironment('pr-1', ['api', 'db']);
    const backend = await start({ entities: API_AND_DB });
    await expectCounts(backend, all, [0, 0]);
    const { body } = await book(backend, { namespace: named('pr-1') });
    await expectWakeBy(backend, all, SATURDAY);

    await backend.restart();
    expect(await backend.tab('api')).toMatchObject({
      overrides: [],
      bookings: [
        { id: body.id, from: SATURDAY, until: '2035-01-13T13:00:00.000Z' },
      ],
      next: { state: 'awake', at: SATURDAY },
    });
    expect((await backend.tab('db')).neededWindows).toEqual([
      { start: SATURDAY, end: body.until },
    ]);
    backend.travel('2035-01-13T08:59:59Z');
    await expectCounts(backend, all, [0, 0]);

    backend.travel(SATURDAY);
    const audit = world.sandbox.followAudit();
    await expectCounts(backend, all, [1, 1]);
    expect(
      (await audit())
        .filter(({ verb }) => verb === 'patch')
        .map(({ objectRef }) => objectRef.name),
    ).toEqual(['db', 'api']);
    expect(await backend.tab('api')).toMatchObject({
      overrides: [body],
      bookings: [],
    });
    backend.travel('4h');
    await expectCounts(backend, all, [0, 0]);
  });

  it('can be cancelled, and wake-by passes over a booked freeze', async () => {
    const all = await addEnvironment('pr-1', ['api']);
    const backend = await start({ entities: API_AND_DB });
    await book(
      backend,
      { state: 'suspended', from: '2035-01-10T00:00:00Z', for: '1d' },
      ADMIN,
    );
    const { body } = await book(backend);
    await expectWakeBy(backend, all, SATURDAY);
    await backend.request('DELETE', `${API}/overrides/${body.id}`, {
      as: OWNER,
    });
    await expectWakeBy(backend, all, undefined);
    expect(
      (await backend.history('api')).map(({ message }) => message),
    ).toEqual(
      expect.arrayContaining([
        'Keep awake from Sat 13 Jan 09:00 UTC until Sat 13 Jan 13:00 UTC.',
        'Cancel the booking "awake" from user owner.',
      ]),
    );
  });

  it('of a freeze is not shown as the time of a sleep or a wake', async () => {
    const all = await addEnvironment('qa', ['api']);
    const backend = await start({ entities: [component('api', OFFICE_HOURS)] });
    const freeze = time =>
      book(backend, {
        state: 'suspended',
        from: `2035-01-08T${time}:00Z`,
        for: '2h',
      });
    const expectNext = (state, at) =>
      backend.tickUntil(async () =>
        expect((await backend.tab('api')).next).toEqual({
          state,
          at: new Date(at).toISOString(),
        }),
      );
    await freeze('15:00');
    await expectNext('asleep', '2035-01-08T18:00:00Z');
    await freeze('17:00');
    await expectNext('asleep', '2035-01-08T19:00:00Z');

    await freeze('23:00');
    backend.travel(MONDAY_NIGHT);
    await expectCounts(backend, all, [0]);
    await expectNext('awake', TUESDAY_MORNING);
  });

  it("replaces only the caller's overrides that it overlaps", async () => {
    const backend = await start({ entities: API_AND_DB });
    await book(backend);
    await backend.override('api', { state: 'awake', for: '2h' });
    await book(backend, { from: '2035-01-13T13:00:00Z' });
    await book(backend, { from: '2035-01-13T08:00:00Z', for: '2h' });
    const { overrides, bookings } = await backend.tab('api');
    expect(overrides).toHaveLength(1);
    expect(bookings.map(({ from }) => from.slice(11, 16))).toEqual([
      '08:00',
      '13:00',
    ]);
  });

  it('and an override in force take from each other only the time that they share', async () => {
    const backend = await start({ entities: API_AND_DB });
    const periods = async () => {
      const { overrides, bookings } = await backend.tab('api');
      return [...overrides, ...bookings].map(
        ({ state, from, until }) =>
          `${state} ${from?.slice(11, 16) ?? 'now'}-${until.slice(11, 16)}`,
      );
    };
    await backend.override('api', { state: 'suspended', for: '8h' });
    await book(backend, { from: '2035-01-08T14:00:00Z' });
    expect(await periods()).toEqual([
      'suspended now-14:00',
      'awake 14:00-18:00',
      'suspended 18:00-20:00',
    ]);
    await backend.override('api', { state: 'awake', for: '3h' });
    expect(await periods()).toEqual([
      'awake now-15:00',
      'awake 15:00-18:00',
      'suspended 18:00-20:00',
    ]);
  });

  it('is refused with its cause in the past, beyond a year, outside the managed namespaces, and past the limit', async () => {
    await addEnvironment('other', []);
    const backend = await start({ entities: API_AND_DB });
    for (const [more, cause] of [
      [{ from: '2035-01-08T11:00:00Z' }, 'in the past'],
      [{ from: '2036-02-01T00:00:00Z' }, 'a year'],
      [{ from: 'Saturday' }, 'from'],
      [{ for: undefined, until: '2035-01-13T08:00:00Z' }, 'after "from"'],
      [{ for: '15d' }, '14 days'],
      [{ namespace: named('other') }, 'not managed'],
      [{ namespace: 'a/../b\0' }, 'has no namespace'],
    ])
      expect(await book(backend, more)).toMatchObject(refusal(400, cause));
    expect((await backend.tab('api')).bookings).toEqual([]);

    const onDay = day => ({
      from: new Date(Date.parse(SATURDAY) + day * 86_400_000).toISOString(),
    });
    for (const day of range(LIMITS.keysPerCaller))
      await book(backend, onDay(day));
    expect(await book(backend, onDay(300))).toMatchObject(refusal(409, '200'));
    for (const more of [
      onDay(0),
      { from: undefined },
      { ...onDay(300), namespace: world.namespace },
    ])
      expect(await book(backend, more)).toMatchObject({ status: 201 });
  });
});

it("a task's suspension begins and ends at its times", async () => {
  const all = await addEnvironment('qa', ['api']);
  const backend = await start({ entities: [component('api', OFFICE_HOURS)] });
  const suspend = body => backend.request('PUT', SUSPENSION, { body });
  await suspend({ from: '2035-01-08T17:00:00Z', for: '3h', reason: 'release' });
  expect(await backend.task('sleep')).toMatchObject({
    bookedSuspension: { until: '2035-01-08T20:00:00.000Z' },
  });
  expect((await backend.task('sleep')).suspension).toBeUndefined();
  await backend.tick();
  expect(
    (await backend.get('/fleet?list=upcoming')).rows[0].change,
  ).toMatchObject({
    type: 'sleep',
    at: '2035-01-08T20:00:00.000Z',
  });

  backend.travel('2035-01-08T19:00:00Z');
  await expectCounts(backend, all, [1]);
  expect((await backend.tab('api')).reason).toContain(
    'until Mon 8 Jan 20:00 UTC',
  );
  expect(await suspend({ from: SATURDAY })).toMatchObject(
    refusal(409, 'suspended already'),
  );
  expect(await suspend({ until: '2035-01-08T18:00:00Z' })).toMatchObject(
    refusal(400, 'future'),
  );
  backend.travel('1h');
  await expectCounts(backend, all, [0]);
  expect((await backend.task('sleep')).suspension).toBeUndefined();
});

describe('at noon on a first day in dry run', () => {
  async function firstDay() {
    const namespace = named('qa');
    const all = await addEnvironment('qa', ['api', 'db', 'parked', 'always']);
    await all[2].scale(0);
    const backend = await start({
      config: { dryRun: true, catalog: { settle: '10m' } },
      entities: [
        component('api', OFFICE_HOURS, { dependsOn: 'component:db' }),
        component('db', ON_DEMAND),
        component('parked', OFFICE_HOURS),
        component('always', { awake: 'always' }),
      ],
    });
    await backend.tick();
    return { backend, namespace, all };
  }

  it('the plan can be asked for tonight, and asking changes nothing', async () => {
    const { backend, all } = await firstDay();
    const planAt = (at, task = 'sleep') =>
      backend.request('GET', `/clusters/dev/tasks/${task}/plan?at=${at}`);
    expect((await planAt(MONDAY_NIGHT)).body).toMatchObject({
      actions: ['api', 'db'].map(name => ({
        type: 'sleep',
        target: { name },
        dryRun: true,
      })),
      skips: [{ reason: 'parked' }],
    });
    expect((await planAt(TUESDAY_MORNING)).body.actions).toEqual([]);
    expect(await planAt('2035-01-01T00:00:00Z')).toMatchObject(
      refusal(400, 'in the past'),
    );
    expect(await planAt(MONDAY_NIGHT, 'drain')).toMatchObject(
      refusal(400, 'sleep'),
    );
    expect(await all[0].replicas()).toBe(1);
    expect(await backend.history('api')).toEqual([]);
  });

  it('the fleet page lists the next 24 hours', async () => {
    const { backend, namespace } = await firstDay();
    const { rows } = await backend.get('/fleet?list=upcoming');
    expect(
      rows.map(
        ({ entityRef, change }) =>
          `${change.at.slice(11, 16)} ${change.type} ${entityRef.split('/')[1]}`,
      ),
    ).toEqual([
      '18:00 sleep api',
      '18:00 sleep db',
      '08:00 wake api',
      '08:00 wake db',
    ]);
    expect(rows[3]).toMatchObject({
      namespace,
      change: { dryRun: true },
      message: 'For the sake of another entity.',
    });
    expect(
      (await backend.get('/fleet?list=upcoming&search=%20DB')).rows,
    ).toHaveLength(2);
  });
});

it('the next 24 hours have a dependency sleep only after its dependant’s grace', async () => {
  const [api, db] = await addEnvironment('qa', ['api', 'db']);
  const backend = await start({
    at: '2035-01-08T17:00:00Z',
    entities: [
      component('api', OFFICE_HOURS, { dependsOn: 'component:db' }),
      component('db', OFFICE_HOURS),
    ],
  });
  await backend.override('api', { state: 'asleep', for: '2h' });
  await expectCounts(backend, [api, db], [0, 1]);
  backend.travel('50m');
  await api.deploy('replace');
  await backend.skips(api, 'grace');
  const expectListed = async () =>
    expect(
      (await backend.get('/fleet?list=upcoming&search=db')).rows[0].change,
    ).toMatchObject({
      type: 'sleep',
      at: '2035-01-08T18:50:00.000Z',
    });
  await expectListed();
  backend.travel('11m');
  await backend.skips(db, 'dependant-running');
  await expectListed();
});
