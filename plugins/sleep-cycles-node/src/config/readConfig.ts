import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { Config } from '@backstage/config';
import { InputError } from '@backstage/errors';
import {
  AnnotationContext,
  Prices,
} from 'backstage-plugin-sleep-cycles-common';
import {
  assignWith,
  compact,
  isEmpty,
  isPlainObject,
  mapValues,
  mergeWith,
  uniq,
} from 'lodash';
import { z } from 'zod';
import {
  Environment,
  environmentsOn,
  faultsOfEnvironments,
} from './environments';
import { Kind } from '../kubernetes/kinds';
import { NamespaceList, parsedBy } from './fields';
import { ParsedCluster, ParsedRoot, rootSchema } from './schema';
import { TaskName, TaskSettings, tasksSchema } from './taskSchemas';
import { holidayParser } from './holidays';

export interface ClusterConfig extends Pick<
  ParsedCluster,
  'name' | 'entityRef' | 'auth' | 'gke' | 'google' | 'activity' | 'ingressPorts'
> {
  /** Each backend module's settings, by its id. */
  providers: Record<string, unknown>;
  instance: string;
  /** The names that this installation had before, and until when. Only the backend knows them. */
  formerInstances?: Array<{ name: string; until: number }>;
  /** Custom kinds that have left the configuration while some of their objects slept. Only the backend knows them. */
  formerKinds?: Kind[];
  visits: ParsedRoot['visits'];
  prices?: Prices;
  /** What machines cost for an hour, by instance type. */
  machinePrices?: { currency: string; byType: Map<string, number> };
  /** The pod that this backend runs in, if it is on this cluster. */
  ownPod: { name: string; namespace?: string };
  protectedNamespaces: NamespaceList;
  annotationContext: AnnotationContext;
  /** The first that matches a namespace is its environment. */
  environments: Environment[];
  tasks: TaskSettings;
}

export interface SleepCyclesConfig extends Pick<
  ParsedRoot,
  | 'admins'
  | 'access'
  | 'maxOverride'
  | 'historyRetention'
  | 'catalog'
  | 'visits'
  | 'notices'
  | 'removedClusters'
> {
  /** For annotations that are read with no cluster in mind. */
  annotationContext: AnnotationContext;
  clusters: ClusterConfig[];
}

const POD_NAMESPACE_FILE =
  '/var/run/secrets/kubernetes.io/serviceaccount/namespace';

function ownNamespace(): string | undefined {
  if (process.env.POD_NAMESPACE) return process.env.POD_NAMESPACE;
  return existsSync(POD_NAMESPACE_FILE)
    ? readFileSync(POD_NAMESPACE_FILE, 'utf8').trim()
    : undefined;
}

export class ConfigError extends InputError {
  /** Each with its path from the root of app-config, and a text that names it. */
  readonly faults: Array<{ path: PropertyKey[]; text: string }>;

  constructor(found: Array<{ path: PropertyKey[]; message: string }>) {
    const faults = found.map(({ path: inner, message }) => {
      const path = ['sleepCycles', ...inner];
      return { path, text: `${z.core.toDotPath(path)}: ${message}` };
    });
    super(
      `Invalid configuration. ${faults.map(({ text }) => text).join('; ')}`,
    );
    this.faults = faults;
  }
}

function faultOfUnknownKey(path: PropertyKey[], key: string) {
  // What follows the colon was meant as a value, which may be a credential.
  const [name, value] = key.split(':');
  const hint = key === '<<' ? '. Backstage does not follow merge keys' : '';
  return {
    path: [...path, name],
    message: value
      ? 'needs a space after its colon'
      : `is not a known key${hint}`,
  };
}

function parse<T>(schema: z.ZodType<T>, value: unknown, at: PropertyKey[]): T {
  const result = schema.safeParse(value, {
    error: ({ input }) => (input === undefined ? 'is required' : undefined),
  });
  if (result.success) return result.data;
  throw new ConfigError(
    result.error.issues.flatMap(issue => {
      const path = [...at, ...issue.path];
      return issue.code === 'unrecognized_keys'
        ? issue.keys.map(key => faultOfUnknownKey(path, key))
        : [{ path, message: issue.message }];
    }),
  );
}

function resolveTasks(root: ParsedRoot, index: number): TaskSettings {
  const cluster = root.clusters[index];
  const global = parse(tasksSchema, root.tasks, ['tasks']);
  // A duration may be an object too, whose units must not add up.
  const merged = mergeWith({}, root.tasks, cluster.tasks, (general, own) =>
    assignWith({}, general, own, (before, value, key) =>
      key === 'labels' && isPlainObject(value)
        ? { ...before, ...value }
        : undefined,
    ),
  );
  return mapValues(
    parse(tasksSchema, merged, ['clusters', index, 'tasks']),
    (task, name) => ({
      ...task,
      timezone: task.timezone ?? cluster.timezone ?? root.timezone,
      dryRun:
        root.dryRun ||
        cluster.dryRun ||
        global[name as TaskName].dryRun ||
        task.dryRun,
    }),
  ) as TaskSettings;
}

function resolvePrices(
  root: ParsedRoot,
  index: number,
): Pick<ClusterConfig, 'prices' | 'machinePrices'> {
  const levels = [root.prices, root.clusters[index].prices];
  const { currency, instanceTypes, ...rates } = { ...levels[0], ...levels[1] };
  if (currency)
    return {
      prices: isEmpty(rates)
        ? undefined
        : { currency, cpuHour: 0, memoryGibHour: 0, ...rates },
      machinePrices: {
        currency,
        byType: new Map(
          levels
            .flatMap(level => level.instanceTypes ?? [])
            .map(({ type, hourlyCost }) => [type, hourlyCost]),
        ),
      },
    };
  if (isEmpty(rates) && isEmpty(instanceTypes)) return {};
  throw new ConfigError([
    { path: ['prices', 'currency'], message: 'is required with a price' },
  ]);
}

/** Reads `sleepCycles`, and throws with the name of each key at fault. */
export function readConfig(config: Config): SleepCyclesConfig {
  const root = parse(
    rootSchema,
    config.getOptional('sleepCycles') ?? { timezone: 'UTC' },
    [],
  );
  const global = parse(tasksSchema, root.tasks, ['tasks']);

  const suffixes = root.clusters.map(({ name, alias }) => [
    ...new Set(compact([name, alias])),
  ]);
  suffixes.forEach((own, index) => {
    const taken = own.find(suffix =>
      suffixes.slice(0, index).flat().includes(suffix),
    );
    if (taken)
      throw new ConfigError([
        {
          path: ['clusters', index],
          message: `"${taken}" names another cluster too`,
        },
      ]);
  });

  const annotationContext = {
    suffixes: [],
    knownSuffixes: suffixes.flat(),
    knownEnvironments: uniq(root.environments.map(({ name }) => name)),
    timezone: global.sleep.timezone ?? root.timezone,
    schedules: root.schedules,
    parseHolidays: holidayParser(root.calendars),
  };
  for (const [name, { holidays }] of Object.entries(root.schedules)) {
    parse(
      z
        .string()
        .transform(parsedBy(annotationContext.parseHolidays))
        .optional(),
      holidays,
      ['schedules', name, 'holidays'],
    );
  }
  const faults = faultsOfEnvironments(root.environments, annotationContext);
  if (faults.length) throw new ConfigError(faults);
  const ownPod = {
    name: process.env.POD_NAME ?? hostname(),
    namespace: ownNamespace(),
  };
  const clusters = root.clusters.map((cluster, index): ClusterConfig => {
    const tasks = resolveTasks(root, index);
    const { google, gke } = cluster;
    const { gcp, ...providers } = cluster.providers;
    if (tasks.resourceLabels.enabled && !gke && isEmpty(providers)) {
      throw new ConfigError([
        {
          path: ['clusters', index, 'gke'],
          message: 'is required while tasks.resourceLabels is enabled',
        },
      ]);
    }
    for (const name of [
      'terminatingPods',
      'idleKnative',
      'conditionalTtl',
    ] as const) {
      if (!tasks[name].enabled || tasks[name].namespaces.entries.length)
        continue;
      throw new ConfigError([
        {
          path: ['tasks', name, 'namespaces'],
          message: `is required while the task is enabled on ${cluster.name}. Write ['*'] for all`,
        },
      ]);
    }
    const protections = [root, cluster].flatMap(level => [
      ...level.protectedNamespaces,
      ...level.additionalProtectedNamespaces,
    ]);
    const context = {
      ...annotationContext,
      suffixes: suffixes[index],
      timezone: tasks.sleep.timezone,
    };
    return {
      ...cluster,
      // Google needs no settings, so it is on everywhere, after the providers that were asked for.
      providers: { ...providers, gcp: { ...gcp, google, ...(gke && { gke }) } },
      prices: undefined,
      ...resolvePrices(root, index),
      instance: root.instance,
      visits: root.visits,
      ownPod,
      protectedNamespaces: new NamespaceList(
        compact([...protections, ownPod.namespace]),
      ),
      annotationContext: context,
      environments: environmentsOn(root.environments, context),
      tasks,
    };
  });
  return { ...root, annotationContext, clusters };
}
