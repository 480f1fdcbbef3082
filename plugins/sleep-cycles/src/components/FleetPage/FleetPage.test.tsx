import { screen, waitFor } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { useLocation, useNavigate } from 'react-router-dom';
import { refusal, renderTab } from '../../__testUtils__/renderTab';
import { FleetPage } from './FleetPage';

const saved = (name, cpuHours) => ({ name, cpuHours, memoryGibHours: 0 });
const fleet = rows => ({
  body: {
    now: '2035-01-08T12:00:00Z',
    owners: [],
    counts: {
      asleep: 26,
      overrides: 0,
      problems: 0,
      unscheduled: 0,
      savings: 0,
      namespaces: 0,
      upcoming: 0,
      unused: 0,
    },
    rows,
    savings: {
      ...saved('', 3),
      byDay: [saved('2035-01-07', 1), saved('2035-01-08', 2)],
      byCluster: [],
      byOwner: [],
    },
  },
});

const dev = { name: 'dev', missingPermissions: [], tasks: [] };
const row = name => ({ entityRef: `component:default/${name}` });
const route = ({ list = 'asleep', offset = 0, more = '' }) =>
  `GET /fleet?list=${list}&days=30&measure=requests&offset=${offset}&limit=25${more}`;
const link = name => screen.findByRole('link', { name });
const press = name => userEvent.click(screen.getByRole('button', { name }));

/** Stands in for the browser's address bar and its Back button. */
function Browser({ opens }) {
  const navigate = useNavigate();
  return (
    <>
      <output aria-label="Address">{useLocation().search}</output>
      <button onClick={() => navigate(opens)}>Open</button>
      <button onClick={() => navigate(-1)}>Back</button>
    </>
  );
}

const show = (routes, opens) =>
  renderTab(
    <>
      <Browser opens={opens} />
      <FleetPage />
    </>,
    undefined,
    {
      'GET /clusters': { body: [dev] },
      'GET /fleet': fleet([row('first')]),
      ...routes,
    },
  );

describe('the fleet page', () => {
  it('says when the lists are older than the request', async () => {
    const { body } = fleet([row('first')]);
    await show({
      'GET /fleet': { body: { ...body, listedAt: '2035-01-08T11:59:30Z' } },
    });
    expect(await screen.findByText(/These are from \d\d:\d9\./)).toBeVisible();
  });

  it('follows a link that has a cluster’s alias', async () => {
    await show(
      { 'GET /clusters': { body: [{ ...dev, alias: 'old' }] } },
      '?cluster=old',
    );
    await press('Open');
    await waitFor(() =>
      expect(screen.getByLabelText('Address')).toHaveTextContent(
        '?cluster=dev',
      ),
    );
  });

  it('shows trouble, draws savings to scale and as figures, and pages', async () => {
    await show({
      'GET /clusters': { body: [{ ...dev, error: 'ECONNREFUSED' }] },
      [route({ offset: 25 })]: fleet([row('last')]),
    });
    await link('first');
    expect(screen.getByText(/ECONNREFUSED/)).toBeVisible();
    expect(screen.getByText(/awake on dev is unknown/)).toBeVisible();
    expect(
      screen
        .getAllByRole('listitem', { name: /CPU-hours/ })
        .map(bar => bar.style.height),
    ).toEqual(['50%', '100%']);
    await userEvent.click(screen.getByText('Show the figure for each day'));
    expect(screen.getAllByRole('row')[0]).toHaveTextContent(/8.*2 CPU-hours/);
    await press('Next');
    expect(await link('last')).toHaveAttribute(
      'href',
      '/catalog/default/component/last/availability',
    );
  });

  it('shows no old rows or totals under a new filter, while it loads or after it fails', async () => {
    let answer;
    await show({
      [route({ more: '&cluster=dev' })]: () =>
        new Promise(resolve => (answer = resolve)),
    });
    await link('first');
    await press(/Cluster$/);
    await userEvent.click(screen.getByRole('option', { name: 'dev' }));
    const expectNothingOld = () =>
      expect(screen.queryAllByText(/first|CPU-hours|\(26\)/)).toEqual([]);
    expectNothingOld();
    await waitFor(() => answer(refusal(500, 'The database is down')));
    expect(await screen.findByRole('alert')).toHaveTextContent(
      /could not be loaded.*The database is down/,
    );
    expectNothingOld();
  });

  it('keeps its choices in the URL, and shows an owner who has no rows left', async () => {
    const more = '&owner=group%3Adefault%2Fgone';
    await show(
      {
        [route({ more })]: fleet([row('theirs')]),
        [route({ list: 'problems', more })]: fleet([row('broken')]),
        [route({ list: 'problems', more: `${more}&search=fo` })]: fleet([
          row('found'),
        ]),
      },
      '?owner=group:default/gone',
    );
    await press('Open');
    await link('theirs');
    expect(screen.getByRole('button', { name: /Owner$/ })).toHaveTextContent(
      'group gone',
    );
    await press(/^Problems/);
    await link('broken');
    await userEvent.type(screen.getByRole('searchbox'), 'fo');
    await link('found');
    expect(screen.getByLabelText('Address')).toHaveTextContent(
      '?owner=group%3Adefault%2Fgone&list=problems&search=fo',
    );
    await press('Back');
    await link('theirs');
    expect(screen.getByRole('searchbox')).toHaveValue('');
  });

  it('turns to the last page of a list that has shrunk', async () => {
    await show(
      {
        [route({ offset: 325 })]: fleet([]),
        [route({ offset: 25 })]: fleet([row('last')]),
      },
      '?offset=325',
    );
    await press('Open');
    await link('last');
    expect(screen.getByText('26–26 of 26')).toBeVisible();
  });
});
