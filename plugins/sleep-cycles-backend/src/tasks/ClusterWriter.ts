import { SleeperProvider } from 'backstage-plugin-sleep-cycles-node';
import type {
  ClusterReader,
  KubernetesWriter,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Clock } from '../clock';
import { Cloud } from '../cloud/Cloud';
import { SleeperCache } from '../clusters/SleeperCache';

/** The means to change a cluster and its cloud. The gate passes it to a task for one action. */
export interface ClusterWriter extends KubernetesWriter {
  reader: ClusterReader;
  clock: Clock;
  cloud: Cloud;
  sleeperProviders: Map<SleeperCache, SleeperProvider>;
  /** For changes to something that cannot refuse an outdated one. Other replicas wait their turn. */
  exclusively<T>(id: string, change: () => Promise<T>): Promise<T>;
  /** Whether our own watch already shows that a guarded patch would fail, as when another replica got there first. */
  hasSeenChange(workload: Workload): boolean;
  /** The latest `resourceVersion` that our own watch shows, if the workload is still as planned in it. */
  unchangedAt(workload: Workload): string | undefined;
}
