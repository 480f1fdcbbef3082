import {
  AnnotationContext,
  AnnotationReader,
  ANNOTATIONS,
  annotationSources,
  CLOUD_RESOURCES_ANNOTATION,
  CLUSTER_ANNOTATIONS,
  LIMITS,
  Lineage,
  ParseError,
  Problem,
  resolveSleepSettings,
  Schedule,
  SleepSettings,
} from 'backstage-plugin-sleep-cycles-common';
import { parseDuration } from '../config/parseDuration';
import { DAY, SECOND } from '../time';

export type EntitySettings = SleepSettings & {
  deleteAfterIdle?: number;
  idleAfter?: number;
  /** Of its cloud and custom sleepers on the cluster, together. */
  hourlyCost?: number;
  /** The names or aliases of the other clusters whose entities need it. */
  servesClusters?: string[];
};

const ENTITY_KEYS: string[] = [
  ANNOTATIONS.servesClusters,
  ANNOTATIONS.hourlyCost,
  CLOUD_RESOURCES_ANNOTATION,
  ...Object.values(CLUSTER_ANNOTATIONS),
];

function parseIdleThreshold(text: string): number {
  return text.trim().toLowerCase() === 'never' ? Infinity : parseDuration(text);
}

/** Anyone's visit may set it off, so it is bounded. */
function parseIdleAfter(text: string): number {
  const length = parseDuration(text);
  if (length >= 10 * SECOND && length <= DAY) return length;
  throw new ParseError(text.trim(), 'is not between 10s and 24h');
}

function parseCost(text: string): number {
  const amount = text.trim();
  if (/^[1-9]\d{0,2},\d{3}$/.test(amount))
    throw new ParseError(
      amount,
      `may mean ${amount.replace(',', '.')} or ${amount.replace(',', '')}: write one of those`,
    );
  if (/^(\d{1,9}([.,]\d+)?|\.\d+)$/.test(amount))
    return Number(amount.replace(',', '.'));
  throw new ParseError(
    amount,
    'is not an amount, such as 0.42. Leave the currency out: it is the one under prices',
  );
}

function parseClusters(text: string, known: string[]): string[] {
  const names = text.match(/[^\s,;]+/g) ?? [];
  const unknown = names.find(name => !known.includes(name));
  if (unknown === undefined) return names;
  throw new ParseError(
    unknown,
    `is not a configured cluster. The clusters are ${known.join(', ')}`,
  );
}

/** Keys that are right on an entity, and would do nothing on a Namespace. */
function misplacedProblemsOf({ namespace }: AnnotationContext): Problem[] {
  return Object.keys(namespace?.annotations ?? {})
    .filter(key => ENTITY_KEYS.includes(key.split('.', 1)[0]))
    .map(annotation => ({
      entityRef: namespace!.ref,
      annotation,
      message: 'It belongs on an entity in the catalog, and not on a Namespace',
    }));
}

/** What lies beyond the limit is not read, and may have been meant to keep the entity awake. */
function depthProblemsOf({ entity, wholes, groups }: Lineage): Problem[] {
  return [
    {
      chain: wholes,
      annotation: 'relations.partOf',
      kinds: 'Systems and Domains',
    },
    { chain: groups, annotation: 'relations.childOf', kinds: 'Groups' },
  ]
    .filter(({ chain }) => chain.length > LIMITS.ancestors)
    .map(({ annotation, kinds }) => ({
      entityRef: entity.ref,
      annotation,
      message: `The ${kinds} above it are nested deeper than the limit of ${LIMITS.ancestors}`,
    }));
}

/** @param finderProblems - Those of the annotations that find its workloads. */
export function readEntitySettings(
  lineage: Lineage,
  context: AnnotationContext,
  finderProblems: Problem[],
  createSchedule: typeof Schedule.parse,
): EntitySettings {
  const { entity, wholes, groups } = lineage;
  const settings = resolveSleepSettings(lineage, context, createSchedule);
  const reader = new AnnotationReader(context);
  const sources = annotationSources([entity, ...wholes, ...groups], context);
  const deleteAfterIdle = reader.parse(
    reader.inherit(sources, ANNOTATIONS.deleteAfterIdle),
    parseIdleThreshold,
  );
  const idleAfter = reader.parse(
    reader.inherit(sources, ANNOTATIONS.idleAfter),
    parseIdleAfter,
  );
  const own = annotationSources([entity], {
    environment: context.environment,
  });
  const hourlyCost = reader.parse(
    reader.inherit(own, ANNOTATIONS.hourlyCost),
    parseCost,
  );
  const servesClusters = reader.parse(
    reader.inherit(own, ANNOTATIONS.servesClusters),
    text => parseClusters(text, context.knownSuffixes),
  );
  return {
    ...settings,
    deleteAfterIdle,
    idleAfter,
    hourlyCost,
    servesClusters,
    problems: [
      ...misplacedProblemsOf(context),
      ...finderProblems,
      ...settings.problems,
      ...reader.problems,
      ...depthProblemsOf(lineage),
    ],
  };
}
