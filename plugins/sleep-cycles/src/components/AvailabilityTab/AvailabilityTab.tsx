import { Entity, stringifyEntityRef } from '@backstage/catalog-model';
import { useApi } from '@backstage/core-plugin-api';
import { useEntity } from '@backstage/plugin-catalog-react';
import { Alert } from '@backstage/ui';
import {
  entityReadPermission,
  isGroupingKind,
  PartsQuery,
} from 'backstage-plugin-sleep-cycles-common';
import { useState } from 'react';
import { sleepCyclesApiRef } from '../../api/SleepCyclesApi';
import { useAvailability } from '../../hooks/useAvailability';
import { useTranslate } from '../../hooks/useTranslate';
import { ClusterCard } from '../ClusterCard/ClusterCard';
import { inChosenZone, ZoneChoice } from '../inChosenZone';
import { DeletionsPanel } from '../Deletions/DeletionsPanel';
import { History } from '../History/History';
import { LoadingBoundary } from '../LoadingBoundary';
import { ProblemAlert } from '../ProblemAlert';
import { ScheduleEditor } from '../ScheduleEditor/ScheduleEditor';
import { hasClusterCard, MissingWorkloads } from './MissingWorkloads';
import { SavingsPanel } from '../Savings/SavingsPanel';
import { PARTS_PER_PAGE, PartsPanel } from './PartsPanel';
import { RefusedVersionAlert } from './RefusedVersionAlert';

function Availability({ entity }: { entity: Entity }) {
  const t = useTranslate();
  const api = useApi(sleepCyclesApiRef);
  const entityRef = stringifyEntityRef(entity);
  const [partsQuery, setPartsQuery] = useState<PartsQuery>({});
  const { availability, error, reload } = useAvailability(
    entityRef,
    isGroupingKind(entity.kind)
      ? { ...partsQuery, limit: PARTS_PER_PAGE }
      : undefined,
  );
  const [zoneChoice, setZoneChoice] = useState<ZoneChoice>('viewer');

  return (
    <LoadingBoundary
      data={availability}
      error={error}
      permission={entityReadPermission.name}
      onRetry={reload}
    >
      {loaded => {
        const view = { entityRef, availability: loaded, reload };
        const now = inChosenZone(
          loaded.now,
          loaded.clusters.find(({ schedule }) => schedule) ?? {},
          zoneChoice,
        );
        return (
          <>
            <RefusedVersionAlert entity={entity} />
            {loaded.problems.map(problem => (
              <ProblemAlert
                key={JSON.stringify(problem)}
                problem={problem}
                entityRef={entityRef}
              />
            ))}
            {loaded.unlistedResources && (
              <Alert
                status="warning"
                icon
                title={t('resources.unlisted')}
                description={t('resources.unlistedDetail', {
                  ids: loaded.unlistedResources.join(', '),
                })}
              />
            )}
            {loaded.clusters.filter(hasClusterCard).map(cluster => (
              <ClusterCard
                key={cluster.name}
                view={view}
                cluster={cluster}
                zoneChoice={zoneChoice}
                onZoneChoice={setZoneChoice}
              />
            ))}
            {loaded.parts && (
              <PartsPanel
                parts={loaded.parts}
                now={now}
                query={partsQuery}
                onChange={setPartsQuery}
              />
            )}
            <DeletionsPanel view={view} zone={now.zone} />
            <MissingWorkloads entity={entity} view={view} />
            <SavingsPanel entityRef={entityRef} />
            <ScheduleEditor
              key={entityRef}
              entityRef={entityRef}
              availability={loaded}
            />
            <History
              subject={entityRef}
              load={page => api.getHistory(entityRef, page)}
              now={loaded.now}
              zone={now.zone}
            />
          </>
        );
      }}
    </LoadingBoundary>
  );
}

export function AvailabilityTab() {
  const { entity } = useEntity();
  // Nothing of one entity may stand on the next one's tab.
  return <Availability key={stringifyEntityRef(entity)} entity={entity} />;
}
