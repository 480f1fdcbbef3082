import {
  CONDITIONAL_TTLS,
  entryOf,
  groupOf,
  KNATIVE_SERVICES,
  KubernetesObject,
  Resource,
  Selector,
  SelectorIndex,
  SERVICE_LABEL,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, map, uniq } from 'lodash';
import {
  ConditionalTtl,
  MAX_TARGETS,
  releaseOf,
} from '../conditionalTtl/ConditionalTtl';
import { keptUntil } from './scope';

export interface Keep {
  /** What carries the mark, such as `ConditionalTTL pr-42`. */
  by: string;
  until: number;
}

export type Type = Pick<Resource, 'apiVersion' | 'kind'>;
export type Metadata = Pick<
  KubernetesObject['metadata'],
  'name' | 'labels' | 'annotations'
> & { uid?: string };

/** A keep, with the objects that it covers. */
export interface Rule extends Keep {
  release?: string;
  /** It covers an object that has one of these among its `keysOf`. */
  keys: string[];
  /** And one of such a kind that the selector matches. */
  selections: Array<{ kind: string; selector: Selector }>;
}

const KEY = {
  kind: (type: Type) => `kind ${groupOf(type)}/${type.kind.toLowerCase()}`,
  name: (type: Type, name: string) => `name ${name} ${KEY.kind(type)}`,
  uid: (uid?: string) => uid && `uid ${uid}`,
  release: (name?: string) => name && `release ${name}`,
  service: (name?: string) => name && `service ${name}`,
};

const keysOf = (type: Type, { annotations, labels, name, uid }: Metadata) =>
  compact([
    KEY.kind(type),
    KEY.name(type, name),
    KEY.uid(uid),
    KEY.release(annotations?.['meta.helm.sh/release-name']),
    labels?.owner === 'helm' && KEY.release(labels.name),
    KEY.service(labels?.[SERVICE_LABEL]),
  ]);

/** The garbage collector would delete it with its owner. */
const ownerKeysOf = ({ metadata }: KubernetesObject) =>
  map(metadata.ownerReferences, ({ uid }) => KEY.uid(uid));

export function ruleOfTtl(ttl: ConditionalTtl): Rule {
  const { name } = ttl.metadata;
  const release = releaseOf(ttl);
  const keys = compact([
    KEY.name(CONDITIONAL_TTLS, name),
    KEY.release(release),
    ...ownerKeysOf(ttl),
  ]);
  const selections: Rule['selections'] = [];
  const targets = (ttl.spec?.targets ?? []).slice(0, MAX_TARGETS);
  for (const { reference = {} } of targets.filter(target => target.delete)) {
    const type = { apiVersion: '', kind: '', ...reference };
    if (reference.name) {
      keys.push(KEY.name(type, reference.name));
      continue;
    }
    try {
      const selector = Selector.fromObject(reference.labelSelector ?? {});
      if (selector.source !== '')
        selections.push({ kind: KEY.kind(type), selector });
    } catch {
      // Nobody knows what it was meant to select.
      keys.push(KEY.kind(type));
    }
  }
  const by = `ConditionalTTL ${name}`;
  return { by, until: keptUntil(ttl), release, keys, selections };
}

export function ruleOfService(
  service: KubernetesObject,
  { by, until }: Keep,
): Rule {
  const { name } = service.metadata;
  const keys = compact([
    KEY.name(KNATIVE_SERVICES, name),
    KEY.service(name),
    ...ownerKeysOf(service),
  ]);
  return { by, until, keys, selections: [] };
}

/** Finds the rules that cover an object. One namespace may have thousands of both. */
export function indexRules(rules: Rule[]) {
  const byKey = new Map<string, Rule[]>();
  for (const rule of rules)
    for (const key of rule.keys) entryOf(byKey, key, () => []).push(rule);
  const selections = new SelectorIndex(
    rules.flatMap(rule => rule.selections.map(one => ({ ...one, rule }))),
  );
  return (type: Type, metadata: Metadata): Rule[] =>
    rules.length === 0
      ? []
      : uniq([
          ...keysOf(type, metadata).flatMap(key => byKey.get(key) ?? []),
          ...selections
            .match(metadata.labels ?? {})
            .filter(({ kind }) => kind === KEY.kind(type))
            .map(({ rule }) => rule),
        ]);
}
