import { range } from 'lodash';
import { isSurveyDue } from './isSurveyDue';

function dueAmong(minutes, size) {
  const [cluster, snapshot] = [{}, { sleepers: range(size) }];
  return minutes.filter(minute =>
    isSurveyDue({ cluster, snapshot, context: { now: minute * 60_000 } }),
  );
}

it.each([
  [2000, range(4), [0, 1, 2, 3]],
  [5000, range(10), [0, 4, 8]],
  [50_000, range(20), [0, 9, 18]],
  [5000, [60, 61, 5, 6], [60, 5]],
])(
  'with %i sleepers, of the runs at minutes %j, those at %j take in all of them',
  (size, minutes, due) => {
    expect(dueAmong(minutes, size)).toEqual(due);
  },
);
