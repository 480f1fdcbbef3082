import { DateTime } from 'luxon';
import { formatDuration } from '../../format';
import { Translate } from '../../hooks/useTranslate';
import { Control, ControlsProps } from './types';

export interface LengthChoice {
  label: string;
  end: DateTime;
  /** A length that starts now is sent as a duration, since an end time computed from an old page would come too early. */
  request: { until: string } | { for: { seconds: number } };
}

const HOURS = {
  wake: [1, 2, 4, 8, 24, 72, 168],
  extend: [1, 2, 4, 8, 24, 72],
  keep: [1, 2, 4, 8, 24, 72, 168],
  book: [],
  sleep: [1, 4, 24, 72, 168],
  suspend: [1, 4, 24, 72, 168],
};

/** The lengths that a control offers, within the configured limit. The first is the default. */
export function lengthChoices(
  control: Control,
  status: ControlsProps['status'],
  now: DateTime,
  maxSeconds: number,
  t: Translate,
): LengthChoice[] {
  const lasting = (seconds: number, label: string) => ({
    label,
    end: now.plus({ seconds }),
    request: { for: { seconds } },
  });
  const ending = (end: DateTime, label: string) => ({
    label,
    end,
    request: { until: end.toUTC().toISO()! },
  });

  // A dialog may stay open past the time of sleep, and the next change is then a wake.
  const upUntil = status?.next?.state === 'awake' ? undefined : status?.next;
  const choices: LengthChoice[] = HOURS[control].map(hours => {
    const label = formatDuration(hours * 3600);
    return control === 'extend' && upUntil
      ? ending(DateTime.fromISO(upUntil.at).plus({ hours }), label)
      : lasting(hours * 3600, label);
  });
  const nextWindow = DateTime.min(
    ...(status?.windows ?? [])
      .map(({ start }) => DateTime.fromISO(start))
      .filter(start => start > now),
  );
  if (control === 'sleep' && nextWindow)
    choices.unshift(ending(nextWindow, t('dialog.nextWindow')));

  const allowed = choices.filter(
    ({ end }) => end <= now.plus({ seconds: maxSeconds }),
  );
  return allowed.length === choices.length
    ? allowed
    : [...allowed, lasting(maxSeconds, t('dialog.longest'))];
}
