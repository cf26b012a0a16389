// Faults that come of a part's controls, code, result and error being updated apart.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { at, control, open, server } from './browser.mjs';
import { PHOTO, VIDEO, file } from './files.mjs';

const vit = (size) => ({ image_processor_type: 'ViTImageProcessor', size });

/** Does `slow`, and keeps the worker's answer to it back while `newer` is done. Gives every text that `id` then has. */
async function race(demo, id, slow, newer) {
  await demo.page.evaluate(() => (controls.isHolding = true));
  await slow();
  await demo.until(() => controls.held.length > 0);
  await newer();
  await demo.page.$eval(at(id), (element) => {
    const texts = (controls.texts = []);
    new MutationObserver(() => texts.push(element.textContent)).observe(element, { childList: true });
    controls.release();
  });
  await demo.done();
  return demo.page.evaluate(() => controls.texts);
}

describe('a late result or error never overwrites a newer one', () => {
  test('in the same part', async (t) => {
    const demo = await open(t, 'config');
    await demo.done();
    const type = (size) => () => demo.set('config', vit(size));
    assert.deepEqual(await race(demo, 'outputs', type(38), type(384)), ['tensor: float32 [1, 3, 384, 384]']);
    assert.deepEqual(await race(demo, 'error', type(0), type(96)), []);
    assert.deepEqual(await demo.marked(), []);

    // Here the late answer is a whole result.
    await demo.visit('sound');
    await demo.done();
    const captions = await race(
      demo,
      'caption',
      () => demo.set('bands', 40),
      () => demo.set('bands', 64),
    );
    assert.deepEqual(captions, ['The built-in tune, from 16000 Hz: float32 [1, 64, 251]']);
  });

  test('in another part', async (t) => {
    const demo = await open(t, 'config');
    await demo.done();
    assert.deepEqual(
      await race(
        demo,
        'error',
        () => demo.set('config', vit(0)),
        () => demo.visit('sound'),
      ),
      [],
    );
    await demo.visit('config');
    await demo.shows('error', /size is 0/);
  });
});

describe('what is shown is never stale', () => {
  test('a wrong file takes the old picture and the full bar away, and can be chosen again once it is mended', async (t) => {
    const demo = await open(t, 'tiles');
    await demo.shows('count', /^20 of 20 tiles/);
    await demo.choose(file('scene.tif', 'not yet'));
    await demo.shows('error', /scene.tif/);
    assert.deepEqual(
      [await demo.isVisible('source'), await demo.text('count'), await demo.text('code')],
      [false, '', ''],
    );
    assert.equal(await demo.page.$eval(at('progress'), ({ value }) => value), 0);

    // A browser reports a choice only if it differs from what the control holds.
    assert.equal(await demo.page.$eval(control('file'), ({ files }) => files.length), 0);
    await demo.choose(file('scene.tif', readFileSync(PHOTO)));
    await demo.shows('caption', /^scene.tif, 451 × 300/);
    assert.equal(await demo.text('error'), '');
  });

  test('a wrong photo leaves the spec of later configs, and a config file can be chosen twice', async (t) => {
    const demo = await open(t, 'config');
    await demo.choose(file('notes.png', 'not a picture'));
    await demo.shows('error', /notes.png/);
    await demo.set('config', vit(48));
    await demo.shows('spec', /width: 48/);
    assert.deepEqual([await demo.isVisible('tiles'), await demo.marked()], [false, ['file']]);
    await demo.press('sample');
    await demo.shows('outputs', /48, 48/);

    // As Notepad and PowerShell save it.
    for (const encoding of ['utf8', 'utf16le']) {
      const text = JSON.stringify(vit(96), null, 2).replaceAll('\n', '\r\n');
      await demo.choose(file('config.json', Buffer.from(`\ufeff${text}`, encoding)));
      await demo.shows('outputs', /96, 96/);
      assert.deepEqual(JSON.parse(await demo.page.$eval(control('config'), ({ value }) => value)), vit(96));
      await demo.press('timm');
      await demo.shows('outputs', /288, 288/);
    }
  });

  test('after Back, the controls, the code and the result agree', async (t) => {
    const demo = await open(t, 'config');
    demo.allowWholeSite();
    await demo.page.select(control('backend'), 'pil');
    await demo.page.$eval(control('config'), (text) => [text.focus(), text.select()]);
    await demo.page.keyboard.sendCharacter(JSON.stringify(vit(96)));
    await demo.shows('outputs', /96, 96/);
    for (const isKept of [true, false]) {
      // A page that listens for this is not kept. It is loaded afresh, with its saved settings.
      if (!isKept) await demo.page.evaluate(() => addEventListener('unload', () => {}));
      await demo.page.goto(`${server.url}/blank`);
      await demo.page.evaluate(() => history.back());
      await demo.shows('outputs', /96, 96/);
      assert.deepEqual(JSON.parse(await demo.valueOf('config')), vit(96));
      assert.equal(await demo.valueOf('backend'), 'pil');
      assert.match(await demo.text('code'), /'ViTImageProcessor'.*backend: 'pil'/s);
    }
  });
});

describe("the built-in picture never leaks into the camera's data", () => {
  test('in a clip', async (t) => {
    const demo = await open(t, 'clips', { isAsking: true });
    await demo.shows('frames-caption', /from the built-in picture/);
    await demo.page.evaluate(() => controls.grant());
    await demo.shows('frames-caption', /Recorded from the camera/);
    await demo.inside(async ({ cameraVideo, pictures, showsPictures }) => {
      const { Preprocessor, init, toImageData } = await import('tensorprep');
      await init();
      const still = toImageData(await new Preprocessor({ dtype: 'uint8' }).run(await cameraVideo()));
      showsPictures(pictures('frames'), Array(8).fill(still));
    });
    await demo.page.click('#camera button');
    await demo.done();
    assert.equal(await demo.text('frames-caption'), 'Recorded from the camera');
  });

  test('in the fitted scaler', async (t) => {
    const demo = await open(t, 'normalise', { isAsking: true });
    await demo.set('mode', 'fitted');
    await demo.shows('state-caption', /frame (?!1 )\d+ of the built-in picture/);
    await demo.page.evaluate(() => controls.grant());
    await demo.shows('state-caption', /of the camera/);
    await demo.inside(({ close, picture, planes, valueIn }) => {
      const [levels, area] = [planes(picture('before')), 224 * 224];
      const sums = [0, 1, 2].map((c) => levels.subarray(c * area, (c + 1) * area).reduce((sum, level) => sum + level));
      close(
        valueIn('state').mean,
        sums.map((sum) => sum / area / 255),
        1e-5,
        'the mean',
      );
    });
  });
});

describe('each setting does what its label says', () => {
  test('the class counts only if the config names none, and the backend only if there is a choice', async (t) => {
    const demo = await open(t, 'config');
    const disabled = async () => [await demo.isDisabled('processor'), await demo.isDisabled('backend')];
    await demo.set('config', { size: 64 });
    await demo.shows('error', /names no class/);
    assert.deepEqual(await demo.marked(), ['processor']);
    // To ViT that size is a square, and to CLIP the shorter side.
    await demo.set('processor', 'ViTImageProcessor');
    await demo.shows('spec', /width: 64,\s+height: 64/);
    assert.deepEqual(await disabled(), [false, false]);

    const clip = { image_processor_type: 'CLIPImageProcessor', size: 64 };
    for (const [config, pattern, expected] of [
      [clip, /shortestEdge: 64/, [true, false]],
      [{ image_processor: clip }, /shortestEdge: 64/, [true, false]],
      [{ video_processor_type: 'VJEPA2VideoProcessor' }, /torch-u8/, [true, true]],
      [{ input_size: [3, 56, 56], crop_pct: 0.875 }, /shortestEdge: 64/, [true, true]],
    ]) {
      await demo.set('config', config);
      await demo.shows('spec', pattern);
      assert.deepEqual(await disabled(), expected);
    }
  });

  test('an empty or garbled seed does not run', async (t) => {
    const demo = await open(t, 'clips');
    await demo.choose(VIDEO);
    for (const typed of ['', '1e', '-1', '1.5', '4294967296']) {
      await demo.set('seed', 0);
      await demo.shows('code', /seed: 0,/);
      await demo.page.focus(control('seed'));
      await demo.page.keyboard.press('End');
      await demo.page.keyboard.press('Backspace');
      await demo.page.keyboard.type(typed);
      await demo.shows('error', /seed must be a whole number from 0 to 4294967295/);
      assert.deepEqual(
        [await demo.marked(), await demo.isVisible('augmented'), await demo.text('code')],
        [['seed'], false, ''],
      );
    }
  });
});
