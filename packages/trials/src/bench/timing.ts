import { setTimeout as delay } from 'node:timers/promises';
import { clamp, countBy, range } from 'lodash';
import { AuditedRequest } from 'sleep-cycles-sandbox';
import { BackendProcess, Caller } from '../rig/BackendProcess';
import { Rig } from '../rig/Rig';

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;
// Long enough for the scheduler to tick, since the clock has jumped.
const LEAD = 12_000;

export const receivedAt = ({ requestReceivedTimestamp }: AuditedRequest) =>
  Date.parse(requestReceivedTimestamp);
export const isWrite = ({ verb }: AuditedRequest) =>
  !['get', 'list', 'watch'].includes(verb);

/** To any one object. */
export const mostWrites = (writes: AuditedRequest[]) =>
  Math.max(...Object.values(countBy(writes, 'requestURI')));

export function percentile(values: number[], rank: number): number {
  return values.toSorted((a, b) => a - b)[
    Math.ceil((values.length * rank) / 100) - 1
  ];
}

export const median = (values: number[]) => percentile(values, 50);

/** Follows the audit log until so many workloads have been patched, and a moment longer for stragglers. */
export async function awaitPatches(
  more: () => Promise<AuditedRequest[]>,
  count: number,
  afterwards = 2000,
): Promise<AuditedRequest[]> {
  const requests: AuditedRequest[] = [];
  const patched = new Set<string>();
  for (
    const deadline = Date.now() + 30_000 + 30 * count;
    patched.size < count;
    // The floors have no such reader beside them, so it stays out of the way of a long run.
    await delay(clamp(count - patched.size, 250, 2000))
  ) {
    if (Date.now() > deadline)
      throw new Error(
        `Only ${patched.size} of ${count} workloads were patched`,
      );
    for (const request of await more()) {
      requests.push(request);
      if (request.verb === 'patch') patched.add(request.requestURI);
    }
  }
  await delay(afterwards);
  return [...requests, ...(await more())].filter(isWrite);
}

/** Lets the clock run over a window's edge. Times are from that edge to the API server's receipt of a write. */
export async function crossEdge(
  rig: Rig,
  time: string,
  count: number,
  atEdge?: () => Promise<unknown>,
) {
  const more = rig.sandbox.followAudit();
  await rig.travel(rig.next(time) - LEAD);
  const edge = Date.now() + rig.next(time) - rig.now;
  await Promise.all([
    delay(LEAD - 200),
    // The jump makes the sample of the savings due, which a large cluster otherwise has seldom.
    rig.backends.at(-1)!.triggerJob('report'),
  ]);
  // The jump leaves some labels behind, which are put right at once.
  await more();
  await atEdge?.();
  const writes = await awaitPatches(more, count);
  return {
    first: receivedAt(writes[0]) - edge,
    last: receivedAt(writes.at(-1)!) - edge,
    writes,
  };
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Gets each path in turn, with a pause after each. */
export async function timeRequests(
  backend: BackendProcess,
  paths: string[],
  pause: number,
  caller?: Caller,
): Promise<number[]> {
  const times = [];
  for (const path of paths) {
    times.push(
      await timed(() => backend.request('GET', path, undefined, caller)),
    );
    await delay(pause);
  }
  return times;
}

/** So many indices, evenly from `start` up to `end`. */
export function spread(samples: number, start: number, end: number): number[] {
  return range(samples).map(
    index => start + Math.floor((index * (end - start)) / samples),
  );
}
