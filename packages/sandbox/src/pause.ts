import { setTimeout as delay } from 'node:timers/promises';

/** For work in the background. It keeps no process alive, as Jest gives a worker only half a second to end. */
export const pause = (millis: number) =>
  delay(millis, undefined, { ref: false });
