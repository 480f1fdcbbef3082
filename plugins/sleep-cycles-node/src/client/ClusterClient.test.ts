import { once } from 'node:events';
import { createServer } from 'node:http';
import { ClusterClient } from './ClusterClient';
import { Connection } from './Connection';
import { toKubeConfig } from './kubeconfig';

it('after a 429, no request goes to that cluster before its Retry-After', async () => {
  let allowedFrom;
  const server = createServer((_, response) => {
    allowedFrom ??= performance.now() + 1000;
    response
      .writeHead(performance.now() < allowedFrom ? 429 : 200, {
        'retry-after': '1',
      })
      .end('{}');
    server.emit('answered', response.statusCode);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const statuses = [];
  server.on('answered', status => statuses.push(status));
  const url = `http://127.0.0.1:${server.address().port}`;
  const client = new ClusterClient(
    new Connection(() => toKubeConfig({ url, skipTLSVerify: true }, {})),
  );

  const first = client.request({ path: '/first' });
  await once(server, 'answered');
  await new Promise(resolve => setTimeout(resolve, 300));
  await Promise.all([first, client.request({ path: '/second' })]);
  client.close();
  server.close();
  expect(statuses).toEqual([429, 200, 200]);
});

it('closing ends a request that hangs, also after the certificates have changed, and sends no other', async () => {
  const paths = [];
  const server = createServer(({ url }) => paths.push(url));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const connection = new Connection(() =>
    toKubeConfig(
      { url, skipTLSVerify: true, caData: btoa(`CA ${paths.length}`) },
      {},
    ),
  );
  const client = new ClusterClient(connection);
  const send = path => client.request({ path }).catch(({ name }) => name);

  const answers = [];
  for (const path of ['/old', '/new']) {
    answers.push(send(path));
    await once(server, 'request');
    connection.forgetCredential();
  }
  client.close();
  expect(await Promise.all(answers)).toEqual(['AbortError', 'AbortError']);
  await expect(client.request({ path: '/late' })).rejects.toThrow(
    'Backstage stopped',
  );
  server.close();
  expect(paths).toEqual(['/old', '/new']);
});

it('a renewed credential that names another proxy goes through that one', async () => {
  const reached = [];
  const proxies = ['old', 'new'].map(name =>
    createServer().on('connect', (_, socket) => {
      reached.push(name);
      socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    }),
  );
  await Promise.all(
    proxies.map(proxy => once(proxy.listen(0, '127.0.0.1'), 'listening')),
  );
  const connection = new Connection(async () => {
    const kubeConfig = await toKubeConfig({ url: 'https://127.0.0.1:1' }, {});
    kubeConfig.getCurrentCluster().proxyUrl = `http://127.0.0.1:${proxies[reached.length].address().port}`;
    return kubeConfig;
  });
  const client = new ClusterClient(connection);
  while (reached.length < proxies.length) {
    await expect(client.request({ path: '/' })).rejects.toThrow('502');
    connection.forgetCredential();
  }
  client.close();
  proxies.forEach(proxy => proxy.close());
  expect(reached).toEqual(['old', 'new']);
});
