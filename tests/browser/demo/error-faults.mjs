// Failures: how they are told, and what can be done after them.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { at, control, open } from './browser.mjs';
import { file, tiff } from './files.mjs';

/** The error can be read without scrolling, and just these controls are marked. */
async function showsError(demo, pattern, marked) {
  await demo.shows('error', pattern);
  const { top, bottom } = await demo.boxOf(at('error'));
  assert.ok(top >= 0 && bottom <= demo.page.viewport().height, `the error is at ${top} to ${bottom}`);
  assert.deepEqual(await demo.marked(), marked);
}

const liveTracks = (demo) =>
  demo.page.evaluate(
    () =>
      controls.streams.flatMap((stream) => stream.getTracks()).filter(({ readyState }) => readyState === 'live').length,
  );

describe("errors are on the screen, and in the user's words", () => {
  test('for wrong files and values, on a phone', async (t) => {
    const demo = await open(t, 'tiles', { refusal: 'NotFoundError' });
    await demo.page.setViewport({ width: 320, height: 568 });
    const whole = tiff(new Uint16Array(600).fill(9), 30, { nodata: 9 });
    for (const [name, content, pattern] of [
      ['<img src=x>.tif', 'some text', /^“<img src=x>.tif” is damaged, or is not a picture or a GeoTIFF/],
      ['empty.jpg', '', /^“empty.jpg” is empty\.$/],
      ['cut.tif', whole.subarray(0, 100), /^“cut.tif” starts as a TIFF does, but is cut off or damaged\.$/],
      ['missing.tif', whole, /^“missing.tif” has nothing to show/],
    ]) {
      await demo.choose(file(name, content));
      await showsError(demo, pattern, ['file']);
    }

    await demo.visit('clips');
    await demo.set('scale', 7);
    await showsError(demo, /^The smallest crop is a share of the frame's area: above 0, and at most 1\.$/, ['scale']);
    await demo.set('scale', 0.5);
    await demo.choose(file('notes.mp4', 'some text'));
    await showsError(demo, /^“notes.mp4” could not be read as a video/, ['file']);

    await demo.visit('config');
    for (const [config, pattern] of [
      ['[]', /^The config must be a JSON object/],
      [
        { image_processor_type: '<img src=x>' },
        /^In the config, image_processor_type is '<img src=x>', but that class cannot be reproduced\.$/,
      ],
      [{ image_processor_type: 'Qwen2VLImageProcessor', patch_size: 0 }, /^In the config, patch_size is 0, but/],
      [{ image_processor_type: 'VitPoseImageProcessor' }, /^This class needs boxes/],
    ]) {
      await demo.set('config', config);
      await showsError(demo, pattern, ['config']);
    }
    await demo.set('config', {});
    await demo.set('processor', 'Vit');
    await showsError(demo, /^The class is 'Vit', but that class cannot be reproduced\.$/, ['processor']);
    assert.equal(await demo.page.$('img'), null);
  });

  test('beside the field that is being edited, and never over it', async (t) => {
    const demo = await open(t, 'config');
    // What a phone's keyboard leaves of its screen.
    await demo.page.setViewport({ width: 320, height: 330 });
    for (const [part, name] of [
      ['config', 'config'],
      ['clips', 'seed'],
    ]) {
      await demo.visit(part);
      await demo.page.$eval(control(name), (field) => field.scrollIntoView({ block: 'end' }));
      await demo.page.type(control(name), '-');
      await showsError(demo, /not JSON|seed must be/, [name]);
      const [field, error] = [await demo.boxOf(control(name)), await demo.boxOf(at('problem'))];
      assert.ok(field.top >= -1 && field.bottom <= error.top, `${name} is at ${field.top} to ${field.bottom}`);
    }
  });

  test('for a browser without VideoFrame, or a page without HTTPS', async (t) => {
    const demo = await open(t, 'live', { without: ['VideoFrame', 'mediaDevices'] });
    await showsError(demo, /^This browser is too old to read frames and photos/, []);
    await demo.shows('#camera', /needs a page on HTTPS/);
    await demo.visit('config');
    await demo.done();
    await demo.page
      .workers()
      .at(-1)
      .evaluate(() => delete globalThis.VideoFrame);
    await demo.press('timm');
    await showsError(demo, /^This browser is too old to read frames and photos/, []);
  });

  test('for a camera or a microphone that is in use', async (t) => {
    const demo = await open(t, 'live', { refusal: 'NotReadableError' });
    await demo.shows('#camera', /Another program or tab may be using it/);
    await demo.visit('sound');
    await demo.pick('source', 'microphone');
    await showsError(demo, /^The microphone would not start. Another program/, ['source', 'source']);
  });

  test('for a worker that fails to load, which can be tried again', async (t) => {
    const demo = await open(t, 'config', { isWorkerMissing: true });
    await showsError(demo, /worker.js, failed to load/, []);
    await demo.page.evaluate(() => (controls.isWorkerMissing = false));
    await demo.press('again');
    await demo.shows('outputs', /\[1, 3, 224, 224\]/);
  });
});

describe('there is a way to recover, and to stop', () => {
  test('a refused camera can be asked for again, and a running one stopped from any part', async (t) => {
    const demo = await open(t, 'live', { refusal: 'NotAllowedError' });
    await demo.shows('#camera', /denied.*built-in picture.*\s*Start the camera/);
    await demo.page.evaluate(() => (controls.refusal = undefined));
    await demo.page.click('#camera button');
    await demo.shows('source-caption', /camera/);
    assert.equal(await liveTracks(demo), 1);

    await demo.visit('sound');
    await demo.shows('#camera', /Stop the camera/);
    await demo.page.click('#camera button');
    assert.equal(await liveTracks(demo), 0);
    assert.equal(await demo.page.evaluate(() => document.activeElement.textContent), 'Sound');
    await demo.visit('live');
    await demo.shows('source-caption', /built-in picture/);

    await demo.page.click('#camera button');
    await demo.shows('source-caption', /camera/);
    await demo.page.evaluate(() => controls.streams.at(-1).getTracks()[0].dispatchEvent(new Event('ended')));
    await demo.shows('#camera', /disconnected/);
    await demo.shows('source-caption', /built-in picture/);
  });

  test('a camera that is granted after Cancel is released', async (t) => {
    const demo = await open(t, 'regions', { isAsking: true });
    await demo.shows('#camera', /Waiting/);
    await demo.page.click('#camera button');
    await demo.page.evaluate(() => controls.grant());
    await demo.until(() => controls.streams[0]?.active === false);
    assert.match(await demo.text('#camera'), /The camera is off/);
  });

  test('a refused microphone can be asked for again, and is released with its part', async (t) => {
    const demo = await open(t, 'sound', { refusal: 'NotAllowedError', isAsking: true });
    await demo.pick('source', 'microphone');
    await demo.shows('note', /Waiting for the microphone/);
    await demo.page.evaluate(() => [(controls.isAsking = false), controls.grant()]);
    await demo.shows('error', /Permission to use the microphone was denied/);
    await demo.page.evaluate(() => (controls.refusal = undefined));
    await demo.press('again');
    for (const [index, stop] of [() => demo.pick('source', 'tune'), () => demo.visit('config')].entries()) {
      await demo.pick('source', 'microphone');
      await demo.shows('caption', /microphone/);
      assert.equal(await liveTracks(demo), 1);
      await stop();
      await demo.until((at) => !controls.streams[at].active, index);
    }
  });

  test('a lost GPU device is replaced', async (t) => {
    const demo = await open(t, 'live');
    await demo.page.waitForSelector('[value=gpu]:enabled');
    await demo.shows('source-caption', /camera/);
    const onCpu = await demo.inside(({ digest, picture }) => digest(picture('tensor').data));
    const worker = demo.page.workers().at(-1);
    await worker.evaluate(() => {
      const { requestDevice } = GPUAdapter.prototype;
      globalThis.devices = [];
      GPUAdapter.prototype.requestDevice = async function () {
        return devices[devices.push(await requestDevice.call(this)) - 1];
      };
    });
    await demo.pick('processor', 'gpu');
    await demo.shows('from-cpu', /0\.000/);
    await worker.evaluate(() => void devices[0].destroy());
    // Only a frame that is drawn after this can show that the new device works.
    await demo.set('quality', 'high');
    await demo.shows('from-cpu', /0\.000/);
    assert.equal(await worker.evaluate(() => devices.length), 2);
    assert.equal(await demo.inside(({ digest, picture }) => digest(picture('tensor').data)), onCpu);
  });

  test('the focus moves on from a button that is disabled or hidden', async (t) => {
    const demo = await open(t, 'tiles', { isHolding: true });
    const focusAfter = async (selector) => {
      await demo.page.focus(selector);
      await demo.page.keyboard.press('Enter');
      return demo.page.evaluate(() => document.activeElement.name);
    };
    assert.equal(await focusAfter(control('cancel')), 'again');
    await demo.page.evaluate(() => controls.release());
    await demo.choose(file('notes.tif', 'some text'));
    await demo.shows('error', /notes.tif/);
    assert.equal(await focusAfter(`${at('problem')} button`), 'sample');
    assert.equal(await focusAfter(control('sample')), 'file');
  });

  test('Tiles can be cancelled, stays so over a visit to another part, and can be run again', async (t) => {
    const demo = await open(t, 'tiles', { isHolding: true });
    await demo.until(() => controls.held.length > 0);
    await demo.page.click(control('cancel'));
    await demo.page.evaluate(() => controls.release());
    await demo.shows('count', /Cancelled/);
    assert.ok(await demo.isDisabled('cancel'));
    await demo.visit('sound');
    await demo.visit('tiles');
    assert.equal(await demo.text('count'), 'Cancelled');
    await demo.press('again');
    await demo.done();
    assert.equal(await demo.text('count'), '20 of 20 tiles');
  });
});
