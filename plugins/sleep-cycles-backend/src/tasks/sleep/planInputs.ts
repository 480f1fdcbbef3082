import { Scope } from 'backstage-plugin-sleep-cycles-common';
import { MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { isEqual, random, union, xor } from 'lodash';
import { ScopeIndex } from '../../intent/ScopeIndex';
import { scopeOfUseKey } from '../../intent/use';
import { Verdict } from '../../intent/verdict';
import { ManagedSleeper, SleepContext } from './types';

/** All that the decisions of one plan were made from, but the notes and the time. */
export interface PlanInputs {
  index: ScopeIndex<ManagedSleeper>;
  context: Pick<SleepContext, 'overrides' | 'policy' | 'suspension' | 'use'>;
}

export function planInputsOf(
  index: PlanInputs['index'],
  { overrides, policy, suspension, use }: SleepContext,
): PlanInputs {
  return { index, context: { overrides, policy, suspension, use } };
}

export type ChangedScope = Omit<Scope, 'cluster'>;

export interface Change {
  /** Where the catalog, the overrides or use have changed. */
  scopes: ChangedScope[];
  /** Of the sleepers that have been added, changed or removed, or may have other owners. */
  ids: string[];
  before: PlanInputs;
}

// Bounds the harm of a change that is not foreseen here. A share of the sleepers is decided again in
// each whole minute, which spreads the work and leaves the passes in between to what has changed.
const LIFETIME_MINUTES = [10, 30] as const;

/** How long a decision holds if nothing but time moves. */
export function holdsUntil(
  { until }: Verdict,
  changesAt: number,
  now: number,
): number {
  const minutes = Math.floor(now / MINUTE) + random(...LIFETIME_MINUTES);
  return Math.min(changesAt, until, minutes * MINUTE);
}

function changedKeys(
  before: Record<string, unknown> = {},
  after: Record<string, unknown> = {},
): string[] {
  if (before === after) return [];
  return union(Object.keys(before), Object.keys(after)).filter(
    key => !isEqual(before[key], after[key]),
  );
}

/** Undefined, if the change may reach any sleeper. */
export function changeOfInputs(
  before: PlanInputs,
  after: PlanInputs,
): Change | undefined {
  const [old, current] = [before.context, after.context];
  const cluster = after.index.context.config.name;
  // The store hands out the same object for as long as an override stays as it is.
  const overrides = xor(old.overrides, current.overrides).filter(
    override => (override.cluster ?? cluster) === cluster,
  );
  const wholeOf = ({ policy, suspension, use }: typeof old) => [
    suspension,
    policy.isSettled,
    policy.settlesAt,
    use?.doubt,
    use?.gap,
    Boolean(use?.stretches),
  ];
  if (
    !isEqual(wholeOf(old), wholeOf(current)) ||
    overrides.some(({ entityRef, namespace }) => !entityRef && !namespace)
  )
    return undefined;
  const edited = current.policy.changeFrom(old.policy).refs;
  const { ids, places } = after.index.changeFrom(before.index);
  const scopes = [
    ...overrides,
    ...[...edited].map(entityRef => ({ entityRef })),
    ...[
      ...changedKeys(old.use?.visits, current.use?.visits),
      ...changedKeys(old.use?.stretches, current.use?.stretches),
    ].map(scopeOfUseKey),
    ...places,
  ];
  return { scopes, ids, before };
}
