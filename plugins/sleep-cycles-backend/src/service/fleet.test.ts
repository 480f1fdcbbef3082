import { randomUUID } from 'node:crypto';
import { coreServices } from '@backstage/backend-plugin-api';
import { eventually } from 'sleep-cycles-sandbox';
import { range } from 'lodash';
import { component, entity } from '../__testUtils__/entities';
import {
  addSizedWorkload,
  passAnHour,
  startAsleep,
} from '../__testUtils__/reporting';
import { OFFICE_HOURS, provide } from '../__testUtils__/TestBackend';
import { useSandbox } from '../__testUtils__/useSandbox';

const world = useSandbox();

describe('the fleet', () => {
  it('lists, filters and pages only what the viewer may read', async () => {
    const [api, theirs] = await Promise.all([
      addSizedWorkload(world, 'api', 2),
      addSizedWorkload(world, 'theirs', 1),
      addSizedWorkload(world, 'secret', 8),
      addSizedWorkload(world, 'small', 1),
      addSizedWorkload(world, 'big', 1, '4'),
      addSizedWorkload(world, 'typo', 1, '0'),
    ]);
    const entities = [
      component('api', OFFICE_HOURS),
      component('theirs', OFFICE_HOURS, { owner: 'group:other' }),
      component('secret', OFFICE_HOURS),
      component('small'),
      component('big', { awake: 'always' }),
      component('typo', { awake: 'nonsense' }),
    ];
    const permissions = {
      authorizeConditional: async () => [{ result: 'CONDITIONAL' }],
      authorize: async requests =>
        requests.map(({ resourceRef }) => ({
          result: resourceRef?.endsWith('secret') ? 'DENY' : 'ALLOW',
        })),
    };
    const backend = await startAsleep(world, [api, theirs], {
      entities,
      features: [provide(coreServices.permissions, permissions)],
    });
    await passAnHour(backend);
    await backend.override('small', { state: 'awake', for: '1h' });
    const names = async query =>
      (await backend.get(`/fleet?${query}`)).rows.map(
        ({ entityRef }) => entityRef.split('/')[1],
      );

    const fleet = await backend.get('/fleet?days=7');
    expect(fleet).toMatchObject({
      counts: { asleep: 2, overrides: 1, problems: 1, unscheduled: 3 },
      savings: { cpuHours: expect.closeTo(1.5) },
    });
    expect(fleet.savings.byOwner.map(({ name }) => name)).toEqual([
      'group:default/team',
      'group:default/other',
    ]);
    expect(
      fleet.savings.byDay.map(({ cpuHours }) => Math.round(cpuHours * 10)),
    ).toEqual([0, 0, 0, 0, 0, 0, 15]);
    expect(JSON.stringify(fleet)).not.toContain('secret');
    expect([
      await names('list=unscheduled&limit=2'),
      await names('offset=1'),
      await names('owner=group:default/other&cluster=dev'),
    ]).toEqual([['big', 'small'], ['theirs'], ['theirs']]);
  });

  it("of over 500 workloads keeps a viewer's access for 45 seconds, but not across viewers or a change of policy", async () => {
    const ids = ['ours', 'theirs', 'new'];
    await Promise.all([
      ...['ours', 'theirs'].map(id => addSizedWorkload(world, id, 1)),
      ...range(500).map(index =>
        world.admin.post(
          `/apis/apps/v1/namespaces/${world.namespace}/deployments`,
          world.describeWorkload(`parked-${index}`, { replicas: 0 }).manifest,
        ),
      ),
    ]);
    const policy = { conditions: 'first', hidden: ['theirs'], asked: [] };
    const permissions = {
      authorizeConditional: async queries =>
        queries.map(() => ({
          id: randomUUID(),
          result: 'CONDITIONAL',
          conditions: policy.conditions,
        })),
      authorize: async requests =>
        requests.map(({ resourceRef = '' }) => {
          const name = resourceRef.split('/')[1];
          if (name) policy.asked.push(name);
          return { result: policy.hidden.includes(name) ? 'DENY' : 'ALLOW' };
        }),
    };
    const backend = await world.startBackend({
      entities: ids.map(id => component(id)),
      features: [provide(coreServices.permissions, permissions)],
    });
    await backend.tick();
    const seen = async (as, list = 'unscheduled') => {
      const { body } = await backend.request('GET', `/fleet?list=${list}`, {
        as,
      });
      return body.rows.map(({ entityRef }) => entityRef.split('/')[1]).sort();
    };
    const [jane, john] = ['user:default/jane', 'user:default/john'];
    expect(await seen(jane)).toEqual(['ours']);

    await backend.override('new', { state: 'awake', for: '1h' });
    Object.assign(policy, { hidden: ['ours'], asked: [] });
    expect(await seen(jane, 'overrides')).toEqual(['new']);
    expect(await seen(jane)).toEqual(['ours']);
    expect(policy.asked).toEqual(['new']);
    expect(await seen(john)).toEqual(['theirs']);
    backend.travel('45s');
    expect(await seen(jane)).toEqual(['theirs']);

    Object.assign(policy, { conditions: 'second', hidden: ['ours', 'theirs'] });
    expect(await seen(jane)).toEqual([]);
  });

  it('lists what can never sleep, and each broken annotation once, under the entity that has it', async () => {
    await world.addWorkload('index', {
      kind: 'StatefulSet',
      spec: { persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' } },
    });
    await world.addWorkload('part');
    const backend = await world.startBackend({
      entities: [
        component('index', OFFICE_HOURS),
        component('selector', {
          'backstage.io/kubernetes-label-selector': 'app in (x',
        }),
        entity('component:empty', { awake: 'nonsense' }),
        entity('system:shop', { awake: 'nonsense' }, { owner: 'group:shop' }),
        component('part', {}, { partOf: 'system:shop' }),
      ],
    });
    await backend.tick();
    const rows = async list => (await backend.get(`/fleet?list=${list}`)).rows;
    const index = {
      entityRef: 'component:default/index',
      message: expect.stringContaining('would delete its volumes'),
    };
    expect(await rows('problems')).toMatchObject([
      { entityRef: 'component:default/empty' },
      index,
      { entityRef: 'component:default/selector' },
      { entityRef: 'system:default/shop', owner: 'group:default/shop' },
    ]);
    expect(await rows('unscheduled')).toContainEqual(
      expect.objectContaining(index),
    );
  });

  it('does not list as asleep what it cannot read', async () => {
    const api = await world.addWorkload('api');
    const backend = await startAsleep(world, [api], {
      entities: [component('api', OFFICE_HOURS)],
    });
    await world.sandbox.plane.stopApiServer();
    try {
      await eventually(async () =>
        expect(await backend.get('/fleet?list=problems')).toMatchObject({
          counts: { asleep: 0, upcoming: 0 },
          rows: [
            {
              cluster: 'dev',
              message: expect.stringContaining('cannot be read'),
            },
          ],
        }),
      );
      expect((await backend.get('/fleet?list=namespaces')).rows).toContainEqual(
        expect.objectContaining({
          namespace: world.namespace,
          status: expect.objectContaining({ state: 'unknown' }),
        }),
      );
    } finally {
      await world.sandbox.plane.startApiServer();
    }
  });
});
