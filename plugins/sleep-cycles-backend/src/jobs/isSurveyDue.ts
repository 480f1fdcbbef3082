import { inRange } from 'lodash';
import { Cluster } from '../clusters/Cluster';
import { samplePauseOf } from '../savings/sampleSavings';
import { ClusterView } from '../views/ClusterView';

const surveyedAt = new WeakMap<Cluster, number>();

/** Whether it is time for the work that takes in every sleeper and entity of a cluster. */
export function isSurveyDue({
  cluster,
  context: { now },
  snapshot,
}: ClusterView): boolean {
  const age = now - (surveyedAt.get(cluster) ?? -Infinity);
  if (inRange(age, samplePauseOf(snapshot))) return false;
  surveyedAt.set(cluster, now);
  return true;
}
