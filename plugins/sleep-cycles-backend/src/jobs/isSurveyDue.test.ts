import { range } from 'lodash';
import { isSurveyDue } from './isSurveyDue';

function dueAmong(minutes, size) {
  const [cluster, snapshot] = [{}, { sleepers: range(size) }];
  return minutes.filter(minute =>
    isSurveyDue({ cluster, snapshot, context: { now: minute * 60_000 } }),
  );
}

it.each([
  [1999, range(4), [0, 1, 2, 3]],
  [5000, range(11), [0, 5, 10]],
  [50_000, range(21), [0, 10, 20]],
  [5000, [60, 61, 5, 6], [60, 5]],
])(
  'with %i sleepers, of the runs at minutes %j, those at %j take in all of them',
  (size, minutes, due) => {
    expect(dueAmong(minutes, size)).toEqual(due);
  },
);
