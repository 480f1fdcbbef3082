import { Holidays, ParseError } from 'backstage-plugin-sleep-cycles-common';
import type DateHolidays from 'date-holidays';
import { memoize, once, range } from 'lodash';
import { DateTime } from 'luxon';
import { DAY, HOUR } from '../time';

const MAX_SOURCES = 10;
const MAX_RANGE_DAYS = 366;

// It holds the rules of every country, so only a portal that names one loads it.
const library = once((): typeof DateHolidays => require('date-holidays'));

// The library calls these public, though offices are open: Children's Day, the first day of Ramadan, and Laylat al-Mi'raj.
const WORKING_DAYS: Record<string, string[] | undefined> = {
  CN: ['06-01'],
  AE: ['1 Ramadan', '27 Rajab'],
};

function parseDate(text: string): number {
  const date = DateTime.fromFormat(text.trim(), 'yyyy-MM-dd', { zone: 'utc' });
  if (!date.isValid)
    throw new ParseError(text.trim(), 'is not a date, such as 2030-12-24');
  return date.toMillis() / DAY;
}

/** `2030-12-24` or `2030-12-27..2030-12-31`, as days since 1970. */
export function parseDates(text: string): number[] {
  const [first, last = first, extra] = text.split('..').map(parseDate);
  if (extra !== undefined || last < first || last - first >= MAX_RANGE_DAYS) {
    throw new ParseError(
      text,
      `is not a rising range of at most ${MAX_RANGE_DAYS} days`,
    );
  }
  return range(first, last + 1);
}

/** The public holidays of a country or region. A day that one takes only in part does not count. */
const publicHolidays = memoize(
  (code: string): Holidays['nameOn'] | undefined => {
    const [country, state] = code.split('-');
    const holidays = new (library())();
    if (
      !(country in holidays.getCountries()) ||
      (state && !(state in (holidays.getStates(country) ?? {})))
    )
      return undefined;
    holidays.init(country, state, { languages: ['en'], types: ['public'] });

    const daysOf = memoize((year: number) => {
      const whole = holidays
        .getHolidays(year)
        .filter(
          ({ date, rule }) =>
            date.includes(' 00:00') && !WORKING_DAYS[country]?.includes(rule),
        );
      return new Map(
        whole.flatMap(({ date, start, end, name }) =>
          // A day on which the clocks go forward is an hour short.
          range(Math.floor((+end - +start + HOUR) / DAY)).map(
            offset => [parseDate(date.slice(0, 10)) + offset, name] as const,
          ),
        ),
      );
    });
    return day => {
      const date = new Date(day * DAY);
      const year = date.getUTCFullYear();
      return (
        daysOf(year).get(day) ??
        (date.getUTCMonth() === 0 ? daysOf(year - 1).get(day) : undefined)
      );
    };
  },
);

/** Makes the reader of a `holidays` value: codes such as `IT` and `DE-BY`, and the names of calendars. */
export function holidayParser(
  calendars: Record<string, number[]>,
): (text: string) => Holidays {
  const named = new Map(
    Object.entries(calendars).map(([name, days]) => [
      name.toLowerCase(),
      { name, days: new Set(days) },
    ]),
  );
  return text => {
    const words = [
      ...new Set(
        text
          .replace(/\p{Pd}/gu, '-')
          .toLowerCase()
          .split(/[\s,;]+/),
      ),
    ]
      .filter(word => word && word !== 'none')
      .sort();
    if (words.length > MAX_SOURCES)
      throw new ParseError(
        text,
        `names more than the limit of ${MAX_SOURCES} calendars`,
      );
    const sources = words.map((word): Holidays['nameOn'] => {
      const calendar = named.get(word);
      if (calendar)
        return day => (calendar.days.has(day) ? calendar.name : undefined);
      const source =
        /^[a-z]{2}(-[a-z0-9]{1,4})?$/.test(word) &&
        publicHolidays(word.toUpperCase());
      if (source) return source;
      throw new ParseError(
        word,
        `is not a country or region code, such as IT or DE-BY, or a calendar (${[...named.keys()].join(', ') || 'none is configured'})`,
      );
    });
    return {
      key: words.join(),
      nameOn: day => sources.map(source => source(day)).find(Boolean),
    };
  };
}
