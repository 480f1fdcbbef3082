import { randomUUID } from 'node:crypto';
import {
  BlockedError,
  describeDuration,
  KubernetesObject,
  SECOND,
  StaleError,
  toSecondsTimestamp,
  CONDITIONAL_TTLS,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { once, without } from 'lodash';
import { ClusterWriter } from '../ClusterWriter';
import { Release } from '../../helm/Release';
import {
  ConditionalTtl,
  FINALIZERS,
  MAX_TARGETS,
  pinsOf,
  releaseOf,
  TargetSpec,
} from './ConditionalTtl';
import { HookRunning } from './Hooks';
import { GIVE_UP_AFTER } from './planCleanup';
import { OutOfBoundsError } from './TargetResolver';
import { remove, waitFor } from './removal';
import { tryEach } from './tryEach';
import { Finalization } from './types';
import { uninstall } from './uninstall';

const SINK_DEADLINE = 5 * SECOND;

function predatesEvaluation(
  { metadata }: KubernetesObject,
  ttl: ConditionalTtl,
): boolean {
  return (
    Date.parse(metadata.creationTimestamp) <=
    Date.parse(ttl.status?.evaluationTime ?? ttl.metadata.deletionTimestamp!)
  );
}

/** Whether the conditions saw this very object. cleaner-controller left no pins, and its snapshot may be cut short. */
function wasEvaluated(
  { metadata }: KubernetesObject,
  spec: TargetSpec,
  index: number,
  ttl: ConditionalTtl,
): boolean {
  const { targets } = pinsOf(ttl);
  if (targets) return targets[index]?.[metadata.name] === metadata.uid;

  const state = ttl.status?.targets?.find(
    ({ name }) => name === spec.name,
  )?.state;
  const seen = (state?.items ?? [state]).find(
    item => item?.metadata?.name === metadata.name,
  )?.metadata;
  if (seen?.uid) return seen.uid === metadata.uid;
  const isComplete = state?.items && !('truncatedItemCount' in state) && !seen;
  return !isComplete && predatesEvaluation({ metadata }, ttl);
}

async function deleteTargets({
  ttl,
  resolver,
  writer,
  now,
  wasBlocked,
}: Finalization): Promise<void> {
  const recordEvent = (reason: string, message: string) =>
    writer.recordEvent(CONDITIONAL_TTLS, ttl, reason, message);
  const holds: Array<string | undefined> = [];
  const spared: string[] = [];
  const release = releaseOf(ttl);
  await tryEach(
    (ttl.spec?.targets ?? []).slice(0, MAX_TARGETS).entries(),
    async ([index, spec]) => {
      if (!spec.delete) return;
      const { resource, objects } = await resolver.resolve(spec);
      const readKeeps = once(() => resolver.keeps());
      for (const object of objects) {
        if (!wasEvaluated(object, spec, index, ttl)) continue;
        // The uninstall needs the release's history, and deletes it last.
        if (release && Release.isRevision(object, release)) continue;
        const title = `${resource.kind} ${object.metadata.name}`;
        if (object.metadata.deletionTimestamp) {
          holds.push(await remove(resource, object, writer));
        } else if ((await readKeeps()).spares(resource, object, now)) {
          spared.push(title);
        } else {
          const hold = await remove(resource, object, writer);
          holds.push(hold);
          await (hold
            ? recordEvent('TargetDeleting', hold)
            : recordEvent('TargetDeleted', `Deleted ${title}`));
        }
      }
    },
  );
  waitFor(holds);
  if (wasBlocked)
    await recordEvent('TargetDeleted', 'The targets that were held have gone');
  if (spared.length)
    await recordEvent('TargetKept', `Kept or excluded: ${spared.join(', ')}`);
}

/** Why a release is not the one that the conditions were true of. */
function changeOf({ secret }: Release, ttl: ConditionalTtl) {
  const pinned = pinsOf(ttl).release;
  if (pinned === '') return 'was absent or kept when the conditions were met';
  const isSame =
    pinned === undefined
      ? predatesEvaluation(secret, ttl)
      : pinned === secret.metadata.uid;
  return isSame
    ? undefined
    : 'has been deployed again since the conditions were met';
}

async function uninstallRelease(finalization: Finalization): Promise<void> {
  const { ttl, resolver, writer, now } = finalization;
  const name = releaseOf(ttl);
  const release = name && (await resolver.release(name));
  if (!release) return;
  const keeps = await resolver.keeps();
  const keep = keeps.ofRelease(name, now);
  const why = keep ? `is kept by ${keep.by}` : changeOf(release, ttl);
  if (why)
    throw new OutOfBoundsError(`Helm release ${name} ${why}, so it stays`);
  const spared = await uninstall(release, keeps, finalization);
  await writer.recordEvent(
    CONDITIONAL_TTLS,
    ttl,
    'HelmReleaseUninstalled',
    `Uninstalled Helm release ${name}${spared.length ? `. Kept or excluded: ${spared.join(', ')}` : ''}`,
  );
}

/** cleaner-controller's snapshots hold Secrets whole. */
function withoutSecrets(
  _: string,
  value: { kind?: string; metadata?: object } | undefined,
) {
  const isSecret = value?.kind === 'Secret' && value.metadata;
  return isSecret
    ? {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { ...value.metadata, annotations: undefined },
      }
    : value;
}

async function sendEvent({
  ttl,
  resolver,
  writer,
  now,
}: Finalization): Promise<void> {
  const {
    metadata: { name, namespace },
    spec,
    status,
  } = ttl;
  if (!spec?.cloudEventSink) return;
  const url = resolver.sink(spec.cloudEventSink);
  const headers = {
    'content-type': 'application/json',
    'ce-specversion': '1.0',
    'ce-id': randomUUID(),
    'ce-type': 'conditionalTTL.deleted',
    'ce-source': 'cleaner.vtex.io/finalizer',
    'ce-time': toSecondsTimestamp(
      Date.parse(status?.evaluationTime ?? '') || now,
    ),
  };
  const body = JSON.stringify(
    { name, namespace, targets: status?.targets ?? [] },
    withoutSecrets,
  );
  // A redirect could lead anywhere. Messages name only the host, since a path may hold a token.
  const response = await fetch(url, {
    method: 'POST',
    headers,
    body,
    redirect: 'manual',
    signal: AbortSignal.timeout(SINK_DEADLINE),
  }).catch(() => {
    throw new Error(`The sink at ${url.host} does not answer`);
  });
  await response.body?.cancel();
  if (!response.ok)
    throw new Error(`The sink at ${url.host} answered ${response.status}`);
  await writer.recordEvent(
    CONDITIONAL_TTLS,
    ttl,
    'EventDelivered',
    `Delivered to ${url.host}`,
  );
}

const STEPS = {
  [FINALIZERS.targets]: { run: deleteTargets, failure: 'DeleteTargetFailed' },
  [FINALIZERS.release]: {
    run: uninstallRelease,
    failure: 'HelmUninstallFailed',
  },
  [FINALIZERS.event]: { run: sendEvent, failure: 'EventDeliveryFailed' },
};

export async function removeFinalizers(
  ttl: ConditionalTtl,
  finalizers: string[],
  writer: ClusterWriter,
): Promise<void> {
  await writer.mergePatch(CONDITIONAL_TTLS, ttl.metadata, {
    metadata: { finalizers: without(ttl.metadata.finalizers, ...finalizers) },
  });
}

export async function abandon(
  finalizer: string,
  message: string,
  { ttl, writer }: Pick<Finalization, 'ttl' | 'writer'>,
): Promise<void> {
  await writer.recordWarning(
    CONDITIONAL_TTLS,
    ttl,
    STEPS[finalizer].failure,
    message,
  );
  await removeFinalizers(ttl, [finalizer], writer);
}

/**
 * Does one finalizer's work, and removes it. Each step can be repeated after a crash.
 * One that keeps failing is given up, so that it blocks neither the object nor its namespace.
 */
export async function finalize(
  finalizer: string,
  finalization: Finalization,
): Promise<void> {
  const { ttl, writer, spent } = finalization;
  const { run, failure } = STEPS[finalizer];
  try {
    await run(finalization);
  } catch (error) {
    if (error instanceof StaleError || error instanceof HookRunning)
      throw error;
    const { message } = error as Error;
    // It is not allowed, and a retry would not change that.
    if (error instanceof OutOfBoundsError) {
      await abandon(finalizer, message, finalization);
    } else if (spent >= GIVE_UP_AFTER) {
      const last = `Gave up after ${describeDuration(GIVE_UP_AFTER)}: ${message}`;
      await abandon(finalizer, last, finalization);
      throw new Error(last);
    } else if (!(error instanceof BlockedError)) {
      await writer.recordWarning(CONDITIONAL_TTLS, ttl, failure, message);
    }
    throw error;
  }
  await removeFinalizers(finalization.ttl, [finalizer], writer);
}
