import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { resolve } from 'node:path';
import { cli, useFiles } from '../../__testUtils__/cli';

const PROGRAM = resolve(__dirname, '../../../bin/sleep-cycles');
const write = useFiles();
const check = (...files) => cli('check', '--from', '2030-12-23', ...files);
const entity = (kind, name, annotations, spec = '{}') =>
  [
    'apiVersion: backstage.io/v1alpha1',
    `kind: ${kind}`,
    'metadata:',
    `  name: ${name}`,
    '  annotations:',
    ...annotations.map(line => `    ${line}`),
    `spec: ${spec}`,
    '',
  ].join('\n');
const component = (...annotations) =>
  entity(
    'Component',
    'checkout',
    ['backstage.io/kubernetes-id: checkout', ...annotations],
    '{ owner: shop-team, system: shop }',
  );
const CONFIG = `backend:
  database: { connection: { password: '\${NOT_SET}' } }
sleepCycles:
  timezone: Europe/Rome
  schedules:
    office: { awake: Mon-Fri 09:00-17:00 }
  clusters:
    - name: dev
      auth: { type: token, token: '\${NOT_SET_EITHER}' }
    - name: staging
      activity: { prometheus: { url: '\${NOR_THIS}', preset: traefik } }
  notices:
    webhook: { url: 'https://hooks.example.com/\${NOR_THIS}', format: json }
`;

it('prints the week for each cluster, with what is inherited across files', async () => {
  const { code, out } = await check(
    write(
      'catalog-info.yaml',
      component('sleep-cycles/awake.staging: on-demand'),
    ),
    write(
      'org.yaml',
      `${entity('System', 'shop', ['sleep-cycles/awake: office'])}---\n${entity('Group', 'shop-team', ['sleep-cycles/holidays: IT'])}`,
    ),
    write('app-config.yaml', CONFIG),
  );
  expect(code).toBe(0);
  expect(out).toContain(
    'component checkout on dev: awake in Europe/Rome time, by the schedule of system shop\n  Mon 23 Dec  09:00-17:00\n  Tue 24 Dec  09:00-17:00\n  Wed 25 Dec  asleep (',
  );
  expect(out).toMatch(
    /component checkout on staging: .*\n {2}Mon 23 Dec {2}asleep/,
  );
});

const CLEAN = component(
  'sleep-cycles/awake: Mon-Fri 22:00-06:00',
  'sleep-cycles/asleep-replicas: many',
);

it.each([
  ['a BOM', `\uFEFF${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  [
    'more documents',
    `${CLEAN}---\n---\napiVersion: v1\nkind: ConfigMap\n...\n`,
  ],
  [
    'an anchor',
    CLEAN.replace('name: checkout', 'name: &name checkout').replace(
      'id: checkout',
      'id: *name',
    ),
  ],
])('a file with %s gives the same result as a clean one', async (_, text) => {
  const clean = await check(write('same.yaml', CLEAN));
  expect(clean).toMatchObject({
    code: 1,
    out: expect.stringContaining(
      'same.yaml:8: sleep-cycles/asleep-replicas: "many"',
    ),
  });
  expect(await check(write('same.yaml', text))).toEqual(clean);
});

it.each([
  [
    component('sleep-cycles/awake: Mon-Fry 08:00-18:00'),
    ':7: sleep-cycles/awake: "Fry" is not a day',
  ],
  [
    component(
      'sleep-cycles/sleep-cron: 0 20 * * *',
      'sleep-cycles/wake-cron: 0 20 * * *',
    ),
    ':7: sleep-cycles/sleep-cron: "0 20 * * *" never puts it to sleep',
  ],
  [
    component('sleep-cycles/delete-after-idle: 1M'),
    ':7: sleep-cycles/delete-after-idle: "1M" could mean minutes or months',
  ],
  [
    component('sleep-cycles/asleep-replicas: 1'),
    ':7: sleep-cycles/asleep-replicas: the catalog refuses a value that is not text',
  ],
  [
    component('sleep-cycle/awake: always'),
    ':7: sleep-cycle/awake: it does nothing',
  ],
  [
    component('sleep-cycles/drain-cron: 61 * * * *'),
    ':7: sleep-cycles/drain-cron: ',
  ],
  [
    component('sleep-cycles/wake-cron: */5 * * * *'),
    ':7: It is not valid YAML',
  ],
  [
    component('sleep-cycles/awake: always', 'sleep-cycles/awake: always'),
    ':8: It is not valid YAML',
  ],
  [
    `shared: &shared\n  sleep-cycles/timezone: Rome\n${component('<<: *shared')}`,
    ':2: sleep-cycles/timezone: "Rome"',
  ],
  [
    CONFIG.replace('- name: staging', '- name: staging\n      dryrun: true'),
    ':11: sleepCycles.clusters[1].dryrun: is not a known key',
  ],
  [`${CONFIG}---\n${CONFIG}`, ':14: A second document starts here'],
  [
    'sleepCycles:\n  timezone: UTC\n  clusters:\n    - &dev { name: dev }\n    - { <<: *dev, name: qa }',
    ':5: sleepCycles.clusters[1]["<<"]: is not a known key. Backstage does not follow merge keys',
  ],
  [
    `${CONFIG}  tasks: { $include: tasks.yaml, drain: {} }`,
    ':14: sleepCycles.tasks: Backstage allows no other key beside',
  ],
  ['a: ["b" "c"]', ':1: It is not valid YAML: Missing , or : between'],
  [Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), ':1: It is not UTF-8'],
  [
    CONFIG.replace('token: ', 'tokn: '),
    ':9: sleepCycles.clusters[0].auth.tokn: is not a known key',
  ],
  [
    component('sleep-cycles/awake: always').replace('apiVersion', 'apiversion'),
    ':3: An entity needs an apiVersion',
  ],
  ['#'.repeat(5_000_001), ':1: It is larger than the limit'],
])('names the file and line of fault %#', async (text, finding) => {
  expect(await check(write('faulty.yaml', text))).toMatchObject({
    code: 1,
    out: expect.stringContaining(`faulty.yaml${finding}`),
  });
});

it('refuses a suffix that the configuration has no cluster for', async () => {
  const { out } = await check(
    write('config.yaml', CONFIG),
    write('prod.yaml', component('sleep-cycles/awake.prod: always')),
  );
  expect(out).toContain(
    'prod.yaml:7: sleep-cycles/awake.prod: "prod" is not a configured cluster',
  );
});

it.each(['token: > SECRET', 'token: *SECRET', 'token:SECRET'])(
  'does not quote the mistyped credential in %s',
  async typed => {
    const auth = typed.includes(': ')
      ? `\n        type: token\n        ${typed}`
      : `{ type: token, ${typed} }`;
    const text = CONFIG.replace(/auth: .*/, `auth: ${auth}`);
    const { code, out, err } = await check(write('typed.yaml', text));
    expect(code).toBe(1);
    expect(out + err).not.toContain('SECRET');
  },
);

it('substitutes variables as Backstage does', async () => {
  write('tasks.prod.yaml', 'sleep: { grace: "${NOT_SET:-}" }');
  const text = `${CONFIG}  tasks: { $include: 'tasks.\${NOT_SET:- prod }.yaml' }`;
  expect(await check(write('staged.yaml', text))).toMatchObject({
    code: 0,
    err: expect.stringContaining('tasks.prod.yaml: NOT_SET is not set here'),
  });
});

it('merges configuration files, follows $include, and blames the file that has the key', async () => {
  write('tasks.yaml', 'sleep: { grace: 2h }');
  const files = [
    write(
      'base.yaml',
      `${CONFIG}  tasks: { $include: tasks.yaml }\n  maxOverride: 14`,
    ),
    write('production.yaml', 'sleepCycles: { dryRun: "${NOT_SET:-true}" }'),
  ];
  expect((await check(...files)).out).toMatch(
    /^\S+base.yaml:15: sleepCycles.maxOverride: .*\n1 problem in 2 files$/,
  );
});

it('tells a file that cannot be read from one with problems', async () => {
  expect(await check('no-such-file.yaml')).toMatchObject({
    code: 2,
    err: 'error: Cannot read no-such-file.yaml: ENOENT',
  });
  expect(await check(write('empty.yaml', ''))).toMatchObject({ code: 2 });
});

it('fails when its output cannot be written', () => {
  const full = openSync('/dev/full', 'w');
  const { status, stderr } = spawnSync(
    process.execPath,
    [PROGRAM, 'manifests'],
    {
      stdio: ['ignore', full, 'pipe'],
    },
  );
  closeSync(full);
  expect([status, String(stderr)]).toEqual([
    1,
    expect.stringContaining('ENOSPC'),
  ]);
});

it('runs as a program', () => {
  expect(
    execFileSync(process.execPath, [PROGRAM, '--help']).toString(),
  ).toMatch(/check.*manifests.*adopt.*wake.*Exit codes/s);
});
