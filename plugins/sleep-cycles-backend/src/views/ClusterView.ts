import { Suspension } from 'backstage-plugin-sleep-cycles-common';
import { Cluster } from '../clusters/Cluster';
import { ClusterEngine } from '../engine/ClusterEngine';
import { ScopeLayout } from '../intent/ScopeLayout';
import { mapYielding } from '../mapYielding';
import { Decided, Decider } from '../tasks/sleep/Decider';
import {
  ClusterSnapshot,
  observeSleepers,
} from '../tasks/sleep/observeSleepers';
import { SleepContext, SleepMemory } from '../tasks/sleep/types';

/** One cluster at one instant, as the sleep task sees it, from the caches alone. */
export class ClusterView {
  readonly decider: Decider;

  static async of({ cluster, loops }: ClusterEngine): Promise<ClusterView> {
    const [{ context }, booked] = await Promise.all([
      loops.sleep.planner.load<SleepMemory>(),
      loops.sleep.state.bookedSuspension(),
    ]);
    const snapshot = observeSleepers(cluster, context.memory);
    await ScopeLayout.prepare(snapshot, context);
    return new ClusterView(
      cluster,
      context,
      snapshot,
      context.suspension ?? booked,
    );
  }

  private constructor(
    readonly cluster: Cluster,
    readonly context: SleepContext,
    readonly snapshot: ClusterSnapshot,
    /** Of the sleep task, in force or booked. */
    readonly suspension?: Suspension,
  ) {
    this.decider = new Decider(snapshot, context, 'present');
  }

  /** Goes through every sleeper, with what is decided for it. */
  async map<T>(step: (decided: Decided) => T): Promise<T[]> {
    await this.decider.prepare();
    return mapYielding(this.snapshot.sleepers, sleeper =>
      step(this.decider.decide(sleeper)),
    );
  }
}
