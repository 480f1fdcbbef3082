import { LIMITS } from 'backstage-plugin-sleep-cycles-common';
import {
  SECOND,
  SleepCyclesConfig,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Request, Response, Router } from 'express';
import { parseVisitedUrl, urlInQuery } from '../visits/parseVisitedUrl';
import { VisitHandler } from '../visits/VisitHandler';
import {
  CONTENT_SECURITY_POLICY,
  Page,
  pageOf,
  PAGES,
  renderPage,
} from '../visits/waitingPage';
import { createRateLimit } from './createRateLimit';
import { isNamed } from './findPlace';

export const VISIT_PATH = '/clusters/:name/visit';

export interface VisitRouterOptions {
  config: SleepCyclesConfig;
  handlers: VisitHandler[];
  /** The frontend's base URL. */
  portalUrl?: string;
}

const NOT_SERVED: Page = {
  title: 'Not available',
  message: 'Nothing that sleeps serves this address.',
};
const TOO_MANY: Page = {
  title: 'Too many visits',
  message: `This environment gets more than ${LIMITS.visitsPerSecond} visits a second. This page keeps trying.`,
  refreshSeconds: 5,
};
const LATER_SECONDS = 60;

function send(
  request: Request,
  response: Response,
  status: number,
  page: Page,
  {
    state,
    ...shown
  }: Parameters<typeof renderPage>[1] & { state?: string } = {},
): void {
  response.status(status).set({
    'cache-control': 'no-store',
    'content-security-policy': CONTENT_SECURITY_POLICY,
    ...(status >= 429 && {
      'retry-after': String(page.refreshSeconds ?? LATER_SECONDS),
    }),
  });
  // A program that accepts anything gets JSON.
  if (request.accepts(['json', 'html']) === 'html')
    response.type('html').end(renderPage(page, shown));
  else
    response
      .type('json')
      .end(
        JSON.stringify(
          state
            ? { state, message: page.message }
            : { error: { name: page.title, message: page.message } },
        ),
      );
}

/** The route that an ingress uses as its error page. It needs no sign-in, and looks at no credential. */
export function createVisitRouter({
  config,
  handlers,
  portalUrl,
}: VisitRouterOptions): Router {
  const { ignoreUserAgents, wakeNamespaces } = config.visits;
  const isAllowed = createRateLimit(LIMITS.visitsPerSecond, SECOND, () =>
    performance.now(),
  );

  function isPerson({ headers }: Request): boolean {
    const agent = headers['user-agent']?.toLowerCase() ?? '';
    const isPrefetch = /prefetch/i.test(
      `${headers['sec-purpose']} ${headers.purpose}`,
    );
    return !isPrefetch && !ignoreUserAgents.some(part => agent.includes(part));
  }

  /** The visitor's path and query go in the fragment, which the browser sends to no server. */
  function linkToPortal(cluster: string, { origin, pathname, search }: URL) {
    const query = new URLSearchParams({ cluster, url: origin });
    return (
      portalUrl &&
      `${portalUrl}/sleep-cycles/wake?${query}#${pathname}${search}`
    );
  }

  async function answer(request: Request, response: Response, query: string) {
    let url: URL;
    try {
      url = parseVisitedUrl(urlInQuery(query));
    } catch (error) {
      return send(request, response, 400, {
        title: 'Not available',
        message: (error as Error).message,
      });
    }
    const handler = handlers.find(({ engine }) =>
      isNamed(engine.cluster.config, request.params.name),
    );
    if (!handler) return send(request, response, 404, NOT_SERVED);
    const { cluster } = handler.engine;
    const routes = cluster.routes.match(url);
    const host = url.hostname;
    // A flood of one environment, or of addresses that lead nowhere, leaves the others their share.
    if (!isAllowed(`${cluster.name} ${routes[0]?.namespace}`))
      return send(request, response, 429, TOO_MANY, { host });

    const visited = await handler.observe(routes);
    if (!visited) return send(request, response, 404, NOT_SERVED, { host });
    if (visited === 'unknown')
      return send(request, response, 503, PAGES.unknown, {
        host,
        state: visited,
      });
    const isOpen = visited.scopes.every(({ namespace }) =>
      wakeNamespaces.has(namespace),
    );
    const mayWake = isOpen && request.method === 'GET' && isPerson(request);
    const { progress } = handler.visit(
      routes,
      visited,
      mayWake ? { host } : undefined,
    );
    const { state } = progress;
    return send(request, response, 503, pageOf(progress), {
      host,
      state,
      progress,
      portalUrl: linkToPortal(cluster.name, url),
    });
  }

  return Router().get(VISIT_PATH, (request, response, next) => {
    const [, path, query = ''] = /^([^?]*)(?:\?(.*))?$/s.exec(
      request.originalUrl,
    )!;
    // Backstage logs both once the answer is sent, and each may hold the visitor's query string.
    request.originalUrl = path;
    delete request.headers.referer;
    answer(request, response, query).catch(next);
  });
}
