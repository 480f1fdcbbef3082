import { parseDuration } from 'backstage-plugin-sleep-cycles-node/internal';
import { printStatus, nameOf } from '../backend/printStatus';
import {
  Place,
  Status,
  Subject,
  SubjectOptions,
  withSubjectOptions,
} from '../backend/Subject';
import { EXIT } from '../Output';
import { Subcommand } from '../Subcommand';

interface DownOptions extends SubjectOptions {
  for?: string;
  key?: string;
  reason?: string;
}

const DEFAULT_LENGTH = '2h';
const HOLDS = ['override', 'dependency', 'awaits-dependency', 'problem'];

const isRunning = ({ state, cause }: Place) =>
  ['awake', 'waking', 'failed'].includes(state) ||
  (cause.type === 'parts' && cause.awake > 0);

const isUp = (place: Place) => place.isManaged && isRunning(place);

const isUnread = ({ cause }: Place) =>
  cause.type === 'exception' &&
  ['unreachable', 'unsynced'].includes(cause.reason);

/** Someone's wake or a dependant would win over a sleep, so asking for one would only leave it lying in wait. */
function isHeld(
  { cause, cluster, namespace, workloads }: Place,
  { overrides }: Status,
): boolean {
  const reasons =
    cause.type === 'parts'
      ? workloads
          .filter(({ state }) => state === 'awake' || state === 'waking')
          .map(({ skip }) => skip?.reason)
      : [cause.type];
  return (
    overrides.some(
      override =>
        override.state !== 'asleep' &&
        (override.namespace ?? namespace) === namespace &&
        (override.cluster ?? cluster) === cluster,
    ) ||
    (reasons.length > 0 &&
      reasons.every(reason => HOLDS.includes(reason ?? '')))
  );
}

async function takeDown(
  subject: Subject,
  before: Status,
  options: DownOptions,
): Promise<Status> {
  const { key, reason } = options;
  for (const { id, state } of subject.ownOverrides(before, key))
    if (state === 'awake') await subject.endOverride(id);

  const status = await subject.status();
  // A job that lets go of its own hold has asked for no more than that.
  const isStillDue =
    !key && status.places.some(place => isUp(place) && !isHeld(place, status));
  if (!options.for && !isStillDue) return status;
  await subject.addOverride({
    state: 'asleep',
    for: options.for ?? DEFAULT_LENGTH,
    key,
    reason,
  });
  return subject.status();
}

export const downCommand: Subcommand<DownOptions> = {
  define: program =>
    withSubjectOptions(
      program
        .command('down')
        .summary(
          'end your wake of an entity or a namespace, and put it to sleep',
        )
        .description(
          'Ends your own wake. If the schedule then still has it awake, this also puts it to sleep, which only its owners and admins may do.',
        )
        .argument('[entity]', 'an entity, such as checkout or system:shop')
        .option(
          '--for <duration>',
          `how long to keep it asleep (default: ${DEFAULT_LENGTH}, if it is due awake)`,
        )
        .option('--key <key>', 'end only your hold with this key')
        .option('--reason <text>', 'shown to others, and in history'),
    ),
  async run(options, output, [entity]) {
    const subject = await Subject.find(entity, options);
    if (options.for) parseDuration(options.for);
    const before = await subject.status();
    if (options.key && subject.ownOverrides(before, options.key).length === 0)
      output.warn(
        `You have no hold with the key ${options.key} on ${subject.name}. It has ended, or was set with another --cluster or -n.`,
      );
    try {
      const status = await takeDown(subject, before, options);
      printStatus(status, options, output);
      const { places } = status;
      if (
        !options.key &&
        !options.for &&
        places.length &&
        places.every(isUnread)
      )
        throw new Error(
          `${subject.name} cannot be read, so it may still be up. With --for, it sleeps once it can be read`,
        );
      const left = places.filter(
        places.some(({ isManaged }) => isManaged) ? isUp : isRunning,
      );
      if (left.length === 0 || options.key) return EXIT.ok;
      output.warn(
        `error: ${subject.name} stays up on ${left.map(nameOf).join(', ')}`,
      );
    } catch (error) {
      output.warn(`error: ${(error as Error).message}`);
    }
    return EXIT.incomplete;
  },
};
