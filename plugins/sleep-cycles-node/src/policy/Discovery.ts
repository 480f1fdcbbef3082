import { memoize } from 'lodash';
import { Convention } from '../config/taskSchemas';
import { Labels } from '../kubernetes/Selector';
import { SelectorIndex } from '../kubernetes/SelectorIndex';
import { Workload } from '../kubernetes/Workload';
import { ARGO_APP_ANNOTATION, NAMESPACE_ANNOTATION } from './EntityRecord';
import { WorkloadFinder } from './WorkloadFinder';

export type Discoverable = Pick<
  Workload,
  'namespace' | 'labels' | 'podLabels' | 'helmRelease' | 'argoApp'
>;

/** A convention matches where an entity's key is among a workload's. */
interface Rule {
  keyOf(finder: WorkloadFinder): string | undefined;
  keysOf(workload: Discoverable): [string?, string?];
  /** What it looks for, to follow "a workload". */
  describe(key: string): string;
}

/** `pod-labels` matches by selector instead. */
type KeyedConvention = Exclude<Convention, 'pod-labels'>;

export const NAME_LABELS = ['app.kubernetes.io/name', 'app'];

const annotation = ({ record }: WorkloadFinder, key: string) =>
  record.annotations[key]?.trim() || undefined;
const nameLabelOf = (labels: Labels) =>
  (labels[NAME_LABELS[0]] ?? labels[NAME_LABELS[1]])?.toLowerCase();

const RULES: Record<KeyedConvention, Rule> = {
  'name-label': {
    keyOf: ({ discoveryName }) => discoveryName,
    keysOf: ({ labels, podLabels }) => [
      nameLabelOf(labels),
      nameLabelOf(podLabels),
    ],
    describe: name => `whose label ${NAME_LABELS.join(' or ')} is ${name}`,
  },
  'helm-release': {
    keyOf: ({ discoveryName }) => discoveryName,
    keysOf: ({ helmRelease }) => [helmRelease],
    describe: name => `of the Helm release ${name}`,
  },
  'argocd-app': {
    keyOf: finder => annotation(finder, ARGO_APP_ANNOTATION),
    keysOf: ({ argoApp }) => [argoApp],
    describe: name => `of the Argo CD application ${name}`,
  },
  namespace: {
    keyOf: finder =>
      finder.selector ? undefined : annotation(finder, NAMESPACE_ANNOTATION),
    keysOf: ({ namespace }) => [namespace],
    describe: name => `in the namespace ${name}`,
  },
};

/** What a convention looks for on behalf of an entity, to follow "a workload". Nothing, if it does not apply. */
export function describeConvention(
  convention: Convention,
  finder: WorkloadFinder,
): string | undefined {
  if (convention === 'pod-labels')
    return (
      finder.selector && `whose pod template matches ${finder.selector.source}`
    );
  const key = RULES[convention].keyOf(finder);
  return key && RULES[convention].describe(key);
}

/** Finds entities' workloads by the conventions of `tasks.sleep.discovery`. */
export class Discovery {
  constructor(
    private readonly finders: () => WorkloadFinder[],
    private readonly selectors = new SelectorIndex(finders()),
  ) {}

  /** The entities that one convention matches, wherever they look. */
  match(convention: Convention, workload: Discoverable): WorkloadFinder[] {
    if (convention === 'pod-labels')
      return this.selectors.match(workload.podLabels);
    const byKey = this.#index(convention);
    const [key, other] = RULES[convention].keysOf(workload);
    const found = byKey.get(key) ?? [];
    return other !== key && byKey.has(other)
      ? found.concat(byKey.get(other)!)
      : found;
  }

  readonly #index = memoize((convention: KeyedConvention) => {
    const byKey = new Map<string | undefined, WorkloadFinder[]>();
    for (const finder of this.finders()) {
      const key = RULES[convention].keyOf(finder);
      if (key && !byKey.get(key)?.push(finder)) byKey.set(key, [finder]);
    }
    return byKey;
  });
}
