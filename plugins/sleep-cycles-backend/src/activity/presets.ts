import { ActivitySubject } from 'backstage-plugin-sleep-cycles-node';
import { PrometheusSettings } from 'backstage-plugin-sleep-cycles-node/internal';
import { range } from 'lodash';

type Labels = Record<string, string | undefined>;

export interface Preset {
  /** With `$window` for the range of each point. A namespace's name holds nothing that PromQL would read as more. */
  queryFor(namespace?: string): string;
  subjectsOf(labels: Labels): ActivitySubject[];
}

/**
 * The answers of a sleeping or broken service are no use. A service that had only
 * those gets a 0, and one with too few samples to tell gets no point at all.
 */
function requestsBy(
  labels: string,
  statusLabel: string,
  selectors: string[],
): string {
  const sums = (more: string) =>
    selectors.map(
      selector => `sum by (${labels}) (increase(${selector}${more}}[$window]))`,
    );
  return [
    // Envoy tells a gRPC client that a service is unavailable with HTTP 200, and status 14.
    ...sums(`${statusLabel}!~"50[234]|5xx",grpc_response_status!="14"`),
    ...sums('').map(sum => `0 * ${sum}`),
  ].join(' or ');
}

/** Where the scrape adds a label of the same name, as the Prometheus Operator's does, the exporter's own is renamed. */
const exported = (labels: Labels, name: string) =>
  labels[`exported_${name}`] ?? labels[name] ?? '';

function selecting(metric: string, label: string, pattern: string | undefined) {
  return pattern
    ? [label, `exported_${label}`].map(
        name => `${metric}{${name}=~"${pattern}",`,
      )
    : [`${metric}{`];
}

/** Traefik joins the namespace, the Service and the port with dashes, so each way to cut the name is a candidate. */
function splitTraefikName(name: string): ActivitySubject[] {
  const parts = name.split('@')[0].split('-').slice(0, 30);
  return range(1, parts.length - 1).flatMap(first =>
    range(first + 1, parts.length).map(last => ({
      namespace: parts.slice(0, first).join('-'),
      service: parts.slice(first, last).join('-'),
      port: parts.slice(last).join('-'),
    })),
  );
}

const PRESETS: Record<NonNullable<PrometheusSettings['preset']>, Preset> = {
  traefik: {
    queryFor: namespace =>
      requestsBy(
        'service, exported_service',
        'code',
        selecting(
          'traefik_service_requests_total',
          'service',
          namespace && `${namespace}-.*`,
        ),
      ),
    subjectsOf: labels => splitTraefikName(exported(labels, 'service')),
  },
  'ingress-nginx': {
    queryFor: namespace =>
      requestsBy(
        'namespace, exported_namespace, service, exported_service',
        'status',
        selecting('nginx_ingress_controller_requests', 'namespace', namespace),
      ),
    subjectsOf: labels => [
      {
        namespace: exported(labels, 'namespace'),
        service: exported(labels, 'service'),
      },
    ],
  },
  istio: {
    queryFor: namespace =>
      requestsBy(
        'destination_service_namespace, destination_service_name',
        'response_code',
        selecting(
          'istio_requests_total',
          'destination_service_namespace',
          namespace,
        ),
      ),
    subjectsOf: labels => [
      {
        namespace: labels.destination_service_namespace ?? '',
        service: labels.destination_service_name,
      },
    ],
  },
};

export function presetOf({ preset, query }: PrometheusSettings): Preset {
  if (preset) return PRESETS[preset];
  return {
    // The line break ends any comment in the query.
    queryFor: namespace =>
      namespace
        ? `(${query}\n) and on (namespace) label_replace(vector(1), "namespace", "${namespace}", "", "")`
        : query!,
    subjectsOf: ({ namespace, service, workload }) =>
      namespace && (service || workload)
        ? [{ namespace, service, workload }]
        : [],
  };
}
