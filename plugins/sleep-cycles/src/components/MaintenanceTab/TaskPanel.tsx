import { useApi } from '@backstage/core-plugin-api';
import { Alert, Badge, Flex, Text } from '@backstage/ui';
import {
  clusterReadPermission,
  TaskPlan,
  TaskStatus,
} from 'backstage-plugin-sleep-cycles-common';
import { DateTime } from 'luxon';
import { sleepCyclesApiRef } from '../../api/SleepCyclesApi';
import { formatActor, formatInstant, formatMessage } from '../../format';
import { usePolled } from '../../hooks/usePolled';
import { useTranslate, Translate } from '../../hooks/useTranslate';
import { ClusterControls } from '../Controls/ClusterControls';
import { DeletionList } from '../Deletions/DeletionList';
import { LoadingBoundary } from '../LoadingBoundary';
import { Panel } from '../Panel';
import { BookedSuspension, describePeriod } from './BookedSuspension';
import { LabelTable } from './LabelTable';
import styles from './Maintenance.module.css';
import { NodeList } from './NodeList';
import { PlanLists } from './PlanLists';
import { TaskControls, TaskControlsProps } from './TaskControls';
import { RecentlyDeleted } from './RecentlyDeleted';
import { RunFailures } from './RunFailures';
import { isCleanupTask, taskTitle } from '../taskTitle';

export type TaskPanelProps = Omit<TaskControlsProps, 'title'>;

// Each plan sends list requests to the cluster, so it is refreshed often only while something is changing.
const BUSY_REFRESH_MS = 3000;
const IDLE_REFRESH_MS = 30_000;
// The plan for stuck pods lists every pod of the cluster.
const COSTLY_REFRESH_MS = 300_000;

function isBusy({ nodes = [], skips }: TaskPlan, now: string): boolean {
  const isNodeChanging = nodes.some(
    ({ state, killAt }) =>
      /draining|deleting|replacing/.test(state) ||
      Math.abs(Date.parse(killAt ?? '') - Date.parse(now)) < IDLE_REFRESH_MS,
  );
  return (
    isNodeChanging || skips.some(({ reason }) => reason === 'operation-running')
  );
}

function describeRuns(
  { lastRun, nextRun }: TaskStatus,
  now: DateTime,
  t: Translate,
): string {
  const last = lastRun
    ? t('maintenance.lastRun', {
        time: formatInstant(lastRun.slot, now),
        outcome: [t(`run.${lastRun.status}`), lastRun.message]
          .filter(Boolean)
          .join(': '),
      })
    : t('maintenance.neverRun');
  return nextRun
    ? `${last} · ${t('maintenance.nextRun', { time: formatInstant(nextRun, now) })}`
    : last;
}

export function TaskPanel(props: TaskPanelProps) {
  const { cluster, task } = props;
  const t = useTranslate();
  const api = useApi(sleepCyclesApiRef);
  const now = DateTime.fromISO(cluster.now);
  const { suspension, lastRun } = task;
  const { data, error, mutate } = usePolled(
    [
      'sleep-cycles/plan',
      cluster.name,
      task.name,
      lastRun,
      suspension,
      task.problem,
      cluster.overrides?.map(({ id }) => id),
    ],
    () => api.getPlan(cluster.name, task.name),
    latest => {
      if (task.name === 'terminatingPods') return COSTLY_REFRESH_MS;
      return latest && isBusy(latest, cluster.now)
        ? BUSY_REFRESH_MS
        : IDLE_REFRESH_MS;
    },
    { keepPreviousData: true, revalidateOnFocus: false },
  );
  const title = taskTitle(task.name, t);

  return (
    <Panel label={title}>
      <div className={styles.header}>
        <div className={styles.title}>
          <Flex align="center" gap="2">
            <Text as="h2" variant="body-large" weight="bold">
              {title}
            </Text>
            {task.dryRun && <Badge size="small">{t('cluster.dryRun')}</Badge>}
          </Flex>
          <Text as="p" color="secondary">
            {formatMessage(describeRuns(task, now, t), now)}
          </Text>
        </div>
        <TaskControls {...props} title={title} />
      </div>
      {suspension && (
        <Alert
          status="warning"
          icon
          title={t('maintenance.suspended', {
            who: formatActor(suspension.by),
          })}
          description={
            suspension.by === 'configuration'
              ? t('maintenance.suspendedInConfig', { task: task.name })
              : describePeriod(suspension, now, t)
          }
        />
      )}
      {task.bookedSuspension && (
        <BookedSuspension {...props} booked={task.bookedSuspension} />
      )}
      {task.name === 'sleep' && (
        <ClusterControls cluster={cluster} reload={props.reload} />
      )}
      {task.problem && (
        <Alert
          status="danger"
          icon
          title={t('maintenance.heldUp')}
          description={formatMessage(task.problem, now)}
        />
      )}
      {task.failures?.length ? (
        <RunFailures failures={task.failures} now={now} />
      ) : null}
      {task.notice && (
        <Alert
          status="info"
          icon
          description={formatMessage(task.notice, now)}
        />
      )}
      <LoadingBoundary
        data={data}
        error={error}
        permission={clusterReadPermission.name}
        isCompact
        onRetry={() => mutate()}
      >
        {plan => (
          <>
            {plan.nodes?.length ? (
              <NodeList
                nodes={plan.nodes}
                allowedWindows={plan.allowedWindows}
                now={now}
              />
            ) : null}
            {plan.labels?.length ? <LabelTable labels={plan.labels} /> : null}
            {plan.deletions?.length ? (
              <DeletionList deletions={plan.deletions} now={now} />
            ) : null}
            {!suspension && <PlanLists plan={plan} now={now} />}
          </>
        )}
      </LoadingBoundary>
      {isCleanupTask(task.name) && (
        <RecentlyDeleted cluster={cluster.name} task={task} now={now} />
      )}
    </Panel>
  );
}
