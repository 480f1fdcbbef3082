import { Override } from 'backstage-plugin-sleep-cycles-common';
import {
  EntityRecord,
  EntitySettings,
  findsWorkloads,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { once } from 'lodash';
import { OverrideIndex } from './OverrideIndex';
import { Related, relatedScopes } from './relatedScopes';
import { EntityScope, ScopeIndex, Where } from './ScopeIndex';
import { Side } from './PlaceGraph';
import { IntentContext, Inventory, Ownable, SleeperIntent } from './types';
import { holdFinder, useKeyOf } from './use';
import { Intent, Verdict, verdictOf } from './verdict';

const NO_ENTITY = '';

/** Says what should hold for each scope of one cluster at one instant, by the catalog and the overrides. */
export class IntentResolver<S extends Ownable = Ownable> {
  readonly index: ScopeIndex<S>;
  readonly #overrides: OverrideIndex;
  readonly #verdicts = new Map<string, Verdict>();
  readonly #needs = new Map<EntityScope<S>, Intent[]>();

  /** @param resolvers - By cluster, for this one and its peers, which all share the map. */
  constructor(
    inventory: Inventory<S>,
    private readonly context: IntentContext,
    private readonly resolvers = new Map<string, IntentResolver<S>>(),
  ) {
    this.index = ScopeIndex.of(inventory, context);
    this.#overrides = OverrideIndex.of(context.overrides);
    resolvers.set(context.config.name, this);
    for (const peer of context.peers ?? [])
      resolvers.set(
        peer.config.name,
        new IntentResolver(
          peer.inventory as Inventory<S>,
          { ...context, config: peer.config, use: peer.use, peers: [] },
          resolvers,
        ),
      );
  }

  /** The resolver of a peer, or this one. */
  on(cluster: string): IntentResolver<S> {
    return this.resolvers.get(cluster)!;
  }

  intentOf(sleeper: Ownable): SleeperIntent {
    const { entities, isOptedInByLabel, outOfScope } =
      this.index.ownershipOf(sleeper);
    return {
      entityRefs: entities.map(({ ref }) => ref),
      isOptedInByLabel,
      outOfScope,
      verdict: this.verdictFor(entities, isOptedInByLabel, sleeper),
    };
  }

  verdictFor(
    entities: EntityRecord[],
    isOptedInByLabel: boolean,
    where?: Where,
  ): Verdict {
    const key = `${where ? where.namespace : '*'} ${isOptedInByLabel} ${entities.map(({ ref }) => ref)}`;
    const known = this.#verdicts.get(key);
    if (known) return known;
    const own = (entities.length ? entities : [undefined]).map(entity =>
      this.#ownIntent(entity, isOptedInByLabel, where?.namespace),
    );
    const needs = this.needsOf(entities, where);
    const verdict = verdictOf([...own, ...needs], this.context.now);
    // Keeping all of a fleet's for the length of a plan would leave them to a major garbage collection.
    if (needs.length || !this.#hasOneSleeper(entities, where))
      this.#verdicts.set(key, verdict);
    return verdict;
  }

  #hasOneSleeper(entities: EntityRecord[], where: Where): boolean {
    return (
      entities.length === 1 &&
      this.index.scope(entities[0].ref, where?.namespace).sleepers.length === 1
    );
  }

  /** The scopes that some entities need, or are needed by, on any cluster. */
  related(side: Side, entityRefs: string[], where?: Where): Related<S> {
    const starts = this.index.scopesAt(entityRefs, where);
    return relatedScopes(side, starts, this.#indexes());
  }

  /** What those who depend on the entities ask for themselves. An entity's workloads depend on its own cloud resources. */
  needsOf(entities: EntityRecord[], where?: Where): Intent[] {
    const refs = entities.map(({ ref }) => ref);
    const own =
      where && !where.namespace
        ? refs
            .flatMap(ref => this.index.scopesOf(ref))
            .filter(({ namespace }) => namespace)
        : [];
    return this.related('dependants', refs, where)
      .scopes.filter(({ entityRef }) => !refs.includes(entityRef))
      .concat(own)
      .flatMap(scope => {
        if (!this.#needs.has(scope))
          this.#needs.set(scope, this.on(scope.cluster).#needOf(scope));
        return this.#needs.get(scope)!;
      });
  }

  /** Whether something of an entity in a namespace is up, and none of its own is asleep. With no entity, its own are those that no entity owns. */
  isRunning(namespace: string, entityRef?: string): boolean {
    const { index } = this;
    const sleepers = entityRef
      ? index.scope(entityRef, namespace).sleepers
      : index.sleepersIn(namespace);
    const isAsleep = (sleeper: S) => {
      if (!sleeper.marks) return false;
      const { entities } = index.ownershipOf(sleeper);
      return entityRef
        ? entities.some(({ ref }) => ref === entityRef)
        : entities.length === 0;
    };
    return sleepers.some(({ isUp }) => isUp) && !sleepers.some(isAsleep);
  }

  idleAfterOf({ idleAfter }: EntitySettings): number {
    const { config, use } = this.context;
    return Math.max(
      idleAfter ?? config.tasks.sleep.idleAfter,
      use?.shortestIdleAfter ?? 0,
    );
  }

  /** This cluster's comes first. */
  readonly #indexes = once(() => [
    ...new Set([this, ...this.resolvers.values()].map(({ index }) => index)),
  ]);

  #needOf({ entityRef, namespace, sleepers }: EntityScope<S>): Intent[] {
    const entity = this.context.policy.record(entityRef);
    if (!entity) return [];
    const owned = sleepers
      .map(sleeper => this.index.ownershipOf(sleeper))
      .filter(
        ({ outOfScope, entities }) => !outOfScope && entities.includes(entity),
      );
    if (owned.length === 0 && (sleepers.length > 0 || findsWorkloads(entity)))
      return [];

    const intent = this.#ownIntent(
      entity,
      owned.some(({ isOptedInByLabel }) => isOptedInByLabel),
      namespace,
    );
    intent.isDependant = true;
    intent.isRunning = sleepers.some(({ isRunning }) => isRunning);
    // A dependant with no workloads has no schedule here, but waking it still wakes its dependencies here.
    if (owned.length === 0)
      intent.settings = { ...intent.settings, scheduledBy: undefined };
    return [intent];
  }

  #ownIntent(
    entity: EntityRecord | undefined,
    isOptedInByLabel: boolean,
    namespace: string | undefined,
  ): Intent {
    const settings = this.index.settingsOf(entity, namespace);
    return {
      entityRef: entity?.ref,
      settings,
      overrides: this.#overridesOn(entity, namespace),
      isOptedInByLabel,
      findHold: this.#holdFinder(entity, namespace, settings),
    };
  }

  #holdFinder(
    entity: EntityRecord | undefined,
    namespace: string | undefined,
    settings: EntitySettings,
  ) {
    const { config, now, use } = this.context;
    if (!use || !namespace) return undefined;
    return holdFinder(use, {
      keys: [useKeyOf(namespace, entity?.ref), useKeyOf(namespace)],
      dependantKeys: once(() =>
        this.related('dependants', entity ? [entity.ref] : [], { namespace })
          .scopes.filter(({ cluster }) => cluster === config.name)
          .map(scope => useKeyOf(scope.namespace ?? '', scope.entityRef)),
      ),
      isRunning: once(() => this.isRunning(namespace, entity?.ref)),
      idleAfter: this.idleAfterOf(settings),
      maxPostpone: config.tasks.sleep.maxPostpone,
      now,
    });
  }

  #overridesOn(entity?: EntityRecord, namespace?: string): Override[] {
    // Not even a whole cluster's override reaches a cloud resource that no entity names.
    if (this.context.overrides.length === 0 || !(entity || namespace))
      return [];
    const covering = entity ? this.context.policy.coveringRefs(entity) : [];
    return this.#overrides
      .on([...covering, NO_ENTITY], namespace)
      .filter(this.#isHere);
  }

  readonly #isHere = ({ cluster, namespace = '', namespaceUid }: Override) =>
    (!cluster || cluster === this.context.config.name) &&
    (!namespaceUid ||
      namespaceUid === this.index.inventory.namespace(namespace)?.uid);
}
