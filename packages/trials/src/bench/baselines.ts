import { mapValues, range } from 'lodash';
import { AdminClient } from 'sleep-cycles-sandbox';
import { Rig } from '../rig/Rig';
import {
  inParallel,
  nameOf,
  namespaceOf,
  pathOf,
  REPLICAS,
} from './population';
import { timed } from './timing';

const KUBECTL_SAMPLE = 20;

const MARKS = {
  'sleep-cycles/state': 'asleep',
  'sleep-cycles/replicas': String(REPLICAS),
  'sleep-cycles/wake-by': '2051942400',
  'sleep-cycles/instance': 'default',
};

/**
 * Bare merge patches of the count, 16 at a time on kept-alive connections, under the plugin's own account.
 *
 * @param withMarks - Also writes the marks and keeps a watch open, as any tool of this sort must. It sends the plugin's own sort of patch, so the rest is what the plugin adds.
 */
export async function measureFloor(
  { sandbox: { plane }, token }: Rig,
  count: number,
  withMarks = false,
) {
  const client = new AdminClient(plane.url, plane.caFile, token);
  if (withMarks) await client.drainWatch('/apis/apps/v1/deployments');
  const scaleAll = (replicas: number) =>
    timed(() =>
      inParallel(range(count), index =>
        withMarks
          ? client.patch(
              `${pathOf(index)}?fieldManager=floor&fieldValidation=Ignore`,
              {
                metadata: {
                  labels: mapValues(MARKS, mark => (replicas ? null : mark)),
                },
                spec: { replicas },
              },
              'strategic-merge',
            )
          : client.patch(`${pathOf(index)}?fieldManager=floor`, {
              spec: { replicas },
            }),
      ),
    );
  const floor = { sleep: await scaleAll(0), wake: await scaleAll(REPLICAS) };
  client.close();
  return floor;
}

/** One `kubectl scale` after another on a sample, scaled up to `count`. */
export async function measureKubectl(
  { sandbox }: Rig,
  count: number,
): Promise<number> {
  const scale = (replicas: number) => (index: number) =>
    sandbox.kubectl([
      'scale',
      'deployment',
      nameOf(index),
      '-n',
      namespaceOf(index),
      `--replicas=${replicas}`,
    ]);
  // The first call fills kubectl's discovery cache.
  await scale(REPLICAS)(0);
  const millis = await timed(async () => {
    for (const replicas of [0, REPLICAS])
      await inParallel(range(KUBECTL_SAMPLE), scale(replicas), 1);
  });
  return (millis / KUBECTL_SAMPLE / 2) * count;
}
