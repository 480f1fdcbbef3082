import { GoogleStandIn } from 'sleep-cycles-sandbox';
import { component, entity } from '../../../__testUtils__/entities';
import {
  MONDAY_NIGHT,
  OFFICE_HOURS,
  TUESDAY_MORNING,
} from '../../../__testUtils__/TestBackend';
import { expectAwake, useSandbox } from '../../../__testUtils__/useSandbox';

const world = useSandbox();
let google;
beforeEach(async () => {
  google = await GoogleStandIn.start();
});
afterEach(() => google.stop());

const start = entities =>
  world.startBackend({
    entities,
    at: MONDAY_NIGHT,
    cluster: {
      ...google.clusterConfig,
      providers: { gcp: { projects: ['demo'] } },
    },
  });
/** Google's operations end one by one, while the clock runs. */
const until = (backend, check) =>
  backend.stepUntil('10s', async () => {
    await google.advance();
    return check();
  });
const statesOf = async backend =>
  (await backend.tab('web')).resources.map(({ state }) => state);

it('a pool, a database, a machine and their workload sleep and wake in order, and come back as they were', async () => {
  const pool = google.pools.add('apps', {
    sizes: [2, 1],
    autoscaling: { enabled: true, minNodeCount: 1, maxNodeCount: 4 },
  });
  const [database, vm] = [
    google.databases.add('orders'),
    google.vms.add('runner'),
  ];
  const read = () => [
    google.pools.read(pool),
    google.databases.read(database),
    google.vms.read(vm),
  ];
  const before = read();
  const workload = await world.addWorkload('web');
  const backend = await start([
    component('web', {
      ...OFFICE_HOURS,
      'cloud-resources': `${pool}, demo:europe-west1:orders\n${vm}`,
    }),
  ]);
  await until(backend, async () =>
    expect(await statesOf(backend)).toEqual(['asleep', 'asleep', 'asleep']),
  );

  backend.travel(TUESDAY_MORNING);
  await until(backend, () => expect(read()).toEqual(before));
  await expectAwake(backend, workload);
  const { items } = await backend.get('/clusters/dev/history');
  const steps = items
    .reverse()
    .map(({ action, outcome, target }) =>
      [
        outcome,
        action,
        { [pool]: 'pool', web: 'web' }[target.name] ?? 'other',
      ].join(' '),
    );
  expect(steps).toEqual(
    [
      ...['sleep web', 'sleep other', 'sleep other', 'sleep pool'],
      ...['wake pool', 'wake other', 'wake other', 'wake web'],
    ].map(step => `done ${step}`),
  );
});

it('a pool that lacks capacity says so, holds up no workload, and still sleeps at night', async () => {
  const pool = google.pools.add('apps');
  const before = google.pools.read(pool);
  const workload = await world.addWorkload('web');
  const backend = await start([
    component('web', OFFICE_HOURS),
    entity('resource:pool', { ...OFFICE_HOURS, 'cloud-resources': pool }),
  ]);
  const expectPool = expected =>
    until(backend, async () =>
      expect(
        (await backend.get('/entities/resource/default/pool')).clusters[0],
      ).toMatchObject(expected),
    );
  await expectPool({ state: 'asleep' });

  google.now = () => backend.now;
  google.isOutOfCapacity = true;
  backend.travel(TUESDAY_MORNING);
  await expectPool({
    state: 'failed',
    reason: expect.stringContaining('ZONE_RESOURCE_POOL_EXHAUSTED'),
  });
  await expectAwake(backend, workload);

  backend.travel('2035-01-09T22:00:00Z');
  await expectPool({ state: 'asleep' });
  google.isOutOfCapacity = false;
  backend.travel('2035-01-10T08:00:00Z');
  await until(backend, () => expect(google.pools.read(pool)).toEqual(before));
});

describe('a pool that sleeps on demand', () => {
  const autoscaling = { enabled: true, minNodeCount: 1, maxNodeCount: 4 };
  const pods = () => `/api/v1/namespaces/${world.namespace}/pods`;
  const labelsOf = () => ({ 'cloud.google.com/gke-nodepool': world.namespace });
  const expectState = (backend, state) =>
    until(backend, async () =>
      expect(await statesOf(backend)).toEqual([state]),
    );
  const addPod = (hash, cpu) =>
    world.admin.post(pods(), {
      metadata: {
        name: `web-${hash}`,
        labels: { 'pod-template-hash': hash },
        // The garbage collector cannot look this owner up, so it leaves the pod.
        ownerReferences: [
          {
            apiVersion: 'example.com/v1',
            kind: 'ReplicaSet',
            name: `web-${hash}`,
            uid: hash,
            controller: true,
          },
        ],
      },
      spec: {
        nodeSelector: labelsOf(),
        containers: [
          { name: 'main', image: 'app', resources: { requests: { cpu } } },
        ],
      },
    });
  async function startAsleep() {
    const pool = google.pools.add(world.namespace, {
      sizes: [2, 2],
      autoscaling,
    });
    const backend = await start([
      component('web', { awake: 'on-demand', 'cloud-resources': pool }),
    ]);
    await expectState(backend, 'asleep');
    return { pool, backend };
  }

  it('gets its autoscaling back although the pod that woke it was placed before the resize ended', async () => {
    const { pool, backend } = await startAsleep();
    await addPod('aaa', '1');
    await backend.stepUntil('10s', () =>
      expect(
        google.requests.filter(line => line.includes(':setSize')),
      ).toHaveLength(2),
    );
    await world.sandbox.kubelet.addNode({
      name: world.namespace,
      labels: labelsOf(),
    });
    await backend.tickUntil(async () =>
      expect((await backend.plan('sleep')).skips).toContainEqual(
        expect.objectContaining({ reason: 'nodes-in-use' }),
      ),
    );
    await until(backend, () => {
      expect(google.pools.read(pool).autoscaling).toEqual(autoscaling);
      expect(Object.keys(google.resourceLabels)).toEqual([
        'goog-terraform-provisioned',
      ]);
    });
  });

  it('wakes for a corrected deploy, after it has run in vain for the one before', async () => {
    const { pool, backend } = await startAsleep();
    await addPod('aaa', '500');
    await expectState(backend, 'awake');
    await until(backend, () =>
      expect(google.pools.read(pool).autoscaling).toEqual(autoscaling),
    );
    backend.travel('11m');
    await expectState(backend, 'asleep');
    await addPod('bbb', '500m');
    await expectState(backend, 'awake');
  });
});

it('a start is followed while another region keeps the list from being read', async () => {
  const database = google.databases.add('orders');
  const pool = google.pools.add('apps', {
    sizes: [2, 2],
    autoscaling: { enabled: true, minNodeCount: 1, maxNodeCount: 4 },
  });
  const workload = await world.addWorkload('web');
  const backend = await start([
    component('web', {
      ...OFFICE_HOURS,
      'cloud-resources': `${database} ${pool}`,
    }),
  ]);
  await until(backend, async () =>
    expect(await statesOf(backend)).toEqual(['asleep', 'asleep']),
  );
  google.unreachable = 'asia-east1';
  await until(backend, async () =>
    expect(await statesOf(backend)).toContain('unknown'),
  );
  backend.travel(TUESDAY_MORNING);
  await until(backend, async () => {
    expect(await workload.replicas()).toBe(3);
    expect(google.pools.read(pool).autoscaling.enabled).toBe(true);
  });
  expect(backend.now - Date.parse(TUESDAY_MORNING)).toBeLessThan(15 * 60_000);
});
