import { z } from 'zod';
import { dueDeletionSchema } from './deletions';
import { object, problem, reasonCode, text, time } from './fields';
import { overrideSchema, viewerSchema } from './overrides';
import {
  explanationSchema,
  suspensionSchema,
  targetSchema,
  timeWindowSchema,
} from './shared';

/** Something that a task leaves alone, and why. @public */
export type Skip = z.infer<typeof skipSchema>;
export const skipSchema = object({
  ...explanationSchema.shape,
  /** If absent, the skip applies to the whole task. */
  target: targetSchema.optional(),
});

/** Something that a task is about to do, and why. @public */
export type PlannedAction = z.infer<typeof plannedActionSchema>;
export const plannedActionSchema = object({
  ...explanationSchema.shape,
  type: text,
  target: targetSchema,
  /** Whether it would only be recorded. */
  dryRun: z.boolean(),
  /** Why it is likely to be refused. */
  warning: text.optional(),
});

/** @public */
export type DrainProgress = z.infer<typeof drainProgressSchema>;
export const drainProgressSchema = object({
  podsLeft: z.int(),
  /** Sentences that name the first few pods that block the drain. */
  blockers: z.array(text),
});

/** @public */
export type NodeStatus = z.infer<typeof nodeStatusSchema>;
export const nodeStatusSchema = object({
  name: text,
  state: z.enum([
    'ready',
    'not-ready',
    'cordoned',
    'draining',
    'deleting',
    'replacing',
  ]),
  createdAt: time.optional(),
  /** When it reaches `maxAge`. */
  expiresAt: time.optional(),
  killAt: time.optional(),
  drain: drainProgressSchema.optional(),
});

/** @public */
export type ResourceLabelStatus = z.infer<typeof resourceLabelStatusSchema>;
export const resourceLabelStatusSchema = object({
  key: text,
  /** Absent for a label that Sleep Cycles does not manage. */
  wanted: text.optional(),
  actual: text.optional(),
});

/** What a task has observed, apart from what it would do. @public */
export type TaskDetails = z.infer<typeof taskDetailsSchema>;
export const taskDetailsSchema = object({
  nodes: z.array(nodeStatusSchema).optional(),
  /** When kills are allowed, through the next 24 hours. */
  allowedWindows: z.array(timeWindowSchema).optional(),
  labels: z.array(resourceLabelStatusSchema).optional(),
  deletions: z.array(dueDeletionSchema).optional(),
});

/** The answer of `GET /clusters/{name}/tasks/{task}/plan`. @public */
export type TaskPlan = z.infer<typeof taskPlanSchema>;
export const taskPlanSchema = object({
  ...taskDetailsSchema.shape,
  actions: z.array(plannedActionSchema),
  skips: z.array(skipSchema),
});

/** @public */
export type TaskRun = z.infer<typeof taskRunSchema>;
export const taskRunSchema = object({
  /** The time it was due, or asked for. */
  slot: time,
  /** A `stopped` run ended with work left, and a `skipped` run skipped everything that it found. */
  status: z.enum([
    'pending',
    'running',
    'succeeded',
    'failed',
    'stopped',
    'skipped',
    'missed',
  ]),
  finishedAt: time.optional(),
  requestedBy: text.optional(),
  message: text.optional(),
});

/** One thing that happened. @public */
export type HistoryEntry = z.infer<typeof historyEntrySchema>;
export const historyEntrySchema = object({
  ...explanationSchema.shape,
  id: text,
  at: time,
  cluster: text.optional(),
  /** For an override on one namespace. Other entries have theirs in `target`. */
  namespace: text.optional(),
  task: text,
  action: text,
  outcome: z.enum(['done', 'dry-run', 'failed']),
  target: targetSchema.optional(),
  /** Not always a `Reason`, since another release may have written the entry. */
  reason: text,
  /** Who asked for it. If absent, the task acted by itself. */
  actor: text.optional(),
});

/** @public */
export type TaskStatus = z.infer<typeof taskStatusSchema>;
export const taskStatusSchema = object({
  name: text,
  enabled: z.boolean(),
  dryRun: z.boolean(),
  timezone: text,
  suspension: suspensionSchema.optional(),
  /** A suspension that has not begun. */
  bookedSuspension: suspensionSchema.optional(),
  /** What kept its last pass from working. */
  problem: text.optional(),
  /** Where the problem has a code, such as `catalog-settling`. */
  problemReason: reasonCode.optional(),
  /** Why it has nothing to do, or less than configured, such as that Knative is not installed. */
  notice: text.optional(),
  lastRun: taskRunSchema.optional(),
  /** The latest few of the actions that failed in its last run. */
  failures: z.array(historyEntrySchema).optional(),
  nextRun: time.optional(),
});

/** @public */
export type ClusterStatus = z.infer<typeof clusterStatusSchema>;
export const clusterStatusSchema = object({
  name: text,
  alias: text.optional(),
  entityRef: text.optional(),
  /** The backend's clock. */
  now: time,
  /** Whether the caller may run and suspend its tasks. */
  mayOperate: z.boolean(),
  reachable: z.boolean(),
  /** What keeps it from being read. */
  error: text.optional(),
  /** What the enabled tasks need and the credential lacks, such as `patch deployments.apps`. */
  missingPermissions: z.array(text),
  /** True if the cluster did not say which those are. */
  permissionsUnknown: z.boolean().optional(),
  warnings: z.array(text),
  /** Absent while visits are off. Its `problem` is also among the warnings. */
  visits: object({ problem: text.optional() }).optional(),
  /** Likewise, for the activity source. */
  activity: object({ problem: text.optional() }).optional(),
  /** The broken annotations of its entity. */
  problems: z.array(problem),
  tasks: z.array(taskStatusSchema),
  /** Those on the whole cluster. */
  overrides: z.array(overrideSchema).optional(),
  bookings: z.array(overrideSchema).optional(),
  /** Which of those overrides the caller may set and end. */
  viewer: viewerSchema.optional(),
  maxOverrideSeconds: z.number().optional(),
});

/** @public */
export type HistoryPage = z.infer<typeof historyPageSchema>;
export const historyPageSchema = object({
  items: z.array(historyEntrySchema),
  /** Pass as `cursor` to get the next, older page. */
  nextCursor: text.optional(),
});
