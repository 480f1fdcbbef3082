import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { resolvePackagePath } from '@backstage/backend-plugin-api';
import { mockCredentials } from '@backstage/backend-test-utils';
import { STRANGER } from './TestBackend';

const PROGRAM = resolvePackagePath(
  'backstage-plugin-sleep-cycles-backend',
  '../../packages/cli/bin/sleep-cycles',
);

/** The real program, in a process of its own, against a backend that ticks meanwhile. */
export function runCli(
  world,
  backend,
  args,
  { as = STRANGER, inTerminal, ...env } = {},
) {
  const words = [process.execPath, PROGRAM, ...args];
  const [command, ...rest] = inTerminal
    ? ['script', '-qec', `exec '${words.join("' '")}'`, '/dev/null']
    : words;
  const child = spawn(command, rest, {
    env: {
      ...process.env,
      NODE_OPTIONS: '',
      BACKSTAGE_URL: `${new URL(backend.baseUrl).origin}/`,
      BACKSTAGE_TOKEN: `${mockCredentials.user.token(as)}\n`,
      KUBECONFIG: world.sandbox.plane.kubeconfig,
      HOME: world.sandbox.folder,
      ...env,
    },
  });
  const ticks = setInterval(() => backend.tick(), 300);
  let out = '';
  child.stdout.on('data', chunk => (out += chunk));
  const done = Promise.all([once(child, 'close'), text(child.stderr)]).then(
    ([[code], err]) => {
      clearInterval(ticks);
      return { code, out, err };
    },
  );
  return Object.assign(done, { child });
}
