import { Capacity, Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  awakePodsOf,
  changeWorkload,
  ClusterConfig,
  COUNT_LOST,
  FinderIndex,
  isAsleep,
  isEventCurrent,
  KINDS,
  Marks,
  Namespace,
  readMarks,
  reasonNotToSleep,
  recordWakeFailed,
  scaleToPausedCount,
  SCALING_PAUSED,
  StaleError,
  wakeOf,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { upperFirst } from 'lodash';
import { matchesOfWorkload } from '../../../intent/entitiesOf';
import {
  CatalogContext,
  Ownership,
  SleeperIntent,
} from '../../../intent/types';
import { Verdict } from '../../../intent/verdict';
import { ClusterWriter } from '../../ClusterWriter';
import { suspensionOf } from '../decide';
import {
  Decision,
  ManagedSleeper,
  Note,
  SleepAction,
  SleepContext,
  WakeReason,
} from '../types';
import { decideAsleep, describeParked } from './decideAsleep';
import { Surroundings } from './Surroundings';
import { Owners, ownersOf } from './ownersOf';
import { noteOnTarget, takeOverTarget } from './pausedTarget';

const CLEAR_MARKS: NonNullable<Decision['action']> = {
  type: 'release',
  effect: 'restore',
  isUpkeep: true,
  reason: 'unfinished-write',
  message: 'Remove what is left of our marks and field ownership.',
};
const SCALED_TO_ZERO: Explanation = {
  reason: 'scaled-to-zero',
  message: 'It runs no pod now. KEDA starts one when a trigger fires.',
};

/** A Kubernetes workload as a sleeper. Counts, KEDA and reversals go no further than this folder. */
export class WorkloadSleeper implements ManagedSleeper {
  readonly marks?: Marks;
  readonly id: string;
  readonly namespace?: string;
  readonly #namespace?: Namespace;
  readonly #autoscalerMinimum?: number;
  #owners?: Owners;

  constructor(
    readonly workload: Workload,
    private readonly surroundings: Surroundings,
  ) {
    this.marks = readMarks(workload);
    this.id = workload.uid;
    this.namespace = workload.namespace || undefined;
    this.#namespace = surroundings.namespace(workload.namespace);
    this.#autoscalerMinimum = surroundings.autoscalerMinimum(workload);
  }

  /** Whether its namespace, its autoscaler and their sync are still what it was made with. */
  isCurrentIn(surroundings: Surroundings): boolean {
    const { workload } = this;
    return (
      this.surroundings === surroundings &&
      this.#namespace === surroundings.namespace(workload.namespace) &&
      this.#autoscalerMinimum === surroundings.autoscalerMinimum(workload)
    );
  }

  /** What runs the pods: the target of a ScaledObject, or else itself. */
  get subject(): Workload {
    return this.workload.subject ?? this.workload;
  }

  get target() {
    const { kind, name } = this.workload;
    return { kind, namespace: this.namespace, name };
  }

  get name(): string {
    return this.workload.name;
  }

  get sort(): ManagedSleeper['sort'] {
    return this.workload.type.readyWhen ? 'resource' : 'workload';
  }

  get isCustom(): boolean {
    return !Object.hasOwn(KINDS, this.subject.kind);
  }

  get startTimeout(): number | undefined {
    return this.workload.type.startTimeout;
  }

  get placement() {
    const { kind, placement = {} } = this.subject;
    return this.namespace && kind !== 'DaemonSet' ? placement : undefined;
  }

  /** Someone may have changed our pause of a ScaledObject to another count. */
  get #isHeldAsleep(): boolean {
    const { workload } = this;
    return (
      isAsleep(workload, this.marks) &&
      (!workload.subject || Boolean(workload.isPauseOurs))
    );
  }

  get state(): ManagedSleeper['state'] {
    const { pods, replicas } = this.workload;
    if (this.#isHeldAsleep) return pods > replicas ? 'sleeping' : 'asleep';
    // Someone else's pause can hold a KEDA target at any count.
    return replicas + this.subject.replicas === 0 ? 'asleep' : 'awake';
  }

  get isUp(): boolean {
    return this.workload.replicas > 0 && !this.marks;
  }

  get isRunning(): boolean {
    return this.state === 'awake';
  }

  get isReady(): boolean {
    const { isStatusBehind, readyPods, replicas } = this.workload;
    return !isStatusBehind && readyPods >= replicas;
  }

  get isSynced(): boolean {
    return (
      this.surroundings.isSynced(this.subject.kind) &&
      (!this.namespace || this.#namespace !== undefined)
    );
  }

  get startFailure(): Explanation | undefined {
    const { podFailure, readyPods, replicas, scaleTarget, wantedPods } =
      this.workload;
    if (readyPods >= replicas) return undefined;
    if (this.workload.isScalingPaused && this.subject.pods < wantedPods)
      return SCALING_PAUSED;
    if (scaleTarget?.fault && !scaleTarget.isResuming && wantedPods === 0)
      return {
        reason: 'scaler-failing',
        message: `${scaleTarget.fault}, so KEDA starts no pod. Fix that, or scale it up by hand.`,
      };
    if (!podFailure) return undefined;
    return {
      reason: 'pods-refused',
      message: `The cluster refuses its pods: ${podFailure}${/exceeded quota/.test(podFailure) ? '. Raise that quota, or free some of it.' : ''}`,
    };
  }

  get remark(): Explanation | undefined {
    const { workload } = this;
    if (this.#isHeldAsleep) return undefined;
    if (workload.replicas > 0)
      return this.subject.replicas === 0 ? SCALED_TO_ZERO : undefined;
    return workload.controller
      ? reasonNotToSleep(workload)
      : describeParked(workload);
  }

  finders(context: CatalogContext) {
    return this.#ownersIn(context).finders;
  }

  isFoundBy(policy: FinderIndex, config: ClusterConfig): boolean {
    return (
      matchesOfWorkload(this.subject, undefined, { policy, config }).finders
        .length > 0
    );
  }

  ownership(context: CatalogContext): Ownership {
    return this.#ownersIn(context).ownership;
  }

  #ownersIn(context: CatalogContext): Owners {
    if (this.#owners?.policyId !== context.policy.id)
      this.#owners = ownersOf(this.workload, this.#namespace, context);
    return this.#owners;
  }

  shutdown() {
    const { shutdowns } = this.surroundings;
    if (this.state !== 'sleeping' && shutdowns.isOver(this.subject))
      return undefined;
    return {
      detail: shutdowns.error
        ? ` Its pods cannot be listed: ${shutdowns.error}`
        : '',
    };
  }

  podTrouble(isShown: boolean) {
    return this.surroundings.podTroubles.of(this.subject, isShown);
  }

  describeUnready(after: string): string {
    const { readyWhen } = this.workload.type;
    const { kind, pods, readyPods, wantedPods } = this.subject;
    if (!readyWhen && readyPods >= pods && pods < wantedPods)
      return `Its pods have not all been created ${after}, as when a quota is full. Look at the ${kind}'s events.`;
    if (!readyWhen)
      return `Its pods are not all ready ${after}. Look at their events and logs.`;
    const unmet =
      typeof readyWhen === 'string'
        ? `condition ${readyWhen} is not True`
        : 'status is not as readyWhen asks';
    return `Its ${unmet} ${after}. Look at its status and events.`;
  }

  planWake(
    { reason, message, awakeSince = NaN }: WakeReason,
    { failureOf, now }: SleepContext,
  ): Decision {
    const wake = wakeOf(this.workload, this.marks!);
    if (!wake) return { skip: COUNT_LOST };
    const { at = 0, message: refusal } = failureOf('wake', this.target) ?? {};
    return {
      action: {
        type: 'wake',
        effect: 'restore',
        replicas: wake.replicas,
        lastFailure: isEventCurrent(at, now) ? refusal : undefined,
        dueAt: Number.isFinite(awakeSince)
          ? Math.max(awakeSince, Math.min(this.marks!.wakeBy ?? now, now))
          : undefined,
        reason,
        message: upperFirst(wake.description) + message,
      },
      note: { wokenAt: now },
    };
  }

  planSleep(verdict: Verdict, context: SleepContext): Decision {
    return decideAsleep(
      this.workload,
      verdict,
      this.#autoscalerMinimum,
      context,
    );
  }

  withUpkeep(
    decide: () => Decision,
    intent: SleeperIntent,
    context: SleepContext,
  ): Decision {
    const { marks, workload } = this;
    if (workload.isDeleting) return {};
    const takeOver = takeOverTarget(workload, this.surroundings, context);
    if (takeOver) return takeOver;
    if (suspensionOf(intent, context)) return decide();
    if (marks?.state === 'waking')
      return { action: CLEAR_MARKS, note: context.memory?.get(this.id) };

    const decision = decide();
    // After a crash between two requests, or once a workload turns to server-side apply.
    const blocksDeploys =
      workload.isServerSideApplied &&
      workload.isCountOurs &&
      (marks || !intent.outOfScope);
    return !decision.action && blocksDeploys
      ? { ...decision, action: { ...CLEAR_MARKS, marks } }
      : decision;
  }

  relatedNotes({ config }: SleepContext): Record<string, Note> {
    const { workload } = this;
    const note = workload.subject && noteOnTarget(workload, config.instance);
    return note ? { [this.subject.uid]: note } : {};
  }

  async apply({ type, ...action }: SleepAction, writer: ClusterWriter) {
    const { workload } = this;
    if (type === 'report-failure')
      return recordWakeFailed(workload, action.message, writer);
    if (writer.hasSeenChange(workload)) throw new StaleError();
    if (type === 'sleep' && workload.isScaledUpInPause)
      return scaleToPausedCount(workload, writer);
    const unchangedAt = writer.unchangedAt(workload);
    return changeWorkload({ ...action, type, workload, unchangedAt }, writer);
  }

  capacityUsed(): Capacity {
    return this.#requestsOf(this.workload.wantedPods);
  }

  capacityFreed(asleepReplicas: number): Capacity {
    const { workload } = this;
    if (workload.deletesVolumesWhenScaled || workload.controller)
      return this.#requestsOf(0);
    const kept = this.subject.type.asleep ? 0 : asleepReplicas;
    return this.#requestsOf(awakePodsOf(workload) - kept);
  }

  savedBy(action?: Decision['action']) {
    const { workload } = this;
    const pods = action
      ? workload.wantedPods -
        (workload.subject ? action.asleepCount! : action.replicas!)
      : awakePodsOf(workload) -
        Math.max(this.subject.pods, workload.wantedPods);
    return { ...this.#requestsOf(pods), pods: Math.max(pods, 0) };
  }

  #requestsOf(pods: number): Capacity {
    const { cpu, memoryGib } = this.workload.requests;
    const count = Math.max(pods, 0);
    return { cpu: cpu * count, memoryGib: memoryGib * count };
  }
}
