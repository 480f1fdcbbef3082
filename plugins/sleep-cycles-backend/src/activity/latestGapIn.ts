import {
  ActivityQuery,
  ActivitySeries,
} from 'backstage-plugin-sleep-cycles-node';
import { Gap } from '../intent/use';

/** The last time that neither an answer nor the reading before it covers, as when Prometheus or Backstage was down. */
export function latestGapIn(
  series: ActivitySeries[],
  { step, window }: ActivityQuery,
  readAt = 0,
): Gap | undefined {
  const measured = new Set([readAt]);
  for (const { points } of series)
    for (const { at } of points) if (at > readAt) measured.add(at);
  const times = [...measured].sort((a, b) => a - b);
  const after = times.findLastIndex(
    (at, index) => at - times[index - 1] > Math.max(window, 2 * step),
  );
  return after > 0
    ? { since: times[after - 1], until: times[after] - window }
    : undefined;
}
