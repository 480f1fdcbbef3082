import { expect, test } from '@playwright/test';
import {
  expectAccessible,
  expectNoSidewaysScroll,
  openTab,
  panelOf,
} from './portal';

const sentenceOf = card => card.getByRole('status').first();

test('a sleeping service wakes with its pods, and sleeps again when the override ends', async ({
  page,
}) => {
  await openTab(page, 'component/checkout/availability');
  const staging = panelOf(page, 'staging');
  const api = staging.getByRole('row', { name: /checkout-api/ });
  await expect(sentenceOf(staging)).toHaveText(
    'Asleep until someone wakes it, by its own schedule',
  );
  await expect(sentenceOf(panelOf(page, 'dev'))).toContainText(
    'by the schedule of system shop',
  );
  await expect(api.getByRole('cell')).toHaveText(['Asleep', '0 of 0', '3']);

  await staging.getByRole('button', { name: 'Wake', exact: true }).click();
  await expect(api.getByRole('cell')).toHaveText(['Awake', '3 of 3', '–']);
  await expect(sentenceOf(staging)).toHaveText(
    /^Awake until .*, at the request of guest$/,
  );
  await expect(page.getByRole('region', { name: 'History' })).toContainText(
    'Woke checkout-api',
  );

  await staging.getByRole('button', { name: /^End/ }).click();
  await expect(api.getByRole('cell')).toHaveText(['Asleep', '0 of 0', '3']);
});

test('at any hour, one of the storefront and the reports is asleep by its windows', async ({
  page,
}) => {
  await openTab(page, 'component/storefront/availability');
  await expect(async () => {
    const states = [];
    for (const name of ['storefront', 'reports']) {
      await page.goto(`/catalog/default/component/${name}/availability`);
      states.push(
        (await sentenceOf(panelOf(page, 'dev')).innerText()).replace(
          / until .*,/,
          '',
        ),
      );
    }
    expect(states.sort()).toEqual([
      'Asleep by its own schedule',
      'Awake by its own schedule',
    ]);
  }).toPass();
});

test('a broken annotation is quoted, and another schedule can be tried', async ({
  page,
}) => {
  await openTab(page, 'component/coupons/availability');
  await expect(page.getByText(/^"Fry" is not a day/)).toBeVisible();
  await expect(sentenceOf(panelOf(page, 'dev'))).toHaveText(
    'Awake, because an annotation is broken',
  );

  const editor = page.getByRole('region', { name: 'Give it a schedule' });
  await editor.getByRole('textbox', { name: 'Awake' }).fill('sat 9am – 1pm');
  await expect(
    editor.getByRole('gridcell', { name: /^Saturday.*awake 09:00–13:00/ }),
  ).toBeVisible();
  await expect(editor.getByRole('region', { name: /^Add/ })).toContainText(
    'sleep-cycles/awake: sat 9am – 1pm',
  );
  await expect(editor.getByRole('region', { name: /^Remove/ })).toContainText(
    'Fry',
  );
  await expectAccessible(page);
});

test('a holiday is in the week grid by its name', async ({ page }) => {
  await openTab(page, 'component/checkout/availability');
  const dev = panelOf(page, 'dev');
  const holiday = dev.getByRole('gridcell', { name: /stocktaking/ });
  await expect(holiday).not.toHaveAccessibleName(/awake \d/);
  await expect(dev.getByText('stocktaking')).toBeVisible();
});

test('a DaemonSet, a Rollout, a custom kind and what KEDA scales sleep and wake', async ({
  page,
}) => {
  await openTab(page, 'component/telemetry/availability');
  const dev = panelOf(page, 'dev');
  const rows = dev.getByRole('row', { name: /telemetry-/ });
  const allOfThem = state =>
    ['DaemonSet', 'Rollout', 'Database', 'ScaledObject'].map(
      kind => new RegExp(`${kind}.*${state}`),
    );
  await expect(rows).toHaveText(allOfThem('Asleep'));
  await dev.getByRole('button', { name: 'Wake', exact: true }).click();
  await expect(rows).toHaveText(allOfThem('Awake'));
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`is accessible and fits a phone in the ${colorScheme} theme`, async ({
    page,
  }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await openTab(page, 'component/search/availability');
    const dev = panelOf(page, 'dev');
    await expect(dev).toContainText('would delete its volumes');

    await dev.getByRole('button', { name: 'Suspend' }).click();
    await page.getByRole('textbox', { name: 'Reason' }).fill('reindexing');
    await expectAccessible(page, '[role=dialog]');
    await page
      .getByRole('dialog')
      .getByRole('button', { name: 'Suspend' })
      .click();
    await expect(dev.getByRole('list', { name: 'Overrides' })).toContainText(
      'by you · reindexing',
    );
    await expectAccessible(page);

    await page.setViewportSize({ width: 375, height: 800 });
    await expect(() => expectNoSidewaysScroll(page)).toPass({
      timeout: 10_000,
    });
    await dev.getByRole('button', { name: /^End/ }).click();
    await expect(dev.getByRole('list', { name: 'Overrides' })).toBeHidden();
  });
}

test('with discovery on, a Component with no annotation has the tab', async ({
  page,
}) => {
  await page.route(
    '**/entities/by-name/component/default/search',
    async route => {
      const entity = await (await route.fetch()).json();
      await route.fulfill({
        json: { ...entity, metadata: { ...entity.metadata, annotations: {} } },
      });
    },
  );
  await openTab(page, 'component/search/availability');
  await expect(panelOf(page, 'dev')).toBeVisible();
});
