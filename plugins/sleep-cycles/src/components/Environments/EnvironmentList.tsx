import { useApi } from '@backstage/core-plugin-api';
import { Text } from '@backstage/ui';
import {
  ClusterAvailability,
  EnvironmentAvailability,
  Override,
} from 'backstage-plugin-sleep-cycles-common';
import { sleepCyclesApiRef } from '../../api/SleepCyclesApi';
import { useTranslate } from '../../hooks/useTranslate';
import { WeekAndWorkloads } from '../ClusterCard/WeekAndWorkloads';
import { inChosenZone, ZoneProps } from '../inChosenZone';
import { Controls } from '../Controls/Controls';
import { isBooking } from '../Controls/describeOverride';
import { OverrideList } from '../Controls/OverrideList';
import { History } from '../History/History';
import { PagedList } from '../PagedList';
import { SavingsPanel } from '../Savings/SavingsPanel';
import { accessOf, EntityView } from '../types';
import { EnvironmentRow } from './EnvironmentRow';
import styles from './Environments.module.css';

export interface EnvironmentListProps extends ZoneProps {
  view: EntityView;
  cluster: ClusterAvailability;
  /** Those of the cluster, with the bookings. */
  overrides: Override[];
}

const PAGE_SIZE = 10;
const inNaturalOrder = new Intl.Collator('en', { numeric: true }).compare;

function EntityEnvironment({
  environment,
  view,
  cluster,
  overrides,
  ...zone
}: EnvironmentListProps & { environment: EnvironmentAvailability }) {
  const t = useTranslate();
  const api = useApi(sleepCyclesApiRef);
  const { entityRef, availability } = view;
  const { namespace, name, isManaged } = environment;
  const now = inChosenZone(availability.now, environment, zone.zoneChoice);
  const controls = {
    scope: { entityRef, cluster: cluster.name, namespace },
    access: accessOf(view),
    overrides: overrides.filter(
      override => isManaged && (override.namespace ?? namespace) === namespace,
    ),
    now,
  };
  return (
    <EnvironmentRow
      scope={controls.scope}
      status={environment}
      labels={[name === namespace ? undefined : name]}
      booking={controls.overrides.find(override => isBooking(override, now))}
      access={isManaged ? controls.access : undefined}
      now={now}
    >
      {isManaged && (
        <Controls {...controls} status={environment} hasWakeElsewhere />
      )}
      <OverrideList {...controls} cause={environment.cause} />
      <WeekAndWorkloads
        hours={environment}
        workloads={cluster.workloads.filter(
          workload => workload.namespace === namespace,
        )}
        overrides={controls.overrides}
        measured={
          cluster.hasActivity && isManaged && !availability.parts
            ? controls.scope
            : undefined
        }
        now={now}
        {...zone}
      />
      <SavingsPanel {...controls.scope} />
      <History
        title={t('history.titleIn', { namespace })}
        subject={`${entityRef} ${cluster.name} ${namespace}`}
        load={page =>
          api.getHistory(entityRef, {
            ...page,
            namespace,
            cluster: cluster.name,
          })
        }
        now={availability.now}
        zone={now.zone}
      />
    </EnvironmentRow>
  );
}

/** An entity's namespaces on one cluster. The order does not depend on their states, so that no row moves under the pointer. */
export function EnvironmentList(props: EnvironmentListProps) {
  const t = useTranslate();
  const { name: cluster, environments = [] } = props.cluster;

  const counts = new Map<string | undefined, number>();
  for (const { name } of environments)
    counts.set(name, (counts.get(name) ?? 0) + 1);
  // They come last, or a lone qa would be lost behind pages of previews.
  const isOneOfMany = ({ name }: EnvironmentAvailability) =>
    counts.get(name)! > PAGE_SIZE;
  const sorted = [...environments].sort(
    (a, b) =>
      Number(isOneOfMany(a)) - Number(isOneOfMany(b)) ||
      inNaturalOrder(a.namespace, b.namespace),
  );

  return (
    <PagedList
      heading={
        <Text as="h3" weight="bold">
          {t('environments.title')}
        </Text>
      }
      searchLabel={t('environments.search', { cluster })}
      searchHint={t('environments.searchHint')}
      noMatch={t('environments.noMatch')}
      items={sorted}
      keyOf={({ namespace }) => namespace}
      textOf={({ namespace, name, state, urls }) =>
        [namespace, name, t(`state.${state}`), ...urls].join(' ')
      }
      pageSize={PAGE_SIZE}
    >
      {page => (
        <ul className={styles.list} aria-label={t('environments.title')}>
          {page.map(environment => (
            <EntityEnvironment
              key={environment.namespace}
              environment={environment}
              {...props}
            />
          ))}
        </ul>
      )}
    </PagedList>
  );
}
