import { entryOf } from 'backstage-plugin-sleep-cycles-node/internal';
import { Decided } from '../tasks/sleep/Decider';

/** Gathers rows from one sleeper after another, so that several lists share one decision for each. Of rows that share a key, the first is kept. */
export class RowCollector<Row> {
  readonly #found = new Map<unknown, Row>();

  constructor(
    private readonly rowsOf: (decided: Decided) => Row[],
    private readonly keyOf: (row: Row) => unknown,
  ) {}

  add(decided: Decided): void {
    for (const row of this.rowsOf(decided))
      entryOf(this.#found, this.keyOf(row), () => row);
  }

  get rows(): Row[] {
    return [...this.#found.values()];
  }
}
