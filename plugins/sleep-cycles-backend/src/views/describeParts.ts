import {
  ClusterAvailability,
  PartAvailability,
  PartsQuery,
} from 'backstage-plugin-sleep-cycles-common';
import {
  EntityRecord,
  findsWorkloads,
  WorkloadFinder,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { orderBy } from 'lodash';
import { mapYielding } from '../mapYielding';
import { ClusterView } from './ClusterView';
import { describeState } from './describeAvailability';
import { describeHours } from './describeHours';
import { inNaturalOrder } from './describeNamespace';
import { problemsOf } from './problemsOf';
import { countAwake, describeSummary, summarizeOutage } from './summarize';

const LISTED_PARTS = 100;

/** A row for each part that has workloads or says that it should, with the clusters that it has or may have them on. */
export async function describeParts(
  parts: EntityRecord[],
  views: ClusterView[],
): Promise<PartAvailability[]> {
  const described = await mapYielding(parts, part => {
    const here = views.filter(
      ({ cluster, decider }) =>
        decider.intents.index.scopesOf(part.ref).length ||
        // After a restart, nothing is known of what it holds.
        (cluster.outage &&
          cluster.namespaces.values().length === 0 &&
          findsWorkloads(part) &&
          WorkloadFinder.of(part).looksOn(cluster.name)),
    );
    if (here.length === 0 && !findsWorkloads(part)) return [];
    return {
      entityRef: part.ref,
      clusters: here.map(view => ({
        name: view.cluster.name,
        ...describeState(part, view),
      })),
      problem: views.flatMap(view => problemsOf(part, view))[0],
    };
  });
  return described.flat();
}

/** Those that need a person come first. */
export function pageOfParts(
  parts: PartAvailability[],
  { search = '', offset = 0, limit = LISTED_PARTS }: PartsQuery,
) {
  const sought = search.trim().toLowerCase();
  const has = (state: string) => (part: PartAvailability) =>
    part.clusters.some(cluster => cluster.state === state);
  const found = orderBy(
    parts
      .filter(({ entityRef }) => entityRef.includes(sought))
      .sort((a, b) => inNaturalOrder(a.entityRef, b.entityRef)),
    [has('failed'), ({ problem }) => Boolean(problem), has('waking')],
    ['desc', 'desc', 'desc'],
  );
  return { items: found.slice(offset, offset + limit), total: found.length };
}

/** A System, Domain or Group on one cluster. */
export function summarizeParts(
  whole: EntityRecord,
  parts: PartAvailability[],
  view: ClusterView,
): ClusterAvailability[] {
  const { cluster, context, decider } = view;
  const here = parts.flatMap(({ clusters }) =>
    clusters
      .filter(({ name }) => name === cluster.name)
      .map(({ state, cause }) => ({ state, cause })),
  );
  if (here.length === 0) return [];
  const verdict = decider.intents.verdictFor([whole], false);
  return [
    {
      name: cluster.name,
      ...describeSummary(
        cluster.outage ? summarizeOutage(view) : countAwake(here),
        verdict,
      ),
      ...describeHours(verdict.own, [], context.now),
      workloads: [],
      dryRun: context.config.tasks.sleep.dryRun,
    },
  ];
}
