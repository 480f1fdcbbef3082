import { useEffect, useState } from 'react';
import useSWR, { Key, SWRConfiguration } from 'swr';

// What has been changing for this long may be stuck, and must not keep an open page asking every second.
const QUICK_FOR_MS = 5 * 60_000;
const SLOW_REFRESH_MS = 10_000;

/**
 * Data that is reloaded at an interval that depends on the latest answer. Given a function for
 * that, SWR restarts its timer at each render, so a view that renders often would never reload.
 */
export function usePolled<T>(
  key: Key,
  load: () => Promise<T>,
  intervalAfter: (latest: T | undefined) => number,
  options?: SWRConfiguration<T, Error>,
) {
  const [refreshInterval, setRefreshInterval] = useState(0);
  const [reloads, setReloads] = useState(0);
  const { data, error, mutate } = useSWR<T, Error>(key, load, {
    ...options,
    refreshInterval,
  });
  const wanted = intervalAfter(data);
  useEffect(() => {
    setRefreshInterval(wanted);
    const timer = setTimeout(
      () => setRefreshInterval(Math.max(wanted, SLOW_REFRESH_MS)),
      QUICK_FOR_MS,
    );
    return () => clearTimeout(timer);
  }, [wanted, reloads]);
  return {
    data,
    error,
    /** After the user has changed something, which is then followed closely again. */
    mutate() {
      setReloads(count => count + 1);
      return mutate();
    },
  };
}
