import {
  createBackendFeatureLoader,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import {
  ANNOTATION_LOCATION,
  ANNOTATION_ORIGIN_LOCATION,
  Entity,
} from '@backstage/catalog-model';
import catalogPlugin from '@backstage/plugin-catalog-backend';
import {
  catalogProcessingExtensionPoint,
  EntityProviderConnection,
} from '@backstage/plugin-catalog-node';
import { merge } from 'lodash';
import ownersOnly from './ownersOnly';

const LOCATION = 'url:http://127.0.0.1/catalog-info.yaml';
const annotations = {
  [ANNOTATION_LOCATION]: LOCATION,
  [ANNOTATION_ORIGIN_LOCATION]: LOCATION,
};
let provider: EntityProviderConnection;

/** Adds or replaces entities. The catalog works their relations out by itself, a while later. */
export function putEntities(entities: Entity[]): Promise<void> {
  return provider.applyMutation({
    type: 'delta',
    added: entities.map(({ relations, ...entity }) => ({
      entity: merge(entity, { metadata: { annotations } }),
      locationKey: 'trial',
    })),
    removed: [],
  });
}

const providerModule = createBackendModule({
  pluginId: 'catalog',
  moduleId: 'trial',
  register: env =>
    env.registerInit({
      deps: { catalog: catalogProcessingExtensionPoint },
      init: async ({ catalog }) =>
        catalog.addEntityProvider({
          getProviderName: () => 'trial',
          async connect(connection) {
            provider = connection;
          },
        }),
    }),
});

export default createBackendFeatureLoader({
  loader: () => [catalogPlugin, providerModule, ownersOnly],
});
