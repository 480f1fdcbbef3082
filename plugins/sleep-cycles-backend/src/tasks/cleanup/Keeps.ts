import { createHash } from 'node:crypto';
import {
  ClusterConfig,
  ClusterReader,
  CONDITIONAL_TTLS,
  KNATIVE_SERVICES,
  KubernetesObject,
  toService,
  undefinedIfAbsent,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { maxBy, memoize } from 'lodash';
import { groupByKey } from '../../groupByKey';
import { ConditionalTtl, toCachedTtl } from '../conditionalTtl/ConditionalTtl';
import {
  indexRules,
  Keep,
  Metadata,
  Rule,
  ruleOfService,
  ruleOfTtl,
  Type,
} from './keepRules';
import { isSpared, keptUntil } from './scope';

const isMarked = (object: KubernetesObject) =>
  keptUntil(object) > 0 && !object.metadata.deletionTimestamp;

/**
 * What the keep marks of one namespace protect, besides the objects that carry them.
 * It is computed from those objects alone, and from nothing that a task has stored.
 */
export class Keeps {
  readonly #rules: Rule[];
  /** The keeps that cover an object, also those that have ended. */
  readonly of: (type: Type, metadata: Metadata) => Keep[];

  /** For just before a deletion. A task that is off shows nothing as kept, and its role may be missing. */
  static async read(
    reader: ClusterReader,
    namespace: string,
    { tasks }: ClusterConfig,
  ): Promise<Keeps> {
    const [ttls, services] = await Promise.all([
      tasks.conditionalTtl.enabled
        ? reader
            .list(CONDITIONAL_TTLS, toCachedTtl, { namespace })
            .catch(undefinedIfAbsent)
        : [],
      tasks.idleKnative.enabled
        ? reader
            .list(KNATIVE_SERVICES, toService, { namespace })
            .catch(undefinedIfAbsent)
        : [],
    ]);
    return new Keeps(ttls, services);
  }

  /** For plans, from what the watches hold of a whole cluster. */
  static byNamespace(
    ttls: ConditionalTtl[],
    services: KubernetesObject[],
  ): (namespace: string) => Keeps {
    const namespaceOf = ({ metadata }: KubernetesObject) => metadata.namespace!;
    const ttlsIn = groupByKey(ttls.filter(isMarked), namespaceOf);
    const servicesIn = groupByKey(services, namespaceOf);
    return memoize(
      namespace => new Keeps(ttlsIn.get(namespace), servicesIn.get(namespace)),
    );
  }

  private constructor(
    ttls: ConditionalTtl[] = [],
    services: KubernetesObject[] = [],
  ) {
    const ofTtls = ttls.filter(isMarked).map(ruleOfTtl);
    const ttlsOver = indexRules(ofTtls);
    const ofServices = services.flatMap(service => {
      const own = {
        by: `Service ${service.metadata.name}`,
        until: keptUntil(service),
      };
      const inherited = ttlsOver(KNATIVE_SERVICES, service.metadata);
      return [...(isMarked(service) ? [own] : []), ...inherited].map(keep =>
        ruleOfService(service, keep),
      );
    });
    this.#rules = [...ofTtls, ...ofServices];
    this.of = indexRules(this.#rules);
  }

  ofRelease(name: string, at: number): Keep | undefined {
    return maxBy(
      this.#rules.filter(rule => rule.release === name && rule.until > at),
      'until',
    );
  }

  /** Whether a cleanup must leave it, for its own marks or another object's. */
  spares(type: Type, object: KubernetesObject, at: number): boolean {
    return isSpared(object, at) || this.holds(type, object.metadata, at);
  }

  holds(type: Type, metadata: Metadata, at: number): boolean {
    return this.of(type, metadata).some(({ until }) => until > at);
  }

  /** Differs whenever a keep begins, moves or ends. */
  revisionAt(now: number): string {
    const current = this.#rules.filter(({ until }) => until > now);
    return current.length
      ? createHash('sha256')
          .update(String(current.map(({ by, until }) => [by, until]).sort()))
          .digest('base64url')
          .slice(0, 12)
      : '';
  }
}
