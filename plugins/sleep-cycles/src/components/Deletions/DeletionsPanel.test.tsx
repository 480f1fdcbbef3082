import { act, screen } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { Settings } from 'luxon';
import { useState } from 'react';
import { renderTab } from '../../__testUtils__/renderTab';
import { DeletionsPanel } from './DeletionsPanel';

Settings.defaultZone = 'UTC';
Settings.defaultLocale = 'en-GB';

const deletion = {
  id: 'uid',
  cluster: 'dev',
  task: 'conditionalTtl',
  target: { kind: 'ConditionalTTL', name: 'pr-1' },
  dueAt: '2035-01-09T04:39:29Z',
  keptUntil: '2035-01-09T04:39:29Z',
  message: 'It expires at 2035-01-09T04:39:29Z.',
  conditions: [{ expression: 'merged', isMet: false }],
  evaluatedAt: '2035-01-08T11:55:00Z',
};
const view = {
  entityRef: 'component:default/app',
  availability: {
    now: '2035-01-08T12:00:00Z',
    viewer: { mayControl: true },
    deletions: [deletion],
  },
};

it.each([
  [true, '2035-01-08T10:00:00Z', /pr-1 is due, so it is deleted at once.*True/],
  [false, '2035-01-08T10:00:00Z', /as soon as every condition is true.*False/],
  [false, '2035-01-08T15:00:00Z', /to be deleted from Monday 15:00/],
])(
  'Stop keeping asks with fresh results: %s, due %s',
  async (isMet, dueAt, text) => {
    const writes = await renderTab(<DeletionsPanel view={view} />, undefined, {
      'GET /entities/component/default/app/deletions/uid/preview': {
        body: {
          isDue: isMet,
          dueAt,
          conditions: [{ expression: 'merged', isMet }],
        },
      },
    });
    expect(
      screen.getByText(
        'It expires at Tuesday 04:39. Its conditions were last evaluated Monday 11:55.',
      ),
    ).toBeVisible();
    await userEvent.click(screen.getByRole('button', { name: 'Stop keeping' }));
    expect(await screen.findByRole('dialog')).toHaveTextContent(text);
    expect(screen.getByRole('dialog')).toHaveTextContent(
      'idle Knative Service',
    );
    expect(writes).toEqual([]);
  },
);

it('a dialog stays open when a reload moves its row to the next page', async () => {
  let setDeletions;
  function Reloaded() {
    const [deletions, set] = useState([deletion]);
    setDeletions = set;
    const availability = { ...view.availability, deletions };
    return <DeletionsPanel view={{ ...view, availability }} />;
  }
  await renderTab(<Reloaded />, undefined, {
    'GET /entities/component/default/app/deletions/uid/preview': {
      body: { conditions: [] },
    },
  });
  await userEvent.click(screen.getByRole('button', { name: 'Stop keeping' }));
  await screen.findByRole('dialog');

  const sooner = Array.from({ length: 10 }, (_, id) => ({
    ...deletion,
    id,
    target: { kind: 'ConditionalTTL', name: `sooner-${id}` },
  }));
  act(() => setDeletions([...sooner, { ...deletion, message: 'Changed.' }]));
  expect(screen.getByRole('dialog')).toHaveTextContent('pr-1');
  expect(screen.getByText(/^Changed/)).toBeInTheDocument();

  await userEvent.click(screen.getByRole('button', { name: 'Cancel' }));
  expect(screen.getAllByText(/sooner-/)).toHaveLength(10);
  expect(screen.queryByText(/pr-1/)).toBeNull();
});
