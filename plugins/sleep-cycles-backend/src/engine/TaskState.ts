import { Cron, Reason, Suspension } from 'backstage-plugin-sleep-cycles-common';
import {
  ClusterConfig,
  TaskName,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Clock } from '../clock';
import { Document, DocumentStore } from '../database/DocumentStore';
import { Entries, MAP_ENTRIES, PROPERTIES } from '../database/entryChanges';
import { Stores } from '../database/openStores';
import { TaskKey } from '../database/RunStore';
import { NO_NOTES, SleepMemory } from '../tasks/sleep/types';
import { Plan, StateUpdate, Task } from '../tasks/types';

/** How the last pass on any replica ended. */
export interface PassStatus {
  /** What kept it from working. */
  problem?: string;
  problemReason?: Reason;
  notice?: string;
  /** With none, the next pass comes with the next tick. */
  nextPassAt?: number;
}

/** A task's cron with its zone, which is empty while it has none, and since when. */
interface StoredCron {
  text: string;
  since: number;
}

export function isInForce({ from, until }: Suspension, at: number): boolean {
  return (
    (!from || Date.parse(from) <= at) && (!until || at < Date.parse(until))
  );
}

/** The first time, from a given one, at which a task may act. */
export function resumedAt(at: number, suspension?: Suspension): number {
  if (!suspension || !isInForce(suspension, at)) return at;
  return suspension.until ? Date.parse(suspension.until) : Infinity;
}

export async function readSuspension(
  { suspensions }: Stores,
  { name: cluster, tasks }: ClusterConfig,
  task: TaskName,
  at: number,
): Promise<Suspension | undefined> {
  if (tasks[task].suspend) return { by: 'configuration' };
  const stored = await suspensions.get({ cluster, task });
  return stored && isInForce(stored, at) ? stored : undefined;
}

const memoryKeyOf = (cluster: string, task: TaskName) =>
  `memory/${cluster}/${task}`;

/** Also for a cluster that has no tasks yet, or none any more. */
export const readSleepMemory = (documents: DocumentStore, cluster: string) =>
  documents.read(memoryKeyOf(cluster, 'sleep'), MAP_ENTRIES) as Promise<
    Document<SleepMemory>
  >;

export const updateSleepMemory = (
  documents: DocumentStore,
  cluster: string,
  change: (memory: SleepMemory) => SleepMemory,
) =>
  documents.update<SleepMemory>(
    memoryKeyOf(cluster, 'sleep'),
    (memory = NO_NOTES) => change(memory),
    MAP_ENTRIES as Entries<SleepMemory>,
  );

/** What the database holds for one task on one cluster. */
export class TaskState {
  readonly key: TaskKey;
  readonly settings;
  readonly #task: TaskName;
  readonly #memoryKey: string;
  readonly #memoryEntries: Entries<unknown>;
  readonly #statusKey: string;
  readonly #uncordonKey: string;
  readonly #cronKey: string;
  #cron?: StoredCron;

  constructor(
    private readonly config: ClusterConfig,
    { name: task, hasMapMemory }: Task,
    private readonly stores: Stores,
    private readonly clock: Clock,
  ) {
    this.key = { cluster: config.name, task };
    this.#task = task;
    this.settings = config.tasks[task];
    this.#memoryKey = memoryKeyOf(config.name, task);
    this.#memoryEntries = hasMapMemory ? MAP_ENTRIES : PROPERTIES;
    this.#statusKey = `status/${config.name}/${task}`;
    this.#uncordonKey = `uncordon/${config.name}/${task}`;
    this.#cronKey = `cron/${config.name}/${task}`;
  }

  /** The suspension that is in force at a time. */
  suspension(at = this.clock.now()): Promise<Suspension | undefined> {
    return readSuspension(this.stores, this.config, this.#task, at);
  }

  async bookedSuspension(): Promise<Suspension | undefined> {
    const stored = await this.stores.suspensions.get(this.key);
    return stored?.from && Date.parse(stored.from) > this.clock.now()
      ? stored
      : undefined;
  }

  memory<Memory>(): Promise<Document<Memory>> {
    return this.stores.documents.read(
      this.#memoryKey,
      this.#memoryEntries as Entries<Memory>,
    );
  }

  /** Returns nothing if another replica has planned meanwhile, since this plan may then rest on old memory. */
  replaceMemory(previous: Document<unknown>, { memory, memoryChanges }: Plan) {
    const { documents } = this.stores;
    return memoryChanges
      ? documents.replaceEntries(
          this.#memoryKey,
          previous as Document<SleepMemory>,
          memoryChanges,
        )
      : documents.replace(
          this.#memoryKey,
          previous,
          memory,
          this.#memoryEntries,
        );
  }

  async updateMemory(changes: StateUpdate[]): Promise<void> {
    if (changes.length === 0) return;
    await this.stores.documents.update(
      this.#memoryKey,
      // With none, the database was wiped, and there is nothing to add to.
      stored =>
        stored &&
        changes.reduce<unknown>((memory, change) => change(memory), stored),
      this.#memoryEntries,
    );
  }

  /** From a wake until the task has lifted its cordons, which may take several tries and outlast a replica. */
  async hasPendingUncordon(): Promise<boolean> {
    const { body } = await this.stores.documents.read<boolean>(
      this.#uncordonKey,
    );
    return body ?? false;
  }

  setPendingUncordon(isPending: boolean): Promise<void> {
    return this.stores.documents.update(this.#uncordonKey, () => isPending);
  }

  /** Notes the task's cron, and returns when it got it. That is 0 if it is not known to have had another. */
  async noteCron(cron: Cron | undefined, now: number): Promise<number> {
    const text = cron ? `${cron.source} ${this.settings.timezone}` : '';
    if (this.#cron?.text !== text) {
      let noted!: StoredCron;
      await this.stores.documents.update<StoredCron>(this.#cronKey, stored => {
        noted =
          stored?.text === text ? stored : { text, since: stored ? now : 0 };
        return noted;
      });
      this.#cron = noted;
    }
    return this.#cron.since;
  }

  async status(): Promise<PassStatus> {
    return (
      (await this.stores.documents.read<PassStatus>(this.#statusKey)).body ?? {}
    );
  }

  setStatus(status: PassStatus): Promise<void> {
    return this.stores.documents.update(this.#statusKey, () => status);
  }
}
