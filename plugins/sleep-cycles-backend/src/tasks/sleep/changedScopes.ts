import { Scope } from 'backstage-plugin-sleep-cycles-common';
import { isEqual, union, xor } from 'lodash';
import { ScopeIndex } from '../../intent/ScopeIndex';
import { scopeOfUseKey } from '../../intent/use';
import { ManagedSleeper, SleepContext } from './types';

/** All that the decisions of one plan were made from, but the notes. */
export interface PlanInputs {
  index: ScopeIndex<ManagedSleeper>;
  context: Pick<
    SleepContext,
    'now' | 'overrides' | 'policy' | 'suspension' | 'use'
  >;
}

export type ChangedScope = Omit<Scope, 'cluster'>;

function changedKeys(
  before: Record<string, unknown> = {},
  after: Record<string, unknown> = {},
): string[] {
  if (before === after) return [];
  return union(Object.keys(before), Object.keys(after)).filter(
    key => !isEqual(before[key], after[key]),
  );
}

/** The scopes in which the catalog, the overrides or use have changed. Undefined, if the change may reach any sleeper. */
export function changedScopes(
  before: PlanInputs,
  after: PlanInputs,
): ChangedScope[] | undefined {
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
    Boolean(use?.stretches),
  ];
  if (
    current.now < old.now ||
    !isEqual(wholeOf(old), wholeOf(current)) ||
    overrides.some(({ entityRef, namespace }) => !entityRef && !namespace)
  )
    return undefined;
  const edited = current.policy.changeFrom(old.policy).refs;
  return [
    ...overrides,
    ...[...edited].map(entityRef => ({ entityRef })),
    ...[
      ...changedKeys(old.use?.visits, current.use?.visits),
      ...changedKeys(old.use?.stretches, current.use?.stretches),
    ].map(scopeOfUseKey),
  ];
}
