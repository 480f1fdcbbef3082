import { Radio, RadioGroup, Text, TextField } from '@backstage/ui';
import { LIMITS, OverrideRequest } from 'backstage-plugin-sleep-cycles-common';
import { useId, useState } from 'react';
import useSWR from 'swr';
import { messageOf } from '../../api/errors';
import { formatInstant } from '../../format';
import { Translate, useTranslate } from '../../hooks/useTranslate';
import { ConfirmDialog } from '../ConfirmDialog';
import { fromFieldValue, TimeField, toFieldValue } from '../TimeField';
import { lengthChoices } from './lengthChoices';
import { hasNoEffect, OverrideEffects, reasonToKeep } from './OverrideEffects';
import { Control, ControlsProps } from './types';
import { useOverrides } from './useOverrides';

export interface OverrideDialogProps extends ControlsProps {
  control: Control;
  /** The label of the length that is chosen at first. */
  length?: string;
  onClose(): void;
}

const STATES = {
  wake: 'awake',
  extend: 'awake',
  keep: 'awake',
  book: 'awake',
  sleep: 'asleep',
  suspend: 'suspended',
} as const;

const UNTIL = 'until';
const BETWEEN = 'between';
const REPLAN_MS = 10_000;

function describePlace(
  { scope: { cluster, namespace, entityRef }, environments }: ControlsProps,
  t: Translate,
): string {
  if (namespace) return t('dialog.place.namespace', { cluster, namespace });
  if (environments)
    return t('dialog.place.environments', { cluster, count: environments });
  return entityRef ? cluster : t('dialog.place.cluster', { cluster });
}

export function OverrideDialog(props: OverrideDialogProps) {
  const { control, scope, access, status, now, onClose } = props;
  const t = useTranslate();
  const overrides = useOverrides(access);
  const choices = lengthChoices(
    control,
    status,
    now,
    access.maxOverrideSeconds,
    t,
  );
  const tomorrow = now.plus({ days: 1 }).startOf('day');
  const [chosen, setChosen] = useState(props.length);
  const [begins, setBegins] = useState(toFieldValue(tomorrow.set({ hour: 9 })));
  const [ends, setEnds] = useState(toFieldValue(tomorrow.set({ hour: 13 })));
  const [typedReason, setReason] = useState<string>();

  const mode = control === 'book' ? BETWEEN : chosen;
  const length =
    mode === UNTIL || mode === BETWEEN
      ? undefined
      : (choices.find(({ label }) => label === mode) ?? choices[0]);
  const from = mode === BETWEEN ? fromFieldValue(begins, now) : undefined;
  const until = length ? length.end.toISO()! : fromFieldValue(ends, now);
  const isComplete = until && (mode !== BETWEEN || from);
  const request: OverrideRequest = {
    state: STATES[control],
    ...(length?.request ?? { from, until }),
  };
  const makePlan = () => overrides.plan(scope, request, now);
  // The id keeps a plan from an earlier dialog out of this one.
  const id = useId();
  const { data, error, isLoading } = useSWR(
    isComplete ? [id, request] : null,
    makePlan,
    { keepPreviousData: true, refreshInterval: REPLAN_MS },
  );
  const plan = error || !isComplete ? undefined : data;
  const reason = typedReason ?? reasonToKeep(request.state, data) ?? '';
  const end = plan?.request.until ?? until;
  const texts = !status && control === 'suspend' ? 'freeze' : control;

  function describeResult(): string {
    if (from && control === 'sleep') return t('dialog.sleep.later');
    const { state, at = '' } = status?.next ?? {};
    return control === 'extend' &&
      state === 'asleep' &&
      Date.parse(end!) <= Date.parse(at)
      ? t('dialog.extend.tooShort')
      : t(`dialog.${texts}.detail`);
  }

  async function confirm() {
    if (!isComplete) throw new Error(t('dialog.incomplete'));
    const confirmed = plan ?? (await makePlan());
    await overrides.add(scope, {
      ...confirmed.request,
      reason:
        (typedReason ?? reasonToKeep(request.state, confirmed)) || undefined,
    });
  }

  return (
    <ConfirmDialog
      title={t(`dialog.${texts}.title`, { cluster: describePlace(props, t) })}
      confirmLabel={t(`dialog.${texts}.confirm`)}
      isDestructive={control === 'sleep'}
      isDisabled={isLoading}
      onConfirm={confirm}
      onClose={onClose}
    >
      {plan && !hasNoEffect(plan) && <Text as="p">{describeResult()}</Text>}
      {plan && <OverrideEffects plan={plan} now={now} />}
      {error && (
        <Text as="p" color="secondary">
          {t('effects.unknown', { message: messageOf(error) })}
        </Text>
      )}
      {control !== 'book' && (
        <RadioGroup
          label={t('dialog.length')}
          value={length?.label ?? mode}
          onChange={setChosen}
        >
          {choices.map(({ label }) => (
            <Radio key={label} value={label}>
              {label}
            </Radio>
          ))}
          <Radio value={UNTIL}>{t('dialog.untilTime')}</Radio>
          {STATES[control] !== 'awake' && (
            <Radio value={BETWEEN}>{t('dialog.betweenTimes')}</Radio>
          )}
        </RadioGroup>
      )}
      {mode === BETWEEN && (
        <TimeField
          label={t('dialog.from')}
          value={begins}
          now={now}
          onChange={setBegins}
        />
      )}
      {!length && (
        <TimeField
          label={t('dialog.until')}
          value={ends}
          now={now}
          onChange={setEnds}
        />
      )}
      {end && (
        <Text as="p" weight="bold">
          {from && `${t('dialog.begins', { time: formatInstant(from, now) })} `}
          {t('dialog.ends', { time: formatInstant(end, now) })}
        </Text>
      )}
      <TextField
        label={t('dialog.reason')}
        secondaryLabel={t('dialog.optional')}
        maxLength={LIMITS.reasonLength}
        value={reason}
        onChange={setReason}
      />
    </ConfirmDialog>
  );
}
