import { once } from 'lodash';
import { IntentResolver } from '../../intent/IntentResolver';
import type { Decided } from './Decider';
import { keptWhileAsked } from './keptWhileAsked';
import type { Lead } from './Leads';
import { isSameNote } from './ownSleepers';
import {
  changeOfInputs,
  holdsUntil,
  PlanInputs,
  planInputsOf,
} from './planInputs';
import { reachedBy } from './reachedBy';
import {
  ManagedSleeper,
  NO_NOTES,
  SleepContext,
  SleepMemory,
  SleepSnapshot,
} from './types';

interface Entry {
  /** Views overlap, so the next reader's time may be a little earlier. */
  from: number;
  until: number;
  lead: Lead;
}

/** The entries, by id, and what they were last brought up to date with. */
interface Shared {
  byId: Map<string, Entry>;
  inputs?: PlanInputs;
  memory: SleepMemory;
}

// Following more changes than this would block for longer than a slice.
const MOST_CHANGES = 1000;

const sharedOn = keptWhileAsked<Shared>(() => ({
  byId: new Map(),
  memory: NO_NOTES,
}));

/**
 * The workloads that were last found not to be starting. A pool that is due asleep asks that of all that may
 * need it, so plans and views share the answers until something that they were made from changes.
 */
export class RestingWorkloads {
  readonly #inputs: PlanInputs;
  readonly #held = new Map<string, Entry>();

  /** @param isShared - False for a later time, whose answers would replace those for now. */
  constructor(
    private readonly snapshot: SleepSnapshot,
    private readonly context: SleepContext,
    private readonly intents: IntentResolver<ManagedSleeper>,
    private readonly leadOf: (sleeper: ManagedSleeper) => Lead,
    private readonly isShared: boolean,
  ) {
    this.#inputs = planInputsOf(intents.index, context);
  }

  get({ id }: ManagedSleeper): Entry | undefined {
    const { now } = this.context;
    const entry = this.#held.get(id) ?? this.#entries()?.get(id);
    return entry && entry.from <= now && now < entry.until ? entry : undefined;
  }

  /** Keeps an answer for this reader, whatever others forget while it yields. */
  hold(sleeper: ManagedSleeper): void {
    const entry = this.get(sleeper);
    if (entry) this.#held.set(sleeper.id, entry);
  }

  add({ sleeper, intent, decision: { changesAt = 0 } }: Decided): void {
    if (sleeper.sort !== 'workload') return;
    const { now } = this.context;
    this.#entries()?.set(sleeper.id, {
      from: now,
      until: holdsUntil(
        intent.verdict,
        changesAt > now ? changesAt : Infinity,
        now,
      ),
      lead: this.leadOf(sleeper),
    });
  }

  readonly #shared = once(() =>
    this.isShared && this.snapshot.doubts.length === 0
      ? sharedOn(this.context.config)
      : undefined,
  );

  /** Another reader may have had its turn since the last call. */
  #entries(): Map<string, Entry> | undefined {
    const shared = this.#shared();
    if (shared && shared.inputs !== this.#inputs) this.#forgetChanged(shared);
    return shared?.byId;
  }

  #forgetChanged(shared: Shared): void {
    const { byId, inputs, memory: oldMemory } = shared;
    const { memory = NO_NOTES } = this.context;
    const change = inputs && changeOfInputs(inputs, this.#inputs);
    if (change && change.ids.length + change.scopes.length <= MOST_CHANGES) {
      for (const id of change.ids) byId.delete(id);
      for (const reached of reachedBy(change, this.snapshot, this.intents))
        for (const { id } of reached) byId.delete(id);
      for (const id of memory.keysChangedFrom(oldMemory))
        if (byId.has(id) && !isSameNote(memory.get(id), oldMemory.get(id)))
          byId.delete(id);
    } else byId.clear();
    Object.assign(shared, { inputs: this.#inputs, memory });
  }
}
