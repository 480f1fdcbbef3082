/* eslint jest/expect-expect: [warn, { assertFunctionNames: ['expect*'] }] */
import { mockServices, startTestBackend } from '@backstage/backend-test-utils';
import { sleeperProvidersExtensionPoint } from 'backstage-plugin-sleep-cycles-node';
import { AwsStandIn, eventually } from 'sleep-cycles-sandbox';
// The policy must keep step with the calls that are made here, and the CLI exports nothing.
// eslint-disable-next-line @backstage/no-relative-monorepo-imports
import { awsPolicy } from '../../../packages/cli/src/commands/manifests/awsPolicy';
import awsModule from '.';

// moto changes state at once. Every state in between, every fault, and all that `describeAs` says come from the proxy.

jest.setTimeout(120_000);

const CLUSTER = 'sleep-cycles/cluster';
const ALLOWED = { [CLUSTER]: 'dev' };
const MARKS = {
  instance: 'portal',
  sleptAt: 1_800_000_000_000,
  wakeBy: 1_800_040_000_000,
};
const POOLS = ['addAutoScalingGroup', 'addNodegroup'];
const SORTS = ['addDatabase', 'addAuroraCluster', 'addInstance', ...POOLS];
const STOPS = /:(Stop|Update)/;
const READS = /:(Describe|List|Get)/;

let aws;
let backend;
let factory;
let providers;
let stopping;
const called = new Set();

function create(cluster = 'dev', settings = {}) {
  return factory.create({
    cluster,
    instance: 'portal',
    settings: { ...aws.settings, ...settings },
    logger: mockServices.logger.mock(),
    signal: stopping.signal,
  });
}

const list = async (from = providers) =>
  (await Promise.all<any>(from.map(each => each.list()))).flat();

function providerOf(arn) {
  const kinds = {
    ':db:': 'RDS',
    ':cluster:': 'Aurora',
    ':ec2:': 'EC2',
    ':autoscaling:': 'Auto',
    ':eks:': 'EKS',
  };
  const [, kind] = Object.entries(kinds).find(([part]) => arn.includes(part))!;
  return providers.find(each => each.name.startsWith(kind));
}

const get = arn => providerOf(arn).get(arn);
const sleep = async (arn, marks: object = MARKS) =>
  providerOf(arn).sleep(await get(arn), marks);
const wake = async arn => providerOf(arn).wake(await get(arn));
const writes = () => aws.requests.filter(action => !READS.test(action));

async function asleep(add, options = {}) {
  const arn = await aws[add]('orders', options);
  await sleep(arn);
  aws.advance();
  return arn;
}

async function wakeFully(arn) {
  await wake(arn);
  aws.advance();
  await wake(arn);
  aws.advance();
}

beforeAll(async () => {
  aws = await AwsStandIn.start();
  const [account] = aws.rootConfig.aws.accounts;
  const { accountId, ...mainAccount } = account;
  const accounts = [account, { ...account, accountId: '999999999999' }];
  backend = await startTestBackend({
    extensionPoints: [
      [
        sleeperProvidersExtensionPoint,
        { addProvider: added => (factory = added) },
      ],
    ],
    features: [
      awsModule,
      mockServices.rootConfig.factory({
        data: { aws: { accounts, mainAccount } },
      }),
    ],
  });
});

beforeEach(async () => {
  await aws.reset();
  stopping = new AbortController();
  providers = create();
});

afterEach(() => {
  stopping.abort();
  aws.requests.forEach(action => called.add(action));
});

afterAll(async () => {
  await backend?.stop();
  await aws?.stop();
});

describe.each(SORTS)('what comes of %s', add => {
  it('sleeps, and wakes exactly as it was', async () => {
    const arn = await aws[add]('orders', { min: 2, max: 7, size: 3 });
    const before = await aws.read(arn);
    const [listed] = await list();
    expect(listed).toMatchObject({
      id: arn,
      name: 'orders',
      state: 'awake',
      isReady: true,
      marks: undefined,
      reasonNotToSleep: undefined,
    });
    expect(listed.machines).toEqual({
      type: expect.stringContaining('.'),
      count: before.size ?? 1,
    });

    await sleep(arn);
    expect(await get(arn)).toMatchObject({
      state: 'sleeping',
      isReady: false,
      marks: MARKS,
    });
    await expect(wake(arn)).rejects.toMatchObject({ name: 'CloudBusyError' });
    aws.advance();
    expect(await list()).toMatchObject([
      {
        state: 'asleep',
        marks: MARKS,
        machines: listed.machines,
      },
    ]);
    expect((await get(arn)).startError).toBeUndefined();
    expect(await aws.read(arn)).toMatchObject({
      state: 'stopped',
      ...(before.max && { min: 0, max: 7, size: 0 }),
      tags: {
        'sleep-cycles/state': 'asleep',
        'sleep-cycles/slept-for': 'dev',
        'sleep-cycles/wake-by': '1800040000',
      },
    });

    await wake(arn);
    await wake(arn);
    expect(await get(arn)).toMatchObject({
      state: 'waking',
      isReady: false,
      marks: MARKS,
    });
    aws.advance();
    expect(await get(arn)).toMatchObject({
      state: 'awake',
      isReady: true,
      marks: MARKS,
    });
    await wake(arn);
    expect(await aws.read(arn)).toEqual(before);
  });

  it("is out of reach without its cluster's tag", async () => {
    const arns = [
      await aws[add]('bare', { tags: {} }),
      await aws[add]('live', { tags: { [CLUSTER]: 'prod' } }),
    ];
    expect(await list()).toEqual([]);
    for (const id of arns) {
      expect(await get(id)).toBeUndefined();
      await expect(
        providerOf(id).sleep({ id, state: 'awake' }, MARKS),
      ).rejects.toMatchObject({ name: 'StaleReadError' });
    }
    expect(writes()).toEqual([]);
  });

  it('stays stopped when someone else stopped it', async () => {
    const arn = await aws[add]('orders');
    const stale = await get(arn);
    await aws.stopByHand(arn);
    aws.advance();
    await expect(providerOf(arn).sleep(stale, MARKS)).rejects.toMatchObject({
      name: 'StaleReadError',
    });
    await expect(wake(arn)).rejects.toMatchObject({ name: 'StaleReadError' });
    expect(await get(arn)).toMatchObject({ state: 'asleep', marks: undefined });
    expect(writes()).toEqual([]);
  });

  it('is woken by the cluster that stopped it, whatever became of its tag', async () => {
    const arn = await asleep(add);
    await aws.tagByHand(arn, { [CLUSTER]: 'qa' });
    expect(await list(create('qa'))).toEqual([]);
    await aws.tagByHand(arn, { [CLUSTER]: undefined });
    expect(await list()).toMatchObject([
      {
        id: arn,
        reasonNotAllowed: expect.stringContaining('no longer has the tag'),
      },
    ]);
    await wakeFully(arn);
    expect((await aws.read(arn)).state).toBe('running');
    expect(await list()).toEqual([]);
  });

  it('loses nothing in a crash between the tag and the stop', async () => {
    const arn = await aws[add]('orders');
    const before = await aws.read(arn);
    aws.intercept = ({ action }) => {
      if (!STOPS.test(action)) return undefined;
      stopping.abort();
      return 'drop';
    };
    await expect(sleep(arn)).rejects.toThrow('The backend is stopping');
    aws.intercept = undefined;
    stopping = new AbortController();
    providers = create();
    expect(await get(arn)).toMatchObject({ state: 'awake', marks: MARKS });
    await sleep(arn);
    aws.advance();
    await wakeFully(arn);
    expect(await aws.read(arn)).toEqual(before);
  });

  it('is not mistaken for a copy that has its marks', async () => {
    const { tags } = await aws.read(await asleep(add));
    const copy = await aws[add]('copy', { tags });
    await aws.stopByHand(copy);
    aws.advance();
    expect(await get(copy)).toMatchObject({
      state: 'asleep',
      marks: undefined,
    });
  });
});

describe.each(POOLS)('a pool from %s', add => {
  const sizes = { min: 2, max: 7, size: 3 };

  it.each([
    [
      'a minimum that someone set',
      { min: 1, size: 1 },
      { min: 1, max: 7, size: 3 },
    ],
    ['a size that someone raised', { size: 6 }, { min: 2, max: 7, size: 6 }],
    [
      'a maximum that someone lowered',
      { max: 1, size: 0 },
      { min: 1, max: 1, size: 1 },
    ],
  ])('keeps %s at night', async (_, change, expected) => {
    const arn = await asleep(add, sizes);
    await aws.resizeByHand(arn, change);
    aws.advance();
    await wake(arn);
    aws.advance();
    expect(await aws.read(arn)).toMatchObject(expected);
  });

  it('keeps its record through a second sleep, and drops a time that no longer holds', async () => {
    const arn = await asleep(add, sizes);
    await aws.startByHand(arn);
    aws.advance();
    await sleep(arn, { instance: 'portal' });
    aws.advance();
    expect((await get(arn)).marks).toEqual({ instance: 'portal' });
    await wakeFully(arn);
    expect(await aws.read(arn)).toEqual({
      ...sizes,
      state: 'running',
      tags: ALLOWED,
    });
  });

  it('keeps a size that someone raised, through a second sleep', async () => {
    const arn = await asleep(add, sizes);
    await aws.resizeByHand(arn, { size: 6 });
    aws.advance();
    await sleep(arn, { instance: 'portal' });
    aws.advance();
    await wakeFully(arn);
    expect(await aws.read(arn)).toMatchObject({ ...sizes, size: 6 });
  });

  it('gets no size from damaged marks', async () => {
    const arn = await asleep(add, sizes);
    for (const size of ['three', '', '-3', '1', '3.5', undefined]) {
      await aws.tagByHand(arn, { 'sleep-cycles/size': size });
      await expect(wake(arn)).rejects.toMatchObject({
        name: 'ChangeFailedError',
        message: expect.stringContaining('Correct them'),
      });
    }
    expect((await aws.read(arn)).size).toBe(0);
  });

  it('is not waking when it grows by day', async () => {
    const arn = await aws[add]('orders');
    await aws.resizeByHand(arn, { size: 4 });
    expect(await get(arn)).toMatchObject({ state: 'awake', isReady: true });
  });

  it('says that it lacks capacity until it has its machines', async () => {
    const arn = await asleep(add);
    aws.lackCapacity(arn);
    await wake(arn);
    aws.advance();
    expect(await get(arn)).toMatchObject({
      state: 'waking',
      startError: expect.stringContaining('sufficient capacity'),
    });
    aws.restoreCapacity(arn);
    expect(await get(arn)).toMatchObject({
      state: 'awake',
      startError: undefined,
    });
  });

  it('is found by an ARN without its UUID', async () => {
    const arn = await aws[add]('orders');
    const { aliases } = await get(arn);
    expect(aliases).toContain(arn.replace(/[0-9a-f-]{36}/, '*'));
    expect((await get(aliases[0])).id).toBe(arn);
  });
});

describe('the nodes of a pool', () => {
  const taints = [{ key: 'gpu', value: 'yes', effect: 'NoSchedule' }];

  it("come from a group's node template", async () => {
    const prefix = 'k8s.io/cluster-autoscaler/node-template';
    const arn = await aws.addAutoScalingGroup('gpu', {
      tags: {
        ...ALLOWED,
        [`${prefix}/label/acme.io/pool`]: 'gpu',
        [`${prefix}/taint/gpu`]: 'yes:NoSchedule',
      },
    });
    expect((await get(arn)).nodes).toEqual({
      machineIds: await aws.instanceIds(arn),
      labels: { 'acme.io/pool': 'gpu' },
      taints,
    });
  });

  it('of a group that no tag ties to Kubernetes have no labels, so that no pod wakes it', async () => {
    const arn = await aws.addAutoScalingGroup('runners');
    expect((await get(arn)).nodes.labels).toBeUndefined();
  });

  it("come from a node group's labels and taints", async () => {
    const arn = await aws.addNodegroup('gpu', {
      labels: { pool: 'gpu' },
      taints: [{ ...taints[0], effect: 'NO_SCHEDULE' }],
    });
    expect((await get(arn)).nodes).toMatchObject({
      selector: { 'eks.amazonaws.com/nodegroup': 'gpu' },
      labels: { pool: 'gpu' },
      taints,
    });
  });

  it("do not inherit the group's marks", async () => {
    await wake(await asleep('addAutoScalingGroup'));
    expect((await list()).map(each => each.kind)).toEqual([
      'Auto Scaling group',
    ]);
    expect(String(await aws.call('ec2:DescribeInstances', {}))).not.toContain(
      'sleep-cycles/',
    );
  });
});

describe('what cannot stop without loss', () => {
  const tagged = tags => ({ tags: { ...ALLOWED, ...tags } });
  const instances = member => ({
    Instances: {
      member: { InstanceId: 'i-1', LifecycleState: 'InService', ...member },
    },
  });

  async function expectLeftRunning(arn, reason) {
    expect((await get(arn)).reasonNotToSleep).toMatch(reason);
    await expect(sleep(arn)).rejects.toThrow(reason);
    expect(writes()).toEqual([]);
  }

  it.each([
    [
      'addDatabase',
      /Single-AZ/,
      { params: { Engine: 'sqlserver-se', MultiAZ: true } },
      {},
    ],
    ['addDatabase', /RDS Custom/, {}, { Engine: 'custom-oracle-ee' }],
    ['addDatabase', /backing-up/, {}, { DBInstanceStatus: 'backing-up' }],
    ['addAuroraCluster', /Serverless v1/, {}, { EngineMode: 'serverless' }],
    ['addAuroraCluster', /parallelquery/, {}, { EngineMode: 'parallelquery' }],
    [
      'addAuroraCluster',
      /global database/,
      {},
      { GlobalClusterIdentifier: 'world' },
    ],
    ['addAuroraCluster', /Multi-AZ DB cluster/, {}, { Engine: 'postgres' }],
    ['addAuroraCluster', /engine is neptune/, {}, { Engine: 'neptune' }],
    [
      'addAuroraCluster',
      /replica of far/,
      {},
      { ReplicationSourceIdentifier: 'far' },
    ],
    [
      'addAuroraCluster',
      /delete far/,
      {},
      { ReadReplicaIdentifiers: { ReadReplicaIdentifier: 'far' } },
    ],
    ['addInstance', /erase the instance store/, { type: 'm5d.large' }, {}],
    ['addInstance', /It is a Mac/, { type: 'mac2.metal' }, {}],
    ['addInstance', /root volume/, {}, { rootDeviceType: 'instance-store' }],
    [
      'addInstance',
      /group web would replace/,
      tagged({ 'aws:autoscaling:groupName': 'web' }),
      {},
    ],
    [
      'addInstance',
      /fleet fleet-1/,
      tagged({ 'aws:ec2:fleet-id': 'fleet-1' }),
      {},
    ],
    [
      'addInstance',
      /capacity-block/,
      {},
      { instanceLifecycle: 'capacity-block' },
    ],
    [
      'addInstance',
      /one Capacity Reservation/,
      {},
      {
        capacityReservationSpecification: {
          capacityReservationTarget: { capacityReservationId: 'cr-1' },
        },
      },
    ],
    ['addInstance', /manages it/, {}, { operator: { managed: true } }],
    [
      'addAutoScalingGroup',
      /EKS manages it/,
      tagged({ 'eks:nodegroup-name': 'web' }),
      {},
    ],
    [
      'addAutoScalingGroup',
      /ECS capacity provider/,
      tagged({ AmazonECSManaged: 'true' }),
      {},
    ],
    [
      'addAutoScalingGroup',
      /protected from scale-in/,
      { params: { NewInstancesProtectedFromScaleIn: true } },
      {},
    ],
    [
      'addAutoScalingGroup',
      /on standby/,
      {},
      instances({ LifecycleState: 'Standby' }),
    ],
    [
      'addAutoScalingGroup',
      /Launch suspended/,
      {},
      { SuspendedProcesses: { member: { ProcessName: 'Launch' } } },
    ],
    [
      'addAutoScalingGroup',
      /warm pool/,
      {},
      { WarmPoolConfiguration: { PoolState: 'Running' } },
    ],
    ['addNodegroup', /UPDATING/, {}, { status: 'UPDATING' }],
  ])('is left running: %s, %s', async (add, reason, options, fields) => {
    const arn = await aws[add]('orders', options);
    aws.describeAs(arn, fields);
    await expectLeftRunning(arn, reason);
  });

  it('includes a read replica and its source', async () => {
    const source = await aws.addDatabase('orders');
    await aws.call('rds:CreateDBInstanceReadReplica', {
      DBInstanceIdentifier: 'orders-copy',
      SourceDBInstanceIdentifier: 'orders',
      'Tags.Tag.1.Key': CLUSTER,
      'Tags.Tag.1.Value': 'dev',
    });
    await expectLeftRunning(source, /delete orders-copy/);
    await expectLeftRunning(`${source}-copy`, /read replica of orders/);
  });

  it('includes a member of an Aurora cluster', async () => {
    const member = `${(await aws.addAuroraCluster('orders')).replace(':cluster:', ':db:')}-1`;
    await aws.tagByHand(member, ALLOWED);
    await expectLeftRunning(member, /Tag the cluster/);
  });

  it('includes a Spot Instance, unless its request persists', async () => {
    const arn = await aws.addInstance('spot');
    aws.describeAs(arn, {
      instanceLifecycle: 'spot',
      spotInstanceRequestId: 'sir-1',
    });
    const requestIs = (type, state, more = '') => {
      const item = `<spotInstanceRequestId>sir-1</spotInstanceRequestId><type>${type}</type><state>${state}</state>${more}`;
      const body = `<Response><spotInstanceRequestSet><item>${item}</item></spotInstanceRequestSet></Response>`;
      aws.intercept = ({ action }) =>
        action.includes('Spot') ? { status: 200, body } : undefined;
    };
    requestIs('one-time', 'active');
    await expectLeftRunning(arn, /one-time/);
    requestIs('persistent', 'cancelled');
    await expectLeftRunning(arn, /cancelled/);
    requestIs(
      'persistent',
      'active',
      '<validUntil>2035-01-13T00:00:00Z</validUntil>',
    );
    await expectLeftRunning(arn, /ends at 2035-01-13/);
    requestIs('persistent', 'active');
    expect((await get(arn)).reasonNotToSleep).toBeUndefined();
  });

  it('includes a machine with stop protection, until that is lifted', async () => {
    const arn = await aws.addInstance('kept', {
      params: { DisableApiStop: true },
    });
    await expectLeftRunning(arn, /stop protection/);
    expect((await list())[0].reasonNotToSleep).toMatch(/stop protection/);
    await aws.call('ec2:ModifyInstanceAttribute', {
      InstanceId: arn.split('/')[1],
      'DisableApiStop.Value': false,
    });
    expect((await list())[0].reasonNotToSleep).toBeUndefined();
  });

  it.each([
    ['addDatabase', { DBInstanceStatus: 'failed' }],
    ['addDatabase', { DBInstanceStatus: 'a-status-of-the-future' }],
    ['addAuroraCluster', { Status: 'inaccessible-encryption-credentials' }],
    ['addAutoScalingGroup', { Status: 'Delete in progress' }],
    ['addNodegroup', { status: 'DEGRADED' }],
  ])('is not shown as healthy: %s, %j', async (add, fields) => {
    const arn = await aws[add]('orders');
    aws.describeAs(arn, fields);
    expect(await get(arn)).toMatchObject({
      isReady: false,
      reasonNotToSleep: expect.stringContaining(Object.values(fields)[0]),
    });
  });
});

describe('a start', () => {
  it.each(['addDatabase', 'addInstance'])(
    'that finds no capacity says so, and keeps the marks: %s',
    async add => {
      const arn = await asleep(add);
      aws.lackCapacity(arn);
      await expect(wake(arn)).rejects.toMatchObject({
        name: 'Error',
        message: expect.stringContaining('no capacity'),
      });
      aws.lackCapacity(arn, 'later');
      await wake(arn);
      expect((await get(arn)).state).toBe('waking');
      aws.advance();
      const failed = await get(arn);
      expect(failed).toMatchObject({ state: 'asleep', marks: MARKS });
      // RDS gives no reason in its description.
      expect(failed.startError ?? '').toMatch(
        add === 'addInstance' ? /Insufficient/ : /^$/,
      );
      aws.restoreCapacity(arn);
      await wakeFully(arn);
      expect((await aws.read(arn)).state).toBe('running');
    },
  );

  it('that EC2 calls a client error points at the KMS key', async () => {
    const arn = await asleep('addInstance');
    const code = 'Client.InternalError';
    aws.describeAs(arn, {
      stateReason: { code, message: `${code}: Client error on launch` },
    });
    expect((await get(arn)).startError).toMatch(/on launch.*kms:CreateGrant/);
  });

  it('that found no room in its subnets can be made again', async () => {
    const arn = await asleep('addDatabase');
    aws.describeAs(arn, { DBInstanceStatus: 'incompatible-network' });
    expect(await get(arn)).toMatchObject({
      state: 'asleep',
      startError: expect.stringContaining('incompatible-network'),
    });
    await wake(arn);
    expect((await aws.read(arn)).state).toBe('starting');
  });

  it('that RDS refuses is a failure, if reading again explains nothing', async () => {
    const arn = await asleep('addDatabase');
    const refusal = { code: 'InvalidDBInstanceState', message: 'Not now.' };
    aws.intercept = ({ action }) =>
      /Start/.test(action) ? refusal : undefined;
    await expect(wake(arn)).rejects.toMatchObject({
      name: 'Error',
      message: expect.stringContaining('Not now'),
    });
  });

  it('of an Aurora cluster lasts until its writer is up', async () => {
    const arn = await asleep('addAuroraCluster');
    await wake(arn);
    aws.advance();
    aws.describeAs(`${arn.replace(':cluster:', ':db:')}-1`, {
      DBInstanceStatus: 'starting',
    });
    expect(await get(arn)).toMatchObject({ state: 'waking', isReady: false });
  });

  it('by RDS after seven days leaves the marks, so that it can be stopped again', async () => {
    const arn = await asleep('addDatabase');
    await aws.restartStoppedDatabases();
    expect(await get(arn)).toMatchObject({
      state: 'waking',
      marks: MARKS,
      restartsAfter: 7 * 86_400_000,
    });
    await expect(sleep(arn)).rejects.toMatchObject({ name: 'CloudBusyError' });
    aws.advance();
    await sleep(arn);
    expect((await aws.read(arn)).state).toBe('stopping');
  });
});

describe('a stop that RDS refuses', () => {
  it('leaves no marks on what someone else stopped a moment before', async () => {
    const arn = await aws.addDatabase('orders');
    aws.intercept = ({ action }) =>
      STOPS.test(action) ? aws.stopByHand(arn) : undefined;
    await expect(sleep(arn)).rejects.toMatchObject({ name: 'StaleReadError' });
    expect((await aws.read(arn)).tags).toEqual(ALLOWED);
  });

  it('keeps the marks if an earlier attempt may have gone through', async () => {
    const arn = await aws.addDatabase('orders');
    const verdicts = ['drop-answer'];
    aws.intercept = ({ action }) =>
      STOPS.test(action) ? verdicts.pop() : undefined;
    await expect(sleep(arn)).rejects.toMatchObject({ name: 'StaleReadError' });
    expect(await get(arn)).toMatchObject({ state: 'sleeping', marks: MARKS });
  });

  it('is a failure if reading again explains nothing', async () => {
    const arn = await aws.addAuroraCluster('orders');
    const refusal = {
      code: 'InvalidDBClusterStateFault',
      message: 'It is in a blue/green deployment.',
    };
    aws.intercept = ({ action }) => (STOPS.test(action) ? refusal : undefined);
    await expect(sleep(arn)).rejects.toMatchObject({
      name: 'Error',
      message: expect.stringContaining('blue/green'),
    });
  });
});

describe('the account', () => {
  it('is not called until something is listed', () => {
    const names = create('dev', { regions: ['eu-west-1', 'us-east-1'] }).map(
      each => each.name,
    );
    expect(names).toHaveLength(10);
    expect(names).toContain('RDS instances in us-east-1');
    expect(aws.requests).toEqual([]);
  });

  it("is reached through a role of its own, which the backend's main identity assumes", async () => {
    const arn = await aws.addDatabase('orders');
    const roleArn = `arn:aws:iam::${aws.accountId}:role/sleep-cycles-cloud`;
    const seen = [];
    aws.intercept = request => void seen.push(request);
    expect(
      await list(create('dev', { roleArn, externalId: 'shared-secret' })),
    ).toMatchObject([{ id: arn }]);
    const [first, ...rest] = seen;
    expect([first.action, JSON.stringify(first)]).toEqual([
      'sts:AssumeRole',
      expect.stringContaining('shared-secret'),
    ]);
    expect([...new Set(rest.map(({ accessKeyId }) => accessKeyId))]).toEqual([
      expect.stringMatching(/^ASIA/),
    ]);
  });

  it('names the trust policy if that role cannot be assumed', async () => {
    aws.intercept = () => ({
      code: 'AccessDenied',
      message: 'Not authorized.',
    });
    const roleArn = `arn:aws:iam::${aws.accountId}:role/other`;
    await expect(list(create('dev', { roleArn }))).rejects.toThrow(
      "role/other. Check that role's trust policy",
    );
  });

  it("is never listed with another account's credentials", async () => {
    await aws.addDatabase('orders');
    for (const provider of create('dev', { accountId: '999999999999' }))
      await expect(provider.list()).rejects.toThrow(
        'account 999999999999 belong to account 123456789012',
      );
    expect(new Set(aws.requests)).toEqual(new Set(['sts:GetCallerIdentity']));
  });

  it('is not asked about an ARN of another account or region', async () => {
    const arn = await aws.addDatabase('orders');
    expect(
      await get(arn.replace(aws.accountId, '999999999999')),
    ).toBeUndefined();
    expect(await get(arn.replace(aws.region, 'us-east-1'))).toBeUndefined();
    expect(aws.requests).toEqual([]);
  });

  it.each(SORTS)(
    'has nothing under the ARN of what was deleted: %s',
    async add => {
      const arn = await aws[add]('orders');
      await aws.reset();
      expect(await get(arn)).toBeUndefined();
    },
  );

  it('is read in pages, and less often the more there are', async () => {
    for (let number = 0; number < 101; number++)
      await aws.addDatabase(`db-${number}`);
    expect(await providers[0].list()).toHaveLength(101);
    expect(aws.requests).toEqual([
      'sts:GetCallerIdentity',
      'rds:DescribeDBInstances',
      'rds:DescribeDBInstances',
    ]);
    expect(providers[0].pollInterval).toBe(2 * 5 * 16_000);
  });

  it('gets under 300 reads in an idle hour, and two for a fresh look at one resource', async () => {
    const arns: string[] = [];
    for (const add of SORTS) arns.push(await aws[add](add.toLowerCase()));
    await list();
    let reads = 0;
    for (const arn of arns) {
      const before = aws.requests.length;
      await providerOf(arn).list();
      const listed = aws.requests.length;
      reads += ((listed - before) * 3_600_000) / providerOf(arn).pollInterval;
      await get(arn);
      expect(aws.requests.length - listed).toBeLessThanOrEqual(2);
    }
    expect(reads).toBeLessThan(300);
    expect(writes()).toEqual([]);
  });

  it('is busy, not broken, while it throttles', async () => {
    aws.intercept = ({ service }) =>
      service === 'sts' ? undefined : 'throttle';
    const errors = await Promise.all<any>(
      providers.slice(1).map(each => each.list().catch(error => error.name)),
    );
    expect(errors).toEqual(Array(4).fill('CloudBusyError'));
  });

  it('holds up neither another service nor the shutdown when one hangs', async () => {
    const arn = await aws.addInstance('web');
    aws.intercept = ({ service }) => (service === 'rds' ? 'hang' : undefined);
    const hanging = providers[0].list().catch(error => error.message);
    await eventually(async () =>
      expect(aws.requests).toContain('rds:DescribeDBInstances'),
    );
    expect((await get(arn)).state).toBe('awake');
    stopping.abort();
    expect(await hanging).toMatch('The backend is stopping');
  });

  it('has its credentials kept out of errors', async () => {
    const { accessKeyId, secretAccessKey } = aws.rootConfig.aws.accounts[0];
    const message = `${accessKeyId} and ${secretAccessKey} are wrong.\nx-amz-security-token:token`;
    aws.intercept = () => ({
      status: 403,
      code: 'InvalidClientTokenId',
      message,
    });
    const error = await providers[0].list().catch(caught => caught);
    expect(error.message).toMatch(
      /InvalidClientTokenId: \*\*\* and \*\*\* are wrong\.$/,
    );
    expect(error.cause).toBeUndefined();
  });
});

describe('the IAM policy', () => {
  const { Statement } = awsPolicy({
    cluster: 'dev',
    accountId: '123456789012',
    regions: ['eu-west-1'],
  }) as any;

  it.each(SORTS)(
    'allows each write by the tags that are there at the time: %s',
    async add => {
      const arn = await aws[add]('orders');
      const denied: string[] = [];
      aws.intercept = async ({ action, path, body }) => {
        if (READS.test(action)) return;
        const { tags } = await aws.read(arn);
        const keys =
          decodeURIComponent(path + body).match(/sleep-cycles\/[\w-]+/g) ?? [];
        const allows = ({ Action, Resource, Condition }) =>
          Action.includes(action) &&
          Resource.some(pattern =>
            new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(arn),
          ) &&
          Object.entries(tags).some(
            ([key, value]) =>
              Condition.StringEquals[`aws:ResourceTag/${key}`] === value,
          ) &&
          keys.every(key =>
            Condition['ForAllValues:StringEquals']['aws:TagKeys'].includes(key),
          );
        if (!Statement.some(allows)) denied.push(action);
      };
      await sleep(arn);
      aws.advance();
      await aws.tagByHand(arn, { [CLUSTER]: undefined });
      await wakeFully(arn);
      expect(writes()).toHaveLength(4);
      expect(denied).toEqual([]);
    },
  );

  it('allows a start on the license configuration of an instance, which AWS also asks about', () => {
    expect(Statement).toContainEqual(
      expect.objectContaining({
        Action: ['ec2:StartInstances'],
        Resource: ['arn:aws:license-manager:*:*:license-configuration:*'],
      }),
    );
  });

  it('never lets the role write the cluster tag', () => {
    const tagging = Statement.filter(({ Action }) =>
      Action.some(action => /tag/i.test(action)),
    );
    expect(tagging).toHaveLength(2);
    for (const { Condition } of tagging) {
      expect(
        Condition['ForAllValues:StringEquals']['aws:TagKeys'],
      ).not.toContain(CLUSTER);
      expect(Condition.Null).toEqual({ 'aws:TagKeys': 'false' });
    }
  });

  // Keep this last, as it counts the calls of every test above. GetCallerIdentity needs no permission.
  it('names exactly the actions that the module calls', () => {
    expect(
      new Set([
        'sts:AssumeRole',
        'sts:GetCallerIdentity',
        ...Statement.flatMap(each => each.Action),
      ]),
    ).toEqual(called);
  });
});
