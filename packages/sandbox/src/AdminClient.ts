import { readFileSync } from 'node:fs';
import { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

/** Raw JSON requests to a sandbox, as its administrator. */
export class AdminClient {
  readonly #agent = new Agent({ keepAlive: true, maxSockets: 32 });
  #ca?: Buffer;

  constructor(
    private readonly url: string,
    private readonly caFile: string,
    private readonly token: string,
  ) {}

  get<T>(path: string): Promise<T> {
    return this.#json('GET', path);
  }

  post<T>(path: string, body: object): Promise<T> {
    return this.#json('POST', path, body);
  }

  patch<T>(
    path: string,
    body: object,
    type: 'merge' | 'strategic-merge' = 'merge',
  ): Promise<T> {
    return this.#json('PATCH', path, body, `application/${type}-patch+json`);
  }

  delete<T>(path: string, options?: object): Promise<T> {
    return this.#json('DELETE', path, options);
  }

  /** Yields every object of a collection, and then each again when it changes. */
  async *watch<T>(path: string): AsyncGenerator<T> {
    const list = await this.get<{
      items: T[];
      metadata: { resourceVersion: string };
    }>(path);
    yield* list.items;
    const response = await this.#send(
      'GET',
      `${path}?watch=true&resourceVersion=${list.metadata.resourceVersion}`,
    );
    for await (const line of createInterface({ input: response })) {
      const { type, object } = JSON.parse(line);
      if (type === 'ADDED' || type === 'MODIFIED') yield object;
    }
  }

  /** Has the API server send a collection's changes from now on, and drops them unread. */
  async drainWatch(path: string): Promise<void> {
    const { metadata } = await this.get<{
      metadata: { resourceVersion: string };
    }>(`${path}?limit=1`);
    const response = await this.#send(
      'GET',
      `${path}?watch=true&resourceVersion=${metadata.resourceVersion}`,
    );
    response.on('error', () => {}).resume();
  }

  /** The API server's own, in Prometheus's text format. */
  async metrics(): Promise<string> {
    return text(await this.#send('GET', '/metrics'));
  }

  async isReady(): Promise<boolean> {
    try {
      return (await text(await this.#send('GET', '/readyz'))) === 'ok';
    } catch {
      return false;
    }
  }

  close(): void {
    this.#agent.destroy();
  }

  async #json<T>(
    method: string,
    path: string,
    body?: object,
    type?: string,
  ): Promise<T> {
    const response = await this.#send(method, path, body, type);
    const answer = await text(response);
    if (response.statusCode! >= 300) {
      throw Object.assign(new Error(`${method} ${path}: ${answer}`), {
        status: response.statusCode,
      });
    }
    return JSON.parse(answer);
  }

  #send(
    method: string,
    path: string,
    body?: object,
    type = 'application/json',
  ): Promise<IncomingMessage> {
    const payload = body ? JSON.stringify(body) : '';
    const headers = {
      authorization: `Bearer ${this.token}`,
      'content-type': type,
      'content-length': Buffer.byteLength(payload),
      'user-agent': 'sandbox-admin',
    };
    return new Promise((resolve, reject) => {
      request(
        this.url + path,
        {
          method,
          headers,
          agent: this.#agent,
          ca: (this.#ca ??= readFileSync(this.caFile)),
        },
        resolve,
      )
        .on('error', reject)
        .end(payload);
    });
  }
}
