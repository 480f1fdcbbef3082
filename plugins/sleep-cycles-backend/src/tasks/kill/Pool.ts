import { Interval } from 'backstage-plugin-sleep-cycles-common';
import { DAY, Node } from 'backstage-plugin-sleep-cycles-node/internal';
import { sortBy } from 'lodash';
import { DateTime } from 'luxon';
import { KillContext, MachineLifetime } from './types';

export function isAvailable({
  isReady,
  isCordoned,
  isDeleting,
}: Node): boolean {
  return isReady && !isCordoned && !isDeleting;
}

/** The nodes that the killer rotates, with their ages and kill times. */
export class Pool {
  /** Every node that configuration selects counts towards `maxUnavailable`. */
  readonly members: Node[];
  /** Those that may be killed, oldest first. */
  readonly candidates: Node[];
  readonly lives: Record<string, MachineLifetime>;
  /** The allowed time around now, and as far ahead as any kill is planned. */
  readonly allowed: Interval[];

  constructor(
    nodes: Node[],
    private readonly context: KillContext,
  ) {
    const { config, now, tuning } = context;
    const { enabled, nodeSelector, maxAge, timezone } = config.tasks.kill;
    this.members = nodes.filter(({ labels }) => nodeSelector?.matches(labels));
    this.lives = Object.fromEntries(
      this.members.map(node => [node.name, this.#lifetimeOf(node)]),
    );
    this.candidates = sortBy(
      this.members.filter(
        ({ labels, isDeleting }) =>
          enabled &&
          !isDeleting &&
          (tuning.kill.nodes?.matches(labels) ?? true),
      ),
      [({ name }) => this.lives[name].bornAt, 'name'],
    );
    this.allowed = tuning.kill.hours.intervals(timezone, {
      start: now - DAY,
      end: now + maxAge + 7 * DAY,
    });
  }

  get isAllowedNow(): boolean {
    return this.#openWindow() !== undefined;
  }

  /** When the allowed hours end, which is now if they have. */
  get allowedUntil(): number {
    return this.#openWindow()?.end ?? this.context.now;
  }

  /** Whether a drain that starts now ends in allowed hours. A window shorter than a drain gives what it has. */
  get mayStartNow(): boolean {
    const { drainTimeout } = this.context.config.tasks.kill;
    const window = this.#openWindow();
    return (
      window !== undefined &&
      window.end - this.context.now >=
        Math.min(drainTimeout, (window.end - window.start) / 2)
    );
  }

  /** With none, the annotation is missing, unreadable or meant for an earlier machine. */
  killTimeOf({ name, killTimeText = '' }: Node): number | undefined {
    if (
      killTimeText === this.lives[name].staleKillTime ||
      !/^\s*\d{4}-\d\d-\d\d[T ]\d\d:\d\d/i.test(killTimeText)
    )
      return undefined;
    const time = DateTime.fromISO(
      killTimeText.trim().replace(' ', 'T').toUpperCase(),
      { zone: 'utc' },
    );
    return time.isValid ? time.toMillis() : undefined;
  }

  /** Those whose last kill failed come last, or a node that cannot be drained would take every turn. */
  due(): Node[] {
    const { memory, now } = this.context;
    return sortBy(
      this.candidates.filter(
        node =>
          (this.killTimeOf(node) ?? Infinity) <= now &&
          !memory?.kills[node.name],
      ),
      ({ name }) => this.lives[name].retryAt ?? 0,
    );
  }

  #openWindow(): Interval | undefined {
    const { now } = this.context;
    return this.allowed.find(({ start, end }) => start <= now && now < end);
  }

  #lifetimeOf({
    name,
    uid,
    bootId,
    createdAt,
    killTimeText,
  }: Node): MachineLifetime {
    const { memory, now } = this.context;
    const known = memory?.lives[name];
    const kill = memory?.kills[name];
    if (known?.uid !== uid) {
      // A replacement is no older than the deletion that made room for it, whatever the clocks say.
      return {
        uid,
        bootId,
        bornAt: Math.max(createdAt, kill && kill.uid !== uid ? kill.since : 0),
      };
    }
    return known.bootId === bootId || !known.bootId
      ? { ...known, bootId }
      : { uid, bootId, bornAt: now, staleKillTime: killTimeText };
  }
}
