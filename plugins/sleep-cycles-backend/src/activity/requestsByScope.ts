import {
  ActivitySeries,
  ActivitySubject,
} from 'backstage-plugin-sleep-cycles-node';
import { uniqBy } from 'lodash';
import { mapYielding } from '../mapYielding';
import { ClusterView } from '../views/ClusterView';
import { UseScope, useScopesOf, workloadsOf } from '../views/workloadsOf';

export interface ScopeRequests extends UseScope {
  /** By the time of each point that was measured. */
  requests: Map<number, number>;
}

/** Otherwise the Service `api` would get the requests to `api-admin`, as if to a port `admin-80`. */
function likeliestOf(subjects: ActivitySubject[], { cluster }: ClusterView) {
  const withPort = subjects.filter(
    ({ namespace, service: name = '', port }) =>
      port &&
      cluster.routes.services.get({ namespace, name })?.ports.includes(port),
  );
  return withPort.length ? withPort : subjects;
}

/** Sums a source's series up for the scopes that their subjects lead to. */
export async function requestsByScope(
  series: ActivitySeries[],
  view: ClusterView,
): Promise<Map<string, ScopeRequests>> {
  const found = new Map<string, ScopeRequests>();
  await mapYielding(series, ({ subjects, points }) => {
    const scopes = likeliestOf(subjects, view)
      .flatMap(subject => workloadsOf(subject, view))
      .flatMap(sleeper => useScopesOf(sleeper, view));
    for (const scope of uniqBy(scopes, 'key')) {
      if (!found.has(scope.key))
        found.set(scope.key, { ...scope, requests: new Map() });
      const { requests } = found.get(scope.key)!;
      for (const point of points)
        requests.set(point.at, (requests.get(point.at) ?? 0) + point.requests);
    }
  });
  return found;
}
