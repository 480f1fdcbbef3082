import { createDeferred } from '@backstage/types';
import { Target } from 'backstage-plugin-sleep-cycles-common';
import {
  ClusterConfig,
  hasStatus,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { difference, groupBy, partition, reject, shuffle } from 'lodash';
import { Tally } from '../database/RunStore';
import { Action, FailureLookup, Plan, Report, Task } from '../tasks/types';
import { ClusterWriter } from '../tasks/ClusterWriter';
import { throwIfExpired } from '../tasks/throwIfExpired';
import { DeletionCap } from './DeletionCap';
import { dueAmong } from './dueAmong';
import {
  Booked,
  hasWrittenNothing,
  isFailure,
  MemoryUpdater,
  Outcomes,
} from './Outcomes';
import { Recorder, RecorderOptions } from './Recorder';
import { targetKey } from './RetryState';
import { RetryStore } from './RetryStore';
import { RetryThrottle } from './RetryThrottle';
import { Write, WriteQueue } from './WriteQueue';

export interface GateOptions extends RecorderOptions {
  config: ClusterConfig;
  task: Task;
  writer: ClusterWriter;
}

/** What has come of the writes since the last `collect`. */
export interface GateResult {
  tally: Tally;
  /** Whether the cluster differs from what the plan saw, by our writes or by others'. */
  hasChanged: boolean;
  wasForbidden: boolean;
  retryAt: number;
}

type Submitted = Write & Booked;

const LONG_PLAN = 200;

/** Replicas whose long plans overlap share the work if each takes it in another order, and race for every object if not. */
function inWorkingOrder(actions: Action[]): Action[] {
  if (actions.length <= LONG_PLAN) return actions;
  return Object.values(groupBy(actions, 'type')).flatMap(alike =>
    shuffle(alike),
  );
}

function sharesTargetWith(writes: Booked[]): (action: Action) => boolean {
  const keys = new Set(writes.map(({ action }) => targetKey(action.target)));
  return ({ target }) => keys.size > 0 && keys.has(targetKey(target));
}

/**
 * The only way from one task's plan to a cluster: protection, dry run, the cap
 * and back-off. Writes run in the background, so one that hangs holds up no plan.
 */
export class Gate {
  readonly #retries: RetryStore;
  readonly #outcomes: Outcomes;
  readonly #cap: DeletionCap;
  readonly #recorder: Recorder;
  readonly #queue = new WriteQueue<Submitted>();
  readonly #retryThrottle = new RetryThrottle();
  /** What actions have waited under, other than their namespaces. */
  readonly #namedQueues = new Set<string>();
  #withdrawn: Submitted[] = [];
  #latest = { left: 0, done: createDeferred() };

  constructor(private readonly options: GateOptions) {
    const { clock, config, task, stores } = options;
    const settings = config.tasks[task.name];
    this.#retries = new RetryStore(
      stores.documents,
      `gate/${config.name}/${task.name}`,
    );
    this.#recorder = new Recorder(
      { cluster: config.name, task: task.name },
      options,
    );
    this.#outcomes = new Outcomes(
      this.#recorder,
      this.#retries,
      this.#retryThrottle,
      clock,
    );
    this.#cap = new DeletionCap(
      stores.documents,
      `deletions/${config.name}/${task.name}`,
      'maxDeletionsPerHour' in settings ? settings.maxDeletionsPerHour : 0,
    );
  }

  /** Whether writes are under way, or have ended and wait for `collect`. */
  get isBusy(): boolean {
    return this.#queue.isBusy || this.#outcomes.unstored.length > 0;
  }

  /** Whether some of the last whole plan's writes have yet to start. */
  get hasBacklog(): boolean {
    return this.#queue.hasBacklog;
  }

  idle(): Promise<void> {
    return this.#queue.idle();
  }

  /** Resolves when the latest plan's writes have ended, also if an earlier one still hangs. */
  latestDone(): Promise<void> {
    return Promise.race([this.#latest.done, this.idle()]);
  }

  isDryRun(action: Action): boolean {
    const { config, task } = this.options;
    return config.tasks[task.name].dryRun && action.effect !== 'restore';
  }

  failures(): Promise<FailureLookup> {
    return this.#retries.failures();
  }

  /** A plan as the cap would leave it. */
  async capped(plan: Plan): Promise<Plan> {
    const overflow = await this.#cap.overflow(
      plan.actions.filter(action => !this.isDryRun(action)),
      this.options.clock.now(),
    );
    const skips = overflow.map(action => ({
      ...this.#cap.explain(action),
      target: action.target,
    }));
    return {
      ...plan,
      actions: difference(plan.actions, overflow),
      skips: [...skips, ...plan.skips],
    };
  }

  /** One write that a person has asked for. A failure is thrown to them. */
  async runFor(
    actor: string,
    action: Action,
    apply: (writer: ClusterWriter) => Promise<void>,
  ): Promise<void> {
    await this.#write(action, apply);
    this.#recorder.addToHistory(action, 'done', actor);
    await this.#recorder.flush();
  }

  /**
   * Starts on a plan's actions, in place of the earlier plan's that still wait.
   *
   * @param isAskedFor - Someone is waiting, so a failed restore is retried at once.
   * @returns a notice if the cap holds something back
   */
  async submit(
    { actions, reports = [], covers }: Plan,
    isAskedFor: boolean,
  ): Promise<string | undefined> {
    const now = this.options.clock.now();
    const [dry, real] = partition(actions, action => this.isDryRun(action));
    let news: Report[] = [];
    const retries = await this.#retries.update(state => {
      if (!covers) state.keepOnly([...actions, ...reports]);
      news = [...reports, ...dry].filter(item => state.noteOnce(item));
    });
    for (const item of news) {
      const outcome = 'effect' in item ? 'dry-run' : 'failed';
      this.#recorder.count(item, outcome);
      if (!(item as Action).isUpkeep)
        this.#recorder.addToHistory(item, outcome);
    }

    const urgent = this.withdraw(covers).filter(({ isUrgent }) => isUrgent);
    const isStillUrgent = sharesTargetWith(urgent);
    // The plan may not have seen what these did.
    const isUnsettled = sharesTargetWith([
      ...this.#queue.inFlight,
      ...this.#outcomes.unstored,
    ]);
    const due = dueAmong(reject(real, isUnsettled), {
      retries,
      throttle: this.#retryThrottle,
      now,
      isAskedFor,
    });
    await this.#refund(this.#withdrawn.splice(0));
    const overflow = await this.#cap.book(due, now);
    const admitted = inWorkingOrder(difference(due, overflow));
    const latest = { left: admitted.length, done: createDeferred() };
    this.#latest = latest;
    this.#queue.add(
      admitted.map(action => {
        if (action.queue) this.#namedQueues.add(action.queue);
        const write: Submitted = {
          action,
          bookedAt: now,
          namespace: action.queue ?? action.target.namespace ?? '',
          isUrgent: covers !== undefined || isStillUrgent(action),
          run: async () => {
            await this.#outcomes.attempt(write, () => this.#apply(action));
            if (--latest.left === 0) latest.done.resolve();
          },
        };
        return write;
      }),
    );
    return overflow[0] && this.#cap.explain(overflow[0]).message;
  }

  /** Drops the writes that have not started: all, or those to some objects. */
  withdraw(targets?: Target[]): Submitted[] {
    const keys = targets && new Set(targets.map(targetKey));
    const withdrawn = this.#queue.withdraw(
      ({ action }) => keys?.has(targetKey(action.target)) ?? true,
      targets &&
        new Set([
          ...targets.map(({ namespace = '' }) => namespace),
          ...this.#namedQueues,
        ]),
    );
    this.#withdrawn = [...this.#withdrawn, ...withdrawn];
    return withdrawn;
  }

  /** Stores what has come of the writes so far. If that fails, the next call tries again. */
  async collect(updateMemory: MemoryUpdater): Promise<GateResult> {
    const { outcomes, retries } = await this.#outcomes.store(updateMemory);
    await this.#refund([
      ...this.#withdrawn.splice(0),
      ...outcomes.filter(hasWrittenNothing),
    ]);
    return {
      tally: this.#recorder.takeTally(),
      hasChanged: !outcomes.every(isFailure),
      wasForbidden: outcomes.some(({ error }) => hasStatus(error, 403)),
      retryAt: Math.max(retries.retryAt, this.#retryThrottle.nextAt),
    };
  }

  /** Tries again to store the history that the database did not take. */
  retryHistory(): Promise<void> {
    return this.#recorder.retry();
  }

  #apply(action: Action) {
    const { clock, task } = this.options;
    throwIfExpired(action, clock);
    return this.#write(action, writer => task.apply(action, writer));
  }

  async #write<T>(
    action: Action,
    apply: (writer: ClusterWriter) => Promise<T>,
  ): Promise<T> {
    const { config, writer } = this.options;
    const { target, effect } = action;
    if (
      effect !== 'restore' &&
      effect !== 'evict' &&
      target.namespace &&
      config.protectedNamespaces.has(target.namespace)
    ) {
      throw new Error(`Namespace ${target.namespace} is protected`);
    }
    return this.#recorder.audited(action, () => apply(writer));
  }

  async #refund(writes: Booked[]): Promise<void> {
    for (const together of Object.values(groupBy(writes, 'bookedAt')))
      await this.#cap.refund(
        together.map(({ action }) => action),
        together[0].bookedAt,
      );
  }
}
