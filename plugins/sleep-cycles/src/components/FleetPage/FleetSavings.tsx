import { Text } from '@backstage/ui';
import {
  describeEntity,
  Fleet,
  FleetQuery,
} from 'backstage-plugin-sleep-cycles-common';
import { useTranslate } from '../../hooks/useTranslate';
import { Panel } from '../Panel';
import { Scale, scaleOf } from '../Savings/describeSaved';
import { SavedFigure } from '../Savings/SavedFigure';
import shared from '../shared.module.css';
import styles from './Fleet.module.css';
import { NodeSavingsList } from './NodeSavingsList';
import { SavingsByDay } from './SavingsByDay';
import { SavingsExport } from './SavingsExport';

const LISTED_SHARES = 10;

type SavingsBreakdown = Fleet['savings']['byDay'];

function BreakdownList({
  title,
  shares,
  scale,
  labelOf = name => name,
}: {
  title: string;
  labelOf?(name: string): string;
  shares: SavingsBreakdown;
  scale: Scale;
}) {
  const t = useTranslate();
  const sized = shares
    .map(share => ({
      key: share.name,
      label: labelOf(share.name),
      size: scale.of(share),
    }))
    .filter(({ size }) => size > 0);
  const others = sized.splice(LISTED_SHARES);
  if (others.length)
    sized.push({
      key: '*',
      label: t('savings.others', { count: others.length }),
      size: others.reduce((sum, { size }) => sum + size, 0),
    });
  if (sized.length === 0) return null;
  return (
    <div role="group" aria-label={title}>
      <Text as="h3" variant="body-medium" color="secondary">
        {title}
      </Text>
      {sized.map(({ key, label, size }) => (
        <div key={key} className={styles.share}>
          <span>{label}</span>
          <span className={shared.tight}>{scale.format(size)}</span>
        </div>
      ))}
    </div>
  );
}

export function FleetSavings({
  savings,
  query,
  clusters,
}: {
  savings: Fleet['savings'];
  query: FleetQuery;
  clusters: string[];
}) {
  const t = useTranslate();
  const scale = scaleOf(savings, query.measure ?? 'requests', t);
  const measure = t(`savings.measure.${scale.measure}`);
  const { byDay, byCluster, byOwner } = savings;
  return (
    <Panel label={t('savings.title')} hasHeading>
      <div className={shared.columns}>
        <div className={shared.stack}>
          <SavingsByDay days={byDay} scale={scale} />
          <NodeSavingsList clusters={clusters} />
        </div>
        <div className={shared.stack}>
          <SavedFigure days={byDay.length} savings={savings} />
          <BreakdownList
            title={t('savings.byCluster', { measure })}
            shares={byCluster}
            scale={scale}
          />
          <BreakdownList
            title={t('savings.byOwner', { measure })}
            shares={byOwner}
            labelOf={name => describeEntity(name) || t('fleet.noOwner')}
            scale={scale}
          />
        </div>
      </div>
      <div className={styles.footer}>
        <Text as="p" variant="body-small" color="secondary">
          {t('savings.caveat')}
        </Text>
        <SavingsExport
          from={byDay[0].name}
          to={byDay[byDay.length - 1].name}
          owner={query.owner}
          cluster={query.cluster}
        />
      </div>
    </Panel>
  );
}
