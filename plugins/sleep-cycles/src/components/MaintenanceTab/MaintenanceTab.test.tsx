import { act, screen, waitFor, within } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { Settings } from 'luxon';
import { refusal, renderTab } from '../../__testUtils__/renderTab';
import { MaintenanceTab } from './MaintenanceTab';

Settings.defaultZone = 'UTC';
Settings.defaultLocale = 'en-GB';

const entity = {
  apiVersion: 'v1',
  kind: 'Resource',
  metadata: { name: 'dev' },
};
const kill = {
  name: 'kill',
  enabled: true,
  lastRun: {
    slot: '2035-01-08T11:00:00Z',
    status: 'failed',
    message: '1 failed',
  },
  nextRun: '2035-01-08T12:01:00Z',
};
const cluster = {
  name: 'dev',
  entityRef: 'resource:default/dev',
  now: '2035-01-08T12:00:00Z',
  mayOperate: true,
  missingPermissions: [],
  warnings: [],
  problems: [],
  tasks: [kill, { name: 'drain', enabled: false }],
};
const plan = {
  actions: [
    {
      type: 'delete-machine',
      target: { kind: 'Node', name: 'old' },
      message: 'Its time has come.',
    },
  ],
  skips: [],
  allowedWindows: [
    { start: '2035-01-08T07:00:00Z', end: '2035-01-08T19:00:00Z' },
    { start: '2035-01-09T07:00:00Z', end: '2035-01-09T19:00:00Z' },
  ],
  nodes: [
    {
      name: 'young',
      state: 'ready',
      createdAt: '2035-01-08T10:00:00Z',
      killAt: '2035-01-09T08:00:00Z',
    },
    {
      name: 'old',
      state: 'draining',
      createdAt: '2035-01-07T14:30:00Z',
      killAt: '2035-01-08T11:59:00Z',
      drain: { podsLeft: 1, blockers: ['a budget'] },
    },
  ],
};

const show = (changes = {}, routes = {}) =>
  renderTab(<MaintenanceTab />, entity, {
    'GET /clusters': { body: [{ ...cluster, ...changes }] },
    'GET /clusters/dev/history': { body: { items: [] } },
    'GET /clusters/dev/tasks/kill/plan': { body: plan },
    'POST /clusters/dev/tasks/kill/runs': { status: 202 },
    ...routes,
  });

describe('the Maintenance tab', () => {
  it('does not offer to resume what configuration has suspended', async () => {
    await show({ tasks: [{ ...kill, suspension: { by: 'configuration' } }] });
    expect(await screen.findByText(/remove tasks.kill.suspend/)).toBeVisible();
    expect(screen.getByRole('button', { name: 'Resume' })).toBeDisabled();
  });

  it('plans the sleep task again when a freeze is ended', async () => {
    const viewer = {
      ref: 'user:default/admin',
      mayWake: true,
      mayControl: true,
    };
    const overrides = [
      {
        id: '1',
        entityRef: '',
        cluster: 'dev',
        state: 'suspended',
        createdBy: viewer.ref,
        until: '2035-01-09T12:00:00Z',
      },
    ];
    const tasks = [{ name: 'sleep', enabled: true }];
    await show(
      {},
      {
        'GET /clusters': () => ({
          body: [
            {
              ...cluster,
              viewer,
              maxOverrideSeconds: 3600,
              overrides: [...overrides],
              tasks,
            },
          ],
        }),
        'DELETE /clusters/dev/overrides/1': () => {
          overrides.pop();
          return {};
        },
        'GET /clusters/dev/tasks/sleep/plan': () => ({
          body: { actions: overrides.length ? [] : plan.actions, skips: [] },
        }),
      },
    );
    await screen.findByText(/would change nothing/);
    await userEvent.click(screen.getByRole('button', { name: /^End/ }));
    await waitFor(() =>
      expect(screen.queryByText(/would change nothing/)).toBeNull(),
    );
  });

  it('shows runs, and nodes in the order of their kills with what blocks them', async () => {
    await show();
    const [first, second] = within(
      await screen.findByRole('list', { name: 'Nodes' }),
    ).getAllByRole('listitem');
    expect(first).toHaveTextContent(
      /^old21h, 30m old · kill Monday 11:59 · 1 pod leftDrainingWaiting: a budget/,
    );
    expect(second).toHaveTextContent('kill Tuesday 08:00');
    expect(screen.getByText('Blocked 19:00–07:00')).toBeVisible();
    expect(
      screen.getByText(
        'Last run Monday 11:00, failed: 1 failed · Next Monday 12:01',
      ),
    ).toBeVisible();
    expect(
      screen.getByText('Switched off in the configuration: Node drain.'),
    ).toBeVisible();
  });

  it('lists what a cleanup task has deleted, and not what it only would have', async () => {
    const entry = (name, outcome) => ({
      id: name,
      at: '2035-01-08T11:00:00Z',
      task: 'idleKnative',
      action: 'delete',
      outcome,
      target: { kind: 'Service', name },
      message: 'It was idle.',
    });
    await show(
      { tasks: [{ name: 'idleKnative', enabled: true }] },
      {
        'GET /clusters/dev/tasks/idleKnative/plan': {
          body: { actions: [], skips: [] },
        },
        'GET /clusters/dev/history?task=idleKnative&limit=100': {
          body: { items: [entry('gone', 'done'), entry('there', 'dry-run')] },
        },
      },
    );
    await userEvent.click(await screen.findByText('1 was deleted recently'));
    expect(screen.getByText('Monday 11:00 · Service gone')).toBeVisible();
  });

  it('refreshes a resting task while the cluster is refreshed more often', async () => {
    jest.useFakeTimers();
    try {
      let state = 'cordoned';
      await show(
        {},
        {
          'GET /clusters': () => ({
            body: [{ ...cluster, now: new Date().toISOString() }],
          }),
          'GET /clusters/dev/tasks/kill/plan': () => ({
            body: { actions: [], skips: [], nodes: [{ name: 'one', state }] },
          }),
        },
      );
      await screen.findByText('Cordoned');
      state = 'ready';
      for (let step = 0; step < 8; step++)
        await act(() => jest.advanceTimersByTimeAsync(5000));
      expect(screen.getByText('Ready')).toBeVisible();
    } finally {
      jest.useRealTimers();
    }
  });

  it('says why a run failed, and filters history by task and outcome', async () => {
    const failure = {
      id: '1',
      at: '2035-01-08T11:00:00Z',
      task: 'kill',
      action: 'cordon',
      outcome: 'failed',
      target: { kind: 'Node', name: 'old' },
      message: 'Refused since 2035-01-08T10:00:00Z',
    };
    await show(
      { tasks: [{ ...kill, failures: [failure] }] },
      {
        'GET /clusters/dev/history?limit=10&task=kill&outcome=failed': {
          body: { items: [{ ...failure, message: 'An older failure' }] },
        },
        'GET /clusters/dev/history?limit=10&task=kill': { body: { items: [] } },
      },
    );
    expect(
      await screen.findByText(
        'Cordon Node old, Monday 11:00: Refused since Monday 10:00',
      ),
    ).toBeVisible();
    for (const [filter, name, shown] of [
      [/Task$/, 'Node rotation', 'No entry matches these filters.'],
      [/Outcome$/, 'Failed', 'An older failure'],
    ]) {
      await userEvent.click(screen.getByRole('button', { name: filter }));
      await userEvent.click(screen.getByRole('option', { name }));
      expect(await screen.findByText(shown)).toBeVisible();
    }
  });

  it('writes blocked hours that have begun as one span', async () => {
    await show(
      { now: '2035-01-08T05:52:00Z' },
      {
        'GET /clusters/dev/tasks/kill/plan': {
          body: {
            ...plan,
            allowedWindows: [
              { start: '2035-01-08T08:00:00Z', end: '2035-01-09T05:00:00Z' },
            ],
          },
        },
      },
    );
    expect(await screen.findByText('Blocked 05:00–08:00')).toBeVisible();
  });

  it('puts an eviction that a budget would refuse first, and says that a wake lifts the cordons of a suspended drain', async () => {
    const actions = Array.from({ length: 150 }, (_, index) => ({
      type: 'evict',
      target: { kind: 'Pod', name: `pod-${index}` },
      message: '',
      warning: index === 140 ? 'Its budget allows none.' : undefined,
    }));
    await show(
      { tasks: [{ name: 'drain', enabled: true }] },
      {
        'GET /clusters/dev/tasks/drain/plan': { body: { actions, skips: [] } },
      },
    );
    await userEvent.click(
      await screen.findByText(/150 actions, 1 of which may be refused/),
    );
    expect(screen.getAllByRole('listitem')[0]).toHaveTextContent(
      /pod-140.*Its budget allows none/,
    );
    await userEvent.click(screen.getByRole('button', { name: 'Suspend' }));
    expect(await screen.findByRole('dialog')).toHaveTextContent(
      'wakes, which lifts them',
    );
  });

  it('runs a task only once its plan is confirmed', async () => {
    const writes = await show(
      {},
      {
        'GET /clusters/dev/tasks/kill/plan': {
          body: { actions: [], skips: [] },
        },
        'GET /clusters/dev/tasks/kill/plan?run=requested': { body: plan },
      },
    );
    await userEvent.click(
      await screen.findByRole('button', { name: 'Run now' }),
    );
    const dialog = within(await screen.findByRole('dialog'));
    expect(dialog.getByText('Its time has come.')).toBeVisible();
    expect(writes).toEqual([]);
    await userEvent.click(dialog.getByRole('button', { name: 'Run now' }));
    expect(writes).toMatchObject([
      { route: 'POST /clusters/dev/tasks/kill/runs' },
    ]);
  });

  it('shows what is wrong, and what the viewer may not do', async () => {
    await show({
      mayOperate: false,
      error: 'ECONNREFUSED',
      missingPermissions: ['patch nodes'],
      tasks: [{ ...kill, problem: 'Google answered 401' }],
    });
    for (const text of [
      'ECONNREFUSED',
      'patch nodes',
      'Google answered 401',
      /sleep-cycles.cluster.operate/,
    ])
      expect(await screen.findByText(text)).toBeVisible();
    for (const name of ['Run now', 'Suspend'])
      expect(screen.getByRole('button', { name })).toBeDisabled();
  });

  it.each([
    [
      'a cluster that is not managed',
      { entityRef: undefined },
      {},
      /entityRef: resource:default\/dev/,
    ],
    [
      'no permission',
      {},
      { 'GET /clusters': refusal(403, 'No') },
      /sleep-cycles.cluster.read/,
    ],
  ])('explains %s', async (_, changes, routes, text) => {
    await show(changes, routes);
    expect(await screen.findByText(text)).toBeVisible();
  });
});
