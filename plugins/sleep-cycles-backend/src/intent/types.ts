import {
  Explanation,
  Override,
  Suspension,
} from 'backstage-plugin-sleep-cycles-common';
import { Sleeper } from 'backstage-plugin-sleep-cycles-node';
import {
  ClusterConfig,
  EntityRecord,
  FinderIndex,
  Namespace,
  Policy,
  WorkloadFinder,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Use } from './use';
import { Verdict } from './verdict';

/** All that decides who owns what on a cluster, beside its contents. */
export interface CatalogContext {
  config: ClusterConfig;
  policy: Policy;
}

/** All that the intent for a cluster depends on, beside its contents. */
export interface IntentContext extends CatalogContext {
  now: number;
  /** All that have not ended, also those that have not begun. */
  overrides: Override[];
  peers?: Peer[];
  /** Absent where neither visits nor an activity source are on. */
  use?: Use;
}

/** What is known of a cluster's contents. */
export interface Inventory<S extends Ownable = Ownable> {
  sleepers: S[];
  namespace(name: string): Namespace | undefined;
  /** Whether some of an entity's sleepers may be missing or out of date. */
  mayLackSleepersOf(entity: EntityRecord | undefined): boolean;
}

/** Another cluster that shares a dependency with this one, as its own sleep task sees it. */
export interface Peer {
  config: ClusterConfig;
  inventory: Inventory;
  memory?: unknown;
  suspension?: Suspension;
  use?: Use;
  /** Changes whenever any of that does. */
  revision: string;
}

/** The entities that own an object, and whether configuration lets it sleep. */
export interface Ownership {
  entities: EntityRecord[];
  isOptedInByLabel: boolean;
  outOfScope?: Explanation;
}

/** What the intent needs to know of a sleeper. */
export interface Ownable {
  id: string;
  namespace?: string;
  /** Whether it is running and has no sleep marks. */
  isUp: boolean;
  /** Like `isUp`, but also where someone has brought it up and our marks are still on it. */
  isRunning: boolean;
  /** Set while we have it asleep. */
  marks?: Sleeper['marks'];
  /** All the entities that match it, whether or not they own it. */
  finders(context: CatalogContext): WorkloadFinder[];
  /** Whether any of a few entities matches it. */
  isFoundBy(entities: FinderIndex, config: ClusterConfig): boolean;
  ownership(context: CatalogContext): Ownership;
}

/** Who owns a sleeper, and what they ask for. */
export interface SleeperIntent extends Omit<Ownership, 'entities'> {
  entityRefs: string[];
  verdict: Verdict;
}
