import { ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import getPort from 'get-port';
import { eventually } from './eventually';

const HOST = '127.0.0.1';
const run = promisify(execFile);

/** PostgreSQL refuses to run as root. In a user namespace root has another name, and keeps its files. */
function unprivileged(...command: string[]): [string, string[]] {
  const [program, ...args] =
    process.getuid?.() === 0
      ? ['unshare', '--user', '--map-user=65534', ...command]
      : command;
  return [program, args];
}

/** A throwaway PostgreSQL server, from the PATH, on loopback. */
export class Postgres {
  readonly connection;
  readonly #discard = () => {
    this.server.kill('SIGQUIT');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  };

  static async start(): Promise<Postgres> {
    const folder = await mkdtemp(join(tmpdir(), 'sleep-cycles-postgres-'));
    await run(
      ...unprivileged(
        'initdb',
        '--no-sync',
        '--auth=trust',
        '--username=postgres',
        '--encoding=UTF8',
        '--no-locale',
        folder,
      ),
    );
    // Not before initdb, which takes long enough for another process to get the port.
    const port = await getPort({ host: HOST });
    const logFile = join(folder, 'server.log');
    const log = openSync(logFile, 'w');
    const server = spawn(
      ...unprivileged(
        'postgres',
        '-F',
        '-D',
        folder,
        '-h',
        HOST,
        '-p',
        String(port),
        '-k',
        '',
      ),
      { stdio: ['ignore', 'ignore', log] },
    );
    closeSync(log);
    const postgres = new Postgres(folder, server, port);
    await eventually(() =>
      run('pg_isready', ['-h', HOST, '-p', String(port), '-U', 'postgres']),
    ).catch(async () => {
      const written = readFileSync(logFile, 'utf8');
      await postgres.stop();
      throw new Error(`PostgreSQL did not start. Its log:\n${written}`);
    });
    return postgres;
  }

  private constructor(
    private readonly folder: string,
    private readonly server: ChildProcess,
    port: number,
  ) {
    this.connection = { host: HOST, port, user: 'postgres' };
    process.once('exit', this.#discard);
  }

  async stop(): Promise<void> {
    if (this.server.kill('SIGQUIT')) await once(this.server, 'exit');
    process.off('exit', this.#discard);
    this.#discard();
  }
}
