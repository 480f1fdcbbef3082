import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { resolvePackagePath } from '@backstage/backend-plugin-api';
import { actionsRegistryServiceRef } from '@backstage/backend-plugin-api/alpha';
import { mockCredentials } from '@backstage/backend-test-utils';
import { actionsRegistryServiceMock } from '@backstage/backend-test-utils/alpha';
import { eventually } from 'sleep-cycles-sandbox';
import { component } from '../__testUtils__/entities';
import { SHOP } from '../__testUtils__/routes';
import { startAsleep } from '../__testUtils__/reporting';
import {
  ADMIN,
  OFFICE_HOURS,
  OWNER,
  provide,
  STRANGER,
} from '../__testUtils__/TestBackend';
import { expectAsleep, useSandbox } from '../__testUtils__/useSandbox';

const world = useSandbox();

describe('pipelines and agents', () => {
  const entities = [component('api', OFFICE_HOURS)];

  it('get status, wake and sleep as actions, under the same permissions', async () => {
    const api = await world.addWorkload('api');
    const registry = actionsRegistryServiceMock();
    const backend = await startAsleep(world, [api], {
      entities: SHOP,
      features: [provide(actionsRegistryServiceRef, registry)],
    });
    const invoke = (name, as, input) =>
      registry.invoke({
        id: `test:${name}`,
        input: { entityRef: 'api', ...input },
        credentials: mockCredentials.user(as),
      });

    await invoke('wake', STRANGER, { for: '1h' });
    await eventually(async () =>
      expect((await invoke('status', STRANGER)).output.clusters).toMatchObject([
        { name: 'dev', state: 'awake' },
      ]),
    );
    await expect(invoke('sleep', STRANGER, { for: '1h' })).rejects.toThrow(
      'sleep-cycles.entity.control',
    );
    await invoke('wake', OWNER, { for: '1h', key: 'demo' });
    await invoke('sleep', OWNER, { for: '1h' });
    expect(
      (await backend.tab('api')).overrides
        .map(({ state, key = 'none' }) => `${state} ${key}`)
        .sort(),
    ).toEqual(['asleep none', 'awake demo', 'awake none']);

    const whole = { entityRef: undefined, namespace: world.namespace };
    const from = '2035-01-13T09:00:00.000Z';
    await invoke('wake', STRANGER, {
      ...whole,
      from,
      until: '2035-01-13T14:00:00+01:00',
    });
    expect((await backend.tab('api')).bookings).toMatchObject([
      {
        entityRef: '',
        cluster: 'dev',
        from,
        until: '2035-01-13T13:00:00.000Z',
      },
    ]);
    expect(
      (await invoke('status', STRANGER, whole)).output.clusters,
    ).toMatchObject([
      {
        name: 'dev',
        state: 'awake',
        environments: [{ namespace: world.namespace }],
      },
    ]);
    await expect(
      invoke('wake', STRANGER, { from: '2035-01-13T09:00', for: '1h' }),
    ).rejects.toThrow('"from" is not an RFC 3339 time');
    const misspelt = { entityRef: undefined, entity: 'api', cluster: 'dev' };
    await expect(
      invoke('sleep', ADMIN, { ...misspelt, for: '1h' }),
    ).rejects.toThrow('Invalid input');
    await expect(
      invoke('status', ADMIN, { ...whole, entityRef: 'system:shop' }),
    ).rejects.toThrow('has parts');
  });

  function runStep(backend, command) {
    const script = resolvePackagePath(
      'backstage-plugin-sleep-cycles-backend',
      '../../examples/ci/with-awake.mjs',
    );
    const token = mockCredentials.service.token({
      onBehalfOf: mockCredentials.service('external:ci'),
      targetPluginId: 'sleep-cycles',
    });
    const env = {
      ...process.env,
      BACKSTAGE_URL: new URL(backend.baseUrl).origin,
      BACKSTAGE_TOKEN: token,
      KUBECONFIG: world.sandbox.plane.kubeconfig,
      HOME: world.sandbox.folder,
    };
    return promisify(execFile)(
      process.execPath,
      [script, 'component/default/api', 'dev', 'sh', '-c', command],
      { env },
    );
  }

  it("the example CI step wakes, waits, runs with the command's exit code, and releases only its own hold, also after 12 s", async () => {
    const api = await world.addWorkload('api');
    const backend = await startAsleep(world, [api], { entities });
    const printReady = `kubectl get deployment api -n ${world.namespace} -o 'jsonpath={.status.readyReplicas}'`;

    // Real seconds, in which the server closes the step's idle connection. It then runs until its input ends.
    const long = runStep(backend, `${printReady}; sleep 12; cat`);
    try {
      await once(long.child.stdout, 'data');
      const { overrides } = await backend.tab('api');
      await expect(
        runStep(backend, `${printReady}; exit 7`),
      ).rejects.toMatchObject({ code: 7, stdout: '3' });
      await backend.tick();
      expect(await backend.tab('api')).toMatchObject({
        state: 'awake',
        overrides,
      });
    } finally {
      long.child.stdin.end();
    }
    expect((await long).stdout).toBe('3');
    expect((await backend.tab('api')).overrides).toEqual([]);
    await expectAsleep(backend, api);
  });
});
