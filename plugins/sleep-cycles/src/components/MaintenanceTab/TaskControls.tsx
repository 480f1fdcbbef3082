import { useApi } from '@backstage/core-plugin-api';
import { Button, Flex } from '@backstage/ui';
import { RiPauseLine, RiPlayLine } from '@remixicon/react';
import {
  ClusterStatus,
  TaskPlan,
  TaskStatus,
} from 'backstage-plugin-sleep-cycles-common';
import { DateTime } from 'luxon';
import { useState } from 'react';
import { sleepCyclesApiRef } from '../../api/SleepCyclesApi';
import { useRequest } from '../../hooks/useRequest';
import { useTranslate } from '../../hooks/useTranslate';
import { ConfirmDialog } from '../ConfirmDialog';
import { RequestError } from '../RequestError';
import { isUnreadable, PlanLists } from './PlanLists';
import { SuspendDialog } from './SuspendDialog';

export interface TaskControlsProps {
  cluster: ClusterStatus;
  task: TaskStatus;
  title: string;
  reload(): Promise<unknown>;
}

export function TaskControls({
  cluster,
  task,
  title,
  reload,
}: TaskControlsProps) {
  const t = useTranslate();
  const api = useApi(sleepCyclesApiRef);
  const request = useRequest();
  const [planToConfirm, setPlanToConfirm] = useState<TaskPlan>();
  const [isSuspending, setSuspending] = useState(false);
  const { name, mayOperate } = cluster;
  const names = { task: title, cluster: name };

  return (
    <>
      <Flex gap="2">
        <Button
          variant="secondary"
          iconStart={<RiPlayLine aria-hidden />}
          isDisabled={!mayOperate || Boolean(task.suspension)}
          isPending={request.isPending && !task.suspension}
          onPress={() =>
            request.send(async () =>
              setPlanToConfirm(
                await api.getPlan(name, task.name, { run: 'requested' }),
              ),
            )
          }
        >
          {t('maintenance.run')}
        </Button>
        {task.suspension ? (
          <Button
            isDisabled={!mayOperate || task.suspension.by === 'configuration'}
            isPending={request.isPending}
            onPress={() =>
              request.send(() => api.resumeTask(name, task.name).then(reload))
            }
          >
            {t('maintenance.resume')}
          </Button>
        ) : (
          <Button
            variant="secondary"
            iconStart={<RiPauseLine aria-hidden />}
            isDisabled={!mayOperate}
            onPress={() => setSuspending(true)}
          >
            {t('controls.suspend')}
          </Button>
        )}
      </Flex>
      <RequestError error={request.error} />

      {planToConfirm && (
        <ConfirmDialog
          title={t('maintenance.runTitle', names)}
          confirmLabel={t('maintenance.run')}
          isDestructive={
            isUnreadable(planToConfirm) ||
            planToConfirm.actions.some(({ dryRun }) => !dryRun)
          }
          width={680}
          onConfirm={() => api.runTask(name, task.name).then(reload)}
          onClose={() => setPlanToConfirm(undefined)}
        >
          <PlanLists
            plan={planToConfirm}
            now={DateTime.fromISO(cluster.now)}
            isExpanded
          />
        </ConfirmDialog>
      )}
      {isSuspending && (
        <SuspendDialog
          cluster={cluster}
          task={task}
          title={title}
          reload={reload}
          onClose={() => setSuspending(false)}
        />
      )}
    </>
  );
}
