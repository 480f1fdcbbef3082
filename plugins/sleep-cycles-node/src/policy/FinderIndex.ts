import { uniq } from 'lodash';
import { SelectorIndex } from '../kubernetes/SelectorIndex';
import { StoredRecord } from './CatalogSnapshot';
import { Discovery } from './Discovery';
import { Labelled, WorkloadFinder } from './WorkloadFinder';

/** Says which of some entities match a workload or a cloud resource. */
export class FinderIndex {
  readonly discovery: Discovery;
  readonly #selectors: SelectorIndex<WorkloadFinder>;
  readonly #byResource = new Map<string, WorkloadFinder[]>();

  constructor(records: StoredRecord[]) {
    const finders = records.map(WorkloadFinder.of);
    for (const finder of finders)
      for (const id of finder.resourceIds)
        if (!this.#byResource.get(id)?.push(finder))
          this.#byResource.set(id, [finder]);
    this.#selectors = new SelectorIndex(finders);
    this.discovery = new Discovery(() => finders, this.#selectors);
  }

  /** The entities that match a workload, in the order of their refs. */
  findersOf(workload: Labelled, cluster: string): WorkloadFinder[] {
    return this.#selectors
      .match(workload.labels)
      .filter(finder => finder.looksIn(workload.namespace, cluster))
      .sort((a, b) => (a.record.ref < b.record.ref ? -1 : 1));
  }

  /** The entities that name a provider's sleeper by any of its ids. */
  findersOfResource(ids: string[], cluster: string): WorkloadFinder[] {
    return uniq(ids.flatMap(id => this.#byResource.get(id) ?? [])).filter(
      finder => finder.looksOn(cluster),
    );
  }
}
