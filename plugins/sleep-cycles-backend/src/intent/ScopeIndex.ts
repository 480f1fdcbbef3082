import {
  annotationContextOf,
  ClusterConfig,
  EntityRecord,
  entryOf,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Side } from './PlaceGraph';
import { Place } from './Places';
import { ScopeLayout } from './ScopeLayout';
import { CatalogContext, Inventory, Ownable, Ownership } from './types';

/** One entity in one namespace. With no namespace: its sleepers that have none, or an entity with nothing here. */
export interface EntityScope<S> {
  key: string;
  cluster: string;
  entityRef: string;
  namespace?: string;
  sleepers: S[];
}

/** If undefined, an entity counts in every namespace of the cluster. */
export type Where = { namespace?: string } | undefined;

// Not by inventory: a value that refers to its own key outlives every minor garbage collection.
const latest = new WeakMap<ClusterConfig, ScopeIndex<Ownable>>();

/** A cluster's sleepers by scope, and which scope needs which. */
export class ScopeIndex<S extends Ownable> {
  readonly #layout: ScopeLayout;
  readonly #scopes = new Map<string, EntityScope<S>>();
  readonly #ownerships = new Map<Ownable, Ownership>();

  /** Every tab needs it, so it is kept until the cluster or the catalog changes. */
  static of<S extends Ownable>(
    inventory: Inventory<S>,
    { config, policy }: CatalogContext,
  ): ScopeIndex<S> {
    const last = latest.get(config);
    if (last?.inventory !== inventory || last.context.policy !== policy)
      latest.set(config, new ScopeIndex(inventory, { config, policy }));
    return latest.get(config) as ScopeIndex<S>;
  }

  private constructor(
    readonly inventory: Inventory<S>,
    readonly context: CatalogContext,
  ) {
    this.#layout = ScopeLayout.of(inventory, context);
  }

  /** The sleepers that may differ from those of another index, by id, and the places that have other dependants. */
  changeFrom(other: ScopeIndex<S>): { ids: string[]; places: Place[] } {
    return {
      ids: this.#layout.idsChangedFrom(other.#layout),
      places: this.#layout.graph.changeFrom(other.#layout.graph),
    };
  }

  /** The scopes in which an entity matches a sleeper. */
  scopesOf(entityRef: string): EntityScope<S>[] {
    return this.#layout.places.of(entityRef).map(this.#scopeAt);
  }

  /** All that an entity matches, whether or not it owns them. */
  sleepersOf(entityRef: string): S[] {
    return this.scopesOf(entityRef).flatMap(({ sleepers }) => sleepers);
  }

  sleepersIn(namespace: string): S[] {
    return this.#layout.sleepersIn(namespace) as S[];
  }

  sleeperWith(id: string): S | undefined {
    return this.#layout.sleeperWith(id) as S | undefined;
  }

  sleepersWith(ids: Iterable<string>): S[] {
    return this.#layout.sleepersWith(ids) as S[];
  }

  ownershipOf(sleeper: Ownable): Ownership {
    if (!this.#ownerships.has(sleeper))
      this.#ownerships.set(sleeper, sleeper.ownership(this.context));
    return this.#ownerships.get(sleeper)!;
  }

  /** What the annotations ask of an entity, or of what has none, in a namespace. */
  settingsOf(entity: EntityRecord | undefined, namespace?: string) {
    const { config, policy } = this.context;
    return policy.settings(
      annotationContextOf(this.inventory.namespace(namespace ?? ''), config),
      entity,
    );
  }

  /** Whether the dependants on another cluster need a scope. */
  serves(
    { entityRef, namespace }: Pick<EntityScope<S>, 'entityRef' | 'namespace'>,
    { annotationContext: { suffixes } }: ClusterConfig,
  ): boolean {
    const entity = this.context.policy.record(entityRef);
    const { servesClusters = [] } = this.settingsOf(entity, namespace);
    return servesClusters.some(name => suffixes.includes(name));
  }

  scopesAt(entityRefs: string[], where: Where): EntityScope<S>[] {
    return entityRefs.flatMap(ref => {
      const scopes = where ? [] : this.scopesOf(ref);
      return scopes.length ? scopes : this.scope(ref, where?.namespace);
    });
  }

  /** The scopes of this cluster that some scopes need, or are needed by, followed to their ends. */
  walk(side: Side, scopes: EntityScope<S>[]): EntityScope<S>[] {
    const keys = scopes.map(({ key }) => key);
    return this.#layout.graph.walk(side, keys).map(this.#scopeAt);
  }

  scope(entityRef: string, namespace?: string): EntityScope<S> {
    return this.#scopeAt(this.#layout.places.at(entityRef, namespace));
  }

  readonly #scopeAt = ({ key, entityRef, namespace, ids }: Place) =>
    entryOf(this.#scopes, key, () => ({
      key,
      cluster: this.context.config.name,
      entityRef,
      namespace,
      sleepers: ids.map(id => this.sleeperWith(id)!),
    }));
}
