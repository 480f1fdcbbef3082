import { expect, test } from '@playwright/test';
import {
  expectAccessible,
  expectNoSidewaysScroll,
  openTab,
  panelOf,
} from './portal';

test('a drain is confirmed with its plan, and shows what holds it up', async ({
  page,
}) => {
  await openTab(page, 'resource/dev/maintenance');
  const drain = panelOf(page, 'Node drain');
  await drain.getByRole('button', { name: 'Run now' }).click();
  await expect(page.getByRole('dialog')).toContainText(
    /Evict Pod default\/ledger-.*budget ledger allows no eviction/,
  );
  await expectAccessible(page, '[role=dialog]');
  await page
    .getByRole('dialog')
    .getByRole('button', { name: 'Run now' })
    .click();

  await expect(drain).toContainText('is held by the disruption budget ledger');
  await expect(panelOf(page, 'History')).toContainText('Run, by guest');
});

test('an owner sees what is due for deletion, and keeps it', async ({
  page,
}) => {
  await openTab(page, 'component/storefront/availability');
  const due = panelOf(page, 'Due for deletion');
  const preview = due
    .getByRole('listitem')
    .filter({ hasText: 'Service previews/storefront-pr-41' });
  await expect(due).toContainText(
    /ConditionalTTL previews\/storefront-pr-42.*True\s*pull_request.data.state == "merged"/,
  );
  await expectAccessible(page);

  await preview.getByRole('button', { name: 'Keep', exact: true }).click();
  await expect(preview).toContainText('Kept indefinitely');
  await preview.getByRole('button', { name: 'Stop keeping' }).click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: 'Stop keeping' })
    .click();
  await expect(preview).toContainText('To be deleted');

  await page.goto('/catalog/default/resource/dev/maintenance');
  await expect(panelOf(page, 'Idle Knative Services')).toContainText(
    'storefront-pr-41',
  );
});

test('the deletions of a suspended task read as paused, and still follow Keep', async ({
  page,
}) => {
  await openTab(page, 'resource/dev/maintenance');
  const task = panelOf(page, 'Idle Knative Services');
  await expect(task).toContainText('storefront-pr-41');
  await task.getByRole('button', { name: 'Suspend' }).click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: 'Suspend' })
    .click();
  await expect(task).toContainText('Suspended by guest');

  await page.goto('/catalog/default/component/storefront/availability');
  const due = panelOf(page, 'Due for deletion');
  const preview = due
    .getByRole('listitem')
    .filter({ hasText: 'Service previews/storefront-pr-41' });
  await expect(due).toContainText('Deletions are paused on dev');
  await preview.getByRole('button', { name: 'Keep', exact: true }).click();
  await expect(preview).toContainText('Kept indefinitely');
  await preview.getByRole('button', { name: 'Stop keeping' }).click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: 'Stop keeping' })
    .click();
  await expect(preview).toContainText(/To be deleted.*Paused/);
  await expectAccessible(page);

  await page.goto('/catalog/default/resource/dev/maintenance');
  await task.getByRole('button', { name: 'Resume' }).click();
  await expect(task.getByRole('button', { name: 'Run now' })).toBeEnabled();
});

test('a task is suspended and resumed', async ({ page }) => {
  await openTab(page, 'resource/dev/maintenance');
  const labels = panelOf(page, 'Resource labels');
  await expect(
    labels.getByRole('row', { name: /^team/ }).getByRole('cell'),
  ).toHaveText(['shop', 'shop', 'In place']);

  await labels.getByRole('button', { name: 'Suspend' }).click();
  await page.getByRole('textbox', { name: 'Reason' }).fill('audit');
  // A date with no time must not pass for no end.
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Until').pressSequentially('01012040');
  await dialog.getByRole('button', { name: 'Suspend' }).click();
  await expect(dialog.getByRole('alert')).toContainText('Fill in both');
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  await labels.getByRole('button', { name: 'Suspend' }).click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: 'Suspend' })
    .click();
  await expect(labels).toContainText('Suspended by guest');
  await labels.getByRole('button', { name: 'Resume' }).click();
  await expect(labels.getByRole('button', { name: 'Run now' })).toBeEnabled();
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`nodes are on a timeline that is accessible and fits a phone in the ${colorScheme} theme`, async ({
    page,
  }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await openTab(page, 'resource/dev/maintenance');
    const rotation = panelOf(page, 'Node rotation');
    await expect(
      rotation.getByRole('listitem').filter({ hasText: /old · kill / }),
    ).toHaveCount(5);
    await expect(rotation).toContainText('Blocked');
    await expect(
      panelOf(page, 'Resource labels').getByRole('table'),
    ).toBeVisible();
    await expectAccessible(page);
    await page.setViewportSize({ width: 375, height: 800 });
    await expect(() => expectNoSidewaysScroll(page)).toPass({
      timeout: 10_000,
    });
  });
}
