import {
  CatalogSnapshot,
  sortByRef,
  StoredRecord,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, isEqual, map, omit } from 'lodash';
import { Entries } from '../database/entryChanges';

/** Each entity is an entry of the catalog's copy. One that is another object counts as changed. */
export const CATALOG_ENTRIES: Entries<CatalogSnapshot> = {
  isLarge: () => true,

  changesBetween(before, after) {
    if (!before || !isEqual(omit(before, 'entities'), omit(after, 'entities')))
      return undefined;
    const [old, current] = [new Set(before.entities), new Set(after.entities)];
    return Object.fromEntries([
      ...before.entities
        .filter(record => !current.has(record))
        .map(({ ref }) => [ref, {}]),
      ...after.entities
        .filter(record => !old.has(record))
        .map(value => [value.ref, { value }]),
    ]);
  },

  withChanges(snapshot, changes) {
    return {
      ...snapshot,
      entities: sortByRef([
        ...snapshot.entities.filter(({ ref }) => !Object.hasOwn(changes, ref)),
        ...(compact(map(changes, 'value')) as StoredRecord[]),
      ]),
    };
  },
};
