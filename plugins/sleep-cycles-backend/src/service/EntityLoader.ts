import {
  CompoundEntityRef,
  stringifyEntityRef,
} from '@backstage/catalog-model';
import { NotFoundError } from '@backstage/errors';
import { CatalogService } from '@backstage/plugin-catalog-node';
import { Permission } from '@backstage/plugin-permission-common';
import {
  entityReadPermission,
  Viewer,
} from 'backstage-plugin-sleep-cycles-common';
import {
  EntityRecord,
  toRecord,
} from 'backstage-plugin-sleep-cycles-node/internal';
import {
  Authorizer,
  CallerCredentials,
  CONTROL_PERMISSIONS,
} from './Authorizer';

/** Reads an entity from the catalog as the caller, who so reaches none that the catalog hides from them. */
export class EntityLoader {
  constructor(
    private readonly catalog: CatalogService,
    private readonly authorizer: Authorizer,
  ) {}

  async load(
    name: CompoundEntityRef,
    credentials: CallerCredentials,
    required?: Permission,
  ): Promise<EntityRecord> {
    const entity = await this.catalog.getEntityByRef(name, { credentials });
    const [ref, record] = [
      stringifyEntityRef(name),
      entity && toRecord(entity),
    ];
    if (record?.ref !== ref)
      throw new NotFoundError(`The catalog has no entity ${ref}`);
    if (required) await this.authorizer.require(credentials, required, record);
    return record;
  }

  /** For a caller who may read it. The catalog and the permission policy are asked at the same time. */
  async loadWithViewer(
    name: CompoundEntityRef,
    credentials: CallerCredentials,
  ): Promise<{ entity: EntityRecord; viewer: Viewer }> {
    const { authorizer } = this;
    const controls = CONTROL_PERMISSIONS.entity;
    const asked = authorizer.grantedOf(
      credentials,
      [...controls, entityReadPermission],
      stringifyEntityRef(name),
    );
    // That the entity is missing or hidden is said first.
    asked.catch(() => {});
    const entity = await this.load(name, credentials);
    const granted = await asked;
    await authorizer.require(
      credentials,
      entityReadPermission,
      entity,
      granted,
    );
    return {
      entity,
      viewer: await authorizer.viewerWith(
        granted,
        credentials,
        controls,
        entity,
      ),
    };
  }
}
