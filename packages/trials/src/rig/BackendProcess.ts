import { ChildProcess, fork } from 'node:child_process';
import { on, once } from 'node:events';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { range } from 'lodash';
import type { Commands } from './backendMain';

export interface BackendOptions {
  /** For its configuration and log. */
  folder: string;
  catalogUrl: string;
  database: object;
  /** With none, the plugin is not installed. */
  sleepCycles?: object;
  /** Backstage's `aws` section. With it, the AWS module is installed. */
  aws?: object;
  /** With it, the process serves the real catalog, sign-in and permissions, and trusts the plugin's backend at this address. */
  catalogFor?: string;
  port?: number;
  clock: { offset: number };
  nodeFlags?: string[];
}

/** A service by its subject, or a user who has signed in. */
export type Caller = string | { token: string };

/** The subjects of the service tokens. The first is the admin. */
export const CALLERS = ['trial', ...range(50).map(index => `caller-${index}`)];

export const GUEST_TEAMS = 5;
const GUEST = {
  ownershipEntityRefs: range(GUEST_TEAMS).map(
    index => `group:default/team-${index}`,
  ),
  // It listens on loopback only.
  dangerouslyAllowOutsideDevelopment: true,
};

const tokenOf = (caller: string) => `the-token-of-the-${caller}`;

/** A real backend, with Backstage's own scheduler, database and auditor, that can be killed and started again. */
export class BackendProcess {
  #child?: ChildProcess;
  #port = 0;
  #hasStarted = false;

  constructor(private readonly options: BackendOptions) {}

  get isRunning(): boolean {
    return this.#hasStarted && this.#child !== undefined;
  }

  get url(): string {
    const plugin = this.options.catalogFor ? 'catalog' : 'sleep-cycles';
    return `http://127.0.0.1:${this.#port}/api/${plugin}`;
  }

  get log(): string {
    return readFileSync(this.#file('log'), 'utf8');
  }

  async start(): Promise<this> {
    const {
      catalogFor,
      catalogUrl,
      clock,
      database,
      sleepCycles,
      nodeFlags = [],
    } = this.options;
    this.#port ||= this.options.port ?? (await getPort({ host: '127.0.0.1' }));
    const config = {
      backend: {
        baseUrl: `http://127.0.0.1:${this.#port}`,
        listen: { host: '127.0.0.1', port: this.#port },
        database,
        auth: {
          externalAccess: CALLERS.map(subject => ({
            type: 'static',
            options: { token: tokenOf(subject), subject },
          })),
        },
      },
      aws: this.options.aws,
      ...(catalogFor && {
        app: { baseUrl: 'http://127.0.0.1' },
        auth: { providers: { guest: GUEST } },
      }),
      permission: { enabled: true },
      discovery: {
        endpoints: [
          catalogFor
            ? { target: catalogFor, plugins: ['sleep-cycles'] }
            : {
                target: catalogUrl.replace(/catalog$/, '{{pluginId}}'),
                plugins: ['catalog', 'auth', 'permission'],
              },
        ],
      },
      // Processing every entity again and again would take one of the two cores.
      catalog: { processingInterval: { hours: 24 } },
      sleepCycles: sleepCycles && {
        timezone: 'UTC',
        admins: ['trial'],
        ...sleepCycles,
      },
    };
    writeFileSync(this.#file('yaml'), JSON.stringify(config));

    const log = openSync(this.#file('log'), 'a');
    const child = fork(
      require.resolve('./backendMain'),
      ['--config', this.#file('yaml')],
      {
        execArgv: [
          '--expose-gc',
          '--require',
          '@backstage/cli/config/nodeTransform.cjs',
          ...nodeFlags,
        ],
        env: {
          ...process.env,
          NODE_ENV: 'production',
          CLOCK_OFFSET: String(clock.offset),
          WITH_AWS: this.options.aws ? 'true' : '',
          WITH_CATALOG: catalogFor ? 'true' : '',
          WITHOUT_PLUGIN: sleepCycles ? '' : 'true',
        },
        stdio: ['ignore', log, log, 'ipc'],
      },
    );
    closeSync(log);
    [this.#child, this.#hasStarted] = [child, false];
    await this.#answer('start');
    this.#hasStarted = true;
    // The clock may have jumped meanwhile.
    await this.call('setClockOffset', clock.offset);
    return this;
  }

  async kill(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }

  /** Lets it write its profile first. */
  async stop(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    if (child?.connected && child.send(['exit'])) await once(child, 'exit');
  }

  call<Name extends keyof Commands>(
    name: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<Awaited<ReturnType<Commands[Name]>>> {
    this.#child!.send([name, ...args]);
    return this.#answer(name);
  }

  async request<T>(
    ...args: Parameters<BackendProcess['requestText']>
  ): Promise<T> {
    const text = await this.requestText(...args);
    return text && JSON.parse(text);
  }

  async requestText(
    method: string,
    path: string,
    body?: object,
    caller: Caller = CALLERS[0],
  ): Promise<string> {
    const response = await fetch(this.url + path, {
      method,
      headers: {
        authorization: `Bearer ${typeof caller === 'string' ? tokenOf(caller) : caller.token}`,
        ...(body && { 'content-type': 'application/json' }),
      },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok)
      throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text;
  }

  /** It is refused while the job is running, which does as well. */
  async triggerJob(id: string): Promise<void> {
    await this.request(
      'POST',
      `/.backstage/scheduler/v1/tasks/${id}/trigger`,
    ).catch(() => {});
  }

  #file(extension: string): string {
    return join(this.options.folder, `backend-${this.#port}.${extension}`);
  }

  /** The TypeScript loader sends messages on the same channel. */
  async #answer<T>(name: string): Promise<T> {
    for await (const [{ answers, result }] of on(this.#child!, 'message', {
      close: ['exit'],
    })) {
      if (answers === name) return result;
    }
    throw new Error(
      `The backend has stopped. Its log ends:\n${this.log.slice(-2000)}`,
    );
  }
}
