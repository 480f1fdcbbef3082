import { ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import getPort from 'get-port';
import { ownCluster, sandboxClusters } from './clusters';
import { dayOff } from './dayOff';
import { writeLargeCatalog } from './large';

const USAGE = `Usage: npm start -- [options]
  --kubeconfig FILE  use this cluster instead of the sandboxes, in dry run
  --context NAME     a context of that file other than its current one
  --no-dry-run       really put workloads on that cluster to sleep
  --config FILE      more Backstage configuration, such as your own catalog locations
  --large            add 330 entities and 24 teams, with failures among them
  --port NUMBER      default 7007, or a free one`;

const OPTIONS = {
  kubeconfig: { type: 'string' },
  context: { type: 'string' },
  'no-dry-run': { type: 'boolean' },
  config: { type: 'string', multiple: true },
  large: { type: 'boolean' },
  port: { type: 'string' },
  help: { type: 'boolean' },
} as const;

const folder = mkdtempSync(join(tmpdir(), 'sleep-cycles-demo-'));
const children: ChildProcess[] = [];
const servers: Array<{ stop(): Promise<void> }> = [];
let isStopping = false;

async function stop(code: number): Promise<void> {
  if (isStopping) return;
  isStopping = true;
  // Nothing in the demo outlives it, so there is nothing to shut down gracefully.
  const exits = children
    .filter(child => child.kill('SIGKILL'))
    .map(child => once(child, 'exit'));
  await Promise.all([...exits, ...servers.map(server => server.stop())]);
  rmSync(folder, { recursive: true, force: true });
  process.exit(code);
}

function fail(error: Error): void {
  if (!isStopping) console.error(`\n${error.message}`);
  void stop(1);
}

async function buildFrontend(): Promise<void> {
  const build = spawn('backstage-cli', ['package', 'build'], {
    cwd: 'packages/app',
  });
  children.push(build);
  let output = '';
  [build.stdout, build.stderr].forEach(stream =>
    stream.on('data', chunk => (output += chunk)),
  );
  const [code] = await once(build, 'exit');
  if (code !== 0) throw new Error(`The frontend did not build:\n${output}`);
  console.log('    The frontend is built');
}

async function isAnswering(url: string): Promise<boolean> {
  return fetch(url).then(
    ({ ok }) => ok,
    () => false,
  );
}

async function main(): Promise<void> {
  const { values } = parseArgs({ options: OPTIONS });
  if (values.help) {
    console.log(USAGE);
    await stop(0);
  }
  if (values.kubeconfig) accessSync(values.kubeconfig);

  console.log(
    `\n==> Building the frontend${values.kubeconfig ? '' : ', and starting the clusters dev and staging'} (about a minute)`,
  );
  const port = values.port
    ? Number(values.port)
    : await getPort({ host: '127.0.0.1', port: 7007 });
  const baseUrl = `http://127.0.0.1:${port}`;
  const [clusters] = await Promise.all([
    values.kubeconfig
      ? ownCluster({
          path: values.kubeconfig,
          context: values.context,
          dryRun: !values['no-dry-run'],
        })
      : sandboxClusters(baseUrl, server => servers.push(server), values.large),
    buildFrontend(),
  ]);

  console.log('\n==> Starting Backstage');
  const overlay = join(folder, 'app-config.yaml');
  const large = join(folder, 'large.yaml');
  if (values.large) writeLargeCatalog(large);
  const locations = ['examples/catalog/all.yaml', large].map(target => ({
    type: 'file',
    target,
  }));
  writeFileSync(
    overlay,
    JSON.stringify({
      app: { baseUrl },
      backend: { baseUrl, listen: { port } },
      ...(values.large && { catalog: { locations } }),
      ...clusters.config,
    }),
  );
  // So that the week grid has a holiday on whatever day the demo runs.
  const calendar = join(folder, 'calendar.yaml');
  writeFileSync(
    calendar,
    JSON.stringify({ sleepCycles: { calendars: { stocktaking: [dayOff()] } } }),
  );
  const configs = [
    'app-config.yaml',
    overlay,
    calendar,
    ...(values.config ?? []),
  ].flatMap(file => ['--config', file]);
  const portal = spawn(
    process.execPath,
    [...process.execArgv, 'packages/backend/src/demo/portal.ts', ...configs],
    {
      env: { LOG_LEVEL: 'warn', ...process.env },
      stdio: 'inherit',
    },
  );
  children.push(portal);
  portal.on('exit', () => fail(new Error('Backstage has stopped.')));
  while (!(await isAnswering(`${baseUrl}/.backstage/health/v1/readiness`)))
    await delay(250);
  // Lets the catalog fill and settle, so that the first page shows the examples.
  await delay(8000);

  console.log(
    `\n==> Open ${baseUrl}/catalog/default/component/checkout/availability and enter as a guest`,
  );
  [...clusters.notes, 'Ctrl-C stops everything.'].forEach(note =>
    console.log(`    ${note}`),
  );
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.on(signal, () => void stop(0));
main().catch(fail);
