import { ClusterClient, ClusterRequest } from './ClusterClient';
import { BlockedError, hasStatus, StaleError } from '../errors';
import { Node, NodeChange } from '../kubernetes/Node';
import {
  FIELD_MANAGER,
  KubernetesObject,
  PatchOperation,
} from '../kubernetes/objects';
import {
  EVENTS,
  NODES,
  ObjectName,
  pathOf,
  PODS,
  Resource,
} from '../kubernetes/resources';

export interface Pinned extends ObjectName {
  uid: string;
  resourceVersion: string;
}

type Subject = { metadata: ObjectName & { uid: string } };

export type MergePatch = { metadata?: object; [field: string]: unknown };

interface DeleteOptions {
  gracePeriodSeconds?: number;
}

/** Changes a cluster, each time with a precondition. */
export class KubernetesWriter {
  constructor(
    private readonly client: ClusterClient,
    /** Hears of each object that comes back, so that a cache need not wait for its watch. */
    private readonly onSeen: (
      resource: Resource,
      raw: KubernetesObject,
    ) => void = () => {},
  ) {}

  async find<T extends KubernetesObject>(
    resource: Resource,
    name: ObjectName,
  ): Promise<T | undefined> {
    const live = await this.client.find<T>(resource, name);
    if (live) this.onSeen(resource, live);
    return live;
  }

  /** A JSON Patch, which carries its own tests. */
  async patch<T extends KubernetesObject>(
    resource: Resource,
    name: ObjectName,
    operations: PatchOperation[],
  ): Promise<T> {
    const written = await this.client.request<T>(
      patchRequest(pathOf(resource, name), 'json-patch', operations),
    );
    this.onSeen(resource, written);
    return written;
  }

  /** A merge patch that holds only for the version that was read. */
  mergePatch<T extends KubernetesObject>(
    resource: Resource,
    object: Pinned,
    patch: MergePatch,
    subresource?: string,
  ): Promise<T> {
    return this.#merge('merge-patch', resource, object, patch, subresource);
  }

  /** The same for a built-in kind, with less work for the API server. It merges lists too. */
  strategicMergePatch<T extends KubernetesObject>(
    resource: Resource,
    object: Pinned,
    patch: MergePatch,
  ): Promise<T> {
    return this.#merge('strategic-merge-patch', resource, object, patch);
  }

  async changeNode(
    node: Node,
    { annotations, ...spec }: NodeChange,
  ): Promise<void> {
    await this.mergePatch(NODES, node, { metadata: { annotations }, spec });
  }

  create<T extends KubernetesObject>(
    resource: Resource,
    namespace: string,
    body: object,
  ): Promise<T> {
    return this.#pinned({
      method: 'POST',
      path: pathOf(resource, { namespace }),
      query: { fieldManager: FIELD_MANAGER },
      body,
    });
  }

  async delete(
    resource: Resource,
    name: ObjectName,
    preconditions: { uid: string; resourceVersion?: string },
    options: DeleteOptions = {},
  ): Promise<void> {
    await this.#pinned({
      method: 'DELETE',
      path: pathOf(resource, name),
      body: { preconditions, propagationPolicy: 'Background', ...options },
    });
  }

  /** The UID alone would let a delete through after someone has added an exclusion. */
  deleteAsRead(
    resource: Resource,
    { metadata }: KubernetesObject,
    options?: DeleteOptions,
  ): Promise<void> {
    return this.delete(
      resource,
      metadata,
      { uid: metadata.uid, resourceVersion: metadata.resourceVersion },
      options,
    );
  }

  /** A Kubernetes Event. One that cannot be written undoes nothing. */
  async recordEvent(
    { apiVersion, kind }: Resource,
    { metadata }: Subject,
    reason: string,
    message: string,
    type = 'Normal',
  ): Promise<void> {
    const { namespace = '', name, uid } = metadata;
    const time = new Date().toISOString();
    // Kubernetes keeps the Events of cluster-scoped objects there.
    await this.create(EVENTS, namespace || 'default', {
      metadata: { generateName: `${name.slice(0, 200)}-` },
      involvedObject: { apiVersion, kind, namespace, name, uid },
      source: { component: FIELD_MANAGER },
      ...{
        type,
        reason,
        message: message.slice(0, 1000),
        count: 1,
        firstTimestamp: time,
        lastTimestamp: time,
      },
    }).catch(() => {});
  }

  recordWarning(
    resource: Resource,
    object: Subject,
    reason: string,
    message: string,
  ): Promise<void> {
    return this.recordEvent(resource, object, reason, message, 'Warning');
  }

  /** @deprecated Use `recordEvent`. */
  readonly tell = this.recordEvent;
  /** @deprecated Use `recordWarning`. */
  readonly warn = this.recordWarning;

  async evict({
    namespace,
    name,
    uid,
  }: ObjectName & { uid: string }): Promise<void> {
    const body = {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { namespace, name },
      deleteOptions: { preconditions: { uid } },
    };
    try {
      await this.#pinned({
        method: 'POST',
        path: `${pathOf(PODS, { namespace, name })}/eviction`,
        body,
      });
    } catch (error) {
      const isNamespaceGoing =
        hasStatus(error, 403) && error.message.includes('is being terminated');
      throw hasStatus(error, 429) || isNamespaceGoing
        ? new BlockedError((error as Error).message)
        : error;
    }
  }

  async #merge<T extends KubernetesObject>(
    type: string,
    resource: Resource,
    object: Pinned,
    patch: MergePatch,
    subresource?: string,
  ): Promise<T> {
    const metadata = {
      ...patch.metadata,
      resourceVersion: object.resourceVersion,
    };
    const path = [pathOf(resource, object), subresource]
      .filter(Boolean)
      .join('/');
    const written = await this.#pinned<T>(
      patchRequest(path, type, { ...patch, metadata }),
    );
    this.onSeen(resource, written);
    return written;
  }

  async #pinned<T>(request: ClusterRequest): Promise<T> {
    try {
      return await this.client.request<T>(request);
    } catch (error) {
      throw hasStatus(error, 404, 409) ? new StaleError() : error;
    }
  }
}

function patchRequest(
  path: string,
  type: string,
  body: unknown,
): ClusterRequest {
  return {
    method: 'PATCH',
    path,
    // By default the API server also looks for unknown fields, only to send a warning that is not read.
    query: { fieldManager: FIELD_MANAGER, fieldValidation: 'Ignore' },
    headers: { 'content-type': `application/${type}+json` },
    body,
  };
}
