import { Badge, Flex, Text } from '@backstage/ui';
import {
  RiErrorWarningLine,
  RiLoader4Line,
  RiMoonLine,
  RiQuestionLine,
  RiSunLine,
} from '@remixicon/react';
import { ClusterAvailability } from 'backstage-plugin-sleep-cycles-common';
import { formatMessage } from '../../format';
import { useTranslate } from '../../hooks/useTranslate';
import { Controls } from '../Controls/Controls';
import { OverrideList } from '../Controls/OverrideList';
import { EnvironmentList } from '../Environments/EnvironmentList';
import { UrlList } from '../Environments/UrlList';
import { Panel } from '../Panel';
import { Note, Pill, STATE_TONES } from '../Pill';
import { accessOf, EntityView } from '../types';
import styles from './ClusterCard.module.css';
import { ResourceTable } from './ResourceTable';
import { stateSentence } from './stateSentence';
import { WeekAndWorkloads } from './WeekAndWorkloads';
import { inChosenZone, ZoneProps } from '../inChosenZone';

export interface ClusterCardProps extends ZoneProps {
  view: EntityView;
  cluster: ClusterAvailability;
}

const ICONS = {
  awake: RiSunLine,
  waking: RiLoader4Line,
  asleep: RiMoonLine,
  sleeping: RiLoader4Line,
  failed: RiErrorWarningLine,
  unknown: RiQuestionLine,
};

export function ClusterCard({ view, cluster, ...zone }: ClusterCardProps) {
  const t = useTranslate();
  const { entityRef, availability } = view;
  const { name, state, environments = [], resources, workloads } = cluster;
  const progress = [...(resources ?? []), ...workloads].find(
    sleeper => sleeper.progress,
  )?.progress;
  const now = inChosenZone(availability.now, cluster, zone.zoneChoice);
  const managed = environments.filter(({ isManaged }) => isManaged);
  const hasRows = managed.length > 1;
  const only = hasRows || availability.parts ? undefined : managed[0];
  // The environments may keep different hours.
  const windows = hasRows
    ? managed.flatMap(one => one.windows)
    : cluster.windows;
  const overrides = [
    ...availability.overrides,
    ...(availability.bookings ?? []),
  ].filter(override => (override.cluster ?? name) === name);
  const controls = {
    scope: { entityRef, cluster: name },
    access: accessOf(view),
    overrides: overrides.filter(({ namespace }) => !(hasRows && namespace)),
    now,
  };
  const Icon = ICONS[state];

  return (
    <Panel label={name}>
      <div className={styles.header}>
        <div className={styles.summary}>
          <Pill isIcon tone={STATE_TONES[state]}>
            <Icon
              aria-hidden
              size={24}
              className={Icon === RiLoader4Line ? styles.turning : undefined}
            />
          </Pill>
          <div>
            <Flex align="center" gap="2">
              <Text as="h2" variant="body-medium" color="secondary">
                {name}
              </Text>
              {cluster.dryRun && (
                <Badge size="small">{t('cluster.dryRun')}</Badge>
              )}
            </Flex>
            <p role="status" className={styles.sentence}>
              {stateSentence(cluster, entityRef, now, t)}
            </p>
            {progress && <Text as="p">{progress}</Text>}
            {!hasRows && (
              <UrlList urls={environments.flatMap(({ urls }) => urls)} />
            )}
          </div>
        </div>
        <Controls
          {...controls}
          status={{ ...cluster, windows }}
          environments={hasRows ? managed.length : undefined}
        />
      </div>
      {cluster.warning && <Note>{formatMessage(cluster.warning, now)}</Note>}
      <OverrideList
        {...controls}
        onlyNamespace={resources ? undefined : only?.namespace}
        cause={cluster.cause}
      />
      {hasRows ? (
        <>
          <EnvironmentList
            view={view}
            cluster={cluster}
            overrides={overrides}
            {...zone}
          />
          {resources && <ResourceTable resources={resources} now={now} />}
        </>
      ) : (
        <WeekAndWorkloads
          hours={cluster}
          workloads={workloads}
          resources={resources}
          // A System's grid is for all its namespaces, so it leaves out what holds in only one.
          overrides={overrides.filter(
            ({ namespace }) =>
              !namespace ||
              environments.some(one => one.namespace === namespace),
          )}
          now={now}
          measured={cluster.hasActivity && only ? controls.scope : undefined}
          {...zone}
        />
      )}
    </Panel>
  );
}
