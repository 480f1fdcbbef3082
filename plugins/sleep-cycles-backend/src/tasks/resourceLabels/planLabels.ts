import { ClusterLabels } from 'backstage-plugin-sleep-cycles-node';
import {
  MAX_RESOURCE_LABELS,
  MINUTE,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { union } from 'lodash';
import { Action, Plan, PlanContext } from '../types';

export type LabelAction = Action & { labels: ClusterLabels };

export interface LabelMemory {
  /** The provider's receipt for a change that has not been seen to end. */
  operation?: string;
  /** After an operation that failed. */
  retryAt?: number;
}

const RETRY_AFTER = 5 * MINUTE;

export function planLabels(
  snapshot: ClusterLabels | undefined,
  context: PlanContext<LabelMemory>,
): Plan<LabelAction, LabelMemory> {
  const { config, memory = {}, now, tuning } = context;
  if (!snapshot) return { actions: [], skips: [], memory: {} };

  const wanted = new Map(Object.entries(tuning.resourceLabels.labels));
  const actual = new Map(Object.entries(snapshot.labels));
  const keys = union([...wanted.keys()].sort(), [...actual.keys()].sort());
  const idle = {
    actions: [],
    skips: [],
    memory: {},
    details: {
      labels: keys.map(key => ({
        key,
        wanted: wanted.get(key),
        actual: actual.get(key),
      })),
    },
  };
  const target = { kind: 'Cluster', name: config.gke?.name ?? config.name };
  const changes = [...wanted].filter(
    ([key, value]) => actual.get(key) !== value,
  );

  if (snapshot.isChanging) {
    return {
      ...idle,
      memory,
      isUnfinished: true,
      skips: [
        {
          target,
          reason: 'operation-running',
          message: 'The cloud is applying the labels.',
        },
      ],
    };
  }
  if (changes.length === 0 || context.obstacle) return idle;
  if (memory.operation) {
    // A cancelled operation ends without a failure, so the labels themselves are the proof.
    const message = `The operation ended without the labels in place: ${snapshot.failure ?? 'it was cancelled, or they have changed since'}`;
    const retryAt = now + RETRY_AFTER;
    return {
      ...idle,
      memory: { retryAt },
      changesAt: retryAt,
      reports: [
        {
          type: 'set-labels',
          target,
          entityRefs: [],
          reason: 'operation-failed',
          message,
        },
      ],
    };
  }
  if (now < (memory.retryAt ?? 0) && !context.run) {
    return {
      ...idle,
      memory,
      changesAt: memory.retryAt,
      skips: [
        {
          target,
          reason: 'retry-later',
          message:
            'The last operation failed. It is tried again in a few minutes.',
        },
      ],
    };
  }
  if (keys.length > MAX_RESOURCE_LABELS) {
    const message = `The cluster would have ${keys.length} labels, and Google allows ${MAX_RESOURCE_LABELS}. Remove some.`;
    return {
      ...idle,
      problem: message,
      skips: [{ target, reason: 'too-many-labels', message }],
    };
  }

  const action: LabelAction = {
    type: 'set-labels',
    effect: 'change',
    target,
    entityRefs: [],
    reason: 'labels-differ',
    message: `Set ${changes.map(pair => pair.join('=')).join(', ')}.`,
    // The request replaces the whole set, so everyone else's labels are carried through.
    labels: {
      labels: { ...snapshot.labels, ...Object.fromEntries(changes) },
      version: snapshot.version,
    },
  };
  const busy = context.failureOf(action.type, target);
  return {
    ...idle,
    actions: [action],
    skips: busy?.isBlocked
      ? [{ target, reason: 'cluster-busy', message: busy.message }]
      : [],
    notice: busy?.isBlocked
      ? 'The cluster is busy with another operation, so the labels wait.'
      : undefined,
  };
}
