import { Suspension } from 'backstage-plugin-sleep-cycles-common';
import { MINUTE, SECOND } from 'backstage-plugin-sleep-cycles-node/internal';
import { differenceBy, inRange, isEqual } from 'lodash';
import { Trigger } from '../tasks/Trigger';
import { Plan, PlanContext } from '../tasks/types';
import { PassThrottle } from './PassThrottle';
import { Loaded } from './Planner';
import { TICK } from './Reconciler';
import { shareWhilePending } from './shareWhilePending';
import { PassStart, TaskLoop, TaskLoopOptions } from './TaskLoop';
import { resumedAt } from './TaskState';

type Focus = Extract<Trigger, { type: 'focus' }>;

// Bounds the harm of a change that a plan did not foresee.
const LONGEST_INTERVAL = MINUTE;
const BOUNDARY_LOOKAHEAD = 4 * TICK;
// Lets the writes for a focus go before the work of a whole plan.
const FOCUS_HEAD_START = 0.2 * SECOND;
// For this long after a whole plan, Wakes go ahead of the next. A dependant that waits makes it one tick.
const WHOLE_PLAN_HOLDS = 4 * TICK;
// While writes are under way, planning gets at most this share of the time.
const PLANNING_SHARE = 0.05;

/** The sleep task plans whenever the cluster, the catalog or the overrides change, and at each boundary of a window. */
export class SleepLoop extends TaskLoop {
  readonly #whileSuspended = new PassThrottle();
  #boundaryTimer?: NodeJS.Timeout;
  #awaitsCluster = false;
  /** How long the last whole plan holds, for all that no override has touched since. */
  #wholePlan = { from: 0, until: 0 };
  /** The scopes of the last focus, until a whole plan has followed it. */
  #lastFocus: Focus['scopes'] = [];

  constructor(
    options: TaskLoopOptions,
    private readonly beforeWake: () => Promise<unknown>,
  ) {
    super(options);
  }

  async nextRun(_: PlanContext, booked?: Suspension): Promise<number> {
    return resumedAt((await this.#planNextRun()).changesAt ?? Infinity, booked);
  }

  /** What a run at a later time would do, if nothing else changed until then. */
  async forecast(at: number): Promise<Plan> {
    const { context } = await this.planner.load(at);
    return this.planner.plan({ ...context, trigger: { type: 'forecast' } });
  }

  async stop(): Promise<void> {
    await super.stop();
    clearTimeout(this.#boundaryTimer);
  }

  protected planPreview(context: PlanContext): Promise<Plan> {
    return this.planner.plan(context);
  }

  protected async pass(start: PassStart): Promise<void> {
    const comeBackAt = await this.reconciler.reconcile({
      ...start,
      trigger: this.#withLastFocus(start.trigger),
      runs: await this.runTracker.openRuns(start.loaded.context.now),
      inputsOf: ({ policy, overrides, peers = [], use }) => [
        use?.revision,
        this.options.cluster.revision,
        peers.map(({ revision }) => revision),
        policy.revision,
        overrides,
      ],
      interval: LONGEST_INTERVAL,
      onError: { progress: 'finished', retryAfter: TICK },
      isOutdated: (plan, context) => this.#isOutdated(plan, context),
      mayPutOffWholePlan: () => this.#mayPutOffWholePlan(),
      beforeWrites: (plan, context) => this.#beforeWrites(plan, context),
    });
    this.#scheduleBoundaryPass(
      this.#awaitsCluster
        ? Math.min(comeBackAt || Infinity, this.options.clock.now() + SECOND)
        : comeBackAt,
    );
  }

  /** A wake that was under way still ends, and its note has to end with it. */
  protected async passWhileSuspended({
    context,
    memory,
  }: Loaded): Promise<void> {
    const inputs = [memory.revision, this.options.cluster.revision];
    if (!this.#whileSuspended.isDue(inputs, context.now)) return;
    const plan = await this.planner.plan({
      ...context,
      trigger: { type: 'tick' },
    });
    await this.state.replaceMemory(memory, plan);
    this.#whileSuspended.set(inputs, context.now, Infinity);
  }

  readonly #planNextRun = shareWhilePending(async () => {
    const { context } = await this.planner.load();
    return this.planner.plan({ ...context, trigger: { type: 'next-run' } });
  });

  /** While the last one's writes still wait, the next could only add to them. */
  #mayPutOffWholePlan(): boolean {
    const { from, until } = this.#wholePlan;
    const longest = this.gate.hasBacklog ? LONGEST_INTERVAL : WHOLE_PLAN_HOLDS;
    return inRange(
      this.options.clock.now(),
      from,
      Math.min(until, from + longest),
    );
  }

  /** A write may have been held back or found its object changed, and the whole plan that would repeat it may be put off. */
  #withLastFocus(trigger: Trigger): Trigger {
    if (trigger.type !== 'focus') return trigger;
    const scopes = [...trigger.scopes, ...this.#lastFocus];
    this.#lastFocus = trigger.scopes;
    return { ...trigger, scopes };
  }

  /**
   * A plan reads the cluster after the time and the overrides. If those have moved on in
   * between, it may see what another replica has already done about that, and undo it.
   */
  async #isOutdated(
    { actions, changesAt = Infinity, covers }: Plan,
    { now, overrides, use }: PlanContext,
  ): Promise<boolean> {
    if (actions.length === 0) return false;
    if (now < changesAt && changesAt <= this.options.clock.now()) return true;
    if (covers) return false;
    const { context: latest } = await this.planner.load();
    if (actions.some(({ type }) => type === 'sleep'))
      return !isEqual(
        [latest.overrides, latest.use?.visits],
        [overrides, use?.visits],
      );
    // A further Wake makes no other wake wrong.
    const added = new Set(differenceBy(latest.overrides, overrides, 'id'));
    return !isEqual(
      latest.overrides.filter(
        override => !added.has(override) || override.state !== 'awake',
      ),
      overrides,
    );
  }

  async #beforeWrites(
    { actions, awaitsCluster, changesAt = Infinity, covers, skips }: Plan,
    { now, failureOf }: PlanContext,
  ): Promise<number> {
    const { clock } = this.options;
    this.#awaitsCluster = awaitsCluster ?? false;
    const planMillis = Math.min(clock.now() - now, SECOND);
    // A cloud resource has no namespace, and needs no node.
    if (
      actions.some(
        ({ type, target }) =>
          type === 'wake' && target.namespace && !failureOf(type, target),
      )
    )
      await this.beforeWake();
    if (!covers) {
      this.#wholePlan = { from: now, until: Infinity };
      this.#lastFocus = [];
    }
    const { from, until } = this.#wholePlan;
    this.#wholePlan.until = Math.min(
      until,
      changesAt,
      skips.some(({ reason }) => reason === 'awaits-dependency')
        ? from + TICK
        : Infinity,
    );
    if (covers) return FOCUS_HEAD_START;
    return Math.min(
      Math.max(changesAt - clock.now(), 0) + 10,
      Math.max(awaitsCluster ? SECOND : TICK, planMillis / PLANNING_SHARE),
    );
  }

  /** A change that is due before the next tick gets a pass of its own. */
  #scheduleBoundaryPass(at: number): void {
    clearTimeout(this.#boundaryTimer);
    const wait = at - this.options.clock.now();
    // One that fell due during the pass is made at once. At 0, the next tick will do.
    if (at === 0 || Math.abs(wait) > BOUNDARY_LOOKAHEAD) return;
    this.#boundaryTimer = setTimeout(
      () => void this.request({ type: 'tick' }),
      Math.max(wait, 0) + 10,
    ).unref();
  }
}
