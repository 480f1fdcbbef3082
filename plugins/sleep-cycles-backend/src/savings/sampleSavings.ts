import {
  DAY,
  entryOf,
  environmentOf,
  HOUR,
  MINUTE,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { mapValues, sumBy } from 'lodash';
import { DocumentStore } from '../database/DocumentStore';
import { Stores } from '../database/openStores';
import { KEY, Saving, SavingKey, SUMS, Sums } from '../database/SavingsStore';
import { mapYielding } from '../mapYielding';
import { ManagedSleeper, SleepSnapshot } from '../tasks/sleep/types';
import { ClusterView } from '../views/ClusterView';
import {
  baselineOf,
  Census,
  goneNodes,
  NodeGroup,
  withCensus,
} from './goneNodes';
import { holdersOf } from './holdersOf';
import { Asleep, asleepIn, takeCensus } from './observeSavings';
import { addUp } from './sumSavings';

// Nobody saw what ran during a longer gap between samples, so only this much of it is counted, beside the pause.
const MAX_GAP = 5 * MINUTE;
const NOTHING = addUp([]);

/** The least time between samples. Each rewrites a row for every sleeper, so it is a minute for each 1,000, up to ten. */
export function samplePauseOf({ sleepers }: SleepSnapshot): number {
  const minutes = Math.min(Math.floor(sleepers.length / 1000), 10);
  // The job runs once a minute, and the pause ends between two runs.
  return minutes > 1 ? (minutes - 0.5) * MINUTE : 0;
}

export const censusKeyOf = (cluster: string) => `census/${cluster}`;

const entityRefOf = (sleeper: ManagedSleeper, { context }: ClusterView) =>
  sleeper.ownership(context).entities[0]?.ref ?? '';

function keyOf({ sleeper, isDryRun }: Asleep, view: ClusterView): SavingKey {
  const {
    context: { config, now, policy },
    snapshot,
  } = view;
  const [namespace, entityRef] = [
    sleeper.namespace ?? '',
    entityRefOf(sleeper, view),
  ];
  const found = snapshot.namespace(namespace);
  const { owner, system } = holdersOf(entityRef, policy);
  return {
    ...{ namespace, entityRef, system, isDryRun },
    day: Math.floor(now / DAY),
    cluster: config.name,
    environment: environmentOf(found, config)?.name ?? '',
    // An annotation can name a longer one than the column holds.
    owner: entityRef ? owner : (found?.owners?.[0]?.slice(0, 255) ?? ''),
    currency: '',
  };
}

const isResource = (sleeper: ManagedSleeper) =>
  sleeper.sort !== 'workload' || sleeper.isCustom;

/** What a stopped cloud or custom sleeper saves in an hour. An entity's cost is shared evenly among those that it has there. */
function resourceSaving(
  { sleeper, isDryRun }: Asleep,
  view: ClusterView,
): Partial<Sums> | undefined {
  if (!isResource(sleeper) || (!isDryRun && sleeper.state !== 'asleep'))
    return undefined;
  const { config, policy } = view.context;
  const { index } = view.decider.intents;
  const ref = entityRefOf(sleeper, view);
  const { namespace, machines } = sleeper;
  const { hourlyCost } = index.settingsOf(policy.record(ref), namespace);
  if (hourlyCost !== undefined && config.machinePrices) {
    const sharers = [
      ...index.scope(ref).sleepers,
      ...(namespace
        ? index.scope(ref, namespace).sleepers
        : (index
            .scopesOf(ref)
            .find(scope => scope.namespace && scope.sleepers.some(isResource))
            ?.sleepers ?? [])),
    ].filter(isResource);
    return { resourceHours: 1, stoppedAmount: hourlyCost / sharers.length };
  }
  // A custom kind may only run pods, whose nodes are counted already.
  if (sleeper.isCustom && hourlyCost === undefined) return undefined;
  const price = config.machinePrices?.byType.get(machines?.type ?? '');
  return price === undefined
    ? { resourceHours: 1, unpricedHours: 1 }
    : { resourceHours: 1, stoppedAmount: price * machines!.count };
}

async function followNodes(
  census: Census | undefined,
  key: string,
  documents: DocumentStore,
): Promise<NodeGroup[]> {
  if (!census) return [];
  const stored = await documents.read<Census[]>(key);
  const kept = withCensus(stored.body ?? [], census);
  await documents.replace(key, stored, kept);
  return goneNodes(baselineOf(kept)!, census);
}

/** What the sleepers save in so many hours. The nodes that went are shared by the CPU that each has freed. */
async function savingsOf(
  asleep: Asleep[],
  gone: NodeGroup[],
  hours: number,
  view: ClusterView,
): Promise<Saving[]> {
  const { prices, machinePrices } = view.context.config;
  const priceOf = ({ type }: NodeGroup) => machinePrices?.byType.get(type);
  const nodes = {
    nodeHours: sumBy(gone, 'count'),
    unpricedHours: sumBy(gone, group =>
      priceOf(group) === undefined ? group.count : 0,
    ),
    stoppedAmount: sumBy(gone, group => group.count * (priceOf(group) ?? 0)),
  };
  const freed = await mapYielding(asleep, one => ({
    one,
    saved: one.sleeper.savedBy(one.action),
  }));
  const real = freed
    .filter(({ one }) => !one.isDryRun)
    .map(({ saved }) => saved);
  const weight = sumBy(real, 'cpu') > 0 ? 'cpu' : 'pods';
  const allWeight = sumBy(real, weight);

  const rows = new Map<string, Saving>();
  const add = (key: SavingKey, currency = '', sums: Partial<Sums> = {}) => {
    if (!Object.values(sums).some(Boolean)) return;
    const row = entryOf(
      rows,
      KEY.map(name => key[name]).join(' ') + currency,
      () => ({ ...key, ...NOTHING, currency }),
    );
    for (const name of SUMS) row[name] += (sums[name] ?? 0) * hours;
  };
  await mapYielding(freed, ({ one, saved }) => {
    const key = keyOf(one, view);
    add(key, prices?.currency, {
      cpuHours: saved.cpu,
      memoryGibHours: saved.memoryGib,
      amount:
        saved.cpu * (prices?.cpuHour ?? 0) +
        saved.memoryGib * (prices?.memoryGibHour ?? 0),
    });
    add(key, machinePrices?.currency, resourceSaving(one, view));
    if (!one.isDryRun && nodes.nodeHours)
      add(
        key,
        machinePrices?.currency,
        mapValues(nodes, all => (all * saved[weight]) / allWeight),
      );
  });
  return [...rows.values()];
}

/** Credits the time since the last sample with what is asleep now, at today's owners and prices. */
export async function sampleSavings(
  view: ClusterView,
  { documents, savings }: Stores,
): Promise<void> {
  const {
    cluster,
    context: { now },
  } = view;
  const key = `savings/${cluster.name}`;
  const last = await documents.read<number>(key);
  // The replica that advances the stored time counts the interval, so no replica counts it twice.
  if (!(await documents.replace(key, last, now)) || cluster.outage) return;
  const longest = MAX_GAP + samplePauseOf(view.snapshot);
  const hours = Math.min(now - (last.body ?? now), longest) / HOUR;

  const asleep = await asleepIn(view);
  const gone = await followNodes(
    await takeCensus(view, asleep),
    censusKeyOf(cluster.name),
    documents,
  );
  if (hours > 0) await savings.add(await savingsOf(asleep, gone, hours, view));
}
