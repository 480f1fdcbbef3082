import { countBy, range } from 'lodash';
import { wakeFailureOf } from '../tasks/sleep/decide';
import { createPodListQueue } from './createPodListQueue';
import { PodShutdowns } from './PodShutdowns';
import { PodTroubles } from './PodTroubles';

const fleet = range(2000).map(index => ({
  uid: `uid-${index}`,
  generation: 1,
  namespace: `shop-${index}`,
  podSelector: { matchLabels: { app: 'web' } },
}));
const POD = {
  metadata: { name: 'web-1', labels: { app: 'web' } },
  status: {
    containerStatuses: [{ state: { waiting: { reason: 'ErrImagePull' } } }],
  },
};

function start() {
  const closing = new AbortController();
  const listed = [];
  const client = {
    closed: closing.signal,
    async list(_, project, { namespace }) {
      listed.push(namespace);
      return [project(POD)];
    },
  };
  const queue = createPodListQueue(client.closed);
  return {
    closing,
    listed,
    troubles: new PodTroubles(client, queue),
    shutdowns: new PodShutdowns(client, queue),
  };
}

async function eachSecond(seconds, ask) {
  for (let second = 0; second < seconds; second++) {
    ask();
    await jest.advanceTimersByTimeAsync(1000);
  }
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

describe('the pods of a whole fleet', () => {
  it('are listed 25 times a second at most, whether they start or stop', async () => {
    const { listed, shutdowns, troubles } = start();
    await eachSecond(4, () =>
      fleet.forEach((one, index) =>
        index % 2 ? troubles.of(one) : shutdowns.isOver(one),
      ),
    );
    // The fifth second has just begun.
    expect(listed).toHaveLength(125);
    expect(shutdowns.isOver(fleet[0])).toBe(true);
  });

  it('are all listed in turn, although the first keep being asked about', async () => {
    const { troubles } = start();
    await eachSecond(85, () => fleet.forEach(one => troubles.of(one)));
    expect(fleet.filter(one => !troubles.of(one))).toEqual([]);
  });

  it('do not delay those that someone is looking at', async () => {
    const { troubles } = start();
    fleet.forEach(one => troubles.of(one));
    await eachSecond(1, () => troubles.of(fleet.at(-1), true));
    expect(troubles.of(fleet.at(-1)).message).toMatch(/ErrImagePull/);
  });

  it('are no longer listed once the backend has stopped', async () => {
    const { closing, listed, troubles } = start();
    await eachSecond(1, () => fleet.forEach(one => troubles.of(one)));
    closing.abort();
    listed.length = 0;
    await jest.advanceTimersByTimeAsync(5000);
    expect(listed).toEqual([]);
  });
});

it('lists a namespace each minute, and every ten seconds while someone looks', async () => {
  const { listed, troubles } = start();
  await eachSecond(70, () => {
    troubles.of(fleet[0]);
    troubles.of(fleet[1], true);
  });
  expect(countBy(listed)).toEqual({ 'shop-0': 2, 'shop-1': 7 });
});

it('fails a wake for a pull only if a list found it failing two minutes after the wake', async () => {
  const { troubles } = start();
  const sleeper = { podTrouble: isShown => troubles.of(fleet[0], isShown) };
  const wokenAt = Date.now();
  const failureAfter = async (seconds, isShown) => {
    await jest.advanceTimersByTimeAsync(seconds * 1000);
    return wakeFailureOf(sleeper, wokenAt, Date.now(), isShown)?.message;
  };
  expect(await failureAfter(65, true)).toBeUndefined();
  expect(await failureAfter(61)).toBeUndefined();
  expect(await failureAfter(1)).toMatch(/ErrImagePull/);
});
