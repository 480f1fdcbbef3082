import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import { Machine } from 'backstage-plugin-sleep-cycles-node';
import { Node } from 'backstage-plugin-sleep-cycles-node/internal';
import { TimeSpent } from '../nodes/timeSpent';
import { NodeAction } from '../nodes/nodeActions';
import { DrainState } from '../nodes/NodeDrain';
import { NodeSnapshot } from '../nodes/observeNodes';
import { Action, PlanContext } from '../types';

/** One node, from its cordon until its replacement is Ready. */
export interface Kill {
  uid: string;
  bootId: string;
  providerID: string;
  machineId: string;
  /** How many nodes of the pool were available before it. */
  availableBefore: number;
  phase: 'draining' | 'deleting' | 'recovering';
  /** When the phase began. */
  since: number;
  wasCordoned?: boolean;
  drain?: DrainState;
  /** Why the machine is deleted, and for how long that has been tried. */
  deletion?: { why: Explanation; timeSpent?: TimeSpent };
  /** When the pods that had not had their turn by the timeout were asked to go. */
  lastCallAt?: number;
  requestId: string;
  /** When a request for the deletion last ended with no clear answer. */
  unansweredAt?: number;
  /** Set once the provider has taken the deletion: its receipt, which may be empty. */
  operation?: string;
}

/** The life of the machine behind a node, which the Node object may outlast. */
export interface MachineLifetime {
  uid: string;
  bootId: string;
  bornAt: number;
  /** A kill time that was set for the machine before. */
  staleKillTime?: string;
  /** After a kill that failed. */
  retryAt?: number;
}

/** Both are keyed by node name. */
export interface KillMemory {
  kills: Record<string, Kill>;
  lives: Record<string, MachineLifetime>;
}

export type KillContext = PlanContext<KillMemory>;

/** What the cloud says of a node's machine. */
export interface MachineView extends Partial<Machine> {
  /** Why our deletion of it has failed. */
  failure?: string;
  /** If set, nothing is known. */
  error?: string;
  /** Why the credential cannot be relied on to delete it. */
  denial?: string;
}

export interface KillSnapshot extends NodeSnapshot {
  machines: Map<string, MachineView>;
  isKnownCloud(node: Node): boolean;
  cloudError?: string;
}

export type KillAction =
  | NodeAction
  | (Action & { kill: Kill; node: Node })
  | (Action & { deadNode: Node });
