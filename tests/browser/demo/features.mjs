// What each part shows, against Python's results or values that are worked out here.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fixture } from '../../support/check.mjs';
import { at, cameraCase, open, server } from './browser.mjs';
import { VIDEO } from './files.mjs';

test("the live tensor of a webcam's frame is Python's, and a canvas resize is measured against it", async (t) => {
  const demo = await open(t, 'live');
  await demo.shows('source-caption', /camera: 450 × 300 I420/);
  await demo.inside(async ({ IMAGENET: { mean, std }, close, digest, element, picture, planes, same }, expected) => {
    const [levels, area, f32] = [planes(picture('tensor')), 224 * 224, Math.fround];
    const tensor = Float32Array.from(levels, (level, i) => {
      const channel = Math.floor(i / area);
      return f32(f32(level / 255) - f32(mean[channel])) / f32(std[channel]);
    });
    same(await digest(tensor), expected, 'the digest');
    const moments = [0, 1, 2].flatMap((channel) => {
      const plane = tensor.subarray(channel * area, (channel + 1) * area);
      const average = plane.reduce((sum, value) => sum + value) / area;
      return [average, Math.sqrt(plane.reduce((sum, value) => sum + (value - average) ** 2, 0) / area)];
    });
    close(
      Array.from(element('moments').querySelectorAll('td'), (cell) => Number(cell.textContent)),
      moments,
      0.000501,
    );
  }, cameraCase.digest);
  assert.ok(Number(await demo.text('ms')) > 0);

  // 450x300 becomes 384x256 before its centre is cropped, or 640x427 in the middle of grey.
  for (const [preset, quality, side, place] of [
    ['imagenet', 'low', 224, [-80, -16, 384, 256]],
    ['imagenet', 'high', 224, [-80, -16, 384, 256]],
    ['yolo', 'low', 640, [0, 106, 640, 427]],
  ]) {
    await demo.set('preset', preset);
    await demo.set('quality', quality);
    await demo.shows('tensor-caption', RegExp(`${side}, ${side}]`));
    await demo.inside(
      async ({ cameraVideo, difference, equal, ok, picture, planes, same, text }, quality, side, place) => {
        const context = new OffscreenCanvas(side, side).getContext('2d', { willReadFrequently: true });
        Object.assign(context, { imageSmoothingQuality: quality, fillStyle: 'rgb(114 114 114)' });
        context.fillRect(0, 0, side, side);
        const frame = new VideoFrame(await cameraVideo());
        context.drawImage(frame, ...place);
        frame.close();
        const [theirs, ours] = [planes(context.getImageData(0, 0, side, side)), planes(picture('tensor'))];
        const { share, largest } = difference(theirs, ours);
        ok(largest > 0, 'the canvas is exact');
        same([text('share'), text('largest')], [`${(100 * share).toFixed(1)}%`, `${largest}`], 'the figures');
        equal(
          planes(picture('difference')),
          ours.map((level, i) => Math.min(255, 8 * Math.abs(level - theirs[i]))),
        );
      },
      quality,
      side,
      place,
    );
  }

  await demo.page.browserContext().overridePermissions(server.url, ['clipboard-read', 'clipboard-sanitized-write']);
  t.after(() => demo.page.browserContext().clearPermissionOverrides());
  await demo.page.focus(at('copy'));
  await demo.page.keyboard.press('Enter');
  await demo.shows('copy', /Copied/);
  assert.equal(await demo.page.evaluate(() => navigator.clipboard.readText()), await demo.text('code'));
});

test('with no camera and no GPU, it says so and plays a moving picture', async (t) => {
  const demo = await open(t, 'live', { refusal: 'NotFoundError', without: ['gpu'] });
  await demo.shows('#camera', /No camera was found.*built-in picture/);
  await demo.shows('gpu-note', /no WebGPU/);
  assert.ok(await demo.page.$('[value=gpu]:disabled'));
  await demo.shows('moments', /\d/);
  await demo.until((first) => document.querySelector('tbody').textContent !== first, await demo.text('moments'));
});

test('a turned region is cut upright, and its mask lands on the pixels that it came from', async (t) => {
  const demo = await open(t, 'regions', { refusal: 'NotFoundError' });
  // The built-in picture is 1280x720. A side of 448 gives the tensor every second pixel.
  await demo.page.$eval('[name=size][type=range]', (slider) => (slider.step = 'any'));
  await demo.set('size', (100 * 448) / 720);
  await demo.set('angle', 90);
  await demo.set('above', 0.3);
  await demo.shows('code', /quad = \[864, 136, 864, 584, 416, 584, 416, 136\]/);
  await demo.inside(({ close, equal, numbersIn, ok, pathIn, picture, planes }) => {
    const [source, region, mask] = [planes(picture('source')), planes(picture('region')), picture('mask').data];
    const from = (channel, x, y) => source[(channel * 720 + y) * 1280 + x];
    const turned = region.map((_, i) => {
      const [channel, row, column] = [Math.floor(i / 224 ** 2), Math.floor(i / 224) % 224, i % 224];
      return from(channel, 864 - 2 * row, 136 + 2 * column);
    });
    equal(region, turned, 'the region');
    close(numbersIn(pathIn('outline')), [864, 136, 864, 584, 416, 584, 416, 136], 1e-3, 'the outline');

    let found = 0;
    for (let y = 0; y < 720; y++) {
      for (let x = 0; x < 1280; x++) {
        const isMasked = mask[4 * (y * 1280 + x) + 3] > 0;
        if (x < 416 || x > 865 || y < 135 || y > 584) ok(!isMasked, `(${x}, ${y}) is masked, outside the region`);
        else if (x % 2 === 0 && y % 2 === 0 && x > 416 && y < 584) {
          if (isMasked !== from(0, x, y) - from(2, x, y) > 0.3 * 255) throw new Error(`(${x}, ${y}) is wrong`);
          found += isMasked;
        }
      }
    }
    ok(found > 1000, 'the balloon was not found');

    // Each corner of each outline is a masked pixel, and one outline spans the balloon, which is 245 pixels tall.
    const outlines = pathIn('contours').split('Z').slice(0, -1).map(numbersIn);
    const heights = outlines.map((points) => {
      const ys = points.filter((_, i) => i % 2);
      ys.forEach((y, i) => ok(mask[4 * (y * 1280 + points[2 * i]) + 3] > 0, 'an outline is off the mask'));
      return Math.max(...ys) - Math.min(...ys);
    });
    ok(Math.max(...heights) > 150, 'no shape is the balloon');
  });
});

test("a video file's clip is eight frames spread over it, with PyAV's pixels", async (t) => {
  const demo = await open(t, 'clips');
  await demo.choose(VIDEO);
  await demo.shows('frames-caption', /video.mp4: 8 frames, spread over its 24/);
  await demo.shows('augmented-caption', /\[8, 3, 224, 224\]/);
  const digests = await demo.inside(({ digest, pictures }) =>
    Promise.all(pictures('frames').map(({ data }) => digest(Uint8Array.from(data.filter((_, i) => i % 4 < 3))))),
  );
  const { frames } = (await fixture('media')).find(({ file }) => file === 'video.mp4');
  assert.deepEqual(
    digests.map((digest) => digest.slice(0, 12)),
    frames.filter((_, index) => index % 3 === 0),
  );
});

test("Config shows a vision-language model's tiles and patches", async (t) => {
  const demo = await open(t, 'config');
  // 1000x840 becomes 1092x918, which is rounded up to 3x3 tiles of 364. A thumbnail follows.
  await demo.press('tiles');
  await demo.shows('outputs', /pixel_values: float32 \[1, 10, 3, 364, 364\]\npixel_attention_mask/);
  assert.equal(await demo.page.$$eval(`${at('tiles')} canvas`, (all) => all.length), 10);

  // The largest multiples of 28 with that shape and at most 100,352 pixels are 336x280.
  await demo.press('patches');
  await demo.shows('outputs', /pixel_values: float32 \[480, 1176\]\nimage_grid_thw: int64 \[1, 3\] = 1, 20, 24/);
  await demo.shows('grid-caption', /24 × 20 patches/);
  await demo.inside(({ close, numbersIn, pathIn, picture }) => {
    const { width, height } = picture('photo');
    const columns = Array.from({ length: 25 }, (_, i) => [(i * width) / 24, 0, height]);
    const rows = Array.from({ length: 21 }, (_, i) => [0, (i * height) / 20, width]);
    close(numbersIn(pathIn('grid')), [...columns, ...rows].flat(), 1e-3, 'the grid');
  });

  // These tell their grids in other tensors.
  for (const [name, pattern] of [
    ['Siglip2', /17 × 15 patches/],
    ['Gemma4', /54 × 45 patches/],
  ]) {
    await demo.set('config', { image_processor_type: `${name}ImageProcessor` });
    await demo.shows('grid-caption', pattern);
  }
});

test('a tone at the microphone lights its own mel band', async (t) => {
  const demo = await open(t, 'sound', { tone: 1000 });
  await demo.set('bands', 40);
  await demo.pick('source', 'microphone');
  await demo.shows('caption', /microphone.*\[1, 40, ([3-9]\d|\d{3,})\]/);
  const loudest = await demo.inside(({ picture }) => {
    const { data, width, height } = picture('spectrogram');
    const heats = Array(height).fill(0);
    for (let i = 0; i < data.length; i++) if (i % 4 < 3) heats[height - 1 - Math.floor(i / 4 / width)] += data[i];
    return heats.indexOf(Math.max(...heats));
  });
  // The centres of the bands divide HTK's scale, from 0 to 8 kHz, into 41 equal steps.
  const mel = (hertz) => 2595 * Math.log10(1 + hertz / 700);
  assert.equal(loudest, Math.round((41 * mel(1000)) / mel(8000)) - 1);
});
