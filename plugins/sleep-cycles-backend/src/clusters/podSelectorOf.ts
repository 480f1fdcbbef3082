import {
  Selector,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';

/** Nothing, if it cannot be read. The API server checks the selectors of built-in kinds only. */
export function podSelectorOf({ podSelector }: Workload): Selector | undefined {
  try {
    return podSelector ? Selector.fromObject(podSelector) : undefined;
  } catch {
    return undefined;
  }
}
