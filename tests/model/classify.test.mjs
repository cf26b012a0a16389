// `npm run test:model` exports the model, and then runs this.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { python } from '../../scripts/setup/toolchain.mjs';
import { close, difference, fixture, ok } from '../support/check.mjs';
import { chromium } from '../support/engines.mjs';
import { serve } from '../support/server.mjs';

const photos = ['cat.jpg', 'coffee.jpg'].map((file) => `examples/classify/photos/${file}`);
const ordinary = (await fixture('photos')).filter((item) => !item.title);
const files = [...photos, ...ordinary.map((item) => `tests/fixtures/photos/${item.file}`)];

test('examples/classify', async (t) => {
  const server = await serve();
  t.after(() => server.close());
  const { page, close: quit } = await chromium();
  t.after(quit);
  await page.goto(`${server.url}/examples/classify/`);
  const input = await page.waitForSelector('input:enabled', { timeout: 120_000 });

  await t.test('the page names what is in each photo, and says so if a file is not one', async (subtest) => {
    await input.uploadFile(...[...photos, 'package.json'].map((file) => join(root, file)));
    await page.waitForSelector('li:nth-child(3)');
    const lines = await page.$$eval('li', (items) => items.map((item) => item.textContent));
    const patterns = [/^cat\.jpg: .*\bcat\b/, /^coffee\.jpg: espresso/, /^package\.json: .*could not be decoded/];
    patterns.forEach((pattern, i) => ok(pattern.test(lines[i]), `"${lines[i]}" does not match ${pattern}`));
    subtest.diagnostic(lines.join('; '));
  });

  await t.test("the logits are within 1e-4 of Python's", async (subtest) => {
    const expected = JSON.parse(execFileSync(python, ['tests/model/reference.py', ...files], { cwd: root }));
    let largest = 0;
    for (const [i, file] of files.entries()) {
      const logits = await page.evaluate(async (url) => {
        const { classify } = await import('/examples/classify/classifier.js');
        return [...(await classify(await (await fetch(url)).blob())).logits];
      }, `/${file}`);
      close(logits, expected[i], 1e-4, `the logits of ${file}`);
      largest = Math.max(largest, difference(logits, expected[i]).largest);
    }
    subtest.diagnostic(`${files.length} files, largest difference ${largest.toExponential(1)}`);
  });
});
