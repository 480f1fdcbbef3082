import { StaleError } from 'backstage-plugin-sleep-cycles-node/internal';
import { Clock } from '../clock';
import { Action } from './types';

/** The gate checks this before it starts an action. A task checks again if it reads for long before it writes. */
export function throwIfExpired({ expiresAt }: Action, clock: Clock): void {
  if (clock.now() >= (expiresAt ?? Infinity)) throw new StaleError();
}
