import { ConditionResult, Target } from 'backstage-plugin-sleep-cycles-common';
import { ClusterWriter } from '../ClusterWriter';
import { Action, PlanContext } from '../types';
import { ConditionalTtl, ReadyCondition } from './ConditionalTtl';
import { TargetResolver } from './TargetResolver';
import { StoredDeletion } from '../cleanup/deletions';

/** What is kept of an assessment until the next. A missing time means never. */
export interface Finding {
  /** The spec and the annotations that it was made for. */
  basis: string;
  ready: ReadyCondition;
  dueAt?: number;
  isCovered?: boolean;
  nextLookAt?: number;
  conditions: ConditionResult[];
  evaluatedAt?: string;
  takes: Target[];
  /** What it would take if that were not kept or excluded. */
  leaves?: string[];
  release?: string;
  entityRefs: string[];
}

/** The time spent trying a step, up to the end of its last attempt. */
export interface StepTime {
  spent: number;
  at: number;
  isBlocked?: boolean;
}

/** A cleanup that has begun. */
export interface Cleanup {
  entityRefs: string[];
  /** Whether its deletions have been counted against the cap. */
  isBooked?: boolean;
  /** Otherwise, how many objects each finalizer would delete that have not been counted. */
  costs?: Record<string, number>;
  /** By finalizer. */
  efforts?: Record<string, StepTime>;
}

/** By UID. */
export interface TtlMemory {
  findings: Record<string, Finding>;
  cleanups: Record<string, Cleanup>;
  deletions: StoredDeletion[];
}

export type TtlContext = PlanContext<TtlMemory>;

export type TtlAction = Action & {
  ttl: ConditionalTtl;
  context: TtlContext;
} & (
    | { step: 'status'; ready: ReadyCondition }
    | { step: 'expire' | 'withdraw' }
    | { step: 'count' | 'abandon'; finalizer: string }
    | ({ step: 'finalize'; finalizer: string } & Attempts)
  );

interface Attempts {
  /** The time spent trying this step so far. */
  spent: number;
  wasBlocked: boolean;
}

export interface Finalization extends Attempts {
  /** As last read or written. */
  ttl: ConditionalTtl;
  resolver: TargetResolver;
  writer: ClusterWriter;
  now: number;
}
