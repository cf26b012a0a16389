// What the page keeps over a reload, a visit to another part, or a mistake.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { at, open } from './browser.mjs';
import { file } from './files.mjs';

describe('settings survive a reload', () => {
  test('in each part, and no device is switched on', async (t) => {
    const demo = await open(t, 'live');
    const config = '{ "size": 48, "note": "<img src=x>" }';
    const changes = {
      live: { preset: 'clip' },
      regions: { angle: '-45', x: '12.5' },
      normalise: { mode: 'instance' },
      clips: { seed: '77' },
      tiles: { edge: 'shift' },
      config: { config, processor: 'ViTImageProcessor' },
      sound: { bands: '40' },
    };
    await demo.shows('#camera', /is on/);
    await demo.page.click('#camera button');
    for (const [part, values] of Object.entries(changes)) {
      await demo.visit(part);
      for (const [name, value] of Object.entries(values)) await demo.set(name, value);
      if (part === 'clips') await demo.press('erase');
    }
    await demo.pick('source', 'microphone');

    await demo.page.reload();
    await demo.shows('caption', /built-in tune.*\[1, 40, 251\]/);
    for (const [part, values] of Object.entries(changes)) {
      await demo.visit(part);
      for (const [name, value] of Object.entries(values)) assert.equal(await demo.valueOf(name), value);
    }
    await demo.visit('clips');
    await demo.shows('code', /eraseProbability: 1,[^]*seed: 77/);
    assert.equal(await demo.page.evaluate(() => controls.streams.length), 0);
    assert.equal(await demo.page.$('img'), null);
  });

  test('unless they are stale or damaged, or cannot be stored', async (t) => {
    const demo = await open(t, 'live', { without: ['gpu'] });
    const stored = {
      live: '{ "preset": "gone", "processor": "gpu", "quality": "high" }',
      regions: '{ "angle": "999", "size": 5, "x": "NaN", "\\"]": "" }',
      normalise: '{ "mode": "" }',
      tiles: '{ "size": ',
      config: '{ "config": null, "photo": "cat.jpg", "__proto__": { "backend": "gone" } }',
      sound: '{ "source": "microphone" }',
      camera: 'null',
    };
    await demo.shows('gpu-note', /no WebGPU/);
    await demo.page.evaluate((entries) => {
      for (const [name, text] of entries) sessionStorage.setItem(`tensorprep-demo/${name}`, text);
    }, Object.entries(stored));
    await demo.page.reload();
    await demo.shows('code', /new Preprocessor\(presets.imagenet\)/);
    await demo.shows('gpu-note', /no WebGPU/);
    assert.deepEqual([await demo.valueOf('processor'), await demo.valueOf('quality')], ['cpu', 'high']);
    for (const [part, id, pattern] of [
      ['regions', 'angle', /^20°/],
      ['regions', 'region-caption', /224/],
      ['normalise', 'state', /mean/],
      ['tiles', 'count', /^20 of 20/],
      ['config', 'outputs', /224, 224/],
      ['sound', 'caption', /built-in tune/],
    ]) {
      await demo.visit(part);
      await demo.shows(id, pattern);
    }

    await demo.page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException('Full', 'QuotaExceededError');
      };
    });
    await demo.set('bands', 64);
    await demo.shows('caption', /\[1, 64, 251\]/);
  });
});

describe('work is not thrown away', () => {
  test('what Normalise has learnt outlasts a visit to another part or mode, until it is forgotten', async (t) => {
    const demo = await open(t, 'normalise');
    await demo.shows('#camera', /is on/);
    await demo.set('mode', 'batchNorm');
    await demo.shows('state-caption', /frame ([3-9]|\d\d+) of the camera/);
    // Gives each count of frames that is shown, from before `action` until two frames after it.
    const countsAround = async (action) => {
      await demo.page.$eval(at('state-caption'), (caption) => {
        const counts = (controls.counts = []);
        const note = () => counts.push(...(caption.textContent.match(/\d+/) ?? []).map(Number));
        note();
        new MutationObserver(note).observe(caption, { childList: true });
      });
      await action();
      await demo.until(
        (seen) => controls.counts.length > seen + 1,
        await demo.page.evaluate(() => controls.counts.length),
      );
      return demo.page.evaluate(() => controls.counts);
    };
    const kept = await countsAround(async () => {
      await demo.set('mode', 'constants');
      await demo.shows('state-caption', /^State$/);
      await demo.visit('sound');
      await demo.visit('normalise');
      await demo.set('mode', 'batchNorm');
    });
    assert.deepEqual(
      kept,
      kept.toSorted((a, b) => a - b),
    );
    assert.ok((await countsAround(() => demo.press('forget'))).includes(1));
  });

  test('a recording outlasts an empty seed and a wrong file', async (t) => {
    const demo = await open(t, 'clips', { refusal: 'NotFoundError' });
    const recording = () => demo.inside(({ digest, pictures, planes }) => digest(planes(pictures('frames'))));
    await demo.shows('frames-caption', /^Recorded/);
    const recorded = await recording();
    for (const [spoil, mend] of [
      [() => demo.set('seed', ''), () => demo.set('seed', 3)],
      [() => demo.choose(file('notes.mp4', 'some text')), () => demo.press('back')],
    ]) {
      await spoil();
      await demo.shows('error', /seed|notes.mp4/);
      assert.deepEqual([await demo.isVisible('frames'), await recording()], [true, recorded]);
      await mend();
      await demo.shows('augmented-caption', /8, 3, 224, 224/);
      assert.equal(await recording(), recorded);
    }
  });
});
