import { KINDS } from 'backstage-plugin-sleep-cycles-node/internal';
import { map } from 'lodash';
import {
  Decision,
  ManagedSleeper,
  NO_NOTES,
  Note,
  SleepContext,
} from './types';

/** Whether this installation put it to sleep, under its present name or an earlier one. */
export function isOurs(
  { id, marks }: ManagedSleeper,
  { config, memory }: SleepContext,
): boolean {
  if (!marks) return false;
  if (!marks.instance || marks.instance === config.instance) return true;
  const noted = memory?.get(id)?.instance;
  // During a deploy, a replica with the old name can put that name back after the new one was noted.
  return (
    noted !== undefined &&
    [noted, ...map(config.formerInstances, 'name')].includes(marks.instance)
  );
}

/** A decision's note, with what it takes to find the sleeper again after a change to the configuration. */
export function noteOf(
  sleeper: ManagedSleeper,
  { action, note }: Decision,
  context: SleepContext,
): Note | undefined {
  const { instance, tasks } = context.config;
  const isAboutToSleep = action?.type === 'sleep' && !tasks.sleep.dryRun;
  if (!isAboutToSleep && !isOurs(sleeper, context))
    return note?.instance
      ? {
          ...note,
          instance: undefined,
          customKind: undefined,
          builtInKind: undefined,
        }
      : note;
  const { kind } = sleeper.target;
  return {
    ...note,
    instance: sleeper.marks?.instance ?? instance,
    customKind: sleeper.isCustom ? kind : undefined,
    builtInKind:
      kind !== 'Deployment' && Object.hasOwn(KINDS, kind) ? kind : undefined,
  };
}

/** A provider's id starts with its name, and a workload's is a UID. */
export const isCloudResource = (id: string) => id.includes('/');

/** Of a workload that is noted as asleep. */
export const kindOf = ({ customKind, builtInKind }: Note) =>
  customKind ?? builtInKind ?? 'Deployment';

/** As they are stored. */
export const isSameNote = (first?: Note, second?: Note) =>
  first === second || JSON.stringify(first) === JSON.stringify(second);

/** The ids of what was asleep at the last pass. The first release noted that only in `night`. */
export function asleepIds(memory = NO_NOTES): string[] {
  return memory.keys().filter(id => {
    const { instance, night } = memory.get(id)!;
    return instance ?? night?.isOurs;
  });
}
