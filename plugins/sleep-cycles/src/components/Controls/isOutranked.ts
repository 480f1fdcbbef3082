import {
  Cause,
  Override,
  OVERRIDE_STATES,
  Scope,
} from 'backstage-plugin-sleep-cycles-common';
import { DateTime } from 'luxon';
import { isBooking } from './describeOverride';

export function isStronger(first: Override, second: Override): boolean {
  return (
    OVERRIDE_STATES.indexOf(first.state) < OVERRIDE_STATES.indexOf(second.state)
  );
}

/** Whether an override has no effect in a scope: now, or for a booking in all of its time. */
export function isOutranked(
  override: Override,
  {
    overrides,
    scope,
    onlyNamespace = scope.namespace,
    cause,
    now,
  }: {
    overrides: Override[];
    scope: Partial<Scope>;
    onlyNamespace?: string;
    cause?: Cause;
    now: DateTime;
  },
): boolean {
  const isBooked = isBooking(override, now);
  const isKeptUp = cause?.type === 'dependency' || cause?.type === 'problem';
  if (!isBooked && override.state === 'asleep' && isKeptUp) return true;

  const coversPlace = ({ cluster, namespace }: Override) =>
    (!cluster || cluster === (scope.cluster ?? override.cluster)) &&
    (!namespace || namespace === (onlyNamespace ?? override.namespace));
  const coversTime = (other: Override) =>
    isBooked
      ? !isBooking(other, DateTime.fromISO(override.from!)) &&
        Date.parse(other.until) >= Date.parse(override.until)
      : !isBooking(other, now);
  return overrides.some(
    other =>
      isStronger(other, override) && coversPlace(other) && coversTime(other),
  );
}
