import {
  clusterReadPermission,
  Override,
  Scope,
  Viewer,
} from 'backstage-plugin-sleep-cycles-common';
import { map, memoize, once } from 'lodash';
import { ClusterEngine } from '../engine/ClusterEngine';
import { PolicySource } from '../policy/PolicySource';
import {
  Authorizer,
  CallerCredentials,
  CONTROL_PERMISSIONS,
  controlOfPlace,
} from './Authorizer';

interface Services {
  authorizer: Authorizer;
  engines: ClusterEngine[];
  policies: PolicySource;
}

/** What the rights to an override go by. */
const holderOf = ({ entityRef, cluster, namespace }: Partial<Scope>) =>
  entityRef || `${cluster} ${namespace}`;

/** Adds which overrides the viewer of a scope may end. An inherited one takes the rights of where it was set. */
export async function withMayEnd(
  viewer: Viewer,
  shown: { scope: Partial<Scope>; overrides: Override[] },
  credentials: CallerCredentials,
  { authorizer, engines, policies }: Services,
): Promise<Viewer> {
  const isSetHere = (scope: Partial<Scope>) =>
    holderOf(scope) === holderOf(shown.scope);
  if (shown.overrides.every(isSetHere)) return viewer;
  const mayReadClusters = once(() =>
    authorizer.allows(credentials, clusterReadPermission),
  );
  const viewerOf = memoize(async (scope: Partial<Scope>) => {
    const { entityRef, cluster, namespace } = scope;
    if (isSetHere(scope)) return viewer;
    if (entityRef)
      return authorizer.describeViewer(
        credentials,
        CONTROL_PERMISSIONS.entity,
        (await policies.current()).record(entityRef) ?? { ref: entityRef },
      );
    if (!(await mayReadClusters()))
      return { ...viewer, mayWake: false, mayControl: false };
    const engine = engines.find(other => other.cluster.name === cluster);
    const { permissions, subject } = controlOfPlace(engine?.cluster, namespace);
    return authorizer.describeViewer(credentials, permissions, subject);
  }, holderOf);
  const viewers = await Promise.all(shown.overrides.map(one => viewerOf(one)));
  const allowed = shown.overrides.filter(({ createdBy }, index) =>
    createdBy === viewer.ref
      ? viewers[index].mayWake
      : viewers[index].mayControl,
  );
  return { ...viewer, mayEnd: map(allowed, 'id') };
}
