import { groupBy, uniq } from 'lodash';
import { ClusterView } from '../views/ClusterView';
import { WakeOutcome, wakeOutcomeOf } from '../views/wakeOutcomes';
import { FLEET_LINK, Notice, titleOf, toOwners } from './Notice';
import { listSome } from '../listSome';

const NAMED_SLEEPERS = 5;

function listNames(failed: WakeOutcome[]): string {
  return listSome(
    failed.map(({ sleeper }) => sleeper.name).sort(),
    NAMED_SLEEPERS,
  );
}

/** Sleepers that failed for one cause share a sentence. */
function describeFailures(failed: WakeOutcome[]): string {
  const causes = uniq(failed.map(({ failure }) => failure!));
  if (causes.length === 1) return causes[0];
  return Object.entries(groupBy(failed, 'failure'))
    .slice(0, NAMED_SLEEPERS)
    .map(([cause, same]) => `${listNames(same)}: ${cause}`)
    .join('\n');
}

const keyOf = (cluster: string, namespace = '', ref = '') =>
  `wake ${cluster} ${namespace} ${ref}`;

/** Whether all that a notice was about is seen to be well, so that its next failure is news. */
export function hasRecovered(key: string, view: ClusterView): boolean {
  const [namespace, ref] = key.split(' ').slice(-2);
  if (key !== keyOf(view.cluster.name, namespace, ref)) return false;
  const members = view.decider.intents.index
    .sleepersIn(namespace)
    .map(sleeper => wakeOutcomeOf(sleeper, view))
    .filter(({ entityRefs }) =>
      ref ? entityRefs.includes(ref) : entityRefs.length === 0,
    );
  return members.length > 0 && members.every(({ isSound }) => isSound);
}

/** One notice for each entity that has failed to wake in a namespace, and one for what has no entity there. */
export function wakeNotices(
  failures: WakeOutcome[],
  { cluster, context, snapshot }: ClusterView,
): Notice[] {
  const scopes = groupBy(
    failures.flatMap(outcome =>
      (outcome.entityRefs.length ? outcome.entityRefs : ['']).map(ref => ({
        ...outcome,
        ref,
      })),
    ),
    ({ sleeper, ref }) => keyOf(cluster.name, sleeper.namespace, ref),
  );
  return Object.entries(scopes).map(([key, failed]) => {
    const [{ ref, sleeper }] = failed;
    const { namespace = '' } = sleeper;
    const notice = {
      title: `${listNames(failed)} failed to wake${ref && namespace && ` in ${namespace}`} on ${cluster.name}`,
      description: describeFailures(failed),
      severity: 'high' as const,
    };
    return ref
      ? { ...toOwners(context.policy, [ref], key, notice)[0], key }
      : {
          ...notice,
          key,
          title: namespace
            ? titleOf(`namespace ${namespace}`, notice.title)
            : titleOf(`cluster ${cluster.name}`, notice.title),
          recipients:
            (namespace
              ? snapshot.namespace(namespace)
              : context.policy.record(context.config.entityRef ?? '')
            )?.owners ?? [],
          link: FLEET_LINK,
        };
  });
}
