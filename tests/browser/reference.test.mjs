// The reference's examples for a browser give the results that they show, in Chromium with its software WebGPU adapter.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readItems } from '../../scripts/generate/reference-items.mjs';
import { FAKE_CAMERA, SOFTWARE_WEBGPU, chromium } from '../support/engines.mjs';
import { serve } from '../support/server.mjs';
import { compile, examplesOf, urlOf } from '../support/snippets.mjs';

const examples = examplesOf(readItems()).filter(({ needsBrowser }) => needsBrowser);

/** Runs in the page: sets the names that examples take as given, and imports one. */
async function runExample(url) {
  const { photo, video } = await import('/tests/support/elements.mjs');
  Object.assign(globalThis, {
    video: await video(await photo('untagged.mp4')),
    canvas: document.createElement('canvas'),
    file: await photo('progressive.jpg'),
    device: await (await navigator.gpu.requestAdapter()).requestDevice(),
  });
  // Where the examples find 'video.mp4' and 'sound.wav'.
  document.head.append(Object.assign(document.createElement('base'), { href: '/tests/fixtures/media/' }));
  return (await import(url)).checks;
}

test('the examples for a browser', async (t) => {
  assert.ok(examples.length > 0);
  const server = await serve();
  t.after(() => server.close());
  const browser = await chromium([...FAKE_CAMERA, ...SOFTWARE_WEBGPU]);
  t.after(() => browser.close());
  const comparer = `import { same as deepEqual } from '${server.url}/tests/support/check.mjs';`;
  for (const example of examples) {
    await t.test(example.title, async () => {
      // A fresh page, so that an example of `init` has the wasm still to load.
      await browser.goto(`${server.url}/blank`);
      const checks = await browser.page.evaluate(runExample, urlOf(compile(example, comparer)));
      assert.ok(checks > 0, 'it shows no result');
    });
  }
});
