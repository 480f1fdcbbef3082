import { parse, parseAllDocuments } from 'yaml';
import { cli } from '../../__testUtils__/cli';

describe('manifests --visits', () => {
  it('follows the backend’s scheme and path, and keeps a cluster’s name as text', async () => {
    const args = [
      '--cluster',
      "gke/dev; $x'",
      '--backend-url',
      ' https://Portal.test/backstage/ ',
    ];
    const path =
      '/backstage/api/sleep-cycles/clusters/gke%2Fdev%3B%20%24x%27/visit';
    const { out } = await cli(
      'manifests',
      '--visits=traefik',
      '-n',
      'ingress',
      ...args,
    );
    expect(out).toContain(
      'middlewares: ingress-sleep-cycles-visits@kubernetescrd',
    );
    expect(parseAllDocuments(out).map(one => one.toJS())).toMatchObject([
      { spec: { externalName: 'portal.test', ports: [{ port: 443 }] } },
      {
        spec: {
          errors: {
            query: `${path}?url={url}`,
            service: { scheme: 'https', port: 443 },
          },
        },
      },
    ]);
    expect((await cli('manifests', '--visits=nginx', ...args)).out).toContain(
      `proxy_pass https://portal.test${path}?url=`,
    );
    const withRoutes = args.with(
      3,
      'https://portal.test/backstage/api/sleep-cycles',
    );
    expect(
      (await cli('manifests', '--visits=nginx', ...withRoutes)).out,
    ).toContain(`proxy_pass https://portal.test${path}?url=`);
  });

  it.each([
    ['--visits=nginx --cluster=dev', '--backend-url'],
    ['--visits=nginx --backend-url=https://portal.test', '--cluster'],
    [
      '--visits=nginx --cluster=dev --backend-url=portal.test',
      'http or https URL',
    ],
    [
      '--visits=nginx --cluster=dev --backend-url=https://portal.test/a;b',
      'http or https URL',
    ],
    ['--visits=envoy', 'traefik, nginx'],
  ])('refuses %s', async (args, cause) => {
    const { code, out, err } = await cli('manifests', ...args.split(' '));
    expect([code, out, err]).toEqual([2, '', expect.stringContaining(cause)]);
  });
});

it('manifests --alerts operator prints the same rules as a PrometheusRule', async () => {
  const [plain, wrapped] = [
    await cli('manifests', '--alerts'),
    await cli('manifests', '--alerts', 'operator'),
  ];
  expect(parse(wrapped.out)).toMatchObject({
    kind: 'PrometheusRule',
    spec: parse(plain.out),
  });
});
