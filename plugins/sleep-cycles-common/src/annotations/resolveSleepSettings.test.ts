import { resolveSleepSettings } from './resolveSleepSettings';

const context = {
  suffixes: ['staging.eu', 'stg'],
  knownSuffixes: ['staging.eu', 'stg', 'dev'],
  timezone: 'UTC',
  parseHolidays: key => ({ key, nameOn: () => key }),
  schedules: {
    default: { awake: '07:00-19:00' },
    'new-york': { awake: '09:00-17:00', timezone: 'America/New_York' },
  },
};
const CRONS = { 'sleep-cron': '0 20 * * *', 'wake-cron': '0 8 * * *' };

function resolve(levels, environment) {
  const at = ref => ({
    ref,
    annotations: Object.fromEntries(
      Object.entries(levels[ref] ?? {}).map(([key, value]) => [
        `sleep-cycles/${key}`,
        value,
      ]),
    ),
  });
  const lineage = {
    entity: at('entity'),
    wholes: [at('system'), at('domain')],
    groups: [at('group'), at('parent')],
  };
  const { schedule, ...settings } = resolveSleepSettings(lineage, {
    ...context,
    ...(environment && {
      environment,
      knownEnvironments: ['qa', 'demo'],
      namespace: at('namespace'),
    }),
  });
  return {
    ...settings,
    ...schedule.text,
    holidays: schedule.holidaysAround({ start: 0, end: 1 })[0]?.name,
    timezone: schedule.timezone,
  };
}

describe('inheritance', () => {
  it('takes the nearest of entity, System, Domain, Group and its parent', () => {
    const order = ['entity', 'system', 'domain', 'group', 'parent'];
    order.forEach((nearest, index) => {
      const levels = Object.fromEntries(
        order.slice(index).map(ref => [ref, { awake: 'always' }]),
      );
      expect(resolve(levels).scheduledBy).toBe(nearest);
    });
  });

  it('goes key by key, and takes the time zone from the Group before the System', () => {
    const system = { awake: '08:00-09:00', timezone: 'Europe/Rome' };
    expect(
      resolve({
        system,
        domain: { 'asleep-replicas': ' 2 ' },
        parent: { timezone: 'asia/tokyo' },
      }),
    ).toMatchObject({
      awake: '08:00-09:00',
      timezone: 'Asia/Tokyo',
      asleepReplicas: 2,
      problems: [],
    });
  });

  it('takes holidays from the Group before the System', () => {
    expect(
      resolve({
        system: { awake: '08:00-09:00', holidays: 'IT' },
        group: { holidays: 'DE' },
      }).holidays,
    ).toBe('DE');
  });

  it('counts awake and the cron pair as one key', () => {
    expect(
      resolve({ entity: CRONS, system: { awake: 'always' } }),
    ).toMatchObject({ sleepCron: '0 20 * * *', problems: [] });
    expect(
      resolve({ entity: { awake: 'always' }, system: CRONS }),
    ).toMatchObject({ awake: 'always', problems: [] });
  });

  it('is not troubled by a broken value that a nearer one hides', () => {
    expect(
      resolve({
        entity: { awake: 'always' },
        system: { awake: 'nonsense', 'awake.prod': 'always' },
      }).problems,
    ).toEqual([]);
  });

  it('offers the default schedule where there is none', () => {
    expect(resolve({})).toMatchObject({
      scheduledBy: undefined,
      scheduleName: 'default',
      awake: '07:00-19:00',
    });
  });
});

describe('a cluster suffix', () => {
  it.each([
    [
      { entity: { awake: 'always', 'awake.staging.eu': 'on-demand' } },
      { awake: 'on-demand' },
    ],
    [
      { entity: { ...CRONS, 'awake.stg': 'on-demand' } },
      { awake: 'on-demand' },
    ],
    [
      { entity: { ...CRONS, 'sleep-cron.stg': '0 22 * * *' } },
      { sleepCron: '0 22 * * *', wakeCron: '0 8 * * *' },
    ],
    [
      { entity: { awake: 'always', 'awake.dev': 'broken' } },
      { awake: 'always' },
    ],
    [
      { entity: { awake: 'always' }, system: { 'awake.stg': 'on-demand' } },
      { awake: 'always' },
    ],
  ])('wins on its own cluster and entity: %j', (levels, expected) => {
    expect(resolve(levels)).toMatchObject({ ...expected, problems: [] });
  });
});

describe('a named schedule', () => {
  it('keeps its own zone, unless whoever names it states another', () => {
    expect(
      resolve({
        entity: { awake: 'New York' },
        group: { timezone: 'Asia/Tokyo' },
      }),
    ).toMatchObject({ scheduleName: 'new-york', timezone: 'America/New_York' });
    expect(
      resolve({ entity: { awake: 'new-york', timezone: 'Asia/Tokyo' } })
        .timezone,
    ).toBe('Asia/Tokyo');
  });
});

describe('problems', () => {
  it.each([
    [{ awake: 'office' }, 'awake', 'always, on-demand, default, new-york'],
    [{ awake: '' }, 'awake', 'holds no window'],
    [{ awake: 'always', ...CRONS }, 'awake', 'either the windows or the crons'],
    [
      { 'sleep-cron': '0 20 * * *' },
      'sleep-cron',
      'needs sleep-cycles/wake-cron',
    ],
    [{ awak: 'always' }, 'awak', 'not a known annotation'],
    [
      { 'awake.prod': 'always' },
      'awake.prod',
      '"prod" is not a configured cluster',
    ],
    [
      { 'awake.stg': 'always', 'awake.staging.eu': 'on-demand' },
      'awake.staging.eu',
      'same cluster',
    ],
    [{ 'asleep-replicas': '1.5' }, 'asleep-replicas', '"1.5"'],
    [{ timezone: '+01:00' }, 'timezone', '"+01:00"'],
    [{ awake: ' '.repeat(2001) }, 'awake', 'limit of 2000'],
  ])(
    '%# name the entity, the annotation and the fault',
    (system, key, message) => {
      expect(resolve({ system }).problems).toEqual([
        {
          entityRef: 'system',
          annotation: `sleep-cycles/${key}`,
          message: expect.stringContaining(message),
        },
      ]);
    },
  );
});

describe('in an environment', () => {
  it.each(['entity', 'namespace'])(
    'the zone of the %s beats that of the schedule that it names with a suffix',
    ref => {
      const own = { 'awake.qa': 'new-york', timezone: 'Asia/Tokyo' };
      expect(resolve({ [ref]: own }, { name: 'qa' })).toMatchObject({
        scheduleName: 'new-york',
        timezone: 'Asia/Tokyo',
      });
    },
  );

  const QA = { name: 'qa' };

  it('each key is looked for on its own', () => {
    expect(
      resolve(
        {
          namespace: { 'asleep-replicas': '2' },
          entity: {
            awake: '08:00-09:00',
            timezone: 'Europe/Rome',
            'asleep-replicas.qa': '1',
            'awake.demo': 'always',
          },
          parent: { 'timezone.qa': 'Asia/Tokyo' },
        },
        QA,
      ),
    ).toMatchObject({
      awake: '08:00-09:00',
      timezone: 'Asia/Tokyo',
      asleepReplicas: 2,
      problems: [],
    });
  });

  it("a named schedule's zone beats the entity's plain one", () => {
    expect(
      resolve(
        { entity: { timezone: 'Europe/Rome' } },
        { ...QA, schedule: 'new-york' },
      ),
    ).toMatchObject({
      scheduledBy: 'environment:qa',
      timezone: 'America/New_York',
    });
  });

  it("one cron with its suffix pairs with the entity's other one", () => {
    expect(
      resolve({ entity: { ...CRONS, 'sleep-cron.qa': '0 23 * * *' } }, QA),
    ).toMatchObject({
      sleepCron: '0 23 * * *',
      wakeCron: '0 8 * * *',
      problems: [],
    });
  });

  it('a misspelt suffix anywhere above is a problem, since it could have won', () => {
    const { problems } = resolve(
      { domain: { 'awake.qaa': 'always' } },
      { ...QA, schedule: 'on-demand' },
    );
    expect(problems).toMatchObject([
      {
        entityRef: 'domain',
        message: expect.stringContaining('environments qa, demo'),
      },
    ]);
  });
});

it.each([
  ['always', 'Always'],
  ['on-demand', 'On demand'],
])('"%s" is a problem beside a schedule named "%s"', (awake, name) => {
  const entity = { ref: 'api', annotations: { 'sleep-cycles/awake': awake } };
  const schedules = { ...context.schedules, [name]: { awake: '09:00-10:00' } };
  expect(
    resolveSleepSettings(
      { entity, wholes: [], groups: [] },
      { ...context, schedules },
    ).problems,
  ).toMatchObject([
    {
      message: expect.stringContaining(`or the configured schedule "${name}"`),
    },
  ]);
});
