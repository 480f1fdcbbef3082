import { range } from 'lodash';
import { AdminClient } from 'sleep-cycles-sandbox';
import { inParallel, pathOf, REPLICAS } from './population';

// For each 1,000 workloads.
const PER_SECOND = 2;
// A prime, so that the updates go all over the fleet.
const STRIDE = 7919;

/** What controllers write while pods come and go: ready counts and conditions, on one Deployment after another. */
export class StatusStream {
  #timer?: NodeJS.Timeout;
  #sent = 0;
  #underWay: Promise<unknown> = Promise.resolve();
  readonly #stopped = new Set<number>();

  constructor(
    private readonly admin: AdminClient,
    private readonly count: number,
  ) {}

  get perSecond(): number {
    return (PER_SECOND * this.count) / 1000;
  }

  start(): void {
    this.#timer ??= setInterval(() => this.#send(), 1000 / this.perSecond);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  /** Reports that the pods of all that sleeps have gone, so that it counts as asleep and saves something. */
  async stopPods(): Promise<void> {
    await inParallel(range(this.count), async index => {
      const { spec } = await this.admin.get<{ spec: { replicas: number } }>(
        pathOf(index),
      );
      if (spec.replicas > 0) return;
      this.#stopped.add(index);
      // An earlier update that came later would report more ready pods than pods.
      await this.#underWay;
      await this.admin.patch(`${pathOf(index)}/status`, {
        status: { replicas: 0, readyReplicas: 0, updatedReplicas: 0 },
      });
    });
  }

  /** Each that has pods loses one, and gets it back with the next update. */
  #send(): void {
    const step = this.#sent++;
    const isBack = step % 2 === 1;
    const index = (Math.floor(step / 2) * STRIDE) % this.count;
    const condition = {
      type: 'Available',
      status: isBack ? 'True' : 'False',
      lastUpdateTime: new Date().toISOString(),
    };
    const update = this.admin.patch(`${pathOf(index)}/status`, {
      status: {
        readyReplicas: this.#stopped.has(index)
          ? 0
          : REPLICAS - (isBack ? 0 : 1),
        conditions: [condition],
      },
    });
    this.#underWay = this.#underWay.then(() => update);
  }
}
