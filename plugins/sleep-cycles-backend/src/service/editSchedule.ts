import {
  AnnotationContext,
  ANNOTATIONS,
  Lineage,
  resolveSleepSettings,
  ScheduleDraft,
} from 'backstage-plugin-sleep-cycles-common';
import { pickBy } from 'lodash';
import { scheduleKeys, suffixed, synonymsOf } from '../scheduleKeys';

type Annotations = Record<string, string>;

const EXAMPLE = 'Mon-Fri 07:30-20:00';

/** The suffix that a schedule on the entity needs to win in a place. It has none where a plain key does. */
function winningSuffix(
  { entity, wholes, groups }: Lineage,
  { environment, suffixes }: AnnotationContext,
): string | undefined {
  const isUsed = (suffix: string, sources = [entity]) =>
    sources.some(({ annotations }) =>
      scheduleKeys(suffix).some(key => key in annotations),
    );
  return environment &&
    (environment.schedule ||
      isUsed(environment.name, [entity, ...wholes, ...groups]))
    ? environment.name
    : suffixes.find(suffix => isUsed(suffix));
}

/** The entity's key that gives its zone in a place. Where it inherits one for the environment, only that same key can win. */
function ownZoneKey(
  { entity, wholes, groups }: Lineage,
  { environment, suffixes }: AnnotationContext,
): string | undefined {
  const key = environment && suffixed(ANNOTATIONS.timezone, environment.name);
  if (key && [entity, ...wholes, ...groups].some(one => key in one.annotations))
    return key;
  return [...suffixes, undefined]
    .map(suffix => suffixed(ANNOTATIONS.timezone, suffix))
    .find(other => other in entity.annotations);
}

/** The entity's own values, also broken ones. Without any it is what the entity inherits, or else an example. */
export function currentDraft(
  lineage: Lineage,
  context: AnnotationContext,
): ScheduleDraft {
  const { annotations } = lineage.entity;
  const timezone = annotations[ownZoneKey(lineage, context) ?? ''];
  const [awake, sleepCron, wakeCron] = scheduleKeys(
    winningSuffix(lineage, context),
  ).map(key => annotations[key]);
  if (awake !== undefined) return { awake, timezone };
  if (sleepCron !== undefined || wakeCron !== undefined)
    return {
      sleepCron: sleepCron ?? annotations[ANNOTATIONS.sleepCron] ?? '',
      wakeCron: wakeCron ?? annotations[ANNOTATIONS.wakeCron] ?? '',
      timezone,
    };
  const { scheduledBy, scheduleName, schedule } = resolveSleepSettings(
    lineage,
    context,
  );
  if (!scheduledBy) return { awake: EXAMPLE, timezone };
  if (!scheduleName) return { ...schedule.text, timezone };
  // Named on the entity itself, the schedule's own zone would beat the one that is inherited.
  const { timezone: namedZone = schedule.timezone } =
    context.schedules[scheduleName];
  return {
    awake: scheduleName,
    timezone:
      timezone ??
      (namedZone === schedule.timezone ? undefined : schedule.timezone),
  };
}

/** The entity's annotations with a draft in place of its schedule in one place. */
export function applyDraft(
  { awake, sleepCron, wakeCron, timezone }: ScheduleDraft,
  lineage: Lineage,
  context: AnnotationContext,
): Annotations {
  const suffix = winningSuffix(lineage, context);
  const zoneKey =
    ownZoneKey(lineage, context) ?? suffixed(ANNOTATIONS.timezone, suffix);
  const written = {
    [suffixed(ANNOTATIONS.awake, suffix)]: awake,
    [suffixed(ANNOTATIONS.sleepCron, suffix)]: sleepCron,
    [suffixed(ANNOTATIONS.wakeCron, suffix)]: wakeCron,
    [zoneKey]: timezone || undefined,
  };
  const dropped = [
    ...synonymsOf(suffix, context).flatMap(one => scheduleKeys(one)),
    zoneKey,
  ];
  return {
    ...pickBy(lineage.entity.annotations, (_, key) => !dropped.includes(key)),
    ...pickBy(written, (value): value is string => value !== undefined),
  };
}

/** The annotations of the first that the second lacks, or has with another value. */
export function onlyIn(first: Annotations, second: Annotations): Annotations {
  return pickBy(first, (value, key) => second[key] !== value);
}
