import * as fc from 'fast-check';
import { range } from 'lodash';
import { Selector } from './Selector';
import { SelectorIndex } from './SelectorIndex';

const itemsOf = texts =>
  texts.map(text => ({ selector: Selector.parse(text) }));

it('finds each selector that matches, once', async () => {
  const key = fc.constantFrom('a', 'b', 'c');
  const test = fc.constantFrom(
    '',
    '=1',
    '=',
    '!=2',
    ' in (1,2)',
    ' in (2,2)',
    ' notin (1)',
    '>1',
    '<2',
  );
  const requirement = fc.oneof(
    fc.tuple(key, test).map(parts => parts.join('')),
    key.map(name => `!${name}`),
  );
  const selector = fc
    .array(requirement, { minLength: 1, maxLength: 3 })
    .map(parts => parts.join());
  await fc.assert(
    fc.property(
      fc.array(selector),
      fc.dictionary(key, fc.constantFrom('', '1', '2')),
      (texts, labels) => {
        const items = itemsOf(texts);
        const found = new SelectorIndex(items).match(labels);
        expect(
          found.map(item => items.indexOf(item)).sort((a, b) => a - b),
        ).toEqual(
          range(items.length).filter(index =>
            items[index].selector.matches(labels),
          ),
        );
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

it.each(['env=dev,app=X', 'app in (X,X-worker)', 'env,tier!=db,X'])(
  'tries at most two of 5,000 selectors like %s',
  pattern => {
    const index = new SelectorIndex(
      itemsOf(range(5000).map(number => pattern.replaceAll('X', `s${number}`))),
    );
    const matches = jest.spyOn(Selector.prototype, 'matches');
    expect(index.match({ env: 'dev', app: 's7', s7: '' })).toHaveLength(1);
    expect(matches.mock.calls.length).toBeLessThanOrEqual(2);
    matches.mockRestore();
  },
);
