import {
  GATEWAYS,
  HTTP_ROUTES,
  INGRESSES,
  IngressRoute,
  Labels,
  matchesHost,
  routesOf,
  SERVICES,
  toHttpRoute,
  toIngressRoutes,
  toListeners,
  toServiceTarget,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { isMatch, max } from 'lodash';
import { groupByKey } from '../groupByKey';
import { WatchCache } from './WatchCache';

const OPTIONAL = { isOptional: true };

function matchesPath(
  { path, pathMatch }: IngressRoute,
  visited: string,
): boolean {
  if (pathMatch === 'exact') return visited === path;
  if (pathMatch === 'start') return visited.startsWith(path);
  // A prefix is compared segment by segment.
  return `${visited}/`.startsWith(`${path.replace(/\/+$/, '')}/`);
}

/** Keeps the routes that rank highest. */
function best(routes: IngressRoute[], rankOf: (route: IngressRoute) => number) {
  const highest = max(routes.map(rankOf));
  return routes.filter(route => rankOf(route) === highest);
}

/** Which URLs lead to which pods. No plan depends on it, and a credential that may not read it only leaves it empty. */
export class IngressCache {
  readonly ingresses = new WatchCache(INGRESSES, toIngressRoutes, OPTIONAL);
  readonly services = new WatchCache(SERVICES, toServiceTarget, OPTIONAL);
  readonly httpRoutes = new WatchCache(HTTP_ROUTES, toHttpRoute, OPTIONAL);
  readonly gateways = new WatchCache(GATEWAYS, toListeners, OPTIONAL);
  #indexed?: {
    revision: number;
    byNamespace: Map<string, IngressRoute[]>;
    byHost: Map<string, IngressRoute[]>;
  };

  get isSynced(): boolean {
    return this.ingresses.isSynced && this.services.isSynced;
  }

  routesIn(namespace: string): IngressRoute[] {
    return this.#index().byNamespace.get(namespace) ?? [];
  }

  /** The routes that get a URL's requests: by the narrowest host, then its port, an exact path, and the longest path. */
  match({ hostname, pathname, port, protocol }: URL): IngressRoute[] {
    const { byHost } = this.#index();
    const host = hostname.replace(/\.$/, '');
    const labels = host.split('.');
    const wildcards = labels
      .slice(1)
      .map((_, index) => ['*', ...labels.slice(index + 1)].join('.'));
    const visitedPort = Number(port || (protocol === 'https:' ? 443 : 80));
    for (const pattern of [host, ...wildcards, '']) {
      const found = (byHost.get(pattern) ?? []).filter(
        route =>
          (!pattern || matchesHost(pattern, host, route.isDeepWildcard)) &&
          matchesPath(route, pathname),
      );
      if (found.length === 0) continue;
      // A load balancer may map the port to another, so a listener's port only settles a tie.
      const onPort = best(found, ({ ports }) =>
        Number(ports?.includes(visitedPort) ?? true),
      );
      return best(onPort, ({ path, pathMatch }) =>
        pathMatch === 'exact' ? Infinity : path.length,
      );
    }
    return [];
  }

  /** Whether a Service selects pods with these labels. */
  leadsTo(
    { namespace, service }: Pick<IngressRoute, 'namespace' | 'service'>,
    podLabels: Labels,
  ): boolean {
    const { selector } = this.services.get({ namespace, name: service }) ?? {};
    return selector !== undefined && isMatch(podLabels, selector);
  }

  #index() {
    const { ingresses, httpRoutes, gateways } = this;
    const revision =
      ingresses.revision + httpRoutes.revision + gateways.revision;
    if (this.#indexed?.revision !== revision) {
      const routes = [
        ...ingresses.values().flat(),
        ...httpRoutes
          .values()
          .flatMap(route => routesOf(route, name => gateways.get(name))),
      ];
      this.#indexed = {
        revision,
        byNamespace: groupByKey(routes, ({ namespace }) => namespace),
        byHost: groupByKey(routes, ({ host }) => host),
      };
    }
    return this.#indexed;
  }
}
