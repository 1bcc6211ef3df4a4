import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';
import { Gavel, TARGET } from './gavel';

interface Fixtures {
  /** Not yet started. */
  gavel: Gavel;
  /** Opens a page, such as `presets`, as the owner, in the test's own tab unless given another. */
  open: (page?: string, tab?: Page) => Promise<void>;
  /** Checks the page as it stands in both themes and at small sizes, and keeps screenshots. */
  review: (name: string) => Promise<void>;
}

/** The smallest window, a laptop's screen at 200% scale, and a phone. */
const SMALL_SIZES = [
  { width: 800, height: 600 },
  { width: 640, height: 400 },
  { width: 390, height: 844 },
];

export const test = base.extend<Fixtures>({
  gavel: async ({ page }, use) => {
    const gavel = new Gavel(mkdtempSync(join(tmpdir(), 'gavel-')));
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) faults.push(message.text());
    });
    await use(gavel);
    await gavel.stop();
    rmSync(gavel.folder, { recursive: true });
    expect(faults).toEqual([]);
  },

  open: async ({ page, gavel }, use) => {
    // To try changes without building the server again.
    const dist = process.env.GAVEL_E2E_DIST;
    if (dist) {
      await page.context().route('**/ui/**', (route) => {
        const file = new URL(route.request().url()).pathname.slice('/ui/'.length);
        return route.fulfill({ path: join(dist, file || 'index.html') });
      });
    }
    await use(async (name, tab = page) => {
      const { code } = await (await gavel.call('/api/owner/code', {})).json();
      await tab.goto('about:blank');
      await tab.goto(`${gavel.url}/ui/#code=${code}`);
      await tab.getByRole('main').waitFor();
      if (name) await tab.goto(`${gavel.url}/ui/#/${name}`);
    });
  },

  review: async ({ page }, use) => {
    const shoot = (name: string): Promise<Buffer> =>
      page.screenshot({ path: join(TARGET, 'screenshots/ui', `${name}.png`), caret: 'initial' });
    await use(async (name) => {
      for (const colorScheme of ['dark', 'light'] as const) {
        await page.emulateMedia({ colorScheme });
        await shoot(`${name}-${colorScheme}`);
        const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
        const found = violations.flatMap(({ id, nodes }) => nodes.map((at) => `${id}: ${at.html}`));
        expect(found, `${name}, ${colorScheme}`).toEqual([]);
      }
      const usual = page.viewportSize();
      for (const size of SMALL_SIZES) {
        await page.setViewportSize(size);
        await shoot(`${name}-${size.width}`);
        const overflowing = await page
          .locator('html, main, main > .content, dialog')
          .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).length);
        expect(overflowing, `${name} scrolls sideways at ${size.width}`).toBe(0);
      }
      if (usual) await page.setViewportSize(usual);
    });
  },
});

export { expect };
