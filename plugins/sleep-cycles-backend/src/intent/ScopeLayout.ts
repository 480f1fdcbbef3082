import {
  ClusterConfig,
  Dependencies,
  environmentOf,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { memoize, once } from 'lodash';
import { groupByKey } from '../groupByKey';
import { mapYielding } from '../mapYielding';
import { CatalogContext, IntentContext, Inventory, Ownable } from './types';

/** One entity in one namespace, with its sleepers by their positions in the inventory. */
export interface Place {
  key: string;
  entityRef: string;
  namespace?: string;
  positions: number[];
}

export type Side = 'dependencies' | 'dependants';

/** In place of a namespace, for the scope that stands for an entity on other clusters. */
export const ELSEWHERE = '*';

const keyOf = (entityRef: string, namespace = '') =>
  `${entityRef} ${namespace}`;

/** All that the layout takes from a sleeper. */
function signatureOf(
  sleeper: Ownable,
  inventory: Inventory,
  context: CatalogContext,
): string {
  const { namespace = '' } = sleeper;
  const { entities } = sleeper.ownership(context);
  return [
    namespace,
    environmentOf(inventory.namespace(namespace), context.config)?.name,
    ...sleeper
      .finders(context)
      .flatMap(({ record }) => [record.ref, entities.includes(record)]),
  ].join(' ');
}

const layouts = new WeakMap<ClusterConfig, ScopeLayout>();

/** Which scopes a cluster has, and which needs which. Counts, readiness and hours change all the time, and leave this as it is. */
export class ScopeLayout {
  readonly #byKey = new Map<string, Place>();
  readonly #byEntity = new Map<string, Place[]>();
  readonly #signatures: string[];

  static of(inventory: Inventory, context: CatalogContext): ScopeLayout {
    const known = layouts.get(context.config);
    if (!known || !known.#moveTo(inventory, context))
      layouts.set(context.config, new ScopeLayout(inventory, context));
    return layouts.get(context.config)!;
  }

  /** Finds in slices the owners that `of` is about to ask for. For thousands of sleepers, that would block for long. */
  static async prepare(
    inventory: Inventory,
    {
      config,
      policy,
      peers = [],
    }: CatalogContext & Pick<IntentContext, 'peers'>,
  ) {
    for (const peer of peers)
      await ScopeLayout.prepare(peer.inventory, {
        config: peer.config,
        policy,
      });
    const context = { config, policy };
    const findOwners = (sleepers: Ownable[]) =>
      mapYielding(sleepers, sleeper => sleeper.ownership(context), {
        keepsPace: true,
      });
    const known = layouts.get(context.config);
    if (known) {
      const old = known.inventory.sleepers;
      await findOwners(
        inventory.sleepers.filter((sleeper, at) => sleeper !== old[at]),
      );
      if (known.#moveTo(inventory, context)) return;
    }
    await findOwners(inventory.sleepers);
  }

  private constructor(
    private inventory: Inventory,
    private context: CatalogContext,
  ) {
    this.#signatures = inventory.sleepers.map((sleeper, position) => {
      for (const { record } of sleeper.finders(context)) {
        const place = this.place(record.ref, sleeper.namespace);
        if (place.positions.length) {
          place.positions.push(position);
          continue;
        }
        // A first `push` would reserve room for 17.
        place.positions = [position];
        if (!this.#byEntity.get(record.ref)?.push(place))
          this.#byEntity.set(record.ref, [place]);
      }
      return signatureOf(sleeper, inventory, context);
    });
  }

  get entityRefs(): string[] {
    return [...this.#byEntity.keys()];
  }

  /** Where an entity matches a sleeper. */
  placesOf(entityRef: string): Place[] {
    return this.#byEntity.get(entityRef) ?? [];
  }

  positionsIn(namespace: string): number[] {
    return this.#byNamespace().get(namespace) ?? [];
  }

  place(entityRef: string, namespace?: string): Place {
    const key = keyOf(entityRef, namespace);
    if (!this.#byKey.has(key))
      this.#byKey.set(key, { key, entityRef, namespace, positions: [] });
    return this.#byKey.get(key)!;
  }

  /** The places that some need, or are needed by, followed to their ends. */
  walk(side: Side, keys: string[]): Place[] {
    const graph = this.#graph();
    const found =
      side === 'dependencies' ? graph.ofAny(keys) : graph.dependantsOfAny(keys);
    return Array.from(found, key => this.#byKey.get(key)!);
  }

  /** Returns false, and stays as it is, if they need another layout. */
  #moveTo(inventory: Inventory, context: CatalogContext): boolean {
    if (!this.#fits(inventory, context)) return false;
    [this.inventory, this.context] = [inventory, context];
    return true;
  }

  #fits(inventory: Inventory, context: CatalogContext): boolean {
    const known = this.inventory.sleepers;
    const change =
      context.policy === this.context.policy
        ? undefined
        : context.policy.changeFrom(this.context.policy);
    if (!change && inventory.sleepers === known) return true;
    if (change?.movesDependencies || inventory.sleepers.length !== known.length)
      return false;
    const matchedBefore = new Set(
      [...(change?.refs ?? [])]
        .flatMap(ref => this.placesOf(ref))
        .flatMap(({ positions }) => positions),
    );
    const isUntouched = (sleeper: Ownable, position: number) =>
      !matchedBefore.has(position) &&
      !(
        change?.newFinders &&
        sleeper.isFoundBy(change.newFinders, context.config)
      );
    return inventory.sleepers.every(
      (sleeper, position) =>
        (sleeper === known[position] &&
          (!change || isUntouched(sleeper, position))) ||
        signatureOf(sleeper, inventory, context) === this.#signatures[position],
    );
  }

  readonly #byNamespace = once(() => {
    const { sleepers } = this.inventory;
    return groupByKey(
      [...sleepers.keys()],
      position => sleepers[position].namespace ?? '',
    );
  });

  readonly #graph = once(() => {
    const { policy } = this.context;
    const places = new Set(
      policy.records
        .filter(({ dependsOn }) => dependsOn)
        .flatMap(({ ref }) => this.#byEntity.get(ref) ?? this.place(ref)),
    );
    const edges = [];
    // A set also visits what is added while it is walked.
    for (const { key, entityRef, namespace } of places) {
      const { dependsOn = [] } = policy.record(entityRef) ?? {};
      // An entity's own cloud resources are in no environment, so only its workloads say which they need.
      const isBesideWorkloads =
        !namespace && this.placesOf(entityRef).some(place => place.namespace);
      const needed = dependsOn.flatMap(ref =>
        isBesideWorkloads
          ? this.placesOf(ref).filter(place => !place.namespace)
          : this.#needed(ref, namespace),
      );
      needed.forEach(place => places.add(place));
      const shared = dependsOn
        .filter(ref => policy.sharedRefs.has(ref))
        .map(ref => this.place(ref, ELSEWHERE));
      edges.push({
        ref: key,
        dependsOn: [...needed, ...shared].map(place => place.key),
      });
    }
    return new Dependencies(edges);
  });

  /** A dependant needs its dependency in its own namespace. If it is not there, it needs it outside its own environment. */
  #needed(dependency: string, namespace?: string): Place[] {
    if (!this.#byEntity.has(dependency)) {
      // An entity with nothing here passes the dependant's namespace on to its own dependencies.
      const passesOn = this.context.policy.record(dependency)?.dependsOn;
      return [this.place(dependency, passesOn && namespace)];
    }
    const beside = namespace && this.#byKey.get(keyOf(dependency, namespace));
    if (!beside || !this.#ownsAny(beside))
      return this.#outside(dependency, this.#environmentOf(namespace));
    const resources = this.#byKey.get(keyOf(dependency));
    return resources?.positions.length ? [beside, resources] : [beside];
  }

  readonly #outside = memoize(
    (entityRef: string, environment?: string) =>
      this.placesOf(entityRef).filter(
        ({ namespace }) =>
          !environment || this.#environmentOf(namespace) !== environment,
      ),
    keyOf,
  );

  #environmentOf(namespace = ''): string | undefined {
    const { config } = this.context;
    return environmentOf(this.inventory.namespace(namespace), config)?.name;
  }

  #ownsAny({ entityRef, positions }: Place): boolean {
    return positions.some(position =>
      this.inventory.sleepers[position]
        .ownership(this.context)
        .entities.some(({ ref }) => ref === entityRef),
    );
  }
}
