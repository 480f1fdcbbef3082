import { setTimeout as delay } from 'node:timers/promises';
import {
  ClusterClient,
  HOUR,
  MINUTE,
  PODS,
  SECOND,
  Selector,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import PQueue from 'p-queue';
import { podSelectorOf } from './podSelectorOf';

const PAUSE = SECOND;
const PAUSE_AFTER_ERROR = 15 * SECOND;
const GIVE_UP_AFTER = 2 * MINUTE;
const FORGET_AFTER = HOUR;

interface Question {
  selector: Selector;
  askedAt: number;
}

/**
 * Finds out whether workloads still have pods that are shutting down, which their
 * status leaves out. It lists a namespace's pods only while someone asks.
 */
export class PodShutdowns {
  /** Changes whenever an answer changes. */
  revision = 0;
  /** Why the last list failed. */
  error?: string;
  /** When each workload was seen with no pod shutting down. */
  readonly #over = new Map<string, number>();
  /** By namespace and key. */
  readonly #asked = new Map<string, Map<string, Question>>();

  constructor(
    private readonly client: ClusterClient,
    private readonly queue: PQueue,
  ) {}

  /** Never waits: it is false until a list in the background has shown otherwise. */
  isOver(workload: Workload): boolean {
    const { uid, generation, namespace } = workload;
    const key = `${uid} ${generation}`;
    const selector = !this.#over.has(key) && podSelectorOf(workload);
    if (!selector) return true;
    const known = this.#asked.get(namespace);
    const asked = (known ?? new Map()).set(key, {
      selector,
      askedAt: performance.now(),
    });
    if (!known) {
      this.#asked.set(namespace, asked);
      void this.#follow(namespace, asked);
    }
    return false;
  }

  async #follow(namespace: string, asked: Map<string, Question>) {
    while (asked.size && !this.client.closed.aborted) {
      try {
        await this.queue.add(() => this.#look(namespace, asked));
        this.error = undefined;
      } catch (error) {
        this.error = (error as Error).message;
      }
      for (const [key, { askedAt }] of asked)
        if (performance.now() - askedAt > GIVE_UP_AFTER) asked.delete(key);
      await delay(this.error ? PAUSE_AFTER_ERROR : PAUSE, undefined, {
        ref: false,
      });
    }
    this.#asked.delete(namespace);
    for (const [key, at] of this.#over) {
      if (performance.now() - at < FORGET_AFTER) break;
      this.#over.delete(key);
    }
  }

  async #look(namespace: string, asked: Map<string, Question>) {
    const questions = [...asked];
    const terminating = (
      await this.client.list(
        PODS,
        ({ metadata }) =>
          metadata.deletionTimestamp ? [metadata.labels ?? {}] : [],
        { namespace, isMetadataOnly: true },
      )
    ).flat();
    for (const [key, { selector }] of questions) {
      if (terminating.some(labels => selector.matches(labels))) continue;
      this.#over.set(key, performance.now());
      asked.delete(key);
      this.revision++;
    }
  }
}
