import {
  ClusterConfig,
  MINUTE,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { LRUCache } from 'lru-cache';

/** One value for each cluster. It may hold an old snapshot, so it is dropped once nobody asks for it. */
export function keptWhileAsked<T extends object>(create: () => T) {
  const byCluster = new LRUCache<ClusterConfig, T>({
    ttl: 3 * MINUTE,
    ttlAutopurge: true,
  });
  return (config: ClusterConfig): T => {
    const value = byCluster.get(config) ?? create();
    byCluster.set(config, value);
    return value;
  };
}
