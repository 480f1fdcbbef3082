import { useApi } from '@backstage/core-plugin-api';
import { Text } from '@backstage/ui';
import { EntitySavings } from 'backstage-plugin-sleep-cycles-common';
import useSWR from 'swr';
import { sleepCyclesApiRef } from '../../api/SleepCyclesApi';
import { useTranslate } from '../../hooks/useTranslate';
import { Panel } from '../Panel';
import shared from '../shared.module.css';
import { SavedFigure } from './SavedFigure';

/** Hidden until something has been saved. */
export function SavedFigures({
  data,
  namespace,
}: {
  data?: EntitySavings;
  namespace?: string;
}) {
  const t = useTranslate();
  if (
    !data?.some(
      ({ cpuHours, memoryGibHours, dryRun, stopped }) =>
        dryRun || stopped || cpuHours + memoryGibHours > 0,
    )
  )
    return null;
  return (
    <Panel
      label={
        namespace ? t('savings.titleIn', { namespace }) : t('savings.title')
      }
      hasHeading
    >
      <div className={shared.figures}>
        {data.map(savings => (
          <SavedFigure
            key={savings.days}
            days={savings.days}
            savings={savings}
          />
        ))}
      </div>
      <Text as="p" variant="body-small" color="secondary">
        {t('savings.caveat')}
      </Text>
    </Panel>
  );
}

export function SavingsPanel({
  entityRef,
  cluster,
  namespace,
}: {
  entityRef: string;
  cluster?: string;
  namespace?: string;
}) {
  const api = useApi(sleepCyclesApiRef);
  const { data } = useSWR(
    ['sleep-cycles/savings', entityRef, cluster, namespace],
    () => api.getSavings(entityRef, namespace, cluster),
    { refreshInterval: 60_000 },
  );
  return <SavedFigures data={data} namespace={namespace} />;
}
