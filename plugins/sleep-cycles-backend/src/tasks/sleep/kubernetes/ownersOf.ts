import {
  isOptedInByLabel,
  Namespace,
  outOfScope,
  Workload,
  WorkloadFinder,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { findersOfWorkload, strongestOf } from '../../../intent/entitiesOf';
import { CatalogContext, Ownership } from '../../../intent/types';

interface Owners {
  /** The last one for which the rest was found to hold. */
  policy: CatalogContext['policy'];
  namespace?: Namespace;
  finders: WorkloadFinder[];
  ownership: Ownership;
}

// A change to one workload or entity leaves the owners of all the other workloads as they were.
const known = new WeakMap<Workload, Owners>();

function stillHold(
  owners: Owners,
  subject: Workload,
  { config, policy }: CatalogContext,
): boolean {
  if (owners.policy === policy) return true;
  const { refs, newFinders } = policy.changeFrom(owners.policy);
  if (owners.finders.some(({ record }) => refs.has(record.ref))) return false;
  return (
    !newFinders ||
    findersOfWorkload(subject, owners.namespace, { config, policy: newFinders })
      .length === 0
  );
}

/** The entities that match a workload, and those that own it. */
export function ownersOf(
  workload: Workload,
  namespace: Namespace | undefined,
  context: CatalogContext,
): Owners {
  const { config, policy } = context;
  const subject = workload.subject ?? workload;
  const before = known.get(workload);
  if (
    before &&
    before.namespace === namespace &&
    stillHold(before, subject, context)
  ) {
    before.policy = policy;
    return before;
  }

  const finders = findersOfWorkload(subject, namespace, context);
  const ownership = {
    entities: strongestOf(finders, namespace),
    isOptedInByLabel: isOptedInByLabel(subject, namespace, config),
    outOfScope: outOfScope(
      workload.isExcluded ? { ...subject, isExcluded: true } : subject,
      namespace,
      config,
    ),
  };
  const owners = { policy, namespace, finders, ownership };
  known.set(workload, owners);
  return owners;
}
