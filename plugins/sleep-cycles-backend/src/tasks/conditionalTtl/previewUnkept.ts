import { DeletionPreview } from 'backstage-plugin-sleep-cycles-common';
import {
  CONDITIONAL_TTLS,
  toTimestamp,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { omit } from 'lodash';
import { Cluster } from '../../clusters/Cluster';
import { END_OF_TIME } from '../cleanup/deletions';
import { Keeps } from '../cleanup/Keeps';
import { KEEP_MARK } from '../cleanup/scope';
import { assess } from './assess';
import { ConditionalTtl, toCachedTtl } from './ConditionalTtl';
import { describeFinding } from './describeFinding';
import { watchServices } from './observeTtls';
import { TargetResolver } from './TargetResolver';

/** Reads a ConditionalTTL's targets and runs its conditions now, as if it had no keep mark. It writes nothing. */
export async function previewUnkept(
  live: ConditionalTtl,
  cluster: Cluster,
  now: number,
): Promise<DeletionPreview> {
  const { namespace, uid, annotations } = live.metadata;
  const ttl = {
    ...live,
    metadata: { ...live.metadata, annotations: omit(annotations, [KEEP_MARK]) },
  };
  const others = (await cluster.watch(CONDITIONAL_TTLS, toCachedTtl))
    .values()
    .filter(({ metadata }) => metadata.uid !== uid);
  const found = await assess(
    ttl,
    new TargetResolver(cluster.reader, namespace, cluster.config),
    Keeps.byNamespace(others, await watchServices(cluster))(namespace),
    now,
  );
  const { ready, dueAt, conditions } = found;
  return {
    isDue: ready.reason === 'Terminating',
    dueAt: dueAt < END_OF_TIME ? toTimestamp(dueAt) : undefined,
    conditions,
    problem: ready.status === 'False' ? describeFinding(found) : undefined,
  };
}
