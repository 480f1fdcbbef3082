import { SECOND } from 'backstage-plugin-sleep-cycles-node/internal';
import PQueue from 'p-queue';

/** Paces a cluster's lists of pods. While a whole fleet starts or stops, every namespace needs one again and again. */
export function createPodListQueue(closed: AbortSignal): PQueue {
  const queue = new PQueue({
    concurrency: 4,
    intervalCap: 25,
    interval: SECOND,
  });
  closed.addEventListener('abort', () => queue.clear());
  return queue;
}
