import { setImmediate as nextTurn } from 'node:timers/promises';
import { clamp } from 'lodash';

// Node accepts one new connection in each turn of its loop, and nginx opens one for each visit.
const SHORTEST_SLICE = 2;
const LONGEST_SLICE = 15;

/** `map`, for lists as long as a fleet. It yields between slices, because the portal shares this process. Once aborted, the result is cut short. */
export async function mapYielding<T, R>(
  items: T[],
  step: (item: T) => R,
  signal?: AbortSignal,
): Promise<R[]> {
  const results: R[] = [];
  let sliceEndsAt = performance.now() + SHORTEST_SLICE;
  for (const item of items) {
    results.push(step(item));
    const yieldedAt = performance.now();
    if (yieldedAt < sliceEndsAt) continue;
    await nextTurn();
    if (signal?.aborted) break;
    // It takes as long as the rest of the portal just did, so that a flood of requests cannot starve it.
    const now = performance.now();
    sliceEndsAt = now + clamp(now - yieldedAt, SHORTEST_SLICE, LONGEST_SLICE);
  }
  return results;
}
