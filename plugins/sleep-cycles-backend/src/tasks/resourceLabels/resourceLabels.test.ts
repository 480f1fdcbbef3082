import { clusterEntity, useNodes } from '../../__testUtils__/useNodes';

const world = useNodes();
const THEIRS = { 'goog-terraform-provisioned': 'true' };
const start = (labels, more) =>
  world.startTask('resourceLabels', { labels }, more);
const writes = () =>
  world.google.requests.filter(request => request.startsWith('POST'));
const expectLabels = (backend, labels) =>
  backend.stepUntil('1m', async () => {
    await world.google.advance();
    expect(world.google.resourceLabels).toEqual({ ...THEIRS, ...labels });
  });

describe('resource labels', () => {
  it("are merged with everyone else's, configuration winning, and not written again while they match", async () => {
    world.google.resourceLabels = { ...THEIRS, env: 'old', theirs: 'kept' };
    const backend = await start(
      { env: 'dev', 'cost-center': 42 },
      {
        entities: [
          clusterEntity({ 'resource-labels': 'env=prod,\n équipe = shop,' }),
        ],
      },
    );
    await backend.tick();
    await backend.tick();
    expect((await backend.plan('resourceLabels')).skips).toMatchObject([
      { reason: 'operation-running' },
    ]);

    await expectLabels(backend, {
      env: 'dev',
      'cost-center': '42',
      équipe: 'shop',
      theirs: 'kept',
    });
    backend.travel('1h');
    await backend.tick();
    expect(writes()).toHaveLength(1);
    expect((await backend.plan('resourceLabels')).labels).toContainEqual({
      key: 'theirs',
      actual: 'kept',
    });

    world.google.resourceLabels = THEIRS;
    await expectLabels(backend, {
      env: 'dev',
      'cost-center': '42',
      équipe: 'shop',
    });
  });

  it('may have a key that JavaScript’s objects have too', async () => {
    world.google.resourceLabels = THEIRS;
    await expectLabels(await start({ prototype: 'yes' }), { prototype: 'yes' });
  });

  it('keep a label that someone adds between our read and our write', async () => {
    world.google.intercept = request => {
      if (request.startsWith('POST'))
        world.google.resourceLabels = { ...THEIRS, late: 'comer' };
    };
    const backend = await start({ env: 'dev' });
    await expectLabels(backend, { env: 'dev', late: 'comer' });
    expect([writes().length, await backend.failures()]).toEqual([2, []]);
  });

  it.each([
    'Cluster is running incompatible operation operation-1.',
    'Operation operation-1 is currently upgrading cluster dev. Please wait and try again once it is done.',
    'Cluster is currently being created, deleted, updated or repaired and cannot be updated.',
  ])('wait for a busy cluster: %s', async message => {
    world.google.busyMessage = message;
    const backend = await start({ env: 'dev' });
    await backend.skips({ name: 'dev' }, 'cluster-busy', 'resourceLabels');
    world.google.busyMessage = undefined;
    await expectLabels(backend, { env: 'dev' });
    expect(await backend.failures()).toEqual([]);
  });

  it('report an operation that fails, and try again', async () => {
    world.google.nextOperationError = 'Out of quota';
    const backend = await start({ env: 'dev' });
    await expectLabels(backend, { env: 'dev' });
    expect(await backend.failures()).toEqual([
      expect.stringContaining('Out of quota'),
    ]);
  });

  it.each([
    ['Team=shop', '"Team" is not a resource label key'],
    ['goog-gke-node=x', "Google's own"],
    ['team: shop', 'is not a pair'],
    [
      Array.from({ length: 63 }, (_, index) => `k${index}=v`).join(),
      'Google allows 64',
    ],
  ])('that break the rules are not sent (%#)', async (text, problem) => {
    const backend = await start(
      { env: 'dev' },
      { entities: [clusterEntity({ 'resource-labels': text })] },
    );
    await backend.tick();
    expect([(await backend.task('resourceLabels')).problem, writes()]).toEqual([
      expect.stringContaining(problem),
      [],
    ]);
  });
});
