import { setTimeout as delay } from 'node:timers/promises';
import { eventually, Exchange } from 'sleep-cycles-sandbox';
import { ID_LABEL } from '../rig/Rig';
import { OF_THE_CLOUD } from './cloudFaults';
import { FaultRun } from './FaultRun';
import { isWrite } from './Network';
import { Fault } from './types';
import { Live, pathOf, SAVED, STATE } from './World';

const HOUR = 3_600_000;
const TASKS = [
  'sleep',
  'drain',
  'kill',
  'terminatingPods',
  'idleKnative',
  'conditionalTtl',
];

function jumpOverEdge(run: FaultRun): Promise<void> {
  return run.jump(
    Math.min(run.rig.next('08:00'), run.rig.next('19:00')) +
      run.dice.between(0, HOUR),
  );
}

function onRequest(
  isChosen: (exchange: Exchange) => boolean,
  spring: (run: FaultRun, exchange: Exchange) => unknown,
): Fault['inject'] {
  return (run, count) => {
    const handle = async (exchange: Exchange) =>
      (await spring(run, exchange)) === false || count();
    run.network.arm(exchange => isChosen(exchange) && handle(exchange));
    return false;
  };
}

/** Springs on a write of the next pass, before or after the API server has taken it. */
function onWrite(
  spring: (run: FaultRun, exchange: Exchange) => unknown,
): Fault['inject'] {
  return async (run, count) => {
    let toSkip = run.dice.between(0, 3);
    const hasLanded = run.dice.flip();
    onRequest(
      exchange => isWrite(exchange) && toSkip-- <= 0,
      async (_, exchange) => {
        if (hasLanded) (await exchange.ask()).resume();
        return spring(run, exchange);
      },
    )(run, count);
    await jumpOverEdge(run);
    return false;
  };
}

/** The answer is as old as the wait. */
async function relayAfter(millis: number, { ask, relay }: Exchange) {
  const answer = await ask();
  await delay(millis);
  relay(answer);
}

const OF_THE_PORTAL: Fault[] = [
  {
    name: 'SIGKILL',
    weight: 2,
    inject: run => run.kill(run.dice.between(0, 1)),
  },
  {
    name: 'SIGKILL in mid-write',
    weight: 3,
    inject: onWrite((run, { headers }) => run.kill(Number(headers.backend))),
  },
  { name: 'database wiped', weight: 2, inject: run => run.wipeDatabase() },
  {
    name: 'database wiped in mid-write',
    weight: 2,
    inject: onWrite((run, { refuse }) =>
      run.wipeDatabase().then(() => refuse(500)),
    ),
  },
  {
    name: 'catalog away',
    weight: 3,
    inject: ({ rig }) => (rig.catalog.isDown = true),
  },
  {
    name: 'catalog half filled',
    weight: 4,
    inject: run => run.halfFillCatalog(),
  },
  {
    name: 'clock jumps over an edge',
    weight: 6,
    inject: jumpOverEdge,
  },
  {
    name: 'clock jumps ahead',
    weight: 3,
    inject: run => run.jump(run.rig.now + run.dice.between(1, 72) * HOUR),
  },
  {
    name: 'clock jumps back',
    weight: 3,
    inject: run => run.jump(run.rig.now - run.dice.between(1, 30) * HOUR),
  },
];

const OF_THE_CLUSTER: Fault[] = [
  {
    name: 'control plane restarted',
    weight: 1,
    inject: ({ rig }) => rig.sandbox.plane.restart(),
  },
  {
    name: 'watches expired',
    weight: 5,
    inject: ({ network }) => network.expireWatches(),
  },
  {
    name: 'watches silenced',
    weight: 3,
    inject: ({ network, dice }) => network.silenceWatches(() => dice.flip()),
  },
  {
    name: 'write silenced',
    weight: 3,
    inject: onWrite((run, { response }) => run.network.silence(response)),
  },
  {
    name: '429',
    weight: 6,
    inject: onRequest(
      () => true,
      (run, exchange) => run.network.throttle(exchange),
    ),
  },
  {
    name: '500 to a write',
    weight: 6,
    inject: onWrite((_, { refuse }) => refuse(500)),
  },
  {
    name: '500 to a read',
    weight: 3,
    inject: onRequest(
      ({ method }) => method === 'GET',
      (_, { refuse }) => refuse(500),
    ),
  },
  {
    name: 'list takes 7 s',
    weight: 4,
    inject: onRequest(
      ({ url }) => url.searchParams.has('limit'),
      (_, exchange) => relayAfter(7000, exchange),
    ),
  },
  {
    name: 'write takes seconds',
    weight: 3,
    inject: onRequest(isWrite, ({ dice }, exchange) =>
      relayAfter(dice.between(1000, 7000), exchange),
    ),
  },
  {
    name: 'Google answers 503',
    weight: 2,
    inject: ({ dice, pool }, count) => {
      pool.refuse(dice.between(1, 4), count);
      return false;
    },
  },
  {
    name: 'KEDA trigger fails',
    weight: 2,
    inject: ({ world }) => world.setTrigger('failing'),
  },
  {
    name: 'token expired',
    weight: 4,
    inject: ({ network }) => network.expireToken(),
  },
];

const OF_PEOPLE: Fault[] = [
  {
    name: 'deploy',
    weight: 8,
    async inject({ dice, rig, world }) {
      const subject = dice.pick(world.subjects);
      const count = dice.between(1, 4);
      const { metadata, spec } = await eventually(() =>
        rig.admin.get<Live>(pathOf(subject)),
      );
      // A client-side deploy of the count that someone has scaled a sleeper to leaves no trace.
      const isTraceless =
        !subject.isApplied && metadata.labels[STATE] && spec.replicas === count;
      Object.assign(subject, {
        count: isTraceless ? count + 1 : count,
        release: subject.release + dice.between(0, 1),
        isLabelled: true,
      });
      subject.counts.add(subject.count);
      subject.changes.push(`deployed with ${subject.count}`);
      await eventually(() => world.deploy(subject));
    },
  },
  {
    name: 'scale',
    weight: 8,
    async inject({ dice, rig, world, breach }) {
      const [subject, replicas] = [
        dice.pick(world.subjects),
        dice.between(1, 4),
      ];
      // Pinned, so that what it did to a sleeper is known.
      const { labels } = await eventually(async () => {
        const { metadata } = await rig.admin.get<Live>(pathOf(subject));
        await rig.admin.patch(`${pathOf(subject)}/scale`, {
          metadata: { resourceVersion: metadata.resourceVersion },
          spec: { replicas },
        });
        return metadata;
      });
      const saved = labels[STATE] === 'asleep' ? Number(labels[SAVED]) : 0;
      if (saved && !subject.counts.has(saved))
        breach(
          `Promise 1: ${subject.name} has ${saved} saved, which nobody set`,
        );
      subject.count = Math.max(saved, replicas);
      subject.counts.add(replicas);
      subject.changes.push(`scaled to ${replicas}, with ${saved} saved`);
    },
  },
  {
    name: 'rollback',
    weight: 3,
    async inject({ dice, rig, world }) {
      const subject = dice.pick(
        world.subjects.filter(({ kind }) => kind === 'Deployment'),
      );
      await rig.sandbox
        .kubectl([
          'rollout',
          'undo',
          '-n',
          'shop',
          `deployment/${subject.name}`,
        ])
        .catch(error => {
          if (!error.message.includes('no rollout history')) throw error;
        });
    },
  },
  {
    name: 'label removed',
    weight: 1,
    async inject({ dice, rig, world }) {
      const subject = dice.pick(world.subjects);
      subject.isLabelled = false;
      await rig.admin.patch(pathOf(subject), {
        metadata: { labels: { [ID_LABEL]: null } },
      });
    },
  },
  {
    name: 'override',
    weight: 5,
    inject: ({ dice, world, ask }) =>
      ask(
        'POST',
        `/entities/component/default/${dice.pick(world.subjects).name}/overrides`,
        { state: dice.pick(['awake', 'asleep']), for: '1h' },
      ).then(Boolean),
  },
  {
    name: 'stuck pod, excluded at the last moment or not',
    weight: 4,
    async inject({ dice, network, rig, world }) {
      const path = await world.targets.addStuckPod();
      world.doomed.add(path);
      if (dice.flip()) return;
      const exclude = async ({ ask, relay }: Exchange) => {
        await rig.admin.patch(path, {
          metadata: { annotations: { 'sleep-cycles/exclude': 'true' } },
        });
        world.doomed.delete(path);
        world.spared.add(path);
        relay(await ask());
      };
      network.arm(
        exchange =>
          exchange.method === 'DELETE' &&
          exchange.url.pathname === path &&
          exclude(exchange),
      );
    },
  },
  {
    name: 'preview',
    weight: 2,
    async inject({ dice, world }) {
      const isMerged = dice.flip();
      (isMerged ? world.doomed : world.spared).add(
        await world.targets.addPreview(isMerged ? 'merged' : 'open'),
      );
    },
  },
  {
    name: 'Helm release expires',
    weight: 1,
    async inject({ world }) {
      const { deleted, kept } = await world.targets.addRelease();
      deleted.forEach(path => world.doomed.add(path));
      world.spared.add(kept);
    },
  },
  {
    name: 'Knative Service, idle, running or kept',
    weight: 2,
    async inject({ dice, world }) {
      const use = dice.pick(['idle', 'idle', 'running', 'kept'] as const);
      (use === 'idle' ? world.doomed : world.spared).add(
        await world.targets.addKnativeService(use),
      );
    },
  },
  {
    name: 'task suspended',
    weight: 4,
    inject: ({ ask, dice }) =>
      ask('PUT', `/clusters/dev/tasks/${dice.pick(TASKS)}/suspension`, {}).then(
        Boolean,
      ),
  },
];

export const FAULTS = [
  ...OF_THE_PORTAL,
  ...OF_THE_CLUSTER,
  ...OF_THE_CLOUD,
  ...OF_PEOPLE,
];
