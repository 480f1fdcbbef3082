// A Backstage backend with the plugin alone or the catalog alone, in a process of its own. Its parent sets its clock and reads its load.
import {
  constants,
  monitorEventLoopDelay,
  NodeGCPerformanceDetail,
  PerformanceObserver,
} from 'node:perf_hooks';
import { createBackend } from '@backstage/backend-defaults';
import {
  createServiceFactory,
  createServiceRef,
} from '@backstage/backend-plugin-api';
import { Entity } from '@backstage/catalog-model';

const SAMPLE_MILLIS = 10;
const loop = monitorEventLoopDelay({ resolution: SAMPLE_MILLIS });
let clockOffset = Number(process.env.CLOCK_OFFSET);
let cpuBefore = process.cpuUsage();
let gcs = { gcMax: 0, majorGcs: 0 };
new PerformanceObserver(pauses => {
  for (const pause of pauses.getEntries()) {
    const { kind } = (pause as { detail?: unknown })
      .detail as NodeGCPerformanceDetail;
    gcs.gcMax = Math.max(gcs.gcMax, pause.duration);
    if (kind !== constants.NODE_PERFORMANCE_GC_MINOR) gcs.majorGcs++;
  }
}).observe({ type: 'gc' });

let [threadCpu, blockCpuMax] = [0, 0];
let sampler: NodeJS.Timeout | undefined;
/** A block that took little of the main thread's CPU time was spent waiting, for a core or for the disk. */
function sampleThreadCpu() {
  const { user, system } = process.threadCpuUsage();
  const millis = (user + system) / 1000;
  blockCpuMax = Math.max(blockCpuMax, millis - threadCpu);
  threadCpu = millis;
}

// It takes seconds to load.
const catalog: typeof import('./realCatalog') | undefined = process.env
  .WITH_CATALOG
  ? require('./realCatalog')
  : undefined;

const commands = {
  setClockOffset(offset: number) {
    clockOffset = offset;
  },
  putEntities: (entities: Entity[]) => catalog!.putEntities(entities),
  heapBytes() {
    gc!();
    return process.memoryUsage().heapUsed;
  },
  /** In milliseconds, since the last call. Watching the event loop takes about half a percent of a core. */
  load(watchesLoop = true) {
    const [delayP99, delayMax] = [loop.percentile(99), loop.max].map(nanos =>
      Math.max(0, nanos / 1e6 - SAMPLE_MILLIS),
    );
    const { user, system } = process.cpuUsage(cpuBefore);
    cpuBefore = process.cpuUsage();
    const cpu = (user + system) / 1000;
    const load = { delayP99, delayMax, blockCpuMax, ...gcs, cpu };
    sampleThreadCpu();
    [gcs, blockCpuMax] = [{ gcMax: 0, majorGcs: 0 }, 0];
    loop.reset();
    loop.disable();
    clearInterval(sampler);
    if (watchesLoop) {
      loop.enable();
      sampler = setInterval(sampleThreadCpu, SAMPLE_MILLIS);
    }
    return load;
  },
  /** A profile is written only by a process that ends by itself. */
  exit() {
    process.exit();
  },
};
export type Commands = typeof commands;
export type Load = ReturnType<Commands['load']>;

process.on('message', async ([name, argument]: [keyof Commands, never]) =>
  process.send!({ answers: name, result: await commands[name](argument) }),
);
process.on('disconnect', commands.exit);

const backend = createBackend();
if (!process.env.WITHOUT_PLUGIN)
  backend.add(import('backstage-plugin-sleep-cycles-backend'));
if (catalog) backend.add(catalog.default);
if (process.env.WITH_AWS)
  backend.add(import('backstage-plugin-sleep-cycles-backend-module-aws'));
backend.add(
  createServiceFactory({
    service: createServiceRef<{ now(): number }>({ id: 'sleep-cycles.clock' }),
    deps: {},
    factory: () => ({ now: () => Date.now() + clockOffset }),
  }),
);
backend.start().then(
  () => process.send!({ answers: 'start' }),
  error => {
    console.error(error);
    process.exit(1);
  },
);
