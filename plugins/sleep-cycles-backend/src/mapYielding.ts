import { setImmediate as nextTurn } from 'node:timers/promises';
import { clamp } from 'lodash';

// Node accepts one new connection in each turn of its loop, and nginx opens one for each visit.
const SHORTEST_SLICE = 2;
const LONGEST_SLICE = 15;

interface Options {
  /** Once it is aborted, the result is cut short. */
  signal?: AbortSignal;
  /** Each slice takes as long as the rest of the portal just did, so that a flood of requests cannot starve the work. */
  keepsPace?: boolean;
}

/** `map`, for lists as long as a fleet. It yields between slices, because the portal shares this process. */
export async function mapYielding<T, R>(
  items: Iterable<T>,
  step: (item: T) => R,
  { signal, keepsPace }: Options = {},
): Promise<R[]> {
  const results: R[] = [];
  let sliceEndsAt = performance.now() + SHORTEST_SLICE;
  for (const item of items) {
    results.push(step(item));
    const yieldedAt = performance.now();
    if (yieldedAt < sliceEndsAt) continue;
    await nextTurn();
    if (signal?.aborted) break;
    const now = performance.now();
    sliceEndsAt =
      now +
      clamp(keepsPace ? now - yieldedAt : 0, SHORTEST_SLICE, LONGEST_SLICE);
  }
  return results;
}
