import { parseEntityRef } from '@backstage/catalog-model';
import { InputError } from '@backstage/errors';
import {
  EnvironmentAvailability,
  Problem,
} from 'backstage-plugin-sleep-cycles-common';
import { pick } from 'lodash';
import { ClusterEngine } from '../engine/ClusterEngine';
import { CallerCredentials } from './Authorizer';
import { EntityService } from './EntityService';
import { findClusterOf, findEngine } from './findPlace';
import { NamespaceService } from './NamespaceService';

/** What an action is about, as its caller has written it. */
interface ActionSubject {
  entityRef?: string;
  cluster?: string;
  namespace?: string;
}

export interface StatusSources {
  engines: ClusterEngine[];
  entities: EntityService;
  namespaces: NamespaceService;
}

export function parseRef(ref: string) {
  try {
    return parseEntityRef(ref, {
      defaultKind: 'component',
      defaultNamespace: 'default',
    });
  } catch {
    throw new InputError(
      'entityRef is not an entity ref, such as component:default/checkout',
    );
  }
}

/** The cluster of a subject that has no entity. */
export function clusterOf(
  { cluster, namespace }: ActionSubject,
  engines: ClusterEngine[],
): string {
  if (cluster) return cluster;
  if (!namespace) throw new InputError('Give entityRef, namespace or cluster');
  const clusters = engines.map(engine => engine.cluster);
  return findClusterOf(namespace, clusters).name;
}

function describeCluster(
  name: string,
  { state, reason }: { state: string; reason: string },
  environments: EnvironmentAvailability[],
) {
  return {
    name,
    state,
    reason,
    environments: environments.map(environment =>
      pick(environment, ['namespace', 'state', 'reason', 'urls']),
    ),
  };
}

const describeProblem = ({ annotation, message }: Problem) =>
  `${annotation}: ${message}`;

/** The answer of the action `status`. With a namespace, each cluster has the state of that alone. */
export async function statusOf(
  subject: ActionSubject,
  caller: CallerCredentials,
  { engines, entities, namespaces }: StatusSources,
) {
  const { entityRef, cluster, namespace } = subject;
  if (entityRef === undefined) {
    if (!namespace) throw new InputError('Give entityRef or namespace');
    const found = await namespaces.details(
      clusterOf(subject, engines),
      namespace,
      caller,
    );
    return {
      clusters: [describeCluster(found.cluster, found, [found])],
      problems: found.problems.map(describeProblem),
    };
  }
  const found = await entities.availability(parseRef(entityRef), caller);
  if (found.parts && namespace)
    throw new InputError(
      `${entityRef} has parts, whose states are not told by namespace. Leave out either entityRef or namespace`,
    );
  const wanted = cluster && findEngine(engines, cluster).cluster.name;
  return {
    clusters: found.clusters
      .filter(({ name }) => !wanted || name === wanted)
      .flatMap(({ name, environments = [], ...whole }) =>
        namespace
          ? environments
              .filter(one => one.namespace === namespace)
              .map(one => describeCluster(name, one, [one]))
          : describeCluster(name, whole, environments),
      ),
    problems: found.problems.map(describeProblem),
  };
}
