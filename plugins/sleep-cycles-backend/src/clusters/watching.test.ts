import { eventually } from 'sleep-cycles-sandbox';
import { component } from '../__testUtils__/entities';
import { OFFICE_HOURS } from '../__testUtils__/TestBackend';
import { useEnvironments } from '../__testUtils__/useEnvironments';
import { expectVisitState, expose } from '../__testUtils__/visits';

const { world, addEnvironment, start } = useEnvironments();

it('follows an optional kind again after the 403 that a restarting API server answers', async () => {
  const [api, web] = await addEnvironment('qa', ['api', 'web']);
  const watches = [];
  let refusalsLeft = 0;
  const proxied = await world.throughProxy(async exchange => {
    if (exchange.url.pathname.endsWith('/ingresses')) {
      if (refusalsLeft > 0) {
        refusalsLeft--;
        return exchange.refuse(403);
      }
      watches.push(exchange.response);
    }
    return exchange.relay(await exchange.ask());
  });
  const backend = await start({
    entities: ['api', 'web'].map(name => component(name, OFFICE_HOURS)),
    at: '2035-01-08T22:00:00Z',
    ...proxied,
    config: { visits: { enabled: true, wakeNamespaces: ['*'] } },
  });
  await expectVisitState(backend, await expose(world, api), 'asleep');

  refusalsLeft = 1;
  watches.forEach(response => response.destroy());
  await eventually(async () => expect(refusalsLeft).toBe(0));
  await expectVisitState(backend, await expose(world, web), 'asleep');
});
