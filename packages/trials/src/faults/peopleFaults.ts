import { eventually, Exchange } from 'sleep-cycles-sandbox';
import { ID_LABEL } from '../rig/Rig';
import { Fault } from './types';
import { Live, pathOf, SAVED, STATE } from './World';

const TASKS = [
  'sleep',
  'drain',
  'kill',
  'terminatingPods',
  'idleKnative',
  'conditionalTtl',
];

export const OF_PEOPLE: Fault[] = [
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
      const [subject, drawn] = [dice.pick(world.subjects), dice.between(1, 4)];
      // Pinned, so that what it did to a sleeper is known.
      const { labels, replicas } = await eventually(async () => {
        const { metadata, spec } = await rig.admin.get<Live>(pathOf(subject));
        // Scaling a sleeper to the count that it has erases the trace of a deploy only now and then, so either count would be right.
        const isSame = metadata.labels[STATE] && spec.replicas === drawn;
        const count = isSame ? drawn + 1 : drawn;
        await rig.admin.patch(`${pathOf(subject)}/scale`, {
          metadata: { resourceVersion: metadata.resourceVersion },
          spec: { replicas: count },
        });
        return { labels: metadata.labels, replicas: count };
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
