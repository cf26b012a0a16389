// The demo as static files under a sub-path, with a fake webcam. Screenshots go to test-output/screenshots.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { presets } from 'tensorprep';
import { root, run } from '../../scripts/shell.mjs';
import { close, digest, fixture } from '../support/check.mjs';
import { FAKE_CAMERA, SOFTWARE_WEBGPU, chromium } from '../support/engines.mjs';
import { noise } from '../support/seeded.mjs';
import { serve } from '../support/server.mjs';

const scratch = join(root, 'test-output');
mkdirSync(join(scratch, 'screenshots'), { recursive: true });
run('node', ['scripts/demo.mjs']);
const server = await serve();
after(() => server.close());

/** Opens a part. The test fails if the page throws, or asks for anything outside its own folder. */
async function open(t, part, flags) {
  const [browser, base, faults] = [await chromium(flags), `${server.url}/www/dist/`, []];
  t.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });
  const { page } = browser;
  page.setDefaultTimeout(90_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'request',
    (request) => request.url().startsWith(base) || /^(data|blob):/.test(request.url()) || faults.push(request.url()),
  );
  await page.goto(`${base}#${part}`);
  const select = (id) => (id.startsWith('#') ? id : `section:not([hidden]) [data-id=${id}]`);
  return {
    page,
    field: (name) => `section:not([hidden]) [name=${name}]`,
    text: (id) => page.$eval(select(id), (element) => element.textContent),
    shows: (id, pattern) =>
      page.waitForFunction(
        (at, source) => new RegExp(source).test(document.querySelector(at)?.textContent),
        {},
        select(id),
        pattern.source,
      ),
    levels: (id) => page.$eval(select(id), (c) => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]),
  };
}

test("the live tensor of a webcam's frame is Python's", async (t) => {
  // The file has no colour tags, so Python reads it as BT.601.
  const isWanted = ({ source, spec }) => source.matrix === 'bt601' && !source.fullRange && spec.normalize;
  const { seed, source, digest: expected } = (await fixture('pipelines')).find(isWanted);
  const header = `YUV4MPEG2 W${source.width} H${source.height} F30:1 Ip A1:1 C420jpeg\nFRAME\n`;
  writeFileSync(join(scratch, 'camera.y4m'), Buffer.concat([Buffer.from(header), noise(seed, source.byteLength)]));
  const demo = await open(t, 'live', [
    ...FAKE_CAMERA,
    `--use-file-for-fake-video-capture=${join(scratch, 'camera.y4m')}`,
  ]);
  await demo.shows('source-caption', /450 × 300 I420/);
  await demo.page.waitForSelector('#camera[hidden]');

  const [rgba, area, { mean, std }, f32] = [
    await demo.levels('tensor'),
    224 * 224,
    presets.imagenet.normalize,
    Math.fround,
  ];
  const planes = [0, 1, 2].map((c) =>
    new Float32Array(area).map((_, i) => f32(f32(rgba[4 * i + c] / 255) - f32(mean[c])) / f32(std[c])),
  );
  assert.equal(await digest(Buffer.concat(planes.map((plane) => new Uint8Array(plane.buffer)))), expected);
  const moments = planes.flatMap((plane) => {
    const average = plane.reduce((sum, value) => sum + value) / area;
    return [average, Math.sqrt(plane.reduce((sum, value) => sum + (value - average) ** 2, 0) / area)];
  });
  close(await demo.page.$$eval('td', (cells) => cells.map((cell) => Number(cell.textContent))), moments, 0.000501);
  assert.ok(Number(await demo.text('ms')) > 0);

  await demo.page.select(demo.field('preset'), 'yolo');
  await demo.shows('tensor-caption', /\[1, 3, 640, 640\]/);
  await demo.page.browserContext().overridePermissions(server.url, ['clipboard-read', 'clipboard-sanitized-write']);
  await demo.page.focus('#copy');
  await demo.page.keyboard.press('Enter');
  await demo.shows('#copy', /Copied/);
  assert.match(await demo.page.evaluate(() => navigator.clipboard.readText()), /new Preprocessor\(presets.yolo\)/);
});

test('with permission denied and no GPU, it says so and plays a moving picture', async (t) => {
  const demo = await open(t, 'live', [FAKE_CAMERA[0], '--deny-permission-prompts', '--disable-gpu']);
  await demo.shows('#camera', /denied.*built-in picture/);
  await demo.shows('gpu-note', /WebGPU/);
  assert.ok(await demo.page.$('[value=gpu]:disabled'));
  await demo.shows('moments', /\d/);
  const first = await demo.text('moments');
  await demo.page.waitForFunction((text) => document.querySelector('tbody').textContent !== text, {}, first);
});

test('the WebGPU switch draws the tensor from the GPU', async (t) => {
  const demo = await open(t, 'live', SOFTWARE_WEBGPU);
  await (await demo.page.waitForSelector('[value=gpu]:enabled')).click();
  await demo.shows('difference', /Largest difference from the CPU: 0\.000/);
  // The built-in picture has a blue sky above green hills.
  const rgba = await demo.levels('tensor');
  const [sky, hill] = [rgba.slice(0, 3), rgba.slice(-4, -1)];
  assert.ok(sky[2] > 150 && sky[2] > sky[0] && hill[1] > hill[0] && hill[1] > hill[2], `${sky} and ${hill}`);
  await demo.page.screenshot({ path: join(scratch, 'screenshots/live-webgpu.png') });
});

test('each part works without a camera, and fits a phone and a desktop', async (t) => {
  const demo = await open(t, 'live', []);
  const { page, field, shows } = demo;
  const visit = async (part, id, pattern) => {
    await page.focus(`a[href="#${part}"]`);
    await page.keyboard.press('Enter');
    await shows(id, pattern);
  };
  const photograph = async (part) => {
    for (const [name, width, value] of [
      ['phone', 375, 'dark'],
      ['desktop', 1200, 'light'],
    ]) {
      await page.setViewport({ width, height: 700 });
      await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      await page.screenshot({ path: join(scratch, `screenshots/${part}-${name}.png`), fullPage: true });
    }
    assert.equal(await demo.text('#error'), '');
  };
  const upload = async (path) => (await page.$(field('file'))).uploadFile(path);

  await shows('#camera', /built-in picture/);
  await shows('ms', /\d/);
  await photograph('live');

  await visit('normalise', 'state', /0\.485/);
  for (const [mode, state] of [
    ['instance', /None/],
    ['fitted', /"std"/],
    ['batchNorm', /running_var/],
  ]) {
    await page.select(field('mode'), mode);
    await shows('state', state);
  }
  await photograph('normalise');

  await visit('clips', 'caption', /\[8, 3, 224, 224\]/);
  await page.click(field('erase'));
  await shows('params', /noiseSeed/);
  await photograph('clips');

  await visit('tiles', 'count', /^42 of 42 tiles/);
  await photograph('tiles');
  await page.$eval('[data-id=run]', (button) => [button.click(), button.nextElementSibling.click()]);
  await shows('count', /Cancelled/);
  const tiffs = join(root, 'tests/fixtures/geotiff');
  const hostile = join(scratch, '<img src=x onerror=alert(1)>.TIF');
  cpSync(
    join(
      tiffs,
      readdirSync(tiffs).find((name) => name.includes('uint16')),
    ),
    hostile,
  );
  await upload(hostile);
  await shows('name', /^<img src=x/);
  await shows('count', /^1 of 1 tiles/);

  await visit('config', 'spec', /shortestEdge/);
  await upload(
    join(
      root,
      'examples/classify/photos',
      readdirSync(join(root, 'examples/classify/photos')).find((name) => name.endsWith('.jpg')),
    ),
  );
  await shows('caption', /\.jpg: float32 \[1, 3, 224, 224\]/);
  await photograph('config');
  // As Windows saves it.
  writeFileSync(
    join(scratch, 'config.json'),
    '\ufeff{\r\n"image_processor_type": "ViTImageProcessor", "size": 96\r\n}',
  );
  await upload(join(scratch, 'config.json'));
  await shows('caption', /\[1, 3, 96, 96\]/);
  await page.locator(field('config')).fill('{"image_processor_type": "<img src=x>"}');
  await shows('#error', /image_processor_type is '<img src=x>'/);
  assert.equal(await page.$('img'), null);
});
