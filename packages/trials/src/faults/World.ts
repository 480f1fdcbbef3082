import { Entity } from '@backstage/catalog-model';
import { merge, range } from 'lodash';
import { entityOf } from '../rig/CatalogStandIn';
import { CleanupTargets } from '../rig/CleanupTargets';
import { inShop, manifestOf, podOf } from '../rig/manifests';
import { ID_LABEL, OFFICE_HOURS, Rig } from '../rig/Rig';

export const STATE = 'sleep-cycles/state';
export const SAVED = 'sleep-cycles/replicas';
export const DELETIONS_PER_HOUR = 3;

export interface Live {
  metadata: {
    name: string;
    uid: string;
    generation: number;
    resourceVersion: string;
    labels: Record<string, string>;
    annotations?: Record<string, string>;
    managedFields: Array<{ manager: string }>;
  };
  spec: { replicas: number; suspend?: boolean; unschedulable?: boolean };
  status?: { readyReplicas?: number };
}

/** A workload that follows office hours, and what people have done to it. */
export interface Subject {
  name: string;
  kind: 'Deployment' | 'StatefulSet';
  isApplied: boolean;
  /** The count that it must wake with. */
  count: number;
  /** Every count that someone has set since it was last seen awake. */
  counts: Set<number>;
  /** What people have done to its count in that time, for a breach's message. */
  changes: string[];
  isLabelled: boolean;
  release: number;
}

/** What must never be written to, and the promise that says so. */
const BYSTANDERS = [
  { name: 'parked', promise: 2, replicas: 0 },
  {
    name: 'foreign',
    promise: 2,
    replicas: 0,
    labels: {
      [STATE]: 'asleep',
      [SAVED]: '2',
      'sleep-cycles/instance': 'another',
    },
  },
  {
    name: 'misspelt',
    promise: 3,
    annotations: { 'sleep-cycles/awake': 'Mon-Fry 08:00-18:00' },
  },
  // The label rules would put it to sleep, were its entity or its System taken for gone.
  {
    name: 'always',
    promise: 3,
    annotations: {} as Record<string, string>,
    partOf: 'system:default/always',
    labels: { 'sparkfabrik.com/application-availability': 'working-hours' },
  },
  { name: 'protected', promise: 7, namespace: 'kube-system' },
  { name: 'unmanaged', promise: 7, namespace: 'default' },
];

export const pathOf = ({ kind, name }: Subject) =>
  inShop(`${kind.toLowerCase()}s`, name);
export const cronJobPath = (name = '') =>
  inShop('cronjobs', name, '/apis/batch/v1');
export const scalerPath = (name = '') =>
  inShop('scaledobjects', name, '/apis/keda.sh/v1alpha1');

/** The cluster and catalog of a fault run, and what should be true of them. */
export class World {
  readonly subjects = range(8).map((index): Subject => ({
    name: `app-${index}`,
    kind: index % 4 === 3 ? 'StatefulSet' : 'Deployment',
    isApplied: index % 2 === 0,
    count: 1 + (index % 3),
    counts: new Set([1 + (index % 3)]),
    changes: [],
    isLabelled: true,
    release: 1,
  }));
  /** By path. */
  readonly bystanders = new Map<
    string,
    { promise: number; generation: number }
  >();
  /** Paths of what is due for deletion, and of what must outlive the run. */
  readonly doomed = new Set<string>();
  readonly spared = new Set<string>();
  readonly entities: Entity[] = [
    entityOf('system:default/shop', OFFICE_HOURS),
    entityOf('system:default/always', { 'sleep-cycles/awake': 'always' }),
    ...[
      ...this.subjects.map(({ name }) => name),
      'nightly',
      'paused',
      'scaled',
      'pinned',
    ].map(name =>
      entityOf(
        `component:default/${name}`,
        { [ID_LABEL]: name },
        {
          partOf: 'system:default/shop',
          dependsOn: name === 'app-1' ? 'component:default/app-0' : undefined,
        },
      ),
    ),
    ...BYSTANDERS.map(({ name, annotations = OFFICE_HOURS, partOf }) =>
      entityOf(
        `component:default/${name}`,
        { [ID_LABEL]: name, ...annotations },
        { partOf },
      ),
    ),
  ];
  readonly targets: CleanupTargets;

  constructor(private readonly rig: Rig) {
    this.targets = new CleanupTargets(rig);
  }

  get settings() {
    const cleanup = {
      enabled: true,
      namespaces: ['*'],
      maxDeletionsPerHour: DELETIONS_PER_HOUR,
    };
    return {
      catalog: { refresh: '1s' },
      tasks: {
        sleep: {
          namespaces: ['shop', 'kube-system'],
          kinds: ['Deployment', 'StatefulSet', 'CronJob'],
          dependencyTimeout: '3s',
        },
        drain: {
          enabled: true,
          nodeSelectors: ['pool=spare'],
          cron: '0 19-23 * * *',
          cordonFor: '4h',
        },
        terminatingPods: cleanup,
        idleKnative: { ...cleanup, maxDeletionsPerHour: 100, threshold: '10m' },
        conditionalTtl: {
          ...cleanup,
          maxDeletionsPerHour: 100,
          allowedKinds: ['ConfigMap'],
        },
      },
    };
  }

  async build(): Promise<void> {
    const { admin, catalog, sandbox } = this.rig;
    await this.targets.prepare();
    // No pod of the shop may land on them, or a drain would keep it awake.
    for (const name of ['spare', 'cordoned']) {
      await sandbox.kubelet.addNode({ name, labels: { pool: 'spare' } });
      await admin.patch(`/api/v1/nodes/${name}`, {
        spec: {
          unschedulable: name === 'cordoned',
          taints: [{ key: 'spare', effect: 'NoSchedule' }],
        },
      });
    }
    for (const subject of this.subjects) await this.deploy(subject);
    for (const {
      name,
      promise,
      replicas,
      labels,
      namespace = 'shop',
    } of BYSTANDERS) {
      const collection = `/apis/apps/v1/namespaces/${namespace}/deployments`;
      await admin.post(
        collection,
        merge(manifestOf({ name, count: replicas }), { metadata: { labels } }),
      );
      this.bystanders.set(`${collection}/${name}`, { promise, generation: 1 });
    }
    for (const name of ['nightly', 'paused']) {
      const jobTemplate = {
        spec: {
          template: merge(podOf(name), { spec: { restartPolicy: 'Never' } }),
        },
      };
      await admin.post(cronJobPath(), {
        metadata: { name, labels: { [ID_LABEL]: name } },
        spec: {
          schedule: '0 0 29 2 *',
          suspend: name === 'paused',
          jobTemplate,
        },
      });
    }
    this.bystanders.set(cronJobPath('paused'), { promise: 2, generation: 1 });
    for (const name of ['scaled', 'pinned']) {
      await admin.post(inShop('deployments'), manifestOf({ name }));
      await admin.post(scalerPath(), {
        apiVersion: 'keda.sh/v1alpha1',
        kind: 'ScaledObject',
        metadata: {
          name,
          annotations:
            name === 'pinned' ? { 'autoscaling.keda.sh/paused': 'True' } : {},
        },
        spec: { scaleTargetRef: { name }, minReplicaCount: 2 },
      });
    }
    for (const path of [scalerPath('pinned'), inShop('deployments', 'pinned')])
      this.bystanders.set(path, { promise: 2, generation: 1 });
    this.spared.add(await this.targets.addStuckPod('kube-system'));
    catalog.fill(this.entities);
  }

  async deploy(subject: Subject): Promise<void> {
    const how = subject.isApplied
      ? ['--server-side', '--force-conflicts', '--field-manager=helm']
      : [];
    await this.rig.sandbox.kubectl(
      ['apply', ...how, '--validate=false', '-n', 'shop', '-f', '-'],
      JSON.stringify(manifestOf(subject)),
    );
  }

  async setTrigger(state: 'idle' | 'failing'): Promise<void> {
    await this.rig.admin.patch(scalerPath('scaled'), {
      spec: { triggers: [{ metadata: { state } }] },
    });
  }
}
