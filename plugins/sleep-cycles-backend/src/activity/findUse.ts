import { Schedule } from 'backstage-plugin-sleep-cycles-common';
import { SECOND } from 'backstage-plugin-sleep-cycles-node/internal';
import { sortBy } from 'lodash';

// Monitors ask about once a minute each. A steady stream that is much faster is someone's work.
const MOST_PROBES_PER_MILLI = 1 / SECOND;
const QUIET_SHARE = 0.1;
// A probe's count varies a little from point to point.
const MARGIN = 1.25;
const POINTS_TO_BE_SURE = 24;
// One odd hour may be a deploy or a person. So many in a row show that a monitor has gone, or is back.
const STREAK = 3;

const quantile = (sorted: number[], share: number) =>
  sorted[Math.floor(sorted.length * share)];

/** Whether a count is more than probes explain, if they average so many requests in that time. A slow one comes whole or not at all. */
export const exceedsProbes = (count: number, probes: number) =>
  count > (probes > 0 ? Math.ceil(probes) * MARGIN + 1 : 0);

/** In order, the times of the points whose whole step is within the schedule's hours. */
function timesDueAwake(
  requests: Map<number, number>,
  step: number,
  schedule: Schedule | undefined,
): number[] {
  const times = sortBy([...requests.keys()]);
  if (times.length === 0 || !schedule) return [];
  const windows = schedule.awakeIntervals({
    start: times[0] - step,
    end: times.at(-1)!,
  });
  return times.filter(at =>
    windows.some(({ start, end }) => start <= at - step && at <= end),
  );
}

/** The last of the times that ends a streak of them. */
function lastStreakEnd(
  times: number[],
  holds: (at: number) => boolean,
): number {
  return (
    times.findLast(
      (_, index) =>
        index + 1 >= STREAK &&
        times.slice(index + 1 - STREAK, index + 1).every(holds),
    ) ?? -Infinity
  );
}

/** Probes a millisecond. Someone may be cut off by it, so it is 0 unless the traffic has long been slow and even, and still is. */
export function steadyProbeRate(
  requests: Map<number, number>,
  step: number,
  schedule: Schedule | undefined,
): number {
  const countAt = (at: number) => requests.get(at)!;
  const hasRequests = (at: number) => countAt(at) !== 0;
  const times = sortBy([...requests.keys()]);
  const counts = sortBy(
    times
      // Beside an hour with none, it was probably asleep for a part of the hour.
      .filter(at => [at - step, at, at + step].every(hasRequests))
      .map(countAt),
  );
  const quiet = quantile(counts, QUIET_SHARE);
  const isSteady =
    times.filter(hasRequests).length >= POINTS_TO_BE_SURE &&
    counts.length >= POINTS_TO_BE_SURE / 2 &&
    quantile(counts, 0.5) <= quiet * MARGIN;
  if (!isSteady || quiet > step * MOST_PROBES_PER_MILLI) return 0;

  const isMissing = (at: number) => countAt(at) * MARGIN + 1 < quiet;
  const hasStopped =
    lastStreakEnd(timesDueAwake(requests, step, schedule), isMissing) >
    lastStreakEnd(times, at => !isMissing(at) && countAt(at) <= quiet * MARGIN);
  return hasStopped ? 0 : quiet / step;
}

/**
 * The times of the points that show real use. What also arrives in the quietest
 * tenth of the hours in which it is due awake is taken for probes.
 */
export function findUse(
  requests: Map<number, number>,
  step: number,
  schedule: Schedule | undefined,
): number[] {
  const times = sortBy([...requests.keys()]);
  const whileAwake = timesDueAwake(requests, step, schedule);
  const counts = sortBy(
    (whileAwake.length ? whileAwake : times).map(at => requests.get(at)!),
  );
  const quiet = quantile(counts, QUIET_SHARE);
  const probes = quiet <= step * MOST_PROBES_PER_MILLI ? quiet : 0;
  return times.filter(at => exceedsProbes(requests.get(at)!, probes));
}
