import {
  ClusterReader,
  Labels,
  MINUTE,
  PODS,
  RawPod,
  SECOND,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { truncate } from 'lodash';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { podSelectorOf } from './podSelectorOf';

/** Why a pod does not start, with the remedy. */
export interface PodTrouble {
  message: string;
  /** Waiting will not help. A crash may end once a dependency is up, and a node may be on its way. */
  isLasting: boolean;
  /** How long ago the pod was seen so. */
  age: number;
}

type Found = Omit<PodTrouble, 'age'>;

const PULL = "Check the image's name and tag, and the pull secret.";
const LASTING: Record<string, string> = {
  ErrImagePull: PULL,
  ImagePullBackOff: PULL,
  InvalidImageName: PULL,
  CreateContainerConfigError: 'Check the Secrets and ConfigMaps that it uses.',
};
const LIST_AGAIN_AFTER = MINUTE;
const LIST_SHOWN_AGAIN_AFTER = 10 * SECOND;

function troubleOf({ metadata, status = {} }: RawPod): Found | undefined {
  const { name, namespace, deletionTimestamp } = metadata;
  const remedies: Record<string, string> = {
    ...LASTING,
    CrashLoopBackOff: `Read why with kubectl logs --previous -n ${namespace} ${name}.`,
    Unschedulable: 'Add nodes, or lower its requests.',
  };
  const { initContainerStatuses = [], containerStatuses = [] } = status;
  const { reason, message = '' } =
    [
      ...[...initContainerStatuses, ...containerStatuses].map(
        ({ state }) => state?.waiting,
      ),
      ...(status.conditions ?? []),
    ].find(found => Object.hasOwn(remedies, found?.reason ?? '')) ?? {};
  if (!reason || deletionTimestamp) return undefined;
  const detail = truncate(message.replace(/\.$/, ''), { length: 300 });
  return {
    message: `The pod ${name} is in ${reason}${detail && `: ${detail}`}. ${remedies[reason]}`,
    isLasting: reason in LASTING,
  };
}

/** What keeps pods from starting, which a workload's status leaves out. It lists a namespace's pods only while someone asks. */
export class PodTroubles {
  readonly #found = new LRUCache<
    string,
    { at: number; troubles: Array<Found & { labels: Labels }> }
  >({
    max: 10_000,
    ttl: 3 * MINUTE,
  });
  readonly #listing = new Set<string>();

  constructor(
    private readonly reader: ClusterReader,
    private readonly queue: PQueue,
  ) {}

  /**
   * Never waits: it finds nothing until a list in the background has.
   *
   * @param isShown - Someone is looking at it, so its namespace is listed first, and more often.
   */
  of(workload: Workload, isShown = false): PodTrouble | undefined {
    const { namespace, podSelector } = workload;
    if (!podSelector) return undefined;
    const { at = -Infinity, troubles = [] } = this.#found.get(namespace) ?? {};
    const longest = isShown ? LIST_SHOWN_AGAIN_AFTER : LIST_AGAIN_AFTER;
    const age = performance.now() - at;
    if (age > longest) void this.#list(namespace, isShown);
    const found = troubles.find(({ labels }) =>
      podSelectorOf(workload)?.matches(labels),
    );
    return found && { ...found, age };
  }

  async #list(namespace: string, isShown: boolean): Promise<void> {
    const key = `${namespace} ${isShown}`;
    if (this.#listing.has(key)) return;
    const project = (pod: RawPod) => {
      const trouble = troubleOf(pod);
      return trouble ? [{ ...trouble, labels: pod.metadata.labels ?? {} }] : [];
    };
    this.#listing.add(key);
    // Without the pods, a wake still fails at its timeout.
    const found = await this.queue
      .add(() => this.reader.list(PODS, project, { namespace }), {
        priority: Number(isShown),
      })
      .catch(() => []);
    this.#found.set(namespace, {
      at: performance.now(),
      troubles: found.flat(),
    });
    this.#listing.delete(key);
  }
}
