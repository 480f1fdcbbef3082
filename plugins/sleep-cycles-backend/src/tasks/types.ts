import {
  Cron,
  Explanation,
  Override,
  Skip,
  Suspension,
  Target,
  TaskDetails,
} from 'backstage-plugin-sleep-cycles-common';
import {
  ClusterConfig,
  ClusterTuning,
  Policy,
  Resource,
  TaskName,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Cluster } from '../clusters/Cluster';
import { Peer } from '../intent/types';
import { Use } from '../intent/use';
import { ClusterWriter } from './ClusterWriter';
import { StoredDeletion } from './cleanup/deletions';
import { Trigger } from './Trigger';

/** Something that went wrong, for history. It is recorded once, however long the plan repeats it. */
export interface Report extends Explanation {
  type: string;
  target: Target;
  /** The entities whose history shows it. */
  entityRefs: string[];
}

export interface Action extends Report {
  /**
   * `restore` undoes or completes a change of ours, so it also runs in a dry
   * run. Only it and `evict` reach into a protected namespace.
   */
  effect: 'restore' | 'change' | 'evict' | 'delete';
  /** What a `delete` counts for against the hourly cap, if not 1. */
  deletions?: number;
  /** It only updates our own marks, so it enters history only when it fails. */
  isUpkeep?: boolean;
  /** From this time on it is not started, and the task plans again. */
  expiresAt?: number;
  /** What it waits in line with, if not its target's namespace. */
  queue?: string;
  /** Why it is likely to be refused. Only a plan shows it. */
  warning?: string;
}

/** Why the last attempt at an action did not go through. */
export interface Failure {
  message: string;
  status?: number;
  isBlocked?: boolean;
  /** When that attempt ended. */
  at?: number;
}

export type FailureLookup = (
  type: string,
  target: Target,
) => Failure | undefined;

export interface RunEnding {
  status: 'succeeded' | 'failed' | 'stopped' | 'skipped';
  message: string;
}

export interface Plan<A extends Action = Action, Memory = unknown> {
  actions: A[];
  skips: Skip[];
  reports?: Report[];
  /** What keeps the whole task from working, for the cluster's status. */
  problem?: string;
  /** A note for the cluster's status, where nothing is wrong. */
  notice?: string;
  /** What the next plan should know. It is stored before any action starts. */
  memory: Memory;
  /** Only for a task whose memory is a map: the entries that are to change. One with no value is removed. */
  memoryChanges?: Record<string, { value?: unknown }>;
  /** When the plan would next differ if nothing but time changed. */
  changesAt?: number;
  /** The run goes on at the next tick. */
  isUnfinished?: boolean;
  /** How the run ends, where the counts of its actions would not say. */
  ending?: RunEnding;
  /** It waits for something in the cluster, so it is worth making again soon. */
  awaitsCluster?: boolean;
  /** For a plan that covers only the focus: the objects that it has judged. */
  covers?: Target[];
  details?: TaskDetails;
}

/** Everything but the cluster's contents that a plan depends on. */
export interface PlanContext<Memory = unknown> {
  /** The time that the plan is for. */
  now: number;
  config: ClusterConfig;
  policy: Policy;
  tuning: ClusterTuning;
  overrides: Override[];
  /** Only for a task that follows dependencies. */
  peers?: Peer[];
  use?: Use;
  suspension?: Suspension;
  /** Only for a task that lifts its cordons for a wake. */
  sleepSuspension?: Suspension;
  memory?: Memory;
  failureOf: FailureLookup;
  /** A run that is due or was asked for. Outside one, a task with a cron only undoes what is left over. */
  run?: { slot: number };
  /** Why nothing new may start. What is under way may still be undone. */
  obstacle?: Explanation;
  trigger: Trigger;
  /** Once aborted, the plan is thrown away. */
  signal?: AbortSignal;
}

export interface Task<
  Snapshot = unknown,
  A extends Action = Action,
  Memory = unknown,
> {
  name: TaskName;
  /** Whether its plan asks what should be awake, which may depend on other clusters. */
  followsDependencies?: boolean;
  /** Whether its memory is a `PersistentMap`, and not a plain object. */
  hasMapMemory?: boolean;
  /** A task with no cadence makes a pass at every tick, and must check for itself that its data is current. */
  cadence?(context: PlanContext<Memory>): { cron?: Cron; interval?: number };
  /** A task that cordons nodes gets a pass before each wake, to lift its cordons. */
  hasCordons?(memory: Memory | undefined): boolean;
  /** For a task that announces its deletions, which owners can then put off. */
  deletions?: { resource: Resource; listed(memory: Memory): StoredDeletion[] };
  observe(cluster: Cluster, context: PlanContext<Memory>): Promise<Snapshot>;
  /** Pure: the tab, the preview, the dry run and the real run all use it. A long one may yield. */
  plan(
    snapshot: Snapshot,
    context: PlanContext<Memory>,
  ): Plan<A, Memory> | Promise<Plan<A, Memory>>;
  /** Only the gate calls this. What it learns, such as an operation's name, it returns as a change to memory. */
  apply(action: A, writer: ClusterWriter): Promise<void | StateUpdate<Memory>>;
}

// Through a method, so that a task with its own memory is still a `Task`.
export type StateUpdate<Memory = unknown> = {
  change(memory: Memory): Memory;
}['change'];
