import {
  ClusterClient,
  Connection,
  NAMESPACES,
  toEndpoint,
  toNamespace,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { eventually } from 'sleep-cycles-sandbox';
import { component } from '../__testUtils__/entities';
import { MONDAY_NIGHT, OFFICE_HOURS } from '../__testUtils__/TestBackend';
import { expectAsleep, useSandbox } from '../__testUtils__/useSandbox';
import { WatchCache } from './WatchCache';

const world = useSandbox({ manifests: ['rbac-more-kinds'] });
const entities = [component('api', OFFICE_HOURS)];
beforeAll(async () => {
  await world.sandbox.installKinds('argoproj.io/v1alpha1', 'Rollout');
  await world.sandbox.installKinds('keda.sh/v1alpha1', 'ScaledObject');
});

async function add(apiVersion, kind, name, more) {
  const path = `/apis/${apiVersion}/namespaces/${world.namespace}/${kind.toLowerCase()}s`;
  const labels = { 'backstage.io/kubernetes-id': name };
  await world.admin.post(path, {
    apiVersion,
    kind,
    metadata: { name, labels },
    ...more,
  });
  return () => world.admin.delete(`${path}/${name}`);
}

/** A proxy that relays until `cut` gives it another way to handle some paths, and ends their watches. */
async function cuttableProxy(pattern = /./) {
  const open = [];
  let handle;
  const options = await world.throughProxy(async exchange => {
    if (pattern.test(exchange.url.pathname)) {
      if (handle) return handle(exchange);
      open.push(exchange.response);
    }
    return exchange.relay(await exchange.ask());
  });
  const cut = next => {
    handle = next;
    open.forEach(response => response.destroy());
  };
  return { options, cut };
}

it.each([
  [
    'a selector that cannot be read',
    {
      replicas: 1,
      selector: { matchExpressions: [{ key: 'app', operator: 'Equals' }] },
    },
  ],
  ['a null for its pods', { replicas: 1, template: { spec: null } }],
  ['a null for its status', { replicas: 1 }, null],
])(
  'an object with %s holds up no other',
  async (_, spec, status = undefined) => {
    const remove = await add('argoproj.io/v1alpha1', 'Rollout', 'odd', {
      spec,
      status,
    });
    const backend = await world.startBackend({
      entities: [
        ...entities,
        component('odd', OFFICE_HOURS, { dependsOn: 'component:db' }),
        component('db', OFFICE_HOURS),
      ],
      at: MONDAY_NIGHT,
      config: { tasks: { sleep: { kinds: ['Deployment', 'Rollout'] } } },
    });
    await expectAsleep(backend, await world.addWorkload('db'));
    await expectAsleep(backend, await world.addWorkload('api'));
    expect((await backend.get('/clusters/dev')).error).toBeUndefined();
    await remove();
  },
);

it('a proxy that answers 404 is an outage, and not an empty cluster', async () => {
  await world.addWorkload('api');
  const { options, cut } = await cuttableProxy();
  const backend = await world.startBackend({ entities, ...options });
  cut(({ response }) => response.writeHead(404).end('No route'));
  await backend.tickUntil(async () =>
    expect(await backend.tab('api')).toMatchObject({
      cause: { reason: 'unreachable', message: expect.stringContaining('404') },
      workloads: [{ name: 'api' }],
    }),
  );
});

it('ScaledObjects that can no longer be read are not trusted', async () => {
  await world.addWorkload('api');
  const remove = await add('keda.sh/v1alpha1', 'ScaledObject', 'api', {
    spec: { scaleTargetRef: { name: 'api' } },
  });
  const { options, cut } = await cuttableProxy(/scaledobjects$/);
  const backend = await world.startBackend({ entities, ...options });
  cut(({ refuse }) => refuse(403));
  await remove();
  backend.travel(MONDAY_NIGHT);
  await eventually(async () =>
    expect(await backend.plan()).toMatchObject({
      actions: [],
      skips: expect.arrayContaining([
        expect.objectContaining({ reason: 'unsynced' }),
      ]),
    }),
  );
});

it('a watch lists again once the credential leads to another URL', async () => {
  const first = await cuttableProxy();
  const asked = [];
  const second = await world.throughProxy(async exchange => {
    asked.push(exchange.url.searchParams.has('watch') ? 'watch' : 'list');
    exchange.relay(await exchange.ask());
  });
  let { auth } = first.options.cluster;
  const connection = new Connection(() => toEndpoint(auth, auth));
  const client = new ClusterClient(connection);
  const cache = new WatchCache(NAMESPACES, toNamespace);
  const running = cache.run(client, console);
  await cache.tried;

  auth = second.cluster.auth;
  connection.forgetCredential();
  first.cut();
  await eventually(() => expect(asked).toEqual(['list', 'watch']));
  client.close();
  await running;
});
