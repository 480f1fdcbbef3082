import {
  ChangeFailedError,
  CloudBusyError,
  Sleeper,
  SleeperMarks,
  SleeperProvider,
  StaleReadError,
} from 'backstage-plugin-sleep-cycles-node';
import { Goal, OwnSteps } from './OwnSteps';
import { SleeperApi } from './SleeperApi';
import { Operation, Resource, Sort, Step } from './types';

const MINUTE = 60_000;
/** Keeps all of a cluster's lists within 225 calls an hour. */
const WAIT_PER_CALL = 16_000;
/** While many are changing, lists come 12 times as often. This keeps their reads to 4 a second. */
const WAIT_PER_READ = 3000;
const LONGEST_WAIT_FOR_READS = 10 * MINUTE;

const UNFINISHED: Partial<Record<Step['kind'], string>> = {
  mark: 'Google is storing the record of the sleep.',
  configure: 'Google is changing its autoscaling.',
};

/** What the sorts share: when operations are read, and how a change moves on by one step. */
export class GoogleSleepers<R extends Resource> implements SleeperProvider {
  readonly name: string;
  readonly #steps = new OwnSteps();
  /** Those whose operations had something to add when they were last read. */
  readonly #unsettled = new Set<string>();
  #listCalls = 1;
  #changing = 0;

  constructor(
    private readonly sort: Sort<R>,
    private readonly api: SleeperApi,
    project: string,
    private readonly providerCount: number,
  ) {
    this.name = `${sort.title} in ${project}`;
  }

  get pollInterval(): number {
    return Math.max(
      MINUTE,
      this.#listCalls * this.providerCount * WAIT_PER_CALL,
      Math.min(this.#changing * WAIT_PER_READ, LONGEST_WAIT_FOR_READS),
      this.api.pauseLeft,
    );
  }

  async list(): Promise<Sleeper[]> {
    const { resources, calls } = await this.sort.list();
    // The reads below count for less, or a busy morning would put the next list off for hours.
    this.#listCalls = calls;
    const sleepers = await Promise.all(
      resources.map(async resource => {
        const { id, claim } = resource;
        const plain = this.sort.describe(
          resource,
          this.#steps.activity(id, []),
        );
        const mayBeChanging =
          this.#unsettled.has(id) || (claim.marks && plain.state !== 'asleep');
        return mayBeChanging
          ? this.#describe(resource, await this.sort.operations(resource))
          : plain;
      }),
    );
    // One whose start has failed stays unsettled, though nothing about it changes.
    this.#changing = sleepers.filter(({ id, state, marks }) =>
      this.#unsettled.has(id)
        ? state !== 'asleep'
        : marks && state === 'waking',
    ).length;
    return sleepers;
  }

  async get(id: string): Promise<Sleeper | undefined> {
    const resource = await this.sort.get(id);
    if (!resource) return undefined;
    const needsOperations = resource.claim.marks || this.#unsettled.has(id);
    return this.#describe(
      resource,
      needsOperations ? await this.sort.operations(resource) : [],
    );
  }

  async sleep({ id }: Sleeper, marks: SleeperMarks): Promise<void> {
    const { resource, live } = await this.#readForChange(id, 'sleep');
    // A pool that lacks capacity never finishes its start.
    const isTurnedRound = live.state === 'waking' && live.sort === 'node-pool';
    if (live.state !== 'awake' && !isTurnedRound)
      throw new StaleReadError(`It is ${live.state} now.`);
    const reason = live.reasonNotAllowed ?? live.reasonNotToSleep;
    if (reason) throw new ChangeFailedError(reason);
    await this.#take(id, this.sort.nextSleepStep(resource, marks), 'sleep');
  }

  async wake({ id }: Sleeper): Promise<void> {
    const { resource, live } = await this.#readForChange(id, 'wake');
    if (!live.marks) throw new StaleReadError('It has no record of a sleep.');
    if (live.state === 'sleeping' || live.state === 'waking')
      throw new CloudBusyError(`It is still ${live.state}.`);
    await this.#take(id, this.sort.nextWakeStep(resource, live), 'wake');
  }

  async #readForChange(id: string, goal: Goal) {
    const read = async () => {
      const found = await this.sort.get(id);
      if (found) return found;
      throw new StaleReadError('It is gone, or may no longer sleep.');
    };
    const operations = await this.sort.operations(await read());
    if (operations.some(({ isDone }) => !isDone))
      throw new CloudBusyError('Google is still running an operation on it.');
    this.#steps.throwIfFailed(id, goal, operations);
    // An operation may have ended since the first read, and taken the marks with it.
    const resource = await read();
    return { resource, live: this.#describe(resource, operations) };
  }

  async #take(id: string, step: Step, goal: Goal): Promise<void> {
    const { name } = await step.send();
    this.#steps.add(id, name, step.kind, goal);
    this.#unsettled.add(id);
    const unfinished = UNFINISHED[step.kind];
    if (unfinished) throw new CloudBusyError(unfinished);
  }

  #describe(resource: R, operations: Operation[]): Sleeper {
    const { id, claim } = resource;
    const activity = this.#steps.activity(id, operations);
    const { ownStep, isChanging, startError } = activity;
    if (ownStep || isChanging || (claim.marks && startError))
      this.#unsettled.add(id);
    else this.#unsettled.delete(id);

    const sleeper = this.sort.describe(resource, activity);
    // A resource's own fields lag behind an operation that has been accepted.
    if (claim.marks && (ownStep === 'stop' || ownStep === 'start'))
      return {
        ...sleeper,
        state: ownStep === 'stop' ? 'sleeping' : 'waking',
        isReady: false,
      };
    return sleeper;
  }
}
