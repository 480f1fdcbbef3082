import {
  ClusterClient,
  ClusterConfig,
  Connection,
  hasStatus,
  KubernetesObject,
  KubernetesWriter,
  ListOptions,
  NAMESPACES,
  ObjectName,
  readKubeconfig,
  Resource,
  StaleError,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Command, Option } from 'commander';
import pLimit from 'p-limit';
import {
  clusterSettings,
  SettingsOptions,
  withSettingsOptions,
} from '../files/clusterSettings';
import { EXIT, Output } from '../Output';
import { kubernetesName } from '../Subcommand';

export interface SessionOptions extends SettingsOptions {
  all?: boolean;
  namespace?: string;
  kubeconfig?: string;
  context?: string;
  dryRun?: boolean;
}

/** What to do with one object: a write, or why there is none. */
export type Step =
  | { does: string; write(writer: KubernetesWriter): Promise<unknown> }
  | { skipped: string; isFailure?: boolean };

export interface Job {
  resource: Resource;
  object: KubernetesObject;
  /** Called again with the live object if that has changed meanwhile. */
  stepFor(object: never): Step | undefined;
}

const CONCURRENCY = 16;
const ATTEMPTS = 5;

export function withSessionOptions(command: Command): Command {
  return withSettingsOptions(
    command
      .addOption(
        new Option('-A, --all', 'in every namespace').conflicts('namespace'),
      )
      .option('-n, --namespace <name>', 'in one namespace', kubernetesName)
      .option('--dry-run', 'print what it would do, and change nothing')
      .option('--kubeconfig <file>', 'default: as for kubectl')
      .option('--context <name>', "default: the kubeconfig's current one"),
  );
}

/** One command's reads and writes on a cluster. Every write goes through `perform`, which skips it in a dry run. */
export class ClusterSession {
  readonly tally = { done: 0, skipped: 0, failed: 0 };

  static async use(
    options: SessionOptions,
    output: Output,
    work: (session: ClusterSession) => Promise<void>,
  ): Promise<number> {
    if (!options.all && !options.namespace)
      throw new Error('Say where: --all, or -n NAMESPACE');
    if (options.cluster && !options.context && !options.kubeconfig)
      throw new Error(
        '--cluster chooses only the settings. Say where to connect, with --context or --kubeconfig',
      );
    const settings = await clusterSettings(options, output);
    const kubeConfig = await readKubeconfig({
      path: options.kubeconfig,
      context: options.context,
    });
    output.warn(
      `Reading ${kubeConfig.getCurrentContext()} at ${kubeConfig.getCurrentCluster()!.server}`,
    );
    const session = new ClusterSession(
      new ClusterClient(new Connection(async () => kubeConfig)),
      settings,
      options,
      output,
    );
    try {
      await work(session);
    } finally {
      session.client.close();
    }
    const { done, skipped, failed } = session.tally;
    output.print(
      `${done} ${options.dryRun ? 'would be changed' : 'changed'}, ${skipped} left alone, ${failed} failed`,
    );
    return failed ? EXIT.incomplete : EXIT.ok;
  }

  private constructor(
    readonly client: ClusterClient,
    readonly settings: ClusterConfig,
    readonly options: SessionOptions,
    readonly output: Output,
  ) {}

  /** The jobs for a kind's objects. A kind that is not served has none, nor has an optional one that is forbidden. */
  async find<Raw extends KubernetesObject>(
    resource: Resource,
    stepFor: (object: Raw) => Step | undefined,
    { isOptional, ...list }: ListOptions & { isOptional?: boolean } = {},
  ): Promise<Job[]> {
    try {
      const jobs = await this.client.list(
        resource,
        (object: Raw) =>
          stepFor(object) ? [{ resource, object, stepFor }] : [],
        { namespace: this.options.namespace, ...list },
      );
      return jobs.flat();
    } catch (error) {
      if (isOptional && hasStatus(error, 403))
        this.output.warn(
          `The credential may not list ${resource.plural}, so none is looked at`,
        );
      else if (!hasStatus(error, 404)) throw error;
      return [];
    }
  }

  names(resource: Resource): Promise<ObjectName[]> {
    return this.client.list(
      resource,
      ({ metadata: { namespace, name } }) => ({ namespace, name }),
      { namespace: this.options.namespace, isMetadataOnly: true },
    );
  }

  /** Listing in a misspelt namespace finds nothing, and looks like success. */
  async requireNamespace(): Promise<void> {
    const { namespace } = this.options;
    if (!namespace) return;
    const options = { fieldSelector: `metadata.name=${namespace}` };
    // A credential for one namespace may not list them.
    const found = await this.client
      .list(NAMESPACES, () => true, options)
      .catch(() => [true]);
    if (found.length === 0)
      throw new Error(`The cluster has no namespace ${namespace}`);
  }

  fail(message: string): void {
    this.tally.failed++;
    this.output.print(`FAILED: ${message}`);
  }

  /** Prints a line for each job as it ends. One that fails does not stop the rest. */
  async perform(jobs: Job[]): Promise<void> {
    const limit = pLimit(CONCURRENCY);
    let ended = 0;
    await Promise.all(
      jobs.map(job =>
        limit(async () => {
          const [outcome, text] = await this.#attempt(job).catch(
            ({ message }) => ['failed', message] as const,
          );
          const { namespace, name } = job.object.metadata;
          this.tally[outcome]++;
          const prefix = {
            done: this.options.dryRun ? 'would ' : '',
            skipped: 'left alone: ',
            failed: 'FAILED: ',
          }[outcome];
          this.output.print(
            `[${++ended}/${jobs.length}] ${job.resource.kind} ${namespace ? `${namespace}/` : ''}${name}: ${prefix}${text}`,
          );
        }),
      ),
    );
  }

  async #attempt({
    resource,
    object,
    stepFor,
  }: Job): Promise<readonly [keyof ClusterSession['tally'], string]> {
    let live: KubernetesObject | undefined = object;
    for (let attempt = 1; ; attempt++) {
      const step = (live && stepFor(live as never)) ?? {
        skipped: 'Someone else has seen to it meanwhile.',
      };
      if ('skipped' in step)
        return [step.isFailure ? 'failed' : 'skipped', step.skipped];
      try {
        if (!this.options.dryRun)
          await step.write(new KubernetesWriter(this.client));
        return ['done', step.does];
      } catch (error) {
        if (!(error instanceof StaleError) || attempt === ATTEMPTS) throw error;
        live = await this.client.find(resource, object.metadata);
      }
    }
  }
}
