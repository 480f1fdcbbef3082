import { mockCredentials, mockServices } from '@backstage/backend-test-utils';
import { component } from '../__testUtils__/entities';
import { Authorizer } from './Authorizer';
import { EntityLoader } from './EntityLoader';

function load(name, { found, authorize }) {
  const authorizer = new Authorizer(
    { access: 'policy', admins: [] },
    { authorize },
    mockServices.userInfo(),
  );
  return new EntityLoader(
    {
      getEntityByRef: () =>
        new Promise(resolve => setImmediate(resolve, found)),
    },
    authorizer,
  ).loadWithViewer(
    { kind: 'Component', namespace: 'default', name },
    mockCredentials.user(),
  );
}

const answering = result => async requests => requests.map(() => ({ result }));

describe('an entity with its viewer', () => {
  const found = component('web');

  it('is loaded by a name in any case', async () => {
    expect(
      await load('Web', { found, authorize: answering('ALLOW') }),
    ).toMatchObject({
      entity: { ref: 'component:default/web' },
      viewer: { mayWake: true, mayControl: true },
    });
  });

  it('is refused to a caller who may not read it', () =>
    expect(
      load('web', { found, authorize: answering('DENY') }),
    ).rejects.toThrow('sleep-cycles.entity.read'));

  it('is said to be missing, although the policy has failed first', () =>
    expect(
      load('web', {
        authorize: () => Promise.reject(new Error('No such resource')),
      }),
    ).rejects.toMatchObject({ name: 'NotFoundError' }));

  it('is not another than the one that the policy was asked about', () =>
    expect(
      load('api', { found, authorize: answering('ALLOW') }),
    ).rejects.toMatchObject({
      name: 'NotFoundError',
    }));
});
