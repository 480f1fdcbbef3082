import { createBackendFeatureLoader } from '@backstage/backend-plugin-api';
import awsModule from 'backstage-plugin-sleep-cycles-backend-module-aws';
import { AwsStandIn } from 'sleep-cycles-sandbox';
import { entity } from './entities';
import { MONDAY_NIGHT } from './TestBackend';

/** A Resource that names a cloud resource as AWS's catalog providers do. */
export const resource = (name, arn, annotations = { awake: 'on-demand' }) =>
  entity(
    `resource:${name}`,
    { 'amazonaws.com/arn': arn, ...annotations },
    { owner: 'group:team' },
  );

/** moto and its proxy for a test file. A stop or a start lasts until the test ends it. */
export function useAws(world) {
  const cloud = {
    start: ({ cluster, features = [], ...options }) =>
      world.startBackend({
        at: MONDAY_NIGHT,
        // Given a bare module, the test backend would add an empty plugin for it.
        features: [
          createBackendFeatureLoader({ loader: () => [awsModule] }),
          ...features,
        ],
        root: cloud.aws.rootConfig,
        cluster: { providers: { aws: cloud.aws.settings }, ...cluster },
        ...options,
      }),
    /** The clock runs meanwhile, so that the next poll comes soon. */
    expectState: (backend, arn, state) =>
      backend.stepUntil('2s', async () =>
        expect((await cloud.aws.read(arn)).state).toBe(state),
      ),
    expectShown: (backend, name, expected) =>
      backend.stepUntil('2s', async () => {
        const { clusters } = await backend.get(
          `/entities/resource/default/${name}`,
        );
        expect(clusters[0].resources).toMatchObject([expected]);
      }),
    async putToSleep(backend, name, arn) {
      await cloud.expectState(backend, arn, 'stopping');
      cloud.aws.advance(arn);
      await cloud.expectShown(backend, name, { state: 'asleep' });
    },
    writes: () =>
      cloud.aws.requests.filter(action => !/:(Describe|List|Get)/.test(action)),
  };
  beforeAll(async () => {
    cloud.aws = await AwsStandIn.start();
  });
  afterEach(() => cloud.aws.reset());
  afterAll(() => cloud.aws?.stop());
  return cloud;
}
