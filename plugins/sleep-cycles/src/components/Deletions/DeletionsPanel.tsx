import { useApi } from '@backstage/core-plugin-api';
import { Alert, Button, Flex, Text } from '@backstage/ui';
import {
  DeletionPreview,
  DueDeletion,
  ReprieveRequest,
} from 'backstage-plugin-sleep-cycles-common';
import { DateTime, Zone } from 'luxon';
import { useState } from 'react';
import { sleepCyclesApiRef } from '../../api/SleepCyclesApi';
import { formatActor } from '../../format';
import { useRequest } from '../../hooks/useRequest';
import { useTranslate } from '../../hooks/useTranslate';
import { whomToAsk } from '../Controls/whomToAsk';
import { Panel } from '../Panel';
import { RequestError } from '../RequestError';
import { taskTitle } from '../taskTitle';
import { EntityView } from '../types';
import { DeletionList } from './DeletionList';
import { StopKeepingDialog } from './StopKeepingDialog';

function PostponeControls({
  view,
  deletion,
  now,
}: {
  view: EntityView;
  deletion: DueDeletion;
  now: DateTime;
}) {
  const t = useTranslate();
  const api = useApi(sleepCyclesApiRef);
  const request = useRequest();
  const [confirming, setConfirming] = useState<{ preview?: DeletionPreview }>();
  const isDisabled = !view.availability.viewer.mayControl || request.isPending;
  const button = (label: string, body: ReprieveRequest) => (
    <Button
      variant="secondary"
      isDisabled={isDisabled}
      onPress={() =>
        request.send(() =>
          api.reprieve(view.entityRef, deletion.id, body).then(view.reload),
        )
      }
    >
      {label}
    </Button>
  );

  return (
    <>
      <Flex gap="2" style={{ flexWrap: 'wrap' }}>
        {deletion.keptUntil !== 'forever' && (
          <>
            {button(t('deletions.day'), { for: '1d' })}
            {button(t('deletions.week'), { for: '7d' })}
            {button(t('deletions.keep'), { forever: true })}
          </>
        )}
        {deletion.keptUntil && (
          <Button
            variant="secondary"
            isDisabled={!view.availability.viewer.mayControl}
            isPending={request.isPending}
            onPress={() =>
              request.send(async () =>
                setConfirming({
                  preview: await api.previewDeletion?.(
                    view.entityRef,
                    deletion.id,
                  ),
                }),
              )
            }
          >
            {t('deletions.release')}
          </Button>
        )}
      </Flex>
      <RequestError error={request.error} />
      {confirming && (
        <StopKeepingDialog
          view={view}
          deletion={deletion}
          preview={confirming.preview}
          now={now}
          onClose={() => setConfirming(undefined)}
        />
      )}
    </>
  );
}

/** One alert for each suspended task that has a deletion in the list. */
function PausedAlerts({ deletions }: { deletions: DueDeletion[] }) {
  const t = useTranslate();
  const showsTask = new Map(
    deletions.map(deletion => [
      `${deletion.cluster}/${deletion.task}`,
      deletion,
    ]),
  );
  return (
    <>
      {[...showsTask].map(
        ([key, { cluster, task, suspension }]) =>
          suspension && (
            <Alert
              key={key}
              status="warning"
              icon
              title={t('deletions.pausedTitle', {
                cluster,
                task: taskTitle(task, t),
              })}
              description={t('deletions.pausedDetail', {
                who: formatActor(suspension.by),
              })}
            />
          ),
      )}
    </>
  );
}

/** An entity's planned deletions, which an owner can postpone. */
export function DeletionsPanel({
  view,
  zone,
}: {
  view: EntityView;
  /** The time zone, if not the viewer's. */
  zone?: Zone;
}) {
  const t = useTranslate();
  const { deletions, viewer } = view.availability;
  const now = DateTime.fromISO(view.availability.now, { zone });
  if (deletions.length === 0) return null;
  return (
    <Panel label={t('deletions.title')} hasHeading>
      <PausedAlerts deletions={deletions} />
      <DeletionList
        deletions={deletions}
        now={now}
        showsCluster
        controls={deletion => (
          <PostponeControls view={view} deletion={deletion} now={now} />
        )}
      />
      {!viewer.mayControl && (
        <Text as="p" variant="body-small" color="secondary">
          {t('deletions.mayNotKeep', { whom: whomToAsk(viewer, t) })}
        </Text>
      )}
    </Panel>
  );
}
