import { setTimeout as delay } from 'node:timers/promises';
import {
  describeDuration,
  MINUTE,
  parseDuration,
  SECOND,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Command } from 'commander';
import { difference, sumBy } from 'lodash';
import { checked } from '../Subcommand';
import { isRetryable } from './BackendClient';
import { nameOf } from './printStatus';
import { Place, Status, Subject } from './Subject';

export interface WaitOptions {
  timeout: number;
}

const POLL = SECOND;

export function withTimeoutOption(command: Command): Command {
  return command.addOption(
    command
      .createOption(
        '--timeout <duration>',
        'how long to wait until it is ready',
      )
      .argParser(checked(parseDuration))
      .default(15 * MINUTE, '15m'),
  );
}

/** Unmanaged places never sleep, so they count only if there is no other. */
function awaitedOf({ places }: Status): Place[] {
  const managed = places.filter(({ isManaged }) => isManaged);
  return managed.length ? managed : places;
}

/** What has just been deployed reads as awake from the start, since it had no wake. */
const isReady = ({ state, isManaged, waitsFor, workloads }: Place) =>
  state === 'awake' &&
  !waitsFor &&
  (!isManaged ||
    workloads.every(
      ({ hasCount, ready, replicas, skip }) =>
        !hasCount || ready >= replicas || skip?.reason === 'excluded',
    ));

/** With an override in force, what is going to wake reads as waking at once. So what still reads as asleep is held so. */
export function describeFailure(status: Status): string | undefined {
  if (status.message) return status.message;
  const failed = awaitedOf(status).find(
    ({ state, cause }) =>
      ['failed', 'asleep', 'sleeping'].includes(state) ||
      (cause.type === 'exception' && cause.reason === 'no-workloads'),
  );
  if (!failed) return undefined;
  const { skip, kind, name } =
    failed.workloads.find(
      ({ state, skip: why }) => why && state === failed.state,
    ) ?? {};
  return skip
    ? `${nameOf(failed)}: ${kind} ${name}: ${skip.message}`
    : `${nameOf(failed)}: ${failed.reason}`;
}

function describeProgress(place: Place): string {
  const { workloads, resources = [], state, reason } = place;
  const slow = [...resources, ...workloads].find(({ progress }) => progress);
  if (slow) return `${nameOf(place)}: ${slow.progress}`;
  if (place.waitsFor) return `${nameOf(place)}: ${place.waitsFor}`;
  if (!['waking', 'awake'].includes(state) || workloads.length === 0)
    return `${nameOf(place)}: ${reason}`;
  const counted = workloads.filter(({ hasCount }) => hasCount);
  const wanted = sumBy(counted, ({ replicas, saved }) => saved ?? replicas);
  const wait = workloads.find(
    ({ skip }) => skip?.reason === 'awaits-dependency',
  );
  return `${nameOf(place)}: ${wait?.skip!.message ?? `${sumBy(counted, 'ready')} of ${wanted} pods are ready.`}`;
}

/** Tells of each change on the way. It returns a failure as soon as waiting can no longer help. */
export async function waitUntilAwake(
  subject: Subject,
  { timeout }: WaitOptions,
  onProgress: (line: string) => void,
  signal?: AbortSignal,
): Promise<{ status?: Status; failure?: string }> {
  const deadline = performance.now() + timeout;
  let status: Status | undefined;
  let told: string[] = [];
  for (;;) {
    let lines: string[];
    try {
      status = await subject.status();
      const failure = describeFailure(status);
      const pending = awaitedOf(status).filter(place => !isReady(place));
      if (failure || pending.length === 0) return { status, failure };
      lines = pending.map(describeProgress);
    } catch (error) {
      lines = [(error as Error).message];
      if (!isRetryable(error)) return { status, failure: lines[0] };
    }
    if (performance.now() >= deadline)
      return {
        status,
        failure: `It is not ready after ${describeDuration(timeout)}. ${lines[0]}`,
      };
    difference(lines, told).forEach(line => onProgress(line));
    told = lines;
    await delay(POLL, undefined, { signal }).catch(() => {});
    if (signal?.aborted) return { status, failure: 'It was interrupted.' };
  }
}
