import { setTimeout as delay } from 'node:timers/promises';
import { LoggerService } from '@backstage/backend-plugin-api';
import { createDeferred } from '@backstage/types';
import {
  ClusterClient,
  groupOf,
  hasStatus,
  keyOf,
  KubernetesObject,
  MINUTE,
  ObjectName,
  RefusalError,
  Resource,
  SECOND,
  WatchEvent,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { isEqual } from 'lodash';

interface Entry<T> {
  uid: string;
  version: bigint;
  value: T;
}

export interface Replacement<T> {
  before: T;
  after: T;
}

const MOST_REPLACEMENTS = 200;
const OPTIONAL_RETRY = 15 * MINUTE;
const MAX_BACKOFF = 15 * SECOND;
// An API server that has just restarted answers 403 until it has loaded its roles, which can take minutes.
const REFUSALS_AFTER_RESTART = 20;

/** Every object of one kind, cut down to the fields that are read, and kept current by a watch. */
export class WatchCache<Raw extends KubernetesObject, T> {
  #entries = new Map<string, Entry<T>>();
  #version = '';
  /** The client's, when the list was made. */
  #generation = 0;
  /** The versions that our own requests have brought, and the watch has yet to. */
  readonly #ahead = new Set<string>();
  /** The latest, by the revision that each has made. */
  readonly #replacements = new Map<number, Replacement<T>>();
  /** Until this is true, the contents may be old or incomplete. */
  isSynced = false;
  error?: Error;
  /** Changes whenever the contents change. */
  revision = 0;
  /** When the API server last confirmed the contents, by `performance.now()`. */
  heardAt = performance.now();
  /** Settles once the first attempt has synced or failed. */
  readonly tried = createDeferred();
  #retry = createDeferred();

  constructor(
    readonly resource: Resource,
    private readonly project: (raw: Raw) => T,
    private readonly options: {
      /** A kind that is not served, or not allowed, is then no fault and is rarely tried again. */
      isOptional?: boolean;
      /** For a kind whose objects mostly change in fields that are not read. */
      ignoresUnchanged?: boolean;
      /** Called when it is synced again after an error. */
      onRecovered?: () => void;
    } = {},
  ) {}

  get isUnavailable(): boolean {
    return this.isAbsent || hasStatus(this.error, 403);
  }

  /** If it holds objects from before it was refused, the kind is in use, and those are stale. */
  get isUnavailableAndEmpty(): boolean {
    return this.isUnavailable && this.#entries.size === 0;
  }

  /** Whether the cluster does not serve the kind at all. Every cluster serves the groups with no dot, so their 404 is a proxy's. */
  get isAbsent(): boolean {
    return hasStatus(this.error, 404) && groupOf(this.resource).includes('.');
  }

  get(name: ObjectName): T | undefined {
    return this.#entries.get(keyOf(name))?.value;
  }

  /** The `resourceVersion` of what `get` gives. */
  versionOf(name: ObjectName): string | undefined {
    return this.#entries.get(keyOf(name))?.version.toString();
  }

  values(): T[] {
    return Array.from(this.#entries.values(), entry => entry.value);
  }

  /** The changes after a revision, if they are few and none has added or removed an object. It forgets them, so it serves one caller. */
  takeReplacements(revision: number): Array<Replacement<T>> | undefined {
    const found = [...this.#replacements]
      .filter(([made]) => made > revision)
      .map(([, replacement]) => replacement);
    this.#replacements.clear();
    return found.length === this.revision - revision ? found : undefined;
  }

  /** Takes in the answer to a request of our own, ahead of the watch. */
  refresh(raw: Raw): void {
    const { resourceVersion, uid } = raw.metadata;
    const known = this.#entries.get(keyOf(raw.metadata));
    if (known?.uid !== uid) return;
    // A list that is under way replaces the entries, perhaps with older ones.
    if (this.isSynced && known.version < BigInt(resourceVersion))
      this.#ahead.add(resourceVersion);
    this.#put(this.#entries, raw);
  }

  /** Forgets that an optional kind was refused, and asks again now. */
  doubtRefusal(): void {
    if (!this.options.isOptional || !this.isUnavailable) return;
    this.error = undefined;
    this.revision++;
    this.#retry.resolve();
  }

  /** Follows the cluster until the client closes. */
  async run(client: ClusterClient, logger: LoggerService): Promise<void> {
    let failures = 0;
    let quickRetries = 0;
    while (!client.closed.aborted) {
      const startedAt = performance.now();
      this.#retry = createDeferred();
      try {
        // Another cluster would accept a watch from a version that it has not reached, and send nothing.
        if (this.#generation !== (await client.generation()))
          this.isSynced = false;
        if (!this.isSynced) await this.#list(client);
        const events = await client.watch<Raw>(
          this.resource,
          this.#version,
          version => this.#ahead.delete(version),
        );
        if (this.error) this.options.onRecovered?.();
        [this.isSynced, this.error] = [true, undefined];
        this.heardAt = performance.now();
        quickRetries = REFUSALS_AFTER_RESTART;
        this.tried.resolve();
        await this.#follow(events);
      } catch (error) {
        this.isSynced = false;
        this.#ahead.clear();
        if (client.closed.aborted) return;
        // 410 only means that our version has expired.
        if (!hasStatus(error, 410)) this.#report(error as Error, logger);
        this.tried.resolve();
      }
      failures = performance.now() - startedAt > MAX_BACKOFF ? 0 : failures + 1;
      quickRetries = this.isUnavailable
        ? quickRetries - 1
        : REFUSALS_AFTER_RESTART;
      const backoff =
        this.#isDispensable && quickRetries < 0
          ? OPTIONAL_RETRY
          : Math.min(100 * 2 ** failures, MAX_BACKOFF);
      await Promise.race([
        delay(backoff, undefined, { ref: false }),
        this.#retry,
      ]);
    }
  }

  get #isDispensable(): boolean {
    return Boolean(this.options.isOptional) && this.#entries.size === 0;
  }

  #report(error: Error, logger: LoggerService): void {
    this.revision++;
    const isNews = error.message !== this.error?.message;
    this.error = error;
    if (this.isAbsent) this.#entries.clear();
    else if (isNews && !this.#isDispensable)
      logger.warn(`Cannot follow ${this.resource.plural}: ${error.message}`);
  }

  async #list(client: ClusterClient): Promise<void> {
    // Configuration names a custom kind, but not its collection.
    this.resource.plural ||=
      (await client.discover(this.resource.apiVersion, this.resource.kind))
        ?.plural ?? '';
    if (!this.resource.plural)
      throw new RefusalError(
        404,
        `The cluster does not serve ${this.resource.kind}`,
      );
    this.#generation = await client.generation();
    const entries = new Map<string, Entry<T>>();
    for await (const page of client.pages<Raw>(this.resource)) {
      page.items.forEach(raw => this.#put(entries, raw));
      this.#version = page.metadata.resourceVersion;
    }
    this.#entries = entries;
    this.revision++;
  }

  async #follow(events: AsyncIterable<WatchEvent<Raw>>): Promise<void> {
    try {
      for await (const { type, object } of events) {
        this.heardAt = performance.now();
        this.#version = object.metadata.resourceVersion;
        if (type === 'DELETED') {
          this.#entries.delete(keyOf(object.metadata));
          this.revision++;
        } else if (type !== 'BOOKMARK') this.#put(this.#entries, object);
      }
    } catch (error) {
      // Load balancers cut quiet streams. The next watch resumes here, or finds the cluster gone.
      if ((error as NodeJS.ErrnoException).code !== 'ECONNRESET') throw error;
    }
  }

  #projectOrName(raw: Raw): T {
    try {
      return this.project(raw);
    } catch (error) {
      throw new Error(
        `${this.resource.kind} ${keyOf(raw.metadata)} has an unexpected form: ${(error as Error).message}`,
      );
    }
  }

  #put(entries: Map<string, Entry<T>>, raw: Raw): void {
    const key = keyOf(raw.metadata);
    const version = BigInt(raw.metadata.resourceVersion);
    const known = entries.get(key);
    if (known && known.version >= version) return;
    const projected = this.#projectOrName(raw);
    const isUnchanged =
      known && this.options.ignoresUnchanged && isEqual(known.value, projected);
    const value = isUnchanged ? known.value : projected;
    entries.set(key, { uid: raw.metadata.uid, version, value });
    if (isUnchanged) return;
    this.revision++;
    // A list that is under way has entries of its own.
    if (!known || entries !== this.#entries) return;
    this.#replacements.set(this.revision, {
      before: known.value,
      after: value,
    });
    if (this.#replacements.size > MOST_REPLACEMENTS)
      this.#replacements.delete(this.#replacements.keys().next().value!);
  }
}
