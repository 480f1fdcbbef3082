import { MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, isEqual, map, random, uniq, uniqBy } from 'lodash';
import { IntentResolver } from '../../intent/IntentResolver';
import { mapYielding } from '../../mapYielding';
import { changedScopes, PlanInputs } from './changedScopes';
import { Decided } from './Decider';
import { sleepersAround } from './sleepersAround';
import { ManagedSleeper, Note, SleepContext, SleepSnapshot } from './types';

export interface Steady {
  /** As it is stored. */
  note?: Note;
  /** What it adds to the plan's `changesAt`. */
  changesAt: number;
  until: number;
}

// Bounds the harm of a change that is not foreseen here. Each is decided again at its own time, which spreads the work.
const LIFETIME = [5 * MINUTE, 15 * MINUTE] as const;

/**
 * The workloads whose last decision was to change nothing. A plan leaves one out until something
 * that the decision was made from changes. It holds whether or not that plan was carried out.
 */
export class SteadyWorkloads {
  readonly #known = new Map<ManagedSleeper, Steady>();
  #inputs?: PlanInputs;

  /** Forgets those that a change since the last plan can reach. */
  async update(
    snapshot: SleepSnapshot,
    { now, overrides, policy, suspension, use }: SleepContext,
    intents: IntentResolver<ManagedSleeper>,
  ): Promise<void> {
    const { index } = intents;
    const before = this.#inputs;
    const inputs = {
      index,
      context: { now, overrides, policy, suspension, use },
    };
    // While there is doubt, nothing is remembered.
    this.#inputs = snapshot.doubts.length ? undefined : inputs;
    const scopes = before && this.#inputs && changedScopes(before, inputs);
    if (!scopes) {
      this.#known.clear();
      return;
    }

    const old = before.index.inventory.sleepers;
    const changed = snapshot.sleepers.filter((sleeper, position) => {
      if (sleeper !== old[position]) this.#known.delete(old[position]);
      // A slow start moves the wake of what it depends on, as time passes.
      return sleeper !== old[position] || sleeper.sort !== 'workload';
    });
    const forget = (sleepers: ManagedSleeper[]) =>
      sleepers.forEach(sleeper => this.#known.delete(sleeper));
    await mapYielding(
      uniqBy(
        [
          ...scopes,
          // Other clusters decide these too.
          ...Array.from(policy.sharedRefs, entityRef => ({ entityRef })),
          ...changed.flatMap(sleeper =>
            sleeper.finders(index.context).map(({ record }) => ({
              entityRef: record.ref,
              namespace: sleeper.namespace,
            })),
          ),
        ] as typeof scopes,
        ({ entityRef, namespace }) => `${entityRef} ${namespace}`,
      ),
      scope => this.#known.size && forget(sleepersAround(scope, intents)),
    );
    // Use holds what has no entity by all that runs in its namespace.
    for (const name of use ? compact(uniq(map(changed, 'namespace'))) : [])
      forget(
        index
          .sleepersIn(name)
          .filter(sleeper => index.ownershipOf(sleeper).entities.length === 0),
      );
  }

  get(
    sleeper: ManagedSleeper,
    { memory, now }: SleepContext,
  ): Steady | undefined {
    const steady = this.#known.get(sleeper);
    if (!steady) return undefined;
    const note = memory?.[sleeper.id];
    if (now < steady.until && isEqual(note, steady.note))
      return Object.assign(steady, { note });
    this.#known.delete(sleeper);
    return undefined;
  }

  /** @param note - The one that the plan is about to store. */
  remember(
    { sleeper, intent, decision, isOrdered }: Decided,
    { note, changesAt }: Omit<Steady, 'until'>,
    { memory, now }: SleepContext,
  ): void {
    const stored = memory?.[sleeper.id];
    const isSteady =
      this.#inputs &&
      sleeper.sort === 'workload' &&
      !decision.action &&
      !isOrdered &&
      (note?.wokenAt === undefined || note.isReported) &&
      JSON.stringify(note) === JSON.stringify(stored);
    if (!isSteady) return;
    const until = Math.min(
      changesAt,
      intent.verdict.until,
      now + random(...LIFETIME),
    );
    this.#known.set(sleeper, { note: stored, changesAt, until });
  }
}
