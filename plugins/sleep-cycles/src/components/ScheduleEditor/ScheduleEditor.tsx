import { useApi } from '@backstage/core-plugin-api';
import { Select, Text } from '@backstage/ui';
import { EntityAvailability } from 'backstage-plugin-sleep-cycles-common';
import { useState } from 'react';
import { sleepCyclesApiRef } from '../../api/SleepCyclesApi';
import { useTranslate } from '../../hooks/useTranslate';
import { Panel } from '../Panel';
import { placesOf } from './placesOf';
import styles from './ScheduleEditor.module.css';
import { ScheduleForm } from './ScheduleForm';

/** Open from the start for an entity whose workloads have no schedule. */
export function ScheduleEditor({
  entityRef,
  availability,
}: {
  entityRef: string;
  availability: EntityAvailability;
}) {
  const t = useTranslate();
  const api = useApi(sleepCyclesApiRef);
  const { clusters, parts } = availability;
  const lacksSchedule =
    clusters.length > 0 &&
    !clusters
      .flatMap(cluster => [cluster, ...(cluster.environments ?? [])])
      .some(({ schedule }) => schedule);
  const [isOpen, setOpen] = useState(lacksSchedule && !parts);
  const [chosen, setChosen] = useState<string>();
  if (!api.previewScheduleEdit) return null;

  const places = placesOf(availability, t);
  const place = places.find(({ label }) => label === chosen) ?? places.at(0);
  const title = t(lacksSchedule ? 'editor.add' : 'editor.tryAnother');
  return (
    <Panel label={title}>
      <details
        open={isOpen}
        onToggle={event => setOpen(event.currentTarget.open)}
      >
        <summary className={styles.summary}>
          <Text as="h2" variant="body-large" weight="bold">
            {title}
          </Text>
        </summary>
        {isOpen && places.length > 1 && (
          <Select
            label={t('editor.where')}
            className={styles.place}
            options={places.map(({ label }) => ({ value: label, label }))}
            value={place?.label}
            onChange={label => setChosen(label as string)}
          />
        )}
        {isOpen && (
          <ScheduleForm
            key={place?.label}
            entityRef={entityRef}
            place={place}
            isWholeCluster={
              places.filter(one => one.cluster === place?.cluster).length === 1
            }
            now={availability.now}
          />
        )}
      </details>
    </Panel>
  );
}
