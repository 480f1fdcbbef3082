import {
  changeWorkload,
  COUNT_LOST,
  Kind,
  KINDS,
  liftCordon,
  NODES,
  RawNode,
  RawWorkload,
  readMarks,
  SCALED_OBJECT,
  toNode,
  toWorkload,
  wakeOf,
} from 'backstage-plugin-sleep-cycles-node/internal';
import {
  ClusterSession,
  Job,
  SessionOptions,
  Step,
  withSessionOptions,
} from '../cluster/ClusterSession';
import { EXIT } from '../Output';
import { Subcommand } from '../Subcommand';

function ofAnother(instance: string): Step {
  return {
    skipped: `It belongs to the instance "${instance}". For that one, add --instance ${instance}`,
  };
}

function wakeStep(
  type: Kind,
  raw: RawWorkload,
  instance: string,
): Step | undefined {
  const workload = toWorkload(type, raw);
  const marks = readMarks(workload);
  if (!marks || workload.isDeleting) return undefined;
  if (marks.instance && marks.instance !== instance)
    return ofAnother(marks.instance);
  const change = wakeOf(workload, marks);
  if (!change) return { skipped: COUNT_LOST.message, isFailure: true };
  return {
    does: change.description,
    write: writer =>
      changeWorkload({ ...change, workload, isLastChance: true }, writer),
  };
}

function uncordonStep(raw: RawNode, instance: string): Step | undefined {
  const node = toNode(raw);
  if (!node.cordonMark) return undefined;
  if (node.cordonMark.instance !== instance)
    return ofAnother(node.cordonMark.instance);
  const change = liftCordon(node);
  return {
    does: 'unschedulable' in change ? 'uncordon' : 'clear our mark',
    write: writer => writer.changeNode(node, change),
  };
}

async function sleepersOf(
  session: ClusterSession,
  known: Kind,
): Promise<Job[]> {
  const { instance, tasks } = session.settings;
  const type = {
    ...known,
    ...(!known.plural &&
      (await session.client.discover(known.apiVersion, known.kind))),
  };
  if (!type.plural) {
    session.output.warn(
      `The cluster serves no ${type.kind} as ${type.apiVersion}, so none is looked at. If it has them, correct customKinds`,
    );
    return [];
  }
  return session.find(
    type,
    (raw: RawWorkload) => wakeStep(type, raw, instance),
    {
      isOptional: !tasks.sleep.kinds.includes(type.kind),
    },
  );
}

async function wake(session: ClusterSession): Promise<void> {
  const { instance, tasks } = session.settings;
  const [first, ...others] = [
    ...Object.values(KINDS),
    SCALED_OBJECT,
    ...tasks.sleep.customKinds,
  ];
  // The first list shows that the cluster can be read. After that, an unreadable kind (its webhook may be asleep) does not stop the others.
  const sleepers = await sleepersOf(session, first);
  const failing = (kind: string) => (error: Error) => {
    session.fail(`${kind} cannot be listed: ${error.message}`);
    return [];
  };
  for (const type of others)
    sleepers.push(
      ...(await sleepersOf(session, type).catch(failing(type.kind))),
    );
  if (sleepers.length === 0) await session.requireNamespace();
  // The workloads need nodes to run on, whichever namespace they are in.
  const cordons = await session
    .find(NODES, (raw: RawNode) => uncordonStep(raw, instance), {
      namespace: undefined,
      isOptional: !tasks.drain.enabled && !tasks.kill.enabled,
    })
    .catch(failing(NODES.kind));
  await session.perform([...cordons, ...sleepers]);
}

export const wakeCommand: Subcommand<SessionOptions> = {
  define: program =>
    withSessionOptions(
      program
        .command('wake')
        .summary('restore sleepers, and lift our cordons')
        .description(
          'Restores sleepers as they were, and lifts our cordons. A backend that is still running may put them back to sleep, so suspend or stop it first. Custom kinds are found only with --config.',
        ),
    ),
  async run(options, output) {
    let skippedAll = false;
    const code = await ClusterSession.use(options, output, async session => {
      await wake(session);
      skippedAll = session.tally.done === 0 && session.tally.skipped > 0;
    });
    // A wrong instance name wakes nothing. In an emergency, that must not look like success.
    return skippedAll && !options.instance && !options.config
      ? EXIT.incomplete
      : code;
  },
};
