import { setTimeout as delay } from 'node:timers/promises';
import { countBy } from 'lodash';
import { connected, Rig } from '../rig/Rig';
import { entitiesOf, populate, SETTINGS } from './population';
import { figure, heading } from './report';
import { crossEdge, isWrite, MINUTE } from './timing';

const COUNT = 100;

/** In real time, since the API server ends watches by its own clock. */
export async function benchIdle(minutes: number): Promise<void> {
  heading(`${minutes} idle minutes, with ${COUNT} Deployments asleep`);
  const rig = await Rig.start({ hasControllers: false });
  await populate(rig, COUNT);
  rig.catalog.fill(entitiesOf(COUNT));
  await connected(
    await rig.addBackend({
      sleepCycles: {
        ...SETTINGS,
        clusters: [{ name: 'dev', auth: rig.auth() }],
      },
    }),
  );
  await crossEdge(rig, '18:00', COUNT);

  const more = rig.sandbox.followAudit();
  await delay(minutes * MINUTE);
  const requests = await more();
  const hourly = Math.round((requests.length * 60) / minutes);
  const verbs = Object.entries(countBy(requests, 'verb')).map(
    ([verb, count]) => `${count} ${verb}`,
  );
  figure(
    'Requests per idle hour',
    `${hourly} (seen: ${verbs.join(', ') || 'none'})`,
    ['at most 100, no write', hourly <= 100 && !requests.some(isWrite)],
  );
  await rig.stop();
}
