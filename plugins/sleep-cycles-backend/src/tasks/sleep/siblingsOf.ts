import { ScopeIndex } from '../../intent/ScopeIndex';
import { SleeperIntent } from '../../intent/types';
import { ManagedSleeper, rankOf } from './types';

/** The sleepers of a sleeper's own entities that wake before it (-1) or after it (1). */
export function siblingsOf(
  sleeper: ManagedSleeper,
  { entityRefs }: SleeperIntent,
  order: -1 | 1,
  index: ScopeIndex<ManagedSleeper>,
): ManagedSleeper[] {
  const { namespace } = sleeper;
  return entityRefs
    .flatMap(ref =>
      namespace
        ? [index.scope(ref, namespace), index.scope(ref)]
        : index.scopesOf(ref),
    )
    .flatMap(({ sleepers }) => sleepers)
    .filter(other => Math.sign(rankOf(other) - rankOf(sleeper)) === order);
}
