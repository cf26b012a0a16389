// One browser and one tab for all of the demo's tests, with a camera that shows one still frame, and a software GPU.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after } from 'node:test';
import { buildSync } from 'esbuild';
import { root, run } from '../../../scripts/shell.mjs';
import { fixture } from '../../support/check.mjs';
import { FAKE_CAMERA, SOFTWARE_WEBGPU, chromium } from '../../support/engines.mjs';
import { noise } from '../../support/seeded.mjs';
import { serve } from '../../support/server.mjs';
import { file, scratch } from './files.mjs';
import { installControls } from './controls.mjs';

/** The camera's frame, with the digest of Python's tensor. It has no colour tags, so Python reads it as BT.601. */
export const cameraCase = (await fixture('pipelines')).find(
  ({ source, spec }) => source.matrix === 'bt601' && !source.fullRange && spec.normalize,
);
const { seed, source } = cameraCase;
const header = `YUV4MPEG2 W${source.width} H${source.height} F30:1 Ip A1:1 C420jpeg\nFRAME\n`;
const y4m = file('camera.y4m', Buffer.concat([Buffer.from(header), noise(seed, source.byteLength)]));

run('node', ['scripts/build/demo.mjs']);
// What the snippets need beside the package: geotiff.js, and the demo's built-in inputs.
buildSync({
  absWorkingDir: root,
  entryPoints: { geotiff: 'geotiff', scene: 'www/built-in/scene.ts', tune: 'www/built-in/tune.ts' },
  bundle: true,
  format: 'esm',
  outdir: join(scratch, 'modules'),
});

export const server = await serve();
const engine = await chromium([
  ...FAKE_CAMERA,
  `--use-file-for-fake-video-capture=${y4m}`,
  ...SOFTWARE_WEBGPU,
  // The software GPU is for WebGPU alone. Painting the page with it would take most of the time.
  '--disable-gpu-compositing',
  '--disable-gpu-rasterization',
  '--disable-accelerated-2d-canvas',
]);
after(() => engine.close().finally(() => server.close()));

const { page } = engine;
page.setDefaultTimeout(60_000);

/** A selector for an element of the part in view, by its `data-id`. One that starts with # is left as it is. */
export const at = (id) => (id.startsWith('#') ? id : `section:not([hidden]) [data-id=${id}]`);
export const control = (name) => `section:not([hidden]) [name=${name}]`;

/**
 * Loads the demo afresh, at a part. `conditions` are those of `installControls`. The test fails if the page throws, or asks for
 * anything outside its own folder.
 */
export async function open(t, part, conditions = {}) {
  const [base, faults] = [`${server.url}/www/dist/`, []];
  let allowed = base;
  const onError = (error) => faults.push(error.message);
  const onRequest = (request) => {
    if (!request.url().startsWith(allowed) && !/^(data|blob):/.test(request.url())) faults.push(request.url());
  };
  page.on('pageerror', onError).on('request', onRequest);
  const { identifier } = await page.evaluateOnNewDocument(installControls, conditions);
  t.after(async () => {
    page.off('pageerror', onError).off('request', onRequest);
    await page.removeScriptToEvaluateOnNewDocument(identifier);
    await page.evaluate(() => controls.storage.clear());
    // A page that is replaced is not kept for Back, so its worker and its devices end.
    await Promise.all([page.waitForNavigation(), page.evaluate(() => location.replace('about:blank'))]);
    assert.deepEqual(faults, []);
  });
  await page.setViewport({ width: 800, height: 600 });
  await page.goto(`${base}#${part}`);

  const demo = {
    page,
    until: (condition, ...args) => page.waitForFunction(condition, { polling: 20 }, ...args),
    /** The text that can be seen. */
    text: (id) => page.$eval(at(id), (element) => (element.checkVisibility() ? element.textContent : '')),
    isVisible: (id) => page.$eval(at(id), (element) => element.checkVisibility()),
    isDisabled: (name) => page.$eval(control(name), (element) => element.disabled),
    /** The names of the controls that are marked as wrong. */
    marked: () => page.$$eval('section:not([hidden]) [aria-invalid=true]', (all) => all.map(({ name }) => name)),
    press: (name) => page.$eval(control(name), (element) => element.click()),
    pick: (name, value) => page.click(`${control(name)}[value=${value}]`),
    visit: (name) =>
      page.click(`nav a[href="#${name}"]`).then(() => page.waitForSelector(`[data-part=${name}]:not([hidden])`)),

    valueOf: (name) => page.$eval(control(name), ({ form }, key) => form.elements[key].value, name),
    /** Where an element is in the window. */
    boxOf: (selector) => page.$eval(selector, (element) => element.getBoundingClientRect().toJSON()),

    /** Waits until an element can be seen with this text, and is not left over from an earlier run. */
    async shows(id, pattern) {
      const isShown = (selector, source) => {
        const element = document.querySelector(selector);
        return (
          element?.checkVisibility() && !element.closest('[aria-busy=true]') && RegExp(source).test(element.textContent)
        );
      };
      await demo.until(isShown, at(id), pattern.source).catch(async (cause) => {
        const [text, error] = [await demo.text(id), await demo.text('error')];
        throw new Error(`${id} shows "${text}", not ${pattern}. The error is "${error}".`, { cause });
      });
    },

    /** Waits for the end of the latest run, which must succeed. */
    async done() {
      await demo.until(() => /done|failed/.test(document.querySelector('section:not([hidden])').dataset.phase));
      assert.equal(await demo.text('error'), '');
    },

    /** Gives a control a value at one stroke. */
    set: (name, value) =>
      page.$eval(
        control(name),
        (element, text) => {
          element.value = text;
          element.dispatchEvent(new Event('input', { bubbles: true }));
        },
        typeof value === 'object' ? JSON.stringify(value) : String(value),
      ),

    async choose(...paths) {
      const before = await page.evaluate(() => controls.choices);
      await (await page.$(control('file'))).uploadFile(...paths);
      await demo.until((count) => controls.choices > count, before);
    },

    allowWholeSite: () => (allowed = server.url),

    /** Calls `action` in the page, with the exports of `inside.mjs` and then `args`. */
    inside(action, ...args) {
      demo.allowWholeSite();
      const tools = "import('/tests/browser/demo/inside.mjs')";
      return page.evaluate(`${tools}.then((tools) => (${action})(tools, ...${JSON.stringify(args)}))`);
    },
  };
  return demo;
}
