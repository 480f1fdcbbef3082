import { component, entity } from '../__testUtils__/entities';
import {
  API,
  refusal,
  useBackendWithoutCluster,
} from '../__testUtils__/routes';
import { MONDAY_NOON, OFFICE_HOURS } from '../__testUtils__/TestBackend';

const start = useBackendWithoutCluster();

describe('the preview', () => {
  const preview = (backend, annotations, to = '2035-01-09T10:00:00Z') =>
    backend.request('POST', '/schedules/preview', {
      body: {
        annotations: entity('x:y', annotations).metadata.annotations,
        from: MONDAY_NOON,
        to,
      },
    });

  it('merges and clips windows', async () => {
    const { body } = await preview(await start(), {
      awake: '8am–2pm; 14:00-16:00',
      timezone: 'Europe/Rome',
    });
    expect(body.windows).toEqual([
      { start: '2035-01-08T12:00:00.000Z', end: '2035-01-08T15:00:00.000Z' },
      { start: '2035-01-09T07:00:00.000Z', end: '2035-01-09T10:00:00.000Z' },
    ]);
  });

  it('refuses with the cause', async () => {
    const backend = await start();
    expect(await preview(backend, { awake: 'Mon 25:00-26:00' })).toMatchObject(
      refusal(400, '"25:00"'),
    );
    expect(await preview(backend, {})).toMatchObject(
      refusal(400, 'no schedule'),
    );
    expect(
      await preview(backend, OFFICE_HOURS, '2030-01-01T00:00:00Z'),
    ).toMatchObject(refusal(400, 'later'));
    expect(
      await preview(backend, OFFICE_HOURS, '2999-01-01T00:00:00Z'),
    ).toMatchObject(refusal(400, '400 days'));
    expect(
      await preview(
        backend,
        { 'sleep-cron': '* * * * *', 'wake-cron': '*/2 * * * *' },
        '2036-01-01T00:00:00Z',
      ),
    ).toMatchObject(refusal(400, '10000 windows'));
  });
});

it('the first draft has the zone that a System sets beside a named schedule', async () => {
  const office = { awake: '08:00-18:00', timezone: 'America/New_York' };
  const backend = await start({
    config: { schedules: { office } },
    entities: [
      component('api', {}, { partOf: 'system:shop' }),
      entity('system:shop', { awake: 'office', timezone: 'Europe/Rome' }),
    ],
  });
  const { body } = await backend.request('POST', `${API}/schedule/preview`, {
    body: { cluster: 'dev', from: MONDAY_NOON, to: '2035-01-09T00:00:00Z' },
  });
  expect(body.draft).toEqual({ awake: 'office', timezone: 'Europe/Rome' });
});

describe("the preview of an entity's schedule", () => {
  const ours = annotations => entity('x:y', annotations).metadata.annotations;
  async function edit(own, draft, inherited = {}) {
    const backend = await start({
      entities: [
        component('api', own, { partOf: 'system:shop' }),
        entity('system:shop', inherited),
        entity('group:team', { timezone: 'Asia/Tokyo' }),
      ],
    });
    const { body } = await backend.request('POST', `${API}/schedule/preview`, {
      body: {
        draft,
        cluster: 'dev',
        from: '2035-01-01T00:00:00Z',
        to: '2035-01-03T00:00:00Z',
      },
    });
    return body;
  }
  const CRONS = { 'sleep-cron': '0 20 * * *', 'wake-cron': '0 10 * * *' };

  it('starts from a cron pair, and removes that for windows', async () => {
    const current = await edit(CRONS);
    expect(current.draft).toEqual({
      sleepCron: '0 20 * * *',
      wakeCron: '0 10 * * *',
    });
    expect([current.add, current.remove]).toEqual([{}, {}]);
    const { add, remove, problems } = await edit(CRONS, OFFICE_HOURS);
    expect([add, remove, problems]).toEqual([
      ours(OFFICE_HOURS),
      ours(CRONS),
      [],
    ]);
  });

  it("writes the key with the cluster's suffix where that decides", async () => {
    const own = { awake: 'always', 'awake.dev': 'on-demand' };
    expect((await edit(own)).draft).toEqual({ awake: 'on-demand' });
    const { add, remove } = await edit(own, OFFICE_HOURS);
    expect(add).toEqual(ours({ 'awake.dev': OFFICE_HOURS.awake }));
    expect(remove).toEqual(ours({ 'awake.dev': 'on-demand' }));
  });

  it("draws inherited holidays in the team's zone, and writes neither", async () => {
    const { add, windows, holidays, timezone } = await edit(
      {},
      { awake: '10:00-18:00' },
      { holidays: 'IT' },
    );
    expect(add).toEqual(ours({ awake: '10:00-18:00' }));
    expect(timezone).toBe('Asia/Tokyo');
    expect(holidays[0].date).toBe('2035-01-01');
    expect(windows).toEqual([
      { start: '2035-01-02T01:00:00.000Z', end: '2035-01-02T09:00:00.000Z' },
    ]);
  });

  it('starts from a broken value and says what is wrong with it', async () => {
    const { draft, problems, windows } = await edit({
      awake: 'Fry 08:00-18:00',
    });
    expect(draft).toEqual({ awake: 'Fry 08:00-18:00' });
    expect(problems).toMatchObject([
      { message: expect.stringContaining('"Fry"') },
    ]);
    expect(windows).toEqual([]);
  });

  it('refuses a draft with no schedule', async () => {
    expect((await edit({}, {})).error.message).toContain('"draft" needs');
  });
});
