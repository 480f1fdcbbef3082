import {
  DAY,
  describeInstant,
  HOUR,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Stores } from '../database/openStores';
import { ClusterEngine } from '../engine/ClusterEngine';
import { brokenAnnotationsOf } from '../views/brokenAnnotationsOf';
import { ClusterView } from '../views/ClusterView';
import { deletionsOf } from '../views/deletionsOf';
import { managedNamespaces } from '../views/describeNamespace';
import { FLEET_LINK, Notice, titleOf, toOwners } from './Notice';

const DELETION_WARNING = DAY;
// Short enough that the next night's timeout is news again.
const TIMEOUT_IS_NEWS_FOR = 2 * HOUR;

/** What owners should hear about broken annotations on one cluster. */
export async function problemNotices(view: ClusterView): Promise<Notice[]> {
  const { config, policy } = view.context;
  if (!policy.isSettled) return [];
  const ofEntities = (await brokenAnnotationsOf(policy.records, view)).flatMap(
    ({ entityRef, annotation, message }) =>
      toOwners(
        policy,
        [entityRef],
        `problem ${annotation} ${message}`,
        {
          title: `${annotation} cannot be followed`,
          description: message,
          severity: 'normal',
        },
        entityRef === config.entityRef ? 'maintenance' : undefined,
      ),
  );
  const ofNamespaces = managedNamespaces(view).flatMap(
    ({ name, owners = [] }) =>
      view.decider.intents.index
        .settingsOf(undefined, name)
        .problems.map(({ annotation, message }): Notice => ({
          key: `problem ${annotation} ${message} ${config.name} ${name}`,
          recipients: owners,
          title: titleOf(
            `namespace ${name} on ${config.name}`,
            `${annotation} cannot be followed`,
          ),
          description: message,
          link: FLEET_LINK,
          severity: 'normal',
        })),
  );
  return [...ofEntities, ...ofNamespaces];
}

/** What owners should hear about drains and deletions on one cluster. */
export async function clusterNotices(
  engine: ClusterEngine,
  view: ClusterView,
  { history }: Stores,
): Promise<Notice[]> {
  const {
    context,
    cluster: { name },
  } = view;
  const { policy, now, config } = context;

  const blockedDrains = (
    await history.failures(name, 'timeout', now - TIMEOUT_IS_NEWS_FOR)
  ).flatMap(({ entityRef, message }) =>
    toOwners(policy, [entityRef], `budget ${name}`, {
      title: `a disruption budget blocks a drain on ${name}`,
      description: message,
      severity: 'normal',
    }),
  );

  const deletions = (
    await Promise.all(
      Object.values(engine.loops).map(loop => deletionsOf(engine, loop)),
    )
  )
    .flat()
    .flatMap(({ deletion, entityRefs }) => {
      const {
        id,
        target,
        dueAt = '',
        dryRun,
        keptUntil,
        suspension,
      } = deletion;
      // A Service goes idle many times a day, and each time its deletion is announced anew.
      const warning =
        deletion.task === 'idleKnative'
          ? Math.min(config.tasks.idleKnative.threshold / 4, 6 * HOUR)
          : DELETION_WARNING;
      // A suspension with no end may be lifted at any moment.
      const from = Math.max(
        Date.parse(dueAt),
        Date.parse(suspension?.until ?? dueAt),
      );
      if (dryRun || !(from - now <= warning)) return [];
      const pause =
        suspension && !suspension.until ? ', once its task is resumed' : '';
      const description = `It can go from ${describeInstant(from, config.tasks.sleep.timezone)}${pause}. An owner can extend or keep it.`;
      return toOwners(policy, entityRefs, `deletion ${id} ${keptUntil}`, {
        title: `${target.kind} ${target.name} on ${name} is due for deletion`,
        description,
        severity: 'normal',
      });
    });

  return [...blockedDrains, ...deletions];
}
