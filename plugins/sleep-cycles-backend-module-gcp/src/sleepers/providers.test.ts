// The command-line tool prints the role, and only this package can try it.
// eslint-disable-next-line @backstage/no-relative-monorepo-imports
import { googleRole } from '../../../../packages/cli/src/commands/manifests/googleRole';
import {
  AUTOSCALING,
  backendOn,
  useGoogle,
  writesTo,
} from '../__testUtils__/useGoogle';
import { labelValue } from './labelValue';

const world = useGoogle();

it('makes a provider for each project and sort, and none without projects', () => {
  const namesFor = (projects: string[]) =>
    backendOn(world.google, { projects }).providers.map(({ name }) => name);
  expect(namesFor([])).toEqual([]);
  expect(namesFor(['demo', 'demo'])).toEqual([
    'Cloud SQL instances in demo',
    'Compute Engine instances in demo',
    'GKE node pools in demo',
  ]);
  expect(world.google.requests).toEqual([]);
});

it('reads 500 resources in under 300 calls an hour, also while some sleep', async () => {
  const { google, providers } = world;
  const ids = Array.from({ length: 500 }, (_, index) =>
    [google.databases, google.vms, google.pools][index % 3].add(`r-${index}`),
  );
  for (const id of ids.slice(0, 3)) await world.reach(id, 'sleep');
  google.pageSize = 100;
  google.requests.length = 0;
  let callsAnHour = 0;
  for (const provider of providers) {
    const before = google.requests.length;
    await provider.list();
    callsAnHour +=
      ((google.requests.length - before) * 3_600_000) / provider.pollInterval!;
  }
  expect(google.requests).toHaveLength(7);
  expect(callsAnHour).toBeLessThan(300);
  expect(writesTo(google)).toEqual([]);
});

it('polls once a minute at most, and less often with more projects', async () => {
  expect(world.providers[0].pollInterval).toBe(60_000);
  const { providers } = backendOn(world.google, { projects: ['demo', 'b'] });
  await providers[0].list();
  expect(providers[0].pollInterval).toBe(96_000);
});

it('polls less often while many resources are changing, since each takes a call', async () => {
  const { google } = world;
  const ids = Array.from({ length: 60 }, (_, index) =>
    google.vms.add(`r-${index}`),
  );
  const provider = world.providerOf(ids[0]);
  for (const id of ids) await world.turn(id, 'sleep');
  await provider.list();
  expect(provider.pollInterval).toBe(180_000);

  for (const id of ids) await world.reach(id, 'sleep');
  await provider.list();
  expect(provider.pollInterval).toBe(60_000);
});

it('polls at the usual rate for resources whose start has failed', async () => {
  const { google } = world;
  const ids = Array.from({ length: 60 }, (_, index) =>
    google.vms.add(`r-${index}`),
  );
  for (const id of ids) await world.reach(id, 'sleep');
  google.isOutOfCapacity = true;
  for (const id of ids) await world.wake(id);
  const provider = world.providerOf(ids[0]);
  await provider.list();
  expect(provider.pollInterval).toBe(180_000);

  await google.advance();
  await google.advance();
  await provider.list();
  expect(provider.pollInterval).toBe(60_000);
});

it('gives no two names the same label', () => {
  const names = ['dev-eu', 'Dev-EU', 'dev.eu', labelValue('dev.eu')];
  expect(new Set(names.map(labelValue)).size).toBe(4);
  expect(labelValue('gke_acme_dev')).toBe('gke_acme_dev');
});

it('describes each sort by its other names, machines and nodes', async () => {
  const { google } = world;
  const database = google.databases.add('orders');
  const vm = google.vms.add('runner');
  const pool = google.pools.add('batch', {
    sizes: [2, 1],
    config: {
      labels: { tier: 'batch' },
      taints: [{ key: 'batch', value: 'yes', effect: 'NO_SCHEDULE' }],
    },
  });
  await world.reach(pool, 'sleep');
  const selector = { 'cloud.google.com/gke-nodepool': 'batch' };
  expect(await world.list()).toMatchObject([
    {
      id: 'projects/demo/instances/orders',
      sort: 'database',
      aliases: expect.arrayContaining([
        `//cloudsql.googleapis.com/${database}`,
        `//sqladmin.googleapis.com/${database}`,
        'demo:europe-west1:orders',
      ]),
      machines: { type: 'db-custom-2-7680', count: 1 },
    },
    {
      id: 'projects/demo/zones/europe-west1-b/instances/runner',
      sort: 'machine',
      aliases: expect.arrayContaining([`//compute.googleapis.com/${vm}`]),
      machines: { type: 'e2-standard-4', count: 1 },
      nodes: { machineIds: ['demo/europe-west1-b/runner'] },
    },
    {
      id: 'projects/demo/locations/europe-west1/clusters/dev/nodePools/batch',
      sort: 'node-pool',
      aliases: expect.arrayContaining([`//container.googleapis.com/${pool}`]),
      machines: { type: 'e2-standard-4', count: 3 },
      nodes: {
        selector,
        labels: { ...selector, tier: 'batch' },
        taints: [{ key: 'batch', value: 'yes', effect: 'NoSchedule' }],
      },
    },
  ]);
});

describe('the printed role', () => {
  const { includedPermissions } = googleRole() as {
    includedPermissions: string[];
  };
  async function cycleWith(permissions: string[]) {
    const { google } = world;
    google.permissions.clear();
    permissions.forEach(name => google.permissions.add(name));
    google.databases.add('orders');
    google.vms.add('runner');
    google.pools.add('batch', { sizes: [2, 1], autoscaling: AUTOSCALING });
    for (const { id } of await world.list()) {
      await world.reach(id, 'sleep');
      await world.reach(id, 'wake');
    }
    return (await world.list()).map(({ isReady }) => isReady);
  }

  it('is enough for every sort to sleep and wake', async () => {
    expect(await cycleWith(includedPermissions)).toEqual([true, true, true]);
  });

  it.each(includedPermissions)('needs %s', async name => {
    await expect(
      cycleWith(includedPermissions.filter(other => other !== name)),
    ).rejects.toThrow(name);
  });
});
