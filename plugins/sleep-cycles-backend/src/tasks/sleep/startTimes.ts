import { describeRoughly } from 'backstage-plugin-sleep-cycles-node/internal';
import { Decision, ManagedSleeper, SleepContext } from './types';

/** How long a sleeper's next start should take. A workload's is not timed. */
export function expectedStartOf(
  { id, startEstimate = 0 }: ManagedSleeper,
  { memory }: SleepContext,
): number {
  return memory?.get(id)?.took ?? startEstimate;
}

/** Times a slow sleeper's start, and keeps that time in its note. */
export function withStartTime(
  sleeper: ManagedSleeper,
  decision: Decision,
  { memory, now }: SleepContext,
): Decision {
  if (sleeper.sort === 'workload') return decision;
  const { wokenAt, took: before } = memory?.get(sleeper.id) ?? {};
  const elapsed = now - (wokenAt ?? now);
  // A longer one was not watched to its end, or went wrong.
  const isTimed =
    sleeper.isReady &&
    sleeper.state === 'awake' &&
    decision.note?.wokenAt === undefined &&
    elapsed > 0 &&
    elapsed <= (sleeper.startTimeout ?? 0);
  const took = isTimed ? elapsed : before;
  return took ? { ...decision, note: { ...decision.note, took } } : decision;
}

/** For a slow sleeper that is starting: `Starting the database, about 6 minutes.` */
export function describeStart(
  sleeper: ManagedSleeper,
  { note }: Decision,
  context: SleepContext,
): string | undefined {
  if (
    sleeper.sort === 'workload' ||
    note?.wokenAt === undefined ||
    note.failedStart
  )
    return undefined;
  const what = `the ${sleeper.sort.replace('-', ' ')}`;
  const expected = expectedStartOf(sleeper, context);
  const left = note.wokenAt + expected - context.now;
  if (sleeper.state === 'sleeping')
    return `Waiting for ${what} to finish stopping, before it can start.`;
  if (!expected) return `Starting ${what}.`;
  return left > 0
    ? `Starting ${what}, ${describeRoughly(left)}.`
    : `Starting ${what}, which takes longer than usual.`;
}
