// How the demo looks.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { at, open } from './browser.mjs';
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

  test("the first screen has Python's tensor on the left, a canvas's error with its figure, and why", async (t) => {
    // A refusal has the longest notice.
    const demo = await open(t, 'live', { refusal: 'NotAllowedError' });
    await demo.shows('share', /\d%/);
    const claims = {
      header: /model learned from pixels that Python resized/,
      '.comparison > :first-child': /^\s*Python's tensor/,
      '.comparison > :last-child': /^\s*Canvas error[^]*\d% of values differ/,
    };
    for (const [width, height] of [
      [320, 568],
      [390, 844],
      [1280, 720],
    ]) {
      await demo.page.setViewport({ width, height });
      for (const [selector, pattern] of Object.entries(claims)) {
        const within = `[data-part=live] ${selector}`;
        assert.match(await demo.page.$eval(within, ({ innerText }) => innerText), pattern);
        const { top, bottom } = await demo.boxOf(within);
        assert.ok(top >= 0 && bottom <= height, `${selector} is at ${top} to ${bottom} of ${height}`);
      }
      assert.ok((await demo.boxOf(at('tensor'))).right <= (await demo.boxOf(at('difference'))).left);
    }
  });

  test('a part says that it is loading until the worker has answered', async (t) => {
    const demo = await open(t, 'config', { isHolding: true });
    await demo.until(() => controls.held.length > 0);
    for (const part of ['config', 'sound', 'live']) {
      await demo.visit(part);
      assert.equal(await demo.text('loading'), 'Loading…');
    }
    await demo.page.evaluate(() => controls.release());
    await demo.shows('share', /%/);
    assert.equal(await demo.isVisible('loading'), false);
  });

  test("a processor's tiles lie as they do in the photo, with a thumbnail in its own row", async (t) => {
    const demo = await open(t, 'config');
    // The sample is 1000x840.
    for (const [config, expected] of [
      [{ image_processor_type: 'SmolVLMImageProcessor', size: { longest_edge: 1456 } }, [4, 4, 4, 4, 1]],
      [{ image_processor_type: 'SmolVLMImageProcessor', size: { longest_edge: 728 } }, [2, 2, 1]],
      [{ image_processor_type: 'LlavaNextImageProcessor', image_grid_pinpoints: [[448, 896]] }, [1, 4, 4]],
    ]) {
      await demo.set('config', config);
      await demo.done();
      const tops = await demo.page.$$eval(`${at('tiles')} canvas`, (all) => all.map(({ offsetTop }) => offsetTop));
      assert.deepEqual(
        [...new Set(tops)].map((top) => tops.filter((each) => each === top).length),
        expected,
      );
    }
  });

  test('a fine grid of patches leaves the photo to be seen', async (t) => {
    const demo = await open(t, 'config');
    await demo.set('config', { image_processor_type: 'Qwen2VLImageProcessor', patch_size: 4 });
    await demo.shows('grid-caption', /250 × 210 patches/);
    const photo = await demo.page.$(at('photo'));
    const shots = [await photo.screenshot({ encoding: 'base64' })];
    await demo.page.$eval(at('grid'), (grid) => grid.remove());
    shots.push(await photo.screenshot({ encoding: 'base64' }));
    const change = await demo.inside(async (_, pngs) => {
      const { decodeImage, init } = await import('tensorprep');
      await init();
      const [gridded, bare] = await Promise.all(pngs.map((png) => decodeImage(Uint8Array.fromBase64(png))));
      return bare.data.reduce((sum, level, i) => sum + Math.abs(level - gridded.data[i]), 0) / bare.data.length;
    }, shots);
    assert.ok(change > 0 && change < 15, `the grid changes the photo by ${change} levels on average`);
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
