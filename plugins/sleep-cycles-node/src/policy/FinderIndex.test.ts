import * as fc from 'fast-check';
import { range } from 'lodash';
import { ID_ANNOTATION, SELECTOR_ANNOTATION } from './EntityRecord';
import { FinderIndex } from './FinderIndex';

const NAMES = ['web', 'api', 'db'];
const ANNOTATIONS = [
  {},
  ...NAMES.flatMap(name => [
    { [ID_ANNOTATION]: name },
    { [SELECTOR_ANNOTATION]: `app in (${name},other)` },
    { 'sleep-cycles/cloud-resources': `aws/${name}` },
  ]),
];

function answersOf(index) {
  return NAMES.map(name => {
    const labels = { app: name, [ID_ANNOTATION]: name };
    const workload = { namespace: 'shop', labels, podLabels: labels };
    return [
      index.findersOf(workload, 'dev'),
      index.findersByConvention('name-label', workload, 'dev'),
      index.findersByConvention('pod-labels', workload, 'dev'),
      index.findersOfResource([`aws/${name}`], 'dev'),
    ].map(finders => finders.map(({ record }) => record));
  });
}

it('an index that follows the changes answers as a new one does', async () => {
  const change = fc.record({
    from: fc.nat(20),
    // The larger is more than it follows.
    count: fc.constantFrom(1, 1, 1, 5, 250),
    annotations: fc.option(fc.constantFrom(...ANNOTATIONS)),
  });
  await fc.assert(
    fc.property(fc.array(change, { minLength: 3, maxLength: 12 }), changes => {
      const records = new Map();
      let index = new FinderIndex([]);
      for (const { from, count, annotations } of changes) {
        for (const number of range(from, from + count)) {
          const ref = `component:default/${NAMES[number] ?? number}`;
          if (annotations) records.set(ref, { ref, annotations, owners: [] });
          else records.delete(ref);
        }
        index = new FinderIndex([...records.values()], index);
        expect(answersOf(index)).toEqual(
          answersOf(new FinderIndex([...records.values()])),
        );
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});
