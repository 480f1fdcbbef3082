import { setTimeout as delay } from 'node:timers/promises';
import { range } from 'lodash';
import { Rig } from '../rig/Rig';
import { addDeployment } from './population';
import { addBackend, addPreviews, nameOf, PER_PREVIEW } from './previews';
import { figure, figureOfLoad, heading } from './report';
import { measureIdleCpu, measurePolls } from './steadyState';
import { isWrite } from './timing';

const NEW_PREVIEWS = 10;

/** The previews of `environments`, all due asleep, while a platform team tries the plugin out. */
export async function benchDryRun(previews: number, profile?: string) {
  const rig = await Rig.start({ hasControllers: false });
  await addPreviews(rig, previews);
  heading(`A dry run on ${previews * PER_PREVIEW} Deployments`);
  const more = rig.sandbox.followAudit();
  const backend = await addBackend(rig, { cluster: { dryRun: true }, profile });
  await delay(30_000);
  await measureIdleCpu(rig, backend);

  for (const round of range(NEW_PREVIEWS)) {
    const name = `pr-new-${round}`;
    await rig.admin.post('/api/v1/namespaces', { metadata: { name } });
    for (const part of range(PER_PREVIEW))
      await addDeployment(rig.admin, nameOf(round, part), name);
    await delay(6000);
  }
  await figureOfLoad(`for ${NEW_PREVIEWS} new previews`, backend);
  await measurePolls(backend, ['sleep']);
  const { length } = (await more()).filter(
    request => isWrite(request) && request.objectRef?.namespace,
  );
  figure('Writes', String(length), ['none', length === 0]);
  await rig.stop();
}
