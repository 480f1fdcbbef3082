import {
  describeEntity,
  Explanation,
} from 'backstage-plugin-sleep-cycles-common';
import {
  annotationContextOf,
  EntityRecord,
  Namespace,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { PlanContext } from '../types';

/** What is remembered of a Service's threshold. */
export interface StoredThreshold {
  /** The longest that an annotation has last asked for. A broken one may mean `never`. */
  asked?: number;
  /** When that last became shorter. */
  shortenedAt?: number;
}

// JSON has no infinity.
const NEVER = Number.MAX_SAFE_INTEGER;

/**
 * An entity can only lengthen the threshold. One that leaves the catalog takes its annotation
 * with it, which must not have a Service deleted before it was ever listed as due.
 *
 * @returns how long the Service must be idle, or why it is kept
 */
export function thresholdOf(
  entities: EntityRecord[],
  namespace: Namespace | undefined,
  before: StoredThreshold = {},
  { config, now, policy }: PlanContext,
): { threshold: number | Explanation; stored: StoredThreshold } {
  const configured = config.tasks.idleKnative.threshold;
  let threshold = configured;
  for (const entity of entities.length ? entities : [undefined]) {
    const { deleteAfterIdle = 0, problems } = policy.settings(
      annotationContextOf(namespace, config),
      entity,
    );
    if (problems.length)
      return {
        stored: { asked: NEVER },
        threshold: {
          reason: 'broken-annotation',
          message: `An annotation of ${describeEntity(problems[0].entityRef)} is broken.`,
        },
      };
    if (deleteAfterIdle === Infinity)
      return {
        stored: { asked: NEVER },
        threshold: {
          reason: 'never',
          message: `${entity ? describeEntity(entity.ref) : 'Its namespace'} has sleep-cycles/delete-after-idle: never.`,
        },
      };
    threshold = Math.max(threshold, deleteAfterIdle);
  }
  return {
    threshold,
    stored: {
      asked: threshold > configured ? threshold : undefined,
      shortenedAt: threshold < (before.asked ?? 0) ? now : before.shortenedAt,
    },
  };
}
