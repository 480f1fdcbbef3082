import { DateTime } from 'luxon';
import { Schedule } from './Schedule';

/** The windows from a date on, as `Mon 07:30-Mon 20:00` in UTC. */
function week(
  text,
  { zone = 'UTC', from = '2035-01-08', days = 7, holidays, awakeOn } = {},
) {
  const start = Date.parse(from);
  const show = at =>
    DateTime.fromMillis(at, { zone: 'utc', locale: 'en' }).toFormat(
      'ccc HH:mm',
    );
  return Schedule.parse(
    typeof text === 'string' ? { awake: text } : text,
    zone,
    holidays,
    awakeOn,
  )
    .awakeIntervals({ start, end: start + days * 86_400_000 })
    .map(window => `${show(window.start)}-${show(window.end)}`);
}

describe('windows', () => {
  it.each([
    ['Mon,Wed 08:00-09:00', ['Mon 08:00-Mon 09:00', 'Wed 08:00-Wed 09:00']],
    ['Sun-Mon 08:00-09:00', ['Mon 08:00-Mon 09:00', 'Sun 08:00-Sun 09:00']],
    ['Fri 22:00-06:00', ['Fri 22:00-Sat 06:00']],
    ['Sun 22:00-06:00', ['Mon 00:00-Mon 06:00', 'Sun 22:00-Mon 00:00']],
    ['Mon 06:00-Fri 21:00', ['Mon 06:00-Fri 21:00']],
    ['Fri 18:00-Tue 06:00', ['Mon 00:00-Tue 06:00', 'Fri 18:00-Mon 00:00']],
    ['Wed 06:00-Wed 05:00', ['Mon 00:00-Wed 05:00', 'Wed 06:00-Mon 00:00']],
    ['Tue-Wed 00:00-24:00', ['Tue 00:00-Thu 00:00']],
    [
      'Mon 08:00-12:00; Mon 12:00-14:00\nMon 13:00-15:00',
      ['Mon 08:00-Mon 15:00'],
    ],
    [
      'Mon, Tue 08:00-09:00, Sat 10:00-11:00',
      ['Mon 08:00-Mon 09:00', 'Tue 08:00-Tue 09:00', 'Sat 10:00-Sat 11:00'],
    ],
    [
      'Tue 08:00-09:00 Asia/Tokyo, Tue 08:00-09:00 Etc/GMT-1',
      ['Mon 23:00-Tue 00:00', 'Tue 07:00-Tue 08:00'],
    ],
    ['Tue 12am-12pm', ['Tue 00:00-Tue 12:00']],
    ['Mon-Fri 00:00-23:59', ['Mon 00:00-Sat 00:00']],
    ['Mon-Fri 12am-11:59pm', ['Mon 00:00-Sat 00:00']],
    ['Tue-Wed 00:01-23:59', ['Tue 00:01-Thu 00:01']],
    ['Tue 18:00-23:59, Wed 00:00-02:00', ['Tue 18:00-Wed 02:00']],
    ['Tue 08:00-Thu 23:59', ['Tue 08:00-Fri 00:00']],
    ['Tue 08:00-11:59, Tue 12:00-17:59', ['Tue 08:00-Tue 17:59']],
    ['Tue-Wed 08:00-07:59', ['Tue 08:00-Thu 08:00']],
    ['Fri-Fri 20:00-24:00', ['Fri 20:00-Sat 00:00']],
    [
      'Sat-Sun 00:00-24:00 CET,Fri-Fri 20:00-24:00 CET',
      ['Fri 19:00-Sun 23:00'],
    ],
    ['always', ['Mon 00:00-Mon 00:00']],
    ['On demand', []],
  ])('%j', (text, expected) => {
    expect(week(text)).toEqual(expected);
  });

  it.each([
    'mon-fri 8:00-20:00',
    ' MONDAY – FRIDAY   08:00 — 20:00 \r\n',
    'Mon to Fri 8am to 8pm',
    'Mon-Fri: 8 AM - 8:00 p.m.',
    'Mon\u00a0-\u00a0Fri\t08.00-20.00,',
    'Mon,Tues,Wed,Thurs,Fri 8-20',
    'Mon-Fri 08:00-20:00 utc;',
    '\ufeffMon-Fri08:00-20:00',
  ])('%j reads as the clean form', text => {
    expect(week(text)).toEqual(week('Mon-Fri 08:00-20:00'));
  });

  it.each([
    ['Mon-Fry 08:00-18:00', '"Fry" is not a day'],
    ['T 08:00-18:00', '"T" is not a day'],
    ['23:59-23:59', 'same time'],
    ['Mon-Fri 9-5', '"9-5" could be morning or afternoon'],
    ['1:00-5pm', '"1:00-5pm" could be morning or afternoon'],
    ['08:00-08:00', 'same time'],
    ['Mon 08:00-Mon 08:00', 'same time'],
    ['24:00-06:00', '"24:00" can only end'],
    ['08:00-24:01', '"24:01" is not a time'],
    ['08:60-09:00', '"08:60" is not a time'],
    ['13pm-2am', '"13pm" is not a time'],
    ['Mon-Fri 08:00', '"Mon-Fri 08:00" is not a window'],
    ['Mon 08:00-09:00, Sat', '"Sat" is not a window'],
    ['Mon-Tue 08:00-Fri 09:00', 'must start on one'],
    ['08:00-18:00 BST', '"BST" is not an IANA time zone'],
    [' , ', 'holds no window'],
    ['01:00-02:00,'.repeat(51), 'the limit is 50'],
  ])('%j is refused', (text, message) => {
    expect(() => week(text)).toThrow(message);
  });
});

describe('daylight saving in Rome', () => {
  const spring = { zone: 'Europe/Rome', from: '2035-03-24T12:00Z', days: 1 };
  const autumn = { zone: 'Europe/Rome', from: '2035-10-27T12:00Z', days: 1 };

  it('moves a skipped time forward by the gap', () => {
    expect(week('02:30-05:00', spring)).toEqual(['Sun 01:30-Sun 03:00']);
    expect(
      week({ wakeCron: '30 2 * * *', sleepCron: '0 5 * * *' }, spring),
    ).toEqual(['Sun 01:30-Sun 03:00']);
  });

  it('empties a window that this turns inside out', () => {
    expect(week('02:30-03:15', spring)).toEqual([]);
  });

  it.each([
    ['30 2 * * *', '0 3 * * *', true],
    ['0 3 * * 0', '0 2 * * 0', false],
    ['0 3 * * *', '30 2 * * *', false],
  ])(
    'keeps the order of a sleep at %s and a wake at %s',
    (sleepCron, wakeCron, isAwake) => {
      const schedule = Schedule.parse({ sleepCron, wakeCron }, spring.zone);
      // Each range is worked out afresh, from the firings before it.
      const awake = [-12, 1.25, 12].map(hours => {
        const start = Date.parse('2035-03-25') + hours * 3_600_000;
        const end = Date.parse('2035-03-25T20:00Z');
        return schedule.awakeIntervals({ start, end }).at(-1)?.end === end;
      });
      expect(awake).toEqual([isAwake, isAwake, isAwake]);
    },
  );

  it('takes the first of a repeated time', () => {
    expect(week('02:30-04:00', autumn)).toEqual(['Sun 00:30-Sun 03:00']);
  });
});

describe('cron pairs', () => {
  it.each([
    [
      '0 20 * * *',
      '30 7 * * MON,thu',
      ['Mon 07:30-Mon 20:00', 'Thu 07:30-Thu 20:00'],
    ],
    ['0 20 * * 2', '0 8 * * 5', ['Mon 00:00-Tue 20:00', 'Fri 08:00-Mon 00:00']],
    ['0 8,20 * * *', '0 8 * * 3', ['Wed 08:00-Wed 20:00']],
    ['* * * * *', '* * * * 1-6', ['Mon 00:00-Sun 00:00']],
    ['@daily', '0 12 10 * 5', ['Wed 12:00-Thu 00:00', 'Fri 12:00-Sat 00:00']],
    ['@daily', '0 12 */30 * 7', ['Sun 12:00-Mon 00:00']],
    ['0 0 29 2 *', '1 0 29 2 *', ['Mon 00:00-Mon 00:00']],
  ])('sleep at %s, wake at %s', (sleepCron, wakeCron, expected) => {
    expect(week({ sleepCron, wakeCron })).toEqual(expected);
  });

  it.each([
    ['0 20 * * *', '0 20 * * *'],
    ['@daily', '0 0 * * 0-6'],
    ['0 20 * * 1-5', '0 8,20 * * *'],
    ['0 8 * * *', '* 8 * * *'],
    ['0 0 * 2 *', '0 0 1-29 * *'],
  ])(
    'sleep at %s is refused beside a wake at %s, which always wins',
    (sleepCron, wakeCron) => {
      expect(() => week({ sleepCron, wakeCron })).toThrow(
        'never puts it to sleep',
      );
    },
  );

  it.each([
    ['0 0 20 * * *', 'five fields'],
    ['0 24 * * *', '"24" is not'],
    [`*/${'9'.repeat(310)} * * * *`, 'is not a minute'],
    ['0 25 * * *', 'is not an hour'],
    ['0 0 L * *', '"L" is not'],
    ['*/0 * * * *', '"*/0" is not'],
    ['0 0 * * FRI-MON', '"FRI-MON" is not'],
    ['0 0 31 2,4 *', 'never fires'],
  ])('%s is refused', (sleepCron, message) => {
    expect(() => week({ sleepCron, wakeCron: '@daily' })).toThrow(message);
  });
});

describe('the phase at an instant', () => {
  it('includes its start and excludes its end', () => {
    const schedule = Schedule.parse({ awake: 'Mon-Fri 08:00-18:00' }, 'UTC');
    const [opens, closes, reopens] = [
      '2035-01-12T08:00Z',
      '2035-01-12T18:00Z',
      '2035-01-15T08:00Z',
    ].map(Date.parse);
    expect(schedule.phaseAt(opens)).toEqual({
      awake: true,
      start: opens,
      end: closes,
    });
    expect(schedule.phaseAt(closes)).toEqual({
      awake: false,
      start: closes,
      end: reopens,
    });
  });

  it('finds an edge that is months away, and none where there is none', () => {
    const now = Date.parse('2035-01-08');
    expect(
      Schedule.parse(
        { sleepCron: '0 0 1 1 *', wakeCron: '0 0 1 9 *' },
        'UTC',
      ).phaseAt(now).end,
    ).toBe(Date.parse('2035-09-01'));
    expect(
      Schedule.parse({ awake: '00:00-24:00' }, 'Europe/Rome').phaseAt(now),
    ).toEqual({ awake: true, start: -Infinity, end: Infinity });
  });
});

describe('a calendar', () => {
  const on = (...dates) => ({
    key: dates.join(),
    nameOn: day =>
      dates.includes(new Date(day * 86_400_000).getUTCDate())
        ? 'Feast'
        : undefined,
  });
  const WEEK_CRONS = { wakeCron: '0 6 * * 1', sleepCron: '0 21 * * 5' };
  const NIGHT_CRONS = { wakeCron: '0 22 * * 1,2', sleepCron: '0 6 * * *' };

  it.each([
    ['Mon 06:00-Fri 21:00', [8], ['Tue 00:00-Fri 21:00']],
    [
      'Mon 06:00-Fri 21:00',
      [10, 12],
      ['Mon 06:00-Wed 00:00', 'Thu 00:00-Fri 00:00'],
    ],
    [WEEK_CRONS, [8], ['Tue 00:00-Fri 21:00']],
    [WEEK_CRONS, [10, 12], ['Mon 06:00-Wed 00:00', 'Thu 00:00-Fri 00:00']],
    ['Mon,Tue 22:00-06:00', [9], ['Mon 22:00-Tue 06:00']],
    [NIGHT_CRONS, [9], ['Mon 22:00-Tue 06:00']],
  ])(
    'of holidays takes out of %j only what belongs to the days %j',
    (text, dates, expected) => {
      expect(week(text, { holidays: on(...dates) })).toEqual(expected);
    },
  );

  it("of days to stay awake wins over holidays and on-demand, from midnight in the schedule's zone", () => {
    expect(
      week('Mon 08:00-09:00', { holidays: on(8), awakeOn: on(8, 13) }),
    ).toEqual(['Mon 00:00-Tue 00:00', 'Sat 00:00-Sun 00:00']);
    expect(week('on-demand', { zone: 'Asia/Tokyo', awakeOn: on(10) })).toEqual([
      'Tue 15:00-Wed 15:00',
    ]);
  });
});
