import * as api from 'backstage-plugin-sleep-cycles-common/schemas';
import { z } from 'zod';

export interface Operation {
  method: 'get' | 'post' | 'put' | 'delete';
  path: string;
  summary: string;
  query?: z.ZodObject;
  /** Whether query values may hold `:` and `/` unescaped, as entity refs do. */
  allowReserved?: boolean;
  body?: z.ZodObject;
  isBodyOptional?: boolean;
  status: number;
  answer?: z.ZodType;
  /** In place of JSON, it answers with a file of this type. */
  download?: string;
}

const ENTITY = '/entities/{kind}/{namespace}/{name}';
const TASK = '/clusters/{name}/tasks/{task}';

const NamespaceQuery = z.strictObject({
  namespace: z
    .string()
    .regex(/^[a-z0-9-]{1,63}$/)
    .describe('Keeps what concerns this Kubernetes namespace')
    .optional(),
});

const ON_CLUSTER = {
  cluster: z
    .string()
    .min(1)
    .max(200)
    .describe('Keeps what concerns this cluster')
    .optional(),
};

const HistoryQuery = NamespaceQuery.extend({
  task: z
    .string()
    .regex(/^\w{1,50}$/)
    .optional(),
  outcome: api.historyEntrySchema.shape.outcome.optional(),
  limit: z.int().min(1).max(200).optional(),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/)
    .optional(),
});

/** Backstage's error handler writes it, and adds fields of its own. */
export const ErrorAnswer = z.looseObject({
  error: z.looseObject({ name: z.string(), message: z.string() }),
});

/** Every route, by its operation id. The router and the OpenAPI document are built from this. */
export const operations = {
  getAvailability: {
    method: 'get',
    path: ENTITY,
    summary: "An entity's state on each cluster",
    query: api.partsQuerySchema,
    allowReserved: true,
    status: 200,
    answer: api.entityAvailabilitySchema,
  },
  addOverride: {
    method: 'post',
    path: `${ENTITY}/overrides`,
    summary:
      "An override, in place of the caller's earlier one with the same key",
    body: api.overrideRequestSchema,
    status: 201,
    answer: api.overrideSchema,
  },
  previewOverride: {
    method: 'post',
    path: `${ENTITY}/overrides/preview`,
    summary: 'What an override would do and replace. Nothing is stored',
    body: api.overrideRequestSchema,
    status: 200,
    answer: api.overridePreviewSchema,
  },
  endOverride: {
    method: 'delete',
    path: `${ENTITY}/overrides/{id}`,
    summary: 'The override is ended',
    status: 204,
  },
  reprieve: {
    method: 'put',
    path: `${ENTITY}/deletions/{id}/reprieve`,
    summary: 'The deletion is put off',
    body: api.reprieveRequestSchema,
    status: 204,
  },
  endReprieve: {
    method: 'delete',
    path: `${ENTITY}/deletions/{id}/reprieve`,
    summary: 'The deletion is no longer put off',
    status: 204,
  },
  previewDeletion: {
    method: 'get',
    path: `${ENTITY}/deletions/{id}/preview`,
    summary: 'How the deletion would stand now if it were not put off',
    status: 200,
    answer: api.deletionPreviewSchema,
  },
  getEntityHistory: {
    method: 'get',
    path: `${ENTITY}/history`,
    summary: 'What happened, newest first',
    query: HistoryQuery.extend(ON_CLUSTER),
    status: 200,
    answer: api.historyPageSchema,
  },
  getSavings: {
    method: 'get',
    path: `${ENTITY}/savings`,
    summary: 'Estimated savings over 7, 30 and 90 days',
    query: NamespaceQuery.extend(ON_CLUSTER),
    status: 200,
    answer: api.entitySavingsSchema,
  },
  getSuggestion: {
    method: 'get',
    path: `${ENTITY}/suggestion`,
    summary: "The hours that would have covered the last four weeks' use",
    query: api.suggestionQuerySchema,
    status: 200,
    answer: api.suggestionSchema,
  },
  getFleet: {
    method: 'get',
    path: '/fleet',
    summary: 'One list of the fleet, with its savings',
    query: api.fleetQuerySchema,
    allowReserved: true,
    status: 200,
    answer: api.fleetSchema,
  },
  exportSavings: {
    method: 'get',
    path: '/savings.csv',
    summary: 'Savings as they were on each day, for a spreadsheet',
    query: api.savingsExportQuerySchema,
    allowReserved: true,
    status: 200,
    download: 'text/csv',
  },
  getNodeSavings: {
    method: 'get',
    path: '/clusters/{name}/nodes',
    summary: 'Whether sleep has removed nodes, or what holds them',
    status: 200,
    answer: api.nodeSavingsSchema,
  },
  previewSchedule: {
    method: 'post',
    path: '/schedules/preview',
    summary: 'The awake windows that annotations give in a range',
    body: api.previewRequestSchema,
    status: 200,
    answer: api.previewSchema,
  },
  previewScheduleEdit: {
    method: 'post',
    path: `${ENTITY}/schedule/preview`,
    summary: 'The annotations that give an entity a schedule, and its windows',
    body: api.scheduleEditRequestSchema,
    status: 200,
    answer: api.scheduleEditSchema,
  },
  listClusters: {
    method: 'get',
    path: '/clusters',
    summary: 'Every cluster and its tasks',
    status: 200,
    answer: z.array(api.clusterStatusSchema),
  },
  getCluster: {
    method: 'get',
    path: '/clusters/{name}',
    summary: 'A cluster and its tasks',
    status: 200,
    answer: api.clusterStatusSchema,
  },
  getClusterHistory: {
    method: 'get',
    path: '/clusters/{name}/history',
    summary: 'What happened on a cluster, newest first',
    query: HistoryQuery,
    status: 200,
    answer: api.historyPageSchema,
  },
  addClusterOverride: {
    method: 'post',
    path: '/clusters/{name}/overrides',
    summary: 'An override on a whole cluster, or on one of its namespaces',
    body: api.overrideRequestSchema,
    status: 201,
    answer: api.overrideSchema,
  },
  previewClusterOverride: {
    method: 'post',
    path: '/clusters/{name}/overrides/preview',
    summary: 'What an override would do and replace. Nothing is stored',
    body: api.overrideRequestSchema,
    status: 200,
    answer: api.overridePreviewSchema,
  },
  endClusterOverride: {
    method: 'delete',
    path: '/clusters/{name}/overrides/{id}',
    summary: 'The override is ended',
    status: 204,
  },
  visit: {
    method: 'post',
    path: '/clusters/{name}/visits',
    summary: 'What serves a URL is woken, as by a visit',
    body: api.visitRequestSchema,
    status: 200,
    answer: api.visitResultSchema,
  },
  listNamespaces: {
    method: 'get',
    path: '/clusters/{name}/namespaces',
    summary: "A cluster's managed namespaces: all, or one page",
    query: z.strictObject({
      offset: z.int().min(0).optional(),
      limit: z.int().min(1).max(200).optional(),
    }),
    status: 200,
    answer: z.array(api.namespaceStatusSchema),
  },
  getNamespace: {
    method: 'get',
    path: '/clusters/{name}/namespaces/{namespace}',
    summary: 'A managed namespace and its workloads',
    status: 200,
    answer: api.namespaceDetailsSchema,
  },
  getPlan: {
    method: 'get',
    path: `${TASK}/plan`,
    summary: 'What a run would do now, or for sleep at a later time',
    query: z.strictObject({
      at: z.iso.datetime({ offset: true }).optional(),
      run: z.enum(['requested']).optional(),
    }),
    allowReserved: true,
    status: 200,
    answer: api.taskPlanSchema,
  },
  runTask: {
    method: 'post',
    path: `${TASK}/runs`,
    summary: 'A run that starts now',
    status: 202,
    answer: api.taskRunSchema,
  },
  suspendTask: {
    method: 'put',
    path: `${TASK}/suspension`,
    summary: 'The task is suspended',
    body: api.suspensionRequestSchema,
    isBodyOptional: true,
    status: 200,
    answer: api.suspensionSchema,
  },
  resumeTask: {
    method: 'delete',
    path: `${TASK}/suspension`,
    summary: 'The task is resumed',
    status: 204,
  },
} as const satisfies Record<string, Operation>;
