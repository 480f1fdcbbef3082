import { map, union } from 'lodash';
import { IntentResolver } from '../../intent/IntentResolver';
import { mapYielding } from '../../mapYielding';
import {
  changeOfInputs,
  holdsUntil,
  PlanInputs,
  planInputsOf,
} from './planInputs';
import { Decided } from './Decider';
import { isSameNote } from './ownSleepers';
import { reachedBy } from './reachedBy';
import {
  ManagedSleeper,
  NO_NOTES,
  Note,
  SleepAction,
  SleepContext,
  SleepSnapshot,
} from './types';

/** What a plan still has to look at. */
export interface Unsteady {
  sleepers: ManagedSleeper[];
  /** The ids that have a note, and no sleeper. */
  strayIds: string[];
  /** When the first of the others changes, if nothing but time moves. */
  changesAt: number;
  /** What a dry run would still do to the others. */
  dryActions: SleepAction[];
}

interface Entry {
  /** It is steady before this time. */
  until: number;
  changesAt: number;
  dryAction?: SleepAction;
}

/**
 * The workloads whose last decision was to change nothing, or a dry run's sleep. A plan leaves one out until
 * something that the decision was made from changes. That holds whether or not the last plan was carried out.
 */
export class SteadyWorkloads {
  readonly #byId = new Map<string, Entry>();
  /** The ids of all other sleepers. */
  #unsteady = new Set<string>();
  #inputs?: PlanInputs;
  #now = -Infinity;
  #memory = NO_NOTES;
  #strayIds: string[] = [];

  async leaveOut(
    snapshot: SleepSnapshot,
    context: SleepContext,
    intents: IntentResolver<ManagedSleeper>,
  ): Promise<Unsteady> {
    const { doubts, sleepers, slowSleepers } = snapshot;
    const { memory = NO_NOTES, now } = context;
    const before = now < this.#now ? undefined : this.#inputs;
    const { index } = intents;
    const inputs = planInputsOf(index, context);
    const change =
      before && doubts.length === 0 && changeOfInputs(before, inputs);
    // While there is doubt, nothing is remembered.
    this.#inputs = doubts.length ? undefined : inputs;
    this.#now = now;
    let mayBeStray;
    if (change) {
      const { ids } = change;
      ids.forEach(id => this.#forget(id));
      if (this.#byId.size)
        await mapYielding(
          reachedBy(change, snapshot, intents),
          reached => reached.forEach(({ id }) => this.#forget(id)),
          { keepsPace: true },
        );
      for (const id of ids)
        if (!index.sleeperWith(id)) this.#unsteady.delete(id);
      const changed = memory.keysChangedFrom(this.#memory);
      for (const id of changed)
        if (
          this.#byId.has(id) &&
          !isSameNote(memory.get(id), this.#memory.get(id))
        )
          this.#forget(id);
      mayBeStray = union(this.#strayIds, ids, changed);
    } else {
      this.#byId.clear();
      this.#unsteady = new Set(map(sleepers, 'id'));
      mayBeStray = memory.keys();
    }
    this.#memory = memory;
    this.#strayIds = mayBeStray.filter(
      id => memory.get(id) && !index.sleeperWith(id),
    );

    let changesAt = Infinity;
    const dryActions: SleepAction[] = [];
    this.#byId.forEach((entry, id) => {
      if (now < entry.until) {
        changesAt = Math.min(changesAt, entry.changesAt);
        if (entry.dryAction) dryActions.push(entry.dryAction);
      } else this.#forget(id);
    });
    return {
      // Two providers may list one id, and the index then has only one of the two.
      sleepers: union(index.sleepersWith(this.#unsteady), slowSleepers),
      strayIds: this.#strayIds,
      changesAt,
      dryActions,
    };
  }

  /** The action and the note are those that the plan is about to give. */
  remember(
    { sleeper, intent, isOrdered }: Decided,
    {
      action,
      note,
      changesAt,
    }: { action?: SleepAction; note?: Note; changesAt: number },
    { config, memory, now }: SleepContext,
  ): void {
    const isSteady =
      sleeper.sort === 'workload' &&
      (!action || (action.type === 'sleep' && config.tasks.sleep.dryRun)) &&
      !isOrdered &&
      (note?.wokenAt === undefined || note.isReported) &&
      isSameNote(note, memory?.get(sleeper.id));
    if (!isSteady) return;
    const until = holdsUntil(intent.verdict, changesAt, now);
    this.#byId.set(sleeper.id, { until, changesAt, dryAction: action });
    this.#unsteady.delete(sleeper.id);
  }

  #forget(id: string): void {
    this.#byId.delete(id);
    this.#unsteady.add(id);
  }
}
