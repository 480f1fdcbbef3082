import { once } from 'node:events';
import { createServer } from 'node:http';
import { cli } from '../__testUtils__/cli';

const urlOf = one => `http://127.0.0.1:${one.address().port}`;
// What they do against a backend is tested beside the backend, in service/cli.test.ts.
const server = createServer((request, response) =>
  request.url.startsWith('/portal')
    ? response.end('<!doctype html>')
    : response.writeHead(401).end('{}'),
);
const redirecting = createServer((_, response) =>
  response.writeHead(308, { location: urlOf(server) }).end(),
);
const servers = [server, redirecting];
const before = { ...process.env };
beforeAll(() =>
  Promise.all(
    servers.map(one => once(one.listen(0, '127.0.0.1'), 'listening')),
  ),
);
afterAll(() => servers.forEach(one => one.close().closeAllConnections()));
afterEach(() => (process.env = { ...before }));

it.each([
  [['status'], {}, 'Name an entity'],
  [['status', 'a:'], {}, 'is not an entity'],
  [['status', '-n', 'PR 1'], {}, 'lower-case'],
  [['status', 'api'], { BACKSTAGE_URL: '' }, 'Set BACKSTAGE_URL'],
  [['status', 'api'], { BACKSTAGE_URL: 'backstage.test:7007' }, 'https://'],
  [
    ['status', 'api'],
    { BACKSTAGE_TOKEN: 'two secret\nlines' },
    'Set BACKSTAGE_TOKEN',
  ],
  [['status', 'api'], {}, 'refused BACKSTAGE_TOKEN'],
  [
    ['status', 'api'],
    { path: '/portal' },
    'Is that the address of the backend?',
  ],
  [['status', 'api'], { isRedirected: true }, 'redirects to http://127.0.0.1:'],
  [['up', 'api', '--timeout', '1M'], {}, 'minutes or months'],
  [['run', 'api', 'npm', 'test'], {}, 'after --'],
  [['run', 'api', '--'], {}, 'after --'],
  [['run', 'api', '--for', '30d', '--', 'true'], {}, 'from 3s to 24h'],
])(
  '%j with %j is refused with its cause, and shows no token',
  async (args, { path = '', isRedirected, ...env }, cause) => {
    Object.assign(process.env, {
      BACKSTAGE_URL: urlOf(isRedirected ? redirecting : server) + path,
      BACKSTAGE_TOKEN: 'secret',
      ...env,
    });
    const { code, out, err } = await cli(...args);
    expect({ code, out, err }).toEqual({
      code: 2,
      out: '',
      err: expect.stringContaining(cause),
    });
    expect(err).not.toContain('secret');
  },
);
