import {
  Labels,
  Revision,
  Route,
  SERVICE_LABEL,
  SERVICE_UID_LABEL,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { groupByKey } from '../../groupByKey';

const REVISION_LABEL = 'serving.knative.dev/revision';

const byService = <T extends { labels: Labels }>(objects: T[]) =>
  groupByKey(objects, ({ labels }) => labels[SERVICE_LABEL]);

function trafficBy(routes: Route[], field: keyof Route['traffic'][number]) {
  const traffic = routes.flatMap(route =>
    route.traffic.map(entry => ({ route: route.name, to: entry[field] })),
  );
  return groupByKey(
    traffic.filter(({ to }) => to),
    ({ to }) => to!,
  );
}

/** What Knative has made in one namespace. It is indexed, since that may hold thousands of Services. */
export class NamespaceContents {
  readonly #deployments: Map<string, Workload[]>;
  readonly #revisions: Map<string, Revision[]>;
  readonly #byConfiguration: ReturnType<typeof trafficBy>;
  readonly #byRevision: ReturnType<typeof trafficBy>;

  constructor(
    deployments: Workload[] = [],
    revisions: Revision[] = [],
    routes: Route[] = [],
  ) {
    this.#deployments = byService(deployments);
    this.#revisions = byService(revisions);
    this.#byConfiguration = trafficBy(routes, 'configurationName');
    this.#byRevision = trafficBy(routes, 'revisionName');
  }

  /** What belongs to a Service, and the name of a Route other than its own that points at it. */
  of({ name, uid }: { name: string; uid: string }) {
    const isOwn = ({ labels }: { labels: Labels }) =>
      (labels[SERVICE_UID_LABEL] ?? uid) === uid;
    const deployments = this.#deployments.get(name)?.filter(isOwn) ?? [];
    const revisions = this.#revisions.get(name)?.filter(isOwn) ?? [];
    const traffic = [
      ...revisions.map(revision => revision.name),
      ...deployments.map(({ labels }) => labels[REVISION_LABEL]),
    ]
      .flatMap(revision => this.#byRevision.get(revision) ?? [])
      .concat(this.#byConfiguration.get(name) ?? []);
    return {
      deployments,
      revisions,
      otherRoute: traffic.find(({ route }) => route !== name)?.route,
    };
  }
}
