import { IANAZone } from 'luxon';
import { ParseError } from '../ParseError';
import { Interval } from './intervals';

export const MINUTE = 60_000;
export const MINUTES_PER_DAY = 24 * 60;
export const DAY = MINUTES_PER_DAY * MINUTE;

/** A calendar date, as days since 1970-01-01. */
export type Day = number;

export function dayOf(instant: number): Day {
  return Math.floor(instant / DAY);
}

/** 0 is Sunday. */
export function weekdayOf(day: Day): number {
  return new Date(day * DAY).getUTCDay();
}

/** The dates that overlap a range in any zone, plus `lead` earlier ones. */
export function* daysAround(range: Interval, lead = 0): Generator<Day> {
  for (
    let day = dayOf(range.start) - 1 - lead;
    day <= dayOf(range.end) + 1;
    day++
  ) {
    yield day;
  }
}

export interface DayClock {
  instantAt(minuteOfDay: number): number;
}

/**
 * Turns a day's wall-clock times into instants. A skipped time moves forward by
 * the gap, and a repeated one means the first. (Luxon's own choice between the
 * two depends on the season in which it is asked.)
 */
export function clockOn(day: Day, timezone: string): DayClock {
  const zone = IANAZone.create(timezone);
  const offsetAt = (instant: number) => zone.offset(instant) * MINUTE;
  const before = offsetAt((day - 1) * DAY);
  const after = offsetAt((day + 2) * DAY);
  return {
    instantAt(minuteOfDay) {
      const wall = day * DAY + minuteOfDay * MINUTE;
      const isAfterShift =
        before !== after &&
        offsetAt(wall - before) !== before &&
        offsetAt(wall - after) === after;
      return wall - (isAfterShift ? after : before);
    },
  };
}

// Intl also takes offsets, and abbreviations that it reads in surprising ways:
// BST is Bangladesh, and EST has no summer time.
const ZONE_NAME = /^(UTC|GMT|[CEMW]ET|[a-z]{4,}|[a-z]+(\/[\w+-]+)+)$/i;

/**
 * Checks an IANA time zone name and corrects its case.
 *
 * @public
 */
export function parseTimezone(text: string): string {
  const name = text.trim();
  if (!ZONE_NAME.test(name) || !IANAZone.create(name).isValid) {
    throw new ParseError(name, 'is not an IANA time zone, such as Europe/Rome');
  }
  const { timeZone } = new Intl.DateTimeFormat('en', {
    timeZone: name,
  }).resolvedOptions();
  return timeZone.toLowerCase() === name.toLowerCase() ? timeZone : name;
}
