import { Scope } from 'backstage-plugin-sleep-cycles-common';
import { IntentResolver } from '../../intent/IntentResolver';
import { ManagedSleeper } from './types';

/** The sleepers whose verdicts a change in a scope can reach: its own, its parts', and those that they depend on. */
export function sleepersAround(
  { entityRef, namespace }: Omit<Scope, 'cluster'>,
  intents: IntentResolver<ManagedSleeper>,
): ManagedSleeper[] {
  const { index } = intents;
  const { config, policy } = index.context;
  const inNamespace = entityRef ? [] : index.sleepersIn(namespace!);
  const refs = entityRef
    ? policy.withHeirs([entityRef])
    : inNamespace.flatMap(sleeper =>
        sleeper.finders(index.context).map(({ record }) => record.ref),
      );
  const where = namespace ? { namespace } : undefined;
  const scopes = [
    ...index.scopesAt(refs, where),
    ...refs.map(ref => index.scope(ref)),
    ...intents.related('dependencies', refs, where).scopes,
  ].filter(({ cluster }) => cluster === config.name);
  return [...inNamespace, ...scopes.flatMap(({ sleepers }) => sleepers)];
}
