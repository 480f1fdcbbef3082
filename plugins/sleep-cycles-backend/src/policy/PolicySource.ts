import { AuthService } from '@backstage/backend-plugin-api';
import { CATALOG_FILTER_EXISTS } from '@backstage/catalog-client';
import { CatalogService } from '@backstage/plugin-catalog-node';
import {
  ANNOTATIONS,
  ARN_ANNOTATIONS,
  CLOUD_RESOURCES_ANNOTATION,
} from 'backstage-plugin-sleep-cycles-common';
import {
  ANCESTOR_KINDS,
  ARGO_APP_ANNOTATION,
  EntityRecord,
  hasOwnSchedule,
  ID_ANNOTATION,
  isGroupingEntity,
  mayHaveWorkloads,
  namesSleepers,
  mergeSnapshot,
  NAMESPACE_ANNOTATION,
  Policy,
  SECOND,
  SELECTOR_ANNOTATION,
  SleepCyclesConfig,
  waitUpTo,
  withDeadline,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, isEqual, map } from 'lodash';
import { Clock } from '../clock';
import { DocumentStore } from '../database/DocumentStore';
import { CATALOG_ENTRIES } from './catalogEntries';
import { CatalogOutages, COPY_DEADLINE } from './CatalogOutages';
import { CatalogReader } from './CatalogReader';

export interface PolicySourceOptions {
  config: SleepCyclesConfig;
  catalog: CatalogService;
  auth: AuthService;
  documents: DocumentStore;
  clock: Clock;
}

const KEY = 'catalog';
const REFRESH_WAIT = 0.5 * SECOND;
// Each key lengthens the URL of the request.
const MAX_SCHEDULE_KEYS = 24;

const hasDiscovery = ({ clusters }: SleepCyclesConfig) =>
  clusters.some(({ tasks }) => tasks.sleep.discovery.length > 0);

/** Asks for no more of the catalog than can matter. */
function filterFor(config: SleepCyclesConfig) {
  const { knownSuffixes, knownEnvironments = [] } = config.annotationContext;
  const scheduleKeys = [ANNOTATIONS.awake, ANNOTATIONS.sleepCron].flatMap(
    key => [
      key,
      ...[...knownSuffixes, ...knownEnvironments].map(name => `${key}.${name}`),
    ],
  );
  const takesAll =
    hasDiscovery(config) || scheduleKeys.length > MAX_SCHEDULE_KEYS;
  const keys = [
    ID_ANNOTATION,
    SELECTOR_ANNOTATION,
    CLOUD_RESOURCES_ANNOTATION,
    ...ARN_ANNOTATIONS,
    ...(takesAll ? [NAMESPACE_ANNOTATION, ARGO_APP_ANNOTATION] : scheduleKeys),
  ];
  return [
    {
      kind: [...ANCESTOR_KINDS, ...(takesAll ? ['component', 'resource'] : [])],
    },
    { 'relations.dependsOn': CATALOG_FILTER_EXISTS },
    ...keys.map(key => ({
      [`metadata.annotations.${key}`]: CATALOG_FILTER_EXISTS,
    })),
  ];
}

/** Copies the catalog into the database, and serves the policy from that copy. */
export class PolicySource {
  #compiled?: Policy;
  #refreshing?: Promise<void>;
  readonly #wanted = new Set<string>();

  readonly #reader: CatalogReader;
  readonly outages: CatalogOutages;

  constructor(private readonly options: PolicySourceOptions) {
    const { catalog, auth, clock, config, documents } = options;
    this.outages = new CatalogOutages(config.catalog, documents, clock);
    this.#reader = new CatalogReader(catalog, auth, filterFor(config));
  }

  async current(): Promise<Policy> {
    const { revision, body } = await this.options.documents.read(
      KEY,
      CATALOG_ENTRIES,
    );
    if (!this.#compiled || this.#compiled.revision !== revision) {
      const { config } = this.options;
      // In a copy from before discovery was on, the workloads of the missing entities would seem to have no owner.
      const isTooNarrow = body && !body.hasDiscoverable && hasDiscovery(config);
      this.#compiled = new Policy(
        isTooNarrow ? { ...body, isSettled: false } : body,
        config.catalog.settle,
        revision,
        this.#compiled,
      );
    }
    return this.#compiled;
  }

  /** If the catalog cannot be read, this throws and the copy stays as it is. */
  refresh(): Promise<void> {
    this.#refreshing ??= withDeadline(
      this.#copyCatalog(),
      COPY_DEADLINE,
      'The catalog',
    )
      .catch(async (error: Error) => {
        await this.outages.noteFailure(error);
        throw error;
      })
      .finally(() => {
        this.#refreshing = undefined;
      });
    return this.#refreshing;
  }

  /** Someone who has just edited an entity should not wait for the next refresh to see it. */
  async refreshIfBehind(live: EntityRecord): Promise<void> {
    if (!(await this.#isBehind(live))) return;
    this.#reader.forget(live.ref);
    // The scheduled refresh reports a catalog that cannot be read.
    await waitUpTo(REFRESH_WAIT, this.refresh());
  }

  async #isBehind(live: EntityRecord): Promise<boolean> {
    const policy = await this.current();
    const stored = policy.record(live.ref);
    if (!stored) {
      // One that the catalog's filter cannot find, as with a misspelt suffix, is asked for by name.
      if (this.#matters(live)) this.#wanted.add(live.ref);
      return this.#wanted.has(live.ref);
    }
    // The copy keeps a dependency that has vanished, and no reading would change that.
    const compared = ({
      annotations,
      owners,
      whole,
      dependsOn = [],
    }: EntityRecord) => [
      annotations,
      owners,
      whole,
      dependsOn.filter(ref => policy.record(ref)?.missingSince === undefined),
    ];
    return !isEqual(compared(stored), compared(live));
  }

  #matters(record: EntityRecord): boolean {
    return (
      namesSleepers(record) ||
      (mayHaveWorkloads(record) &&
        (hasDiscovery(this.options.config) || hasOwnSchedule(record))) ||
      record.dependsOn !== undefined ||
      isGroupingEntity(record) ||
      this.options.config.clusters.some(
        ({ entityRef }) => entityRef === record.ref,
      )
    );
  }

  async #copyCatalog(): Promise<void> {
    const { clock, config, documents } = this.options;
    const { settle } = config.catalog;
    // The time of a reading is read first and written last, so it is never newer than the copy.
    const isAfterGap = await this.outages.isUnreadBefore(clock.now());
    const previous = await documents.read(KEY, CATALOG_ENTRIES);
    // An entity that this reading lacks counts as missing since the reading began.
    const now = clock.now();
    const clusterRefs = compact(map(config.clusters, 'entityRef'));
    // Asking by name tells an entity that dropped its annotations from one that vanished.
    const refs = () => {
      const wanted = [...this.#wanted];
      this.#wanted.clear();
      return [
        ...map(previous.body?.entities, 'ref'),
        ...wanted,
        ...clusterRefs,
      ];
    };
    const records = await this.#reader.read(refs, await this.current());

    const snapshot = mergeSnapshot(previous.body, records, {
      now,
      settle,
      isAfterGap,
    });
    snapshot.entities = snapshot.entities.filter(record =>
      this.#matters(record),
    );
    if (hasDiscovery(config)) snapshot.hasDiscoverable = true;
    if (clusterRefs.length) snapshot.clusterRefs = clusterRefs;
    if (await documents.replace(KEY, previous, snapshot, CATALOG_ENTRIES))
      await this.outages.noteReading(now);
  }
}
