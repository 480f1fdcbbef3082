import { Sleeper } from 'backstage-plugin-sleep-cycles-node';
import {
  Capacity,
  Explanation,
  Target,
} from 'backstage-plugin-sleep-cycles-common';
import {
  PersistentMap,
  Placement,
  WorkloadChange,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { NodeOccupancy } from '../../clusters/NodeCache';
import { PodTrouble } from '../../clusters/PodTroubles';
import { Inventory, Ownable, SleeperIntent } from '../../intent/types';
import { Verdict } from '../../intent/verdict';
import { ClusterWriter } from '../ClusterWriter';
import { Action, PlanContext, StateUpdate } from '../types';

/** A sleeper as the plan, the views and savings see it. Kubernetes workloads are one sort, and providers' sleepers the other. */
export interface ManagedSleeper
  extends
    Ownable,
    Pick<
      Sleeper,
      | 'id'
      | 'state'
      | 'isReady'
      | 'marks'
      | 'startTimeout'
      | 'startEstimate'
      | 'machines'
      | 'nodes'
    > {
  target: Target;
  /** For people. */
  name: string;
  /** A custom kind with `readyWhen` is a `resource`, as is a provider's sleeper of no known sort. */
  sort: NonNullable<Sleeper['sort']> | 'resource' | 'workload';
  /** Whether it is of one of `customKinds`. */
  isCustom?: boolean;
  /** What its pods ask of a node. Absent for one that needs no node pool. */
  placement?: Placement;
  /** Whether what is known of it is current. */
  isSynced: boolean;
  /** Why it should be starting, and is not. */
  startFailure?: Explanation;
  /** What its state alone does not tell. */
  remark?: Explanation;
  /** Why it may still be shutting down, in words that follow a sentence. Undefined once it has stopped. */
  shutdown(): { detail: string } | undefined;
  /** For one that has marks. The reason's message is the second half of a sentence. */
  planWake(why: WakeReason, context: SleepContext): Decision;
  planSleep(verdict: Verdict, context: SleepContext): Decision;
  /** What its pods say, if it has any. */
  podTrouble?(isShown: boolean): PodTrouble | undefined;
  /** Where to look if it is not ready in time. */
  describeUnready(after: string): string;
  /** Lets each sort of sleeper update its own marks before or after the common decision. */
  withUpkeep?(
    decide: () => Decision,
    intent: SleeperIntent,
    context: SleepContext,
  ): Decision;
  /** Notes to keep for other objects, by their ids. */
  relatedNotes?(context: SleepContext): Record<string, Note>;
  apply(
    action: SleepAction,
    writer: ClusterWriter,
  ): Promise<void | StateUpdate<SleepMemory>>;
  /** What it requests now. */
  capacityUsed(): Capacity;
  /** What a sleep frees, or has freed, at an entity's asleep count. */
  capacityFreed(asleepReplicas: number): Capacity;
  /** The pods that do not run while it is asleep or, given an action, would not after that, and their requests. */
  savedBy(action?: Decision['action']): Capacity & { pods: number };
}

export const isDown = ({ state }: Pick<Sleeper, 'state'>) =>
  state === 'asleep' || state === 'sleeping';

/** Lower ranks wake first and sleep last. */
export function rankOf({ sort }: ManagedSleeper): number {
  if (sort === 'node-pool') return 0;
  return sort === 'workload' ? 2 : 1;
}

export interface WakeReason extends Explanation {
  awakeSince?: number;
}

export interface SleepSnapshot extends Inventory<ManagedSleeper> {
  /** Why some sleepers may be missing or out of date. */
  doubts: Explanation[];
  /** Names the configured kinds that the cluster does not serve. */
  notice?: string;
  /** All but the workloads. */
  slowSleepers: ManagedSleeper[];
  occupancy: NodeOccupancy;
}

export interface SleepAction
  extends Action, Omit<WorkloadChange, 'type' | 'workload'> {
  type: WorkloadChange['type'] | 'report-failure';
  sleeper: ManagedSleeper;
}

/** One sleeper in one sleep period. Losing it only restarts a grace period. */
export interface SleepPeriod {
  /** When it was due to end. */
  until?: number;
  /** The generation at which the rest was true. */
  generation: number;
  /** For a ScaledObject: the same of its workload. */
  targetGeneration?: number;
  /** Whether we put it to sleep, so that a start counts as a reversal. */
  isOurs: boolean;
  /** How often in a row its sleep was soon undone, with nothing new deployed. */
  reversals: number;
  sleptAt?: number;
  /** For a provider's sleeper, which has no generation: when it was read as stopped. */
  downAt?: number;
  /** Whether a wake of ours was under way when it began, and so may yet land. */
  isAfterWake?: boolean;
  /** Of what ran when it was last seen up. */
  templateHash?: string;
  upSince?: number;
  manager?: string;
}

export interface Note {
  /** While we have it asleep: the name in its marks, by which it stays ours if `instance` changes. */
  instance?: string;
  /** Likewise its kind, if that is a custom one, which the configuration may drop. */
  customKind?: string;
  /** Or if it is a built-in one. Most are Deployments, so that one is left out. */
  builtInKind?: string;
  /** The key is stored, so it keeps this name. */
  night?: SleepPeriod;
  /** Set from a wake until the pods are ready. */
  wokenAt?: number;
  /** Whether a Kubernetes Event has told that this wake failed. */
  isReported?: boolean;
  /** Since when its wake has waited for a dependency. */
  waitingSince?: number;
  /** Since when its wake has been tried, until the patch lands. */
  triedSince?: number;
  /** For a provider's sleeper: when the cloud accepted its start. */
  startedAt?: number;
  /** Set from a start that the cloud gave up until one succeeds. */
  failedStart?: { count: number; retryAt: number; message: string };
  /** Since when its wake has waited for its own stop to finish. */
  stoppingSince?: number;
  /** For a node pool, by their owners and revisions: since when pods have found no node although it ran. */
  unplacedSince?: Record<string, number>;
  /** How long its last start took. It is kept for good. */
  took?: number;
  /** The wake that it was started early for. It stays up for that, however quick the start was. */
  earlyFor?: number;
  /** While its ScaledObject holds our marks: the counts, in case that object is deleted. */
  paused?: { saved: number; left: number };
}

/** Notes by the sleeper's id, which for a workload is its UID. */
export type SleepMemory = PersistentMap<Note>;
export const NO_NOTES: SleepMemory = new PersistentMap();
export type SleepContext = PlanContext<SleepMemory>;

/** Why a sleeper has to be up, whatever its verdict. The message is the second half of a sentence. */
export interface Need extends Explanation {
  earlyFor?: number;
}

/** What to do with one sleeper. */
export interface Decision {
  action?: Omit<SleepAction, 'sleeper' | 'target' | 'entityRefs'>;
  skip?: Explanation;
  note?: Note;
  changesAt?: number;
  /** It waits for a change that the cluster is about to make. */
  awaitsCluster?: boolean;
  /** A sentence on the slow start that it is in, or waits for. It names nothing, so a visitor may see it. */
  progress?: string;
}
