import { readFile } from 'node:fs/promises';
import { expect, test } from '@playwright/test';
import {
  expectAccessible,
  expectNoSidewaysScroll,
  openTab,
  panelOf,
} from './portal';

test('one override wakes a System, and a dependency is awake for the sake of what needs it', async ({
  page,
}) => {
  await openTab(page, 'system/shop/availability');
  const staging = panelOf(page, 'staging');
  await expect(
    panelOf(page, 'Parts')
      .getByRole('listitem')
      .filter({ hasText: 'orders-db' }),
  ).toContainText('staging: Asleep');
  await expect(
    staging.getByRole('gridcell', { name: /^Monday.*awake \d\d:30–\d\d:00/ }),
  ).toBeVisible();
  await staging.getByRole('button', { name: 'Wake', exact: true }).click();
  await expect(staging).toContainText('7 of 7 parts are awake');
  await expectAccessible(page);
  await staging.getByRole('button', { name: /^End/ }).click();

  await page.goto('/catalog/default/component/checkout/availability');
  await staging.getByRole('button', { name: 'Wake', exact: true }).click();
  await expect(staging.getByRole('list', { name: 'Overrides' })).toBeVisible();
  await page.goto('/catalog/default/resource/orders-db/availability');
  await expect(staging).toContainText('because checkout needs it');
  await expect(staging.getByRole('gridcell').first()).toHaveAccessibleName(
    /needed by others/,
  );
});

test('the tab names a GitOps tool that undoes a sleep, with its fix, and shows a CronJob', async ({
  page,
}) => {
  await openTab(page, 'component/loyalty/availability');
  await expect(panelOf(page, 'dev')).toContainText(
    /Argo CD.*RespectIgnoreDifferences=true/s,
  );
  await page.goto('/catalog/default/component/reports/availability');
  await expect(
    panelOf(page, 'dev').getByRole('row', { name: /reports-export/ }),
  ).toContainText('CronJob');
});

test('the owner is told of a broken annotation, and sees savings', async ({
  page,
}) => {
  test.setTimeout(240_000);
  await openTab(page, 'component/search/availability');
  await expect(panelOf(page, 'Estimated savings')).toContainText('CPU-hours', {
    timeout: 180_000,
  });
  await page.goto('/notifications');
  await page
    .getByRole('link', {
      name: 'component coupons: sleep-cycles/awake cannot be followed',
    })
    .click();
  // The schedule editor quotes the problem too, once its preview has loaded.
  await expect(page.getByText(/^"Fry" is not a day/)).toBeVisible();
});

test('savings tell what really stopped and what holds the nodes, and are exported', async ({
  page,
}) => {
  await openTab(page, 'resource/payouts-db/availability');
  const savings = panelOf(page, 'Estimated savings');
  await expect(savings).toContainText('hours of cloud resources', {
    timeout: 100_000,
  });
  await page.goto('/sleep-cycles');
  await expect(
    savings.getByRole('group', { name: 'Nodes just now' }),
  ).toContainText(/runs on \d+ node/);
  await page.getByRole('button', { name: /Rank savings by$/ }).click();
  await page.getByRole('option', { name: 'Really stopped' }).click();
  await expect(savings).toContainText('Really stopped, by owner');
  await page.getByRole('button', { name: /^Savings \(/ }).click();
  await expect(
    page
      .getByRole('list', { name: 'Savings', exact: true })
      .getByRole('listitem')
      .first(),
  ).toContainText('payouts-db');

  await savings.getByRole('button', { name: 'Export CSV' }).click();
  const dialog = page.getByRole('dialog');
  await expectAccessible(page, '[role=dialog]');
  await dialog.getByLabel('First day').fill('2001-01-01');
  await dialog.getByRole('button', { name: 'Download' }).click();
  await expect(dialog.getByRole('alert')).toContainText(
    'Savings are kept from',
  );
  await dialog.getByLabel('First day').fill('');
  const download = page.waitForEvent('download');
  await dialog.getByRole('button', { name: 'Download' }).click();
  expect(await readFile(await (await download).path(), 'utf8')).toMatch(
    /^\uFEFFday,owner,entity,.*,group:default\/shop-team,resource:default\/payouts-db,/s,
  );
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`the fleet page filters, is accessible and fits a phone in the ${colorScheme} theme`, async ({
    page,
  }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await openTab(page, 'component/search/availability');
    await page.goto('/sleep-cycles');
    await expect(panelOf(page, 'Clusters')).toContainText('Healthy');
    await page.getByRole('button', { name: /^Problems/ }).click();
    const typos = page
      .getByRole('list', { name: 'Problems' })
      .getByRole('link', { name: 'coupons' });
    await expect(typos).toHaveCount(1);
    await page.getByRole('button', { name: /Cluster$/ }).click();
    await page.getByRole('option', { name: 'staging' }).click();
    await typos.click();
    await expect(page).toHaveURL(/coupons\/availability/);
    await page.goBack();
    await expect(page.getByRole('button', { name: /Cluster$/ })).toContainText(
      'staging',
    );
    await expect(typos).toHaveCount(1);
    await expectAccessible(page);
    await page.setViewportSize({ width: 375, height: 800 });
    await expect(() => expectNoSidewaysScroll(page)).toPass({
      timeout: 10_000,
    });
  });
}
