import {
  ClusterClient,
  ClusterReader,
  isAsPlanned,
  KubernetesWriter,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Clock } from '../clock';
import { Cloud } from '../cloud/Cloud';
import { Cluster } from '../clusters/Cluster';
import { DocumentStore } from '../database/DocumentStore';
import { withLock } from '../database/withLock';
import { ClusterWriter } from '../tasks/ClusterWriter';

/** The one means to write, which the gate holds. */
export class GateWriter extends KubernetesWriter implements ClusterWriter {
  readonly reader: ClusterReader;

  constructor(
    private readonly cluster: Cluster,
    client: ClusterClient,
    readonly cloud: Cloud,
    readonly sleeperProviders: ClusterWriter['sleeperProviders'],
    private readonly documents: DocumentStore,
    readonly clock: Clock,
  ) {
    super(client, (resource, raw) => cluster.refresh(resource, raw));
    this.reader = client;
  }

  exclusively<T>(id: string, change: () => Promise<T>): Promise<T> {
    return withLock(this.documents, `${this.cluster.name}/${id}`, change);
  }

  hasSeenChange({ kind, namespace, name, generation }: Workload): boolean {
    const cached = this.cluster.workloads[kind]?.get({ namespace, name });
    return (cached?.generation ?? 0) > generation;
  }

  unchangedAt(workload: Workload): string | undefined {
    const cache = this.cluster.workloads[workload.kind];
    const cached = cache?.get(workload);
    return cached && isAsPlanned(cached, workload)
      ? cache.versionOf(workload)
      : undefined;
  }
}
