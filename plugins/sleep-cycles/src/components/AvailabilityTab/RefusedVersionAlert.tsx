import { AlphaEntity } from '@backstage/catalog-model/alpha';
import { Alert } from '@backstage/ui';
import { useTranslate } from '../../hooks/useTranslate';

/** The catalog goes on serving the last version that it accepted, so an edit would seem to be ignored. */
export function RefusedVersionAlert({ entity }: { entity: AlphaEntity }) {
  const t = useTranslate();
  const error = entity.status?.items?.find(
    ({ type, level }) =>
      type === 'backstage.io/catalog-processing' && level === 'error',
  );
  if (!error) return null;
  return (
    <Alert
      status="warning"
      icon
      title={t('problem.refusedTitle')}
      description={t('problem.refusedDetail', { message: error.message })}
    />
  );
}
