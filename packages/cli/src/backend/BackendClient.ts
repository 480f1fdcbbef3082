import { SECOND } from 'backstage-plugin-sleep-cycles-node/internal';

const DEADLINE = 30 * SECOND;

/** An answer of the backend's that is not a success. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Whether asking again may help, as while the backend restarts. */
export function isRetryable(error: unknown): boolean {
  return (
    !(error instanceof Refusal) || error.status >= 500 || error.status === 429
  );
}

/** The path of the plugin's routes, from an address that may hold some of it already. */
export function routesPathOf({ pathname }: URL): string {
  const root = pathname.replace(/(\/api(\/sleep-cycles)?)?\/*$/, '');
  return `${root}/api/sleep-cycles`;
}

/** The routes of a running Sleep Cycles backend. */
export class BackendClient {
  /** The token comes only from the environment, since an option would show in the list of processes. */
  static fromEnvironment(url = process.env.BACKSTAGE_URL): BackendClient {
    if (!url?.trim())
      throw new Error(
        "Set BACKSTAGE_URL or --url to your Backstage backend's address",
      );
    const base = URL.parse(url.trim());
    // Neither value is quoted, as each may hold a credential.
    if (!base || !/^https?:$/.test(base.protocol) || base.username)
      throw new Error(
        'The address of the backend must start with https:// or http://, and have no user name',
      );
    const token = process.env.BACKSTAGE_TOKEN?.trim().replace(
      /^Bearer\s+/i,
      '',
    );
    if (!token || !/^[!-~]+$/.test(token))
      throw new Error(
        'Set BACKSTAGE_TOKEN to a Backstage user or service token',
      );
    return new BackendClient(base.origin + routesPathOf(base), token);
  }

  private constructor(
    private readonly baseUrl: string,
    private readonly token: string,
  ) {}

  async request<T>(
    method: string,
    path: string[],
    body?: object,
    query?: Record<string, string>,
  ): Promise<T> {
    const response = await fetch(
      `${this.baseUrl}/${path.map(encodeURIComponent).join('/')}${query ? `?${new URLSearchParams(query)}` : ''}`,
      {
        method,
        headers: {
          authorization: `Bearer ${this.token}`,
          ...(body && { 'content-type': 'application/json' }),
        },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(DEADLINE),
      },
    ).catch(error => {
      throw new Error(
        `${this.baseUrl} does not answer: ${error.cause?.message || error.message}`,
      );
    });
    if (response.status === 204) return undefined as T;
    const answer = await response.json().catch(() => undefined);
    if (response.ok && answer) return answer;
    const { origin } = new URL(response.url);
    // A token is not sent on to another origin.
    if (origin !== new URL(this.baseUrl).origin)
      throw new Refusal(
        response.status,
        `${this.baseUrl} redirects to ${origin}. If that is the backend, use that address`,
      );
    throw new Refusal(
      response.status,
      response.status === 401
        ? 'The backend refused BACKSTAGE_TOKEN. It may have expired'
        : (answer?.error?.message ??
            `${this.baseUrl} answered ${response.status}, and not as Sleep Cycles does. Is that the address of the backend?`),
    );
  }
}
