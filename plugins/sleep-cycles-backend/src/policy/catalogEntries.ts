import {
  CatalogSnapshot,
  compareLists,
  StoredRecord,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, isEqual, omit, sortedIndexBy } from 'lodash';
import { Entries } from '../database/entryChanges';

/** Each entity is an entry of the catalog's copy. One that is another object counts as changed. */
export const CATALOG_ENTRIES: Entries<CatalogSnapshot> = {
  isLarge: () => true,

  changesBetween(before, after) {
    if (!before || !isEqual(omit(before, 'entities'), omit(after, 'entities')))
      return undefined;
    const { added, removed } = compareLists(before.entities, after.entities);
    return Object.fromEntries([
      ...removed.map(({ ref }) => [ref, {}]),
      ...added.map(value => [value.ref, { value }]),
    ]);
  },

  withChanges(snapshot, changes) {
    const entities = snapshot.entities.slice();
    for (const [ref, { value }] of Object.entries(changes)) {
      // Every copy that was ever stored is sorted by ref.
      const at = sortedIndexBy<{ ref: string }>(entities, { ref }, 'ref');
      const replaced = entities[at]?.ref === ref ? 1 : 0;
      entities.splice(at, replaced, ...compact([value as StoredRecord]));
    }
    return { ...snapshot, entities };
  },
};
