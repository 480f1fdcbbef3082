import { CronExpressionParser } from 'cron-parser';
import * as fc from 'fast-check';
import { DateTime } from 'luxon';
import { ParseError } from '../ParseError';
import { Cron } from './Cron';
import { Schedule } from './Schedule';

const RUNS = { seed: 20_351_225, numRuns: 200 };
const DAY = 86_400_000;
const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];

const zones = fc.constantFrom(
  'UTC',
  'Europe/Rome',
  'America/Santiago',
  'Australia/Lord_Howe',
  'Pacific/Kiritimati',
  'Pacific/Pago_Pago',
  'Asia/Kathmandu',
);
const instants = fc
  .integer({ min: 0, max: 2 * 365 * 96 })
  .map(quarter => Date.parse('2034-01-01') + quarter * 900_000);
const windows = fc
  .record({
    days: fc.subarray([0, 1, 2, 3, 4, 5, 6], { minLength: 1 }),
    start: fc.nat(95),
    end: fc.nat(96),
  })
  .filter(({ start, end }) => start !== end)
  .map(({ days, start, end }) => ({ days, start: start * 15, end: end * 15 }));
const windowLists = fc.array(windows, { minLength: 1, maxLength: 4 });

const clock = minute =>
  [Math.floor(minute / 60), minute % 60]
    .map(part => String(part).padStart(2, '0'))
    .join(':');
const write = list =>
  list
    .map(
      ({ days, start, end }) =>
        `${days.map(day => DAYS[day])} ${clock(start)}-${clock(end)}`,
    )
    .join(', ');

const field = (min, max) =>
  fc.oneof(
    fc.constant('*'),
    fc.integer({ min, max }).map(String),
    fc
      .uniqueArray(fc.integer({ min, max }), { minLength: 2, maxLength: 2 })
      .map(ends => ends.sort((a, b) => a - b).join('-')),
    fc
      .uniqueArray(fc.integer({ min, max }), { minLength: 2, maxLength: 3 })
      .map(String),
    fc.integer({ min: 2, max: 5 }).map(step => `*/${step}`),
  );
const crons = fc
  .tuple(field(0, 59), field(0, 23), field(1, 28), field(1, 12), field(0, 6))
  .map(fields => fields.join(' '));

describe('for any schedule', () => {
  it('windows agree with a look at the wall clock', async () => {
    await fc.assert(
      fc.property(windowLists, zones, instants, (list, zone, at) => {
        const local = DateTime.fromMillis(at, { zone });
        fc.pre(
          local.minus({ days: 1 }).offset === local.plus({ days: 1 }).offset,
        );
        const [today, minute] = [
          local.weekday - 1,
          local.hour * 60 + local.minute,
        ];
        const isOpen = list.some(({ days, start, end }) =>
          start < end
            ? days.includes(today) && minute >= start && minute < end
            : (days.includes(today) && minute >= start) ||
              (days.includes((today + 6) % 7) && minute < end),
        );
        expect(
          Schedule.parse({ awake: write(list) }, zone).phaseAt(at).awake,
        ).toBe(isOpen);
      }),
      RUNS,
    );
  });

  it('windows are ordered and apart, and do not depend on how the range is cut', async () => {
    await fc.assert(
      fc.property(
        windowLists,
        zones,
        instants,
        fc.nat(20 * 24),
        (list, zone, start, hours) => {
          const { awakeIntervals } = Schedule.parse(
            { awake: write(list) },
            zone,
          );
          const [cut, end] = [start + hours * 3_600_000, start + 21 * DAY];
          const whole = awakeIntervals({ start, end });
          const edges = whole.flatMap(window => [window.start, window.end]);
          expect(edges).toEqual([...new Set(edges)].sort((a, b) => a - b));
          const total = intervals =>
            intervals.reduce(
              (sum, window) => sum + window.end - window.start,
              0,
            );
          expect(
            total(awakeIntervals({ start, end: cut })) +
              total(awakeIntervals({ start: cut, end })),
          ).toBe(total(whole));
        },
      ),
      RUNS,
    );
  });

  it('a cron fires when an independent parser says', async () => {
    await fc.assert(
      fc.property(crons, instants, (text, at) => {
        const other = CronExpressionParser.parse(text, {
          currentDate: at,
          tz: 'UTC',
        });
        expect(Cron.parse(text).next(at, 'UTC')).toBe(other.next().getTime());
      }),
      RUNS,
    );
  });

  it('the later edge of a cron pair holds', async () => {
    await fc.assert(
      fc.property(
        crons,
        crons,
        zones,
        instants,
        (sleepCron, wakeCron, zone, at) => {
          fc.pre(!Cron.parse(wakeCron).covers(Cron.parse(sleepCron)));
          const [slept, woke] = [sleepCron, wakeCron].map(text =>
            Cron.parse(text).previous(at, zone),
          );
          const intervals = Schedule.parse(
            { sleepCron, wakeCron },
            zone,
          ).awakeIntervals({ start: at - 3 * DAY, end: at + DAY });
          expect(
            intervals.some(({ start, end }) => start <= at && at < end),
          ).toBe(woke >= slept);
        },
      ),
      RUNS,
    );
  });

  it('any text either parses or is refused with a message', async () => {
    const words = fc.constantFrom(
      'Mon',
      'fri',
      '-',
      ',',
      ';',
      ' ',
      '8',
      '08:00',
      '24:00',
      'pm',
      '*',
      '/',
      'UTC',
      '–',
      '\n',
      '.',
      '__proto__',
    );
    await fc.assert(
      fc.property(
        fc.oneof(
          fc.string(),
          fc.array(words).map(parts => parts.join('')),
        ),
        text =>
          [{ awake: text }, { sleepCron: text, wakeCron: text }].every(
            schedule => {
              try {
                return Schedule.parse(schedule, 'UTC') instanceof Schedule;
              } catch (error) {
                return error instanceof ParseError;
              }
            },
          ),
      ),
      { ...RUNS, numRuns: 3000 },
    );
    expect(() => Schedule.parse({ awake: '__proto__' }, 'UTC')).toThrow(
      ParseError,
    );
  });
});
