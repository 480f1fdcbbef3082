import type { Load } from '../rig/backendMain';
import { BackendProcess } from '../rig/BackendProcess';
import { percentile } from './timing';

export const seconds = (millis: number) => `${(millis / 1000).toFixed(2)} s`;
export const millis = (value: number) => `${Math.round(value)} ms`;

export function heading(text: string): void {
  console.log(`\n${text}`);
}

/** A figure, with its target where it has one. A miss is printed, and fails nothing. */
export function figure(
  measure: string,
  value: string,
  target?: [text: string, isMet: boolean],
): void {
  const verdict = target ? `${target[1] ? 'met ' : 'MISS'}  ${target[0]}` : '';
  console.log(
    `  ${measure.padEnd(42)}${value.padEnd(69)} ${verdict}`.trimEnd(),
  );
}

/** Prints times against a target for their 95th percentile. */
export function figureOfTimes(
  measure: string,
  times: number[],
  limit: number,
): void {
  const [median, p95, longest] = [50, 95, 100].map(rank =>
    percentile(times, rank),
  );
  figure(
    measure,
    `p95 ${millis(p95)}, median ${millis(median)}, longest ${millis(longest)}`,
    [`p95 at most ${millis(limit)}`, p95 <= limit],
  );
}

export function figureOfBlock(
  when: string,
  { delayP99, delayMax, blockCpuMax, gcMax, cpu }: Omit<Load, 'majorGcs'>,
): void {
  figure(
    `Event loop, ${when}`,
    `longest ${millis(delayMax)} (most CPU ${millis(blockCpuMax)}, GC ${millis(gcMax)}), p99 ${millis(delayP99)}; CPU ${seconds(cpu)}`,
    ['longest at most 100 ms', delayMax <= 100],
  );
}

/** Prints a backend's load since it was last asked. Returns its CPU time. */
export async function figureOfLoad(
  when: string,
  backend: BackendProcess,
): Promise<number> {
  const load = await backend.call('load');
  figureOfBlock(when, load);
  return load.cpu;
}
