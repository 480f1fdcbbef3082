import {
  EntityRecord,
  findsWorkloads,
  hasOwnSchedule,
  isGroupingEntity,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { mapYielding } from '../mapYielding';
import { brokenAnnotationsOf } from './brokenAnnotationsOf';
import { ClusterView } from './ClusterView';
import { describeNothingFound } from './describeSearch';
import { ListedRow } from './sleeperRowCollector';

const runsOn = ({ ref }: EntityRecord, { decider }: ClusterView) =>
  decider.intents.index.scopesOf(ref).length > 0;

/** One row for each broken annotation, under the entity that has it. It names a cluster only if it holds on no other. */
async function brokenAnnotationRows(
  views: ClusterView[],
  shown: ClusterView[],
): Promise<ListedRow[]> {
  const rows = new Map<string, ListedRow>();
  for (const view of shown) {
    const entities = view.context.policy.records.filter(
      entity =>
        runsOn(entity, view) || !views.some(other => runsOn(entity, other)),
    );
    for (const problem of await brokenAnnotationsOf(entities, view)) {
      const { entityRef } = problem;
      const message = `${problem.annotation}: ${problem.message}.`;
      const key = `${entityRef} ${message}`;
      const cluster = rows.has(key) ? undefined : view.cluster.name;
      rows.set(key, { list: 'problems', cluster, entityRef, message });
    }
  }
  return [...rows.values()];
}

/** What is wrong in the catalog, as far as it concerns the clusters that are shown. */
export async function catalogProblemRowsOf(
  views: ClusterView[],
  shown: ClusterView[],
): Promise<ListedRow[]> {
  const broken = await brokenAnnotationRows(views, shown);
  const brokenRefs = new Set(broken.map(({ entityRef }) => entityRef));
  // A schedule that reaches no workload looks as if it worked, so it is a problem.
  const scheduled = (views[0]?.context.policy.records ?? []).filter(
    record =>
      hasOwnSchedule(record) &&
      !brokenRefs.has(record.ref) &&
      (findsWorkloads(record) || !isGroupingEntity(record)),
  );
  const inVain = await mapYielding(scheduled, (record): ListedRow[] => {
    const why = describeNothingFound(record, views);
    if (!why) return [];
    const message = `Its schedule has no effect. ${why}`;
    return [{ list: 'problems', entityRef: record.ref, message }];
  });
  return [...broken, ...inVain.flat()];
}
