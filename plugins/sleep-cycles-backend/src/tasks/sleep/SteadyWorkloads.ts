import { MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, map, random, uniq, uniqBy } from 'lodash';
import { IntentResolver } from '../../intent/IntentResolver';
import { mapYielding } from '../../mapYielding';
import { ChangedScope, changedScopes, PlanInputs } from './changedScopes';
import { Decided } from './Decider';
import { isSameNote } from './ownSleepers';
import { sleepersAround } from './sleepersAround';
import {
  ManagedSleeper,
  Note,
  SleepContext,
  SleepMemory,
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
  /** As it is stored. */
  note?: Note;
}

// Bounds the harm of a change that is not foreseen here. Each is decided again at its own time, which spreads the work.
const LIFETIME = [10 * MINUTE, 30 * MINUTE] as const;

/**
 * The workloads whose last decision was to change nothing. A plan leaves one out until something
 * that the decision was made from changes. That holds whether or not the last plan was carried out.
 */
export class SteadyWorkloads {
  /** In the order of the sleepers. */
  #entries: Entry[] = [];
  #byId = new Map<string, Entry>();
  #inputs?: PlanInputs;
  #notes?: { memory: SleepMemory; strayIds: string[] };

  async leaveOut(
    { doubts, sleepers, slowSleepers }: SleepSnapshot,
    { memory = {}, now, overrides, policy, suspension, use }: SleepContext,
    intents: IntentResolver<ManagedSleeper>,
  ): Promise<Unsteady> {
    const before = this.#inputs;
    const inputs = {
      index: intents.index,
      context: { now, overrides, policy, suspension, use },
    };
    const old = before?.index.inventory.sleepers ?? [];
    const changed = sleepers.filter((sleeper, at) => sleeper !== old[at]);
    const scopes =
      before &&
      doubts.length === 0 &&
      sleepers.every(
        (sleeper, at) => sleeper === old[at] || sleeper.id === old[at]?.id,
      ) &&
      changedScopes(before, inputs);
    // While there is doubt, nothing is remembered.
    this.#inputs = doubts.length ? undefined : inputs;
    // A slow start moves the wake of what it depends on, as time passes.
    if (scopes)
      await this.#forgetAround(
        scopes,
        [...changed, ...slowSleepers],
        intents,
        Boolean(use),
      );
    else this.#startOver(sleepers);
    if (this.#notes?.memory !== memory) this.#compareNotes(memory);

    let changesAt = Infinity;
    const unsteady = sleepers.filter((_, position) => {
      const entry = this.#entries[position];
      if (entry.until <= now) entry.until = -Infinity;
      else changesAt = Math.min(changesAt, entry.changesAt);
      return entry.until <= now;
    });
    return { sleepers: unsteady, strayIds: this.#notes!.strayIds, changesAt };
  }

  /** @param note - The one that the plan is about to store. */
  remember(
    { sleeper, intent, decision, isOrdered }: Decided,
    { note, changesAt }: Omit<Entry, 'until'>,
    { memory, now }: SleepContext,
  ): void {
    const stored = memory?.[sleeper.id];
    const isSteady =
      sleeper.sort === 'workload' &&
      !decision.action &&
      !isOrdered &&
      (note?.wokenAt === undefined || note.isReported) &&
      isSameNote(note, stored);
    if (!isSteady) return;
    const until = Math.min(
      changesAt,
      intent.verdict.until,
      now + random(...LIFETIME),
    );
    Object.assign(this.#byId.get(sleeper.id)!, {
      until,
      changesAt,
      note: stored,
    });
  }

  #startOver(sleepers: ManagedSleeper[]): void {
    this.#entries = sleepers.map(() => ({
      until: -Infinity,
      changesAt: Infinity,
      note: undefined,
    }));
    this.#byId = new Map(
      sleepers.map(({ id }, position) => [id, this.#entries[position]]),
    );
    this.#notes = undefined;
  }

  #compareNotes(memory: SleepMemory): void {
    for (const [id, entry] of this.#byId) {
      if (!isSameNote(memory[id], entry.note)) entry.until = -Infinity;
      entry.note = memory[id];
    }
    this.#notes = {
      memory,
      strayIds: Object.keys(memory).filter(id => !this.#byId.has(id)),
    };
  }

  async #forgetAround(
    scopes: ChangedScope[],
    changed: ManagedSleeper[],
    intents: IntentResolver<ManagedSleeper>,
    followsUse: boolean,
  ): Promise<void> {
    const { index } = intents;
    const forget = (sleepers: ManagedSleeper[]) =>
      sleepers.forEach(({ id }) => (this.#byId.get(id)!.until = -Infinity));
    forget(changed);
    const ofChanged = await mapYielding(changed, sleeper =>
      sleeper.finders(index.context).map(({ record }) => ({
        entityRef: record.ref,
        namespace: sleeper.namespace,
      })),
    );
    // Other clusters decide these too.
    const shared = Array.from(index.context.policy.sharedRefs, entityRef => ({
      entityRef,
    }));
    await mapYielding(
      uniqBy<ChangedScope>(
        [...scopes, ...shared, ...ofChanged.flat()],
        ({ entityRef, namespace }) => `${entityRef} ${namespace}`,
      ),
      scope => forget(sleepersAround(scope, intents)),
      { keepsPace: true },
    );
    // Use holds what has no entity by all that runs in its namespace.
    for (const name of followsUse
      ? compact(uniq(map(changed, 'namespace')))
      : [])
      forget(
        index
          .sleepersIn(name)
          .filter(sleeper => index.ownershipOf(sleeper).entities.length === 0),
      );
  }
}
