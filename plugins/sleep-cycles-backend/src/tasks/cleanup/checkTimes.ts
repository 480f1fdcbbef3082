import { MINUTE, SECOND } from 'backstage-plugin-sleep-cycles-node/internal';

// A check goes through every object, so many are checked less often.
const PAUSE_PER_OBJECT = 0.02 * SECOND;
const FEW_OBJECTS = 250;

export const CHECK_CADENCE = { interval: MINUTE };

/** For a few objects, that is the next tick. */
export const nextCheckAt = (objects: number, now: number) =>
  objects <= FEW_OBJECTS ? now : now + objects * PAUSE_PER_OBJECT;
