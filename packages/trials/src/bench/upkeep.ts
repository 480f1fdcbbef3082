import { setTimeout as delay } from 'node:timers/promises';
import { clamp, range } from 'lodash';
import { BackendProcess } from '../rig/BackendProcess';
import { Company } from './Company';
import { addDeployment, nameOf, pathOf } from './population';
import { figure, figureOfLoad, seconds } from './report';
import { awaitPatches, MINUTE, receivedAt } from './timing';

const PREVIEWS = 5;

/** Returns the CPU time of a minute in which nothing changes. */
export async function measureIdle(
  { count, statuses }: Company,
  backend: BackendProcess,
): Promise<number> {
  const share = (cpu: number) =>
    `${((100 * cpu) / MINUTE).toFixed(1)}% of a core`;
  await backend.call('load');
  await delay(MINUTE);
  figure(
    `CPU, at ${statuses.perSecond} status updates a second`,
    share(await figureOfLoad('with status updates', backend)),
  );
  statuses.stop();
  await delay(6000);
  await backend.call('load', false);
  // Long enough to take in the sample of the savings, which a large cluster has seldom.
  const minutes = clamp(count / 1000, 4, 10);
  await delay(minutes * MINUTE);
  const cpu = (await backend.call('load')).cpu / minutes;
  figure('CPU when idle', share(cpu), ['at most 1%', cpu <= MINUTE / 100]);
  return cpu;
}

/** Previews come and go all day. Each is a namespace with a workload for each of some entities. */
export async function measureNewPreviews(
  { rig: { admin } }: Company,
  backend: BackendProcess,
): Promise<void> {
  await backend.call('load');
  for (const round of range(PREVIEWS)) {
    const name = `shop-preview-${round}`;
    await admin.post('/api/v1/namespaces', { metadata: { name } });
    for (const index of range(40, 50, 2))
      await addDeployment(admin, nameOf(index), name, nameOf(index));
    await delay(6000);
  }
  await figureOfLoad(`for ${PREVIEWS} new previews`, backend);
}

/** Only a tick repairs a mark that someone has removed, so that write shows when ticks have resumed. */
export async function measureTakeOver(company: Company): Promise<void> {
  const { rig } = company;
  // The replica that started last has the ticks.
  const second = await company.addReplica({ isFirst: false });
  await delay(12_000);
  await second.kill();
  const [killedAt, more] = [Date.now(), rig.sandbox.followAudit()];
  await rig.admin.patch(pathOf(16), {
    metadata: { labels: { 'sleep-cycles/wake-by': null } },
  });
  const time = receivedAt((await awaitPatches(more, 1, 0))[0]) - killedAt;
  figure('Ticks resume after a replica is killed', seconds(time), [
    'within 20 s',
    time <= 20_000,
  ]);
}
