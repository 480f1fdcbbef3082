import { ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import {
  DAY,
  MINUTE,
  parseDuration,
  SECOND,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Option } from 'commander';
import { upperFirst } from 'lodash';
import { Hold } from '../backend/Hold';
import {
  Subject,
  SubjectOptions,
  withSubjectOptions,
} from '../backend/Subject';
import {
  WaitOptions,
  waitUntilAwake,
  withTimeoutOption,
} from '../backend/waitUntilAwake';
import { EXIT } from '../Output';
import { checked, Subcommand } from '../Subcommand';

interface RunOptions extends SubjectOptions, WaitOptions {
  for: number;
  wait: boolean;
  reason: string;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** A terminal sends these to the command itself, and to many commands a second one means "do not clean up". */
const isFromTerminal = (signal: NodeJS.Signals) =>
  (signal === 'SIGINT' || signal === 'SIGQUIT') && isatty(0);

// These are the numbers that a shell gives.
const codeOfSignal = (signal: NodeJS.Signals) =>
  128 + constants.signals[signal];
const NOT_FOUND = 127;
const NOT_EXECUTABLE = 126;

function parseHoldLength(text: string): number {
  const length = parseDuration(text);
  if (length < 3 * SECOND || length > DAY)
    throw new Error(
      'It must be from 3s to 24h. The hold is renewed for as long as the command runs.',
    );
  return length;
}

async function exitCodeOf(
  child: ChildProcess,
  warn: (text: string) => void,
): Promise<number> {
  try {
    const [code, signal] = await once(child, 'exit');
    return code ?? codeOfSignal(signal);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    warn(`The command did not start: ${message}`);
    return code === 'ENOENT' ? NOT_FOUND : NOT_EXECUTABLE;
  }
}

export const runCommand: Subcommand<RunOptions> = {
  define: program =>
    withTimeoutOption(
      withSubjectOptions(
        program
          .command('run')
          .summary('run a command while an entity or a namespace is held awake')
          .description(
            "Wakes it, waits until it is ready, runs the command, and lets go however the command ends. It exits with the command's status.",
          )
          .usage('[options] [entity] -- <command...>')
          .argument('[words...]')
          .addOption(
            new Option(
              '--for <duration>',
              'how long the hold outlasts this process, should it be killed',
            )
              .argParser(checked(parseHoldLength))
              .default(30 * MINUTE, '30m'),
          )
          .option('--no-wait', 'run the command at once, as for a first deploy')
          .option(
            '--reason <text>',
            'shown to others, and in history',
            'sleep-cycles run',
          ),
      ),
    ),
  async run(options, output, words, [command, ...args]) {
    const [entity, ...others] = words.slice(0, -1 - args.length);
    if (!command || others.length)
      throw new Error(
        'Put the command after --, as in: sleep-cycles run checkout -- npm test',
      );
    const subject = await Subject.find(entity, options);
    await subject.status();

    // Standard output is the command's.
    const tell = (message: string, more = {}) =>
      output.warn(
        options.json ? JSON.stringify({ message, ...more }) : message,
      );
    const hold = new Hold(subject, options, tell);
    const interrupted = new AbortController();
    let child: ChildProcess | undefined;
    const onSignal = (signal: NodeJS.Signals) => {
      interrupted.abort(signal);
      if (!isFromTerminal(signal)) child?.kill(signal);
    };
    SIGNALS.forEach(signal => process.on(signal, onSignal));
    try {
      await hold.take();
      const { status, failure } = options.wait
        ? await waitUntilAwake(subject, options, tell, interrupted.signal)
        : {};
      if (interrupted.signal.aborted)
        return codeOfSignal(interrupted.signal.reason);
      if (failure) {
        tell(
          `error: ${subject.name} is not awake, so the command was not run. ${failure}`,
          { status },
        );
        return EXIT.incomplete;
      }
      if (status) tell(`${upperFirst(subject.name)} is awake.`, { status });
      child = spawn(command, args, { stdio: 'inherit' });
      return await exitCodeOf(child, tell);
    } finally {
      await hold.release();
      SIGNALS.forEach(signal => process.off(signal, onSignal));
    }
  },
};
