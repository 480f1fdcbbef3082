import { Button, Text } from '@backstage/ui';
import {
  Cause,
  describeScope,
  Override,
  Scope,
} from 'backstage-plugin-sleep-cycles-common';
import { DateTime } from 'luxon';
import { useRequest } from '../../hooks/useRequest';
import { useTranslate } from '../../hooks/useTranslate';
import { Pill } from '../Pill';
import { OverrideAccess } from '../types';
import { Swatch } from '../WeekGrid/WeekGrid';
import styles from './Controls.module.css';
import { describeOverride, isBooking } from './describeOverride';
import { isOutranked } from './isOutranked';
import { useOverrides } from './useOverrides';

export interface OverrideListProps {
  /** An override on any other scope says where it was set. */
  scope: Partial<Scope>;
  /** Set if all of the scope is in one namespace, although it names none. */
  onlyNamespace?: string;
  access: OverrideAccess;
  overrides: Override[];
  /** What decides the scope's state now. */
  cause?: Cause;
  now: DateTime;
}

function OverrideItem(props: OverrideListProps & { override: Override }) {
  const { override, scope, access, now } = props;
  const t = useTranslate();
  const request = useRequest();
  const { end } = useOverrides(access);
  const { viewer } = access;
  const summary = describeOverride(override, now, t, viewer.ref);
  const isSetHere =
    override.entityRef === (scope.entityRef ?? '') &&
    override.namespace === scope.namespace;
  const details = [
    override.reason,
    !isSetHere && t('override.setOn', { entity: describeScope(override) }),
    !override.cluster && t('override.everyCluster'),
  ].filter(Boolean);
  const mayEnd =
    viewer.mayEnd?.includes(override.id) ??
    (override.createdBy === viewer.ref ? viewer.mayWake : viewer.mayControl);
  const verb = isBooking(override, now) ? 'cancel' : 'end';

  return (
    <li className={styles.override}>
      <Swatch kind={override.state} />
      <div className={styles.overrideText}>
        {summary}
        {details.length > 0 && (
          <Text color="secondary">{` · ${details.join(' · ')}`}</Text>
        )}
        {request.error && (
          <Text as="div" role="alert" color="danger">
            {request.error}
          </Text>
        )}
      </div>
      {isOutranked(override, props) && (
        <Pill tone="warning">
          {t(
            isBooking(override, now)
              ? 'override.noEffect'
              : 'override.noEffectNow',
          )}
        </Pill>
      )}
      <Button
        variant="tertiary"
        aria-label={t(`override.${verb}Label`, { summary })}
        isDisabled={!mayEnd}
        isPending={request.isPending}
        onPress={() => request.send(() => end(override))}
      >
        {t(`override.${verb}`)}
      </Button>
    </li>
  );
}

export function OverrideList(props: OverrideListProps) {
  const t = useTranslate();
  if (props.overrides.length === 0) return null;
  return (
    <ul className={styles.overrides} aria-label={t('override.title')}>
      {props.overrides.map(override => (
        <OverrideItem key={override.id} {...props} override={override} />
      ))}
    </ul>
  );
}
