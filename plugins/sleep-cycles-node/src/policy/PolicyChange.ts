import {
  ANNOTATION_PREFIX,
  CLOUD_RESOURCES_ANNOTATION,
} from 'backstage-plugin-sleep-cycles-common';
import { compact, isEqual, map, omitBy } from 'lodash';
import { compareLists } from '../compareLists';
import { StoredRecord } from './CatalogSnapshot';
import { FinderIndex } from './FinderIndex';

interface Compared {
  records: StoredRecord[];
  sharedRefs: Set<string>;
  record(ref: string): StoredRecord | undefined;
}

/** How one copy of the catalog differs from another. */
export interface PolicyChange {
  /** The entities that were added, edited or removed. */
  refs: Set<string>;
  /** Whether they are so many that any sleeper may have other owners. */
  isWide: boolean;
  /** If it is not wide, those of them that may match something that they did not match before. */
  newFinders?: FinderIndex;
  /** Those of them that depend on other entities than before, or have begun or ceased to serve other clusters. */
  relinked: string[];
}

const FEW_EDITS = 200;

const findingOf = (record?: StoredRecord) =>
  record && [
    record.lastGoodSelector,
    record.lastGoodId,
    omitBy(
      record.annotations,
      (_, key) =>
        key.startsWith(ANNOTATION_PREFIX) && key !== CLOUD_RESOURCES_ANNOTATION,
    ),
  ];

/** A record that is another object counts as edited. */
export function changeBetween(before: Compared, after: Compared): PolicyChange {
  const { added, removed } = compareLists(before.records, after.records);
  const refs = new Set(map([...added, ...removed], 'ref'));
  const differ = (read: (policy: Compared) => unknown) =>
    !isEqual(read(before), read(after));
  const isWide = refs.size > FEW_EDITS;
  const finding = compact(
    (isWide ? [] : [...refs])
      .filter(ref => differ(policy => findingOf(policy.record(ref))))
      .map(ref => after.record(ref)),
  );
  return {
    refs,
    isWide,
    newFinders: finding.length ? new FinderIndex(finding) : undefined,
    relinked: [...refs].filter(ref =>
      differ(policy => [
        policy.record(ref)?.dependsOn,
        policy.sharedRefs.has(ref),
      ]),
    ),
  };
}
