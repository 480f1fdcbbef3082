import { minBy, sumBy, uniq } from 'lodash';
import { entryOf } from '../entryOf';
import { Labels, Requirement, Selector } from './Selector';

// No label can have this value.
const ANY = '*';
// Most workloads have more labels than this.
const FEW_KEYS = 4;

const needsLabel = ({ operator }: Requirement) =>
  operator !== 'notin' && operator !== 'absent';
const valuesOf = ({ operator, values }: Requirement) =>
  operator === 'in' ? values : [ANY];

/** Finds the selectors that match some labels. Each is filed under the requirement that has the fewest so far, so few are tried. */
export class SelectorIndex<T extends { selector?: Selector }> {
  /** By a label's key and value. */
  readonly #filed = new Map<string, Map<string, T[]>>();
  /** Those that need no label. */
  readonly #others: T[] = [];
  /** The keys of `#filed`, if it is quicker to go through them than through a workload's. */
  readonly #fewKeys?: string[];

  constructor(items: T[]) {
    for (const item of items) if (item.selector) this.#add(item, item.selector);
    if (this.#filed.size <= FEW_KEYS) this.#fewKeys = [...this.#filed.keys()];
  }

  match(labels: Labels): T[] {
    const found: T[] = [];
    this.#addMatches(this.#others, labels, found);
    for (const key of this.#fewKeys ?? Object.keys(labels)) {
      const byValue = this.#filed.get(key);
      if (!byValue || !Object.hasOwn(labels, key)) continue;
      this.#addMatches(byValue.get(ANY), labels, found);
      this.#addMatches(byValue.get(labels[key]), labels, found);
    }
    return found;
  }

  /** Not a closure, since a changed selector is tried on every workload. */
  #addMatches(items: T[] | undefined, labels: Labels, found: T[]): void {
    if (!items?.length) return;
    for (const item of items)
      if (item.selector!.matches(labels)) found.push(item);
  }

  #add(item: T, { requirements }: Selector): void {
    const choice = minBy(requirements.filter(needsLabel), requirement =>
      sumBy(
        valuesOf(requirement),
        value => this.#filed.get(requirement.key)?.get(value)?.length ?? 0,
      ),
    );
    if (!choice) {
      this.#others.push(item);
      return;
    }
    const byValue = entryOf(this.#filed, choice.key, () => new Map());
    for (const value of uniq(valuesOf(choice)))
      if (!byValue.get(value)?.push(item)) byValue.set(value, [item]);
  }
}
