import {
  ANNOTATIONS,
  mergeIntervals,
  Schedule,
  Suggestion,
} from 'backstage-plugin-sleep-cycles-common';
import {
  ActivityQuery,
  ActivitySeries,
} from 'backstage-plugin-sleep-cycles-node';
import {
  DAY,
  EntityRecord,
  environmentOf,
  HOUR,
  toTimeWindow,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { dump } from 'js-yaml';
import { compact, filter, map, sumBy, uniq } from 'lodash';
import { useKeyOf } from '../intent/use';
import { isScheduled } from '../intent/verdict';
import { scheduleKeys, suffixed, synonymsOf } from '../scheduleKeys';
import { ClusterView } from '../views/ClusterView';
import { isNamespaceRef } from '../views/problemsOf';
import {
  coveringWindows,
  SLOT,
  slotIntervals,
  usedSlots,
} from './coveringWindows';
import { findUse } from './findUse';
import { requestsByScope } from './requestsByScope';

const WEEK = 7 * DAY;

export function historyQuery(namespace: string, now: number): ActivityQuery {
  const end = now - (now % HOUR);
  return {
    start: end - 4 * WEEK + SLOT,
    end,
    step: SLOT,
    window: SLOT,
    namespace,
  };
}

/** A week with no holiday in it, so that the two schedules are compared like for like. */
function awakeHoursOf(
  schedules: Array<Pick<Schedule, 'text' | 'timezone'>>,
  now: number,
): number {
  const week = { start: now, end: now + WEEK };
  const windows = schedules.flatMap(({ text, timezone }) =>
    Schedule.parse(text, timezone).awakeIntervals(week),
  );
  return (
    sumBy(mergeIntervals(windows, week), ({ start, end }) => end - start) / HOUR
  );
}

/** The suffix that makes the annotation count in this environment, and in as few others as can be. A Namespace needs one only to replace one. */
function suffixFor(
  namespace: string,
  isOnNamespace: boolean,
  { context: { config }, snapshot }: ClusterView,
): string | undefined {
  const found = snapshot.namespace(namespace);
  const environment = environmentOf(found, config)?.name;
  const { suffixes } = config.annotationContext;
  if (!isOnNamespace) return environment ?? suffixes.at(-1);
  return compact([environment, ...suffixes]).find(suffix =>
    scheduleKeys(suffix).some(key => key in found!.annotations),
  );
}

/** The windows that would have covered an entity's use in one namespace, and what they would save. */
export async function suggestHours(
  entity: EntityRecord,
  namespace: string,
  series: ActivitySeries[],
  view: ClusterView,
): Promise<Suggestion> {
  const {
    context: { config, now },
    decider: { intents },
  } = view;
  const scopes = await requestsByScope(series, view);
  const { requests = new Map<number, number>() } =
    scopes.get(useKeyOf(namespace, entity.ref)) ?? {};
  const times = [...requests.keys()];
  const newest = Math.max(...times);
  const days = new Set(times.map(at => Math.floor((newest - at) / DAY))).size;
  // Some exporters drop the series of a service while it sleeps, so a week need not have seven days.
  if (newest - Math.min(...times) < WEEK - SLOT || days < 5)
    return {
      message: days
        ? `There are metrics for only ${days} of the last 28 days. Hours are suggested once they cover a whole week.`
        : 'The metrics have nothing on it for the last 28 days, so no hours can be suggested.',
    };

  const sleepers = intents.index.scope(entity.ref, namespace).sleepers;
  const { own, asleepReplicas } = intents.verdictFor(
    [entity],
    sleepers.some(sleeper => intents.intentOf(sleeper).isOptedInByLabel),
    { namespace },
  );
  const { schedule, scheduledBy = '' } = own.settings;
  const { timezone } = schedule;
  const present = isScheduled(own) ? schedule : undefined;
  // A Namespace's hours hold for all that is in it.
  const isOnNamespace = isNamespaceRef(scheduledBy);
  const measured = isOnNamespace
    ? map(filter([...scopes.values()], { namespace }), 'requests')
    : [requests];
  const slots = usedSlots(
    measured.flatMap(one => findUse(one, SLOT, present)),
    timezone,
  );
  const awake = coveringWindows(slots);
  // Its dependants keep it awake in their hours, unless theirs are the very ones that change.
  const needed = uniq(
    intents
      .needsOf([entity], { namespace })
      .filter(isScheduled)
      .map(({ settings }) => settings)
      .filter(other => !isOnNamespace || other.scheduledBy !== scheduledBy)
      .map(other => other.schedule),
  );
  const awakeHours = {
    present: present ? awakeHoursOf([present, ...needed], now) : WEEK / HOUR,
    suggested: awakeHoursOf([{ text: { awake }, timezone }, ...needed], now),
  };

  const hours = awakeHours.present - awakeHours.suggested;
  const freed = (isOnNamespace ? intents.index.sleepersIn(namespace) : sleepers)
    .filter(sleeper => !intents.intentOf(sleeper).outOfScope)
    .map(sleeper => sleeper.capacityFreed(asleepReplicas));
  const [cpuHours, memoryGibHours] = [
    sumBy(freed, 'cpu') * hours,
    sumBy(freed, 'memoryGib') * hours,
  ];
  const { prices } = config;
  const money = prices && {
    amount: cpuHours * prices.cpuHour + memoryGibHours * prices.memoryGibHour,
    currency: prices.currency,
  };
  const suffix = suffixFor(namespace, isOnNamespace, view);
  const annotations = {
    [suffixed(ANNOTATIONS.awake, suffix)]: awake,
    ...(slots.size > 0 && {
      [suffixed(ANNOTATIONS.timezone, suffix)]: timezone,
    }),
  };
  const [use, it, place] = isOnNamespace
    ? [
        'the use of its whole namespace',
        'its namespace',
        `the Namespace ${namespace}`,
      ]
    : ['its use', 'it', 'its catalog-info.yaml'];
  const found = slots.size
    ? `These hours would have covered ${use} on the ${days} days that have metrics.`
    : `Nothing but probes reached ${it} on the ${days} days that have metrics.`;
  const forOthers = needed.length
    ? ' It also stays awake in the hours of what depends on it, and the figures count those.'
    : '';
  const holder = isOnNamespace ? view.snapshot.namespace(namespace)! : entity;
  const conflicts = synonymsOf(suffix, config.annotationContext)
    .flatMap(one => [
      ...scheduleKeys(one),
      ...(slots.size ? [suffixed(ANNOTATIONS.timezone, one)] : []),
    ])
    .filter(key => key in holder.annotations && !(key in annotations));
  const removal = conflicts.length
    ? `, and remove ${conflicts.join(', ')}`
    : '';
  return {
    message: `${found}${forOthers} To follow the suggestion, set this in ${place}${removal}.`,
    usedWindows: slotIntervals(
      slots,
      { start: now - 2 * DAY, end: now + 8 * DAY },
      timezone,
    ).map(toTimeWindow),
    awake,
    timezone,
    awakeHours,
    saved: hours > 0 ? { cpuHours, memoryGibHours, money } : undefined,
    // Indented as under metadata.annotations, so that it can be pasted there as it is.
    snippet: dump(annotations, { lineWidth: -1 }).replace(/^(?=.)/gm, '    '),
  };
}
