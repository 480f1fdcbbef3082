import { FleetRow } from 'backstage-plugin-sleep-cycles-common';
import { DAY, toTimestamp } from 'backstage-plugin-sleep-cycles-node/internal';
import { ClusterEngine } from '../engine/ClusterEngine';
import { resumedAt } from '../engine/TaskState';
import { deletionsOf } from './deletionsOf';

/** What is going to be deleted on a cluster in the next 24 hours, if nothing else changes. */
export async function deletionRowsOf(
  engine: ClusterEngine,
  now: number,
): Promise<FleetRow[]> {
  const found = await Promise.all(
    Object.values(engine.loops).map(async loop => {
      const booked = await loop.state.bookedSuspension();
      return (await deletionsOf(engine, loop)).flatMap(
        ({ deletion, entityRefs }) => {
          const { cluster, conditions, dueAt = '', dryRun, target } = deletion;
          const at = resumedAt(
            Math.max(Date.parse(dueAt), now),
            deletion.suspension ?? booked,
          );
          if (!(at <= now + DAY)) return [];
          return {
            cluster,
            namespace: target.namespace,
            entityRef: entityRefs[0],
            target,
            change: { type: 'delete' as const, at: toTimestamp(at), dryRun },
            message: conditions?.length
              ? 'It is deleted then only if every condition is true.'
              : deletion.message,
          };
        },
      );
    }),
  );
  return found.flat();
}
