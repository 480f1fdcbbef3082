import { Scope } from 'backstage-plugin-sleep-cycles-common';
import { partition } from 'lodash';
import { PolicySource } from '../policy/PolicySource';
import { ClusterEngine } from './ClusterEngine';
import { sharesDependency } from './Peers';

/** Starts the sleep passes that a change in a scope concerns, without waiting for a tick. With no cluster, it is on all. */
export async function requestPasses(
  { engines, policies }: { engines: ClusterEngine[]; policies: PolicySource },
  { cluster, entityRef, namespace }: Partial<Scope>,
): Promise<void> {
  const [here, elsewhere] = partition(
    engines,
    engine => !cluster || engine.cluster.name === cluster,
  );
  for (const { loops } of here)
    void loops.sleep.request(
      entityRef || namespace
        ? { type: 'focus', scopes: [{ entityRef, namespace }] }
        : { type: 'run' },
    );
  if (elsewhere.length === 0) return;
  const policy = await policies.current();
  for (const other of elsewhere)
    if (sharesDependency(other.cluster, policy))
      void other.loops.sleep.request({ type: 'run' });
}
