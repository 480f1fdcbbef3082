import knex from 'knex';
import { range } from 'lodash';
import { eventually, Postgres } from 'sleep-cycles-sandbox';
import { addHangingWebhook } from '../__testUtils__/addHangingWebhook';
import { component } from '../__testUtils__/entities';
import { MONDAY_NIGHT, OFFICE_HOURS } from '../__testUtils__/TestBackend';
import {
  expectAsleep,
  expectAwake,
  useSandbox,
} from '../__testUtils__/useSandbox';

const world = useSandbox();

describe('one fault stays one fault', () => {
  it('a namespace whose owner is too long for PostgreSQL has its savings counted', async () => {
    const postgres = await Postgres.start();
    const database = knex({ client: 'pg', connection: postgres.connection });
    const namespace = await world.addNamespace('long-owner', {
      labels: { 'sparkfabrik.com/application-sleep-cycles': 'enabled' },
      annotations: {
        'sleep-cycles/awake': 'Mon-Fri 08:00-18:00',
        'sleep-cycles/owners': 'platform-team|'.repeat(20),
      },
    });
    const web = await world.addWorkload('web', {
      namespace,
      labels: {},
      spec: {
        template: {
          spec: { containers: [{ resources: { requests: { cpu: '100m' } } }] },
        },
      },
    });
    const backend = await world.startBackend({ database, at: MONDAY_NIGHT });
    try {
      await expectAsleep(backend, web);
      await backend.stepUntil('1m', async () => {
        await backend.runJob('report');
        expect(await database('savings').pluck('namespace')).toEqual([
          namespace,
        ]);
      });
    } finally {
      await backend.stop();
      await database.destroy();
      await postgres.stop();
    }
  });

  it('64 Deployments behind a webhook that hangs delay no sleep or wake in another namespace', async () => {
    const namespace = await world.addNamespace('hanging');
    const labels = { 'backstage.io/kubernetes-id': 'stuck' };
    const webhook = await addHangingWebhook(world.admin, namespace);
    const stuck = await Promise.all(
      range(64).map(index =>
        world.addWorkload(`stuck-${index}`, { namespace, labels, replicas: 1 }),
      ),
    );
    const [early, late] = [
      await world.addWorkload('early'),
      await world.addWorkload('late'),
    ];
    const backend = await world.startBackend({
      entities: [
        component('stuck', OFFICE_HOURS),
        component('early', { awake: '22:01-23:00' }),
        component('late', { awake: '08:00-22:01' }),
      ],
      at: MONDAY_NIGHT,
    });
    // A tick waits a while for the writes that hang.
    const tick = () => void backend.tick();
    const expectCounts = counts =>
      eventually(async () =>
        expect([await early.replicas(), await late.replicas()]).toEqual(counts),
      );

    tick();
    await expectCounts([0, 3]);
    await eventually(() =>
      expect(webhook.sockets.length).toBeGreaterThanOrEqual(16),
    );
    backend.travel('1m');
    tick();
    await expectCounts([3, 0]);
    await backend.override('late', { state: 'awake', for: '1h' });
    await expectCounts([3, 3]);
    // All of that came before the first write to the other namespace had even timed out.
    expect(
      backend.auditEvents.filter(
        ({ meta }) => meta?.target?.namespace === namespace,
      ),
    ).toEqual([]);

    await webhook.remove();
    await backend.stepUntil('10s', async () =>
      expect(
        await Promise.all(stuck.map(workload => workload.replicas())),
      ).toEqual(stuck.map(() => 0)),
    );
  });

  it('while every write is refused, only 50 are retried before five minutes are up, and the first success lets all go', async () => {
    const labels = { 'backstage.io/kubernetes-id': 'shop' };
    const shop = await Promise.all(
      range(110).map(index =>
        world.addWorkload(`shop-${index}`, { labels, replicas: 1 }),
      ),
    );
    let [isRefused, patches] = [true, 0];
    const backend = await world.startBackend({
      entities: [component('shop', OFFICE_HOURS)],
      at: MONDAY_NIGHT,
      ...(await world.throughProxy(async exchange => {
        if (exchange.method !== 'PATCH')
          return exchange.relay(await exchange.ask());
        patches++;
        return isRefused
          ? exchange.refuse(500)
          : exchange.relay(await exchange.ask());
      })),
    });
    await backend.tickUntil(() => expect(patches).toBeGreaterThanOrEqual(110));
    await backend.stepUntil('10s', () => expect(patches).toBeGreaterThan(200));
    const patchesAfter = async time => {
      patches = 0;
      backend.travel(time);
      await backend.tickUntil(() => expect(patches).toBeGreaterThan(0));
      await backend.tick();
      return patches;
    };
    expect(await patchesAfter('1m')).toBe(50);
    expect(await patchesAfter('5m')).toBe(110);

    isRefused = false;
    backend.travel('2m');
    await backend.tickUntil(async () =>
      expect(await Promise.all(shop.map(one => one.replicas()))).toEqual(
        shop.map(() => 0),
      ),
    );
  });

  it("a workload with damaged marks, or an entity with a broken annotation, holds up no other's wake", async () => {
    const [damaged, api] = await Promise.all(
      ['damaged', 'api', 'broken'].map(name => world.addWorkload(name)),
    );
    const backend = await world.startBackend({
      entities: [
        component('damaged', OFFICE_HOURS),
        component('api', OFFICE_HOURS),
        component('broken', { awake: 'Mon-Fry' }),
      ],
      at: MONDAY_NIGHT,
    });
    await expectAsleep(backend, api);
    await expectAsleep(backend, damaged);
    await damaged.patch({
      metadata: { labels: { 'sleep-cycles/replicas': 'x' } },
    });
    backend.travel('12h');
    await expectAwake(backend, api);
  });
});
