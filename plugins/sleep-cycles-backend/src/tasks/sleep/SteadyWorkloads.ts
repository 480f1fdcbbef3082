import { MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { map, random, union, uniq } from 'lodash';
import { IntentResolver } from '../../intent/IntentResolver';
import { keyOf } from '../../intent/Places';
import { ScopeIndex } from '../../intent/ScopeIndex';
import { mapYielding } from '../../mapYielding';
import { ChangedScope, changedScopes, PlanInputs } from './changedScopes';
import { Decided } from './Decider';
import { isSameNote } from './ownSleepers';
import { sleepersAround } from './sleepersAround';
import {
  ManagedSleeper,
  NO_NOTES,
  Note,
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
}

interface Entry {
  /** It is steady before this time. */
  until: number;
  changesAt: number;
}

// Bounds the harm of a change that is not foreseen here. A share of them is decided again in each
// whole minute, which spreads the work and leaves the passes in between to what has changed.
const LIFETIME_MINUTES = [10, 30] as const;

/**
 * The workloads whose last decision was to change nothing. A plan leaves one out until something
 * that the decision was made from changes. That holds whether or not the last plan was carried out.
 */
export class SteadyWorkloads {
  readonly #byId = new Map<string, Entry>();
  /** The ids of all other sleepers. */
  #unsteady = new Set<string>();
  #inputs?: PlanInputs;
  #memory = NO_NOTES;
  #strayIds: string[] = [];

  async leaveOut(
    { doubts, sleepers, slowSleepers }: SleepSnapshot,
    {
      memory = NO_NOTES,
      now,
      overrides,
      policy,
      suspension,
      use,
    }: SleepContext,
    intents: IntentResolver<ManagedSleeper>,
  ): Promise<Unsteady> {
    const before = this.#inputs;
    const { index } = intents;
    const inputs = {
      index,
      context: { now, overrides, policy, suspension, use },
    };
    const scopes =
      before && doubts.length === 0 && changedScopes(before, inputs);
    // While there is doubt, nothing is remembered.
    this.#inputs = doubts.length ? undefined : inputs;
    let mayBeStray;
    if (scopes) {
      const { ids, places } = index.changeFrom(before.index);
      await this.#forgetAround(
        [...scopes, ...places],
        // A slow start moves the wake of what it depends on, as time passes.
        uniq([...ids, ...map(slowSleepers, 'id')]),
        before.index,
        intents,
        Boolean(use),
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
    this.#byId.forEach((entry, id) => {
      if (now < entry.until) changesAt = Math.min(changesAt, entry.changesAt);
      else this.#forget(id);
    });
    return {
      // Two providers may list one id, and the index then has only one of the two.
      sleepers: union(index.sleepersWith(this.#unsteady), slowSleepers),
      strayIds: this.#strayIds,
      changesAt,
    };
  }

  /** @param note - The one that the plan is about to store. */
  remember(
    { sleeper, intent, decision, isOrdered }: Decided,
    { note, changesAt }: { note?: Note; changesAt: number },
    { memory, now }: SleepContext,
  ): void {
    const isSteady =
      sleeper.sort === 'workload' &&
      !decision.action &&
      !isOrdered &&
      (note?.wokenAt === undefined || note.isReported) &&
      isSameNote(note, memory?.get(sleeper.id));
    if (!isSteady) return;
    const until = Math.min(
      changesAt,
      intent.verdict.until,
      (Math.floor(now / MINUTE) + random(...LIFETIME_MINUTES)) * MINUTE,
    );
    this.#byId.set(sleeper.id, { until, changesAt });
    this.#unsteady.delete(sleeper.id);
  }

  #forget(id: string): void {
    this.#byId.delete(id);
    this.#unsteady.add(id);
  }

  /** @param ids - Of sleepers, which count both as they were in the earlier index and as they are. */
  async #forgetAround(
    scopes: ChangedScope[],
    ids: string[],
    earlier: ScopeIndex<ManagedSleeper>,
    intents: IntentResolver<ManagedSleeper>,
    followsUse: boolean,
  ): Promise<void> {
    const { index } = intents;
    const forget = (sleepers: ManagedSleeper[]) =>
      sleepers.forEach(({ id }) => this.#forget(id));
    ids.forEach(id => this.#forget(id));
    if (this.#byId.size === 0) return;
    const reached = new Map<string, ChangedScope>();
    const reach = (scope: ChangedScope) =>
      reached.set(keyOf(scope.entityRef ?? '', scope.namespace), scope);
    scopes.forEach(reach);
    // Other clusters decide these too.
    index.context.policy.sharedRefs.forEach(entityRef => reach({ entityRef }));
    const namespaces = new Set<string>();
    for (const either of [earlier, index])
      await mapYielding(ids, id => {
        const sleeper = either.sleeperWith(id);
        if (!sleeper) return;
        const { namespace } = sleeper;
        if (namespace) namespaces.add(namespace);
        for (const { record } of sleeper.finders(either.context))
          reach({ entityRef: record.ref, namespace });
      });
    await mapYielding(
      [...reached.values()],
      scope => forget(sleepersAround(scope, intents)),
      { keepsPace: true },
    );
    // Use holds what has no entity by all that runs in its namespace.
    for (const name of followsUse ? namespaces : [])
      forget(
        index
          .sleepersIn(name)
          .filter(sleeper => index.ownershipOf(sleeper).entities.length === 0),
      );
  }
}
