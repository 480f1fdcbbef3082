import {
  describeEntity,
  DrainProgress,
  Explanation,
  Skip,
} from 'backstage-plugin-sleep-cycles-common';
import {
  EXCLUDE_MARK,
  keyOf,
  Node,
  Pod,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { isMatch, max, partition } from 'lodash';
import { mayRunOn } from '../../clusters/sleeperNodes';
import { entitiesOf } from '../../intent/entitiesOf';
import { PlanContext } from '../types';
import { addStep, TimeSpent, isRecent } from './timeSpent';
import { NodeAction, PodRemoval, podTarget } from './nodeActions';
import { NodeSnapshot } from './observeNodes';
import { addArrivals, isToDrain, PodsToDrain } from './podsToDrain';
import { listSome } from '../../listSome';
import { isOwnPod } from '../isOwnPod';

/** What one step of a drain leaves to the next. */
export interface DrainState {
  timeSpent: TimeSpent;
  pods: PodsToDrain;
}

export interface DrainRules {
  removal: PodRemoval;
  deleteEmptyDirData: boolean;
  /** How long it may be tried. */
  timeout(drain: NodeDrain): number;
  /** Whether a node is about to be drained as well. */
  isLeaving?(node: Node): boolean;
}

// Only the words tell a budget's 429 from that of an API server that throttles, or of a webhook.
const BY_BUDGET = /disruption budget/;
const BY_NAMESPACE_DELETION = /is being terminated/;
const NAMED_PODS = 5;

function isClusterDns({ namespace, labels }: Pod): boolean {
  return namespace === 'kube-system' && labels['k8s-app'] === 'kube-dns';
}

/** The drain of one node, as it stands now. */
export class NodeDrain {
  /** The pods that have yet to go. */
  readonly pods: Pod[];
  /** The pods that came back in spite of the cordon. They stay. */
  readonly replacements: Pod[];
  readonly limit: number;
  readonly timeSpent: TimeSpent;
  readonly state: DrainState;
  readonly #all: Pod[];

  constructor(
    readonly node: Node,
    before: DrainState | undefined,
    private readonly snapshot: NodeSnapshot,
    private readonly rules: DrainRules,
    private readonly context: PlanContext,
  ) {
    this.#all = snapshot.podsByNode.get(node.name) ?? [];
    const removable = this.#all.filter(
      pod =>
        !pod.isMirror && (pod.owner?.kind !== 'DaemonSet' || pod.isFinished),
    );
    const toDrain = addArrivals(before?.pods ?? {}, removable);
    [this.pods, this.replacements] = partition(removable, pod =>
      isToDrain(pod, toDrain),
    );
    this.limit = rules.timeout(this);
    this.timeSpent = addStep(
      before?.timeSpent,
      {
        limit: this.limit,
        readMillis: snapshot.readMillis,
        lastAttemptAt: max(this.pods.map(pod => this.#failureOf(pod)?.at)),
      },
      context,
    );
    // Until the cordon is in place, pods come and go for other reasons.
    this.state = {
      timeSpent: this.timeSpent,
      pods: node.isCordoned ? toDrain : {},
    };
  }

  get holdsOnlyBackstage(): boolean {
    return (
      this.pods.length > 0 &&
      this.pods.every(pod => isOwnPod(pod, this.context.config))
    );
  }

  /** Why the node must be left alone. */
  get refusal(): Explanation | undefined {
    const running = this.pods.filter(
      pod => !pod.isFinished && !pod.isTerminating,
    );
    if (this.node.isExcluded)
      return {
        reason: 'excluded',
        message: `It is excluded by ${EXCLUDE_MARK}.`,
      };

    const excluded =
      this.#all.find(pod => pod.isExcluded && !pod.isFinished) ??
      [...running, ...this.replacements].find(pod => this.#isInExcluded(pod));
    if (excluded) {
      return {
        reason: 'excluded-pod',
        message: `It runs ${this.describe(excluded)}, which ${EXCLUDE_MARK} protects. Move that pod, or remove the mark.`,
      };
    }
    const own = running.find(pod => isOwnPod(pod, this.context.config));
    const canTakeOwn = (node: Node) =>
      node !== this.node &&
      node.isReady &&
      !node.isCordoned &&
      !this.rules.isLeaving?.(node) &&
      isMatch(node.labels, own?.placement?.nodeSelector ?? {}) &&
      mayRunOn({ taints: node.taints }, own?.placement);
    if (own && !this.snapshot.nodes.some(canTakeOwn)) {
      return {
        reason: 'runs-backstage',
        message:
          'It runs Backstage, which would have no other node to go to, and so could undo nothing.',
      };
    }
    const withData =
      !this.rules.deleteEmptyDirData && running.find(pod => pod.hasEmptyDir);
    if (withData) {
      return {
        reason: 'empty-dir',
        message: `It runs ${this.describe(withData)}, whose emptyDir data would be lost. Set deleteEmptyDirData to allow that.`,
      };
    }
    const doubled =
      this.rules.removal === 'evict' &&
      // Kubernetes evicts a Pending pod without a look at its budgets.
      running.find(
        pod => !pod.isPending && this.snapshot.budgetsOf(pod).length > 1,
      );
    if (doubled) {
      const message = `It runs ${this.describe(doubled)}, which Kubernetes cannot evict because the budgets ${this.snapshot
        .budgetsOf(doubled)
        .map(({ name }) => name)
        .join(' and ')} both cover it. Narrow one.`;
      return { reason: 'two-budgets', message };
    }
    return undefined;
  }

  /** A removal that failed for a reason that waiting will not cure. */
  get denial(): string | undefined {
    const { now, obstacle } = this.context;
    const isConfirmed = obstacle?.reason === 'missing-permission';
    return this.pods
      .map(pod => this.#failureOf(pod))
      .find(
        failure =>
          failure?.status === 403 && (isConfirmed || isRecent(failure.at, now)),
      )?.message;
  }

  /** Whether the time is up, and each pod whose turn it is has since shown that it does not go. */
  get hasTimedOut(): boolean {
    return this.pods.length > 0 && this.#areStuck(this.#nextTier());
  }

  /** Whether the time is up, and every pod is either slow or has since been held by its budget. */
  get isOnlyHeldUp(): boolean {
    const isHeld = (pod: Pod) =>
      pod.isTerminating ||
      this.#isBlocked(pod, BY_BUDGET) ||
      // Such a pod goes in any case.
      this.#isBlocked(pod, BY_NAMESPACE_DELETION);
    return this.#areStuck(this.pods) && this.pods.every(isHeld);
  }

  get progress(): DrainProgress {
    return {
      podsLeft: this.pods.length,
      // A suspended task asks no pod to go, so its last refusals may be long out of date.
      blockers: this.context.suspension ? [] : this.#blockers(),
    };
  }

  get skips(): Skip[] {
    return this.replacements.map(pod => ({
      target: podTarget(pod),
      reason: 'replacement',
      message: `It replaced an evicted pod on ${this.node.name} in spite of the cordon, so evicting it would only bring another.`,
    }));
  }

  /** A sentence on the replacements, if there are any. */
  describeReplacements(): string | undefined {
    if (this.replacements.length === 0) return undefined;
    const names = this.replacements.map(pod => this.describe(pod));
    return `What came back in spite of the cordon is not evicted again: ${listSome(names, NAMED_PODS)}.`;
  }

  /** The entities whose pods a disruption budget holds. */
  get blockingEntities(): string[] {
    return [
      ...new Set(
        this.pods
          .filter(pod => this.#isBlocked(pod, BY_BUDGET))
          .flatMap(pod => this.#entitiesOf(pod)),
      ),
    ];
  }

  /** What is left, for the message on a timeout. */
  describeRemainder(): string {
    const blockers = this.#blockers();
    return (
      blockers.length
        ? blockers
        : this.pods
            .slice(0, NAMED_PODS)
            .map(pod => `${this.describe(pod)} is still there`)
    ).join('; ');
  }

  /** Ordinary pods go first, then critical ones, then cluster DNS, and Backstage's own last. */
  nextRemovals(): NodeAction[] {
    return this.#removals(this.#nextTier());
  }

  allRemovals(): NodeAction[] {
    return this.#removals(
      [...this.pods].sort((a, b) => this.#tierOf(a) - this.#tierOf(b)),
    );
  }

  describe(pod: Pod): string {
    const [entity] = this.#entitiesOf(pod);
    return `pod ${keyOf(pod)}${entity ? ` of ${describeEntity(entity)}` : ''}`;
  }

  #nextTier(): Pod[] {
    const tier = Math.min(...this.pods.map(pod => this.#tierOf(pod)));
    return this.pods.filter(pod => this.#tierOf(pod) === tier);
  }

  #areStuck(pods: Pod[]): boolean {
    const { overdueAt } = this.timeSpent;
    const refusedAt = pods
      .filter(pod => !pod.isTerminating)
      .map(pod => this.#failureOf(pod)?.at ?? -Infinity);
    return (
      overdueAt !== undefined &&
      refusedAt.every(at => at >= overdueAt) &&
      (refusedAt.length === 0 || isRecent(max(refusedAt), this.context.now))
    );
  }

  #removals(pods: Pod[]): NodeAction[] {
    const { removal } = this.rules;
    return pods
      .filter(pod => !pod.isTerminating)
      .map(pod => ({
        type: removal,
        effect: 'evict',
        target: podTarget(pod),
        entityRefs: this.#entitiesOf(pod),
        reason: 'draining',
        message: `Node ${this.node.name} is being drained.`,
        warning: this.#warningOf(pod),
        pod,
        removal,
      }));
  }

  #warningOf(pod: Pod): string | undefined {
    if (this.rules.removal !== 'evict' || pod.isPending || pod.isFinished)
      return undefined;
    const budget = this.snapshot
      .budgetsOf(pod)
      .find(one => one.allowsNoEviction);
    return (
      budget &&
      `The disruption budget ${budget.name} allows no eviction now, so the drain would wait for this pod.`
    );
  }

  #blockers(): string[] {
    return this.pods
      .flatMap(pod => {
        if (pod.isTerminating)
          return `${this.describe(pod)} is still terminating`;
        const failure = this.#failureOf(pod);
        const [budget] = this.snapshot.budgetsOf(pod);
        if (budget && this.#isBlocked(pod, BY_BUDGET))
          return `${this.describe(pod)} is held by the disruption budget ${budget.name}`;
        return failure
          ? `${this.describe(pod)} was not removed: ${failure.message}`
          : [];
      })
      .slice(0, NAMED_PODS);
  }

  #tierOf(pod: Pod): number {
    return [
      true,
      pod.isCritical,
      isClusterDns(pod),
      isOwnPod(pod, this.context.config),
    ].lastIndexOf(true);
  }

  #isInExcluded(pod: Pod): boolean {
    return Boolean(
      this.snapshot.sleep.namespace(pod.namespace)?.isExcluded ||
      this.snapshot.workloadOf(pod)?.isExcluded,
    );
  }

  #failureOf(pod: Pod) {
    return this.context.failureOf(this.rules.removal, podTarget(pod));
  }

  #isBlocked(pod: Pod, cause: RegExp): boolean {
    const failure = this.#failureOf(pod);
    return Boolean(failure?.isBlocked && cause.test(failure.message));
  }

  #entitiesOf(pod: Pod): string[] {
    return entitiesOf(
      [this.snapshot.workloadOf(pod) ?? pod],
      this.snapshot.sleep.namespace(pod.namespace),
      this.context,
    ).map(({ ref }) => ref);
  }
}
