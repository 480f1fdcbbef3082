import { Text } from '@backstage/ui';
import { Fleet } from 'backstage-plugin-sleep-cycles-common';
import { DateTime } from 'luxon';
import { useTranslate } from '../../hooks/useTranslate';
import { PagedList } from '../PagedList';
import { savedInOneLine, Scale } from '../Savings/describeSaved';
import shared from '../shared.module.css';
import styles from './Fleet.module.css';

interface SavingsByDayProps {
  days: Fleet['savings']['byDay'];
  scale: Scale;
}

const formatDay = (date: string) =>
  DateTime.fromISO(date).toLocaleString({ day: 'numeric', month: 'short' });

/** The chart's figures, for those who cannot hover over it. */
function DayTable({ days, scale }: SavingsByDayProps) {
  const t = useTranslate();
  return (
    <details>
      <summary className={styles.disclosure}>{t('savings.showDays')}</summary>
      <PagedList
        searchLabel={t('savings.searchDays')}
        items={[...days].reverse()}
        textOf={({ name }) => formatDay(name)}
      >
        {page => (
          <table className={shared.table} aria-label={t('savings.byDay')}>
            <tbody>
              {page.map(day => (
                <tr key={day.name}>
                  <th scope="row">{formatDay(day.name)}</th>
                  <td>{savedInOneLine(day, t, scale.measure)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </PagedList>
    </details>
  );
}

export function SavingsByDay({ days, scale }: SavingsByDayProps) {
  const t = useTranslate();
  const sizeOf = scale.of;
  const peak = days.reduce((best, day) =>
    sizeOf(day) > sizeOf(best) ? day : best,
  );
  return (
    <div>
      <Text as="div" variant="body-small" color="secondary">
        {sizeOf(peak) > 0
          ? t('savings.peak', {
              measure: t(`savings.measure.${scale.measure}`),
              saved: scale.format(sizeOf(peak)),
            })
          : t('savings.none')}
      </Text>
      <ol className={styles.chart} aria-label={t('savings.byDay')}>
        {days.map(day => {
          const label = `${formatDay(day.name)}: ${savedInOneLine(day, t, scale.measure)}`;
          return (
            <li
              key={day.name}
              aria-label={label}
              title={label}
              style={{
                height: `${(100 * sizeOf(day)) / (sizeOf(peak) || 1)}%`,
              }}
            />
          );
        })}
      </ol>
      <div aria-hidden className={styles.axis}>
        <span>{formatDay(days[0].name)}</span>
        <span>{formatDay(days[days.length - 1].name)}</span>
      </div>
      <DayTable days={days} scale={scale} />
    </div>
  );
}
