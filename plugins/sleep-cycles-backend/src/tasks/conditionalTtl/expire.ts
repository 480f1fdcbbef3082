import {
  StaleError,
  toSecondsTimestamp,
  CONDITIONAL_TTLS,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { omit, union } from 'lodash';
import { ClusterWriter } from '../ClusterWriter';
import { isExcluded } from '../cleanup/scope';
import { assess } from './assess';
import {
  ConditionalTtl,
  FINALIZERS,
  Pins,
  PINS_MARK,
  ReadyCondition,
  readyOf,
} from './ConditionalTtl';
import { TargetResolver, ResolvedTarget } from './TargetResolver';

// etcd takes about 1.5 MB for an object, and 256 KB for its annotations.
const SNAPSHOT_ITEMS = 20;
const MAX_SNAPSHOT_BYTES = 600_000;
const MAX_PINS_BYTES = 200_000;

export function writeStatus(
  ttl: ConditionalTtl,
  ready: ReadyCondition,
  now: number,
  writer: ClusterWriter,
  more = {},
): Promise<ConditionalTtl> {
  const before = readyOf(ttl);
  const lastTransitionTime =
    (before?.status === ready.status && before.lastTransitionTime) ||
    toSecondsTimestamp(now);
  const conditions = [
    {
      type: 'Ready',
      ...ready,
      observedGeneration: ttl.metadata.generation,
      lastTransitionTime,
    },
  ];
  return writer.mergePatch(
    CONDITIONAL_TTLS,
    ttl.metadata,
    { status: { conditions, ...more } },
    'status',
  );
}

function snapshotOf(
  { spec, objects, state }: ResolvedTarget,
  isBrief: boolean,
) {
  const shrink = (object: ResolvedTarget['objects'][number]) => {
    const { name, namespace, uid } = object.metadata;
    return isBrief
      ? {
          apiVersion: object.apiVersion,
          kind: object.kind,
          metadata: { name, namespace, uid },
        }
      : { ...object, metadata: omit(object.metadata, 'managedFields') };
  };
  const truncation = objects.length > SNAPSHOT_ITEMS && {
    truncatedItemCount: objects.length,
  };
  const kept = spec.reference?.name
    ? objects.map(shrink)[0]
    : {
        ...state,
        items: objects.slice(0, SNAPSHOT_ITEMS).map(shrink),
        ...truncation,
      };
  return {
    name: spec.name,
    delete: Boolean(spec.delete),
    includeWhenEvaluating: Boolean(spec.includeWhenEvaluating),
    state: kept,
  };
}

/** Judges the live object once more, records what it saw, adds the finalizers, and deletes it. */
export async function expire(
  planned: ConditionalTtl,
  booked: number,
  resolver: TargetResolver,
  now: number,
  writer: ClusterWriter,
): Promise<void> {
  const live = await writer.find<ConditionalTtl>(
    CONDITIONAL_TTLS,
    planned.metadata,
  );
  if (
    live?.metadata.uid !== planned.metadata.uid ||
    live.metadata.deletionTimestamp ||
    isExcluded(live)
  )
    throw new StaleError();
  const keeps = await resolver.keeps();
  const { ready, targets, takes, leaves, release, isReleaseKept } =
    await assess(live, resolver, keeps, now);
  if (ready.reason !== 'Terminating' || takes.length > booked)
    throw new StaleError();

  // What is kept now was not counted against the cap, so it stays even if its keep ends first.
  const pins: Pins = {
    targets: targets.map(({ spec, resource, objects }) =>
      Object.fromEntries(
        objects
          .filter(object => spec.delete && !keeps.spares(resource, object, now))
          .map(({ metadata }) => [metadata.name, metadata.uid]),
      ),
    ),
    release: release && !isReleaseKept ? release.secret.metadata.uid : '',
    leaves: release && !isReleaseKept ? leaves : undefined,
  };
  if (JSON.stringify(pins).length > MAX_PINS_BYTES)
    throw new Error('It has too many targets to record. Split it');
  const isBrief =
    JSON.stringify(targets.map(target => snapshotOf(target, false))).length >
    MAX_SNAPSHOT_BYTES;
  const recorded = await writeStatus(live, ready, now, writer, {
    evaluationTime: toSecondsTimestamp(now),
    targets: targets.map(target => snapshotOf(target, isBrief)),
  });
  const armed = await writer.mergePatch(CONDITIONAL_TTLS, recorded.metadata, {
    metadata: {
      finalizers: union(
        recorded.metadata.finalizers,
        Object.values(FINALIZERS),
      ),
      annotations: { [PINS_MARK]: JSON.stringify(pins) },
    },
  });
  await writer.deleteAsRead(CONDITIONAL_TTLS, armed);
  // So that the next round sees the deletion without waiting for the watch.
  await writer.find(CONDITIONAL_TTLS, armed.metadata);
}
