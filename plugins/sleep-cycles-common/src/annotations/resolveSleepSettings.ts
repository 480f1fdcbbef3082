import { ParseError, quote } from '../ParseError';
import { Cron } from '../schedule/Cron';
import { checkCronPair } from '../schedule/cronPair';
import { asKeyword, Schedule } from '../schedule/Schedule';
import { parseTimezone } from '../schedule/wallClock';
import { AnnotationReader } from './AnnotationReader';
import { annotationSources } from './annotationSources';
import { ANNOTATIONS } from './names';
import {
  Annotated,
  AnnotationContext,
  Lineage,
  NamedSchedule,
  Problem,
} from './types';

/** What an entity's annotations, own and inherited, ask for on one cluster. @public */
export interface SleepSettings {
  /** The entity that sets the schedule, or `namespace:NAME` or `environment:NAME`. If undefined, `schedule` is the default one. */
  scheduledBy?: string;
  schedule: Schedule;
  /** The schedule's name in the configuration. */
  scheduleName?: string;
  asleepReplicas: number;
  /** While there are any, the other fields must not be acted on. */
  problems: Problem[];
}

interface Choice {
  source: Annotated;
  schedule: NamedSchedule;
  name?: string;
}

const MAX_REPLICAS = 2 ** 31 - 1;

function parseReplicas(text: string): number {
  if (!/^\s*\d+\s*$/.test(text) || Number(text) > MAX_REPLICAS) {
    throw new ParseError(text, 'is not a count of replicas, such as 0 or 1');
  }
  return Number(text);
}

function parseAwake(
  awake: string,
  { schedules }: AnnotationContext,
): Omit<Choice, 'source'> {
  const keyword = asKeyword(awake);
  const names = Object.keys(schedules);
  const name = names.find(candidate => asKeyword(candidate) === keyword);
  const isReserved = ['always', 'on-demand'].includes(keyword);
  if (name && isReserved)
    throw new ParseError(
      awake.trim(),
      `may mean ${keyword} or the configured schedule "${name}". Give that schedule another name`,
    );
  if (name) return { name, schedule: schedules[name] };

  if (/^[a-z-]+$/.test(keyword) && !isReserved) {
    throw new ParseError(
      awake.trim(),
      `is not a window, such as Mon-Fri 07:30-20:00, or one of always, on-demand, ${names.join(', ')}`,
    );
  }
  return { schedule: Schedule.parse({ awake }, 'UTC').text };
}

/** `awake` and the cron pair count as one key, so the nearest entity with any of them decides. */
function chooseSchedule(
  sources: Annotated[],
  reader: AnnotationReader,
  context: AnnotationContext,
): Choice | undefined {
  for (const source of sources) {
    const [awake, ...crons] = [
      ANNOTATIONS.awake,
      ANNOTATIONS.sleepCron,
      ANNOTATIONS.wakeCron,
    ].map(key => reader.find(source, key));
    // One cron for an environment pairs with the entity's usual other one.
    const [sleep, wake] = [ANNOTATIONS.sleepCron, ANNOTATIONS.wakeCron].map(
      (key, index) =>
        crons[index] ??
        (crons[1 - index] &&
          reader.find({ ...source, onlySuffix: undefined }, key)),
    );
    const cron = sleep?.hasSuffix ? sleep : (wake ?? sleep);
    const cronHasSuffix = Boolean(sleep?.hasSuffix || wake?.hasSuffix);

    if (awake && cron && awake.hasSuffix === cronHasSuffix) {
      reader.report(
        awake,
        `${quote(cron.annotation)} is set as well: keep either the windows or the crons`,
      );
      return undefined;
    }
    if (awake && !cronHasSuffix) {
      return reader.parse(awake, text => ({
        source,
        ...parseAwake(text, context),
      }));
    }
    if (sleep && wake) {
      const [sleepCron, wakeCron] = [sleep, wake].map(found =>
        reader.parse(found, Cron.parse),
      );
      if (!sleepCron || !wakeCron) return undefined;
      return reader.parse(sleep, () => {
        checkCronPair(sleepCron, wakeCron);
        const schedule = {
          sleepCron: sleepCron.source,
          wakeCron: wakeCron.source,
        };
        return { source, schedule };
      });
    }
    if (cron) {
      const missing = sleep ? ANNOTATIONS.wakeCron : ANNOTATIONS.sleepCron;
      reader.report(
        cron,
        `${quote(cron.value)} needs ${missing} beside it, on the same entity`,
      );
      return undefined;
    }
  }
  return undefined;
}

/**
 * Applies the Namespace, the environment, inheritance, suffixes and named schedules to an entity.
 *
 * @param createSchedule - Lets a caller share one `Schedule` among entities.
 * @public
 */
export function resolveSleepSettings(
  { entity, wholes, groups }: Lineage,
  context: AnnotationContext,
  createSchedule = Schedule.parse,
): SleepSettings {
  const reader = new AnnotationReader(context);
  const nearestFirst = annotationSources(
    [entity, ...wholes, ...groups],
    context,
  );
  const choice = chooseSchedule(nearestFirst, reader, context);
  const upToChooser = (sources: Annotated[]) =>
    sources.slice(
      0,
      choice &&
        sources.findIndex(
          ({ ref, onlySuffix }) =>
            ref === choice.source.ref &&
            onlySuffix === choice.source.onlySuffix,
        ) + 1,
    );
  // A misspelt key may have been meant to keep it awake, unless a nearer entity has a schedule anyway.
  new Map(
    upToChooser(nearestFirst).map(source => [source.ref, source]),
  ).forEach(source => reader.reportUnknownKeys(source));
  const {
    timezone: ownZone,
    holidays: ownHolidays,
    ...text
  } = choice?.schedule ?? context.schedules.default;

  // A team keeps its own clock, whichever System it works on.
  const teamFirst = annotationSources([entity, ...groups, ...wholes], context);
  // A named schedule's settings rank just below those of the entity that names it.
  const aboveSchedule = upToChooser(teamFirst);
  if (choice?.source.onlySuffix)
    aboveSchedule.push({ ...choice.source, onlySuffix: undefined });
  const inheritBefore = (stated: unknown, key: string) =>
    reader.inherit(stated ? aboveSchedule : teamFirst, key);
  const timezone =
    reader.parse(inheritBefore(ownZone, ANNOTATIONS.timezone), parseTimezone) ??
    ownZone ??
    context.timezone;
  const holidays =
    reader.parse(
      inheritBefore(ownHolidays, ANNOTATIONS.holidays),
      context.parseHolidays,
    ) ?? (ownHolidays ? context.parseHolidays(ownHolidays) : undefined);
  const awakeOn = reader.parse(
    reader.inherit(teamFirst, ANNOTATIONS.awakeOn),
    context.parseHolidays,
  );

  return {
    scheduledBy: choice?.source.ref,
    schedule: createSchedule(text, timezone, holidays, awakeOn),
    scheduleName: choice ? choice.name : 'default',
    asleepReplicas:
      reader.parse(
        reader.inherit(nearestFirst, ANNOTATIONS.asleepReplicas),
        parseReplicas,
      ) ?? 0,
    problems: reader.problems,
  };
}
