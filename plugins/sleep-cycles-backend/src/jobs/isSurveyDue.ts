import { MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { inRange } from 'lodash';
import { Cluster } from '../clusters/Cluster';
import { ClusterView } from '../views/ClusterView';

// With more sleepers, a sample of the savings rewrites too many rows to take one each minute.
const LARGE_CLUSTER = 2000;
// That is every fourth run, which a sample can still make up for.
const SURVEY_PAUSE = 3.5 * MINUTE;

const surveyedAt = new WeakMap<Cluster, number>();

/** Whether it is time for the work that takes in every sleeper and entity of a cluster. */
export function isSurveyDue({
  cluster,
  context: { now },
  snapshot,
}: ClusterView): boolean {
  const age = now - (surveyedAt.get(cluster) ?? -Infinity);
  if (snapshot.sleepers.length > LARGE_CLUSTER && inRange(age, SURVEY_PAUSE))
    return false;
  surveyedAt.set(cluster, now);
  return true;
}
