import { RequestOptions } from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node';
import { get, isEqual, pick } from 'lodash';
import { MINUTE, SECOND } from '../time';
import { withDeadline } from '../timeouts';
import { Endpoint, endpointOf } from './endpoint';

// Some providers create a token on every call. The shortest lived, AWS's, lasts 15 minutes.
const CREDENTIAL_LIFETIME = 5 * MINUTE;
const LOCATE_TIMEOUT = 30 * SECOND;
const TLS_OPTIONS = ['ca', 'cert', 'key', 'servername', 'rejectUnauthorized'];

/** What an agent's open sockets depend on. */
const socketSettingsOf = ({ options }: Endpoint) => [
  pick(options, TLS_OPTIONS),
  JSON.stringify(get(options.agent, 'proxy')),
];

/** Keeps a cluster's credential fresh and its sockets open. */
export class Connection {
  /** Changes with the URL or the CA, since that may be another cluster. */
  generation = 0;
  #last?: Endpoint;
  #isRefused = false;
  #renewAt = 0;
  #renewal?: Promise<Endpoint>;

  constructor(private readonly locate: () => Promise<Endpoint | KubeConfig>) {}

  /** A credential that works is renewed in the background, so a slow or broken registry holds up no wake. */
  async endpoint(): Promise<Endpoint> {
    if (!this.#last || this.#isRefused) return this.#renew();
    if (performance.now() > this.#renewAt) this.#renew().catch(() => {});
    return this.#last;
  }

  forgetCredential(): void {
    this.#isRefused = true;
  }

  close(): void {
    this.#last?.options.agent.destroy();
  }

  #renew(): Promise<Endpoint> {
    this.#renewal ??= withDeadline(
      this.#open(),
      LOCATE_TIMEOUT,
      'The auth provider',
    ).finally(() => {
      this.#renewal = undefined;
      this.#renewAt = performance.now() + CREDENTIAL_LIFETIME;
    });
    return this.#renewal;
  }

  async #open(): Promise<Endpoint> {
    const located = await this.locate();
    const { server, options } =
      'server' in located ? located : await endpointOf(located);
    const last = this.#last;
    const next = { server: server.replace(/\/+$/, ''), options };
    if (
      last &&
      (last.server !== next.server || !isEqual(last.options.ca, options.ca))
    )
      this.generation++;

    if (last && isEqual(socketSettingsOf(last), socketSettingsOf(next))) {
      options.agent = last.options.agent;
    } else {
      // The agent may know about a proxy, so it is kept, but it would open a connection per request.
      Object.assign(options.agent, {
        keepAlive: true,
        // Node's own name for a pool holds the certificates, and is built three times for each request.
        getName: ({ host, port }: RequestOptions) => `${host}:${port}`,
      });
      Object.assign(options.agent.options, {
        keepAlive: true,
        timeout: MINUTE,
      });
    }
    this.#last = next;
    this.#isRefused = false;
    return this.#last;
  }
}
