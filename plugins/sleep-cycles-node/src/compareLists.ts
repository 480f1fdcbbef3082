import { difference } from 'lodash';

/** The items that only one of two lists has, as objects. Long lists that differ in one place are quickly compared. */
export function compareLists<T>(before: T[], after: T[]) {
  let [start, oldEnd, end] = [0, before.length, after.length];
  const hasMore = () => start < oldEnd && start < end;
  while (hasMore() && Object.is(before[start], after[start])) start++;
  for (; hasMore() && Object.is(before[oldEnd - 1], after[end - 1]); end--)
    oldEnd--;
  const [old, current] = [before.slice(start, oldEnd), after.slice(start, end)];
  return { removed: difference(old, current), added: difference(current, old) };
}
