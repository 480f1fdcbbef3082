import { Alert, Badge, Button, Skeleton, Text } from '@backstage/ui';
import {
  HistoryEntry,
  HistoryPage,
  Target,
} from 'backstage-plugin-sleep-cycles-common';
import { DateTime, Zone } from 'luxon';
import { ReactNode, useEffect, useRef } from 'react';
import useSWRInfinite from 'swr/infinite';
import { messageOf } from '../../api/errors';
import {
  formatAction,
  formatActor,
  formatInstant,
  formatMessage,
} from '../../format';
import { useTranslate, Translate } from '../../hooks/useTranslate';
import { taskTitle } from '../taskTitle';
import { Panel } from '../Panel';
import styles from './History.module.css';

export interface HistoryProps {
  title?: string;
  /** Identifies the entity or cluster, as the cache key. */
  subject: string;
  load(page: { limit: number; cursor?: string }): Promise<HistoryPage>;
  /** The backend's clock. The history is reloaded whenever this changes. */
  now: string;
  /** Shows each entry's task in place of its cluster. */
  showsTask?: boolean;
  /** The time zone, if not the viewer's. */
  zone?: Zone;
  filters?: ReactNode;
  /** Whether one of the filters is set. */
  isFiltered?: boolean;
}

const PAGE_SIZE = 10;

const namespaceOf = ({ namespace, target }: HistoryEntry) =>
  namespace ?? target?.namespace;

/** A cloud resource's name is its whole id, of which people know one part. */
function nameOf({ kind, name }: Target): string {
  const [, known] =
    /^arn:.*:nodegroup\/[^/]+\/([^/]+)/.exec(name) ??
    /^(?:arn:|projects\/).*[:/](.+)/.exec(name) ??
    [];
  return known ? `${kind} ${known}` : name;
}

function headline(
  { action, outcome, target, actor = '' }: HistoryEntry,
  t: Translate,
): string {
  const name = target ? nameOf(target) : formatActor(actor);
  if (
    outcome === 'done' &&
    (action === 'sleep' || action === 'wake' || action === 'override')
  )
    return t(`history.${action}`, { name });
  if (action === 'visit')
    return actor ? t('history.visitBy', { name }) : t('history.visit');
  if (action === 'end-override')
    return actor
      ? t('history.endOverride', { name })
      : t('history.overrideGone');
  if (actor && target)
    return t('history.onTargetByActor', {
      action: formatAction(action),
      name,
      actor: formatActor(actor),
    });
  return t(actor ? 'history.byActor' : 'history.other', {
    action: formatAction(action),
    name,
  });
}

export function History({
  title,
  subject,
  load,
  now,
  showsTask,
  zone,
  filters,
  isFiltered,
}: HistoryProps) {
  const t = useTranslate();
  const { data, error, isValidating, size, setSize, mutate } = useSWRInfinite<
    HistoryPage,
    Error
  >(
    (_, previous?: HistoryPage) =>
      previous && !previous.nextCursor
        ? null
        : ['sleep-cycles/history', subject, previous?.nextCursor],
    ([, , cursor]: [string, string, string?]) =>
      load({ limit: PAGE_SIZE, cursor }),
    { revalidateOnMount: false },
  );
  const loadedFor = useRef<string>();
  // A reload asks for every page in turn, and one that began meanwhile would throw it away.
  useEffect(() => {
    if (isValidating || loadedFor.current === `${subject} ${now}`) return;
    loadedFor.current = `${subject} ${now}`;
    void mutate();
  }, [isValidating, mutate, now, subject]);
  const entries = data?.flatMap(page => page.items);
  const localNow = DateTime.fromISO(now, { zone });

  return (
    <Panel label={title ?? t('history.title')} hasHeading>
      {filters}
      {error && (
        <Alert
          status="danger"
          icon
          title={t('page.failed')}
          description={messageOf(error)}
        />
      )}
      {!entries && !error && <Skeleton width="100%" height={48} />}
      {entries?.length === 0 && (
        <Text color="secondary">
          {t(isFiltered ? 'history.noMatch' : 'history.empty')}
        </Text>
      )}
      {Boolean(entries?.length) && (
        <ol className={styles.list}>
          {entries!.map(entry => (
            <li key={entry.id} className={styles.entry}>
              <time dateTime={entry.at} className={styles.quiet}>
                {formatInstant(entry.at, localNow)}
              </time>
              <span className={styles.quiet}>
                {showsTask
                  ? taskTitle(entry.task, t)
                  : (entry.cluster ?? t('override.everyCluster'))}
                {namespaceOf(entry) && ` · ${namespaceOf(entry)}`}
              </span>
              <span>
                {headline(entry, t)}{' '}
                {entry.outcome !== 'done' && (
                  <Badge size="small">
                    {t(
                      entry.outcome === 'failed'
                        ? 'history.failed'
                        : 'history.dryRun',
                    )}
                  </Badge>
                )}
              </span>
              <span className={`${styles.quiet} ${styles.detail}`}>
                {formatMessage(entry.message, localNow)}
              </span>
            </li>
          ))}
        </ol>
      )}
      {data?.at(-1)?.nextCursor && (
        <div>
          <Button variant="secondary" onPress={() => setSize(size + 1)}>
            {t('history.more')}
          </Button>
        </div>
      )}
    </Panel>
  );
}
