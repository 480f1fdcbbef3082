import { parseEntityRef } from '@backstage/catalog-model';
import { DiscoveryApi, FetchApi } from '@backstage/core-plugin-api';
import { ResponseError } from '@backstage/errors';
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
import { SleepCyclesApi } from './SleepCyclesApi';

function entityPath(entityRef: string): string[] {
  const { kind, namespace, name } = parseEntityRef(entityRef);
  return ['entities', kind, namespace, name];
}

export class SleepCyclesClient implements SleepCyclesApi {
  constructor(
    private readonly discoveryApi: DiscoveryApi,
    private readonly fetchApi: FetchApi,
  ) {}

  getAvailability(
    entityRef: string,
    query?: PartsQuery,
  ): Promise<EntityAvailability> {
    return this.request('GET', entityPath(entityRef), { query });
  }

  getHistory(
    entityRef: string,
    query: {
      limit?: number;
      cursor?: string;
      cluster?: string;
      namespace?: string;
    },
  ): Promise<HistoryPage> {
    return this.request('GET', [...entityPath(entityRef), 'history'], {
      query,
    });
  }

  addOverride(entityRef: string, body: OverrideRequest): Promise<Override> {
    return this.request('POST', [...entityPath(entityRef), 'overrides'], {
      body,
    });
  }

  endOverride(entityRef: string, id: string): Promise<void> {
    return this.request('DELETE', [...entityPath(entityRef), 'overrides', id]);
  }

  previewSchedule(body: PreviewRequest): Promise<Preview> {
    return this.request('POST', ['schedules', 'preview'], { body });
  }

  reprieve(
    entityRef: string,
    id: string,
    body: ReprieveRequest,
  ): Promise<void> {
    return this.request(
      'PUT',
      [...entityPath(entityRef), 'deletions', id, 'reprieve'],
      { body },
    );
  }

  endReprieve(entityRef: string, id: string): Promise<void> {
    return this.request('DELETE', [
      ...entityPath(entityRef),
      'deletions',
      id,
      'reprieve',
    ]);
  }

  getSavings(
    entityRef: string,
    namespace?: string,
    cluster?: string,
  ): Promise<EntitySavings> {
    return this.request('GET', [...entityPath(entityRef), 'savings'], {
      query: { namespace, cluster },
    });
  }

  getFleet(query: FleetQuery): Promise<Fleet> {
    return this.request('GET', ['fleet'], { query });
  }

  getClusters(): Promise<ClusterStatus[]> {
    return this.request('GET', ['clusters']);
  }

  getClusterHistory(
    cluster: string,
    query: {
      limit?: number;
      cursor?: string;
      task?: string;
      outcome?: HistoryEntry['outcome'];
      namespace?: string;
    },
  ): Promise<HistoryPage> {
    return this.request('GET', ['clusters', cluster, 'history'], { query });
  }

  getPlan(
    cluster: string,
    task: string,
    query?: { run?: 'requested' },
  ): Promise<TaskPlan> {
    return this.request('GET', ['clusters', cluster, 'tasks', task, 'plan'], {
      query,
    });
  }

  runTask(cluster: string, task: string): Promise<TaskRun> {
    return this.request('POST', ['clusters', cluster, 'tasks', task, 'runs']);
  }

  suspendTask(
    cluster: string,
    task: string,
    reason?: string,
    period?: Omit<SuspensionRequest, 'reason'>,
  ): Promise<Suspension> {
    return this.request(
      'PUT',
      ['clusters', cluster, 'tasks', task, 'suspension'],
      { body: { reason, ...period } },
    );
  }

  resumeTask(cluster: string, task: string): Promise<void> {
    return this.request('DELETE', [
      'clusters',
      cluster,
      'tasks',
      task,
      'suspension',
    ]);
  }

  getNamespace(cluster: string, namespace: string): Promise<NamespaceDetails> {
    return this.request('GET', ['clusters', cluster, 'namespaces', namespace]);
  }

  addClusterOverride(
    cluster: string,
    body: OverrideRequest,
  ): Promise<Override> {
    return this.request('POST', ['clusters', cluster, 'overrides'], { body });
  }

  endClusterOverride(cluster: string, id: string): Promise<void> {
    return this.request('DELETE', ['clusters', cluster, 'overrides', id]);
  }

  previewOverride(
    entityRef: string,
    body: OverrideRequest,
  ): Promise<OverridePreview> {
    const path = [...entityPath(entityRef), 'overrides', 'preview'];
    return this.request('POST', path, { body });
  }

  previewClusterOverride(
    cluster: string,
    body: OverrideRequest,
  ): Promise<OverridePreview> {
    const path = ['clusters', cluster, 'overrides', 'preview'];
    return this.request('POST', path, { body });
  }

  previewScheduleEdit(
    entityRef: string,
    body: ScheduleEditRequest,
  ): Promise<ScheduleEdit> {
    const path = [...entityPath(entityRef), 'schedule', 'preview'];
    return this.request('POST', path, { body });
  }

  visit(cluster: string, url: string): Promise<VisitResult> {
    return this.request('POST', ['clusters', cluster, 'visits'], {
      body: { url },
    });
  }

  getSuggestion(
    entityRef: string,
    query: SuggestionQuery,
  ): Promise<Suggestion> {
    return this.request('GET', [...entityPath(entityRef), 'suggestion'], {
      query,
    });
  }

  previewDeletion(entityRef: string, id: string): Promise<DeletionPreview> {
    return this.request('GET', [
      ...entityPath(entityRef),
      'deletions',
      id,
      'preview',
    ]);
  }

  getNodeSavings(cluster: string): Promise<NodeSavings> {
    return this.request('GET', ['clusters', cluster, 'nodes']);
  }

  async exportSavings(query: SavingsExportQuery): Promise<Blob> {
    return (await this.send('GET', ['savings.csv'], { query })).blob();
  }

  private async request<T>(
    ...request: Parameters<SleepCyclesClient['send']>
  ): Promise<T> {
    const response = await this.send(...request);
    return response.status === 204 ? (undefined as T) : response.json();
  }

  private async send(
    method: string,
    path: string[],
    { body, query = {} }: { body?: object; query?: object } = {},
  ): Promise<Response> {
    const baseUrl = await this.discoveryApi.getBaseUrl('sleep-cycles');
    const search = new URLSearchParams(
      Object.entries(query).filter(([, value]) => value !== undefined),
    ).toString();
    const response = await this.fetchApi.fetch(
      `${baseUrl}/${path.map(encodeURIComponent).join('/')}${search && `?${search}`}`,
      {
        method,
        ...(body && {
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify(body),
        }),
      },
    );
    if (!response.ok) throw await ResponseError.fromResponse(response);
    return response;
  }
}
