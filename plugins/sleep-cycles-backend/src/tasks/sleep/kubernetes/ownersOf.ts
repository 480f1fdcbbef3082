import {
  entryOf,
  isOptedInByLabel,
  Namespace,
  outOfScope,
  Policy,
  Workload,
  WorkloadFinder,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { findersOfWorkload, strongestOf } from '../../../intent/entitiesOf';
import { CatalogContext, Ownership } from '../../../intent/types';

interface Owners {
  namespace?: Namespace;
  finders: WorkloadFinder[];
  ownership: Ownership;
}

const known = new WeakMap<Policy, WeakMap<Workload, Owners>>();

/** The entities that match a workload, and those that own it. */
export function ownersOf(
  workload: Workload,
  namespace: Namespace | undefined,
  context: CatalogContext,
): Owners {
  const { config, policy } = context;
  const subject = workload.subject ?? workload;
  const byWorkload = entryOf(known, policy, () => new WeakMap());
  const before = byWorkload.get(workload);
  if (before && before.namespace === namespace) return before;

  // A list that was built by pushing has room for 17, and a copy only for what it holds.
  const finders = findersOfWorkload(subject, namespace, context).slice();
  const ownership = {
    entities: strongestOf(finders, namespace).slice(),
    isOptedInByLabel: isOptedInByLabel(subject, namespace, config),
    outOfScope: outOfScope(
      workload.isExcluded ? { ...subject, isExcluded: true } : subject,
      namespace,
      config,
    ),
  };
  const owners = { namespace, finders, ownership };
  byWorkload.set(workload, owners);
  return owners;
}
