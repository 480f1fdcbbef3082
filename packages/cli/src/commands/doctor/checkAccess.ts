import { ClusterStatus } from 'backstage-plugin-sleep-cycles-common';
import { difference } from 'lodash';
import { Finding } from './Finding';

function checkRights({
  name,
  reachable,
  missingPermissions,
  permissionsUnknown,
}: ClusterStatus): Finding {
  const check = 'rights';
  if (!reachable || permissionsUnknown)
    return {
      check,
      result: 'off',
      message: 'They cannot be checked until the cluster answers.',
    };
  if (missingPermissions.length === 0)
    return {
      check,
      result: 'ok',
      message: 'None that the enabled tasks need was refused.',
    };
  return {
    check,
    result: 'problem',
    message: `It may not ${missingPermissions.join(', ')}. Apply the output of: sleep-cycles manifests --config app-config.yaml --cluster ${name}`,
  };
}

function checkMetrics({ activity }: ClusterStatus): Finding {
  const check = 'metrics';
  if (!activity)
    return {
      check,
      result: 'off',
      message: 'It has no activity source, so traffic puts off no sleep.',
    };
  return activity.problem
    ? { check, result: 'problem', message: activity.problem }
    : {
        check,
        result: 'ok',
        message: 'The latest reading of the activity source worked.',
      };
}

/** What the backend has found out with its own credentials. */
export function checkAccess(cluster: ClusterStatus): Finding[] {
  const { activity, error, visits, warnings } = cluster;
  return [
    error
      ? {
          check: 'credential',
          result: 'problem',
          message: `The cluster cannot be read: ${error}`,
        }
      : {
          check: 'credential',
          result: 'ok',
          message: 'The cluster accepts it.',
        },
    checkRights(cluster),
    checkMetrics(cluster),
    ...difference(warnings, [
      activity?.problem ?? '',
      visits?.problem ?? '',
    ]).map((message): Finding => ({
      check: 'set-up',
      result: 'problem',
      message,
    })),
  ];
}
