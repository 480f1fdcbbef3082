import {
  describeEntity,
  Explanation,
  Suspension,
} from 'backstage-plugin-sleep-cycles-common';
import {
  accessOf,
  MINUTE,
  SECOND,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Plan, PlanContext } from '../tasks/types';
import { isForWake, Trigger } from '../tasks/Trigger';
import { catalogObstacleOf } from './catalogObstacleOf';
import { PassThrottle } from './PassThrottle';
import { Loaded } from './Planner';
import { Firing } from './RunTracker';
import { PassStart, TaskLoop } from './TaskLoop';
import { resumedAt } from './TaskState';

const RETRY_AFTER_ERROR = 15 * SECOND;

/** A task with a cadence reads the cluster when its cron or interval is due, and not at each change. */
export class TimedLoop extends TaskLoop {
  /** From a wake until this task has lifted its cordons, should that take several tries. */
  #hasPendingUncordon = false;
  readonly #whileDisabled = new PassThrottle();

  async nextRun(context: PlanContext, booked?: Suspension): Promise<number> {
    const { cron } = this.task.cadence!(context);
    if (!cron) {
      const { nextPassAt = 0 } = await this.state.status();
      return resumedAt(Math.max(context.now, nextPassAt), booked);
    }
    const { timezone } = this.state.settings;
    // A firing in a suspension is skipped, so it is the first from its end on.
    const from = resumedAt(cron.next(context.now, timezone), booked);
    return from === Infinity ? from : cron.next(from - 1, timezone);
  }

  async request(trigger: Trigger): Promise<void> {
    if (trigger.type !== 'tick') return super.request(trigger);
    if (!this.#whileDisabled.isDue(null, this.options.clock.now()))
      return undefined;
    await this.#adoptPendingUncordon();
    return super.request(
      this.#hasPendingUncordon ? { type: 'retry-uncordon' } : trigger,
    );
  }

  /** The replica that made the wake goes on with this work while another has the ticks. */
  async retryUncordon(): Promise<void> {
    if (this.#hasPendingUncordon)
      await this.request({ type: 'retry-uncordon' });
  }

  /** Also while suspended: a workload that wakes with no node to run on would be stranded. */
  async uncordonBeforeWake(): Promise<void> {
    if (!(await this.#hasCordons())) return;
    // A pass that is lifting the cordons already must not start over at each wake.
    if (!this.#hasPendingUncordon) this.interrupt();
    this.#hasPendingUncordon = true;
    await this.request({ type: 'before-wake' });
  }

  /** Such a run also ends the waits after a failure. */
  async previewRequestedRun(): Promise<Plan> {
    return this.planPreview((await this.planner.load()).context, true);
  }

  protected async planPreview(
    context: PlanContext,
    isRequested = false,
  ): Promise<Plan> {
    const [open] = await this.options.stores.runs.open(this.state.key);
    const isRun = isRequested || this.task.cadence!(context).cron;
    const run = open ?? (isRun ? { slot: -1 } : undefined);
    const obstacle = await this.#obstacle(context);
    const plan = await this.gate.capped(
      await this.planner.plan({ ...context, run, obstacle }),
    );
    return obstacle ? { ...plan, skips: [obstacle, ...plan.skips] } : plan;
  }

  protected async pass(start: PassStart): Promise<void> {
    const { context } = start.loaded;
    const { enabled } = this.state.settings;
    const isBeforeWake = isForWake(start.trigger);
    const { cron, interval = Infinity } = this.#cadence(context);
    if (start.trigger.type === 'before-wake')
      await this.state.setPendingUncordon(true);
    const firing = !isBeforeWake && (await this.#latestFiring(context));
    if (firing) await this.runTracker.noteFiring(firing, context.now);
    const comeBackAt = await this.reconciler.reconcile({
      ...start,
      runs: await this.runTracker.openRuns(context.now),
      obstacle: isBeforeWake ? undefined : await this.#obstacle(context),
      inputsOf: ({ config, policy }) => [
        isBeforeWake,
        policy.record(config.entityRef ?? ''),
      ],
      interval,
      onError: {
        // A cron's run keeps trying for its hour; a person gets an answer.
        progress: cron ? 'waiting' : 'finished',
        retryAfter: RETRY_AFTER_ERROR,
      },
    });
    // One that is off and has nothing to tidy up need not ask the database at every tick.
    const isAtRest = !enabled && !isBeforeWake && comeBackAt === Infinity;
    this.#whileDisabled.set(
      null,
      context.now,
      context.now + (isAtRest ? MINUTE : 0),
    );
    if (!isBeforeWake) return;
    this.#hasPendingUncordon = await this.#hasCordons();
    if (!this.#hasPendingUncordon) await this.state.setPendingUncordon(false);
  }

  /** Otherwise the run would start late when the suspension ends, or count as missed. */
  protected async passWhileSuspended({ context }: Loaded): Promise<void> {
    const firing = await this.#latestFiring(context);
    const { by, at, from = at } = context.suspension!;
    if (firing && firing.slot >= (from ? Date.parse(from) : 0))
      await this.runTracker.noteFiring(firing, context.now, {
        status: 'skipped',
        message: `The task was suspended by ${describeEntity(by)}`,
      });
  }

  #cadence(context: PlanContext) {
    return this.state.settings.enabled ? this.task.cadence!(context) : {};
  }

  async #latestFiring(context: PlanContext): Promise<Firing | undefined> {
    const { cron } = this.#cadence(context);
    const cronSince = await this.state.noteCron(cron, context.now);
    const slot = cron?.previous(context.now, this.state.settings.timezone);
    return slot === undefined ? undefined : { slot, cronSince };
  }

  /** The replica that made the wake may be gone. */
  async #adoptPendingUncordon(): Promise<void> {
    // The pass itself reports a database that cannot be read.
    if (
      this.task.hasCordons &&
      (await this.state.hasPendingUncordon().catch(() => false))
    )
      this.#hasPendingUncordon = true;
  }

  async #hasCordons(): Promise<boolean> {
    return Boolean(this.task.hasCordons?.((await this.state.memory()).body));
  }

  /** The doubts that hold back every task with a cadence, so that none can forget one. */
  async #obstacle(context: PlanContext): Promise<Explanation | undefined> {
    const { accessReview, cluster, policies, task } = this.options;
    if (!this.state.settings.enabled) return undefined;
    const inCatalog = await catalogObstacleOf(task.name, context, policies);
    if (inCatalog) return inCatalog;
    if (accessOf(task.name, context.config.tasks).length === 0)
      return undefined;
    if (cluster.outage)
      return {
        reason: 'unsynced',
        message: `The cluster cannot be read: ${cluster.outage}`,
      };

    const missing = await accessReview
      .missing()
      .catch((error: Error) => [`be reviewed (${error.message})`]);
    return missing.length
      ? {
          reason: 'missing-permission',
          message: `The credential may not ${missing.join(', ')}. Extend its role.`,
        }
      : undefined;
  }
}
