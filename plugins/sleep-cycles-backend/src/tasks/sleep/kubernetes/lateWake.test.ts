import { createDeferred } from '@backstage/types';
import { component } from '../../../__testUtils__/entities';
import {
  MONDAY_NIGHT,
  OFFICE_HOURS,
  TUESDAY_MORNING,
} from '../../../__testUtils__/TestBackend';
import { expectAsleep, useSandbox } from '../../../__testUtils__/useSandbox';

const world = useSandbox();
let beforePatch;

/** The window ends while the wake's patch is held on its way. */
async function endWindowInMidWake(api) {
  beforePatch = undefined;
  const proxied = await world.throughProxy(async exchange => {
    if (exchange.method === 'PATCH') await beforePatch?.();
    exchange.relay(await exchange.ask());
  });
  const backend = await world.startBackend({
    entities: [component('api', OFFICE_HOURS)],
    at: MONDAY_NIGHT,
    ...proxied,
  });
  await expectAsleep(backend, api);

  const held = createDeferred();
  beforePatch = jest.fn(() => held);
  backend.travel(TUESDAY_MORNING);
  await backend.tickUntil(() => expect(beforePatch).toHaveBeenCalled());
  backend.travel('10h');
  await backend.tick();
  return { backend, held };
}

const doneBy = async backend =>
  (await backend.history('api')).map(({ action }) => action).reverse();

describe('a wake that lands after its window has ended', () => {
  it.each(['create', 'apply --server-side'])(
    "is not taken for someone else's, on a workload from kubectl %s",
    async command => {
      const api = world.describeWorkload('api');
      await api.deploy(command);
      const { backend, held } = await endWindowInMidWake(await api.settled());
      held.resolve();
      await backend.tickUntil(async () =>
        expect(await doneBy(backend)).toEqual(['sleep', 'wake', 'sleep']),
      );
      await expectAsleep(backend, api);
    },
  );

  it.each([
    ['scales it', api => api.scale(5)],
    ['replaces it, marks and all', api => api.deploy('replace', 5)],
  ])('leaves the grace to someone who meanwhile %s', async (_, change) => {
    const api = await world.addWorkload('api');
    const { backend, held } = await endWindowInMidWake(api);
    await change(api);
    held.resolve();
    await backend.skips(api, 'grace');
    expect(await api.replicas()).toBe(5);
  });

  it('leaves the grace to what looks the same, but comes much later', async () => {
    const api = await world.addWorkload('api');
    const { backend, held } = await endWindowInMidWake(api);
    backend.travel('10m');
    held.resolve();
    await backend.skips(api, 'grace');
    expect(await api.replicas()).toBe(3);
  });
});
