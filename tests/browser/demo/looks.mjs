// How the demo looks.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { open } from './browser.mjs';
import { file, scratch, tiff } from './files.mjs';

describe('looks', () => {
  test('each part fits a phone of 320 px and a desktop', async (t) => {
    const demo = await open(t, 'live', { refusal: 'NotFoundError' });
    const longName = file(
      `${'a_long_name_'.repeat(8)}.tif`,
      tiff(
        new Uint8Array(100).map((_, i) => i),
        10,
      ),
    );
    for (const [part, id, pattern, prepare] of [
      ['live', 'ms', /\d/],
      ['regions', 'region-caption', /224/],
      ['normalise', 'state', /running_var/, () => demo.set('mode', 'batchNorm')],
      ['clips', 'params', /crop/],
      ['tiles', 'count', /^1 of 1/, () => demo.choose(longName)],
      ['config', 'outputs', /image_grid_thw/, () => demo.press('patches')],
      ['sound', 'caption', /251/],
    ]) {
      await demo.visit(part);
      await prepare?.();
      await demo.shows(id, pattern);
      for (const [name, width, value] of [
        ['phone-light', 320, 'light'],
        ['phone-dark', 320, 'dark'],
        ['desktop-light', 1200, 'light'],
        ['desktop-dark', 1200, 'dark'],
      ]) {
        await demo.page.setViewport({ width, height: width < 600 ? 1400 : 900 });
        await demo.page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
        assert.equal(await demo.page.evaluate(() => document.documentElement.scrollWidth), width, `${part}, ${name}`);
        await demo.page.screenshot({ path: join(scratch, `screenshots/${part}-${name}.png`), optimizeForSpeed: true });
      }
    }
  });

  test('the stand-in model draws no lines at the borders of tiles', async (t) => {
    const demo = await open(t, 'tiles');
    // Through this palette, each pixel is 5 levels from all four of its neighbours, so all have the same edges.
    const board = new Uint8Array(301 * 200).map((_, i) => i % 2);
    const palette = new Uint16Array(768).map((_, i) => 257 * (i % 2 ? 205 : 200));
    await demo.choose(file('board.tif', tiff(board, 301, { photometric: 3, palette })));
    await demo.set('size', 128);
    for (const edge of ['pad', 'shift']) {
      for (const blend of ['hann', 'average']) {
        await demo.set('edge', edge);
        await demo.set('blend', blend);
        await demo.done();
        const levels = await demo.inside(({ picture, planes }) => [...new Set(planes(picture('stitched')))]);
        assert.deepEqual(levels, [Math.round((255 * 10) / (10 + 255 / 4))], `${edge}, ${blend}`);
      }
    }
  });

  test("the scaler's scale shows as 1 / 255", async (t) => {
    const demo = await open(t, 'normalise');
    await demo.set('mode', 'fitted');
    await demo.shows('state-caption', /after frame/);
    assert.match(await demo.text('state'), /scale: 1 \/ 255,/);
  });
});
