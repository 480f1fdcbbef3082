import { useApi } from '@backstage/core-plugin-api';
import { Flex } from '@backstage/ui';
import {
  ClusterStatus,
  HistoryEntry,
} from 'backstage-plugin-sleep-cycles-common';
import { useState } from 'react';
import { sleepCyclesApiRef } from '../../api/SleepCyclesApi';
import { useTranslate } from '../../hooks/useTranslate';
import { FilterSelect } from '../FilterSelect';
import { History } from '../History/History';
import { taskTitle } from '../taskTitle';
import styles from './Maintenance.module.css';

const OUTCOMES = ['done', 'failed', 'dry-run'] as const;

export function ClusterHistory({ cluster }: { cluster: ClusterStatus }) {
  const t = useTranslate();
  const api = useApi(sleepCyclesApiRef);
  const [task, setTask] = useState<string>();
  const [outcome, setOutcome] = useState<HistoryEntry['outcome']>();
  return (
    <History
      subject={`cluster/${cluster.name} ${task} ${outcome}`}
      load={page =>
        api.getClusterHistory(cluster.name, { ...page, task, outcome })
      }
      now={cluster.now}
      showsTask
      isFiltered={Boolean(task ?? outcome)}
      filters={
        <Flex gap="3" className={styles.filters}>
          <FilterSelect
            label={t('maintenance.task')}
            choices={cluster.tasks.map(({ name }) => name)}
            labelOf={name => taskTitle(name, t)}
            value={task}
            onChange={setTask}
          />
          <FilterSelect<HistoryEntry['outcome']>
            label={t('maintenance.outcome')}
            choices={OUTCOMES}
            labelOf={choice => t(`maintenance.outcomes.${choice}`)}
            value={outcome}
            onChange={setOutcome}
          />
        </Flex>
      }
    />
  );
}
