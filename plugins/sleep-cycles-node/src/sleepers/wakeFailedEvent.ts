import { KubernetesWriter } from '../client/KubernetesWriter';
import { Workload } from '../kubernetes/Workload';
import { MINUTE } from '../time';

// Kubernetes drops an Event after an hour, so a refusal that lasts gets a new one.
const EVENT_PERIOD = 30 * MINUTE;

/** Whether the Event of a refusal at that time still stands for the same refusal now. */
export const isEventCurrent = (refusedAt: number, now: number) =>
  Math.floor(refusedAt / EVENT_PERIOD) === Math.floor(now / EVENT_PERIOD);

export function recordWakeFailed(
  workload: Workload,
  message: string,
  writer: KubernetesWriter,
): Promise<void> {
  return writer.recordWarning(
    workload.type,
    { metadata: workload },
    'WakeFailed',
    message,
  );
}
