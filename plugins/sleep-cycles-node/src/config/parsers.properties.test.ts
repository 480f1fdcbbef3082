import { Cron, Schedule } from 'backstage-plugin-sleep-cycles-common';
import * as fc from 'fast-check';
import { Selector } from '../kubernetes/Selector';
import { DAY, HOUR, MINUTE, SECOND } from '../time';
import { DailyHours } from './DailyHours';
import { parseDuration } from './parseDuration';

const RUNS = { seed: 20_351_225, numRuns: 1000 };
const A_DAY = {
  start: Date.parse('2035-01-08T00:00Z'),
  end: Date.parse('2035-01-09T00:00Z'),
};

/** Valid text with a few characters cut, doubled or replaced, which gets further into a parser than noise does. */
function mangled(...samples) {
  const edit = fc.tuple(
    fc.nat(60),
    fc.nat(3),
    fc.oneof(
      fc.constantFrom(...'0159 ,;:-–*/.()!=\n', '', '24', '99999999999'),
      fc.string({ unit: 'binary', maxLength: 2 }),
    ),
  );
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 4 }))
    .map(([sample, edits]) =>
      edits.reduce(
        (text, [at, cut, added]) =>
          text.slice(0, at % (text.length + 1)) +
          added +
          text.slice((at % (text.length + 1)) + cut),
        sample,
      ),
    );
}

const isOrdered = intervals =>
  intervals.every(
    ({ start, end }, index) =>
      start < end && start > (intervals[index - 1]?.end ?? -Infinity),
  );

it.each([
  [
    'windows',
    mangled(
      'Mon-Fri 07:30-20:00, Sat 9am-1pm Europe/Rome',
      'Mon 06:00-Fri 21:00',
    ),
    awake => isOrdered(Schedule.parse({ awake }, 'UTC').awakeIntervals(A_DAY)),
  ],
  [
    'a cron',
    mangled('30 20-21 * * 1-5', '*/15 0,12 1 jan-mar sun', '@daily'),
    text => Cron.parse(text).next(A_DAY.start, 'UTC') > A_DAY.start,
  ],
  [
    'hours',
    mangled('09:00 - 12:00, 22:00 - 02:00'),
    text => isOrdered(DailyHours.parse(text)?.intervals('UTC', A_DAY) ?? []),
  ],
  [
    'a duration',
    mangled('1h30m', '1.5d', 'PT10M', '2 hours'),
    text =>
      Number.isSafeInteger(parseDuration(text)) && parseDuration(text) >= 0,
  ],
  [
    'a selector',
    mangled('app=shop,tier in (web, api),!legacy,size>3'),
    text => typeof Selector.parse(text).matches({ app: 'shop' }) === 'boolean',
  ],
])(
  'mangled text is read as %s that can be used, or is refused with a message',
  async (_, texts, isUsable) => {
    const outcomes = new Set();
    const outcomeOf = text => {
      try {
        return isUsable(text);
      } catch (error) {
        return error.name === 'ParseError' ? 'refused' : error;
      }
    };
    await fc.assert(
      fc.property(texts, text => {
        outcomes.add(outcomeOf(text));
        expect([true, 'refused']).toContain(outcomeOf(text));
      }),
      RUNS,
    );
    expect(outcomes.size).toBe(2);
  },
);

it('a duration is the sum of its parts', async () => {
  const units = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };
  const parts = fc.array(
    fc.tuple(fc.nat(500), fc.constantFrom(...Object.keys(units))),
    { minLength: 1, maxLength: 4 },
  );
  await fc.assert(
    fc.property(parts, fc.constantFrom('', ' '), (list, gap) => {
      expect(parseDuration(list.map(part => part.join('')).join(gap))).toBe(
        list.reduce((sum, [amount, unit]) => sum + amount * units[unit], 0),
      );
    }),
    RUNS,
  );
});

it('hours hold exactly the minutes from their start to their end', async () => {
  const minutes = fc.nat(1439);
  const clock = minute =>
    `${Math.floor(minute / 60)}:${String(minute % 60).padStart(2, '0')}`;
  await fc.assert(
    fc.property(minutes, minutes, minutes, (start, end, probe) => {
      fc.pre(end !== 1439);
      const at = A_DAY.start + probe * MINUTE;
      const intervals = DailyHours.parse(
        `${clock(start)} - ${clock(end)}`,
      ).intervals('UTC', A_DAY);
      expect(
        intervals.some(interval => interval.start <= at && at < interval.end),
      ).toBe(
        start <= end
          ? start <= probe && probe < end
          : start <= probe || probe < end,
      );
    }),
    { ...RUNS, numRuns: 200 },
  );
});

it('hours leave out the last minute of the day when it is blocked', () => {
  expect(
    DailyHours.ALL_DAY.narrow(
      undefined,
      DailyHours.parse('23:59 - 06:00'),
    ).intervals('UTC', A_DAY),
  ).toEqual([{ start: A_DAY.start + 6 * HOUR, end: A_DAY.end - MINUTE }]);
});
