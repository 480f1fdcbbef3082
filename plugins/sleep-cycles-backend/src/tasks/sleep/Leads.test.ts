import { HOUR, MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { Leads } from './Leads';
import { PoolNeeds } from './PoolNeeds';

const OPENS_AT = Date.parse('2035-01-08T08:00:00Z');
const poolNamed = id => ({
  id,
  sort: 'node-pool',
  marks: {},
  nodes: { labels: {} },
  startEstimate: 5 * MINUTE,
});

it('a pool starts ahead of what may run on it, also if another pool depends on that', () => {
  const [dependant, other] = ['dependant', 'other'].map(poolNamed);
  const database = {
    id: 'database',
    sort: 'resource',
    namespace: 'shop',
    marks: {},
    placement: {},
    startEstimate: 10 * MINUTE,
  };
  const sleepers = [database, dependant, other];
  const context = {
    now: OPENS_AT - HOUR,
    config: { name: 'dev' },
    policy: { isSettled: true },
  };
  const intents = {
    intentOf: sleeper => ({
      entityRefs: [],
      verdict: {
        state: 'asleep',
        wakesAt: OPENS_AT + (sleeper === other ? 2 * HOUR : 0),
      },
    }),
    related: (_side, _refs, sleeper) => ({
      scopes:
        sleeper === database ? [{ cluster: 'dev', sleepers: [dependant] }] : [],
    }),
  };
  const leads = new Leads(
    context,
    intents,
    new PoolNeeds({ sleepers }, context),
    new Map(),
  );
  sleepers.forEach(sleeper => leads.needOf(sleeper));
  expect(leads.startsAt(other)).toBe(OPENS_AT - 20 * MINUTE);
});
