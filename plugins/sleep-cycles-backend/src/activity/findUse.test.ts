import { Schedule } from 'backstage-plugin-sleep-cycles-common';
import { DAY, HOUR, MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { range, sumBy } from 'lodash';
import { steadyProbeRate } from './findUse';

const MONDAY = Date.parse('2035-01-08T00:00:00Z');
const schedule = Schedule.parse({ awake: '08:00-18:00' }, 'UTC');
const isAwake = at => at % DAY >= 8 * HOUR && at % DAY < 18 * HOUR;

/** The probes in a minute that are found in a week which ends at a time of Monday. */
function probesFound(perMinute, endsAt) {
  const end = MONDAY + endsAt;
  const hours = range(end - 7 * DAY, end + 1, HOUR).map(at => [
    at,
    sumBy(range(at - HOUR, at, MINUTE), time =>
      isAwake(time) ? perMinute(time) : 0,
    ),
  ]);
  return steadyProbeRate(new Map(hours), HOUR, schedule) * MINUTE;
}

it.each([0, 15, 30, 45])(
  'finds the monitor of a service that sleeps at night, at %d minutes past the hour',
  minutes => {
    expect(probesFound(() => 2, 19 * HOUR + minutes * MINUTE)).toBeCloseTo(2);
  },
);

it('takes scattered use for no monitor, although one stretch of it is even', () => {
  const isUsed = at =>
    Math.floor(at / HOUR) % 2 === 0 || at >= MONDAY + 15 * HOUR;
  expect(probesFound(at => (isUsed(at) ? 30 : 0), 19 * HOUR)).toBe(0);
});

it('finds it in a week with few hours awake', () => {
  const isShort = at => at % DAY >= 14 * HOUR;
  expect(probesFound(at => (isShort(at) ? 2 : 0), 19 * HOUR)).toBeCloseTo(2);
});

it.each([
  ['was removed', [0, 0, 0], 0],
  ['was removed, although someone then sends as much', [0, 0, 0, 11], 0],
  ['has missed two hours', [12, 0, 0], 12],
  ['is back', [0, 0, 0, 12, 12, 12], 12],
])('a monitor that %s, with %j since 08:00, sends %d', (_, byHour, rate) => {
  const perMinute = at => byHour[Math.floor((at - MONDAY) / HOUR) - 8] ?? 12;
  expect(probesFound(perMinute, (8 + byHour.length) * HOUR)).toBeCloseTo(rate);
});
