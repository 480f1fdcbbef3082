import { SearchField, Text } from '@backstage/ui';
import {
  EntityAvailability,
  PartAvailability,
  PartsQuery,
} from 'backstage-plugin-sleep-cycles-common';
import { DateTime } from 'luxon';
import { useEffect, useState } from 'react';
import useDebounce from 'react-use/esm/useDebounce';
import { formatMessage } from '../../format';
import { useTranslate } from '../../hooks/useTranslate';
import { stateSentence } from '../ClusterCard/stateSentence';
import { EntityLink } from '../EntityLink';
import { offsetWithin, Pager } from '../Pager';
import { Panel } from '../Panel';
import { Note, Pill, STATE_TONES } from '../Pill';
import shared from '../shared.module.css';

export const PARTS_PER_PAGE = 15;
const MOST_COLUMNS = 3;
const TYPING_PAUSE_MS = 300;

function PartState({
  entityRef,
  status: { name, waitsFor, ...status },
  now,
}: {
  entityRef: string;
  status: PartAvailability['clusters'][number];
  now: DateTime;
}) {
  const t = useTranslate();
  const { cause, state } = status;
  const isPartlyAwake =
    state === 'asleep' && cause.type === 'parts' && cause.awake > 0;
  return (
    <>
      <Pill
        tone={
          cause.type === 'problem' && state === 'awake'
            ? 'warning'
            : STATE_TONES[state]
        }
      >
        {t('parts.state', {
          cluster: name,
          state: t(isPartlyAwake ? 'parts.partlyAwake' : `state.${state}`),
        })}
      </Pill>
      <Text as="div" variant="body-small" color="secondary">
        {stateSentence(status, entityRef, now, t)}
      </Text>
      {waitsFor && (
        <Text as="div" variant="body-small">
          {formatMessage(waitsFor, now)}
        </Text>
      )}
    </>
  );
}

/** The clusters that each row has a cell for, so that the rows line up. Many would wrap in any case, and leave gaps. */
function columnsOf(part: PartAvailability, page: PartAvailability[]): string[] {
  const namesIn = (parts: PartAvailability[]) =>
    [
      ...new Set(parts.flatMap(one => one.clusters.map(({ name }) => name))),
    ].sort();
  const all = namesIn(page);
  return all.length <= MOST_COLUMNS ? all : namesIn([part]);
}

function PartRow({
  part: { entityRef, clusters, problem },
  columns,
  now,
}: {
  part: PartAvailability;
  columns: string[];
  now: DateTime;
}) {
  const t = useTranslate();
  return (
    <li>
      <div>
        <EntityLink entityRef={entityRef} />
        {problem && (
          <Note tone="negative">
            {`${t('problem.title', { annotation: problem.annotation })}: ${problem.message}`}
          </Note>
        )}
      </div>
      {clusters.length === 0 && (
        <Text color="secondary">{t('empty.noWorkloads')}</Text>
      )}
      {columns.slice(clusters.length ? 0 : 1).map(name => {
        const status = clusters.find(cluster => cluster.name === name);
        return (
          <div key={name}>
            {status && (
              <PartState entityRef={entityRef} status={status} now={now} />
            )}
          </div>
        );
      })}
    </li>
  );
}

/** A page of the parts of a System, Domain or Group. */
export function PartsPanel({
  parts: { items, total },
  now,
  query,
  onChange,
}: {
  parts: NonNullable<EntityAvailability['parts']>;
  now: DateTime;
  query: PartsQuery;
  onChange(query: PartsQuery): void;
}) {
  const t = useTranslate();
  const [typed, setTyped] = useState('');
  const search = typed.trim() || undefined;
  useDebounce(
    () => search !== query.search && onChange({ search }),
    TYPING_PAUSE_MS,
    [search],
  );
  const offset = offsetWithin(query.offset ?? 0, PARTS_PER_PAGE, total);
  useEffect(() => {
    if (offset !== (query.offset ?? 0)) onChange({ ...query, offset });
  }, [offset, query, onChange]);

  const isSearchable = total > PARTS_PER_PAGE || typed || query.search;
  if (total === 0 && !isSearchable) return null;
  return (
    <Panel label={t('parts.title')}>
      <div className={shared.listHeading}>
        <Text as="h2" variant="body-large" weight="bold">
          {t('parts.title')}
        </Text>
        {isSearchable && (
          <SearchField
            aria-label={t('parts.search')}
            placeholder={t('parts.search')}
            className={shared.search}
            maxLength={200}
            value={typed}
            onChange={setTyped}
          />
        )}
      </div>
      {total === 0 && <Text color="secondary">{t('page.noMatch')}</Text>}
      <ul className={shared.rows}>
        {items.map(part => (
          <PartRow
            key={part.entityRef}
            part={part}
            columns={columnsOf(part, items)}
            now={now}
          />
        ))}
      </ul>
      <Pager
        offset={offset}
        size={PARTS_PER_PAGE}
        total={total}
        onChange={next => onChange({ ...query, offset: next })}
      />
    </Panel>
  );
}
