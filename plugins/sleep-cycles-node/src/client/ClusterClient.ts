import { setMaxListeners } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { pull, random } from 'lodash';
import { KubernetesObject } from '../kubernetes/objects';
import { groupOf, ObjectName, pathOf, Resource } from '../kubernetes/resources';
import { MINUTE, SECOND } from '../time';
import { Connection } from './Connection';
import { hasStatus, RefusalError, undefinedIfAbsent } from '../errors';

export interface ClusterRequest {
  method?: string;
  path: string;
  query?: Record<string, string | undefined>;
  body?: unknown;
  headers?: Record<string, string>;
}

export interface ListOptions {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  isMetadataOnly?: boolean;
}

export interface Page<T> {
  items: T[];
  metadata: { resourceVersion: string; continue?: string };
}

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

/** What tasks get while they plan. Only the gate holds the whole client. */
export type ClusterReader = Pick<
  ClusterClient,
  'discover' | 'find' | 'list' | 'pages'
>;

const DEADLINE = 30 * SECOND;
// Bookmarks come about once a minute, so a longer silence may be a dead connection. A kind that
// has not changed may get none for ten minutes, and then a healthy watch is renewed.
const WATCH_SILENCE = 2.5 * MINUTE;
// With over a dozen watches, renewing them is nearly all that an idle backend asks of a cluster.
const WATCH_SECONDS = [600, 1200] as const;
const PAGE_SIZE = 250;
const MAX_ATTEMPTS = 3;
const LONGEST_QUIET = 5 * MINUTE;
const METADATA_LIST =
  'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
const API_VERSION = /^([a-z0-9][a-z0-9.-]*\/)?v[a-z0-9]+$/;

function toRefusal(status: number, body: string): RefusalError {
  if (status === 401)
    return new RefusalError(
      status,
      'The cluster does not accept the credential (401 Unauthorized)',
    );
  try {
    const { message = `HTTP ${status}`, details } = JSON.parse(body);
    return new RefusalError(status, message, details?.name);
  } catch {
    // Not the API server's own answer: a proxy's page might echo the request's headers.
    return new RefusalError(status, `HTTP ${status}`);
  }
}

// Inside a string its quotes would be escaped, and the object's own comes before any in its spec.
const MODIFIED_VERSION = /^\{"type":"MODIFIED".*?"resourceVersion":"(\d+)"/;

async function* readEvents<T>(
  response: http.IncomingMessage,
  isKnown: (version: string) => boolean,
): AsyncGenerator<WatchEvent<T>> {
  const lines = createInterface({ input: response });
  response.setTimeout(WATCH_SILENCE, () => lines.close());
  try {
    for await (const line of lines) {
      const [, resourceVersion] = MODIFIED_VERSION.exec(line) ?? [];
      const event =
        resourceVersion && isKnown(resourceVersion)
          ? { type: 'BOOKMARK', object: { metadata: { resourceVersion } } }
          : JSON.parse(line);
      if (event.type === 'ERROR')
        throw new RefusalError(event.object.code, event.object.message);
      yield event;
    }
  } finally {
    lines.close();
    // Closing the connection raises an error, which nothing listens for any more.
    response.on('error', () => {}).destroy();
  }
}

/** Raw JSON to and from one API server, always with a deadline. */
export class ClusterClient {
  readonly #closing = new AbortController();
  readonly #discovered = new Map<
    string,
    Resource & { isNamespaced: boolean }
  >();
  // Not a `signal` on each: its listeners form a chain, which keeps past requests alive until a major collection.
  readonly #underWay: http.ClientRequest[] = [];
  #quietUntil = 0;
  readonly closed = this.#closing.signal;

  constructor(private readonly connection: Connection) {
    setMaxListeners(0, this.closed);
  }

  /** While this stays the same, versions come from one cluster. */
  async generation(): Promise<number> {
    await this.connection.endpoint();
    return this.connection.generation;
  }

  async request<T>(request: ClusterRequest): Promise<T> {
    return JSON.parse(await text(await this.#open(request)));
  }

  /** The collection of a kind, in any case, if the cluster serves it. */
  async discover(apiVersion: string, kind: string) {
    const keyOf = (name: string) => `${apiVersion}/${name.toLowerCase()}`;
    if (!this.#discovered.has(keyOf(kind)) && API_VERSION.test(apiVersion)) {
      type Served = {
        resources: Array<{ name: string; kind: string; namespaced: boolean }>;
      };
      const served = await this.request<Served>({
        path: `${groupOf({ apiVersion }) ? '/apis' : '/api'}/${apiVersion}`,
      }).catch(undefinedIfAbsent);
      for (const { name, kind: servedKind, namespaced } of served?.resources ??
        []) {
        if (!name.includes('/'))
          this.#discovered.set(keyOf(servedKind), {
            apiVersion,
            kind: servedKind,
            plural: name,
            isNamespaced: namespaced,
          });
      }
    }
    return this.#discovered.get(keyOf(kind));
  }

  /** The live object, if there is one. */
  async find<T extends KubernetesObject>(
    resource: Resource,
    name: ObjectName,
  ): Promise<T | undefined> {
    try {
      return await this.request<T>({ path: pathOf(resource, name) });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      if (error.objectName) return undefined;
      // A version that is no longer served, or a proxy, says nothing about the object.
      this.#discovered.clear();
      throw new Error(
        `The cluster does not serve ${resource.kind} of ${resource.apiVersion}`,
      );
    }
  }

  async *pages<T extends KubernetesObject>(
    resource: Resource,
    options: ListOptions = {},
  ): AsyncGenerator<Page<T>> {
    const { namespace, isMetadataOnly, ...selectors } = options;
    let next: string | undefined;
    do {
      const page: Page<T> = await this.request({
        path: pathOf(resource, { namespace }),
        query: { ...selectors, limit: String(PAGE_SIZE), continue: next },
        headers: isMetadataOnly ? { accept: METADATA_LIST } : undefined,
      });
      // An empty list of metadata has null for its items.
      yield { ...page, items: page.items ?? [] };
      next = page.metadata.continue;
    } while (next);
  }

  /** Keeps only what `project` takes of each object, so that a long list stays small. */
  async list<Raw extends KubernetesObject, T>(
    resource: Resource,
    project: (raw: Raw) => T,
    options?: ListOptions,
  ): Promise<T[]> {
    const all: T[] = [];
    for await (const page of this.pages<Raw>(resource, options))
      all.push(...page.items.map(project));
    return all;
  }

  /**
   * Resolves once the server accepts the watch. The events end when it closes it, or falls silent.
   *
   * @param isKnown - A change that the caller has already comes as a bookmark, which saves parsing the object.
   */
  async watch<T>(
    resource: Resource,
    resourceVersion: string,
    isKnown: (version: string) => boolean = () => false,
  ): Promise<AsyncIterable<WatchEvent<T>>> {
    const seconds = random(...WATCH_SECONDS);
    const query = {
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion,
      timeoutSeconds: String(seconds),
    };
    return readEvents(
      await this.#open(
        { path: pathOf(resource), query },
        (seconds + 30) * SECOND,
      ),
      isKnown,
    );
  }

  close(): void {
    this.#closing.abort(
      new DOMException(
        'Backstage stopped before the answer came. If this was a change, it may have been made',
        'AbortError',
      ),
    );
    for (const outgoing of this.#underWay.splice(0))
      outgoing.destroy(this.closed.reason);
    this.connection.close();
  }

  async #open(
    request: ClusterRequest,
    bodyDeadline = DEADLINE,
  ): Promise<http.IncomingMessage> {
    for (let attempt = 1; ; attempt++) {
      while (performance.now() < this.#quietUntil)
        await delay(this.#quietUntil - performance.now(), undefined, {
          signal: this.closed,
        });
      const response = await this.#send(request, bodyDeadline);
      const status = response.statusCode!;
      if (status < 300) return response;

      const error = toRefusal(status, await text(response));
      const retryAfter = Number(response.headers['retry-after']) * SECOND;
      // An eviction's 429 speaks of one disruption budget, and any other of the whole API server.
      const isThrottled =
        status === 429 &&
        retryAfter >= 0 &&
        !request.path.endsWith('/eviction');
      if (isThrottled)
        this.#quietUntil = Math.max(
          this.#quietUntil,
          performance.now() + Math.min(retryAfter, LONGEST_QUIET),
        );
      if (status === 401 && attempt === 1) {
        this.connection.forgetCredential();
      } else if (!isThrottled || attempt >= MAX_ATTEMPTS) {
        throw error;
      }
    }
  }

  async #send(
    request: ClusterRequest,
    bodyDeadline: number,
  ): Promise<http.IncomingMessage> {
    const { server, options } = await this.connection.endpoint();
    this.closed.throwIfAborted();
    const url = new URL(server + request.path);
    for (const [key, value] of Object.entries(request.query ?? {})) {
      if (value !== undefined) url.searchParams.set(key, value);
    }
    const payload = Buffer.from(
      request.body === undefined ? '' : JSON.stringify(request.body),
    );
    const headers = {
      ...(options.headers as http.OutgoingHttpHeaders),
      accept: 'application/json',
      'user-agent': 'sleep-cycles',
      'content-type': 'application/json',
      'content-length': payload.length,
      ...request.headers,
    };

    return new Promise((resolve, reject) => {
      const transport = url.protocol === 'http:' ? http : https;
      const outgoing = transport.request(url, {
        ...options,
        method: request.method,
        headers,
      });
      this.#underWay.push(outgoing);
      const expireIn = (millis: number) =>
        setTimeout(
          () =>
            outgoing.destroy(
              new Error(
                `The cluster did not answer within ${millis / SECOND} s`,
              ),
            ),
          millis,
        );
      let timer = expireIn(DEADLINE);
      outgoing
        .on('response', response => {
          clearTimeout(timer);
          timer = expireIn(bodyDeadline);
          resolve(response);
        })
        .on('close', () => {
          clearTimeout(timer);
          pull(this.#underWay, outgoing);
        })
        .on('error', reject)
        .end(payload);
    });
  }
}
