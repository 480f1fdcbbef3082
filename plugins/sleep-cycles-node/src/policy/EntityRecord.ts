import {
  Entity,
  RELATION_CHILD_OF,
  RELATION_DEPENDS_ON,
  RELATION_OWNED_BY,
  RELATION_PART_OF,
  stringifyEntityRef,
} from '@backstage/catalog-model';
import {
  KUBERNETES_ANNOTATION,
  KUBERNETES_LABEL_SELECTOR_QUERY_ANNOTATION,
} from '@backstage/plugin-kubernetes-common';
import {
  Annotated,
  ANNOTATION_PREFIX,
  ANNOTATIONS,
  ARN_ANNOTATIONS,
  arnsOf,
  findsWorkloads,
  isDiscoverableKind,
  isGroupingKind,
  LIMITS,
} from 'backstage-plugin-sleep-cycles-common';
import { isLabelValue } from '../kubernetes/Selector';

export const ID_ANNOTATION = KUBERNETES_ANNOTATION;
export const SELECTOR_ANNOTATION = KUBERNETES_LABEL_SELECTOR_QUERY_ANNOTATION;
export const NAMESPACE_ANNOTATION = 'backstage.io/kubernetes-namespace';
export const CLUSTER_ANNOTATION = 'backstage.io/kubernetes-cluster';
export const ARGO_APP_ANNOTATION = 'argocd/app-name';

export const ANCESTOR_KINDS = ['system', 'domain', 'group'];
export const RECORD_FIELDS = [
  'kind',
  'metadata.name',
  'metadata.namespace',
  'metadata.annotations',
  'relations',
];

const FINDERS: string[] = [
  ...ARN_ANNOTATIONS,
  ID_ANNOTATION,
  SELECTOR_ANNOTATION,
  NAMESPACE_ANNOTATION,
  CLUSTER_ANNOTATION,
  ARGO_APP_ANNOTATION,
];

/** What matters of an entity. It is stored, so only ever add optional fields. */
export interface EntityRecord extends Annotated {
  owners: string[];
  /** The System or Domain that it is part of. */
  whole?: string;
  parentGroup?: string;
  /** A Group's further parents. Their overrides cover it, but it inherits no annotation from them. */
  otherParents?: string[];
  dependsOn?: string[];
}

export function toRecord(entity: Entity): EntityRecord {
  const related = (type: string) =>
    (entity.relations ?? [])
      .filter(relation => relation.type === type)
      .map(({ targetRef }) => targetRef)
      .sort();
  const dependsOn = related(RELATION_DEPENDS_ON);
  const [parentGroup, ...otherParents] = related(RELATION_CHILD_OF);
  const wholes = related(RELATION_PART_OF);
  const annotations = Object.entries(entity.metadata.annotations ?? {})
    .filter(
      ([key]) => key.startsWith(ANNOTATION_PREFIX) || FINDERS.includes(key),
    )
    // One character past the limit is enough to refuse the value.
    .map(([key, value]) => [
      key,
      String(value).slice(0, LIMITS.annotationLength + 1),
    ]);
  return {
    ref: stringifyEntityRef(entity),
    annotations: Object.fromEntries(annotations),
    owners: related(RELATION_OWNED_BY),
    whole:
      wholes.find(ref => ref.startsWith('system:')) ??
      wholes.find(ref => ref.startsWith('domain:')),
    parentGroup,
    ...(otherParents.length > 0 && { otherParents }),
    dependsOn: dependsOn.length ? dependsOn : undefined,
  };
}

export function parentsOf({
  parentGroup,
  otherParents = [],
}: EntityRecord): string[] {
  return parentGroup ? [parentGroup, ...otherParents] : [];
}

export function isGroupingEntity({ ref }: EntityRecord): boolean {
  return isGroupingKind(ref.split(':')[0]);
}

/** Whether it has a schedule of its own, for any cluster or environment. */
export function hasOwnSchedule({ annotations }: EntityRecord): boolean {
  return Object.keys(annotations).some(key =>
    [ANNOTATIONS.awake, ANNOTATIONS.sleepCron].some(
      name => name === key.split('.', 1)[0],
    ),
  );
}

/** Whether its annotations name workloads or cloud resources, also by an ARN that a catalog provider wrote. */
export function namesSleepers(record: EntityRecord): boolean {
  return findsWorkloads(record) || arnsOf(record).length > 0;
}

/** Whether an annotation or a convention could find workloads for it. */
export function mayHaveWorkloads(record: EntityRecord): boolean {
  return (
    namesSleepers(record) ||
    isDiscoverableKind(record.ref.split(':')[0]) ||
    Boolean(
      record.annotations[NAMESPACE_ANNOTATION] ||
      record.annotations[ARGO_APP_ANNOTATION],
    )
  );
}

/** The catalog ignores the case of names, so the conventions do too. While the id is broken, they find what they did before. */
export function discoveryNameOf({
  ref,
  annotations,
  lastGoodId,
}: EntityRecord & { lastGoodId?: string }): string | undefined {
  const [kind, , name] = ref.split(/[:/]/);
  const id = (lastGoodId ?? annotations[ID_ANNOTATION])?.trim();
  // Beside a selector, the id is not checked, so no problem would keep what the name finds awake.
  if (id && (isLabelValue(id) || annotations[SELECTOR_ANNOTATION]))
    return id.toLowerCase();
  return isDiscoverableKind(kind) ? name : undefined;
}

export { findsWorkloads };
