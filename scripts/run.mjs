// The entry point of every package script: sets up what the script needs, then runs it.
import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as toolchain from './toolchain.mjs';

const [name, ...words] = process.argv.slice(2);
// Package managers run scripts from the root, but a path is typed from where the person stands.
const args = words
  .flatMap(word => /^(--(?:kube)?config)=(.*)/.exec(word)?.slice(1) ?? word)
  .map((word, index, all) =>
    name.startsWith('start') && /^--(kube)?config$/.test(all[index - 1])
      ? resolve(process.env.INIT_CWD ?? '.', word)
      : word,
  );
const typescript = [
  'node',
  '--require',
  '@backstage/cli/config/nodeTransform.cjs',
];
const jest = [
  'backstage-cli',
  'repo',
  'test',
  '--watch=false',
  '--maxWorkers=2',
  // Jest gives a worker half a second to exit, and one with a heap of 1.3 GB takes 0.46 s to free its memory.
  '--workerIdleMemoryLimit=900M',
  `--testSequencer=${join(toolchain.root, 'scripts/testSequencer.mjs')}`,
  '--passWithNoTests=false',
];
const playwright = project => [
  'playwright',
  'test',
  '--config',
  'packages/app/e2e',
  `--project=${project}`,
];
// An incremental build can order a union's members otherwise than a clean one.
const apiReports = (...flags) => [
  ['tsc', '--incremental', 'false'],
  ['node', 'scripts/apiReports.mjs', ...flags],
];
const {
  useBrowser,
  useControlPlane,
  useHelm,
  useIngresses,
  useMoto,
  usePostgres,
  usePromtool,
} = toolchain;
const tarballs = resolve(process.env.INIT_CWD ?? '.', args[0] ?? '.');
const ownCluster = args.some(arg => arg.startsWith('--kubeconfig'));

const scripts = {
  start: {
    needs: ownCluster ? [] : [useControlPlane, useIngresses, useMoto],
    commands: [[...typescript, 'packages/backend/src/demo/main.ts', ...args]],
  },
  'start:backend': {
    // As `backstage-cli package start` does, which guest sign-in relies on.
    needs: [() => (process.env.NODE_ENV ??= 'development')],
    commands: [[...typescript, 'packages/backend/src/index.ts', ...args]],
  },
  test: {
    needs: [
      useControlPlane,
      useIngresses,
      useHelm,
      useMoto,
      usePostgres,
      usePromtool,
      useBrowser,
      // The control planes are short-lived. Collecting less garbage saves a tenth of the CPU.
      () => (process.env.GOGC ??= '400'),
    ],
    commands: args.length ? [[...jest, ...args]] : [jest, playwright('tests')],
  },
  'test:browser': {
    needs: [useControlPlane, useBrowser],
    commands: [[...playwright('tests'), ...args]],
  },
  screenshots: {
    needs: [useControlPlane, useBrowser],
    commands: [playwright('screenshots')],
  },
  bench: {
    needs: [useControlPlane, useMoto, usePostgres],
    commands: [[...typescript, 'packages/trials/src/bench/main.ts', ...args]],
  },
  faults: {
    needs: [useControlPlane, useHelm, useMoto, usePostgres],
    commands: [[...typescript, 'packages/trials/src/faults/main.ts', ...args]],
  },
  package: {
    needs: [() => mkdirSync(tarballs, { recursive: true })],
    commands: [
      ['tsc'],
      ['backstage-cli', 'repo', 'build'],
      [
        'env',
        'SLEEP_CYCLES_IS_BUILT=true',
        'yarn',
        'workspaces',
        'foreach',
        '--all',
        '--no-private',
        '--parallel',
        '--jobs=2',
        'pack',
        '--out',
        join(tarballs, '%s.tgz'),
      ],
    ],
  },
  'add-to': { commands: [['node', 'scripts/addTo.mjs', ...args]] },
  'trial:install': {
    needs: [useControlPlane, useBrowser],
    commands: [[...typescript, 'packages/trials/src/install/main.ts', ...args]],
  },
  check: {
    commands: [
      ['yarn', 'install', '--immutable'],
      ['prettier', '--check', '.'],
      ['eslint', '--max-warnings=0', '--ext', '.ts,.tsx,.js,.mjs', '.'],
      ...apiReports(),
      ['backstage-cli', 'repo', 'fix', '--check'],
      ['backstage-cli', 'config:check', '--lax', '--strict'],
    ],
  },
  'api-reports': { commands: apiReports('--write') },
  changeset: { commands: [['changeset', ...args]] },
  exec: {
    needs: process.platform === 'linux' ? [useControlPlane] : [],
    commands: [args],
  },
};

function run([command, ...commandArgs]) {
  const child = spawn(command, commandArgs, {
    cwd: toolchain.root,
    stdio: 'inherit',
  });
  // Stay until the child has cleaned up, so that the prompt returns after it.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => child.kill(signal));
  }
  // npm signals only the shell between it and this process, which then dies alone.
  const parent = process.ppid;
  if (process.env.npm_lifecycle_event) {
    setInterval(
      () => process.ppid !== parent && child.kill('SIGTERM'),
      500,
    ).unref();
  }
  return new Promise(done => child.on('exit', code => done(code ?? 1)));
}

try {
  const { needs = [], commands } = scripts[name];
  process.env.SLEEP_CYCLES_CALLER_PATH = process.env.PATH;
  toolchain.useNode();
  toolchain.useYarn();
  toolchain.useDependencies();
  needs.forEach(use => use());
  for (const command of commands) {
    if (commands.length > 1) console.log(`\n==> ${command.join(' ')}`);
    process.exitCode = await run(command);
    if (process.exitCode) break;
  }
} catch (error) {
  if (!(error instanceof toolchain.SetupError)) throw error;
  console.error(`\n${error.message}`);
  process.exitCode = 1;
}
