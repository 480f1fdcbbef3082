import { join } from 'node:path';
import { Entity } from '@backstage/catalog-model';
import { range } from 'lodash';
import { AwsStandIn } from 'sleep-cycles-sandbox';
import { BackendProcess } from '../rig/BackendProcess';
import { entityOf } from '../rig/CatalogStandIn';
import { connected, Rig } from '../rig/Rig';
import { addDeployment, inParallel, SETTINGS } from './population';
import { figure, figureOfTimes } from './report';
import { awaitPatches, receivedAt } from './timing';

export const SERVICES = 10;
export const PER_PREVIEW = 5;
const PRESSES = 40;

export const namespaceOf = (preview: number) => `pr-${preview}`;
/** Each service is five Components. The first depends on the other four. */
export const nameOf = (preview: number, part: number) =>
  `service-${preview % SERVICES}-${part}`;
export const entityPath = (preview: number) =>
  `/entities/component/default/${nameOf(preview, 0)}`;

/** Each round has previews of its own, from all over the cluster and of every service. */
export const roundOf = (number: number, previews: number) =>
  range(PRESSES).map(
    index =>
      Math.floor((index * previews) / PRESSES) + ((index + number) % SERVICES),
  );

export async function addPreviews(
  { admin, catalog }: Rig,
  previews: number,
  more: Entity[] = [],
) {
  catalog.fill([
    ...more,
    ...range(SERVICES).flatMap(service => {
      const [ref, ...needed] = range(PER_PREVIEW).map(
        part => `component:default/${nameOf(service, part)}`,
      );
      const relations = needed.map(targetRef => ({
        type: 'dependsOn',
        targetRef,
      }));
      return [
        { ...entityOf(ref), relations },
        ...needed.map(other => entityOf(other)),
      ];
    }),
  ]);
  await inParallel(range(previews), async preview => {
    const [namespace, name] = [namespaceOf(preview), nameOf(preview, 0)];
    await admin.post('/api/v1/namespaces', { metadata: { name: namespace } });
    for (const part of range(PER_PREVIEW))
      await addDeployment(admin, nameOf(preview, part), namespace);
    await admin.post(`/api/v1/namespaces/${namespace}/services`, {
      metadata: { name },
      spec: { clusterIP: 'None', selector: { 'app.kubernetes.io/name': name } },
    });
    const backend = { service: { name, port: { number: 80 } } };
    const paths = [{ path: '/', pathType: 'Prefix', backend }];
    await admin.post(
      `/apis/networking.k8s.io/v1/namespaces/${namespace}/ingresses`,
      {
        metadata: { name },
        spec: { rules: [{ host: `${namespace}.localhost`, http: { paths } }] },
      },
    );
  });
}

interface BackendOptions {
  aws?: AwsStandIn;
  /** More keys for the cluster's entry. */
  cluster?: object;
  profile?: string;
}

export async function addBackend(
  rig: Rig,
  { aws, cluster, profile }: BackendOptions,
): Promise<BackendProcess> {
  const backend = await rig.addBackend({
    ...aws?.rootConfig,
    database: {
      client: 'better-sqlite3',
      connection: { directory: join(rig.sandbox.folder, 'database') },
    },
    sleepCycles: {
      ...SETTINGS,
      tasks: { sleep: { discovery: ['name-label'], dependencyTimeout: 0 } },
      visits: { enabled: true, wakeNamespaces: ['pr-*'] },
      environments: [
        { name: 'preview', namespaces: ['pr-*'], schedule: 'on-demand' },
      ],
      clusters: [
        {
          name: 'dev',
          auth: rig.auth(),
          providers: aws && { aws: aws.settings },
          ...cluster,
        },
      ],
    },
    nodeFlags: profile ? ['--cpu-prof', `--cpu-prof-dir=${profile}`] : [],
  });
  await connected(backend);
  return backend;
}

/** Resolves once it has put all previews to sleep. */
export async function startBackend(
  rig: Rig,
  previews: number,
  options: BackendOptions,
): Promise<BackendProcess> {
  const more = rig.sandbox.followAudit();
  const backend = await addBackend(rig, options);
  await awaitPatches(more, previews * PER_PREVIEW, 6000);
  return backend;
}

export async function measurePresses(
  rig: Rig,
  backend: BackendProcess,
  previews: number[],
  title: string,
) {
  const delays: number[] = [];
  let strays = 0;
  for (const [press, preview] of previews.entries()) {
    const namespace = namespaceOf(preview);
    const more = rig.sandbox.followAudit();
    const pressedAt = Date.now();
    await backend.request('POST', `${entityPath(preview)}/overrides`, {
      state: 'awake',
      for: '1h',
      namespace,
    });
    // The pause varies, so that presses also fall into the whole plan that follows each.
    const writes = await awaitPatches(more, PER_PREVIEW, (press % 5) * 150);
    delays.push(receivedAt(writes[0]) - pressedAt);
    strays += writes.filter(
      ({ objectRef }) =>
        objectRef!.namespace !== namespace &&
        objectRef!.resource !== 'conditionalttls',
    ).length;
  }
  figureOfTimes(title, delays, 500);
  figure('Writes to other namespaces', String(strays), ['none', strays === 0]);
}
