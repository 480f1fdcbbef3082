import {
  isOptedInByLabel,
  Namespace,
  outOfScope,
  Workload,
  WorkloadFinder,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { matchesOfWorkload, strongestOf } from '../../../intent/entitiesOf';
import { CatalogContext, Ownership } from '../../../intent/types';

export interface Owners {
  /** Of the copy of the catalog that they were found in. */
  policyId: symbol;
  finders: WorkloadFinder[];
  ownership: Ownership;
}

/** The entities that match a workload, and those that own it. */
export function ownersOf(
  workload: Workload,
  namespace: Namespace | undefined,
  context: CatalogContext,
): Owners {
  const { config, policy } = context;
  const subject = workload.subject ?? workload;
  const matches = matchesOfWorkload(subject, namespace, context);
  // A list that was built by pushing has room for 17, and a copy only for what it holds.
  const finders = matches.finders.slice();
  const ownership = {
    entities: strongestOf(finders, namespace, matches.isByLabels).slice(),
    isOptedInByLabel: isOptedInByLabel(subject, namespace, config),
    outOfScope:
      outOfScope(subject, namespace, config) ??
      // An exclusion also counts on its ScaledObject.
      (workload.subject &&
        outOfScope(
          {
            ...subject,
            isExcluded: workload.isExcluded,
            labels: { ...subject.labels, ...workload.labels },
          },
          namespace,
          config,
        )),
  };
  return { policyId: policy.id, finders, ownership };
}
