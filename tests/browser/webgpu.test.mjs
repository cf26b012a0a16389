// WebGPU on software adapters, through the shader compilers of Chromium and Firefox. Without an adapter these tests fail.
import { test } from 'node:test';
import { FAKE_CAMERA, FIREFOX_WEBGPU, SOFTWARE_WEBGPU, chromium, firefox } from '../support/engines.mjs';
import { runPages } from '../support/pages.mjs';
import { serve } from '../support/server.mjs';

const pages = [
  'gpu/results.mjs',
  'gpu/video.mjs',
  'gpu/batches.mjs',
  'gpu/resources.mjs',
  'gpu/overlay-results.mjs',
  'gpu/overlay-resources.mjs',
  'gpu/entries.mjs',
  'gpu/onnx.mjs',
];

test('WebGPU', (t) => runPages(t, 'chromium', () => chromium([...FAKE_CAMERA, ...SOFTWARE_WEBGPU]), pages));

test('WebGPU in Firefox', (t) =>
  runPages(t, 'firefox', () => firefox(FIREFOX_WEBGPU), ['gpu/results.mjs', 'gpu/overlay-results.mjs']));

for (const [name, launch] of Object.entries({
  Chromium: () => chromium(SOFTWARE_WEBGPU),
  Firefox: () => firefox(FIREFOX_WEBGPU),
})) {
  test(`${name} shows an overlay blended with the page, also after dispose`, async (t) => {
    const server = await serve();
    t.after(() => server.close());
    const browser = await launch();
    t.after(() => browser.close());
    await browser.goto(`${server.url}/blank`);
    const page = "import('/tests/browser/gpu/overlay-shown.mjs')";
    await browser.evaluate(`${page}.then(() => {})`);
    const screenshot = await browser.page.screenshot({ encoding: 'base64' });
    await browser.evaluate(`${page}.then(({ checkScreenshot }) => checkScreenshot('${screenshot}'))`);
  });
}
