import { Alert, Flex, Text, ToggleButton } from '@backstage/ui';
import {
  ClusterStatus,
  entityReadPermission,
  Fleet,
  FleetList,
  FleetRow,
} from 'backstage-plugin-sleep-cycles-common';
import { DateTime } from 'luxon';
import { formatClock, formatNumber } from '../../format';
import { useTranslate } from '../../hooks/useTranslate';
import environments from '../Environments/Environments.module.css';
import { KeptRows } from '../KeptRows';
import { LoadingBoundary } from '../LoadingBoundary';
import { offsetWithin, Pager } from '../Pager';
import { Panel } from '../Panel';
import { scaleOf } from '../Savings/describeSaved';
import shared from '../shared.module.css';
import { FleetListRow } from './FleetListRow';
import { FleetSearch } from './FleetSearch';
import { NamespaceRow } from './NamespaceRow';
import { ChangeQuery, PAGE_SIZE, PageQuery } from './useFleetQuery';

const LISTS: FleetList[] = [
  'asleep',
  'namespaces',
  'upcoming',
  'overrides',
  'problems',
  'unscheduled',
  'unused',
  'savings',
];

export interface FleetListsProps {
  query: PageQuery;
  /** Absent until there is an answer for these filters. */
  counts?: Fleet['counts'];
  /** Absent until there is an answer for this page of this list. */
  fleet?: Fleet;
  error?: Error;
  clusters: ClusterStatus[];
  reload(): Promise<unknown>;
  onChange: ChangeQuery;
}

const keyOf = ({ cluster, namespace }: FleetRow) => `${cluster} ${namespace}`;

function Rows({
  rows,
  fleet,
  query,
  clusters,
  reload,
}: FleetListsProps & { fleet: Fleet; rows: FleetRow[] }) {
  const t = useTranslate();
  const now = DateTime.fromISO(fleet.now);
  const scale = scaleOf(fleet.savings, query.measure, t);
  const access = {
    viewer: fleet.viewer!,
    maxOverrideSeconds: clusters[0]?.maxOverrideSeconds ?? 0,
    reload,
  };
  if (rows.length === 0)
    return (
      <Text color="secondary">
        {t(query.search ? 'page.noMatch' : 'fleet.none')}
      </Text>
    );
  return (
    <ul
      className={rows[0].status ? environments.list : shared.rows}
      aria-label={t(`fleet.list.${query.list}`)}
    >
      {rows.map((row, index) =>
        row.status ? (
          <NamespaceRow
            key={keyOf(row)}
            status={row.status}
            owner={row.owner}
            access={access}
            now={now}
          />
        ) : (
          <FleetListRow key={index} row={row} now={now} scale={scale} />
        ),
      )}
    </ul>
  );
}

export function FleetLists(props: FleetListsProps) {
  const { query, counts, fleet, error, clusters, reload, onChange } = props;
  const t = useTranslate();
  const unreadable = clusters.filter(cluster => cluster.error);
  return (
    <Panel label={t('fleet.entities')}>
      <div className={shared.listHeading}>
        <Flex gap="2" style={{ flexWrap: 'wrap' }}>
          {LISTS.map(name => (
            <ToggleButton
              key={name}
              isSelected={name === query.list}
              onChange={() => onChange({ list: name })}
            >
              {`${t(`fleet.list.${name}`)} (${counts ? formatNumber(counts[name]) : '…'})`}
            </ToggleButton>
          ))}
        </Flex>
        <FleetSearch
          value={query.search}
          onChange={search => onChange({ search }, { replace: true })}
        />
      </div>
      {unreadable.length > 0 && (
        <Alert
          status="warning"
          icon
          description={t('fleet.unreadable', {
            clusters: unreadable.map(({ name }) => name).join(', '),
          })}
        />
      )}
      <LoadingBoundary
        data={fleet}
        error={error}
        permission={entityReadPermission.name}
        isCompact
        onRetry={reload}
      >
        {loaded => (
          <KeptRows page={loaded.rows} keyOf={keyOf}>
            {rows => <Rows {...props} fleet={loaded} rows={rows} />}
          </KeptRows>
        )}
      </LoadingBoundary>
      {counts && (
        <Pager
          offset={offsetWithin(query.offset, PAGE_SIZE, counts[query.list])}
          size={PAGE_SIZE}
          total={counts[query.list]}
          onChange={offset => onChange({ offset })}
        />
      )}
      {fleet?.listedAt && (
        <Text variant="body-small" color="secondary">
          {t('fleet.listedAt', {
            time: formatClock(DateTime.fromISO(fleet.listedAt)),
          })}
        </Text>
      )}
    </Panel>
  );
}
