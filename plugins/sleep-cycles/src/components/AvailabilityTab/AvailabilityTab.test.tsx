import { screen, waitFor, within } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { Settings } from 'luxon';
import { refusal, renderTab } from '../../__testUtils__/renderTab';
import { AvailabilityTab } from './AvailabilityTab';

Settings.defaultZone = 'Europe/London';
Settings.defaultLocale = 'en-GB';

const PATH = '/entities/component/default/api';
const entityWith = annotations => ({
  apiVersion: 'v1',
  kind: 'Component',
  metadata: { name: 'api', annotations },
});
const workload = {
  kind: 'Deployment',
  namespace: 'shop',
  name: 'api',
  state: 'asleep',
  replicas: 0,
  ready: 0,
  saved: 3,
  hasCount: true,
};
const asleep = {
  name: 'dev',
  state: 'asleep',
  cause: { type: 'schedule', entityRef: 'system:default/shop' },
  next: { state: 'awake', at: '2035-01-15T06:30:00Z' },
  schedule: { awake: 'Mon 07:30-20:00', timezone: 'Europe/Rome' },
  windows: [{ start: '2035-01-15T06:30:00Z', end: '2035-01-15T19:00:00Z' }],
  workloads: [workload],
};
const awake = {
  ...asleep,
  state: 'awake',
  next: { state: 'asleep', at: '2035-01-13T00:00:00Z' },
};
const theirOverride = {
  id: 'one',
  entityRef: 'system:default/shop',
  state: 'awake',
  reason: '<b>demo</b> {{who}}',
  createdBy: 'user:default/owner',
  createdAt: '2035-01-12T21:00:00Z',
  until: '2035-01-13T02:00:00Z',
};

function availability(cluster = asleep, more = {}) {
  const viewer = { ref: 'user:default/guest', mayWake: true, mayControl: true };
  return {
    body: {
      now: '2035-01-12T22:00:00Z',
      problems: [],
      deletions: [],
      overrides: [],
      clusters: [cluster],
      viewer,
      maxOverrideSeconds: 14 * 86_400,
      ...more,
    },
  };
}

function show(
  answer,
  routes = {},
  entity = entityWith({ 'backstage.io/kubernetes-id': 'api' }),
) {
  return renderTab(<AvailabilityTab />, entity, {
    [`GET ${PATH}`]: answer,
    [`GET ${PATH}/history`]: { body: { items: [] } },
    [`POST ${PATH}/overrides`]: { status: 201 },
    ...routes,
  });
}

async function press(name, role = 'button') {
  const control = await screen.findByRole(role, { name });
  await waitFor(() => expect(control).toBeEnabled());
  await userEvent.click(control);
}

/** The backend's answer to a question about an override. */
const previewing = ({ replaces = [], outcomes }) => ({
  [`POST ${PATH}/overrides/preview`]: ({ state, until, key, for: length }) => ({
    body: {
      until:
        until ??
        new Date(Date.parse('2035-01-12T22:00:00Z') + length.seconds * 1000),
      replaces: key ? [] : replaces,
      outcomes: outcomes ?? [{ state, count: 1 }],
    },
  }),
});
const dialogSays = text =>
  waitFor(() => expect(screen.getByRole('dialog')).toHaveTextContent(text));

describe('the Availability tab', () => {
  it("says the state, until when and why, in the viewer's zone or the schedule's", async () => {
    await show(availability());
    expect(
      await screen.findByText(
        'Asleep until Monday 06:30, by the schedule of system shop',
      ),
    ).toBeVisible();
    await press("Schedule's time", 'radio');
    expect(
      screen.getByText(
        'Asleep until Monday 07:30, by the schedule of system shop',
      ),
    ).toBeVisible();
    expect(
      screen.getByRole('gridcell', { name: /Monday.* awake 07:30–20:00/ }),
    ).toBeVisible();
  });

  it('reads the week out day by day, with overrides cut at midnight, and moves by arrow keys', async () => {
    await show(availability(asleep, { overrides: [theirOverride] }));
    const days = await screen.findAllByRole('gridcell');
    expect(days[0]).toHaveAccessibleName(
      'Friday 12 January: asleep all day; Kept awake 21:00–24:00; now 22:00',
    );
    await userEvent.click(days[0]);
    await userEvent.keyboard('{ArrowDown}');
    expect(document.activeElement).toHaveAccessibleName(
      'Saturday 13 January: asleep all day; Kept awake 00:00–02:00',
    );
    await userEvent.keyboard('{End}');
    expect(days[6]).toHaveFocus();
  });

  it("lists a backend module's resources, without counts, and says why one is skipped", async () => {
    const skip = { reason: 'cannot-sleep', message: 'It has a read replica.' };
    const resources = [
      { id: 'orders-db', kind: 'Database', state: 'asleep' },
      { id: 'users-db', kind: 'Database', state: 'awake', skip },
    ];
    await show(availability({ ...asleep, resources }));
    const table = await screen.findByRole('table', { name: 'Cloud resources' });
    expect(
      within(table)
        .getAllByRole('row')
        .map(row => [...row.cells].map(cell => cell.textContent)),
    ).toEqual([
      ['Name', 'State', 'Last start took'],
      ['orders-dbDatabase', 'Asleep', '–'],
      ['users-dbDatabase', 'Awake', '–'],
      ['It has a read replica.'],
    ]);
  });

  it('shows the table for an entity that has resources, and no workload or schedule', async () => {
    const resources = [{ id: 'orders-db', kind: 'Database', state: 'awake' }];
    const cause = { type: 'unscheduled' };
    await show(
      availability({
        name: 'dev',
        state: 'awake',
        cause,
        windows: [],
        workloads: [],
        resources,
      }),
    );
    expect(
      await screen.findByRole('rowheader', { name: /orders-db/ }),
    ).toBeVisible();
  });

  it('wakes with one press, and follows the pods', async () => {
    const states = [
      asleep,
      ...[1, 3].map(ready => ({
        ...awake,
        state: ready < 3 ? 'waking' : 'awake',
        workloads: [{ ...workload, replicas: 3, ready }],
      })),
    ];
    const writes = await show(() =>
      availability(states.length > 1 ? states.shift() : states[0]),
    );
    await press('Wake');
    expect(await screen.findByText('1 of 3')).toBeVisible();
    expect(
      await screen.findByText('3 of 3', {}, { timeout: 8000 }),
    ).toBeVisible();
    expect(writes).toEqual([
      {
        route: `POST ${PATH}/overrides`,
        body: { state: 'awake', for: { seconds: 7200 }, cluster: 'dev' },
      },
    ]);
  });

  it('stays awake longer from the time it would sleep, within the limit', async () => {
    const writes = await show(
      availability(awake, { maxOverrideSeconds: 5 * 3600 }),
    );
    await press('Stay awake longer');
    expect(
      within(screen.getByRole('dialog'))
        .getAllByRole('radio')
        .map(radio => radio.value),
    ).toEqual(['1 hour', '2 hours', 'As long as allowed', 'until']);
    await press('2 hours', 'radio');
    await userEvent.type(
      screen.getByRole('textbox', { name: /Reason/ }),
      'release',
    );
    await press('Stay awake');
    expect(writes[0].body).toEqual({
      state: 'awake',
      until: '2035-01-13T02:00:00.000Z',
      reason: 'release',
      cluster: 'dev',
    });
  });

  it('asks before it sleeps, warns of a stronger override, and shows a refusal', async () => {
    const writes = await show(
      availability(awake, { overrides: [theirOverride] }),
      {
        [`POST ${PATH}/overrides`]: refusal(400, 'Too long'),
        ...previewing({
          outcomes: [
            {
              state: 'awake',
              count: 1,
              cause: { type: 'override', override: theirOverride },
            },
          ],
        }),
      },
    );
    await press('Sleep now');
    await dialogSays('It stays awake. An override from owner keeps it awake.');
    expect(writes).toEqual([]);
    await press('Put to sleep');
    expect(await screen.findByText('Too long')).toBeVisible();
    expect(writes[0].body).toEqual({
      state: 'asleep',
      until: '2035-01-15T06:30:00.000Z',
      cluster: 'dev',
    });
  });

  it('shows who set an override and why, as text, and ends it where it was set', async () => {
    const writes = await show(
      availability(awake, { overrides: [theirOverride] }),
    );
    expect(
      await screen.findByRole('list', { name: 'Overrides' }),
    ).toHaveTextContent(
      'Kept awake until Saturday 02:00 by owner · <b>demo</b> {{who}} · set on system shop',
    );
    await press(/^End/);
    expect(writes[0].route).toBe(
      'DELETE /entities/system/default/shop/overrides/one',
    );
  });

  it('does not offer to end an inherited override to someone who controls only this entity', async () => {
    const viewer = { mayWake: true, mayControl: true, mayEnd: [] };
    await show(availability(asleep, { overrides: [theirOverride], viewer }));
    expect(await screen.findByRole('button', { name: /^End/ })).toBeDisabled();
  });

  it('says which controls the viewer may not use', async () => {
    await show(
      availability(awake, {
        overrides: [theirOverride],
        viewer: {
          ref: 'user:default/guest',
          mayWake: true,
          mayControl: false,
          owners: ['group:default/shop-team'],
        },
      }),
    );
    expect(
      await screen.findByText(/overrides, ask group shop-team\.$/),
    ).toBeVisible();
    for (const name of ['Sleep now', 'Suspend', /^End/])
      expect(screen.getByRole('button', { name })).toBeDisabled();
    expect(
      screen.getByRole('button', { name: 'Stay awake longer' }),
    ).toBeEnabled();
  });

  it('shows problems and skips with their remedies', async () => {
    const problems = [
      {
        entityRef: 'system:default/shop',
        annotation: 'sleep-cycles/awake',
        message: '"Fry" is not a day',
      },
    ];
    await show(
      availability(
        {
          ...awake,
          workloads: [
            {
              ...workload,
              skip: { reason: 'any', message: 'Finish the rollout.' },
            },
          ],
        },
        { problems },
      ),
    );
    expect(
      await screen.findByText(
        'sleep-cycles/awake on system shop cannot be followed',
      ),
    ).toBeVisible();
    expect(screen.getByText(/"Fry" is not a day/)).toBeVisible();
    expect(screen.getByText('Finish the rollout.')).toBeVisible();
  });

  it('says when the catalog has refused the latest version of the entity', async () => {
    const message = '"annotations.sleep-cycles/asleep-replicas" is not valid';
    const type = 'backstage.io/catalog-processing';
    await show(
      availability(),
      {},
      {
        ...entityWith({ 'backstage.io/kubernetes-id': 'api' }),
        status: { items: [{ type, level: 'error', message }] },
      },
    );
    expect(await screen.findByText(/stays in force/)).toHaveTextContent(
      message,
    );
  });

  it("shows what is due for deletion with each condition's result, and extends it", async () => {
    const conditions = [
      { expression: 'a == 1', isMet: false },
      { expression: 'b.c', error: 'no such key' },
    ];
    const deletions = [
      {
        id: 'uid',
        cluster: 'dev',
        target: { kind: 'ConditionalTTL', namespace: 'shop', name: 'pr-7' },
        dueAt: '2035-01-13T09:00:00Z',
        message: '',
        conditions,
      },
    ];
    const writes = await show(availability(asleep, { deletions }));
    expect(
      await screen.findByRole('list', { name: 'Due for deletion' }),
    ).toHaveTextContent(
      /To be deleted from Saturday 09:00.*shop\/pr-7 · dev.*Falsea == 1Errorb.cno such key/,
    );
    await press("Schedule's time", 'radio');
    expect(screen.getByText(/To be deleted from Saturday 10:00/)).toBeVisible();
    await press('Extend by a day');
    expect(writes).toEqual([
      { route: `PUT ${PATH}/deletions/uid/reprieve`, body: { for: '1d' } },
    ]);
  });

  it('says once for each task that deletions are paused, and when a row may be out of date', async () => {
    const paused = {
      cluster: 'dev',
      task: 'idleKnative',
      target: { kind: 'Service', namespace: 'shop', name: 'pr-7' },
      dueAt: '2035-01-12T09:00:00Z',
      message: '',
      suspension: { by: 'user:default/admin' },
    };
    const deletions = [
      { ...paused, id: 'overdue' },
      { ...paused, id: 'kept', dueAt: undefined, keptUntil: 'forever' },
      {
        ...paused,
        id: 'other',
        cluster: 'lab',
        suspension: undefined,
        isStale: true,
      },
    ];
    await show(availability(asleep, { deletions }), {
      [`GET ${PATH}/deletions/kept/preview`]: {
        body: { isDue: true, conditions: [] },
      },
    });
    expect(await screen.findByText(/^Deletions are paused/)).toHaveTextContent(
      'on dev for Idle Knative Services',
    );
    expect(screen.getByText(/is suspended by admin/)).toBeVisible();
    expect(
      screen.getByRole('list', { name: 'Due for deletion' }),
    ).toHaveTextContent(
      /once the task is resumedPaused.*indefinitelyPaused.*deletion nowService.*its last known state/,
    );
    await press('Stop keeping');
    expect(await screen.findByRole('dialog')).toHaveTextContent(
      'deleted as soon as the task is resumed',
    );
  });

  it('says who needs it, and shows those hours, holidays by name, and a snippet', async () => {
    const skip = {
      message: 'Argo CD undid it.',
      snippet: 'ignoreDifferences: []',
    };
    const needed = {
      cause: { type: 'dependency', entityRef: 'component:default/checkout' },
      neededWindows: [
        { start: '2035-01-13T09:00:00Z', end: '2035-01-13T10:00:00Z' },
      ],
    };
    await show(
      availability({
        ...awake,
        ...needed,
        holidays: [{ date: '2035-01-13', name: 'shutdown' }],
        workloads: [{ ...workload, skip }],
      }),
    );
    expect(
      await screen.findByText(
        'Awake until Saturday 00:00, because checkout needs it',
      ),
    ).toBeVisible();
    expect(screen.getAllByRole('gridcell')[1]).toHaveAccessibleName(
      'Saturday 13 January: shutdown; needed by others 09:00–10:00',
    );
    expect(screen.getByText('ignoreDifferences: []')).toBeVisible();
  });

  it('names a holiday on the day of a distant viewer on which most of it falls', async () => {
    await show(
      availability({
        ...asleep,
        schedule: { awake: 'Mon 07:30-20:00', timezone: 'Pacific/Auckland' },
        holidays: [{ date: '2035-01-14', name: 'shutdown' }],
      }),
    );
    expect((await screen.findAllByRole('gridcell'))[1]).toHaveAccessibleName(
      'Saturday 13 January: shutdown; asleep all day',
    );
  });

  it('pages through history', async () => {
    const entry = name => ({
      id: name,
      at: '2035-01-11T19:00:00Z',
      action: 'sleep',
      outcome: 'done',
      target: { name },
      message: '',
    });
    await show(availability(), {
      [`GET ${PATH}/history`]: {
        body: { items: [entry('newer')], nextCursor: '7' },
      },
      [`GET ${PATH}/history?limit=10&cursor=7`]: {
        body: { items: [entry('older')] },
      },
    });
    await press('Show older');
    expect(await screen.findByText('Put older to sleep')).toBeVisible();
    expect(screen.getByText('Put newer to sleep')).toBeVisible();
  });

  it('recovers from an error', async () => {
    const answers = [refusal(500, 'The database is down'), availability()];
    await show(() => answers.shift());
    expect(await screen.findByText('The database is down')).toBeVisible();
    await press('Try again');
    await waitFor(() =>
      expect(screen.getByRole('region', { name: 'dev' })).toBeVisible(),
    );
  });

  it('shows that it is loading', async () => {
    await show(() => new Promise(() => {}));
    expect(
      await screen.findByRole('progressbar', { name: 'Loading' }),
    ).toBeVisible();
  });

  it.each([
    [
      'no permission',
      refusal(403, 'No'),
      undefined,
      /sleep-cycles.entity.read/,
    ],
    [
      'no workloads',
      availability({
        ...asleep,
        cause: { type: 'exception', reason: 'no-workloads' },
      }),
      undefined,
      /No workloads found/,
    ],
    [
      'no clusters',
      availability(asleep, { clusters: [] }),
      undefined,
      /manages no cluster/,
    ],
    [
      'no Kubernetes annotation',
      availability(asleep, { clusters: [] }),
      entityWith({}),
      /Missing Annotation/,
    ],
  ])('explains %s', async (_, answer, entity, text) => {
    await show(answer, {}, entity);
    expect(await screen.findByText(text)).toBeVisible();
  });
});

describe('with 200 environments', () => {
  const environment = (namespace, name, more) => ({
    ...asleep,
    namespace,
    name,
    isManaged: true,
    urls: [],
    ...more,
  });
  const environments = [
    ...Array.from({ length: 198 }, (_, index) =>
      environment(`pr-${198 - index}`, 'preview'),
    ),
    environment('qa', 'qa', {
      state: 'failed',
      cause: { type: 'exception', message: 'The quota is full.' },
    }),
    environment('prod', undefined, { isManaged: false }),
  ];
  const cluster = {
    ...asleep,
    environments,
    cause: { type: 'parts', of: 'environments', awake: 0, total: 199 },
  };
  const shownRows = () =>
    [...screen.getByRole('list', { name: 'Environments' }).children].map(row =>
      row.getAttribute('aria-label'),
    );

  it('does not ask for a schedule where the environments have one', async () => {
    await show(availability({ ...cluster, schedule: undefined }));
    await screen.findByText('0 of 199 environments are awake');
    expect(screen.queryByText('Give it a schedule')).toBeNull();
  });

  it('does not call a part asleep while some of its environments are awake', async () => {
    const part = (name, count) => ({
      entityRef: `component:default/${name}`,
      clusters: [{ ...cluster, cause: { ...cluster.cause, awake: count } }],
    });
    const items = [part('basket', 1), part('search', 0)];
    await show(availability(asleep, { parts: { items, total: 2 } }));
    expect(
      await screen.findByRole('region', { name: 'Parts' }),
    ).toHaveTextContent(/dev: Partly awake1 of 199.*dev: Asleep0 of 199/);
  });

  it('pages, lists the few before the many, and finds a failure by its state', async () => {
    await show(availability(cluster));
    await screen.findByText('0 of 199 environments are awake');
    expect(shownRows().slice(0, 4)).toEqual(['prod', 'qa', 'pr-1', 'pr-2']);
    expect(screen.queryByRole('button', { name: 'Wake prod' })).toBeNull();
    await press('Next');
    expect(shownRows().slice(0, 2)).toEqual(['pr-9', 'pr-10']);
    await userEvent.type(screen.getByRole('searchbox'), ' FAILED');
    expect(shownRows()).toEqual(['qa']);
  });

  it('wakes one with one press, and all only after asking', async () => {
    const writes = await show(availability(cluster));
    await press('Wake pr-2');
    await waitFor(() =>
      expect(writes).toMatchObject([
        { body: { state: 'awake', cluster: 'dev', namespace: 'pr-2' } },
      ]),
    );
    expect(screen.queryByRole('button', { name: 'Wake' })).toBeNull();
    await press('Wake all…');
    expect(await screen.findByRole('dialog')).toHaveTextContent(
      'in all 199 environments',
    );
  });

  it('puts all to sleep only until the first window of any', async () => {
    const saturday = {
      start: '2035-01-13T06:00:00Z',
      end: '2035-01-13T20:00:00Z',
    };
    const writes = await show(
      availability({
        ...cluster,
        cause: { ...cluster.cause, awake: 1 },
        environments: [
          ...environments,
          environment('demo', 'demo', { windows: [saturday] }),
        ],
      }),
      previewing({}),
    );
    await press('Sleep now');
    await press('Put to sleep');
    expect(writes[0].body.until).toBe('2035-01-13T06:00:00.000Z');
  });

  it("shows the history and savings of one environment's cluster only", async () => {
    const here = 'namespace=qa&cluster=dev';
    const entry = {
      id: '1',
      at: '2035-01-11T19:00:00Z',
      action: 'sleep',
      outcome: 'done',
      target: { name: 'on-dev' },
      message: '',
    };
    await show(availability(cluster), {
      [`GET ${PATH}/history?limit=10&${here}`]: { body: { items: [entry] } },
      [`GET ${PATH}/savings?${here}`]: {
        body: [{ days: 7, cpuHours: 321, memoryGibHours: 0 }],
      },
    });
    await press('Details of qa');
    expect(await screen.findByText(/on-dev/)).toBeVisible();
    expect(await screen.findByText(/321/)).toBeVisible();
  });
});

describe('the controls', () => {
  const own = {
    ...theirOverride,
    entityRef: 'component:default/api',
    createdBy: 'user:default/guest',
    reason: 'load test',
    until: '2035-01-15T22:00:00Z',
  };
  const parts = count => ({
    ...awake,
    next: undefined,
    cause: { type: 'parts', awake: count, total: 3 },
  });

  it('Wake keeps the end and the reason of a longer hold', async () => {
    const writes = await show(
      availability(parts(2)),
      previewing({ replaces: [own] }),
    );
    await press('Wake');
    await dialogSays(
      /Kept awake until Monday 22:00 by you · load test.*not cut short.*Ends Monday 22:00/,
    );
    expect(writes).toEqual([]);
    await press('Wake');
    expect(writes[0].body).toEqual({
      state: 'awake',
      until: own.until,
      reason: 'load test',
      cluster: 'dev',
    });
  });

  it("Wake neither shortens one environment's hold nor spreads it to the others", async () => {
    const writes = await show(
      availability(),
      previewing({ replaces: [{ ...own, namespace: 'pr-1' }] }),
    );
    await press('Wake');
    await dialogSays('not cut short');
    await press('Wake');
    expect(writes[0].body).toMatchObject({
      for: { seconds: 7200 },
      key: expect.any(String),
    });
  });

  it.each([
    [
      "would end the viewer's own suspension",
      { replaces: [{ ...own, state: 'suspended' }] },
      'This replaces an override of yours.Suspended until Monday 22:00 by you',
    ],
    [
      "is outranked by another's suspension",
      {
        outcomes: [
          {
            state: 'suspended',
            count: 1,
            until: theirOverride.until,
            cause: {
              type: 'override',
              override: { ...theirOverride, state: 'suspended' },
            },
          },
        ],
      },
      'This has no effect now.It stays suspended until Saturday 02:00. It was suspended by owner.',
    ],
    [
      'leaves some workloads as they are',
      {
        outcomes: [
          { state: 'awake', count: 5 },
          { state: 'suspended', count: 2 },
        ],
      },
      'This has no effect on 2 of 7 workloads.2 workloads stay suspended.',
    ],
  ])('Wake asks first if it %s', async (_, preview, text) => {
    const writes = await show(availability(), previewing(preview));
    await press('Wake');
    await dialogSays(text);
    expect(writes).toEqual([]);
  });

  it('Stay awake longer keeps the reason', async () => {
    const writes = await show(
      availability(awake),
      previewing({ replaces: [{ ...own, until: awake.next.at }] }),
    );
    await press('Stay awake longer');
    await press('Stay awake');
    expect(writes[0].body).toMatchObject({
      until: '2035-01-13T01:00:00.000Z',
      reason: 'load test',
    });
  });

  it('Stay awake longer counts from now once the time of sleep has passed', async () => {
    let cluster = { ...awake, state: 'waking' };
    const writes = await show(() => availability(cluster), previewing({}));
    await press('Stay awake longer');
    cluster = asleep;
    await screen.findByText('Ends Friday 23:00.', {}, { timeout: 8000 });
    await press('Stay awake');
    expect(writes[0].body).toEqual({
      state: 'awake',
      for: { seconds: 3600 },
      cluster: 'dev',
    });
  });

  it('neither promise nor draw a sleep while another service needs it', async () => {
    const cause = {
      type: 'dependency',
      entityRef: 'component:default/checkout',
    };
    const neededWindows = [
      { start: '2035-01-12T08:00:00Z', end: '2035-01-12T23:00:00Z' },
    ];
    await show(
      availability(
        { ...awake, cause, neededWindows },
        { overrides: [{ ...theirOverride, state: 'asleep' }] },
      ),
      previewing({ outcomes: [{ state: 'awake', count: 1, cause }] }),
    );
    expect(await screen.findByText('No effect now')).toBeVisible();
    expect(screen.getAllByRole('gridcell')[0]).toHaveAccessibleName(
      /Kept asleep 23:00–24:00/,
    );
    await press('Sleep now');
    await dialogSays('It stays awake. It is needed by component checkout.');
    expect(screen.queryByText(/Its pods stop now/)).toBeNull();
  });

  it('mark a wake under a suspension as having no effect', async () => {
    const overrides = [
      own,
      { ...theirOverride, id: 'two', state: 'suspended' },
    ];
    await show(availability(asleep, { overrides }));
    const list = await screen.findByRole('list', { name: 'Overrides' });
    expect(
      [...list.children].map(row => row.textContent.includes('No effect now')),
    ).toEqual([true, false]);
    expect(screen.getAllByRole('gridcell')[0]).not.toHaveAccessibleName(
      /Kept awake/,
    );
  });

  it("mark a wake under a suspension of the service's only namespace", async () => {
    const frozen = {
      ...theirOverride,
      id: 'two',
      entityRef: '',
      cluster: 'dev',
      namespace: 'shop',
      state: 'suspended',
    };
    const environments = [
      { ...asleep, namespace: 'shop', isManaged: true, urls: [] },
    ];
    await show(
      availability(
        { ...asleep, environments },
        { overrides: [theirOverride, frozen] },
      ),
    );
    const { children } = await screen.findByRole('list', { name: 'Overrides' });
    expect(
      [...children].map(row => row.textContent.includes('No effect now')),
    ).toEqual([true, false]);
  });

  it('Stay awake longer says when the limit does not reach the time of sleep', async () => {
    await show(
      availability(awake, { maxOverrideSeconds: 3600 }),
      previewing({}),
    );
    await press('Stay awake longer');
    await dialogSays('This ends before it would go to sleep');
    expect(screen.getByRole('dialog')).not.toHaveTextContent('stays up past');
  });

  it('do not offer Wake when every part is awake', async () => {
    await show(availability(parts(3)));
    expect(
      await screen.findByRole('button', { name: 'Keep awake…' }),
    ).toBeEnabled();
    expect(screen.queryByRole('button', { name: 'Wake' })).toBeNull();
  });

  it("drop one button's error once another succeeds", async () => {
    let isOffline = true;
    await show(availability(), {
      [`POST ${PATH}/overrides`]() {
        if (isOffline) throw new TypeError('Failed to fetch');
        return { status: 201 };
      },
    });
    await press('Wake');
    await screen.findByText('Failed to fetch');
    isOffline = false;
    await press('Wake for…');
    await press('Wake');
    await waitFor(() =>
      expect(screen.queryByText('Failed to fetch')).toBeNull(),
    );
  });
});

describe('the schedule editor', () => {
  const CRONS = { sleepCron: '0 20 * * *', wakeCron: '0 8 * * *' };
  const answer = ({ draft = CRONS, cluster }) => ({
    body: {
      draft,
      add: draft.awake
        ? { [`sleep-cycles/awake.${cluster}`]: draft.awake }
        : {},
      remove: draft.awake ? { 'sleep-cycles/sleep-cron': CRONS.sleepCron } : {},
      problems: draft.awake?.endsWith('?')
        ? [
            {
              entityRef: 'component:default/api',
              annotation: 'sleep-cycles/awake',
              message: 'Not a window',
            },
          ]
        : [],
      alsoChanges: draft.awake ? [{ cluster: 'lab' }] : [],
      windows: asleep.windows,
      holidays: [{ date: '2035-01-13', name: 'stocktaking' }],
      timezone: 'Asia/Tokyo',
    },
  });

  it("starts from the entity's crons, and gives the lines to remove and to paste", async () => {
    const user = userEvent.setup();
    const copy = jest.spyOn(window.navigator.clipboard, 'writeText');
    const preview = jest.fn(answer);
    await show(availability({ ...awake, schedule: undefined }), {
      [`POST ${PATH}/schedule/preview`]: preview,
    });
    expect(
      await screen.findByRole('textbox', { name: 'Sleep cron' }),
    ).toHaveValue('0 20 * * *');
    expect(
      screen.getByText('This is what its annotations say now.'),
    ).toBeVisible();
    expect(screen.getByText('stocktaking')).toBeVisible();

    await press('Windows', 'radio');
    await user.click(await screen.findByRole('button', { name: 'Copy YAML' }));
    expect(preview.mock.lastCall[0].draft).toEqual({
      awake: 'Mon-Fri 07:30-20:00',
    });
    expect(copy).toHaveBeenCalledWith(
      '    sleep-cycles/awake.dev: Mon-Fri 07:30-20:00\n',
    );
    expect(screen.getByRole('region', { name: /^Remove/ })).toHaveTextContent(
      'sleep-cycles/sleep-cron: 0 20 * * *',
    );
    expect(
      screen.getByText('This also changes its hours in: lab.'),
    ).toBeVisible();

    await user.type(screen.getByRole('textbox', { name: 'Awake' }), '?');
    expect(await screen.findByText(/Not a window/)).toBeVisible();
    expect(screen.queryByRole('button', { name: 'Copy YAML' })).toBeNull();
  });
});
