import { Badge, Flex, Text } from '@backstage/ui';
import { DueDeletion } from 'backstage-plugin-sleep-cycles-common';
import { DateTime } from 'luxon';
import { ReactNode } from 'react';
import { formatInstant, formatMessage, formatTarget } from '../../format';
import { useTranslate, Translate } from '../../hooks/useTranslate';
import { PagedList } from '../PagedList';
import { Note, Pill } from '../Pill';
import { ConditionList } from './ConditionList';
import styles from './Deletions.module.css';

export interface DeletionListProps {
  deletions: DueDeletion[];
  now: DateTime;
  showsCluster?: boolean;
  controls?(deletion: DueDeletion): ReactNode;
}

const isKept = ({ keptUntil, reason }: DueDeletion) =>
  keptUntil === 'forever' || reason === 'kept';

function describeDueTime(
  deletion: DueDeletion,
  now: DateTime,
  t: Translate,
): string {
  const { dueAt, suspension, conditions = [] } = deletion;
  if (isKept(deletion)) return t('deletions.kept');
  if (!dueAt) return t('deletions.unknown');
  if (DateTime.fromISO(dueAt) <= now) {
    if (conditions.length) return t('deletions.overdueIf');
    return t(suspension ? 'deletions.overduePaused' : 'deletions.overdue');
  }
  return t(conditions.length ? 'deletions.dueIf' : 'deletions.due', {
    time: formatInstant(dueAt, now),
  });
}

function describeDetails(
  deletion: DueDeletion,
  now: DateTime,
  t: Translate,
): string {
  const {
    message,
    takes = [],
    conditions = [],
    evaluatedAt,
    suspension,
  } = deletion;
  return [
    formatMessage(message, now),
    takes.length > 0 &&
      !isKept(deletion) &&
      t('deletions.takes', {
        targets: takes.map(({ kind, name }) => `${kind} ${name}`).join(', '),
      }),
    evaluatedAt &&
      t('deletions.evaluated', { time: formatInstant(evaluatedAt, now) }),
    suspension && conditions.length > 0 && t('deletions.pausedResults'),
  ]
    .filter(Boolean)
    .join(' ');
}

/** What is going to be deleted, when and why. */
export function DeletionList({
  deletions,
  now,
  showsCluster,
  controls,
}: DeletionListProps) {
  const t = useTranslate();
  return (
    <PagedList
      searchLabel={t('deletions.search')}
      items={deletions}
      keyOf={({ id }) => id}
      textOf={({ target, cluster }) => `${formatTarget(target)} ${cluster}`}
    >
      {page => (
        <ul className={styles.list} aria-label={t('deletions.title')}>
          {page.map(deletion => (
            <li key={deletion.id} className={styles.deletion}>
              <div className={styles.text}>
                <Flex align="center" gap="2">
                  <Text weight="bold">{describeDueTime(deletion, now, t)}</Text>
                  {deletion.suspension && (
                    <Pill tone="warning">{t('deletions.paused')}</Pill>
                  )}
                  {deletion.dryRun && (
                    <Badge size="small">{t('cluster.dryRun')}</Badge>
                  )}
                </Flex>
                <div>
                  {formatTarget(deletion.target)}
                  {showsCluster && ` · ${deletion.cluster}`}
                </div>
                <Text as="div" variant="body-small" color="secondary">
                  {describeDetails(deletion, now, t)}
                </Text>
                {deletion.isStale && <Note>{t('deletions.stale')}</Note>}
              </div>
              {controls?.(deletion)}
              <ConditionList conditions={deletion.conditions} />
            </li>
          ))}
        </ul>
      )}
    </PagedList>
  );
}
