import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  ClusterConfig,
  entryOf,
  environmentOf,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { flatten, map, union } from 'lodash';
import { groupByKey } from '../groupByKey';
import { mapYielding } from '../mapYielding';
import { PlaceGraph } from './PlaceGraph';
import { keyOf, Place, Places } from './Places';
import { CatalogContext, IntentContext, Inventory, Ownable } from './types';

/** Where sleepers are in an inventory. */
interface Positions {
  byId: Map<string, number>;
  byNamespace?: Map<string, number[]>;
}

// A layout in which more have changed takes a turn of the event loop to itself.
const FEW_SLEEPERS = 200;

const latest = new WeakMap<ClusterConfig, ScopeLayout>();

// `===` reads each object from memory, and so takes ten times as long over a fleet.
const isSame = Object.is;

/** Which of its matches own a sleeper, and then a line for each place's key. */
function ownersSignatureOf(sleeper: Ownable, context: CatalogContext): string {
  const { entities } = sleeper.ownership(context);
  const records = map(sleeper.finders(context), 'record');
  return [
    records.map(record => entities.includes(record)),
    ...records.map(({ ref }) => keyOf(ref, sleeper.namespace)),
  ].join('\n');
}

/**
 * Which scopes a cluster has, and which needs which. It is made from the last one, and shares with it what has
 * not changed. Counts, readiness and hours change all the time, and leave the places and the graph as they are.
 */
export class ScopeLayout {
  readonly places: Places;
  readonly graph: PlaceGraph;
  readonly #positions: Positions;
  /**
   * By id, all that the places take from a sleeper: a line on its environment and owners,
   * and then one for each place's key. The next layout takes this map over.
   */
  readonly #signatures: Map<string, string>;

  /** @param prepared - The owners' signatures of some sleepers. */
  static of(
    inventory: Inventory,
    { config, policy }: CatalogContext,
    prepared = new Map<Ownable, string>(),
  ): ScopeLayout {
    const last = latest.get(config);
    if (last?.inventory !== inventory || last.context.policy !== policy)
      latest.set(
        config,
        new ScopeLayout(inventory, { config, policy }, prepared, last),
      );
    return latest.get(config)!;
  }

  /** Makes the layout that `of` is about to be asked for, and finds its owners in slices. For thousands of sleepers, that would block for long. */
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
    const last = latest.get(config);
    const isNarrow = last && !policy.changeFrom(last.context.policy).isWide;
    const prepared = new Map<Ownable, string>();
    await mapYielding(
      isNarrow ? last.#newIn(inventory) : inventory.sleepers,
      one => prepared.set(one, ownersSignatureOf(one, { config, policy })),
      { keepsPace: true },
    );
    ScopeLayout.of(inventory, { config, policy }, prepared);
    if (prepared.size > FEW_SLEEPERS) await nextTurn();
  }

  private constructor(
    private readonly inventory: Inventory,
    private readonly context: CatalogContext,
    prepared: Map<Ownable, string>,
    last?: ScopeLayout,
  ) {
    const { sleepers } = inventory;
    const old = last?.inventory.sleepers;
    const isInOrder =
      old?.length === sleepers.length &&
      sleepers.every(
        (one, at) => isSame(one, old[at]) || one.id === old[at].id,
      );
    this.#positions = isInOrder
      ? last!.#positions
      : { byId: new Map(sleepers.map(({ id }, position) => [id, position])) };

    this.#signatures = last ? last.#signatures : new Map();
    const moved = new Map<string, string | undefined>();
    for (const id of last ? this.#mayHaveMoved(last) : map(sleepers, 'id')) {
      const signature = this.#signatureOf(id, prepared);
      if (signature !== this.#signatures.get(id)) moved.set(id, signature);
    }

    this.places = this.#placesAfter(new Set(moved.keys()), last);
    const { policy } = context;
    this.graph = (last?.graph ?? new PlaceGraph()).with(
      this.places,
      policy,
      last
        ? policy.changeFrom(last.context.policy).relinked
        : map(policy.records, 'ref'),
    );
    for (const [id, signature] of moved) {
      if (signature === undefined) this.#signatures.delete(id);
      else this.#signatures.set(id, signature);
    }
  }

  sleeperWith(id: string): Ownable | undefined {
    const position = this.#positions.byId.get(id);
    return position === undefined
      ? undefined
      : this.inventory.sleepers[position];
  }

  /** In the inventory's order, and without those that it lacks. */
  sleepersWith(ids: Iterable<string>): Ownable[] {
    return Array.from(ids, id => this.#positions.byId.get(id))
      .filter(position => position !== undefined)
      .sort((a, b) => a - b)
      .map(position => this.inventory.sleepers[position]);
  }

  sleepersIn(namespace: string): Ownable[] {
    const { sleepers } = this.inventory;
    this.#positions.byNamespace ??= groupByKey(
      [...sleepers.keys()],
      position => sleepers[position].namespace ?? '',
    );
    const positions = this.#positions.byNamespace.get(namespace) ?? [];
    return positions.map(position => sleepers[position]);
  }

  /** The ids of the sleepers that have been added, changed or removed, or that an edited entity matches in either layout. */
  idsChangedFrom(other: ScopeLayout): string[] {
    const { refs } = this.context.policy.changeFrom(other.context.policy);
    return union(
      this.#idsThatDifferFrom(other),
      other.#idsMatchedBy(refs),
      this.#idsMatchedBy(refs),
    );
  }

  /** Like `idsChangedFrom`, before this layout has its places. */
  #mayHaveMoved(last: ScopeLayout): string[] {
    const { config, policy } = this.context;
    const { isWide, newFinders, refs } = policy.changeFrom(last.context.policy);
    const { sleepers } = this.inventory;
    if (isWide)
      return union(map(sleepers, 'id'), this.#idsThatDifferFrom(last));
    const found = newFinders
      ? sleepers.filter(one => one.isFoundBy(newFinders, config))
      : [];
    return union(
      this.#idsThatDifferFrom(last),
      last.#idsMatchedBy(refs),
      map(found, 'id'),
    );
  }

  #idsThatDifferFrom(other: ScopeLayout): string[] {
    const others = other.inventory.sleepers;
    if (others === this.inventory.sleepers) return [];
    return map(
      this.#positions === other.#positions
        ? this.inventory.sleepers.filter((one, at) => !isSame(one, others[at]))
        : [...other.#newIn(this.inventory), ...this.#newIn(other.inventory)],
      'id',
    );
  }

  /** The sleepers of another inventory that this layout lacks, or has as another object. */
  #newIn({ sleepers }: Inventory): Ownable[] {
    const own = this.inventory.sleepers;
    if (sleepers === own) return [];
    return sleepers.filter(
      (one, at) => !isSame(one, own[at]) && one !== this.sleeperWith(one.id),
    );
  }

  #idsMatchedBy(refs: Set<string>): string[] {
    return [...refs].flatMap(ref => flatten(map(this.places.of(ref), 'ids')));
  }

  #signatureOf(id: string, prepared: Map<Ownable, string>): string | undefined {
    const sleeper = this.sleeperWith(id);
    if (!sleeper) return undefined;
    const owners =
      prepared.get(sleeper) ?? ownersSignatureOf(sleeper, this.context);
    return `${this.#environmentOf(sleeper.namespace)} ${owners}`;
  }

  #placesAfter(moved: Set<string>, last?: ScopeLayout): Places {
    const before = last?.places ?? new Places();
    if (moved.size === 0) return before;
    const changed = new Map<string, Place>();
    const copyOf = (place: Place) =>
      entryOf(changed, place.key, () => ({
        ...place,
        ids: place.ids.filter(id => !moved.has(id)),
      }));
    for (const id of moved) {
      const oldKeys = this.#signatures.get(id)?.split('\n').slice(1);
      for (const key of oldKeys ?? []) copyOf(before.withKey(key)!);
      const sleeper = this.sleeperWith(id);
      for (const { record } of sleeper?.finders(this.context) ?? [])
        copyOf(before.at(record.ref, sleeper!.namespace)).ids.push(id);
    }

    const positionOf = (id: string) => this.#positions.byId.get(id)!;
    return before.with(
      Array.from(changed.values(), ({ key, entityRef, namespace, ids }) => ({
        key,
        entityRef,
        namespace,
        environment: this.#environmentOf(namespace),
        ids: ids.toSorted((a, b) => positionOf(a) - positionOf(b)),
        isOwned: ids.some(id =>
          this.sleeperWith(id)!
            .ownership(this.context)
            .entities.some(({ ref }) => ref === entityRef),
        ),
      })),
      ({ ids }) => positionOf(ids[0]),
    );
  }

  #environmentOf(namespace = ''): string | undefined {
    const { config } = this.context;
    return environmentOf(this.inventory.namespace(namespace), config)?.name;
  }
}
