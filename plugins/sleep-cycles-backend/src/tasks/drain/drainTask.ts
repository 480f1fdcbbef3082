import { applyNodeAction, NodeAction } from '../nodes/nodeActions';
import { listNodes, NodeSnapshot, observeNodes } from '../nodes/observeNodes';
import { isForWake } from '../Trigger';
import { Task } from '../types';
import { planDrain } from './planDrain';
import { isSelected } from './selection';
import { DrainMemory } from './types';

export const drainTask: Task<NodeSnapshot, NodeAction, DrainMemory> = {
  name: 'drain',
  followsDependencies: true,
  cadence: ({ tuning }) => ({ cron: tuning.drain.cron }),
  // With no stored state the database is new, so cordons of ours may exist that it does not know of.
  hasCordons: memory => memory?.hasCordons ?? true,

  async observe(cluster, context) {
    const { enabled } = context.config.tasks.drain;
    const readingSince = performance.now();
    const nodes = await listNodes(
      cluster,
      enabled || Boolean(context.memory?.hasCordons),
    );
    const isDraining = enabled && !isForWake(context.trigger);
    const isNewRun =
      context.run &&
      context.run.slot !== context.memory?.run?.slot &&
      !context.obstacle;
    const drainable = nodes.filter(
      node =>
        isDraining &&
        (isNewRun
          ? isSelected(node, context)
          : node.uid in (context.memory?.run?.pending ?? {})),
    );
    return observeNodes(cluster, nodes, drainable, readingSince);
  },
  plan: planDrain,
  apply: applyNodeAction,
};
