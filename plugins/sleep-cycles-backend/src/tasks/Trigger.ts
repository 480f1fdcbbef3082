import { Scope } from 'backstage-plugin-sleep-cycles-common';

/** Why a plan is made. */
export type Trigger =
  | { type: 'tick' }
  /** Someone waits for these scopes. The plan may leave out everything else, since a full plan follows. */
  | { type: 'focus'; scopes: Array<Omit<Scope, 'cluster'>> }
  /** Someone waits for the whole task. */
  | { type: 'run' }
  /** The plan is only shown, so it lists later steps as well. */
  | { type: 'preview' }
  /** Only the time of the plan's next change is shown. */
  | { type: 'next-run' }
  /** The plan is for a later time, by which all that only waits its turn will have had it. */
  | { type: 'forecast' }
  | { type: 'before-wake' }
  /** A tick, while the work of a pass before a wake is unfinished. */
  | { type: 'retry-uncordon' };

export const isTick = ({ type }: Trigger) =>
  type === 'tick' || type === 'retry-uncordon';
export const isForWake = ({ type }: Trigger) =>
  type === 'before-wake' || type === 'retry-uncordon';
