import { setTimeout as delay } from 'node:timers/promises';
import { range } from 'lodash';
import { BackendProcess } from '../rig/BackendProcess';
import { measureKubectl } from './baselines';
import { measureCatalogChange } from './catalogChange';
import { Company } from './Company';
import { measureEdges } from './edges';
import { measureBareHeap, measureHeap } from './heap';
import {
  deploymentOf,
  nameOf,
  namespaceOf,
  pathOf,
  PER_NAMESPACE,
  PER_SYSTEM,
} from './population';
import { figure, heading, seconds } from './report';
import { awaitPatches, mostWrites } from './timing';
import { measureIdle, measureNewPreviews, measureTakeOver } from './upkeep';
import { measureViews } from './views';
import {
  measureCalmWakes,
  measureFlood,
  measureWakesInMidSleep,
} from './wakes';

/** On the last System, which no press has reached. It comes last, since it changes those workloads. */
async function measureApplied(
  { rig, count }: Company,
  backend: BackendProcess,
): Promise<void> {
  const hold = async (state: string) => {
    const more = rig.sandbox.followAudit();
    await backend.request(
      'POST',
      `/entities/system/default/system-${count / PER_SYSTEM - 1}/overrides`,
      { state, for: '1h' },
    );
    return mostWrites(await awaitPatches(more, PER_SYSTEM));
  };
  await hold('awake');
  await rig.sandbox.kubectl(
    ['apply', '--server-side', '--force-conflicts', '-f', '-'],
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'List',
      items: range(count - PER_SYSTEM, count).map(index =>
        deploymentOf(nameOf(index), namespaceOf(index), nameOf(index)),
      ),
    }),
  );
  // The plugin first gives up the count that it still owns from before.
  await backend.request('POST', '/clusters/dev/tasks/sleep/runs');
  await delay(6000);
  const most = Math.max(await hold('asleep'), await hold('awake'));
  figure('Writes per workload, server-side applied', `at most ${most}`, [
    '2',
    most <= 2,
  ]);
}

/** A company with so many workloads. Returns the costs that should grow no faster than the work. */
export async function benchFleet(count: number, profile?: string) {
  const company = await Company.start(count);
  const { rig, statuses } = company;
  const size = JSON.stringify(await rig.admin.get(pathOf(0))).length;
  heading(
    `${count} Deployments of ${(size / 1000).toFixed(1)} KB in ${count / PER_NAMESPACE} namespaces, and as many Components`,
  );

  const bareHeap = await measureBareHeap(rig);
  figure(
    'Baseline: a loop of kubectl scale',
    seconds(await measureKubectl(rig, count)),
  );
  statuses.start();
  const { backend, cpu: edges } = await measureEdges(company, () =>
    company.addReplica({
      nodeFlags: profile ? ['--cpu-prof', `--cpu-prof-dir=${profile}`] : [],
    }),
  );
  await measureWakesInMidSleep(company, backend);
  await measureCalmWakes(company, backend);
  const flood = await measureFlood(company, backend);
  await statuses.stopPods();
  await measureViews(company, backend);
  const heap = await measureHeap(backend, bareHeap);
  const idle = await measureIdle(company, backend);
  const change = await measureCatalogChange(company, backend);
  await measureNewPreviews(company, backend);
  await measureTakeOver(company);
  await measureApplied(company, backend);
  await company.stop();
  return {
    'CPU to sleep and wake all': edges,
    'CPU for the flood': flood,
    'CPU for a change in the catalog': change,
    'CPU when idle': idle,
    Heap: heap,
  };
}
