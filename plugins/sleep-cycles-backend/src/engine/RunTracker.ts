import { HOUR } from 'backstage-plugin-sleep-cycles-node/internal';
import { newRun, Run, RunStore, Tally, TaskKey } from '../database/RunStore';
import { RunEnding } from '../tasks/types';

export interface PassOutcome {
  startedAt: number;
  now: number;
  tally: Tally;
  /** `waiting` is a run that has not been able to start. */
  progress: 'waiting' | 'running' | 'finished';
  problem?: string;
  ending?: RunEnding;
}

export interface Firing {
  slot: number;
  /** When the task got that cron. */
  cronSince: number;
}

const LATEST_START = HOUR;

export const hasCounts = ({ done, dryRun, failed }: Tally) =>
  done + dryRun + failed > 0;

/** One task's runs. Each is a row, unique by its slot, so that it happens once however many replicas tick. */
export class RunTracker {
  #lastSlot?: number;

  constructor(
    private readonly runs: RunStore,
    private readonly key: TaskKey,
  ) {}

  /** Opens the run for a cron's latest firing. With an ending, it is over at once. */
  async noteFiring(
    { slot, cronSince }: Firing,
    now: number,
    ending?: RunEnding,
  ): Promise<void> {
    if (slot === this.#lastSlot) return;
    // A firing from before the task's first run, or its present cron, was not missed.
    if (
      now - slot <= LATEST_START ||
      (slot >= cronSince && (await this.runs.last(this.key)))
    )
      await this.runs.add(this.key, {
        ...newRun(slot, ending?.status),
        ...(ending && { problem: ending.message, finishedAt: now }),
      });
    this.#lastSlot = slot;
  }

  /** The runs that a pass now serves, oldest first. */
  async openRuns(now: number): Promise<Run[]> {
    const open = await this.runs.open(this.key);
    const late = open.filter(
      ({ status, slot }) => status === 'pending' && now - slot > LATEST_START,
    );
    for (const run of late) {
      await this.runs.update(this.key, {
        ...run,
        status: 'missed',
        finishedAt: now,
        problem: run.problem ?? 'It could not start within an hour',
      });
    }
    return open.filter(run => !late.includes(run));
  }

  /**
   * A pass that served no run is recorded as one only if it did something. If it
   * has an `ending`, it only tidied up after the run that ended so.
   */
  async record(
    served: Run[],
    { startedAt, now, tally, progress, problem, ending }: PassOutcome,
    onCounted?: () => void,
  ): Promise<void> {
    const advance = (run: Run): Run => {
      const sum = {
        ...run,
        done: run.done + tally.done,
        dryRun: run.dryRun + tally.dryRun,
        failed: run.failed + tally.failed,
        problem,
      };
      if (progress === 'waiting' && served.length) return sum;
      if (progress === 'running' && served.length)
        return { ...sum, status: 'running' };
      return {
        ...sum,
        status:
          ending?.status ?? (sum.failed || problem ? 'failed' : 'succeeded'),
        problem: ending?.message ?? problem,
        finishedAt: now,
      };
    };
    const hasActed = hasCounts(tally);
    for (const { slot } of hasActed ? served : [])
      await this.runs.addCounts(this.key, slot, tally);
    if (served.length === 0 && hasActed && !ending)
      await this.runs.add(this.key, advance(newRun(startedAt)));
    onCounted?.();
    for (const run of served) await this.runs.update(this.key, advance(run));
  }
}
