import { Fleet } from 'backstage-plugin-sleep-cycles-common';
import { BackendClient } from '../../backend/BackendClient';
import { Finding } from './Finding';

/** These are the only problems with neither a cluster nor an entity, and they come early in the list. */
export async function checkRemovedClusters(
  backend: BackendClient,
): Promise<Finding[]> {
  const { rows } = await backend.request<Fleet>('GET', ['fleet'], undefined, {
    list: 'problems',
    limit: '200',
  });
  return rows
    .filter(({ cluster, entityRef }) => !cluster && !entityRef)
    .map(({ message = '' }) => ({
      check: 'fleet',
      result: 'problem',
      message,
    }));
}
