import {
  AuditorService,
  LoggerService,
  SchedulerService,
} from '@backstage/backend-plugin-api';
import {
  ActivitySource,
  MachineProvider,
  SleeperProvider,
} from 'backstage-plugin-sleep-cycles-node';
import {
  ClusterClient,
  ClusterConfig,
  Connection,
  MINUTE,
  SECOND,
  TaskName,
  waitUpTo,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { keyBy } from 'lodash';
import { Clock } from '../clock';
import { Cloud } from '../cloud/Cloud';
import { AccessReview } from '../clusters/AccessReview';
import { Cluster } from '../clusters/Cluster';
import { ClusterLocator } from '../clusters/ClusterLocator';
import { SleeperCache } from '../clusters/SleeperCache';
import { Stores } from '../database/openStores';
import { GateWriter } from '../gate/GateWriter';
import { Gate } from '../gate/Gate';
import { Meters } from '../metrics/Meters';
import { PolicySource } from '../policy/PolicySource';
import { TIMED_TASKS } from '../tasks';
import { sleepTask } from '../tasks/sleep/sleepTask';
import { Task } from '../tasks/types';
import { Peers } from './Peers';
import { ProviderRegistry } from './ProviderRegistry';
import { TICK } from './Reconciler';
import { SleepLoop } from './SleepLoop';
import { TaskLoop } from './TaskLoop';
import { TickClaim } from './TickClaim';
import { TimedLoop } from './TimedLoop';
import { UseState } from './UseState';

export interface EngineServices {
  locator: ClusterLocator;
  policies: PolicySource;
  peers: Peers;
  activitySources: ProviderRegistry<ActivitySource>;
  machineProviders: ProviderRegistry<MachineProvider>;
  sleeperProviders: ProviderRegistry<SleeperProvider | SleeperProvider[]>;
  stores: Stores;
  scheduler: SchedulerService;
  auditor: AuditorService;
  logger: LoggerService;
  meters: Meters;
  clock: Clock;
}

const TICK_TIMEOUT = MINUTE;
// A write that is cut off may still land, and history could not say so.
const WRITES_AT_STOP = 3 * SECOND;

/** Everything that runs for one cluster. Clusters share nothing that could make one wait for another. */
export class ClusterEngine {
  readonly cluster: Cluster;
  readonly loops: Record<TaskName, TaskLoop> & { sleep: SleepLoop };
  readonly useState: UseState;
  readonly activity?: ActivitySource;
  readonly #timedLoops: TimedLoop[];
  readonly #claim: TickClaim;
  readonly #logger: LoggerService;

  constructor(
    config: ClusterConfig,
    private readonly services: EngineServices,
  ) {
    const client = new ClusterClient(
      new Connection(() => services.locator.locate(config)),
    );
    const logger = services.logger.child({ cluster: config.name });
    const context = { logger, signal: client.closed };
    const providers = new Map(
      [...services.sleeperProviders.createFor(config, context)].flatMap(
        ([id, made]) =>
          [made]
            .flat()
            .map(
              provider =>
                [
                  new SleeperCache(id, provider, services.clock),
                  provider,
                ] as const,
            ),
      ),
    );
    const cloud = new Cloud([
      ...services.machineProviders.createFor(config, context).values(),
    ]);
    const cluster = new Cluster(
      config,
      client,
      cloud,
      [...providers.keys()],
      logger,
    );
    [this.activity] = services.activitySources
      .createFor(config, context)
      .values();
    this.useState = new UseState(config, services.stores.documents);
    if (this.useState.hasActivity && !this.activity)
      throw new Error(
        `No backend module adds the source that activity.${Object.keys(config.activity)} of the cluster ${config.name} names`,
      );
    const writer = new GateWriter(
      cluster,
      client,
      cloud,
      providers,
      services.stores.documents,
      services.clock,
    );
    const optionsFor = (task: Task) => ({
      ...services,
      logger,
      task,
      cluster,
      useState: this.useState,
      gate: new Gate({ ...services, logger, config, task, writer }),
      accessReview: new AccessReview(client, config, task.name),
    });

    this.cluster = cluster;
    this.#claim = new TickClaim(config.name, services.stores.documents);
    this.#logger = logger;
    this.#timedLoops = TIMED_TASKS.map(task => new TimedLoop(optionsFor(task)));
    const sleepLoop = new SleepLoop(optionsFor(sleepTask), () =>
      this.#forTimedLoops(loop => loop.uncordonBeforeWake()),
    );
    const timed = keyBy(this.#timedLoops, loop => loop.task.name);
    this.loops = { sleep: sleepLoop, ...timed } as ClusterEngine['loops'];
    services.peers.add(cluster, sleepLoop.state, this.useState);
  }

  get warnings(): string[] {
    const { auth, providers } = this.cluster.config;
    const { machineProviders, sleeperProviders } = this.services;
    const unknown = Object.keys(providers)
      .filter(id => !machineProviders.has(id) && !sleeperProviders.has(id))
      .map(
        id =>
          `No backend module adds the provider "${id}", so providers.${id} has no effect. Install its module.`,
      );
    if (auth.type !== 'registered' || auth.metadata) return unknown;
    return [
      "It has no write credential of its own. The Kubernetes plugin's proxy lends the registered one to any signed-in user, unless the permission policy denies kubernetes.proxy. Set auth.",
      ...unknown,
    ];
  }

  /** Begins to read the cluster. Nothing is changed there until `start`. */
  connect(): void {
    this.warnings.forEach(warning =>
      this.#logger.warn(`Cluster ${this.cluster.name}: ${warning}`),
    );
    this.cluster.start();
    this.services.meters.follow(this.cluster);
  }

  async start(): Promise<void> {
    Object.values(this.loops).forEach(loop => loop.start());
    await this.services.scheduler.scheduleTask({
      id: `tick:${this.cluster.name}`,
      // A global job that a killed replica held would be freed only after a minute or two.
      scope: 'local',
      frequency: { milliseconds: TICK },
      timeout: { milliseconds: TICK_TIMEOUT },
      // The scheduler aborts its signal when a tick returns, and passes outlast ticks.
      fn: () => this.#tick(),
    });
  }

  async stop(): Promise<void> {
    const loops = Object.values(this.loops);
    const stopped = Promise.allSettled(loops.map(loop => loop.stop()));
    await waitUpTo(
      WRITES_AT_STOP,
      Promise.all(loops.map(({ gate }) => gate.idle())),
    );
    this.cluster.stop();
    await stopped;
  }

  async #tick(): Promise<void> {
    if (!(await this.#claim.take(!this.cluster.outage))) {
      await this.#forTimedLoops(loop => loop.retryUncordon());
      return;
    }
    await waitUpTo(TICK, this.loops.sleep.request({ type: 'tick' }));
    await this.#forTimedLoops(loop => loop.request({ type: 'tick' }));
  }

  /** A step that is slow goes on in the background, and holds up neither a wake nor the next tick. */
  async #forTimedLoops(
    step: (loop: TimedLoop) => Promise<void>,
  ): Promise<void> {
    await waitUpTo(TICK, Promise.all(this.#timedLoops.map(step)));
  }
}
