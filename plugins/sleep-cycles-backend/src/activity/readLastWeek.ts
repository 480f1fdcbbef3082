import { DAY, HOUR } from 'backstage-plugin-sleep-cycles-node/internal';
import { DocumentStore } from '../database/DocumentStore';
import { ClusterEngine } from '../engine/ClusterEngine';
import { isScheduled } from '../intent/verdict';
import { mapYielding } from '../mapYielding';
import { ClusterView } from '../views/ClusterView';
import { findUse, steadyProbeRate } from './findUse';
import { latestTimeOf } from './latestTimeOf';
import { requestsByScope } from './requestsByScope';

export interface LastWeek {
  readAt: number;
  /** Why a later reading failed. */
  problem?: string;
  scopes: Record<
    string,
    | {
        /** The end of its last real use, or else when its metrics begin. */
        quietSince: number;
        probesPerMilli: number;
      }
    | undefined
  >;
}

export const LAST_WEEK_INTERVAL = HOUR / 4;

const keyOf = (cluster: string) => `last-week/${cluster}`;

const NOTHING: LastWeek = { readAt: 0, scopes: {} };

async function read(engine: ClusterEngine): Promise<LastWeek> {
  const view = await ClusterView.of(engine);
  const {
    context: { now, policy },
    decider: { intents },
  } = view;
  const start = now - 7 * DAY + HOUR;
  const query = { start, end: now, step: HOUR, window: HOUR };
  const series = await engine.activity!.read(query);
  const latest = latestTimeOf(series, query) ?? now;
  const scopes = [...(await requestsByScope(series, view)).values()];
  const entries = await mapYielding(
    scopes.filter(({ requests }) => requests.has(latest)),
    ({ key, entityRef = '', namespace, requests }) => {
      const entity = policy.record(entityRef);
      const { own } = intents.verdictFor(entity ? [entity] : [], false, {
        namespace,
      });
      const schedule = isScheduled(own) ? own.settings.schedule : undefined;
      const used = findUse(requests, HOUR, schedule);
      const quietSince = used.at(-1) ?? Math.min(...requests.keys());
      return [
        key,
        {
          quietSince,
          probesPerMilli: steadyProbeRate(requests, HOUR, schedule),
        },
      ];
    },
  );
  return { readAt: now, scopes: Object.fromEntries(entries) };
}

/** Stores what a week of activity says of each scope, since probes show only over time. */
export async function readLastWeek(
  engine: ClusterEngine,
  documents: DocumentStore,
): Promise<void> {
  const result = await read(engine).catch(({ message }: Error) => ({
    problem: message,
  }));
  await documents.update<LastWeek>(keyOf(engine.cluster.name), before =>
    'scopes' in result ? result : { ...NOTHING, ...before, ...result },
  );
}

/** A reading of more than a day ago has no scopes, since its probes may have stopped. */
export async function loadLastWeek(
  { cluster, context }: ClusterView,
  documents: DocumentStore,
): Promise<LastWeek> {
  const { body = NOTHING } = await documents.read<LastWeek>(
    keyOf(cluster.name),
  );
  return context.now - body.readAt <= DAY ? body : { ...body, scopes: {} };
}
