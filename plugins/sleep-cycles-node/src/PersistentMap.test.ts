import * as fc from 'fast-check';
import { range } from 'lodash';
import { PersistentMap } from './PersistentMap';

const KEYS = range(700).map(String);

it('every copy keeps its own entries and knows how it differs, also once it is made whole', async () => {
  const change = fc.record({
    from: fc.nat(KEYS.length),
    count: fc.constantFrom(0, 1, 3, 300, 600),
    value: fc.constantFrom(undefined, 0, 1),
  });
  await fc.assert(
    fc.property(fc.array(change, { maxLength: 6 }), changes => {
      const versions = [{ map: new PersistentMap(), plain: {} }];
      for (const { from, count, value } of changes) {
        const { map, plain } = versions.at(-1);
        const entries = KEYS.slice(from, from + count).map(key => [key, value]);
        versions.push({
          map: map.with(entries),
          plain: { ...plain, ...Object.fromEntries(entries) },
        });
      }
      const last = versions.at(-1);
      for (const { map, plain } of versions) {
        expect(KEYS.map(key => map.get(key))).toEqual(
          KEYS.map(key => plain[key]),
        );
        expect(map.keys().sort()).toEqual(
          KEYS.filter(key => plain[key] !== undefined).sort(),
        );
        expect(JSON.parse(JSON.stringify(map))).toEqual(plain);
        expect(last.map.keysChangedFrom(map).sort()).toEqual(
          KEYS.filter(key => plain[key] !== last.plain[key]).sort(),
        );
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});
