import { EntityScope, ScopeIndex } from './ScopeIndex';
import { ELSEWHERE } from './needsFinder';
import { Side } from './PlaceGraph';
import { Ownable } from './types';

export interface Related<S> {
  scopes: EntityScope<S>[];
  /** The other clusters that may hold more of them, and cannot be read. */
  unreadable: string[];
}

/** Where a walk goes on, on another cluster, and whether what is known of that cluster can be trusted. */
interface Crossing<S> {
  scopes: EntityScope<S>[];
  isDoubtful: boolean;
}

function toDependants<S extends Ownable>(
  scope: EntityScope<S>,
  here: ScopeIndex<S>,
  there: ScopeIndex<S>,
): Crossing<S> | undefined {
  const { config, policy } = there.context;
  if (scope.sleepers.length === 0 || !here.serves(scope, config))
    return undefined;
  return {
    scopes: [there.scope(scope.entityRef, ELSEWHERE)],
    isDoubtful: [...policy.dependencies.dependantsOf(scope.entityRef)].some(
      ref => there.inventory.mayLackSleepersOf(policy.record(ref)),
    ),
  };
}

function toDependency<S extends Ownable>(
  { entityRef, namespace }: EntityScope<S>,
  here: ScopeIndex<S>,
  there: ScopeIndex<S>,
  others: ScopeIndex<S>[],
): Crossing<S> | undefined {
  if (namespace !== ELSEWHERE) return undefined;
  const { config, policy } = here.context;
  const servingOn = (index: ScopeIndex<S>) =>
    index.scopesOf(entityRef).filter(scope => index.serves(scope, config));
  const scopes = servingOn(there);
  // A cluster that was never read matters only if the dependency is found on no other.
  const mayHoldIt =
    scopes.length > 0 ||
    (there.serves({ entityRef }, config) &&
      others.every(index => servingOn(index).length === 0));
  return {
    scopes,
    isDoubtful:
      mayHoldIt && there.inventory.mayLackSleepersOf(policy.record(entityRef)),
  };
}

/** The scopes that some scopes need, or are needed by, followed to their ends, also across clusters. */
export function relatedScopes<S extends Ownable>(
  side: Side,
  starts: EntityScope<S>[],
  [home, ...peers]: ScopeIndex<S>[],
): Related<S> {
  const { sharedRefs } = home.context.policy;
  if (sharedRefs.size === 0)
    return { scopes: home.walk(side, starts), unreadable: [] };

  const found = new Set<EntityScope<S>>();
  const unreadable = new Set<string>();
  const addNew = (scopes: EntityScope<S>[]) =>
    scopes.filter(scope => !found.has(scope) && found.add(scope));
  const cross = side === 'dependants' ? toDependants : toDependency;

  function visit(here: ScopeIndex<S>, from: EntityScope<S>[]): void {
    const others = [home, ...peers].filter(index => index !== here);
    const shared = [...from, ...addNew(here.walk(side, from))].filter(
      ({ entityRef }) => sharedRefs.has(entityRef),
    );
    for (const scope of shared) {
      for (const there of others) {
        const crossing = cross(scope, here, there, others);
        if (crossing?.isDoubtful && there !== home)
          unreadable.add(there.context.config.name);
        const next = addNew(crossing?.scopes ?? []);
        if (next.length) visit(there, next);
      }
    }
  }
  visit(home, starts);
  return {
    scopes: [...found].filter(({ namespace }) => namespace !== ELSEWHERE),
    unreadable: [...unreadable],
  };
}
