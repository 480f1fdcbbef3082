import { ConflictError, InputError, NotFoundError } from '@backstage/errors';
import {
  clusterOperatePermission,
  clusterReadPermission,
  ClusterStatus,
  Explanation,
  HistoryPage,
  LIMITS,
  Suspension,
  SuspensionRequest,
  TaskPlan,
  TaskRun,
} from 'backstage-plugin-sleep-cycles-common';
import {
  DAY,
  SECOND,
  SleepCyclesConfig,
  TaskName,
  toTimestamp,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, upperFirst } from 'lodash';
import { Clock } from '../clock';
import { PageRequest } from '../database/HistoryStore';
import { Stores } from '../database/openStores';
import { describeRun, newRun, TaskKey } from '../database/RunStore';
import { ClusterEngine } from '../engine/ClusterEngine';
import { PolicySource } from '../policy/PolicySource';
import { describeSuspension } from '../tasks/explanations';
import { Authorizer, CallerCredentials, refOf } from './Authorizer';
import { deletionsOf } from '../views/deletionsOf';
import { openOverrides, splitBookings } from '../views/openOverrides';
import { describeCluster } from './describeCluster';
import { findEngine } from './findPlace';
import {
  cleanReason,
  describePeriod,
  parseComingTime,
  parsePeriod,
} from './input';

export interface ClusterServiceOptions {
  config: SleepCyclesConfig;
  engines: ClusterEngine[];
  policies: PolicySource;
  stores: Stores;
  authorizer: Authorizer;
  clock: Clock;
}

export interface TaskAddress {
  name: string;
  task: string;
}

function describeDisabled(task: string): Explanation {
  return {
    reason: 'task-disabled',
    message: `The task is switched off, and only configuration can switch it on (tasks.${task}.enabled).`,
  };
}

/** Clusters and their tasks, for an authorized caller. */
export class ClusterService {
  constructor(private readonly options: ClusterServiceOptions) {}

  async list(
    credentials: CallerCredentials,
    name?: string,
  ): Promise<ClusterStatus[]> {
    const { authorizer, clock, config, engines } = this.options;
    await authorizer.require(credentials, clusterReadPermission);
    const now = clock.now();
    const overrides = await openOverrides(this.options, now);
    const mayOperate = await authorizer.allows(
      credentials,
      clusterOperatePermission,
    );
    const chosen = name === undefined ? engines : [findEngine(engines, name)];
    return Promise.all(
      chosen.map(async engine => ({
        ...(await describeCluster(engine, this.options)),
        ...splitBookings(
          overrides.filter(
            ({ entityRef, cluster, namespace }) =>
              !entityRef && !namespace && cluster === engine.cluster.name,
          ),
          now,
        ),
        mayOperate,
        viewer: {
          ref: refOf(credentials),
          mayWake: mayOperate,
          mayControl: mayOperate,
        },
        maxOverrideSeconds: config.maxOverride / SECOND,
      })),
    );
  }

  async history(
    name: string,
    page: PageRequest,
    credentials: CallerCredentials,
  ): Promise<HistoryPage> {
    await this.options.authorizer.require(credentials, clusterReadPermission);
    return this.options.stores.history.ofCluster(
      findEngine(this.options.engines, name).cluster.name,
      page,
    );
  }

  async plan(
    address: TaskAddress,
    { at: time, run }: { at?: string; run?: 'requested' },
    credentials: CallerCredentials,
  ): Promise<TaskPlan> {
    await this.options.authorizer.require(credentials, clusterReadPermission);
    const { engine, loop, task } = this.#find(address);
    const { gate } = loop;
    if (time !== undefined && task !== 'sleep')
      throw new InputError('Only the plan of the sleep task takes "at"');
    const at =
      time === undefined
        ? undefined
        : parseComingTime('at', time, this.options.clock.now());
    const deletions =
      loop.task.deletions &&
      (await deletionsOf(engine, loop)).map(({ deletion }) => deletion);
    const suspension = await loop.state.suspension(at);
    const preview = () => (run ? loop.previewRequestedRun() : loop.preview());
    const planned = at ? engine.loops.sleep.forecast(at) : preview();
    const { actions, skips, details } = await planned.catch((error: Error) => ({
      actions: [],
      skips: [{ reason: 'unreadable' as const, message: error.message }],
      details: undefined,
    }));
    if (suspension)
      return {
        ...details,
        deletions,
        actions: [],
        skips: [
          describeSuspension(task, suspension, loop.state.settings.timezone),
        ],
      };
    return {
      ...details,
      deletions,
      actions: actions.map(action => {
        const { type, target, reason, message, warning } = action;
        return {
          type,
          target,
          reason,
          message,
          warning,
          dryRun: gate.isDryRun(action),
        };
      }),
      skips: loop.state.settings.enabled ? skips : [describeDisabled(task)],
    };
  }

  async run(
    address: TaskAddress,
    credentials: CallerCredentials,
  ): Promise<TaskRun> {
    const { authorizer, clock, stores } = this.options;
    await authorizer.require(credentials, clusterOperatePermission);
    const { engine, loop, task } = this.#find(address);
    const suspension = await loop.state.suspension();
    if (suspension)
      throw new ConflictError(
        describeSuspension(task, suspension, loop.state.settings.timezone)
          .message,
      );
    if (!loop.state.settings.enabled)
      throw new ConflictError(describeDisabled(task).message);

    if (task === 'sleep')
      engine.cluster.providedSleepers.forEach(cache => cache.listSoon());
    // Two requests in one millisecond are still two runs.
    const slot = Math.max(
      clock.now(),
      ((await stores.runs.last(loop.state.key))?.slot ?? 0) + 1,
    );
    const run = { ...newRun(slot), requestedBy: refOf(credentials) };
    await stores.runs.add(loop.state.key, run);
    await this.#record(loop.state.key, 'run', credentials);
    void loop.request({ type: 'run' });
    return describeRun(run);
  }

  async suspend(
    address: TaskAddress,
    request: SuspensionRequest,
    credentials: CallerCredentials,
  ): Promise<Suspension> {
    const { authorizer, clock, stores } = this.options;
    await authorizer.require(credentials, clusterOperatePermission);
    const { loop } = this.#find(address);
    const { state } = loop;
    const now = clock.now();
    const { from, until, length } = parsePeriod(request, now);
    if (until && length > LIMITS.daysAhead * DAY)
      throw new InputError(
        'The suspension is longer than a year. Give no end to have it last until someone resumes the task',
      );
    // A task has one suspension, so a booking in place of the present one would resume it.
    if (from && (await state.suspension()))
      throw new ConflictError(
        'The task is suspended already. Resume it before you book a later suspension',
      );
    const replaced = await state.bookedSuspension();
    const reason = cleanReason(request.reason);
    const suspension = {
      by: refOf(credentials),
      at: toTimestamp(now),
      reason,
      from,
      until,
    };
    await stores.suspensions.set(state.key, suspension);
    if (!from) loop.interrupt();

    const periodOf = (some: Suspension) =>
      describePeriod(some, state.settings.timezone);
    const message = compact([
      upperFirst(periodOf(suspension)),
      reason,
      replaced && `It replaces the one that was booked ${periodOf(replaced)}`,
    ]).join('. ');
    await this.#record(state.key, 'suspend', credentials, message);
    return suspension;
  }

  async resume(
    address: TaskAddress,
    credentials: CallerCredentials,
  ): Promise<void> {
    await this.options.authorizer.require(
      credentials,
      clusterOperatePermission,
    );
    const { loop, task } = this.#find(address);
    const booked = await loop.state.bookedSuspension();
    if (loop.state.settings.suspend && !booked)
      throw new ConflictError(
        `The task is suspended in the configuration (tasks.${task}.suspend)`,
      );
    if (!booked && !(await loop.state.suspension())) return;
    await this.options.stores.suspensions.remove(loop.state.key);
    await this.#record(
      loop.state.key,
      'resume',
      credentials,
      booked && 'Cancel the booked suspension.',
    );
    void loop.request({ type: 'run' });
  }

  async #record(
    key: TaskKey,
    action: string,
    credentials: CallerCredentials,
    message = '',
  ): Promise<void> {
    const { clock, stores } = this.options;
    await stores.history.add([
      {
        ...key,
        action,
        message,
        at: clock.now(),
        actor: refOf(credentials),
        entityRefs: [],
        outcome: 'done',
        reason: 'requested',
      },
    ]);
  }

  #find(address: TaskAddress) {
    const engine = findEngine(this.options.engines, address.name);
    if (!Object.hasOwn(engine.loops, address.task)) {
      throw new NotFoundError(
        `"${address.task}" is not a task. The tasks are ${Object.keys(engine.loops).join(', ')}`,
      );
    }
    const task = address.task as TaskName;
    return { engine, task, loop: engine.loops[task] };
  }
}
