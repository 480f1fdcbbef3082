import { newDatabase } from '../../__testUtils__/TestBackend';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from 'sleep-cycles-sandbox';
import { component } from '../../__testUtils__/entities';
import { KEPT, suspend, target, useTtls } from '../../__testUtils__/useTtls';

const world = useTtls();
const jobs = () => world.path('jobs', '/apis/batch/v1');
const configMaps = () => world.names(world.path('configmaps'));
const configMap = (name, annotation = '') => `
apiVersion: v1
kind: ConfigMap
metadata:
  name: ${name}
  annotations:
    ${annotation}
data:
  release: {{ .Release.Name }}
`;
const hook = (name, event, weight, policy) => `
apiVersion: batch/v1
kind: Job
metadata:
  ${name.endsWith('-') ? 'generateName' : 'name'}: ${name}
  annotations:
    "helm.sh/hook": ${event}
    "helm.sh/hook-weight": "${weight}"
    ${policy ? `"helm.sh/hook-delete-policy": ${policy}` : ''}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      enableServiceLinks: no
      containers:
        - name: main
          image: app
          args: [2035-01-08, 12:30]
      volumes:
        - name: scripts
          configMap:
            name: scripts
            defaultMode: 0755
`;
const DEPLOYMENT = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  selector:
    matchLabels: &labels
      app: api
  template:
    metadata:
      labels:
        <<: *labels
    spec:
      containers:
        - name: main
          image: app:1
`;
const SERVICE = `
# A comment, and then a document with nothing in it.
---
---
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  ports:
    - port: 80
`;
const LISTS = `
apiVersion: v1
kind: List
metadata:
  annotations:
    helm.sh/resource-policy: keep
items:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: data
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests:
          storage: 1Gi
---
apiVersion: v1
kind: List
items:
{{- range .Values.none }}
  - {{ . }}
{{- end }}
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: listed
`;

/** Ends a hook's pod, and leaves the rest to the real Job controller. */
const endJob = (backend, name, phase) =>
  backend.stepUntil('5s', async () => {
    const { uid } = (await world.admin.get(`${jobs()}/${name}`)).metadata;
    const [pod] = (
      await world.admin.get(
        `${world.path('pods')}?labelSelector=controller-uid=${uid}`,
      )
    ).items;
    expect(pod?.status.phase).toBe('Running');
    await world.admin.patch(
      `${world.path('pods')}/${pod.metadata.name}/status`,
      { status: { phase } },
    );
    return uid;
  });
const expectGone = (backend, step = '5s') =>
  backend.stepUntil(step, async () =>
    expect(await world.names(world.ttls())).toEqual([]),
  );
const messagesOf = async (backend, action) =>
  (await backend.get('/clusters/dev/history')).items
    .filter(entry => entry.action === action)
    .map(({ message }) => message);

function helmOf(program) {
  const helm = (...args) =>
    world.sandbox.run(program, [...args, '--namespace', world.namespace]);
  const releases = async () =>
    JSON.parse(
      await helm(
        'list',
        '--deployed',
        '--uninstalling',
        '--uninstalled',
        '--failed',
        '--output=json',
      ),
    ).map(({ status }) => status);

  async function install(objects, revisions = 1, ...flags) {
    const chart = join(world.sandbox.folder, world.namespace);
    mkdirSync(join(chart, 'templates'), { recursive: true });
    writeFileSync(
      join(chart, 'Chart.yaml'),
      'apiVersion: v2\nname: app\nversion: 1.0.0\n',
    );
    objects.forEach((object, index) =>
      writeFileSync(join(chart, `templates/${index}.yaml`), object),
    );
    for (let revision = 0; revision < revisions; revision++)
      await helm('upgrade', '--install', 'app', chart, ...flags);
  }
  const expire = async settings => {
    await world.addTtl('app', { helm: { release: 'app', delete: true } });
    return world.start(settings);
  };

  return { helm, releases, install, expire };
}

describe.each([
  ['Helm 3', process.env.HELM3],
  ['Helm 4', 'helm'],
])('a release that %s installed', (title, program) => {
  const { helm, releases, install, expire } = helmOf(program);

  it("goes in Helm's order, from its highest revision, less what is kept or no longer its own", async () => {
    expect(await helm('version', '--short')).toMatch(`v${title.at(-1)}.`);
    const objects = [
      configMap('settings'),
      configMap('kept', 'helm.sh/resource-policy: keep'),
      configMap('adopted'),
      DEPLOYMENT,
    ];
    await install(objects, 9);
    await install([...objects, SERVICE]);
    await world.admin.patch(`${world.path('configmaps')}/adopted`, {
      metadata: { annotations: { 'meta.helm.sh/release-name': 'other' } },
    });

    const backend = await expire();
    await expectGone(backend);
    expect(await messagesOf(backend, 'expire')).toEqual([
      expect.stringMatching(
        /ConfigMap settings\. It leaves .*: ConfigMap adopted\.$/,
      ),
    ]);
    const deletions = (await world.sandbox.auditedRequests()).filter(
      ({ verb, objectRef }) =>
        verb === 'delete' && objectRef.namespace === world.namespace,
    );
    expect([
      ...new Set(deletions.map(({ objectRef }) => objectRef.resource)),
    ]).toEqual([
      'conditionalttls',
      'services',
      'deployments',
      'configmaps',
      'secrets',
    ]);
    expect([
      await configMaps(),
      await releases(),
      await world.names(world.path('secrets')),
    ]).toEqual([['adopted', 'kept'], [], []]);
    expect(await world.events()).toEqual(['HelmReleaseUninstalled']);
  });

  it('runs its delete hooks one at a time by weight, across a restart, and only reports a failed post-delete one', async () => {
    await install([
      configMap('settings'),
      hook('a-second', 'pre-delete', 5),
      hook('b-first', 'pre-delete', -1, 'hook-succeeded'),
      hook('after', 'post-delete', 0, 'hook-failed'),
    ]);
    const backend = await expire();
    await backend.tickUntil(async () =>
      expect(await world.names(jobs())).toEqual(['b-first']),
    );
    await endJob(backend, 'b-first', 'Succeeded');
    await backend.restart({ database: newDatabase() });
    expect(await configMaps()).toEqual(['settings']);
    await endJob(backend, 'a-second', 'Succeeded');
    await endJob(backend, 'after', 'Failed');
    expect([await configMaps(), await releases()]).toEqual([
      [],
      ['uninstalling'],
    ]);

    await expectGone(backend);
    expect([
      await world.names(jobs()),
      await releases(),
      await world.events(),
    ]).toEqual([
      ['a-second'],
      [],
      ['HelmReleaseUninstalled', 'HelmUninstallFailed'],
    ]);
  });

  it("runs the pre-delete hooks that Helm's own uninstall did not get past", async () => {
    await install([configMap('settings'), hook('backup', 'pre-delete', 0)]);
    await expect(helm('uninstall', 'app', '--timeout=1s')).rejects.toThrow();
    expect(await releases()).toEqual(['uninstalling']);
    const backend = await expire();
    await backend.skips(
      { namespace: world.namespace, name: 'app' },
      'waiting',
      'conditionalTtl',
    );
    expect(await configMaps()).toEqual(['settings']);
    await endJob(backend, 'backup', 'Succeeded');
    await expectGone(backend);
    expect([await configMaps(), await releases()]).toEqual([[], []]);
  });

  it('is read as Helm reads it: YAML 1.1, Lists and generated names', async () => {
    // Helm's own validation refuses a List whose items are null.
    await install(
      [LISTS, hook('backup-', 'pre-delete', 0)],
      1,
      '--disable-openapi-validation',
    );
    const backend = await expire({
      allowedKinds: ['ConfigMap', 'Job', 'PersistentVolumeClaim'],
    });
    const job = await backend.tickUntil(async () => {
      const { items } = await world.admin.get(jobs());
      expect(items).toHaveLength(1);
      return items[0];
    });
    expect(job.metadata.name).toMatch(/^backup-\w{5}$/);
    expect(job.spec.template.spec).toMatchObject({
      enableServiceLinks: false,
      containers: [{ args: ['2035-01-08', '12:30'] }],
      volumes: [{ configMap: { defaultMode: 0o755 } }],
    });
    await endJob(backend, job.metadata.name, 'Succeeded');
    await expectGone(backend);
    const claim = await world.admin.get(
      `${world.path('persistentvolumeclaims')}/data`,
    );
    expect([
      claim.metadata.deletionTimestamp,
      await configMaps(),
      await world.names(jobs()),
      await releases(),
    ]).toEqual([undefined, [], [job.metadata.name], []]);
  });

  it('stays if it was deployed after an old cleanup was decided', async () => {
    await install([configMap('settings')]);
    await world.addTtl(
      'old',
      { helm: { release: 'app', delete: true } },
      { finalizers: ['cleaner.vtex.io/release-finalizer'] },
    );
    await world.admin.patch(`${world.ttls()}/old/status`, {
      status: { evaluationTime: '2020-01-01T00:00:00Z' },
    });
    await world.admin.delete(`${world.ttls()}/old`);
    await expectGone(await world.start());
    expect([
      await configMaps(),
      await releases(),
      await world.events(),
    ]).toEqual([['settings'], ['deployed'], ['HelmUninstallFailed']]);
  });

  it.each([
    [
      'a kind that is not allowed',
      () => 'apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: robot',
      'allowedKinds',
    ],
    [
      'a hook of such a kind',
      () => hook('job', 'pre-delete', 0),
      'allowedKinds',
    ],
    [
      'an object elsewhere',
      () => configMap(`${world.namespace}\n  namespace: default`),
      'another namespace',
    ],
    [
      'a cluster-scoped object',
      () =>
        'apiVersion: v1\nkind: Namespace\nmetadata:\n  name: {{ .Release.Namespace }}-child',
      'not namespaced',
    ],
  ])('is refused whole if it holds %s', async (_, object, message) => {
    await install([configMap('settings'), object()]);
    const backend = await expire({ allowedKinds: ['ConfigMap', 'Namespace'] });
    await backend.tickUntil(async () =>
      expect((await world.ready('app')).message).toContain(message),
    );
    expect([await configMaps(), await releases()]).toEqual([
      ['settings'],
      ['deployed'],
    ]);
  });
});

describe('an uninstall', () => {
  const { releases, install, expire } = helmOf('helm');

  it('waits for an upgrade that is under way, for up to an hour', async () => {
    await install([configMap('settings')]);
    const upgrade = install([
      configMap('settings'),
      hook('migrate', 'pre-upgrade', 0),
    ]);
    await eventually(() => world.admin.get(`${jobs()}/migrate`));
    await world.addTtl('app', {
      ttl: '1s',
      helm: { release: 'app', delete: true },
    });
    const backend = await world.start(
      {},
      { at: new Date(Date.now() + 60_000).toISOString() },
    );
    await backend.tickUntil(async () =>
      expect((await world.ready('app')).message).toContain(
        'waits for Helm to finish deploying release app',
      ),
    );
    expect(await configMaps()).toEqual(['settings']);

    backend.travel('1h');
    await expectGone(backend);
    expect(await configMaps()).toEqual([]);
    await endJob(backend, 'migrate', 'Failed');
    await expect(upgrade).rejects.toThrow('pre-upgrade');
  });

  it("goes ahead although a target's selector matches the release's history", async () => {
    await install([configMap('settings')], 1, '--labels', 'preview=pr-42');
    const labelSelector = { matchLabels: { preview: 'pr-42' } };
    await world.addTtl('app', {
      helm: { release: 'app', delete: true },
      targets: [target('secrets', { kind: 'Secret', labelSelector })],
    });
    await expectGone(await world.start());
    expect([await configMaps(), await releases()]).toEqual([[], []]);
  });

  it('takes no object for gone because its version is no longer served', async () => {
    const { admin, namespace, sandbox } = world;
    await sandbox.installKinds('example.com/v1', 'Claim');
    for (const command of [
      'role claims --verb=get --resource=claims.example.com',
      'rolebinding claims --role=claims --serviceaccount=sleep-cycles:sleep-cycles',
    ])
      await sandbox.kubectl(`create ${command} -n ${namespace}`.split(' '));
    const claim = { apiVersion: 'example.com/v1', kind: 'Claim' };
    await admin.post(world.path('claims', '/apis/example.com/v1'), {
      ...claim,
      metadata: { name: 'lock' },
    });
    await install([configMap('settings')]);
    await world.addTtl('app', {
      helm: { release: 'app', delete: true },
      targets: [target('lock', { ...claim, name: 'lock' }, { delete: false })],
      conditions: ['lock == null'],
    });
    const backend = await world.start({
      allowedKinds: ['ConfigMap', 'Claim.example.com'],
    });
    const expectReady = ready =>
      backend.stepUntil('1m', async () =>
        expect(await world.ready('app')).toMatchObject(ready),
      );
    await expectReady({ reason: 'WaitingForConditions' });

    await sandbox.kubectl([
      ...'patch crd claims.example.com --type=json -p'.split(' '),
      '[{"op": "replace", "path": "/spec/versions/0/served", "value": false}]',
    ]);
    await expectReady({
      reason: 'TargetResolveError',
      message: 'The cluster does not serve Claim of example.com/v1',
    });
    expect(await configMaps()).toEqual(['settings']);
  });

  it('stays whole when a pre-delete hook hangs, which blocks neither another ConditionalTTL nor its own for ever', async () => {
    await install([configMap('settings'), hook('hangs', 'pre-delete', 0)]);
    const backend = await expire();
    await backend.tickUntil(async () =>
      expect(await world.names(jobs())).toEqual(['hangs']),
    );
    await world.addTtl('other', { helm: { release: 'missing', delete: true } });
    await backend.tickUntil(async () =>
      expect(await world.names(world.ttls())).toEqual(['app']),
    );
    await backend.tickUntil(async () =>
      expect(await messagesOf(backend, 'uninstall')).toEqual([
        'Helm release missing was absent or kept, so nothing is uninstalled.',
      ]),
    );

    await expectGone(backend, '10m');
    expect([
      await configMaps(),
      await releases(),
      (await backend.failures())[0],
    ]).toEqual([
      ['settings'],
      ['deployed'],
      expect.stringContaining('hangs did not finish'),
    ]);
  });

  it('makes a failed hook anew, after removing the earlier hook-succeeded ones', async () => {
    await install([
      configMap('settings'),
      hook('first', 'pre-delete', 0, 'hook-succeeded'),
      hook('flaky', 'pre-delete', 1),
    ]);
    const backend = await expire();
    const uids = [
      await endJob(backend, 'first', 'Succeeded'),
      await endJob(backend, 'flaky', 'Failed'),
    ];
    await backend.stepUntil('1s', async () =>
      expect(await backend.failures()).toEqual([
        'The pre-delete hook Job flaky has failed',
      ]),
    );
    expect(await world.names(jobs())).toEqual(['flaky']);

    uids.push(
      await endJob(backend, 'first', 'Succeeded'),
      await endJob(backend, 'flaky', 'Succeeded'),
    );
    await expectGone(backend);
    expect([new Set(uids).size, await configMaps(), await releases()]).toEqual([
      4,
      [],
      [],
    ]);
  });

  it('removes a failed hook that would have removed itself, so that the next attempt can succeed', async () => {
    await install([
      `${hook('flaky', 'pre-delete', 0, 'hook-succeeded')}  ttlSecondsAfterFinished: 60`,
    ]);
    const backend = await expire();
    await endJob(backend, 'flaky', 'Failed');
    await endJob(backend, 'flaky', 'Succeeded');
    await expectGone(backend);
    expect([await world.names(jobs()), await releases()]).toEqual([[], []]);
  });

  it('leaves what it has said it leaves, although that keep ends during a hook', async () => {
    await install([
      configMap('settings'),
      configMap('data'),
      hook('backup', 'pre-delete', 0),
    ]);
    const keep = until =>
      world.admin.patch(`${world.path('configmaps')}/data`, {
        metadata: { annotations: { 'sleep-cycles/keep-until': until } },
      });
    await keep('forever');
    const backend = await expire();
    await backend.tickUntil(async () =>
      expect(await world.names(jobs())).toEqual(['backup']),
    );
    await keep(null);
    await endJob(backend, 'backup', 'Succeeded');
    await expectGone(backend);
    expect(await configMaps()).toEqual(['data']);
  });

  it("says so if the release's objects cannot be read", async () => {
    await install([configMap('settings')]);
    await world.addTtl('app', { helm: { release: 'app', delete: true } });
    const proxied = await world.throughProxy(async exchange =>
      exchange.url.pathname.endsWith('/configmaps/settings')
        ? exchange.refuse(403)
        : exchange.relay(await exchange.ask()),
    );
    await (
      await world.start({}, proxied)
    ).tickUntil(async () =>
      expect((await world.ready('app')).reason).toBe('TargetResolveError'),
    );
  });

  it('does not announce the deletion of what its chart excludes', async () => {
    await install([
      configMap('settings'),
      configMap('data', 'sleep-cycles/exclude: "true"'),
    ]);
    await world.addTtl(
      'app',
      { ttl: '1000000h', helm: { release: 'app', delete: true } },
      { labels: { 'backstage.io/kubernetes-id': 'app' } },
    );
    const backend = await world.start({}, { entities: [component('app')] });
    await backend.tickUntil(async () =>
      expect((await backend.tab('app')).deletions).toMatchObject([
        { takes: [{ name: 'settings' }] },
      ]),
    );
  });

  it("does not count a suspension against a hook's five minutes", async () => {
    await install([hook('slow', 'pre-delete', 0, 'hook-failed')]);
    const backend = await expire();
    await backend.skips(
      { namespace: world.namespace, name: 'app' },
      'waiting',
      'conditionalTtl',
    );
    await suspend(backend, 'conditionalTtl');
    backend.travel('2h');
    await suspend(backend, 'conditionalTtl', false);
    await backend.tick();
    await endJob(backend, 'slow', 'Succeeded');
    await expectGone(backend);
    expect([await backend.failures(), await releases()]).toEqual([[], []]);
  });

  it('waits for an object that a finalizer holds, but not for its own ConditionalTTL or a held target, and runs its post-delete hook once', async () => {
    await world.addConfigMap('target', {
      metadata: { finalizers: ['example.com/in-use'] },
    });
    await install([
      configMap('held\n  finalizers: [example.com/backup]'),
      hook('after', 'post-delete', 0, 'hook-succeeded'),
      `
apiVersion: cleaner.vtex.io/v1alpha1
kind: ConditionalTTL
metadata:
  name: app
spec:
  ttl: 1h
  helm:
    release: {{ .Release.Name }}
    delete: true
  targets:
    - name: target
      delete: true
      includeWhenEvaluating: false
      reference: { apiVersion: v1, kind: ConfigMap, name: target }
`,
    ]);
    const backend = await world.start({
      allowedKinds: ['ConfigMap', 'Job', 'ConditionalTTL.cleaner.vtex.io'],
    });
    await endJob(backend, 'after', 'Succeeded');
    await backend.stepUntil('5s', async () =>
      expect(
        (await backend.plan('conditionalTtl')).skips.map(skip => skip.message),
      ).toContain(
        'ConfigMap held is held by the finalizer example.com/backup.',
      ),
    );
    await backend.tick();
    expect([
      await world.names(jobs()),
      await releases(),
      await world.events(),
    ]).toEqual([[], ['uninstalling'], ['TargetDeleting']]);

    for (const name of ['held', 'target'])
      await world.admin.patch(`${world.path('configmaps')}/${name}`, {
        metadata: { finalizers: null },
      });
    await expectGone(backend);
    expect([await releases(), await backend.failures()]).toEqual([[], []]);
  });

  it.each([
    [
      'an object',
      { targets: [target('shared', { name: 'shared' })] },
      ['shared'],
      [],
    ],
    [
      'the release',
      { helm: { release: 'app', delete: true } },
      ['own', 'shared'],
      ['deployed'],
    ],
  ])(
    'leaves %s that a kept ConditionalTTL lists',
    async (_, spec, ...expected) => {
      await install([configMap('own'), configMap('shared')]);
      await world.addTtl('kept', spec, KEPT);
      await (
        await expire()
      ).tickUntil(async () =>
        expect(await world.names(world.ttls())).toEqual(['kept']),
      );
      expect([await configMaps(), await releases()]).toEqual(expected);
    },
  );

  it("keeps a kept release's objects from another ConditionalTTL's targets", async () => {
    await install([configMap('settings')]);
    await world.addTtl(
      'kept',
      { helm: { release: 'app', delete: true } },
      KEPT,
    );
    const history = {
      kind: 'Secret',
      labelSelector: { matchLabels: { owner: 'helm' } },
    };
    await world.addTtl('expired', {
      targets: [
        target('settings', { name: 'settings' }),
        target('history', history),
      ],
    });
    await (
      await world.start()
    ).tickUntil(async () =>
      expect(await world.names(world.ttls())).toEqual(['kept']),
    );
    expect([await configMaps(), await releases()]).toEqual([
      ['settings'],
      ['deployed'],
    ]);
  });
});
