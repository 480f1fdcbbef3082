import { setTimeout as delay } from 'node:timers/promises';
import { LoggerService } from '@backstage/backend-plugin-api';
import { SECOND } from 'backstage-plugin-sleep-cycles-node/internal';
import { mapValues } from 'lodash';
import { AccessReview } from '../clusters/AccessReview';
import { Run } from '../database/RunStore';
import { Meters } from '../metrics/Meters';
import { isForWake, isTick, Trigger } from '../tasks/Trigger';
import { Plan, PlanContext } from '../tasks/types';
import { PassThrottle } from './PassThrottle';
import { Loaded, Planner, PlannerOptions } from './Planner';
import { hasCounts, PassOutcome, RunTracker } from './RunTracker';

export interface ReconcilerOptions extends PlannerOptions {
  planner: Planner;
  runTracker: RunTracker;
  accessReview: AccessReview;
  logger: LoggerService;
  meters: Meters;
}

/** One pass, as a loop asks for it. */
export interface Pass extends Pick<PlanContext, 'obstacle'> {
  trigger: Trigger;
  loaded: Loaded;
  runs: Run[];
  /** Aborted when the task is suspended or stopped. Nothing more is then started. */
  signal: AbortSignal;
  /** Aborted when someone waits for the next pass. The writes of this one go on. */
  isAwaited: AbortSignal;
  /** What a plan depends on beside memory and the time. While it is the same, a tick makes no pass. */
  inputsOf(context: PlanContext): unknown;
  /** The longest time to the next pass. */
  interval: number;
  /** What an error means for the run, and how soon the task tries again. */
  onError: { progress: PassOutcome['progress']; retryAfter: number };
  /** Whether what a plan was made from has changed since, so that it has to be made again. */
  isOutdated?(plan: Plan, context: PlanContext): Promise<boolean>;
  /** Whether a whole plan that nobody asked for can be left to the next pass, if someone waits for that. */
  mayPutOffWholePlan?(): boolean;
  /** Called between each plan and its writes. Returns how long to wait for them before planning again. */
  beforeWrites?(plan: Plan, context: PlanContext): Promise<number>;
}

export const TICK = 5 * SECOND;
// A round that wrote, or found its view stale, is followed by another on the fresh view.
const MAX_ROUNDS = 4;

interface Progress {
  outcome: PassOutcome;
  inputs: unknown;
  comeBackAt: number;
  notice?: string;
  hasActed?: boolean;
}

/** Brings one cluster into line with one task's plan, and records how that went. */
export class Reconciler {
  readonly #throttle = new PassThrottle();
  #comeBackAt = 0;
  #problem?: string;
  /** The counts that no run has yet. Passes that served none keep them until their writes have all ended. */
  #unrecorded?: PassOutcome;

  constructor(private readonly options: ReconcilerOptions) {}

  /** @returns when to come back if nothing changes */
  async reconcile(pass: Pass): Promise<number> {
    const { gate } = this.options;
    const { status } = pass.loaded;
    const { now } = pass.loaded.context;
    const inputs = inputsOf(pass, pass.loaded);
    if (
      isTick(pass.trigger) &&
      !gate.isBusy &&
      // Another replica's problem may be over.
      status.problem === this.#problem &&
      !this.#throttle.isDue(inputs, now)
    )
      return this.#comeBackAt;

    const startedAt = performance.now();
    const progress: Progress = {
      inputs,
      comeBackAt: 0,
      notice: status.notice,
      outcome: { ...this.#outcomeSoFar(now), problem: status.problem },
    };
    try {
      await this.#rounds(pass, progress);
    } catch (error) {
      progress.comeBackAt = now + pass.onError.retryAfter;
      progress.outcome.progress = pass.onError.progress;
      progress.outcome.problem = (error as Error).message;
      gate.withdraw();
      await this.#collectInto(progress);
    }
    this.#comeBackAt = Math.min(progress.comeBackAt, now + pass.interval);
    // Should recording fail, the next tick makes a pass, which has these counts.
    this.#unrecorded = progress.outcome;
    this.#throttle.set(progress.inputs, now, now);
    await this.#record(pass, progress, performance.now() - startedAt);
    this.#throttle.set(progress.inputs, now, this.#comeBackAt);
    return this.#comeBackAt;
  }

  async #rounds(pass: Pass, progress: Progress): Promise<void> {
    const { gate, planner, state } = this.options;
    const { obstacle, signal, isAwaited } = pass;
    const isBeforeWake = isForWake(pass.trigger);
    let { trigger } = pass;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const isRoutine = trigger !== pass.trigger || trigger.type === 'tick';
      const givesWay = isRoutine && pass.mayPutOffWholePlan?.();
      if (givesWay && isAwaited.aborted) return;
      const loaded = round === 0 ? pass.loaded : await planner.load();
      const inputs = inputsOf(pass, loaded);
      const plan = await planner.plan({
        ...loaded.context,
        run: pass.runs[0],
        obstacle,
        signal: givesWay ? AbortSignal.any([signal, isAwaited]) : signal,
        trigger,
      });
      // Reading can take long, and the task may have been suspended through another replica meanwhile.
      if (signal.aborted || (!isBeforeWake && (await state.suspension()))) {
        gate.withdraw();
        return;
      }
      if (givesWay && isAwaited.aborted) {
        // The gate takes no new write for an object whose last one is not collected.
        await this.#collectInto(progress);
        return;
      }
      // The last round acts in any case, so that steady change cannot keep a task from acting.
      if (
        round < MAX_ROUNDS - 1 &&
        (await pass.isOutdated?.(plan, loaded.context))
      )
        continue;
      const stored = await state.replaceMemory(loaded.memory, plan);
      if (!stored) continue;
      progress.inputs = { ...inputs, memory: stored.revision };

      const wait = (await pass.beforeWrites?.(plan, loaded.context)) ?? TICK;
      const { hasChanged, retryAt } = await this.#act(plan, pass, progress, {
        wait,
        isAskedFor: !isTick(trigger) && (round === 0 || Boolean(plan.covers)),
      });
      const isUnfinished =
        plan.isUnfinished || plan.covers || hasChanged || gate.isBusy;
      const { outcome } = progress;
      outcome.problem = obstacle?.message ?? plan.problem;
      outcome.ending = plan.ending ?? outcome.ending;
      if (plan.isUnfinished && obstacle) outcome.progress = 'waiting';
      else
        outcome.progress =
          isUnfinished || signal.aborted ? 'running' : 'finished';

      if (signal.aborted) return;
      if (plan.covers) trigger = { type: 'run' };
      if (plan.covers || (hasChanged && !isAwaited.aborted)) continue;
      if (outcome.progress !== 'running')
        progress.comeBackAt = Math.min(plan.changesAt ?? Infinity, retryAt);
      return;
    }
  }

  async #act(
    plan: Plan,
    { signal, isAwaited }: Pass,
    progress: Progress,
    { wait, isAskedFor }: { wait: number; isAskedFor: boolean },
  ) {
    const { gate } = this.options;
    progress.notice = (await gate.submit(plan, isAskedFor)) ?? plan.notice;
    progress.hasActed = true;
    if (signal.aborted) gate.withdraw();
    const isOver = new AbortController();
    await Promise.race([
      gate.latestDone(),
      delay(wait, undefined, {
        signal: AbortSignal.any([signal, isAwaited, isOver.signal]),
      }).catch(() => {}),
    ]);
    isOver.abort();
    return this.#collectInto(progress);
  }

  /** Stores what has come of the writes that have ended. */
  async #collectInto(progress: Pick<Progress, 'outcome'>) {
    const { accessReview, gate, state } = this.options;
    const result = await gate.collect(updates => state.updateMemory(updates));
    if (result.wasForbidden) accessReview.forget();
    progress.outcome.tally = mapValues(
      progress.outcome.tally,
      (count, name) => count + result.tally[name as keyof typeof result.tally],
    );
    return result;
  }

  /** For writes that end after their task was suspended or stopped. They count for its open run, which stays open. */
  async collectLateWrites(): Promise<void> {
    const { clock, runTracker } = this.options;
    const now = clock.now();
    const outcome = this.#outcomeSoFar(now);
    await this.#collectInto({ outcome });
    if (!hasCounts(outcome.tally)) return;
    const runs = await runTracker.openRuns(now);
    await this.#recordRuns(runs, { ...outcome, problem: runs[0]?.problem });
  }

  #outcomeSoFar(now: number): PassOutcome {
    return {
      startedAt: now,
      tally: { done: 0, dryRun: 0, failed: 0 },
      ...this.#unrecorded,
      now,
      progress: 'waiting',
    };
  }

  async #recordRuns(runs: Run[], outcome: PassOutcome): Promise<void> {
    const { gate, runTracker } = this.options;
    this.#unrecorded = outcome;
    if (runs.length === 0 && gate.isBusy) return;
    await runTracker.record(
      runs,
      outcome,
      () => (this.#unrecorded = undefined),
    );
  }

  async #record(
    { runs, obstacle, signal }: Pass,
    { outcome, notice, hasActed }: Progress,
    millis: number,
  ): Promise<void> {
    const { clock, logger, meters, state } = this.options;
    const { problem } = outcome;
    if (state.settings.enabled) {
      meters.timePass(state.key, millis);
      if (hasActed && !problem) meters.noteSuccess(state.key);
    }
    // Every first start settles, which is no cause for a warning.
    const isWorthAWarning =
      obstacle?.reason !== 'catalog-settling' && !signal.aborted;
    if (problem && problem !== this.#problem && isWorthAWarning)
      logger.warn(`The ${state.key.task} task is held up: ${problem}`);
    this.#problem = problem;

    const now = clock.now();
    const isFarAhead =
      this.#comeBackAt > now + TICK && this.#comeBackAt < Infinity;
    await state.setStatus({
      problem,
      problemReason:
        problem === obstacle?.message ? obstacle?.reason : undefined,
      notice,
      nextPassAt: isFarAhead ? this.#comeBackAt : undefined,
    });
    await this.#recordRuns(runs, { ...outcome, now });
  }
}

/** A revision of memory that is not as we left it means that another replica has started something. */
function inputsOf(pass: Pass, { context, memory }: Loaded) {
  return {
    slot: pass.runs[0]?.slot,
    obstacle: pass.obstacle,
    memory: memory.revision,
    watched: pass.inputsOf(context),
  };
}
