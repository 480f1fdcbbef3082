import { routesPathOf } from '../../backend/BackendClient';
import { toYaml } from './toYaml';

export const INGRESSES_WITH_VISITS = [
  'traefik',
  'nginx',
  'ingress-nginx',
  'nginx-gateway',
] as const;

export interface VisitTarget {
  /** Backstage's backend, as the ingress reaches it. */
  backendUrl: URL;
  cluster: string;
  namespace: string;
}

const NAME = 'sleep-cycles-visits';
// The status is fixed, or the 404 for a service that we do not manage would hide that it is down.
const ERROR_PAGE = 'error_page 502 503 =503 @sleep_cycles;';

/** It ends up in nginx's configuration, so it may hold nothing that nginx would read as more. */
export function parseBackendUrl(text: string): URL {
  const url = URL.parse(text.trim());
  if (!url || !/^https?:\/\/[a-z0-9.-]+(:\d+)?\/[\w/.-]*$/.test(url.href))
    throw new Error(
      'It must be an http or https URL with no user name or query, such as https://backstage.example.com.',
    );
  return url;
}

function pathOf({ backendUrl, cluster }: VisitTarget): string {
  const name = encodeURIComponent(cluster).replace(
    /[!'()*]/g,
    char => `%${char.charCodeAt(0).toString(16)}`,
  );
  return `${routesPathOf(backendUrl)}/clusters/${name}/visit`;
}

function traefik(target: VisitTarget): string {
  const { backendUrl, namespace } = target;
  const scheme = backendUrl.protocol.slice(0, -1);
  const port = Number(backendUrl.port || (scheme === 'https' ? 443 : 80));
  const metadata = { name: NAME, namespace };
  const objects = toYaml(
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: {
        type: 'ExternalName',
        externalName: backendUrl.hostname,
        ports: [{ port }],
      },
    },
    {
      apiVersion: 'traefik.io/v1alpha1',
      kind: 'Middleware',
      metadata,
      spec: {
        errors: {
          status: ['502', '503'],
          query: `${pathOf(target)}?url={url}`,
          service: { name: NAME, port, scheme, passHostHeader: false },
        },
      },
    },
  );
  return `# Start Traefik with these options. Without the first, it answers 404 for a service with no pods.
#   --providers.kubernetesingress.allowEmptyServices=true
#   --providers.kubernetescrd.allowExternalNameServices=true
# Give each Ingress that should wake on a visit this annotation:
#   traefik.ingress.kubernetes.io/router.middlewares: ${namespace}-${NAME}@kubernetescrd
${objects}`;
}

function nginxLocation(target: VisitTarget): string {
  const { host, origin } = target.backendUrl;
  return `location @sleep_cycles {
    # If Backstage is behind this nginx too, and is down, the request would go round in circles.
    if ($uri ~ /api/sleep-cycles/) { return 503; }
    proxy_intercept_errors off;
    proxy_method GET;
    proxy_pass_request_body off;
    proxy_pass_request_headers off;
    proxy_set_header Host ${host};
    proxy_set_header Content-Length "";
    proxy_set_header Accept $http_accept;
    proxy_set_header User-Agent $http_user_agent;
    proxy_set_header Sec-Purpose $http_sec_purpose;
    proxy_ssl_server_name on;
    proxy_connect_timeout 3s;
    proxy_read_timeout 5s;
    proxy_pass ${origin}${pathOf(target)}?url=$scheme://$http_host$request_uri;
}
`;
}

const PRINTERS: Record<
  (typeof INGRESSES_WITH_VISITS)[number],
  (target: VisitTarget) => string
> = {
  traefik,
  nginx:
    target => `# Include this in each server block that should wake on a visit.
# nginx looks Backstage up only when it needs it, so the block also needs a resolver.
${ERROR_PAGE}
${nginxLocation(target).trimEnd()}`,
  'ingress-nginx':
    target => `# Add this to the values of the ingress-nginx Helm chart. It applies to every Ingress of that controller.
# It takes the place of the error pages that the controller's own custom-http-errors sets for all Ingresses.
${toYaml({
  controller: {
    config: {
      'server-snippet': `${ERROR_PAGE}\n${nginxLocation(target)}`,
      // A location with an error_page of its own, as for auth-signin, inherits none.
      'location-snippet': ERROR_PAGE,
    },
  },
})}`,
  'nginx-gateway':
    target => `# NGINX Gateway Fabric must have snippets switched on, and a DNS resolver set.
# Apply this in the namespace of an HTTPRoute, and name it in an ExtensionRef filter of one route for each host.
${toYaml({
  apiVersion: 'gateway.nginx.org/v1alpha1',
  kind: 'SnippetsFilter',
  metadata: { name: NAME },
  // It sends a Service with no pods to an upstream of its own, which answers 503.
  spec: {
    snippets: [
      {
        context: 'http.server',
        value: `proxy_intercept_errors on;\n${ERROR_PAGE}\n${nginxLocation(target)}`,
      },
    ],
  },
})}`,
};

/** What makes an ingress show Backstage's waiting page in place of its own 502 and 503. */
export function visitSetup(
  ingress: keyof typeof PRINTERS,
  target: VisitTarget,
): string {
  return PRINTERS[ingress](target);
}
