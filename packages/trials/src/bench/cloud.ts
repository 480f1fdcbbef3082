import { setTimeout as delay } from 'node:timers/promises';
import { countBy, range } from 'lodash';
import { AwsStandIn, eventually } from 'sleep-cycles-sandbox';
import { entityOf } from '../rig/CatalogStandIn';
import { connected, OFFICE_HOURS, Rig } from '../rig/Rig';
import { figure, heading, seconds } from './report';
import { MINUTE } from './timing';

const STEP = 15_000;
// EKS allows a cluster 30 node groups.
const COUNTS = {
  addDatabase: 150,
  addAuroraCluster: 50,
  addInstance: 200,
  addAutoScalingGroup: 70,
  addNodegroup: 30,
};

const isWrite = (action: string) => !/:(Describe|List|Get)/.test(action);

/** Polls are due by the backend's clock, so an hour is stepped through, with a pause for the lists of each step. */
async function idleHour(rig: Rig, aws: AwsStandIn): Promise<string[]> {
  const [from, until] = [aws.requests.length, rig.now + 60 * MINUTE];
  while (rig.now < until) {
    await rig.travel(rig.now + STEP);
    for (let seen = -1; seen !== aws.requests.length; await delay(400))
      seen = aws.requests.length;
  }
  return aws.requests.slice(from);
}

export async function benchCloud(): Promise<void> {
  heading('500 cloud resources of one cluster, on moto');
  const [rig, aws] = await Promise.all([
    Rig.start({ hasControllers: false }),
    AwsStandIn.start({ delays: { stopping: 2000, starting: 2000 } }),
  ]);
  const arns: string[] = [];
  for (const [add, count] of Object.entries(COUNTS))
    for (const _ of range(count))
      arns.push(await aws[add as keyof typeof COUNTS](`r-${arns.length}`));
  rig.catalog.fill(
    arns.map((arn, index) =>
      entityOf(`resource:default/r-${index}`, {
        'amazonaws.com/arn': arn,
        ...OFFICE_HOURS,
      }),
    ),
  );
  const backend = await rig.addBackend({
    ...aws.rootConfig,
    sleepCycles: {
      catalog: { settle: 0 },
      clusters: [
        { name: 'dev', auth: rig.auth(), providers: { aws: aws.settings } },
      ],
    },
  });
  await connected(backend);
  const untilCount = (list: 'asleep' | 'upcoming') =>
    eventually(
      async () => {
        const { counts } = await backend.request<{
          counts: Record<string, number>;
        }>('GET', '/fleet');
        if (counts[list] < arns.length)
          throw new Error(`Only ${counts[list]} are ${list}`);
      },
      20 * MINUTE,
      2000,
    );
  const reportIdle = async (title: string) => {
    const requests = await idleHour(rig, aws);
    const { true: writes = 0, false: reads = 0 } = countBy(requests, isWrite);
    figure(title, `${reads} reads, ${writes} writes`, [
      'at most 300, no write',
      reads <= 300 && writes === 0,
    ]);
  };

  await untilCount('upcoming');
  await reportIdle('An idle hour, all awake');

  const [startedAt, from] = [performance.now(), aws.requests.length];
  await rig.travel(rig.next('18:00'));
  await untilCount('asleep');
  figure(
    'All stopped, and shown so',
    `${seconds(performance.now() - startedAt)}, ${aws.requests.length - from} calls`,
  );
  await rig.travel(rig.now + 5 * MINUTE);
  await delay(30_000);
  await reportIdle('An idle hour, all asleep');
  await rig.stop();
  await aws.stop();
}
