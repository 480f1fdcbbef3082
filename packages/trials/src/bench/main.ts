import { availableParallelism, cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { runTrial } from '../rig/runTrial';
import { benchCleanup } from './cleanup';
import { benchCloud } from './cloud';
import { benchClusters } from './clusters';
import { benchDryRun } from './dryRun';
import { benchEnvironments } from './environments';
import { benchFleet } from './fleet';
import { benchIdle } from './idle';
import { benchNodes } from './nodes';
import { benchPools } from './pools';
import { figure, heading } from './report';

const USAGE = `Usage: npm run bench -- [fleet] [environments] [pools] [dry-run] [cleanup] [nodes] [clusters] [cloud] [idle] [options]
  --sizes LIST       numbers of workloads for "fleet", in hundreds and from 300; default 1000,10000
  --namespaces N     number of previews for "environments" to "nodes", in tens and from 400; default 2000
  --idle-minutes N   default 30, which covers the renewal of every watch
  --profile FOLDER   write the backend's CPU profiles there`;

runTrial(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      sizes: { type: 'string', default: '1000,10000' },
      namespaces: { type: 'string', default: '2000' },
      'idle-minutes': { type: 'string', default: '30' },
      profile: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  const parts: Record<string, () => Promise<void>> = {
    async fleet() {
      const sizes = values.sizes.split(',').map(Number);
      const costs: Array<Record<string, number>> = [];
      for (const size of sizes)
        costs.push(await benchFleet(size, values.profile));
      if (sizes.length < 2) return;
      const work = sizes.at(-1)! / sizes[0];
      heading(
        `${work} times the entities, selectors, namespaces and overrides`,
      );
      for (const [measure, cost] of Object.entries(costs.at(-1)!)) {
        const growth = cost / costs[0][measure];
        figure(measure, `${growth.toFixed(1)} times`, [
          `at most ${(work * 1.1).toFixed(0)} times`,
          growth <= work * 1.1,
        ]);
      }
    },
    environments: () =>
      benchEnvironments(Number(values.namespaces), values.profile),
    pools: () => benchPools(Number(values.namespaces), values.profile),
    'dry-run': () => benchDryRun(Number(values.namespaces), values.profile),
    cleanup: () => benchCleanup(Number(values.namespaces), values.profile),
    nodes: () => benchNodes(Number(values.namespaces), values.profile),
    clusters: benchClusters,
    cloud: benchCloud,
    idle: () => benchIdle(Number(values['idle-minutes'])),
  };
  if (values.help || positionals.some(name => !Object.hasOwn(parts, name))) {
    console.log(USAGE);
    process.exitCode = values.help ? 0 : 2;
    return;
  }
  console.log(
    `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`,
  );
  for (const name of positionals.length ? positionals : Object.keys(parts))
    await parts[name]();
});
