import { z } from 'zod';
import {
  environmentAvailabilitySchema,
  workloadStatusSchema,
} from './entities';
import { object, problem, text, time } from './fields';
import { overrideSchema, viewerSchema } from './overrides';
import { entitySavingsSchema } from './savings';

/** An item of `GET /clusters/{name}/namespaces`. @public */
export type NamespaceStatus = z.infer<typeof namespaceStatusSchema>;
export const namespaceStatusSchema = object({
  cluster: text,
  ...environmentAvailabilitySchema.omit({
    isManaged: true,
    waitsFor: true,
    windows: true,
    neededWindows: true,
    holidays: true,
  }).shape,
  /** The broken annotations of the Namespace. */
  problems: z.array(problem),
  /** Those on the whole namespace or cluster, and not those on entities. */
  overrides: z.array(overrideSchema),
  bookings: z.array(overrideSchema),
});

/** The answer of `GET /clusters/{name}/namespaces/{namespace}`. @public */
export type NamespaceDetails = z.infer<typeof namespaceDetailsSchema>;
export const namespaceDetailsSchema = object({
  ...environmentAvailabilitySchema.shape,
  ...namespaceStatusSchema.shape,
  workloads: z.array(workloadStatusSchema),
  savings: entitySavingsSchema,
  dryRun: z.boolean(),
  /** The backend's clock. */
  now: time,
  viewer: viewerSchema,
  maxOverrideSeconds: z.number(),
});
