import * as fc from 'fast-check';
import { OverrideIndex } from './OverrideIndex';

const REFS = ['', 'component:default/web', 'system:default/shop'];

it('an index that is made from the last one finds the overrides in its own list, oldest first', () => {
  const change = fc.record({
    at: fc.nat(8),
    removed: fc.nat(2),
    added: fc.array(
      fc.record({
        entityRef: fc.constantFrom(...REFS),
        namespace: fc.constantFrom(undefined, 'qa', 'pr-1'),
      }),
      { maxLength: 3 },
    ),
  });
  fc.assert(
    fc.property(fc.array(change, { minLength: 3 }), changes => {
      let [list, id] = [[], 0];
      const made = changes.map(({ at, removed, added }) => {
        const fresh = added.map(scope => ({ ...scope, id: id++ }));
        list = list.toSpliced(at, removed, ...fresh);
        return [list, OverrideIndex.of(list)];
      });
      // An earlier index may still be in use.
      for (const [overrides, index] of made)
        expect(index.on(REFS, 'qa')).toEqual(
          REFS.flatMap(ref =>
            [undefined, 'qa'].flatMap(namespace =>
              overrides.filter(
                one => one.entityRef === ref && one.namespace === namespace,
              ),
            ),
          ),
        );
    }),
    { seed: 1 },
  );
});
