import { inNaturalOrder } from './describeNamespace';

it('names that differ only in leading zeros have one order, so that pages do not overlap', () => {
  const names = ['pr-01', 'pr-1', 'pr-2', 'pr-10'];
  expect(names.toReversed().sort(inNaturalOrder)).toEqual(names);
});
