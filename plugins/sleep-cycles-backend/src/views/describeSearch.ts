import { arnsOf, WorkloadSearch } from 'backstage-plugin-sleep-cycles-common';
import {
  CLUSTER_ANNOTATION,
  CONVENTIONS,
  describeConvention,
  Discovery,
  EntityRecord,
  ID_ANNOTATION,
  NAME_LABELS,
  NAMESPACE_ANNOTATION,
  SELECTOR_ANNOTATION,
  Workload,
  WorkloadFinder,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { dump } from 'js-yaml';
import { compact, difference, sortBy, uniq } from 'lodash';
import { mapYielding } from '../mapYielding';
import { ClusterView } from './ClusterView';

type NearMatch = WorkloadSearch['nearMatches'][number];

const MAX_NEAR_MATCHES = 10;
// A shorter name is a part of too many others.
const MIN_NAME_LENGTH = 3;

const toLine = (key: string, value: string) =>
  dump({ [key]: value }, { lineWidth: -1 }).trim();

const isOnlyCloud = ({ selector, resourceIds }: WorkloadFinder) =>
  !selector && resourceIds.length > 0;

/** The annotation that names a cluster or a namespace where there is none. */
function blame(finder: WorkloadFinder, views: ClusterView[]) {
  const { annotations } = finder.record;
  const cluster = annotations[CLUSTER_ANNOTATION]?.trim();
  const namespace = annotations[NAMESPACE_ANNOTATION]?.trim();
  const searched = views.filter(view => finder.looksOn(view.cluster.name));
  const namesOf = (some: ClusterView[]) =>
    some.map(view => view.cluster.name).join(', ');
  if (cluster && searched.length === 0)
    return `${CLUSTER_ANNOTATION} names "${cluster}", which is not a cluster that Sleep Cycles manages. The clusters are ${namesOf(views)}.`;
  if (
    namespace &&
    !searched.some(({ snapshot }) => snapshot.namespace(namespace))
  )
    return `${NAMESPACE_ANNOTATION} names "${namespace}", and there is no such namespace on ${namesOf(searched)}.`;
  return undefined;
}

/** Why an entity finds nothing. It is undefined if the entity finds something, or may do so on a cluster that cannot be read. */
export function describeNothingFound(
  entity: EntityRecord,
  views: ClusterView[],
): string | undefined {
  if (
    views.some(
      ({ decider }) => decider.intents.index.scopesOf(entity.ref).length,
    )
  )
    return undefined;
  const finder = WorkloadFinder.of(entity);
  const searched = views.filter(view => finder.looksOn(view.cluster.name));
  if (
    views.length === 0 ||
    searched.some(({ snapshot }) => snapshot.mayLackSleepersOf(entity))
  )
    return undefined;
  return (
    blame(finder, views) ??
    `It finds no ${isOnlyCloud(finder) ? 'cloud resource that may sleep' : 'workload'} on ${searched.map(view => view.cluster.name).join(', ')}.`
  );
}

/** The cloud resources that an entity names in vain. An ARN that a catalog provider wrote is no request. */
export function unlistedResourcesOf(
  entity: EntityRecord,
  views: ClusterView[],
): string[] | undefined {
  if (views.some(({ snapshot }) => snapshot.mayLackSleepersOf(entity)))
    return undefined;
  const unlisted = difference(
    WorkloadFinder.of(entity).resourceIds,
    arnsOf(entity),
  ).filter(id => !views.some(({ snapshot }) => snapshot.isListed(id)));
  return unlisted.length ? unlisted : undefined;
}

/** The annotation that would find a workload by the labels that it has. */
function lineFor({ labels }: Workload): string | undefined {
  if (labels[ID_ANNOTATION])
    return toLine(ID_ANNOTATION, labels[ID_ANNOTATION]);
  const key = [...NAME_LABELS, 'app.kubernetes.io/instance', 'k8s-app'].find(
    name => labels[name],
  );
  return key && toLine(SELECTOR_ANNOTATION, `${key}=${labels[key]}`);
}

/** The closest come first, by a lower rank. */
async function nearMatchesOn(
  finder: WorkloadFinder,
  { cluster, snapshot }: ClusterView,
): Promise<Array<NearMatch & { rank: number }>> {
  const { protectedNamespaces, tasks } = cluster.config;
  const discovery = new Discovery(() => [finder]);
  const name = finder.discoveryName ?? '';
  const rollouts = snapshot.workloads.filter(
    ({ templateFrom }) => templateFrom,
  );

  function judge(workload: Workload) {
    const convention = CONVENTIONS.find(
      candidate => discovery.match(candidate, workload).length,
    );
    const isOn = convention && tasks.sleep.discovery.includes(convention);
    if (finder.selector?.matches(workload.labels) || isOn) {
      const rollout = rollouts.find(
        ({ namespace, templateFrom }) =>
          namespace === workload.namespace && templateFrom === workload.name,
      );
      if (rollout)
        return {
          rank: 1,
          message: `It only holds the template of the Rollout ${rollout.name}. Give that Rollout the same labels.`,
        };
      if (finder.looksIn(workload.namespace, cluster.name))
        return {
          rank: 1,
          message: 'It matches, but another entity has a stronger match.',
          snippet: lineFor(workload),
        };
      const [key, value] = finder.looksOn(cluster.name)
        ? [NAMESPACE_ANNOTATION, workload.namespace]
        : [CLUSTER_ANNOTATION, cluster.name];
      return {
        rank: 0,
        message: `It matches, but ${key} keeps the entity from looking here.`,
        snippet: toLine(key, value),
      };
    }
    if (convention)
      return {
        rank: 2,
        message: `It would be found if an admin added ${convention} to tasks.sleep.discovery.`,
        snippet: lineFor(workload),
      };
    const isSimilar =
      name.length >= MIN_NAME_LENGTH &&
      [
        workload.name,
        workload.helmRelease,
        workload.argoApp,
        workload.labels[ID_ANNOTATION],
      ].some(other => other?.toLowerCase().includes(name));
    return isSimilar
      ? {
          rank: 3,
          message: 'It has a similar name.',
          snippet: lineFor(workload),
        }
      : undefined;
  }

  const found = await mapYielding(snapshot.workloads, listed => {
    const workload = listed.subject ?? listed;
    const { kind, namespace } = workload;
    const match = !protectedNamespaces.has(namespace) && judge(workload);
    return (
      match && {
        ...match,
        cluster: cluster.name,
        target: { kind, namespace, name: workload.name },
      }
    );
  });
  return compact(found);
}

function lookedFor(finder: WorkloadFinder, views: ClusterView[]): string[] {
  const conventions = uniq(
    views.flatMap(({ context }) => context.config.tasks.sleep.discovery),
  );
  const namespace = finder.record.annotations[NAMESPACE_ANNOTATION]?.trim();
  const workloads = compact([
    finder.selector && `whose labels match ${finder.selector.source}`,
    ...conventions.map(convention => describeConvention(convention, finder)),
  ]).map(phrase =>
    namespace && !phrase.startsWith('in the namespace')
      ? `A workload in the namespace ${namespace} ${phrase}`
      : `A workload ${phrase}`,
  );
  return [
    ...workloads,
    ...finder.resourceIds.map(id => `The cloud resource ${id}`),
  ];
}

/** For an entity that finds nothing: what was looked for, what came close, and what to add. */
export async function describeSearch(
  entity: EntityRecord,
  views: ClusterView[],
): Promise<WorkloadSearch | undefined> {
  const message = describeNothingFound(entity, views);
  if (!message) return undefined;
  const finder = WorkloadFinder.of(entity);
  if (isOnlyCloud(finder))
    return {
      message,
      lookedFor: lookedFor(finder, views),
      nearMatches: [],
      remedy:
        "A cloud resource sleeps only if its account or project is under a cluster's providers, and it has the tag sleep-cycles/cluster with that cluster's name. On Google, that is the label sleep-cycles-cluster.",
    };
  const found = [];
  for (const view of views) found.push(await nearMatchesOn(finder, view));
  const id =
    entity.annotations[ID_ANNOTATION]?.trim() || entity.ref.split('/')[1];
  return {
    message,
    lookedFor: lookedFor(finder, views),
    nearMatches: sortBy(found.flat(), [
      'rank',
      'target.name',
      'target.namespace',
    ])
      .slice(0, MAX_NEAR_MATCHES)
      .map(({ rank, ...match }) => match),
    ...(finder.isById
      ? {
          remedy: finder.selector
            ? 'To have a workload found, add this to its labels.'
            : "To have a workload found, add this to its labels and to the entity's annotations.",
          snippet: toLine(ID_ANNOTATION, id),
        }
      : {
          remedy: `To have a workload found, make ${SELECTOR_ANNOTATION} match its labels.`,
        }),
  };
}
