import { map } from 'lodash';
import { IntentResolver } from '../../intent/IntentResolver';
import { keyOf } from '../../intent/Places';
import { Change, ChangedScope } from './planInputs';
import { sleepersAround } from './sleepersAround';
import { ManagedSleeper, SleepSnapshot } from './types';

/** The other sleepers whose decisions a change can reach. They come in small lists, so that a caller can yield between two. */
export function* reachedBy(
  { scopes, ids, before }: Change,
  { slowSleepers }: SleepSnapshot,
  intents: IntentResolver<ManagedSleeper>,
): Generator<ManagedSleeper[]> {
  const { index } = intents;
  const reached = new Map<string, ChangedScope>();
  const reach = (scope: ChangedScope) =>
    reached.set(keyOf(scope.entityRef ?? '', scope.namespace), scope);
  scopes.forEach(reach);
  // Other clusters decide these too.
  index.context.policy.sharedRefs.forEach(entityRef => reach({ entityRef }));
  // A slow start moves the wake of what it depends on, as time passes.
  const moving = new Set([...ids, ...map(slowSleepers, 'id')]);
  const namespaces = new Set<string>();
  for (const either of new Set([before.index, index]))
    for (const id of moving) {
      const sleeper = either.sleeperWith(id);
      if (!sleeper) continue;
      const { namespace } = sleeper;
      if (namespace) namespaces.add(namespace);
      for (const { record } of sleeper.finders(either.context))
        reach({ entityRef: record.ref, namespace });
      yield [];
    }
  for (const scope of reached.values()) yield sleepersAround(scope, intents);
  // Use holds what has no entity by all that runs in its namespace.
  for (const name of before.context.use ? namespaces : [])
    yield index
      .sleepersIn(name)
      .filter(sleeper => index.ownershipOf(sleeper).entities.length === 0);
}
