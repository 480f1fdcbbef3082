import { act, renderHook } from '@testing-library/react';
import { usePolled } from './usePolled';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it('slows down for what stays busy, until the user changes something', async () => {
  const load = jest.fn(async () => 'sleeping');
  const { result } = renderHook(() =>
    usePolled('stuck', load, () => 1000, { dedupingInterval: 0 }),
  );
  const loadsInAMinute = async () => {
    load.mockClear();
    await act(() => jest.advanceTimersByTimeAsync(60_000));
    return load.mock.calls.length;
  };
  expect(await loadsInAMinute()).toBeGreaterThan(50);
  await act(() => jest.advanceTimersByTimeAsync(5 * 60_000));
  expect(await loadsInAMinute()).toBe(6);
  await act(() => result.current.mutate());
  expect(await loadsInAMinute()).toBeGreaterThan(50);
});
