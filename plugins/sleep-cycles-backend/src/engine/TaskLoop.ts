import { setTimeout as delay } from 'node:timers/promises';
import { Suspension } from 'backstage-plugin-sleep-cycles-common';
import { SECOND } from 'backstage-plugin-sleep-cycles-node/internal';
import { AccessReview } from '../clusters/AccessReview';
import { Gate } from '../gate/Gate';
import { isForWake, Trigger } from '../tasks/Trigger';
import { Plan, PlanContext, Task } from '../tasks/types';
import { PassQueue } from './PassQueue';
import { Loaded, Planner } from './Planner';
import { Pass, Reconciler, ReconcilerOptions } from './Reconciler';
import { shareWhilePending } from './shareWhilePending';
import { TaskState } from './TaskState';
import { RunTracker } from './RunTracker';

export type TaskLoopOptions = Omit<
  ReconcilerOptions,
  'planner' | 'state' | 'runTracker'
>;

/** What a pass starts from. */
export type PassStart = Pick<
  Pass,
  'trigger' | 'loaded' | 'signal' | 'isAwaited'
>;

/** Runs one task on one cluster, one pass at a time. */
export abstract class TaskLoop {
  readonly task: Task;
  readonly gate: Gate;
  readonly accessReview: AccessReview;
  readonly state: TaskState;
  readonly planner: Planner;
  protected readonly runTracker: RunTracker;
  protected readonly reconciler: Reconciler;
  readonly #passes = new PassQueue((trigger, isAwaited) =>
    this.#passIfActive(trigger, isAwaited),
  );
  #interruption = new AbortController();
  #isActive = false;

  constructor(protected readonly options: TaskLoopOptions) {
    const { accessReview, clock, cluster, gate, stores, task } = options;
    [this.task, this.gate, this.accessReview] = [task, gate, accessReview];
    const state = new TaskState(cluster.config, task, stores, clock);
    const planner = new Planner({ ...options, state });
    const runTracker = new RunTracker(stores.runs, state.key);
    [this.state, this.planner, this.runTracker] = [state, planner, runTracker];
    this.reconciler = new Reconciler({
      ...options,
      state,
      planner,
      runTracker,
    });
  }

  /** When the task will next act, which a booked suspension may put off. Infinite, if that is not known. */
  abstract nextRun(context: PlanContext, booked?: Suspension): Promise<number>;

  protected abstract pass(start: PassStart): Promise<void>;

  /** It may write to the database, but not to the cluster. */
  protected abstract passWhileSuspended(loaded: Loaded): Promise<void>;

  protected abstract planPreview(context: PlanContext): Promise<Plan>;

  /** Resolves when a pass has served the trigger. A tick makes one only if it is due. */
  request(trigger: Trigger): Promise<void> {
    return this.#passes.request(trigger);
  }

  /** What a run would do now. Viewers who ask at the same time share the reads. */
  readonly preview = shareWhilePending(async () =>
    this.planPreview((await this.planner.load()).context),
  );

  /** Like `preview`, for a run that a person asks for. */
  previewRequestedRun(): Promise<Plan> {
    return this.preview();
  }

  /** Throws away the plan that is being made, and the writes that have not started. */
  interrupt(): void {
    this.#interruption.abort();
    this.#interruption = new AbortController();
    this.gate.withdraw();
  }

  /** Until then, a request makes no pass. */
  start(): void {
    this.#isActive = true;
  }

  async stop(): Promise<void> {
    this.#isActive = false;
    this.interrupt();
    await this.#passes.idle();
    await this.gate.idle();
    await this.gate.retryHistory();
    await this.reconciler.collectLateWrites();
  }

  async #passIfActive(trigger: Trigger, isAwaited: AbortSignal): Promise<void> {
    if (!this.#isActive) return;
    const { signal } = this.#interruption;
    let hasFailed = false;
    try {
      await this.gate.retryHistory();
      const loaded = await this.planner.load();
      if (!loaded.context.suspension || isForWake(trigger)) {
        await this.pass({ trigger, loaded, signal, isAwaited });
      } else if (this.gate.isBusy) {
        this.gate.withdraw();
        await this.reconciler.collectLateWrites();
      } else await this.passWhileSuspended(loaded);
    } catch (error) {
      hasFailed = true;
      // With no database, nobody can tell whether the plan still holds.
      this.gate.withdraw();
      this.options.logger.warn(
        `The ${this.task.name} task is held up: ${(error as Error).message}`,
      );
    }
    if (this.gate.isBusy) void this.#followWrites(hasFailed);
  }

  /** The next ticks may all go to other replicas, so this one sees its own writes through. */
  async #followWrites(hasFailed: boolean): Promise<void> {
    const pause = delay(SECOND, undefined, { ref: false });
    await (hasFailed ? pause : Promise.race([this.gate.idle(), pause]));
    if (this.gate.isBusy) await this.request({ type: 'tick' });
  }
}
