import {
  reasonNotToSleep,
  hasStatus,
  isOptedInByLabel,
  keyOf,
  Kind,
  KINDS,
  KubernetesObject,
  Namespace,
  NAMESPACES,
  RawWorkload,
  readMarks,
  SCALED_OBJECT,
  Selector,
  toNamespace,
  toWorkload,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Option } from 'commander';
import {
  ClusterSession,
  Job,
  SessionOptions,
  Step,
  withSessionOptions,
} from '../../cluster/ClusterSession';
import { checked, matching, Subcommand } from '../../Subcommand';
import { adoptionOf } from './Claim';
import {
  DOWNSCALER_ONLY,
  downscalerClaim,
  ORIGINAL,
  reportLeftOver,
} from './downscalers';
import { readKubeGreen } from './kubeGreen';

const SOURCES = ['downscaler', 'kube-green', 'terraform'] as const;

interface AdoptOptions extends SessionOptions {
  from?: (typeof SOURCES)[number];
  replicas?: string;
  selector?: Selector;
}

/** The Terraform module recorded nothing, so a count of zero is adopted only where its rules would have applied. */
function reasonToLeaveZero(
  workload: Workload,
  namespace: Namespace | undefined,
  { settings }: ClusterSession,
  selector?: Selector,
): string | undefined {
  const { excludeSelectors, allNamespaces } = settings.tasks.sleep;
  if (settings.protectedNamespaces.has(workload.namespace))
    return 'Its namespace is protected.';
  const hazard = reasonNotToSleep(workload);
  if (hazard?.reason === 'controller-owned') return hazard.message;
  if (selector)
    return selector.matches(workload.labels)
      ? undefined
      : 'It does not match --selector.';
  const isSpared =
    allNamespaces &&
    excludeSelectors.some(exclusion => exclusion.matches(workload.labels));
  return isOptedInByLabel(workload, namespace, settings) && !isSpared
    ? undefined
    : 'No label rule opts it in, so someone may have parked it. To adopt it anyway, use --selector.';
}

/** The Deployments that a Rollout's `workloadRef` names, which have to stay at 0. */
async function findTemplates({
  client,
  options,
}: ClusterSession): Promise<Set<string>> {
  const rollouts = await client
    .list(KINDS.Rollout, (raw: RawWorkload) => toWorkload(KINDS.Rollout, raw), {
      namespace: options.namespace,
    })
    .catch(error => {
      // If it may not list them, the search for sleepers says so.
      if (hasStatus(error, 403, 404)) return [];
      throw error;
    });
  return new Set(
    rollouts.map(({ namespace, templateFrom = '' }) =>
      keyOf({ namespace, name: templateFrom }),
    ),
  );
}

async function adopt(
  session: ClusterSession,
  { from, replicas, selector }: AdoptOptions,
): Promise<void> {
  const reads = (source: AdoptOptions['from']) => !from || from === source;
  const green =
    reads('kube-green') || replicas ? await readKubeGreen(session) : undefined;
  const namespaces = new Map(
    replicas
      ? await session.client.list(
          NAMESPACES,
          (raw: KubernetesObject) =>
            [raw.metadata.name, toNamespace(raw)] as const,
        )
      : [],
  );
  const templates = replicas ? await findTemplates(session) : new Set();

  function stepFor(type: Kind, raw: RawWorkload): Step | undefined {
    const workload = toWorkload(type, raw);
    const { kind, namespace, name } = workload;
    const downscaled = downscalerClaim(raw);
    const greened = green?.claims.get(`${kind}/${namespace}/${name}`);
    const claim =
      (reads('downscaler') && downscaled) || (reads('kube-green') && greened);
    if (claim) return adoptionOf(type, raw, claim, session.settings);

    const isUnclaimed =
      workload.replicas === 0 &&
      !readMarks(workload) &&
      !downscaled &&
      !greened;
    if (isUnclaimed && type === KINDS.CronJob && from === 'downscaler')
      return {
        skipped: `Nothing says who suspended it. If an older GoKubeDownscaler did, annotate it with ${ORIGINAL}=false and adopt again.`,
      };
    const isBareZero =
      isUnclaimed && (type === KINDS.Deployment || type === KINDS.StatefulSet);
    if (!replicas || !isBareZero) return undefined;
    if (type === KINDS.Deployment && templates.has(keyOf(workload)))
      return { skipped: "It only holds a Rollout's template." };
    const skipped = reasonToLeaveZero(
      workload,
      namespaces.get(namespace),
      session,
      selector,
    );
    return skipped
      ? { skipped }
      : adoptionOf(
          type,
          raw,
          { from: 'the Terraform module', count: Number(replicas) },
          session.settings,
        );
  }

  const jobs: Job[] = reads('kube-green') ? green!.leftOver : [];
  for (const type of [...Object.values(KINDS), SCALED_OBJECT]) {
    const isOptional = !session.settings.tasks.sleep.kinds.includes(type.kind);
    jobs.push(
      ...(await session.find(type, (raw: RawWorkload) => stepFor(type, raw), {
        isOptional,
      })),
    );
  }
  for (const resource of reads('downscaler') ? DOWNSCALER_ONLY : [])
    jobs.push(
      ...(await session.find(resource, reportLeftOver, {
        isMetadataOnly: true,
        isOptional: true,
      })),
    );
  if (jobs.length === 0) await session.requireNamespace();
  await session.perform(jobs);
}

export const adoptCommand: Subcommand<AdoptOptions> = {
  define: program =>
    withSessionOptions(
      program
        .command('adopt')
        .summary('take over what another tool left asleep')
        .description(
          "Marks what another tool left asleep as ours, so that it wakes as it was. It scales nothing. Stop that tool first, and delete kube-green's SleepInfos only afterwards: their Secrets hold the counts.",
        )
        .addOption(
          new Option(
            '--from <tool>',
            'read only what this tool left (default: all)',
          ).choices(SOURCES),
        )
        .option(
          '--replicas <count>',
          "also adopt the Terraform module's bare zeros, to wake with this count",
          matching(/^[1-9]\d{0,8}$/, 'a whole number of at least 1'),
        )
        .option(
          '-l, --selector <selector>',
          'the bare zeros to adopt (default: those that the label rules opt in)',
          checked(Selector.parse),
        ),
    ),
  async run(options, output) {
    if (!options.replicas && (options.selector || options.from === 'terraform'))
      throw new Error(
        'Bare zeros have no count. Add --replicas 1, as the Terraform module would wake them',
      );
    return ClusterSession.use(options, output, session =>
      adopt(session, options),
    );
  },
};
