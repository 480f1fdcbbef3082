import { ParseError, quote } from '../ParseError';
import { Cron } from './Cron';
import { Interval, mergeIntervals, subtractIntervals } from './intervals';
import { clockOn, Day, DAY, dayOf, daysAround } from './wallClock';
import { holidayIntervals, Holidays, NO_HOLIDAYS } from './holidays';

interface Edge {
  at: number;
  awake: boolean;
}

// The day on which the clocks go back has 25 hours.
const LONGEST_DAY = (25 / 24) * DAY;

/** Refuses a pair that never sleeps. */
export function checkCronPair(sleep: Cron, wake: Cron): void {
  if (wake.covers(sleep))
    throw new ParseError(
      sleep.source,
      `never puts it to sleep, because the wake cron ${quote(wake.source)} fires at the same times: change one, or write always`,
    );
}

/** Keeps the edges that change the state. On a tie, awake wins. */
function turningPoints(sleeps: number[], wakes: number[]): Edge[] {
  const states = new Map<number, boolean>();
  sleeps.forEach(at => states.set(at, false));
  wakes.forEach(at => states.set(at, true));
  return [...states]
    .map(([at, awake]) => ({ at, awake }))
    .sort((a, b) => a.at - b.at)
    .filter((edge, index, edges) => edge.awake !== edges[index - 1]?.awake);
}

/** The time in a range during which the latest edge is a wake. No wake fires on a holiday. */
function intervalsAfterWakes(
  sleep: Cron,
  wake: Cron,
  timezone: string,
  range: Interval,
  holidays: Holidays,
): Interval[] {
  // Most days share one of three patterns, so a cron of every minute stays cheap.
  const patterns = new Map<string, Edge[]>();
  function edgesOn(day: Day): Edge[] {
    const sleeps = sleep.firesOn(day) ? sleep.minutes : [];
    const wakes =
      wake.firesOn(day) && !holidays.nameOn(day) ? wake.minutes : [];
    if (sleeps.length + wakes.length === 0) return [];
    const key = `${sleeps.length}/${wakes.length}`;
    const pattern = patterns.get(key) ?? turningPoints(sleeps, wakes);
    patterns.set(key, pattern);
    const { instantAt } = clockOn(day, timezone);
    const edges = pattern.map(({ at, awake }) => ({
      at: instantAt(at),
      awake,
    }));
    // A skipped 02:30 becomes 03:30, and must not overtake the other cron's 03:00.
    for (let index = edges.length - 2; index >= 0; index--)
      edges[index].at = Math.min(edges[index].at, edges[index + 1].at);
    return edges;
  }
  const edgesAround = (span: Interval) =>
    [...daysAround(span)].flatMap(edgesOn).sort((a, b) => a.at - b.at);

  const sleptAt = sleep.previous(range.start, timezone);
  // Only days since the last sleep are looked up, so a wake that always falls on a holiday ends the search too.
  const wokeAt = wake.previous(
    range.start,
    timezone,
    day =>
      day >= Math.max(dayOf(sleptAt) - 1, dayOf(range.start) - 366) &&
      Boolean(holidays.nameOn(day)),
  );
  const firedAt = Math.max(wokeAt, sleptAt);
  const last = edgesAround({ start: firedAt, end: firedAt })
    .filter(({ at }) => at <= range.start)
    .at(-1);
  const timeline = [
    { at: range.start, awake: last?.awake ?? wokeAt >= sleptAt },
    ...edgesAround(range).filter(({ at }) => at > range.start),
  ];
  return mergeIntervals(
    timeline.flatMap(({ at, awake }, index) =>
      awake ? [{ start: at, end: timeline[index + 1]?.at ?? range.end }] : [],
    ),
    range,
  );
}

/** The awake time in a range. A holiday takes only its own day out of a stretch that spans several. */
export function cronPairIntervals(
  sleep: Cron,
  wake: Cron,
  timezone: string,
  range: Interval,
  holidays: Holidays,
): Interval[] {
  const awake = intervalsAfterWakes(sleep, wake, timezone, range, holidays);
  if (!holidays.key) return awake;
  const wider = { start: range.start - 2 * DAY, end: range.end + 2 * DAY };
  const long = intervalsAfterWakes(
    sleep,
    wake,
    timezone,
    wider,
    NO_HOLIDAYS,
  ).filter(({ start, end }) => end - start > LONGEST_DAY);
  if (long.length === 0) return awake;
  return mergeIntervals(
    [
      ...subtractIntervals(awake, long),
      ...subtractIntervals(long, holidayIntervals(wider, holidays, timezone)),
    ],
    range,
  );
}
