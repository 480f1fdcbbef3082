import { eventually } from 'sleep-cycles-sandbox';
import { refusal, SHOP } from '../__testUtils__/routes';
import { ADMIN, MONDAY_NIGHT } from '../__testUtils__/TestBackend';
import { useSandbox } from '../__testUtils__/useSandbox';

const world = useSandbox();
const start = (more = {}) => world.startBackend({ entities: SHOP, ...more });

describe('tasks', () => {
  it('a run on request does what the plan said, and is recorded', async () => {
    const api = await world.addWorkload('api');
    const backend = await start();
    await backend.tick();
    backend.travel(MONDAY_NIGHT);
    expect((await backend.plan()).actions).toEqual([
      {
        type: 'sleep',
        target: { kind: 'Deployment', namespace: world.namespace, name: 'api' },
        reason: 'schedule',
        message: 'Scale from 3 to 0, by the schedule of system shop.',
        dryRun: false,
      },
    ]);
    expect(await api.replicas()).toBe(3);

    await backend.request('POST', '/clusters/dev/tasks/sleep/runs');
    await eventually(async () =>
      expect(
        (await backend.get('/clusters'))[0].tasks[0].lastRun,
      ).toMatchObject({
        status: 'succeeded',
        requestedBy: ADMIN,
        message: '1 done',
      }),
    );
    expect(await api.replicas()).toBe(0);
  });

  it('a booking can be cancelled under a suspension in the configuration, and only a real resume is recorded', async () => {
    const backend = await start();
    const path = '/clusters/dev/tasks/sleep/suspension';
    await backend.request('DELETE', path);
    await backend.request('PUT', path, {
      body: { from: '2035-01-10T00:00:00Z' },
    });
    await backend.restart({ config: { tasks: { sleep: { suspend: true } } } });
    expect((await backend.request('DELETE', path)).status).toBe(204);
    expect((await backend.task('sleep')).bookedSuspension).toBeUndefined();
    const { items } = await backend.get('/clusters/dev/history');
    expect(items.map(({ action }) => action)).toEqual(['resume', 'suspend']);
  });

  it('a suspension in the configuration cannot be lifted or run through', async () => {
    const backend = await start({
      config: { tasks: { sleep: { suspend: true } } },
    });
    expect(
      await backend.request('DELETE', '/clusters/dev/tasks/sleep/suspension'),
    ).toMatchObject(refusal(409, 'configuration'));
    expect(
      await backend.request('POST', '/clusters/dev/tasks/sleep/runs'),
    ).toMatchObject(refusal(409, 'suspended'));
    expect(
      await backend.request('GET', '/clusters/dev/tasks/constructor/plan'),
    ).toMatchObject(refusal(404, 'not a task'));
    expect(await backend.request('GET', '/clusters/prod')).toMatchObject(
      refusal(404, '"prod"'),
    );
  });
});
