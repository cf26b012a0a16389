// `npm run test:model` runs examples/ocr/export.py and ocr.py, and then this.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { close, difference } from '../support/check.mjs';
import { chromium } from '../support/engines.mjs';
import { serve } from '../support/server.mjs';

const FOLDER = '/test-output/ocr';
const python = JSON.parse(readFileSync(join(root, FOLDER, 'lines.json'), 'utf8'));
const withoutSpaces = ({ text }) => text.replaceAll(' ', '');

/** Runs in the page. */
async function read(url) {
  const reader = await import('/examples/ocr/reader.js');
  const lines = await reader.read(await (await fetch(url)).blob());
  return lines.map(({ quad, text }) => ({ quad: [...quad], text }));
}

test('examples/ocr', async (t) => {
  const server = await serve();
  t.after(() => server.close());
  const { page, close: quit } = await chromium();
  t.after(quit);
  await page.goto(`${server.url}/examples/ocr/`);

  for (const [name, expected] of Object.entries(python)) {
    await t.test(`in ${name}, boxes are within a pixel of RapidOCR's, and the strings are its`, async (subtest) => {
      const ours = await page.evaluate(read, `${FOLDER}/${name}`);
      assert.ok(expected.length > 0, 'Python reads nothing');
      assert.deepEqual(ours.map(withoutSpaces), expected.map(withoutSpaces));
      const corners = [ours, expected].map((all) => all.flatMap(({ quad }) => quad));
      subtest.diagnostic(
        `${ours.length} lines, largest difference ${difference(...corners).largest.toFixed(2)} pixels`,
      );
      close(...corners, 1, `the corners in ${name}`);
    });
  }

  await t.test('the page lists the lines of a photo, and says so if a file is not one', async () => {
    const upload = async (file, status) => {
      await (await page.waitForSelector('input:enabled')).uploadFile(join(root, file));
      await page.waitForFunction((text) => document.querySelector('p').textContent.includes(text), {}, status);
      return page.$$eval('li', (items) => items.map((item) => item.textContent));
    };
    const texts = await upload(`${FOLDER}/tilted.jpg`, 'Lines of text in tilted.jpg: 12');
    assert.deepEqual(
      texts.map((text) => withoutSpaces({ text })),
      python['tilted.jpg'].map(withoutSpaces),
    );
    await page.screenshot({ path: join(root, FOLDER, 'screenshot.png'), fullPage: true });
    assert.deepEqual(await upload('package.json', 'could not be decoded'), []);
  });
});
