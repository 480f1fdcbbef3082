import { newDatabase } from '../__testUtils__/TestBackend';
import { openStores } from '../database/openStores';
import { updateSleepMemory } from './TaskState';
import { withFormerSettings } from './withFormerSettings';

const config = {
  name: 'dev',
  instance: 'default',
  tasks: { sleep: { kinds: ['StatefulSet'], customKinds: [] } },
};

it.each([
  ['a Deployment', { instance: 'default' }, ['Deployment']],
  [
    'a kind that stays',
    { instance: 'default', builtInKind: 'StatefulSet' },
    [],
  ],
  ['the first release, which names no kind', { night: { isOurs: true } }, []],
])('finds the removed kinds in a note of %s', async (_, note, kinds) => {
  const db = newDatabase();
  const { documents } = await openStores({ getClient: async () => db });
  await updateSleepMemory(documents, 'dev', notes =>
    notes.with([['uid', note]]),
  );
  const { formerKinds } = await withFormerSettings(config, documents, 0);
  expect(formerKinds.map(({ kind }) => kind)).toEqual(kinds);
});
