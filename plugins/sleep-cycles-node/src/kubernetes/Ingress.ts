import type { V1IngressSpec, V1ServiceSpec } from '@kubernetes/client-node';
import { isEmpty, omit } from 'lodash';
import { KubernetesObject } from './objects';
import { Resource } from './resources';
import { Labels } from './Selector';

export const INGRESSES: Resource = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  plural: 'ingresses',
};
export const SERVICES: Resource = {
  apiVersion: 'v1',
  kind: 'Service',
  plural: 'services',
};

/** One rule of an Ingress or an HTTPRoute, which sends a host and path to a Service. */
export interface IngressRoute {
  /** The Service's. */
  namespace: string;
  service: string;
  /** It may start with `*.`, and is empty for a rule that takes every host. */
  host: string;
  /** An HTTPRoute's wildcard stands for any number of labels, and an Ingress's for one. */
  isDeepWildcard?: boolean;
  path: string;
  /** `start` is for a controller's own syntax, of which only the plain start is followed. */
  pathMatch: 'exact' | 'prefix' | 'start';
  hasTls: boolean;
  /** Those of its Gateway's listeners. */
  ports?: number[];
}

export function matchesHost(
  pattern: string,
  host: string,
  isDeepWildcard = false,
): boolean {
  if (!pattern.startsWith('*')) return pattern === host;
  return isDeepWildcard
    ? host.endsWith(pattern.slice(1))
    : pattern === host.replace(/^[^.]+/, '*');
}

/** A pattern is someone else's text, so it is never run. */
export function toPathRule(
  type: string | undefined,
  path = '/',
): Pick<IngressRoute, 'path' | 'pathMatch'> {
  if (type === 'Exact') return { path, pathMatch: 'exact' };
  // ingress-nginx takes a pattern under this type too.
  if ((type === 'Prefix' && !/[(*[$]/.test(path)) || type === 'PathPrefix')
    return { path, pathMatch: 'prefix' };
  const [plain = '/'] =
    /^\/[\w~%/-]*(\.\w[\w~%/-]*)*/.exec(path.replace(/^\^/, '')) ?? [];
  return { path: plain, pathMatch: 'start' };
}

export function toIngressRoutes({
  metadata,
  spec: { rules = [], tls = [], defaultBackend } = {},
}: KubernetesObject & { spec?: V1IngressSpec }): IngressRoute[] {
  // The default backend takes what no path does, and so has the shortest path of all.
  const fallback = { path: '', pathType: 'Prefix', backend: defaultBackend };
  return (rules.length ? rules : [{}]).flatMap(({ host = '', http }) =>
    [...(http?.paths ?? []), fallback].flatMap(({ path, pathType, backend }) =>
      backend?.service
        ? {
            namespace: metadata.namespace!,
            service: backend.service.name,
            host,
            ...toPathRule(pathType, path),
            hasTls: tls.some(
              ({ hosts }) =>
                hosts?.some(pattern => matchesHost(pattern, host)) ?? true,
            ),
          }
        : [],
    ),
  );
}

export interface ServiceTarget {
  /** A Service with none has no pods of its own. */
  selector?: Labels;
  /** Their numbers and names. */
  ports: string[];
}

export function toServiceTarget({
  spec,
}: KubernetesObject & { spec?: V1ServiceSpec }): ServiceTarget {
  // Argo Rollouts adds this to its Services and its pods, but not to the Rollout's template.
  const selector = omit(spec?.selector, ['rollouts-pod-template-hash']);
  return {
    selector: isEmpty(selector) ? undefined : selector,
    ports: (spec?.ports ?? []).flatMap(({ name, port }) =>
      name ? [String(port), name] : String(port),
    ),
  };
}
