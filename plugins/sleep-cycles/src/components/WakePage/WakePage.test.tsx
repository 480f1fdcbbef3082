import { act, screen } from '@testing-library/react';
import { renderTab } from '../../__testUtils__/renderTab';
import { WakePage } from './WakePage';

jest.mock('react-router-dom', () => ({
  ...jest.requireActual('react-router-dom'),
  useSearchParams: () => [
    new URLSearchParams({ cluster: 'dev', url: 'https://shop.example.com' }),
  ],
}));

afterEach(() => jest.useRealTimers());

it('keeps trying while the state cannot be read, and then stops', async () => {
  jest.useFakeTimers({ advanceTimers: true });
  const states = ['unknown', 'unknown', 'broken'];
  const writes = await renderTab(<WakePage />, undefined, {
    'POST /clusters/dev/visits': () => {
      const state = states.shift();
      const url = 'https://shop.example.com/';
      return {
        body: { state, message: `It is ${state}.`, url, entityRefs: [] },
      };
    },
  });
  await screen.findByText('It is unknown.');
  for (let step = 0; step < 6; step++)
    await act(() => jest.advanceTimersByTimeAsync(10_000));
  expect(screen.getByText('It is broken.')).toBeVisible();
  expect(writes).toHaveLength(3);
});
