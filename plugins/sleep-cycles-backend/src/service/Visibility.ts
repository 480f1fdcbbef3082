import { PermissionsService } from '@backstage/backend-plugin-api';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { NotAllowedError } from '@backstage/errors';
import { catalogEntityReadPermission } from '@backstage/plugin-catalog-common/alpha';
import { CatalogService } from '@backstage/plugin-catalog-node';
import {
  AuthorizeResult,
  PolicyDecision,
} from '@backstage/plugin-permission-common';
import { entityReadPermission } from 'backstage-plugin-sleep-cycles-common';
import { chunk, compact, max, omit } from 'lodash';
import pLimit from 'p-limit';
import { CallerCredentials, refOf } from './Authorizer';

const permission = entityReadPermission;
// Backstage's permission routes refuse a body of more than 100 kB.
const BODY_BYTES = 90_000;
// An item's UUID and the names of its fields.
const ITEM_OVERHEAD = 80;
const CONCURRENT_CALLS = 4;

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/**
 * Each ref travels to the permission backend with a copy of the permission, and
 * from there to the catalog with a copy of the conditions, which grow with the caller's groups.
 */
function refsPerCall(refs: string[], decision: PolicyDecision): number {
  const itemBytes =
    ITEM_OVERHEAD +
    (max(refs.map(bytesOf)) ?? 0) +
    Math.max(bytesOf(permission), bytesOf(decision));
  return Math.max(1, Math.floor(BODY_BYTES / itemBytes));
}

/** Which of many entities a caller may read, in the catalog and here. */
export class Visibility {
  constructor(
    private readonly catalog: CatalogService,
    private readonly permissions: PermissionsService,
  ) {}

  /** Whether no condition keeps any entity from the caller. */
  async isUnrestricted(credentials: CallerCredentials): Promise<boolean> {
    return (await this.restrictionOf(credentials)) === undefined;
  }

  /** A text that differs for each caller, and with the conditions that the policy sets them. Nothing, if it sets none. */
  async restrictionOf(
    credentials: CallerCredentials,
  ): Promise<string | undefined> {
    const decisions = await this.permissions.authorizeConditional(
      [{ permission }, { permission: catalogEntityReadPermission }],
      { credentials },
    );
    return decisions.every(({ result }) => result === AuthorizeResult.ALLOW)
      ? undefined
      : JSON.stringify([
          refOf(credentials),
          // Backstage leaves the id of the request in its answer.
          decisions.map(decision => omit(decision, 'id')),
        ]);
  }

  async filter(
    refs: string[],
    credentials: CallerCredentials,
  ): Promise<Set<string>> {
    const [decision] = await this.permissions.authorizeConditional(
      [{ permission }],
      { credentials },
    );
    if (decision.result === AuthorizeResult.DENY)
      throw new NotAllowedError(`This takes the permission ${permission.name}`);

    // The catalog's client splits this by size itself.
    const { items } = await this.catalog.getEntitiesByRefs(
      {
        entityRefs: [...new Set(refs)],
        fields: ['kind', 'metadata.name', 'metadata.namespace'],
      },
      { credentials },
    );
    const found = compact(items).map(stringifyEntityRef);
    if (decision.result === AuthorizeResult.ALLOW) return new Set(found);

    const limit = pLimit(CONCURRENT_CALLS);
    const allowed = await Promise.all(
      chunk(found, refsPerCall(found, decision)).map(batch =>
        limit(() => this.#allowed(batch, credentials)),
      ),
    ).finally(limit.clearQueue);
    return new Set(allowed.flat());
  }

  async #allowed(
    refs: string[],
    credentials: CallerCredentials,
  ): Promise<string[]> {
    const answers = await this.permissions.authorize(
      refs.map(resourceRef => ({ permission, resourceRef })),
      { credentials },
    );
    return refs.filter(
      (_, index) => answers[index].result === AuthorizeResult.ALLOW,
    );
  }
}
