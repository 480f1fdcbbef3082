import { requestsOf } from 'backstage-plugin-sleep-cycles-node/internal';
import { eventually } from 'sleep-cycles-sandbox';
import { useSandbox } from '../__testUtils__/useSandbox';

const world = useSandbox();
const asking = (name, cpu, more) => ({
  name,
  image: 'app',
  resources: { requests: { cpu } },
  ...more,
});
const SIDECAR = { restartPolicy: 'Always' };

it.each([
  [
    3,
    {
      containers: [
        asking('a', '1'),
        asking('b', undefined, { resources: { limits: { cpu: '2' } } }),
      ],
    },
  ],
  [4, { containers: [asking('a', '1')], initContainers: [asking('b', '4')] }],
  [
    3,
    {
      containers: [asking('a', '1')],
      initContainers: [asking('b', '2', SIDECAR)],
    },
  ],
  [
    6,
    {
      containers: [asking('a', '1')],
      initContainers: [asking('b', '2', SIDECAR), asking('c', '4')],
    },
  ],
  [
    4,
    {
      containers: [asking('a', '1')],
      initContainers: [asking('c', '4'), asking('b', '2', SIDECAR)],
    },
  ],
  [
    5,
    { containers: [asking('a', '1')], resources: { requests: { cpu: '5' } } },
  ],
  [1, { containers: [asking('a', '1')], resources: { limits: { cpu: '5' } } }],
  [5, { containers: [asking('a')], resources: { limits: { cpu: '5' } } }],
])(
  'pod %# requests the %d CPUs that a quota charges for it',
  async (cpu, spec) => {
    const path = `/api/v1/namespaces/${world.namespace}`;
    const hard = { 'requests.cpu': '0' };
    await world.admin.post(`${path}/resourcequotas`, {
      metadata: { name: 'none' },
      spec: { hard },
    });
    await eventually(() =>
      expect(
        world.admin.post(`${path}/pods?dryRun=All`, {
          metadata: { name: 'app' },
          spec,
        }),
      ).rejects.toThrow(`requested: requests.cpu=${cpu},`),
    );
    expect(requestsOf(spec).cpu).toBe(cpu);
  },
);
