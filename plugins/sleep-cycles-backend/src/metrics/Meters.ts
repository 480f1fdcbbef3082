import { MetricsService } from '@backstage/backend-plugin-api/alpha';
import { HistoryEntry } from 'backstage-plugin-sleep-cycles-common';
import {
  isAsleep,
  MINUTE,
  readMarks,
  SECOND,
  TaskName,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Clock } from '../clock';
import { Cluster } from '../clusters/Cluster';
import { TaskKey } from '../database/RunStore';

// Longer than a wake waits for its dependencies by default.
const OVERDUE_AFTER = 10 * MINUTE;

// The job that finds failures moves between replicas, and the one that ran it last speaks for all.
const FAILURES_HOLD_FOR = 3 * MINUTE;

interface Failures {
  wakes: number;
  tasks: string[];
}

/** This replica's metrics. Reading them costs no request to a cluster or the database. */
export class Meters {
  readonly #clusters: Cluster[] = [];
  readonly #failures = new Map<Cluster, Failures & { at: number }>();
  readonly #actions;
  readonly #passDuration;
  readonly #lastSuccess;

  constructor(
    private readonly metrics: MetricsService,
    private readonly clock: Clock,
  ) {
    this.#actions = metrics.createCounter('sleep_cycles.actions', {
      description: 'Actions that were done, failed, or left to a dry run',
    });
    this.#passDuration = metrics.createHistogram('sleep_cycles.pass.duration', {
      description: 'How long a pass took to plan and act',
      unit: 's',
      advice: {
        explicitBucketBoundaries: [0.01, 0.05, 0.25, 1, 5, 15, 60, 300],
      },
    });
    this.#lastSuccess = metrics.createGauge('sleep_cycles.pass.last_success', {
      description:
        'When a pass last ended with nothing holding it up, in epoch seconds',
      unit: 's',
    });
    this.#observe(
      'sleep_cycles.cache.age',
      'How long the quietest watch of a cluster has been silent',
      cluster => cluster.silence / SECOND,
      's',
    );
    this.#observe(
      'sleep_cycles.sleepers',
      'Objects that this instance has asleep',
      cluster => sleepersOf(cluster).length,
    );
    this.#observe(
      'sleep_cycles.overdue_wakes',
      'Sleepers over ten minutes past their wake time',
      cluster =>
        sleepersOf(cluster).filter(
          ({ wakeBy = Infinity }) => wakeBy + OVERDUE_AFTER < clock.now(),
        ).length,
    );
    this.#observe(
      'sleep_cycles.failed_wakes',
      'Workloads and resources whose wake has failed',
      cluster => this.#failuresOf(cluster).wakes,
    );
    this.#observeTasks(
      'sleep_cycles.task.failing',
      'Whether a task is held up, or its last run failed or was missed',
      (cluster, task) => this.#failuresOf(cluster).tasks.includes(task),
    );
    this.#observeTasks(
      'sleep_cycles.task.enabled',
      'Whether the configuration turns a task on',
      ({ config }, task) => config.tasks[task].enabled,
    );
  }

  noteFailures(cluster: Cluster, failures: Failures): void {
    this.#failures.set(cluster, { ...failures, at: this.clock.now() });
  }

  follow(cluster: Cluster): void {
    this.#clusters.push(cluster);
  }

  countAction(
    key: TaskKey,
    action: string,
    outcome: HistoryEntry['outcome'],
  ): void {
    this.#actions.add(1, { ...key, action, outcome });
  }

  timePass(key: TaskKey, millis: number): void {
    this.#passDuration.record(millis / SECOND, { ...key });
  }

  noteSuccess(key: TaskKey): void {
    this.#lastSuccess.record(this.clock.now() / SECOND, { ...key });
  }

  #failuresOf(cluster: Cluster): Failures {
    const noted = this.#failures.get(cluster);
    return noted && this.clock.now() - noted.at < FAILURES_HOLD_FOR
      ? noted
      : { wakes: 0, tasks: [] };
  }

  #observe(
    name: string,
    description: string,
    read: (cluster: Cluster) => number,
    unit?: string,
  ): void {
    this.metrics
      .createObservableGauge(name, { description, unit })
      .addCallback(result => {
        for (const cluster of this.#clusters)
          result.observe(read(cluster), { cluster: cluster.name });
      });
  }

  #observeTasks(
    name: string,
    description: string,
    holds: (cluster: Cluster, task: TaskName) => boolean,
  ): void {
    this.metrics
      .createObservableGauge(name, { description })
      .addCallback(result => {
        for (const cluster of this.#clusters)
          for (const task of Object.keys(cluster.config.tasks) as TaskName[])
            result.observe(Number(holds(cluster, task)), {
              cluster: cluster.name,
              task,
            });
      });
  }
}

function sleepersOf({ workloads, scalers, providedSleepers, config }: Cluster) {
  return [
    ...[scalers, ...Object.values(workloads)]
      .flatMap(cache => cache.values())
      .filter(workload => isAsleep(workload))
      .map(workload => readMarks(workload)!),
    ...providedSleepers
      .flatMap(cache => cache.values())
      .filter(({ sleeper }) => ['asleep', 'sleeping'].includes(sleeper.state))
      .flatMap(({ sleeper }) => sleeper.marks ?? []),
  ].filter(({ instance }) => instance === config.instance);
}
