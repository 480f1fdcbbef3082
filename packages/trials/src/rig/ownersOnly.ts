import {
  createBackendFeatureLoader,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import authPlugin from '@backstage/plugin-auth-backend';
import guestProvider from '@backstage/plugin-auth-backend-module-guest-provider';
import {
  catalogConditions,
  createCatalogConditionalDecision,
} from '@backstage/plugin-catalog-backend/alpha';
import permissionPlugin from '@backstage/plugin-permission-backend';
import {
  AuthorizeResult,
  isResourcePermission,
} from '@backstage/plugin-permission-common';
import { PermissionPolicy } from '@backstage/plugin-permission-node';
import { policyExtensionPoint } from '@backstage/plugin-permission-node/alpha';

const handle: PermissionPolicy['handle'] = async ({ permission }, user) =>
  isResourcePermission(permission, 'catalog-entity')
    ? createCatalogConditionalDecision(
        permission,
        catalogConditions.isEntityOwner({
          claims: user?.info.ownershipEntityRefs ?? [],
        }),
      )
    : { result: AuthorizeResult.ALLOW };

const policyModule = createBackendModule({
  pluginId: 'permission',
  moduleId: 'owners-only',
  register: env =>
    env.registerInit({
      deps: { policies: policyExtensionPoint },
      init: async ({ policies }) => policies.setPolicy({ handle }),
    }),
});

/** Sign-in for a guest, and a policy that shows users only the entities of their own groups. No policy applies to a service. */
export default createBackendFeatureLoader({
  loader: () => [authPlugin, guestProvider, permissionPlugin, policyModule],
});
