import { DueDeletion } from 'backstage-plugin-sleep-cycles-common';
import { sortBy } from 'lodash';
import { ClusterEngine } from '../engine/ClusterEngine';
import { TaskLoop } from '../engine/TaskLoop';
import { StoredDeletion } from '../tasks/cleanup/deletions';
import { presentDeletions } from './presentDeletions';

export type ListedDeletion = Pick<
  StoredDeletion,
  'entityRefs' | 'dueAtUnlessKept'
> & { deletion: DueDeletion };

/**
 * What a suspended `idleKnative` would list if it were resumed now. A Service's time also
 * depends on its use and on other objects, and this task plans from its watches alone.
 */
async function replan({
  task,
  planner,
}: TaskLoop): Promise<StoredDeletion[] | undefined> {
  const { memory, notice } = await planner.plan((await planner.load()).context);
  // The notice says that a watch has nothing to show.
  return notice ? undefined : task.deletions!.listed(memory);
}

/** What a task has found due, as it stands now: all of it, or one entity's. */
export async function deletionsOf(
  { cluster }: ClusterEngine,
  loop: TaskLoop,
  entityRef?: string,
): Promise<ListedDeletion[]> {
  const { task, state } = loop;
  if (!task.deletions || !state.settings.enabled) return [];
  const isWanted = ({ entityRefs }: StoredDeletion) =>
    entityRef === undefined || entityRefs.includes(entityRef);
  const memory = (await state.memory()).body;
  const stored = memory ? task.deletions.listed(memory).filter(isWanted) : [];
  if (stored.length === 0) return [];

  const suspension = await state.suspension();
  const replanned =
    suspension && task.name === 'idleKnative' && !cluster.outage
      ? await replan(loop)
      : undefined;
  const present = await presentDeletions(
    replanned?.filter(isWanted) ?? stored,
    task.name,
    cluster,
  );

  return sortBy(present ?? stored, 'dueAt').map(
    ({ entityRefs, dueAtUnlessKept, isCovered, ...deletion }) => ({
      entityRefs,
      dueAtUnlessKept,
      deletion: {
        ...deletion,
        ...state.key,
        dryRun: state.settings.dryRun,
        suspension,
        isStale: present ? undefined : true,
      },
    }),
  );
}

export async function deletionsOfEntity(ref: string, engines: ClusterEngine[]) {
  const found = await Promise.all(
    engines.flatMap(engine =>
      Object.values(engine.loops).map(async loop =>
        (await deletionsOf(engine, loop, ref)).map(item => ({
          ...item,
          engine,
          loop,
        })),
      ),
    ),
  );
  return sortBy(found.flat(), ({ deletion }) => deletion.dueAt);
}
