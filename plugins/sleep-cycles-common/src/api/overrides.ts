import { z } from 'zod';
import { LIMITS } from '../limits';
import { OVERRIDE_STATES } from './constants';
import {
  clusterName,
  duration,
  freeTextReason,
  namespaceName,
  object,
  text,
  time,
} from './fields';

/** A time-limited exception to a schedule. @public */
export type Override = z.infer<typeof overrideSchema>;
export const overrideSchema = object({
  id: text,
  /** The entity it was set on: this one, or its System, Domain or Group. Empty for a whole cluster or namespace. */
  entityRef: text,
  state: z.enum(OVERRIDE_STATES),
  /** If absent, it applies on every cluster. */
  cluster: text.optional(),
  /** If absent, it applies in every namespace. */
  namespace: text.optional(),
  /** It does not apply to a later namespace of the same name. */
  namespaceUid: text.optional(),
  key: text.optional(),
  reason: freeTextReason.optional(),
  createdBy: text,
  createdAt: time,
  /** For a booking: when it begins. */
  from: time.optional(),
  until: time,
});

/** The body of `POST ENTITY/overrides` and `POST /clusters/{name}/overrides`. It takes one of `until` and `for`. @public */
export type OverrideRequest = z.infer<typeof overrideRequestSchema>;
export const overrideRequestSchema = object({
  state: z.enum(OVERRIDE_STATES),
  /** Makes it a booking, which begins at this time. `for` counts from it. */
  from: time.optional(),
  until: time.optional(),
  /** A duration, such as `2h`, `1h30m` or `{ hours: 2 }`. */
  for: duration.optional(),
  cluster: clusterName.optional(),
  /** A managed Kubernetes namespace. */
  namespace: namespaceName.optional(),
  /** Lets one caller hold several overrides, one for each key. */
  key: text
    .min(1)
    .max(LIMITS.keyLength)
    .describe(
      "It replaces only the caller's overrides with the same key, or with none if it has none",
    )
    .optional(),
  reason: freeTextReason.optional(),
});

/** The caller, and which controls they may use. @public */
export type Viewer = z.infer<typeof viewerSchema>;
export const viewerSchema = object({
  ref: text,
  mayWake: z.boolean(),
  mayControl: z.boolean(),
  /** For a caller who may not control it and is no owner: the owners, whom they can ask. */
  owners: z.array(text).optional(),
  /** If some of the listed overrides are inherited: the ids of all that the caller may end. */
  mayEnd: z.array(text).optional(),
});
