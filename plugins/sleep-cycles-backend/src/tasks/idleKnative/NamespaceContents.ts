import {
  entryOf,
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

/** What Knative has made in one namespace. It is indexed, since that may hold thousands of Services. */
export class NamespaceContents {
  readonly #deployments: Map<string, Workload[]>;
  readonly #revisions: Map<string, Revision[]>;
  readonly #routesByConfiguration = new Map<string, string[]>();
  readonly #routesByRevision = new Map<string, string[]>();

  constructor(
    deployments: Workload[] = [],
    revisions: Revision[] = [],
    routes: Route[] = [],
  ) {
    this.#deployments = byService(deployments);
    this.#revisions = byService(revisions);
    for (const { name, traffic } of routes)
      for (const { configurationName, revisionName } of traffic) {
        if (configurationName)
          entryOf(
            this.#routesByConfiguration,
            configurationName,
            () => [],
          ).push(name);
        if (revisionName)
          entryOf(this.#routesByRevision, revisionName, () => []).push(name);
      }
  }

  /** What belongs to a Service, and the name of a Route other than its own that points at it. */
  of({ name, uid }: { name: string; uid: string }) {
    const isOwn = ({ labels }: { labels: Labels }) =>
      (labels[SERVICE_UID_LABEL] ?? uid) === uid;
    const deployments = this.#deployments.get(name)?.filter(isOwn) ?? [];
    const revisions = this.#revisions.get(name)?.filter(isOwn) ?? [];
    const routes = [
      ...revisions.map(revision => revision.name),
      ...deployments.map(({ labels }) => labels[REVISION_LABEL]),
    ]
      .flatMap(revision => this.#routesByRevision.get(revision) ?? [])
      .concat(this.#routesByConfiguration.get(name) ?? []);
    return {
      deployments,
      revisions,
      otherRoute: routes.find(route => route !== name),
    };
  }
}
