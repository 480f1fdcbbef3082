import { once } from 'node:events';
import { get } from 'node:http';
import {
  counter,
  eventually,
  PodServers,
  Prometheus,
  Sandbox,
  startTraefik,
} from 'sleep-cycles-sandbox';

const MINUTE = 60_000;
const STEP = 5 * MINUTE;

/** For `sleepCycles.visits`. It leaves out pr-140, to show what a visitor sees who has to sign in. */
export const VISITS = {
  enabled: true,
  wakeNamespaces: ['pr-10*', 'pr-11*', 'pr-12*', 'pr-13*'],
};

/** Four weeks in which a monitor probed qa and demo once a minute, and testers used qa on weekdays. */
function pastRequests() {
  const end = Date.now() - (Date.now() % STEP);
  const isTesting = (at: number) => {
    const time = new Date(at);
    return (
      time.getUTCDay() % 6 > 0 &&
      time.getUTCHours() >= 9 &&
      time.getUTCHours() < 14
    );
  };
  const counts = {
    demo: () => 5,
    qa: (at: number) => (isTesting(at) ? 200 : 5),
  };
  return Object.fromEntries(
    Object.entries(counts).map(([namespace, count]) => [
      `traefik_service_requests_total{service="${namespace}-basket-80@kubernetes",code="200"}`,
      counter(end - 28 * 24 * 60 * MINUTE, end, STEP, count),
    ]),
  );
}

/** Asks for the demo environment through Traefik, as a monitor would. */
async function probe(port: number): Promise<void> {
  const headers = { host: 'demo.basket.localhost', 'user-agent': 'probe' };
  const request = get({ host: '127.0.0.1', port, headers });
  const [answer] = await once(request, 'response');
  answer.resume();
  if (answer.statusCode !== 200)
    throw new Error(`Traefik answers ${answer.statusCode} for ${headers.host}`);
}

/** Puts Traefik and Prometheus before a sandbox, set up as the manual says. Returns the cluster's settings for them. */
export async function addVisits(sandbox: Sandbox, backendUrl: string) {
  const pods = new PodServers(sandbox.plane.admin);
  process.once('exit', () => pods.stop());
  const { port, metricsPort } = await startTraefik(sandbox, 8080);
  const manifests = await sandbox.run(process.execPath, [
    'packages/cli/bin/sleep-cycles',
    'manifests',
    '--visits=traefik',
    '--cluster=dev',
    `--backend-url=${backendUrl}`,
  ]);
  await sandbox.kubectl(['apply', '-f', '-'], manifests);
  const prometheus = await Prometheus.start(sandbox, [metricsPort]);
  await prometheus.backfill(pastRequests());

  // Traefik has no series until a service has answered, and with none the backend keeps awake what is due to sleep.
  await eventually(() => probe(port));
  setInterval(() => probe(port).catch(() => {}), MINUTE);
  return {
    ingressPorts: { http: port },
    activity: { prometheus: { url: prometheus.url, preset: 'traefik' } },
  };
}
