import { difference, uniq } from 'lodash';
import { compareLists } from '../compareLists';
import { Convention } from '../config/taskSchemas';
import { SelectorIndex } from '../kubernetes/SelectorIndex';
import { PersistentMap } from '../PersistentMap';
import { StoredRecord } from './CatalogSnapshot';
import { Discoverable, Discovery } from './Discovery';
import { Labelled, WorkloadFinder } from './WorkloadFinder';

// With more entities added, edited or removed, all are indexed afresh.
const MOST_CHANGED = 200;

function indexOf(records: StoredRecord[]) {
  const finders = records.map(WorkloadFinder.of);
  const byResource = new Map<string, WorkloadFinder[]>();
  for (const finder of finders)
    for (const id of finder.resourceIds)
      if (!byResource.get(id)?.push(finder)) byResource.set(id, [finder]);
  const selectors = new SelectorIndex(finders);
  const discovery = new Discovery(() => finders, selectors);
  return { records: new Set(records), byResource, selectors, discovery };
}

type Index = ReturnType<typeof indexOf>;

/** Says which of some entities match a workload or a cloud resource, in the order of their refs. */
export class FinderIndex {
  readonly #records: PersistentMap<StoredRecord>;
  /** It may be of an earlier copy of the catalog. */
  readonly #base: Index;
  /** The records that the base lacks. */
  readonly #added?: Index;

  /** @param previous - Its index is used again, if few records have changed. */
  constructor(
    readonly records: StoredRecord[],
    previous?: FinderIndex,
  ) {
    const change = compareLists(previous?.records ?? [], records);
    this.#records = (
      previous ? previous.#records : new PersistentMap<StoredRecord>()
    ).with([
      ...change.removed.map(({ ref }): [string, undefined] => [ref, undefined]),
      ...change.added.map((record): [string, StoredRecord] => [
        record.ref,
        record,
      ]),
    ]);
    const base = previous && previous.#base;
    const addedBefore = previous ? (previous.#added?.records ?? []) : [];
    const added = [
      ...difference([...addedBefore], change.removed),
      ...change.added.filter(record => !base?.records.has(record)),
    ];
    const kept = records.length - added.length;
    if (
      base &&
      Math.max(added.length, base.records.size - kept) <= MOST_CHANGED
    )
      [this.#base, this.#added] = [base, indexOf(added)];
    else this.#base = indexOf(records);
  }

  record(ref: string): StoredRecord | undefined {
    return this.#records.get(ref);
  }

  /** The entities whose id or selector matches a workload. */
  findersOf(workload: Labelled, cluster: string): WorkloadFinder[] {
    return this.#find(
      ({ selectors }) => selectors.match(workload.labels),
      finder => finder.looksIn(workload.namespace, cluster),
    );
  }

  /** The entities that one convention matches to a workload. */
  findersByConvention(
    convention: Convention,
    workload: Discoverable,
    cluster: string,
  ): WorkloadFinder[] {
    return this.#find(
      ({ discovery }) => discovery.match(convention, workload),
      finder => finder.looksIn(workload.namespace, cluster),
    );
  }

  /** The entities that name a provider's sleeper by any of its ids. */
  findersOfResource(ids: string[], cluster: string): WorkloadFinder[] {
    return this.#find(
      ({ byResource }) => uniq(ids.flatMap(id => byResource.get(id) ?? [])),
      finder => finder.looksOn(cluster),
    );
  }

  #find(
    match: (index: Index) => WorkloadFinder[],
    looksThere: (finder: WorkloadFinder) => boolean,
  ): WorkloadFinder[] {
    const found = this.#added
      ? match(this.#base)
          .filter(({ record }) => this.record(record.ref) === record)
          .concat(match(this.#added))
      : match(this.#base);
    return found.length
      ? found
          .filter(looksThere)
          .sort((a, b) => (a.record.ref < b.record.ref ? -1 : 1))
      : found;
  }
}
