import { useApi } from '@backstage/core-plugin-api';
import { Alert, Text } from '@backstage/ui';
import {
  DeletionPreview,
  DueDeletion,
} from 'backstage-plugin-sleep-cycles-common';
import { DateTime } from 'luxon';
import { sleepCyclesApiRef } from '../../api/SleepCyclesApi';
import { formatInstant, formatTarget } from '../../format';
import { Translate, useTranslate } from '../../hooks/useTranslate';
import { ConfirmDialog } from '../ConfirmDialog';
import { EntityView } from '../types';
import { ConditionList } from './ConditionList';

export interface StopKeepingDialogProps {
  view: EntityView;
  deletion: DueDeletion;
  /** Absent with an API that cannot give one. */
  preview?: DeletionPreview;
  now: DateTime;
  onClose(): void;
}

function describeEffect(
  { deletion, now, preview }: StopKeepingDialogProps,
  t: Translate,
): string {
  const target = formatTarget(deletion.target);
  const { suspension } = deletion;
  if (!preview)
    return t(
      suspension ? 'deletions.releaseDetailPaused' : 'deletions.releaseDetail',
      { target },
    );
  const { isDue, dueAt, conditions, problem } = preview;
  if (isDue)
    return t(suspension ? 'deletions.unkept.paused' : 'deletions.unkept.due', {
      target,
    });
  if (!dueAt) return t('deletions.unkept.noTime', { target });
  if (DateTime.fromISO(dueAt) <= now)
    return t(problem ? 'deletions.unkept.held' : 'deletions.unkept.waits', {
      target,
    });
  return t(
    conditions.length ? 'deletions.unkept.laterIf' : 'deletions.unkept.later',
    { target, time: formatInstant(dueAt, now) },
  );
}

export function StopKeepingDialog(props: StopKeepingDialogProps) {
  const { view, deletion, preview, onClose } = props;
  const t = useTranslate();
  const api = useApi(sleepCyclesApiRef);
  return (
    <ConfirmDialog
      title={t('deletions.release')}
      confirmLabel={t('deletions.release')}
      isDestructive
      onConfirm={() =>
        api.endReprieve(view.entityRef, deletion.id).then(view.reload)
      }
      onClose={onClose}
    >
      <Text as="p">{describeEffect(props, t)}</Text>
      {deletion.task === 'conditionalTtl' && (
        <Text as="p">{t('deletions.unkept.covered')}</Text>
      )}
      {deletion.dryRun && <Text as="p">{t('deletions.unkept.dryRun')}</Text>}
      {preview?.problem && (
        <Alert status="warning" icon description={preview.problem} />
      )}
      {Boolean(preview?.conditions.length) && (
        <Text as="p" color="secondary">
          {t('deletions.unkept.evaluated')}
        </Text>
      )}
      <ConditionList conditions={preview?.conditions} />
    </ConfirmDialog>
  );
}
