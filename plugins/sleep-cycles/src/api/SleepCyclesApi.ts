import { createApiRef } from '@backstage/core-plugin-api';
import {
  ClusterStatus,
  DeletionPreview,
  HistoryEntry,
  Suspension,
  SuspensionRequest,
  TaskPlan,
  TaskRun,
  EntityAvailability,
  EntitySavings,
  Fleet,
  FleetQuery,
  HistoryPage,
  NamespaceDetails,
  NodeSavings,
  Override,
  OverridePreview,
  OverrideRequest,
  PartsQuery,
  Preview,
  PreviewRequest,
  ReprieveRequest,
  SavingsExportQuery,
  ScheduleEdit,
  ScheduleEditRequest,
  Suggestion,
  SuggestionQuery,
  VisitResult,
} from 'backstage-plugin-sleep-cycles-common';

/** The backend's routes. An error response is thrown as a `ResponseError`. @public */
export interface SleepCyclesApi {
  getAvailability(
    entityRef: string,
    parts?: PartsQuery,
  ): Promise<EntityAvailability>;
  getHistory(
    entityRef: string,
    page: {
      limit?: number;
      cursor?: string;
      cluster?: string;
      namespace?: string;
    },
  ): Promise<HistoryPage>;
  addOverride(entityRef: string, request: OverrideRequest): Promise<Override>;
  endOverride(entityRef: string, id: string): Promise<void>;
  previewSchedule(request: PreviewRequest): Promise<Preview>;
  reprieve(
    entityRef: string,
    id: string,
    request: ReprieveRequest,
  ): Promise<void>;
  endReprieve(entityRef: string, id: string): Promise<void>;
  getSavings(
    entityRef: string,
    namespace?: string,
    cluster?: string,
  ): Promise<EntitySavings>;
  getFleet(query: FleetQuery): Promise<Fleet>;
  getClusters(): Promise<ClusterStatus[]>;
  getClusterHistory(
    cluster: string,
    page: {
      limit?: number;
      cursor?: string;
      task?: string;
      outcome?: HistoryEntry['outcome'];
      namespace?: string;
    },
  ): Promise<HistoryPage>;
  getPlan(
    cluster: string,
    task: string,
    query?: { run?: 'requested' },
  ): Promise<TaskPlan>;
  runTask(cluster: string, task: string): Promise<TaskRun>;
  suspendTask(
    cluster: string,
    task: string,
    reason?: string,
    period?: Omit<SuspensionRequest, 'reason'>,
  ): Promise<Suspension>;
  resumeTask(cluster: string, task: string): Promise<void>;
  /** The controls for whole namespaces and clusters need this and the next two. */
  getNamespace?(cluster: string, namespace: string): Promise<NamespaceDetails>;
  addClusterOverride?(
    cluster: string,
    request: OverrideRequest,
  ): Promise<Override>;
  endClusterOverride?(cluster: string, id: string): Promise<void>;
  /** Without this and the next, the controls cannot say what an override would do or replace. */
  previewOverride?(
    entityRef: string,
    request: OverrideRequest,
  ): Promise<OverridePreview>;
  previewClusterOverride?(
    cluster: string,
    request: OverrideRequest,
  ): Promise<OverridePreview>;
  /** Without it, there is no schedule editor. */
  previewScheduleEdit?(
    entityRef: string,
    request: ScheduleEditRequest,
  ): Promise<ScheduleEdit>;
  /** The page that wakes for a visitor needs this. */
  visit?(cluster: string, url: string): Promise<VisitResult>;
  /** Without it, no hours are suggested. */
  getSuggestion?(
    entityRef: string,
    query: SuggestionQuery,
  ): Promise<Suggestion>;
  /** Without it, the fleet page does not say what holds the nodes. */
  getNodeSavings?(cluster: string): Promise<NodeSavings>;
  /** Without it, Stop keeping does not evaluate conditions before it asks. */
  previewDeletion?(entityRef: string, id: string): Promise<DeletionPreview>;
  /** Without it, savings cannot be exported. */
  exportSavings?(query: SavingsExportQuery): Promise<Blob>;
}

/** @public */
export const sleepCyclesApiRef = createApiRef<SleepCyclesApi>({
  id: 'plugin.sleep-cycles.service',
});
