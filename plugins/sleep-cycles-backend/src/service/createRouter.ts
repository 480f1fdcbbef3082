import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createValidatedOpenApiRouter } from '@backstage/backend-openapi-utils';
import { AuditorService, HttpAuthService } from '@backstage/backend-plugin-api';
import { SleepCyclesConfig } from 'backstage-plugin-sleep-cycles-node/internal';
import { Request, Router } from 'express';
import { pick } from 'lodash';
import { audited } from './audited';
import { CallerCredentials } from './Authorizer';
import { ClusterService } from './ClusterService';
import { DeletionService } from './DeletionService';
import { EntityService } from './EntityService';
import { FleetService } from './FleetService';
import { NamespaceService } from './NamespaceService';
import { document } from './openapi/document';
import { Handlers, OperationId } from './openapi/Handlers';
import { operations } from './openapi/operations';
import { OverridePreviewService } from './OverridePreviewService';
import { OverrideService } from './OverrideService';
import { previewSchedule } from './previewSchedule';
import { SavingsService } from './SavingsService';
import { ScheduleEditService } from './ScheduleEditService';
import { SuggestionService } from './SuggestionService';
import { VisitService } from './VisitService';

export interface RouterOptions {
  config: SleepCyclesConfig;
  entities: EntityService;
  overrides: OverrideService;
  overridePreviews: OverridePreviewService;
  scheduleEdits: ScheduleEditService;
  deletions: DeletionService;
  clusters: ClusterService;
  namespaces: NamespaceService;
  fleet: FleetService;
  savings: SavingsService;
  suggestions: SuggestionService;
  visits: VisitService;
  httpAuth: HttpAuthService;
  auditor: AuditorService;
}

const AUDITS: Partial<
  Record<OperationId, { eventId: string; actionType: string }>
> = {
  addOverride: { eventId: 'override', actionType: 'create' },
  endOverride: { eventId: 'override', actionType: 'delete' },
  addClusterOverride: { eventId: 'override', actionType: 'create' },
  endClusterOverride: { eventId: 'override', actionType: 'delete' },
  visit: { eventId: 'visit', actionType: 'create' },
  reprieve: { eventId: 'reprieve', actionType: 'create' },
  endReprieve: { eventId: 'reprieve', actionType: 'delete' },
  runTask: { eventId: 'task-operate', actionType: 'run' },
  suspendTask: { eventId: 'task-operate', actionType: 'suspend' },
  resumeTask: { eventId: 'task-operate', actionType: 'resume' },
};

const AUDITED_FIELDS = [
  'state',
  'cluster',
  'key',
  'from',
  'until',
  'for',
  'forever',
  'reason',
];

function createHandlers({
  config,
  entities,
  overrides,
  overridePreviews,
  scheduleEdits,
  deletions,
  clusters,
  namespaces,
  fleet,
  savings,
  suggestions,
  visits,
}: RouterOptions): Handlers {
  return {
    getAvailability: ({ params, query }, caller) =>
      entities.availability(params, caller, query),
    getEntityHistory: ({ params, query }, caller) =>
      entities.history(params, query, caller),
    getSavings: ({ params, query }, caller) =>
      savings.ofEntity(params, query, caller),
    exportSavings: ({ query }, caller) => savings.export(query, caller),
    getNodeSavings: ({ params }, caller) =>
      savings.ofNodes(params.name, caller),
    addOverride: ({ params, body }, caller) =>
      overrides.addToEntity(params, body, caller),
    previewOverride: ({ params, body }, caller) =>
      overridePreviews.onEntity(params, body, caller),
    previewClusterOverride: ({ params, body }, caller) =>
      overridePreviews.onCluster(params.name, body, caller),
    previewScheduleEdit: ({ params, body }, caller) =>
      scheduleEdits.preview(params, body, caller),
    endOverride: ({ params: { id, ...entity } }, caller) =>
      overrides.endOnEntity(entity, id, caller),
    reprieve: ({ params: { id, ...entity }, body }, caller) =>
      deletions.postponeDeletion(entity, id, body, caller),
    endReprieve: ({ params: { id, ...entity } }, caller) =>
      deletions.postponeDeletion(entity, id, undefined, caller),
    previewDeletion: ({ params: { id, ...entity } }, caller) =>
      deletions.preview(entity, id, caller),
    getSuggestion: ({ params, query }, caller) =>
      suggestions.suggest(params, query, caller),
    visit: ({ params, body }, caller) =>
      visits.visit(params.name, body.url, caller),
    getFleet: ({ query }, caller) => fleet.overview(query, caller),
    previewSchedule: async ({ body }) => previewSchedule(body, config),
    listClusters: (_, caller) => clusters.list(caller),
    getCluster: async ({ params }, caller) =>
      (await clusters.list(caller, params.name))[0],
    getClusterHistory: ({ params, query }, caller) =>
      clusters.history(params.name, query, caller),
    addClusterOverride: ({ params, body }, caller) =>
      overrides.addToCluster(params.name, body, caller),
    endClusterOverride: ({ params }, caller) =>
      overrides.endOnCluster(params.name, params.id, caller),
    listNamespaces: ({ params, query }, caller) =>
      namespaces.list(params.name, query, caller),
    getNamespace: ({ params }, caller) =>
      namespaces.details(params.name, params.namespace, caller),
    getPlan: ({ params, query }, caller) =>
      clusters.plan(params, query, caller),
    runTask: ({ params }, caller) => clusters.run(params, caller),
    suspendTask: ({ params, body }, caller) =>
      clusters.suspend(params, body ?? {}, caller),
    resumeTask: ({ params }, caller) => clusters.resume(params, caller),
  };
}

export function createRouter(options: RouterOptions): Router {
  const { httpAuth, auditor } = options;
  const handlers: Record<
    OperationId,
    (
      request: Request<any, any, any, any>,
      caller: CallerCredentials,
    ) => Promise<unknown>
  > = createHandlers(options);

  async function answer(id: OperationId, request: Request): Promise<unknown> {
    const caller = await httpAuth.credentials(request, {
      allow: ['user', 'service'],
    });
    const handle = () => handlers[id](request, caller);
    if (!AUDITS[id]) return handle();

    const { eventId, actionType } = AUDITS[id];
    const event = await auditor.createEvent({
      eventId,
      severityLevel: 'medium',
      request,
      meta: {
        ...pick(request.body, AUDITED_FIELDS),
        // In the path of an entity, `namespace` is the catalog's.
        ...(request.body?.namespace && {
          kubernetesNamespace: request.body.namespace,
        }),
        ...request.params,
        actionType,
      },
    });
    return audited(event, handle);
  }

  const router: Router = createValidatedOpenApiRouter(document);
  for (const id of Object.keys(operations) as OperationId[]) {
    const { method, path, status } = operations[id];
    router[method](
      path.replace(/{(\w+)}/g, ':$1'),
      async (request, response) => {
        const body = await answer(id, request);
        if (body instanceof Readable)
          await pipeline(body, response.attachment(path.slice(1)));
        else response.status(status).json(body);
      },
    );
  }
  return router;
}
