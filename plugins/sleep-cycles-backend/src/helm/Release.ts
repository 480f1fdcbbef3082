import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import {
  ClusterReader,
  HOUR,
  KubernetesObject,
  SECRETS,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { maxBy, sortBy } from 'lodash';
import { Manifest, ManifestParser } from './ManifestParser';
import { uninstallRank } from './uninstallOrder';

export interface Hook {
  manifest: Manifest;
  deletePolicies: string[];
}

interface StoredRelease {
  info: { status: string; deleted?: string; description?: string };
  manifest?: string;
  hooks?: Array<{
    name: string;
    manifest: string;
    events?: string[];
    weight?: number;
    delete_policies?: string[];
  }>;
}

type ReleaseSecret = KubernetesObject & { data: { release: string } };

export const RELEASE_NAME = /^[a-z0-9]([a-z0-9.-]{0,51}[a-z0-9])?$/;
const SECRET_TYPE = 'helm.sh/release.v1';
const MAX_BYTES = 16 * 2 ** 20;
const PARSE_BUDGET = 8 * 2 ** 20;
const MAX_HOOKS = 200;
// A Helm that is killed leaves its revision pending for good.
const LONGEST_DEPLOY = HOUR;
const PAST_HOOKS = 'Deletion in progress, by Sleep Cycles';

/** The latest revision of a Helm 3 or 4 release. Its values may be secret, so no error quotes it. */
export class Release {
  /** What an uninstall deletes, in Helm's order. */
  readonly objects: Manifest[];
  readonly hooks: Record<'pre-delete' | 'post-delete', Hook[]>;

  /** The Secrets of every revision, as metadata. */
  static revisions(
    reader: ClusterReader,
    namespace: string,
    name: string,
  ): Promise<KubernetesObject[]> {
    if (!RELEASE_NAME.test(name))
      throw new Error(`"${name.slice(0, 80)}" is not a Helm release name`);
    const selectors = {
      labelSelector: `owner=helm,name=${name}`,
      fieldSelector: `type=${SECRET_TYPE}`,
    };
    return reader.list(SECRETS, secret => secret, {
      namespace,
      ...selectors,
      isMetadataOnly: true,
    });
  }

  static isRevision(
    { type, metadata }: KubernetesObject & { type?: string },
    name: string,
  ): boolean {
    return type === SECRET_TYPE && metadata.labels?.name === name;
  }

  static async find(
    reader: ClusterReader,
    namespace: string,
    name: string,
  ): Promise<Release | undefined> {
    const latest = maxBy(
      await Release.revisions(reader, namespace, name),
      ({ metadata }) => Number(metadata.labels?.version) || 0,
    );
    const secret =
      latest && (await reader.find<ReleaseSecret>(SECRETS, latest.metadata));
    if (!secret) return undefined;
    try {
      const packed = Buffer.from(
        Buffer.from(secret.data.release, 'base64').toString(),
        'base64',
      );
      const json =
        packed[0] === 0x1f
          ? await promisify(gunzip)(packed, { maxOutputLength: MAX_BYTES })
          : packed;
      return new Release(
        name,
        { metadata: secret.metadata },
        JSON.parse(json.toString()),
      );
    } catch {
      throw new Error(
        `The Secret ${secret.metadata.name} does not hold a readable Helm release within the size limits`,
      );
    }
  }

  private constructor(
    readonly name: string,
    readonly secret: KubernetesObject,
    private readonly stored: StoredRelease,
  ) {
    const parser = new ManifestParser(PARSE_BUDGET);
    const isUninstalled = this.status === 'uninstalled';
    const deletable = parser.deletable(isUninstalled ? '' : stored.manifest);
    const hooksFor = (event: string) =>
      sortBy(
        (isUninstalled ? [] : (stored.hooks ?? [])).filter(({ events }) =>
          events?.includes(event),
        ),
        [hook => hook.weight ?? 0, 'name'],
      ).flatMap(hook =>
        parser.all(hook.manifest).map(manifest => ({
          manifest,
          deletePolicies: hook.delete_policies?.length
            ? hook.delete_policies
            : ['before-hook-creation'],
        })),
      );
    if ((stored.hooks?.length ?? 0) > MAX_HOOKS) throw new RangeError();
    this.objects = sortBy(deletable, [
      ({ kind }) => uninstallRank(kind),
      'kind',
    ]);
    this.hooks = {
      'pre-delete': hooksFor('pre-delete'),
      'post-delete': hooksFor('post-delete'),
    };
  }

  get status(): string {
    return this.stored.info.status;
  }

  /** Whether Helm may still be creating its objects. */
  isBeingDeployed(now: number): boolean {
    const age = now - Date.parse(this.secret.metadata.creationTimestamp);
    return this.status.startsWith('pending-') && age < LONGEST_DEPLOY;
  }

  /** The status does not tell, since Helm sets `uninstalling` before those hooks and leaves it if one fails. */
  get hasPassedPreDeleteHooks(): boolean {
    const { status, description } = this.stored.info;
    return (
      status === 'uninstalled' ||
      (status === 'uninstalling' && description === PAST_HOOKS)
    );
  }

  /** Whether a live object still belongs to this release, and is not another with the same name. */
  owns({
    metadata: { namespace, labels = {}, annotations = {} },
  }: KubernetesObject): boolean {
    return (
      labels['app.kubernetes.io/managed-by'] === 'Helm' &&
      annotations['meta.helm.sh/release-name'] === this.name &&
      annotations['meta.helm.sh/release-namespace'] === namespace
    );
  }

  /** The merge patch that marks its Secret as uninstalling, and as past its pre-delete hooks. */
  async uninstallingPatch(deleted: string) {
    const status = 'uninstalling';
    const packed = await promisify(gzip)(
      JSON.stringify({
        ...this.stored,
        info: { ...this.stored.info, status, deleted, description: PAST_HOOKS },
      }),
    );
    return {
      metadata: { labels: { status } },
      data: {
        release: Buffer.from(packed.toString('base64')).toString('base64'),
      },
    };
  }
}
