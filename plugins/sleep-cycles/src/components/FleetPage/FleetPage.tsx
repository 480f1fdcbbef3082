import { useApi } from '@backstage/core-plugin-api';
import { Container, Skeleton } from '@backstage/ui';
import {
  clusterReadPermission,
  FleetQuery,
} from 'backstage-plugin-sleep-cycles-common';
import { useEffect } from 'react';
import useSWR from 'swr';
import { sleepCyclesApiRef } from '../../api/SleepCyclesApi';
import { isChanging } from '../../hooks/useAvailability';
import { usePolled } from '../../hooks/usePolled';
import { LoadingBoundary } from '../LoadingBoundary';
import { offsetWithin } from '../Pager';
import { ClusterHealth } from './ClusterHealth';
import { FleetFilters } from './FleetFilters';
import { FleetLists } from './FleetLists';
import { FleetSavings } from './FleetSavings';
import { PAGE_SIZE, useFleetQuery } from './useFleetQuery';

const IDLE_REFRESH_MS = 30_000;
const BUSY_REFRESH_MS = 2000;

// The choices that each part of an answer depends on.
const SAVINGS = ['owner', 'cluster', 'days', 'measure'] as const;
const COUNTS = [...SAVINGS, 'search'] as const;
const ROWS = [...COUNTS, 'list', 'offset'] as const;

export function FleetPage() {
  const api = useApi(sleepCyclesApiRef);
  const [query, change] = useFleetQuery();
  const fleet = usePolled(
    ['sleep-cycles/fleet', query],
    async () => ({ asked: query, answer: await api.getFleet(query) }),
    latest =>
      latest?.answer.rows.some(({ status }) => status && isChanging(status))
        ? BUSY_REFRESH_MS
        : IDLE_REFRESH_MS,
    { keepPreviousData: true },
  );
  const clusters = useSWR('sleep-cycles/clusters', () => api.getClusters(), {
    refreshInterval: IDLE_REFRESH_MS,
  });
  const reload = () => Promise.all([fleet.mutate(), clusters.mutate()]);

  // After a change of choice, only the parts of the last answer that it does not affect stay on show.
  const answerFor = (choices: ReadonlyArray<keyof FleetQuery>) =>
    choices.every(key => fleet.data?.asked[key] === query[key])
      ? fleet.data?.answer
      : undefined;
  const current = answerFor(ROWS);
  const savings = answerFor(SAVINGS)?.savings;

  const offset = current
    ? offsetWithin(query.offset, PAGE_SIZE, current.counts[query.list])
    : query.offset;
  // A link from before a cluster was renamed has what is now its alias.
  const aliased = clusters.data?.find(
    ({ alias }) => alias && alias === query.cluster,
  );
  useEffect(() => {
    if (aliased) change({ cluster: aliased.name, offset }, { replace: true });
    else if (offset !== query.offset) change({ offset }, { replace: true });
  });

  return (
    <Container>
      <LoadingBoundary
        data={clusters.data}
        error={clusters.error ?? (current && fleet.error)}
        permission={clusterReadPermission.name}
        onRetry={reload}
      >
        {statuses => {
          const chosen = statuses.filter(
            ({ name }) => name === (query.cluster ?? name),
          );
          return (
            <>
              <FleetFilters
                query={query}
                owners={fleet.data?.answer.owners ?? []}
                clusters={statuses.map(({ name }) => name)}
                onChange={change}
              />
              <ClusterHealth clusters={chosen} reload={reload} />
              {savings && (
                <FleetSavings
                  savings={savings}
                  query={query}
                  clusters={chosen.map(({ name }) => name)}
                />
              )}
              {!savings && !fleet.error && (
                <Skeleton width="100%" height={360} />
              )}
              <FleetLists
                query={query}
                counts={answerFor(COUNTS)?.counts}
                fleet={offset === query.offset ? current : undefined}
                error={current ? undefined : fleet.error}
                clusters={chosen}
                reload={reload}
                onChange={change}
              />
            </>
          );
        }}
      </LoadingBoundary>
    </Container>
  );
}
