import { describeScope, Override } from 'backstage-plugin-sleep-cycles-common';
import {
  describeInstant,
  MINUTE,
  SleepCyclesConfig,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { compact, minBy, uniq } from 'lodash';
import { isInForce } from '../engine/TaskState';
import { startOf, Verdict } from '../intent/verdict';
import { ClusterView } from '../views/ClusterView';
import { FLEET_LINK, linkTo, Notice, titleOf } from './Notice';

const WARNING = 15 * MINUTE;
const CHANGES = {
  awake: 'is then due to wake',
  asleep: 'is then due to sleep',
  suspended: 'is then suspended',
};

/** The first change from the end of an override on. Another override, a dependant or the schedule may put it off. */
function sequelOf(verdict: Verdict, end: number, timezone: string) {
  let { state } = verdict;
  for (const { at, state: next } of verdict.changes()) {
    if (at === end) return { at, text: CHANGES[next] };
    if (at > end)
      return {
        at,
        text: `stays ${state} until ${describeInstant(at, timezone)}`,
      };
    state = next;
  }
  return { at: Infinity, text: `stays ${state}` };
}

/** What follows an override on one cluster, if it covers anything there. */
function describeSequel(
  { id, until }: Override,
  { cluster, suspension }: ClusterView,
  verdicts: Verdict[],
  timezone: string,
): string | undefined {
  const sequels = verdicts
    .filter(({ own }) => own.overrides.some(other => other.id === id))
    .map(verdict => sequelOf(verdict, Date.parse(until), timezone));
  const first = minBy(sequels, 'at');
  if (!first) return undefined;
  if (suspension && isInForce(suspension, Date.parse(until)))
    return `On ${cluster.name}, it stays as it is while the sleep task is suspended.`;
  const isWhole = sequels.every(({ text }) => text === first.text);
  return `On ${cluster.name}, ${isWhole ? 'it' : 'part of it'} ${first.text}.`;
}

/** For people, and for overrides long enough to be forgotten. */
export async function overrideNotices(
  overrides: Override[],
  views: ClusterView[],
  { annotationContext: { timezone } }: SleepCyclesConfig,
  now: number,
): Promise<Notice[]> {
  const ending = overrides.filter(
    override =>
      override.createdBy.startsWith('user:') &&
      Date.parse(override.until) - now <= WARNING &&
      now - startOf(override) >= WARNING,
  );
  if (ending.length === 0) return [];
  const verdicts: Verdict[][] = [];
  for (const view of views) {
    const found = await view.map(({ intent }) =>
      intent.outOfScope ? undefined : intent.verdict,
    );
    verdicts.push(uniq(compact(found)));
  }

  return ending.map(override => {
    const { id, createdBy, state, until, entityRef, cluster } = override;
    const where = entityRef && cluster ? ` on ${cluster}` : '';
    return {
      key: `override ${id}`,
      recipients: [createdBy],
      isPersonal: true,
      title: titleOf(
        `${describeScope(override)}${where}`,
        'your override ends soon',
      ),
      description: compact([
        `Your override to keep it ${state} ends ${describeInstant(Date.parse(until), timezone)}.`,
        ...views.map((view, index) =>
          describeSequel(override, view, verdicts[index], timezone),
        ),
      ]).join(' '),
      link: entityRef ? linkTo(entityRef) : FLEET_LINK,
      severity: 'normal',
    };
  });
}
