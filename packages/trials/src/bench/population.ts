import { Entity } from '@backstage/catalog-model';
import { range } from 'lodash';
import pLimit from 'p-limit';
import { AdminClient } from 'sleep-cycles-sandbox';
import { entityOf } from '../rig/CatalogStandIn';
import { ID_LABEL, OFFICE_HOURS, Rig } from '../rig/Rig';

export const SELECTOR = 'backstage.io/kubernetes-label-selector';
export const REPLICAS = 3;
export const PER_NAMESPACE = 5;
export const PER_SYSTEM = 10;
export const SYSTEMS_PER_TEAM = 5;

export const nameOf = (index: number) => `service-${index}`;
export const namespaceOf = (index: number, perNamespace = PER_NAMESPACE) =>
  `shop-${Math.floor(index / perNamespace)}`;
export const entityPath = (index: number) =>
  `/entities/component/default/${nameOf(index)}`;
export const pathOf = (index: number) =>
  `/apis/apps/v1/namespaces/${namespaceOf(index)}/deployments/${nameOf(index)}`;

/** @param id - For Backstage's label. With none, only a convention finds it. */
export function deploymentOf(name: string, namespace: string, id?: string) {
  const labels = {
    'app.kubernetes.io/name': name,
    'app.kubernetes.io/part-of': namespace,
    'app.kubernetes.io/version': '1.4.2',
    app: name,
    env: 'dev',
    [ID_LABEL]: id,
  };
  const container = {
    name: 'main',
    image: `example/${name}:1.4.2`,
    ports: [{ name: 'http', containerPort: 8080 }],
    env: range(12).map(number => ({
      name: `SETTING_NUMBER_${number}`,
      value: `a value that is as long as a URL, ${number}`,
    })),
    resources: {
      requests: { cpu: '100m', memory: '128Mi' },
      limits: { memory: '256Mi' },
    },
    readinessProbe: { httpGet: { path: '/healthz', port: 'http' } },
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: {
      name,
      namespace,
      labels,
      annotations: { 'meta.helm.sh/release-name': name },
    },
    spec: {
      replicas: REPLICAS,
      selector: { matchLabels: { 'app.kubernetes.io/name': name } },
      template: { metadata: { labels }, spec: { containers: [container] } },
    },
  };
}

/** Half are found by id, a quarter by selector and a quarter by discovery. */
function finderOf(index: number): Record<string, string> {
  const name = nameOf(index);
  if (index % 2 === 0) return { [ID_LABEL]: name };
  if (index % 4 === 1) return {};
  return {
    [SELECTOR]:
      index % 8 === 3
        ? `env=dev,app=${name}`
        : `app in (${name},${name}-worker)`,
  };
}

const systemOf = (index: number) =>
  `system:default/system-${Math.floor(index / PER_SYSTEM)}`;
const teamOf = (index: number) =>
  `group:default/team-${Math.floor(index / PER_SYSTEM / SYSTEMS_PER_TEAM)}`;

/** Each needs the first of its System. The stand-in serves `relations`, and the real catalog reads `spec`. */
export function componentOf(index: number, annotations = {}): Entity {
  const refOf = (other: number) => `component:default/${nameOf(other)}`;
  const [owner, system] = [teamOf(index), systemOf(index)];
  const needed =
    index % PER_SYSTEM ? [refOf(index - (index % PER_SYSTEM))] : [];
  return {
    ...entityOf(
      refOf(index),
      { ...finderOf(index), ...annotations },
      { ownedBy: owner, partOf: system, dependsOn: needed[0] },
    ),
    kind: 'Component',
    spec: {
      type: 'service',
      lifecycle: 'production',
      owner,
      system,
      dependsOn: needed,
    },
  };
}

/** A Component for each workload, in Systems that set the hours. The first System also opens at 22:00. */
export function entitiesOf(count: number): Entity[] {
  return [
    ...range(0, count, PER_SYSTEM * SYSTEMS_PER_TEAM).map(index => ({
      ...entityOf(teamOf(index)),
      kind: 'Group',
      spec: { type: 'team', children: [] },
    })),
    ...range(0, count, PER_SYSTEM).map(index => ({
      ...entityOf(
        systemOf(index),
        index
          ? OFFICE_HOURS
          : { 'sleep-cycles/awake': '08:00-18:00, 22:00-23:00' },
        { ownedBy: teamOf(index) },
      ),
      kind: 'System',
      spec: { owner: teamOf(index) },
    })),
    ...range(count).map(index => componentOf(index)),
  ];
}

export async function inParallel(
  indices: number[],
  step: (index: number) => Promise<unknown>,
  concurrency = 16,
): Promise<void> {
  const limit = pLimit(concurrency);
  await Promise.all(indices.map(index => limit(step, index)));
}

/** It reports as ready for good. */
export async function addDeployment(
  admin: AdminClient,
  name: string,
  namespace: string,
  id?: string,
): Promise<void> {
  const collection = `/apis/apps/v1/namespaces/${namespace}/deployments`;
  await admin.post(collection, deploymentOf(name, namespace, id));
  await admin.patch(`${collection}/${name}/status`, {
    status: {
      replicas: REPLICAS,
      readyReplicas: REPLICAS,
      updatedReplicas: REPLICAS,
    },
  });
}

/** A cluster with no controllers, since the machine could not run the pods. */
export async function populate(
  { admin }: Rig,
  count: number,
  perNamespace = PER_NAMESPACE,
): Promise<void> {
  await inParallel(range(0, count, perNamespace), index =>
    admin.post('/api/v1/namespaces', {
      metadata: { name: namespaceOf(index, perNamespace) },
    }),
  );
  await inParallel(range(count), index =>
    addDeployment(
      admin,
      nameOf(index),
      namespaceOf(index, perNamespace),
      finderOf(index)[ID_LABEL],
    ),
  );
}

/** No pod ever stops, so nothing may wait for one. */
export const SETTINGS = {
  catalog: { settle: 0 },
  tasks: {
    sleep: {
      namespaces: ['shop-*'],
      discovery: ['pod-labels', 'name-label'],
      dependencyTimeout: 0,
    },
  },
};
