import { screen } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { Settings } from 'luxon';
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
