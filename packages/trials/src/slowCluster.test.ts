import { setTimeout as delay } from 'node:timers/promises';
import { ApiProxy, eventually, GoogleStandIn } from 'sleep-cycles-sandbox';
import { entityOf } from './rig/CatalogStandIn';
import { CleanupTargets } from './rig/CleanupTargets';
import { inShop, manifestOf, podOf } from './rig/manifests';
import { connected, ID_LABEL, OFFICE_HOURS, Rig } from './rig/Rig';

const PATIENCE = 300_000;
let rig;
let google;
let proxy;

afterAll(async () => {
  await google?.stop();
  await rig?.stop();
  proxy?.stop();
});

it(
  "sleep, wake and every other task act under Backstage's scheduler on a cluster whose lists take 7 s",
  async () => {
    rig = await Rig.start({ roles: ['rbac-nodes', ...CleanupTargets.roles] });
    google = await GoogleStandIn.start(rig.sandbox);
    const targets = new CleanupTargets(rig);
    await targets.prepare();
    for (const name of ['web', 'db'])
      await rig.admin.post(inShop('deployments'), manifestOf({ name }));
    rig.catalog.fill([
      entityOf(
        'component:default/web',
        { [ID_LABEL]: 'web', ...OFFICE_HOURS },
        { dependsOn: 'component:default/db' },
      ),
      entityOf('component:default/db', { [ID_LABEL]: 'db', ...OFFICE_HOURS }),
    ]);
    const doomed = [
      await targets.addStuckPod(),
      await targets.addPreview('merged'),
      await targets.addKnativeService('idle'),
      ...(await targets.addRelease()).deleted,
    ];
    await rig.sandbox.kubelet.addNode({
      name: 'spare',
      labels: { pool: 'spare' },
    });
    await google.addNode('preemptible');
    await rig.admin.patch('/api/v1/nodes/preemptible', {
      metadata: {
        annotations: {
          'estafette.io/gke-preemptible-killer-state': '2035-01-01T00:00:00Z',
        },
      },
    });
    for (const name of ['spare', 'preemptible']) {
      await rig.admin.post(inShop('pods', '', '/api/v1'), {
        metadata: { name },
        spec: { ...podOf(name).spec, nodeName: name },
      });
      doomed.push(inShop('pods', name, '/api/v1'));
    }

    proxy = await ApiProxy.start(rig.sandbox, async ({ url, ask, relay }) => {
      if (url.searchParams.has('limit'))
        await delay(7000, undefined, { ref: false });
      relay(await ask());
    });
    await rig.travel(rig.next('19:00'));
    const cleanup = { enabled: true, namespaces: ['shop'] };
    const backend = await rig.addBackend({
      sleepCycles: {
        catalog: { settle: 0 },
        tasks: {
          sleep: { namespaces: ['shop'] },
          drain: {
            enabled: true,
            nodeSelectors: ['pool=spare'],
            cron: '0 19 * * *',
          },
          kill: { enabled: true },
          resourceLabels: { enabled: true, labels: { env: 'dev' } },
          terminatingPods: cleanup,
          idleKnative: { ...cleanup, threshold: '1s' },
          conditionalTtl: { ...cleanup, allowedKinds: ['ConfigMap'] },
        },
        clusters: [
          { name: 'dev', auth: rig.auth(proxy.url), ...google.clusterConfig },
        ],
      },
    });
    await connected(backend);

    const expectWorld = expected =>
      eventually(
        async () => {
          await google.advance();
          const read = path => rig.admin.get(path).then(({ spec }) => spec);
          const exists = await Promise.all(
            doomed.map(path => targets.exists(path)),
          );
          const { tasks } = await backend.request('GET', '/clusters/dev');
          expect({
            web: (await read(inShop('deployments', 'web'))).replicas,
            db: (await read(inShop('deployments', 'db'))).replicas,
            isCordoned:
              (await read('/api/v1/nodes/spare')).unschedulable ?? false,
            drain: tasks.find(({ name }) => name === 'drain').lastRun?.status,
            left: doomed.filter((_, index) => exists[index]),
            machines: google.deleted.map(({ name }) => name),
            label: google.resourceLabels.env,
            problems: tasks.flatMap(({ problem }) => problem ?? []),
          }).toEqual({
            drain: 'succeeded',
            left: [],
            machines: ['preemptible'],
            label: 'dev',
            problems: [],
            ...expected,
          });
        },
        PATIENCE,
        1000,
      );
    await expectWorld({ web: 0, db: 0, isCordoned: true });
    await backend.request('POST', '/entities/component/default/web/overrides', {
      state: 'awake',
      for: '1h',
    });
    await expectWorld({ web: 2, db: 2, isCordoned: false });
  },
  2 * PATIENCE,
);
