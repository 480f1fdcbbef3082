import {
  ANNOTATION_PREFIX,
  AnnotationContext,
  ANNOTATIONS,
  Holidays,
  Lineage,
  Schedule,
  ScheduleText,
} from 'backstage-plugin-sleep-cycles-common';
import { memoize, once } from 'lodash';
import { compareLists } from '../compareLists';
import { ClusterConfig } from '../config/readConfig';
import { entryOf } from '../entryOf';
import { Ancestries, Ancestry } from './Ancestries';
import { CatalogSnapshot } from './CatalogSnapshot';
import { readClusterTuning } from './ClusterTuning';
import { Dependencies } from './Dependencies';
import {
  EntityRecord,
  findsWorkloads,
  isGroupingEntity,
  mayHaveWorkloads,
} from './EntityRecord';
import { FinderIndex } from './FinderIndex';
import { changeBetween, PolicyChange } from './PolicyChange';
import { EntitySettings, readEntitySettings } from './readEntitySettings';
import { WorkloadFinder } from './WorkloadFinder';

const NO_ENTITY: EntityRecord = { ref: '', annotations: {}, owners: [] };

const hasKeyUnder = ({ annotations }: EntityRecord, prefix: string) =>
  Object.keys(annotations).some(key => key.startsWith(prefix));

/** One catalog snapshot, indexed to say who steers a workload and what they ask for. */
export class Policy extends FinderIndex {
  readonly #ancestries: Ancestries;
  readonly #settings: WeakMap<
    AnnotationContext,
    WeakMap<Ancestry, WeakMap<EntityRecord, EntitySettings>>
  >;
  readonly #clusterRefs: string[];
  readonly #changes = new WeakMap<Policy, PolicyChange>();
  // Thousands of entities share a few schedules, and each remembers its phases.
  readonly #schedule = memoize(
    Schedule.parse,
    (
      text: ScheduleText,
      timezone: string,
      holidays?: Holidays,
      awakeOn?: Holidays,
    ) => JSON.stringify([text, timezone, holidays?.key, awakeOn?.key]),
  );
  readonly #dependencies = once(() => new Dependencies(this.records));
  readonly tuning = memoize((config: ClusterConfig) =>
    readClusterTuning(config, this.record(config.entityRef ?? '') ?? NO_ENTITY),
  );
  /** Stands for this copy in what was worked out from it, which would otherwise keep it alive. */
  readonly id = Symbol('policy');
  /** Until it is, the catalog may still be filling. */
  readonly isSettled: boolean;
  /** When it can be at the earliest. */
  readonly settlesAt: number;
  /** The entities that say that they serve other clusters. */
  readonly sharedRefs: Set<string>;

  /** @param previous - What it has worked out is kept, for the records that are the same objects. */
  constructor(
    snapshot: CatalogSnapshot | undefined,
    settle: number,
    /** Of the stored copy. */
    readonly revision?: string,
    previous?: Policy,
  ) {
    super(snapshot?.entities ?? [], previous);
    this.settlesAt = snapshot ? snapshot.firstReadAt + settle : Infinity;
    this.isSettled = snapshot?.isSettled ?? false;
    this.#clusterRefs = snapshot?.clusterRefs ?? [];
    const { added, removed } = compareLists(
      previous?.records ?? [],
      this.records,
    );
    this.sharedRefs = new Set(previous?.sharedRefs);
    for (const { ref } of removed) this.sharedRefs.delete(ref);
    for (const record of added)
      if (hasKeyUnder(record, ANNOTATIONS.servesClusters))
        this.sharedRefs.add(record.ref);
    this.#ancestries = new Ancestries(
      this,
      [...added, ...removed],
      previous && previous.#ancestries,
    );
    this.#settings = previous ? previous.#settings : new WeakMap();
  }

  get dependencies(): Dependencies {
    return this.#dependencies();
  }

  /** A copy from before configuration named a cluster's entity does not show that it is missing. */
  hasLookedFor(clusterRef: string): boolean {
    return (
      Boolean(this.record(clusterRef)) || this.#clusterRefs.includes(clusterRef)
    );
  }

  changeFrom(other: Policy): PolicyChange {
    return entryOf(this.#changes, other, () => changeBetween(other, this));
  }

  lineage(entity: EntityRecord): Lineage {
    const { wholes, groups } = this.#ancestries.of(entity);
    return { entity, wholes, groups };
  }

  /** The refs whose overrides cover an entity: its own, its System's, its Domains' and its Groups'. */
  coveringRefs(entity: EntityRecord): string[] {
    const { refs } = this.#ancestries.of(entity);
    return [entity.ref, ...refs.filter(ref => ref !== entity.ref)];
  }

  /** Some refs, and those of all that may inherit an annotation or an override from them. */
  withHeirs(refs: string[]): string[] {
    return [...refs, ...this.#ancestries.below(refs)];
  }

  /** The entities that may have workloads and are in a System or Domain, or that a Group or its subgroups own. */
  partsOf(ref: string): EntityRecord[] {
    const isPart = (record: EntityRecord) =>
      this.#ancestries.of(record).refs.includes(ref) ||
      // A System that a convention gives workloads is one of its own parts.
      (record.ref === ref &&
        isGroupingEntity(record) &&
        !findsWorkloads(record));
    return [...new Set(this.withHeirs([ref]))]
      .sort()
      .flatMap(heir => this.record(heir) ?? [])
      .filter(record => mayHaveWorkloads(record) && isPart(record));
  }

  /** With no entity, the settings of a workload that only the label rules opt in. */
  settings(context: AnnotationContext, entity = NO_ENTITY): EntitySettings {
    const ancestry = this.#ancestries.of(entity);
    const inherited = this.#settingsOf(NO_ENTITY, ancestry, context);
    // Most entities say nothing themselves, and share what they inherit.
    const isPlain =
      inherited.problems.length === 0 &&
      !hasKeyUnder(entity, ANNOTATION_PREFIX) &&
      WorkloadFinder.of(entity).problems.length === 0;
    return isPlain ? inherited : this.#settingsOf(entity, ancestry, context);
  }

  #settingsOf(
    entity: EntityRecord,
    ancestry: Ancestry,
    context: AnnotationContext,
  ): EntitySettings {
    const byAncestry = entryOf(this.#settings, context, () => new WeakMap());
    const byEntity = entryOf(byAncestry, ancestry, () => new WeakMap());
    return entryOf(byEntity, entity, () =>
      readEntitySettings(
        { ...ancestry, entity },
        context,
        WorkloadFinder.of(entity).problems,
        this.#schedule,
      ),
    );
  }
}
