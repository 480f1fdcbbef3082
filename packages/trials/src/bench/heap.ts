import { BackendProcess } from '../rig/BackendProcess';
import { Rig } from '../rig/Rig';
import { figure } from './report';

/** In bytes, of a backend with no plugin. */
export async function measureBareHeap(rig: Rig): Promise<number> {
  const bare = await rig.addBackend({});
  const bytes = await bare.call('heapBytes');
  await bare.stop();
  return bytes;
}

/** Prints what the plugin adds to that, and returns it in MB. */
export async function measureHeap(
  backend: BackendProcess,
  bareHeap: number,
): Promise<number> {
  const heap = ((await backend.call('heapBytes')) - bareHeap) / 1e6;
  figure(
    'Heap held',
    `${heap.toFixed(0)} MB more than a backend with no plugin`,
    ['at most 100 MB', heap <= 100],
  );
  return heap;
}
