import { Clock } from '../clock';
import { Cluster } from '../clusters/Cluster';
import { Document } from '../database/DocumentStore';
import { Stores } from '../database/openStores';
import { Gate } from '../gate/Gate';
import { PolicySource } from '../policy/PolicySource';
import { Plan, PlanContext, Task } from '../tasks/types';
import { Peers } from './Peers';
import { PassStatus, readSuspension, TaskState } from './TaskState';
import { UseState } from './UseState';

export interface PlannerOptions {
  task: Task;
  cluster: Cluster;
  gate: Gate;
  state: TaskState;
  useState: UseState;
  peers: Peers;
  policies: PolicySource;
  stores: Stores;
  clock: Clock;
}

export interface Loaded<Memory = unknown> {
  context: PlanContext<Memory>;
  memory: Document<Memory>;
  status: PassStatus;
}

/** Gathers what one task's plan on one cluster depends on, and makes the plan. */
export class Planner {
  constructor(private readonly options: PlannerOptions) {}

  /** The context for a plan now, or at a later time if nothing else changes. Reads only the database. */
  async load<Memory>(now = this.options.clock.now()): Promise<Loaded<Memory>> {
    const {
      clock,
      cluster,
      gate,
      peers,
      policies,
      state,
      stores,
      task,
      useState,
    } = this.options;
    const { config } = cluster;
    // The documents that are asked for together take one query.
    const [
      policy,
      overrides,
      suspension,
      memory,
      status,
      failureOf,
      use,
      sleepSuspension,
    ] = await Promise.all([
      policies.current(),
      stores.overrides.active(now),
      state.suspension(now),
      state.memory<Memory>(),
      state.status(),
      gate.failures(),
      task.followsDependencies ? useState.load(clock.now()) : undefined,
      task.hasCordons && readSuspension(stores, config, 'sleep', now),
    ]);
    return {
      memory,
      status,
      context: {
        now,
        trigger: { type: 'preview' },
        config,
        policy,
        tuning: policy.tuning(config),
        overrides,
        ...(task.followsDependencies && {
          peers: await peers.of(cluster, policy, now),
          use,
        }),
        sleepSuspension,
        suspension,
        failureOf,
        memory: memory.body,
      },
    };
  }

  async plan(context: PlanContext): Promise<Plan> {
    const { cluster, task } = this.options;
    return task.plan(await task.observe(cluster, context), context);
  }
}
