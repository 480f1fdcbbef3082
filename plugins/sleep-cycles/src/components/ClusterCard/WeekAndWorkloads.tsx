import { Text, ToggleButton, ToggleButtonGroup } from '@backstage/ui';
import {
  ClusterAvailability,
  Override,
  ResourceStatus,
  Scope,
  WorkloadStatus,
} from 'backstage-plugin-sleep-cycles-common';
import { DateTime } from 'luxon';
import { useSuggestion } from '../../hooks/useSuggestion';
import { useTranslate } from '../../hooks/useTranslate';
import { ZoneChoice, ZoneProps } from '../inChosenZone';
import { PagedList } from '../PagedList';
import shared from '../shared.module.css';
import { WeekGrid } from '../WeekGrid/WeekGrid';
import styles from './ClusterCard.module.css';
import { ResourceTable } from './ResourceTable';
import { SuggestedHours } from './SuggestedHours';
import { WorkloadTable } from './WorkloadTable';

type Hours = Pick<
  ClusterAvailability,
  'cause' | 'schedule' | 'windows' | 'neededWindows' | 'holidays'
>;

export interface WeekAndWorkloadsProps extends ZoneProps {
  hours: Hours;
  workloads: WorkloadStatus[];
  resources?: ResourceStatus[];
  overrides: Override[];
  now: DateTime;
  /** Set where its activity is measured, so that hours can be suggested. */
  measured?: Scope;
}

export function WeekAndWorkloads({
  hours: { cause, schedule, windows, neededWindows = [], holidays },
  workloads,
  resources,
  overrides,
  now,
  measured,
  zoneChoice,
  onZoneChoice,
}: WeekAndWorkloadsProps) {
  const t = useTranslate();
  const { data: suggestion, error } = useSuggestion(measured);
  const isGroupingEntity = cause.type === 'parts' && !cause.of;
  const hasWeek =
    schedule !== undefined ||
    suggestion?.usedWindows !== undefined ||
    (!isGroupingEntity && overrides.length + neededWindows.length > 0);
  const hasOtherZone = schedule && schedule.timezone !== now.toLocal().zoneName;
  const hasSleepers = workloads.length > 0 || resources !== undefined;
  return (
    <div
      className={hasWeek ? shared.columns : undefined}
      hidden={!hasWeek && !hasSleepers}
    >
      {hasWeek && (
        <div>
          <div className={styles.sectionHeader}>
            <Text as="h3" weight="bold">
              {t(isGroupingEntity ? 'week.inherited' : 'week.title')}
            </Text>
            {hasOtherZone && (
              <ToggleButtonGroup
                aria-label={t('week.zone')}
                className={styles.zones}
                disallowEmptySelection
                selectedKeys={[zoneChoice]}
                onSelectionChange={keys =>
                  onZoneChoice([...keys][0] as ZoneChoice)
                }
              >
                <ToggleButton id="viewer">{t('week.myZone')}</ToggleButton>
                <ToggleButton id="schedule">
                  {t('week.scheduleZone')}
                </ToggleButton>
              </ToggleButtonGroup>
            )}
          </div>
          <WeekGrid
            now={now}
            windows={schedule && windows}
            overrides={overrides.filter(
              ({ state }) => state !== 'asleep' || cause.type !== 'problem',
            )}
            neededWindows={neededWindows}
            usedWindows={suggestion?.usedWindows}
            holidays={holidays?.map(holiday => ({
              ...holiday,
              // Its date is the schedule's. Most of that day may fall on another of the viewer's.
              date: DateTime.fromISO(`${holiday.date}T12:00`, {
                zone: schedule?.timezone,
              })
                .setZone(now.zone)
                .toISODate()!,
            }))}
          />
        </div>
      )}
      {hasSleepers && (
        <div className={shared.stack}>
          {workloads.length > 0 && (
            <div>
              <PagedList
                heading={
                  <div className={styles.sectionHeader}>
                    <Text as="h3" weight="bold">
                      {t('workloads.title')}
                    </Text>
                  </div>
                }
                searchLabel={t('workloads.search')}
                items={[...workloads].sort(
                  (a, b) =>
                    Number(b.state === 'failed') - Number(a.state === 'failed'),
                )}
                textOf={({ name, kind, state }) =>
                  `${name} ${kind} ${t(`state.${state}`)}`
                }
              >
                {page => <WorkloadTable workloads={page} now={now} />}
              </PagedList>
            </div>
          )}
          {resources && <ResourceTable resources={resources} now={now} />}
          {(suggestion || error) && (
            <SuggestedHours suggestion={suggestion} error={error} />
          )}
        </div>
      )}
    </div>
  );
}
