import {
  ClusterConfig,
  ClusterReader,
  KubernetesObject,
  Resource,
  SECRETS,
  Selector,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { omit, pickBy } from 'lodash';
import { Manifest } from '../../helm/ManifestParser';
import { Release, RELEASE_NAME } from '../../helm/Release';
import { Keeps } from '../cleanup/Keeps';
import { TargetSpec } from './ConditionalTtl';

/** Something that configuration or the spec rules out, which no retry will change. */
export class OutOfBoundsError extends Error {
  name = 'OutOfBoundsError';
}

export interface ResolvedTarget {
  spec: TargetSpec;
  resource: Resource;
  objects: KubernetesObject[];
  /** As CEL and the status see it: the object, a list, or null for a named one that is gone. */
  state: object | null;
}

const SAFE_ANNOTATION = /^(sleep-cycles|cleaner\.vtex\.io|meta\.helm\.sh)\//;
const MAX_OBJECTS = 5000;
const MAX_BYTES = 16 * 2 ** 20;

/** A Secret's data never leaves this function, nor do others' annotations, in which tools keep copies of it. */
function sanitize(
  { apiVersion, kind }: Resource,
  raw: KubernetesObject & { type?: string; immutable?: boolean },
): KubernetesObject {
  // Conditions ask who wrote and when. Which fields they wrote takes as much room as the object.
  const managedFields = raw.metadata.managedFields?.map(entry =>
    omit(entry, 'fieldsV1'),
  );
  const metadata = { ...raw.metadata, managedFields };
  if (apiVersion !== SECRETS.apiVersion || kind !== SECRETS.kind)
    return Object.assign({ apiVersion, kind }, raw, { metadata });
  const annotations =
    metadata.annotations &&
    pickBy(metadata.annotations, (_, key) => SAFE_ANNOTATION.test(key));
  return Object.assign(
    { apiVersion, kind, type: raw.type, immutable: raw.immutable },
    { metadata: { ...metadata, annotations } },
  );
}

/** What one ConditionalTTL may touch: namespaced, allowed kinds in its own namespace. Its author may have fewer rights than we do. */
export class TargetResolver {
  #bytesRead = 0;

  constructor(
    readonly reader: ClusterReader,
    readonly namespace: string,
    private readonly config: ClusterConfig,
  ) {}

  keeps(): Promise<Keeps> {
    return Keeps.read(this.reader, this.namespace, this.config);
  }

  async resourceOf({
    apiVersion = '',
    kind = '',
  }: {
    apiVersion?: string;
    kind?: string;
  }): Promise<Resource> {
    const name = `${kind} of ${apiVersion}`.slice(0, 200);
    if (
      !this.config.tasks.conditionalTtl.allowedKinds.has({ apiVersion, kind })
    )
      throw new OutOfBoundsError(
        `${name} is not among tasks.conditionalTtl.allowedKinds`,
      );
    const resource = await this.reader.discover(apiVersion, kind);
    if (!resource) throw new Error(`The cluster does not serve ${name}`);
    if (!resource.isNamespaced)
      throw new OutOfBoundsError(`${name} is not namespaced`);
    return resource;
  }

  async resolve(spec: TargetSpec): Promise<ResolvedTarget> {
    const { name, labelSelector, ...type } = spec.reference ?? {};
    const resource = await this.resourceOf(type);
    const read = (raw: KubernetesObject) => {
      const object = sanitize(resource, raw);
      this.#bytesRead += JSON.stringify(object).length;
      if (this.#bytesRead > MAX_BYTES)
        throw new Error(
          `The targets are larger than the limit of ${MAX_BYTES / 2 ** 20} MB`,
        );
      return object;
    };

    if (name) {
      const raw = await this.reader.find(resource, {
        namespace: this.namespace,
        name,
      });
      const objects = raw ? [read(raw)] : [];
      return { spec, resource, objects, state: objects[0] ?? null };
    }
    const { source } = Selector.fromObject(labelSelector ?? {});
    if (!source)
      throw new OutOfBoundsError(
        `Target ${spec.name} needs a name, or a labelSelector that is not empty`,
      );
    const objects: KubernetesObject[] = [];
    for await (const { items } of this.reader.pages(resource, {
      namespace: this.namespace,
      labelSelector: source,
    })) {
      if (objects.push(...items.map(read)) > MAX_OBJECTS)
        throw new Error(
          `Target ${spec.name} matches more than the limit of ${MAX_OBJECTS} objects`,
        );
    }
    return {
      spec,
      resource,
      objects,
      state: {
        apiVersion: resource.apiVersion,
        kind: `${resource.kind}List`,
        metadata: {},
        items: objects,
      },
    };
  }

  async find<T extends KubernetesObject>(manifest: Manifest) {
    const resource = await this.resourceOf(manifest);
    const live = await this.reader.find<T>(resource, {
      namespace: this.namespace,
      name: manifest.metadata.name,
    });
    return { resource, live };
  }

  /** A release, but only if all that its uninstall would delete or create is allowed. */
  async release(name: string): Promise<Release | undefined> {
    if (!RELEASE_NAME.test(name))
      throw new OutOfBoundsError(
        `"${name.slice(0, 80)}" is not a Helm release name`,
      );
    const release = await Release.find(this.reader, this.namespace, name);
    const hooks = Object.values(release?.hooks ?? {}).flat();
    for (const manifest of [
      ...(release?.objects ?? []),
      ...hooks.map(hook => hook.manifest),
    ])
      await this.#admit(manifest, name);
    return release;
  }

  sink(text: string): URL {
    const url = this.config.tasks.conditionalTtl.allowedSinks.match(text);
    if (!url)
      throw new OutOfBoundsError(
        'Its cloudEventSink is not among tasks.conditionalTtl.allowedSinks',
      );
    return url;
  }

  async #admit(manifest: Manifest, release: string): Promise<void> {
    const { namespace, name, generateName } = manifest.metadata;
    const where = `Helm release ${release} holds ${manifest.kind} ${name || generateName}`;
    if (namespace && namespace !== this.namespace)
      throw new OutOfBoundsError(`${where}, which is in another namespace`);
    await this.resourceOf(manifest).catch((error: Error) => {
      throw Object.assign(error, { message: `${where}: ${error.message}` });
    });
  }
}
