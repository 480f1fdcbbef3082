import AxeBuilder from '@axe-core/playwright';
import { expect } from '@playwright/test';

/** Signs in as the guest, and opens a tab such as `component/checkout/availability`. */
export async function openTab(page, path) {
  await page.goto('/');
  await page.getByRole('button', { name: 'Enter' }).click();
  await expect(
    page.getByRole('link', { name: 'Catalog' }).first(),
  ).toBeVisible();
  // The catalog may still be filling.
  await expect(async () => {
    await page.goto(`/catalog/default/${path}`);
    await expect(page.getByRole('region', { name: 'History' })).toBeVisible({
      timeout: 10_000,
    });
  }).toPass();
}

/** Checks what we draw, and not the portal around it. */
export async function expectAccessible(page, selector = '[data-sleep-cycles]') {
  await page.waitForFunction(() =>
    document.getAnimations().every(({ playState }) => playState !== 'running'),
  );
  const { violations } = await new AxeBuilder({ page })
    .include(selector)
    .withTags(['wcag2a', 'wcag2aa', 'wcag21aa'])
    .analyze();
  expect(
    violations.flatMap(({ id, nodes }) =>
      nodes.map(node => `${id}: ${node.html} ${node.failureSummary}`),
    ),
  ).toEqual([]);
}

/** The portal's layout takes a moment to follow a new size of the window. */
export async function expectNoSidewaysScroll(page) {
  const overflow = () =>
    page
      .locator('[data-sleep-cycles]')
      .first()
      .evaluate(tab =>
        Math.max(
          tab.scrollWidth - tab.clientWidth,
          tab.getBoundingClientRect().right - window.innerWidth,
        ),
      );
  await expect.poll(overflow).toBeLessThanOrEqual(0);
}

export const panelOf = (page, name) =>
  page.getByRole('region', { name, exact: true });

export async function guestToken(request) {
  const answer = await request.get('/api/auth/guest/refresh', {
    headers: { 'x-requested-with': 'XMLHttpRequest' },
  });
  return (await answer.json()).backstageIdentity.token;
}
