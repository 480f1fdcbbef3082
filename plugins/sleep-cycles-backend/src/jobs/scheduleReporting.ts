import { NotificationService } from '@backstage/plugin-notifications-node';
import {
  HOUR,
  SleepCyclesConfig,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact } from 'lodash';
import { Cluster } from '../clusters/Cluster';
import { Stores } from '../database/openStores';
import { ClusterEngine, EngineServices } from '../engine/ClusterEngine';
import { strandedClustersOf } from '../engine/strandedClustersOf';
import { portalChannel, webhookChannel } from '../notices/channels';
import { clusterNotices, problemNotices } from '../notices/findNotices';
import { Notice } from '../notices/Notice';
import { Notifier } from '../notices/Notifier';
import { overrideNotices } from '../notices/overrideNotices';
import { hasRecovered, wakeNotices } from '../notices/wakeNotices';
import { sampleSavings } from '../savings/sampleSavings';
import { ClusterView } from '../views/ClusterView';
import { openOverrides } from '../views/openOverrides';
import { failedWakesOf } from '../views/wakeOutcomes';
import { isSurveyDue } from './isSurveyDue';

/** The tasks that are held up, or whose last run failed or was missed. One that someone has suspended is not failing. */
async function failingTasksOf(
  { loops }: ClusterEngine,
  { context }: ClusterView,
  { runs }: Stores,
): Promise<string[]> {
  const failing = await Promise.all(
    Object.values(loops).map(async ({ state, task }) => {
      if (!state.settings.enabled || (await state.suspension()))
        return undefined;
      const [{ problem }, run] = await Promise.all([
        state.status(),
        runs.last(state.key),
      ]);
      // Without a cron, a failure is tried again, and a later pass with nothing to do records no run.
      const hasFailed =
        task.cadence &&
        run &&
        ['failed', 'missed'].includes(run.status) &&
        (task.cadence(context).cron ||
          context.now - (run.finishedAt ?? run.slot) < HOUR);
      return problem || hasFailed ? task.name : undefined;
    }),
  );
  return compact(failing);
}

const lastProblems = new WeakMap<
  Cluster,
  { revision: string; notices: Notice[] }
>();

/** Between surveys, it repeats what the last one found, as a channel may not have taken it all. What may have been fixed is looked at again. */
async function recentProblemNotices(
  view: ClusterView,
  isSurvey: boolean,
): Promise<Notice[]> {
  const { cluster, context } = view;
  const revision = `${context.policy.revision} ${cluster.namespaces.revision}`;
  const last = lastProblems.get(cluster);
  if (last && !isSurvey && (last.revision === revision || !last.notices.length))
    return last.notices;
  const notices = await problemNotices(view);
  lastProblems.set(cluster, { revision, notices });
  return notices;
}

/** Once a minute, counts what is asleep and tells people what they should know. It asks no cluster anything. */
export function scheduleReporting(
  config: SleepCyclesConfig,
  engines: ClusterEngine[],
  services: EngineServices & {
    notifications: NotificationService;
    portalUrl?: string;
  },
): Promise<void> {
  const { scheduler, stores, clock, logger, meters, notifications, portalUrl } =
    services;
  const { webhook } = config.notices;
  const notifiers = compact([
    portalChannel(notifications),
    webhook && webhookChannel(webhook, portalUrl),
  ]).map(channel => new Notifier(channel, stores.documents, services));
  return scheduler.scheduleTask({
    id: 'report',
    frequency: { minutes: 1 },
    timeout: { minutes: 5 },
    async fn() {
      const now = clock.now();
      const overrides = await openOverrides({ stores, engines }, now);
      const views: ClusterView[] = [];
      const notices: Notice[][] = [];
      for (const engine of engines) {
        const view = await ClusterView.of(engine);
        views.push(view);
        const isSurvey = isSurveyDue(view);
        if (isSurvey)
          await sampleSavings(view, stores).catch(({ message }) =>
            logger.warn(
              `The savings of ${engine.cluster.name} were not stored: ${message}`,
            ),
          );
        notices.push(await recentProblemNotices(view, isSurvey));
        const failures = await failedWakesOf(view);
        meters.noteFailures(engine.cluster, {
          wakes: failures.length,
          tasks: await failingTasksOf(engine, view, stores),
        });
        notices.push(
          wakeNotices(failures, view),
          await clusterNotices(engine, view, stores),
        );
      }
      // A renamed cluster takes its sleepers over, also if nobody opens the fleet page.
      await strandedClustersOf(views, config, stores.documents);
      notices.push(await overrideNotices(overrides, views, config, now));
      await Promise.all(
        notifiers.map(notifier =>
          notifier.send(notices.flat(), key =>
            views.some(view => hasRecovered(key, view)),
          ),
        ),
      );
    },
  });
}
