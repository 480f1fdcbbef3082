import { NotFoundError, ServiceUnavailableError } from '@backstage/errors';
import {
  clusterReadPermission,
  NamespaceDetails,
  NamespaceStatus,
} from 'backstage-plugin-sleep-cycles-common';
import {
  SECOND,
  SleepCyclesConfig,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Stores } from '../database/openStores';
import { ClusterEngine } from '../engine/ClusterEngine';
import { mapYielding } from '../mapYielding';
import { PolicySource } from '../policy/PolicySource';
import { firstDayOf, LONGEST_PERIOD, sumByPeriod } from '../savings/sumSavings';
import { ClusterView } from '../views/ClusterView';
import {
  describeNamespace,
  describeNamespaceInFull,
  managedNamespaces,
} from '../views/describeNamespace';
import {
  Authorizer,
  CallerCredentials,
  CONTROL_PERMISSIONS,
} from './Authorizer';
import { findEngine, findNamespace } from './findPlace';
import { withMayEnd } from './withMayEnd';

export interface NamespaceServiceOptions {
  config: SleepCyclesConfig;
  engines: ClusterEngine[];
  policies: PolicySource;
  stores: Stores;
  authorizer: Authorizer;
}

/** A cluster's managed namespaces, for an authorized caller. */
export class NamespaceService {
  constructor(private readonly options: NamespaceServiceOptions) {}

  async list(
    cluster: string,
    { offset = 0, limit = Infinity },
    credentials: CallerCredentials,
  ): Promise<NamespaceStatus[]> {
    const view = await this.#view(cluster, credentials);
    const namespaces = managedNamespaces(view);
    // An empty list would say that there are none.
    if (namespaces.length === 0 && !view.cluster.namespaces.isSynced)
      throw new ServiceUnavailableError(
        `Cluster ${view.cluster.name} cannot be read: ${view.cluster.outage}`,
      );
    return mapYielding(namespaces.slice(offset, offset + limit), namespace =>
      describeNamespace(namespace, view),
    );
  }

  async details(
    cluster: string,
    name: string,
    credentials: CallerCredentials,
  ): Promise<NamespaceDetails> {
    const { authorizer, config, stores } = this.options;
    const view = await this.#view(cluster, credentials);
    const namespace = findNamespace(view.cluster, name, NotFoundError);
    const { now } = view.context;
    const saved = await stores.savings.totals(['day'], {
      from: firstDayOf(LONGEST_PERIOD, now),
      cluster: view.cluster.name,
      namespace: name,
    });
    const described = describeNamespaceInFull(namespace, view);
    const viewer = await authorizer.describeViewer(
      credentials,
      CONTROL_PERMISSIONS.namespace,
      namespace,
    );
    const shown = {
      scope: { cluster: view.cluster.name, namespace: name },
      overrides: [...described.overrides, ...(described.bookings ?? [])],
    };
    return {
      ...described,
      savings: sumByPeriod(saved, now, config),
      viewer: await withMayEnd(viewer, shown, credentials, this.options),
      maxOverrideSeconds: config.maxOverride / SECOND,
    };
  }

  async #view(cluster: string, credentials: CallerCredentials) {
    const { authorizer, engines } = this.options;
    await authorizer.require(credentials, clusterReadPermission);
    return ClusterView.of(findEngine(engines, cluster));
  }
}
