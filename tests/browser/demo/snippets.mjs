// Each part's code is imported as it is shown, and run on the inputs that it describes. Every element of its result
// must be what the page showed.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { fixture } from '../../support/check.mjs';
import { noise, uniform } from '../../support/seeded.mjs';
import { open } from './browser.mjs';
import { PHOTO, SCENE, SHORT_VIDEO, VIDEO, file, saved, tiff } from './files.mjs';

async function checkLive({ CLIP, IMAGENET, dimsIn, onTurn, picture, same, showsTensor, snippet }, preset) {
  const [shown, dims, { call }] = [picture('tensor'), dimsIn('tensor-caption'), await snippet()];
  const result = await onTurn(call({ camera: controls.streams.at(-1) }));
  same(result.dims, dims, 'dims');
  showsTensor(shown, result.read ? await result.read() : result, { clip: CLIP, yolo: {} }[preset] ?? IMAGENET);
}

async function checkRegions({
  close,
  equal,
  numbersIn,
  onTurn,
  pathIn,
  picture,
  same,
  showsTensor,
  snippet,
  streamOf,
  text,
}) {
  const [source, region, mask] = ['source', 'region', 'mask'].map(picture);
  const [outline, contours, quads] = ['outline', 'contours', 'quads'].map(pathIn);
  const [count, { call }] = [Number(text('shape-count')), await snippet()];
  const model = ({ data }) => ({
    data: data.slice(0, 224 ** 2).map((red, i) => red - data[2 * 224 ** 2 + i]),
    dims: [224, 224],
  });
  const frame = new VideoFrame(source.data, {
    format: 'RGBX',
    codedWidth: source.width,
    codedHeight: source.height,
    timestamp: 0,
  });
  const { stream, play } = streamOf('video', [frame]);
  const [result] = await Promise.all([onTurn(call({ camera: stream, model })), play()]);
  showsTensor(region, result.region);
  equal(
    result.mask.data.map((value) => 255 * value),
    mask.data.filter((_, i) => i % 4 === 3),
    'the mask',
  );
  close(numbersIn(outline), result.corners, 0, 'the outline');
  same(count, result.shapes.length, 'the count of shapes');
  const polygonsIn = (path) => path.split('Z').slice(0, -1).map(numbersIn);
  same(
    polygonsIn(contours),
    result.shapes.map(({ contour }) => [...contour]),
    'the contours',
  );
  same(
    polygonsIn(quads),
    result.shapes.map(({ quad }) => [...quad]),
    'the quads',
  );
}

async function checkNormalise({ close, numbersIn, onTurn, picture, showsTensor, snippet, text, valueIn }, mode) {
  const learns = mode === 'fitted' || mode === 'batchNorm';
  const [before, after] = ['before', 'after'].map(picture);
  const [[frames], state] = learns ? [numbersIn(text('state-caption')), valueIn('state')] : [[1]];
  const { call, scaler, norm } = await snippet();
  const result = await onTurn(call({ camera: controls.streams.at(-1) }), frames);
  showsTensor(before, result.tensor);
  showsTensor(after, result.normalised, { mean: [0.5, 0.5, 0.5], std: [0.2, 0.2, 0.2] });
  if (!learns) return;
  const learnt = scaler?.toNormalize({ normalize: {} }) ?? norm.stateDict();
  close(Object.values(state).flat(), Object.values(learnt).flat(), 5e-5, 'the state');
}

async function checkClips({ IMAGENET, dimsIn, pictures, same, showsTensor, snippet, valueIn }, isFile) {
  const { call } = await snippet();
  const result = await call(isFile ? { file: controls.files[0] } : { frames: pictures('frames') });
  same(result.dims, dimsIn('augmented-caption'), 'dims');
  showsTensor(pictures('augmented'), result, IMAGENET);
  const toFiveDigits = (_, value) => (typeof value === 'number' && value % 1 ? Number(value.toPrecision(5)) : value);
  same(valueIn('params'), JSON.parse(JSON.stringify(result.params, toFiveDigits)), 'params');
}

async function checkTiles({ chosenPhoto, picture, pictures, showsTensor, snippet }) {
  const seen = [];
  // The page's model: each pixel's distance from its neighbours to the left and above, squeezed to below 1.
  const model = ({ data, dims: [bands, height, width] }) => {
    seen.push({ data, dims: [bands, height, width] });
    const area = height * width;
    const edges = new Float32Array(area).map((_, pixel) => {
      const [left, above] = [pixel % width ? -1 : 1, pixel < width ? width : -width];
      let sum = 0;
      for (let i = pixel; i < data.length; i += area)
        sum += Math.abs(data[i] - data[i + left]) + Math.abs(data[i] - data[i + above]);
      return sum / (sum + bands / 4);
    });
    return { data: edges, dims: [1, height, width] };
  };
  showsTensor(picture('stitched'), await (await snippet()).call({ file: await chosenPhoto(), model }));
  const shown = pictures('last-tiles');
  for (const [index, tile] of seen.slice(-4).entries()) showsTensor(shown[index], tile);
}

async function checkSpec({ chosenPhoto, dimsIn, pictures, same, showsTensor, snippet, valueIn }) {
  const { call, spec } = await snippet();
  const tensor = await call({ photo: await chosenPhoto() });
  same(valueIn('spec'), spec, 'the spec');
  same(tensor.dims, dimsIn('outputs'), 'dims');
  showsTensor(pictures('tiles'), tensor, spec.normalize);
}

async function checkProcessor({ chosenPhoto, element, ok, picture, pictures, showsTensor, snippet, text }) {
  const inputs = await (await snippet()).call({ photo: await chosenPhoto() });
  for (const [name, { type, dims }] of Object.entries(inputs)) {
    ok(text('outputs').includes(`${name}: ${type} [${dims.join(', ')}]`), `${name} is not listed`);
  }
  const { data } = inputs.pixel_values;
  const [low, high] = [data.reduce((a, b) => Math.min(a, b)), data.reduce((a, b) => Math.max(a, b))];
  const range = { mean: Array(3).fill(low / (low - high)), std: Array(3).fill(1 / (high - low)) };
  showsTensor(
    element('patches').checkVisibility() ? picture('patches') : pictures('tiles'),
    inputs.pixel_values,
    range,
  );
}

async function checkSound({ close, dimsIn, picture, snippet, streamOf }, isLive) {
  const [{ data, width }, [, bands, count], { call }] = [picture('spectrogram'), dimsIn('caption'), await snippet()];
  const { tune } = await import('/test-output/demo/modules/tune.js');
  const steps = [];
  const { stream, play } = streamOf('audio', controls.blocks.splice(0));
  // It plays what the page has heard, once the loop listens.
  if (isLive) setTimeout(play);
  for await (const { data: mels, dims } of isLive ? call({ microphone: stream }) : [call({ sound: tune() })]) {
    for (let step = 0; step < dims[2]; step++)
      steps.push(Array.from({ length: bands }, (_, band) => mels[band * dims[2] + step]));
    if (steps.length >= count) break;
  }
  // Red, green and blue fill up in turn from -50 to 50 dB, so their sum tells the level to 100 / 765 dB.
  for (let age = 1; age <= Math.min(count, width); age++) {
    const shown = Array.from({ length: bands }, (_, band) => {
      const at = 4 * ((bands - band) * width - age);
      return ((data[at] + data[at + 1] + data[at + 2]) * 100) / 765 - 50;
    });
    close(
      shown,
      steps[count - age].map((decibels) => Math.min(decibels, 50)),
      50.001 / 765,
      `step ${count - age}`,
    );
  }
}

describe('the code shown is what ran', () => {
  test('Live, for each preset, and on WebGPU', async (t) => {
    const demo = await open(t, 'live');
    await demo.page.waitForSelector('[value=gpu]:enabled');
    for (const preset of ['yolo', 'vjepa2', 'imagenet', 'clip']) {
      await demo.set('preset', preset);
      await demo.shows('source-caption', /camera/);
      await demo.inside(checkLive, preset);
    }
    await demo.pick('processor', 'gpu');
    await demo.shows('from-cpu', /Largest difference from the CPU: 0\.000/);
    assert.match(await demo.text('code'), /GpuPreprocessor/);
    await demo.inside(checkLive, 'clip');
  });

  test('Regions, from the camera and from the built-in picture', async (t) => {
    const demo = await open(t, 'regions');
    await demo.shows('mask-caption', /\[300, 450\]/);
    await demo.inside(checkRegions);
    await demo.page.click('#camera button');
    for (const [name, value] of Object.entries({ angle: -135, size: 100, above: 0.1 })) await demo.set(name, value);
    await demo.shows('mask-caption', /\[720, 1280\]/);
    await demo.inside(checkRegions);
  });

  test('Normalise, in each mode', async (t) => {
    const demo = await open(t, 'normalise');
    await demo.shows('#camera', /is on/);
    for (const mode of ['constants', 'instance', 'fitted', 'batchNorm']) {
      await demo.set('mode', mode);
      await demo.shows('state-caption', /^State$|after frame (?!1 )\d+ of the camera/);
      await demo.inside(checkNormalise, mode);
    }
  });

  test('Clips, from a recording and from a file', async (t) => {
    const demo = await open(t, 'clips');
    await demo.shows('frames-caption', /Recorded from the camera/);
    await demo.inside(checkClips, false);
    await demo.choose(VIDEO);
    await demo.set('seed', 4294967295);
    await demo.set('scale', 0.75);
    await demo.press('erase');
    await demo.press('motionShift');
    await demo.shows('params', /noiseSeed/);
    await demo.inside(checkClips, true);
    await demo.choose(SHORT_VIDEO);
    await demo.shows('frames-caption', /8 frames, spread over its [1-7]$/);
    await demo.inside(checkClips, true);
  });

  test('Tiles, for the sample, a JPEG and each kind of GeoTIFF', async (t) => {
    const demo = await open(t, 'tiles');
    await demo.done();
    await demo.inside(checkTiles);
    await demo.set('size', 128);
    await demo.set('edge', 'shift');
    await demo.set('blend', 'average');
    const decibels = uniform(1, 200 * 150).map((value, i) => (i % 97 ? 9 * value - 20 : i % 2 ? -Infinity : -9999));
    const palette = new Uint16Array(noise(2, 2 * 768).buffer);
    for (const [path, pattern] of [
      [PHOTO, /rasterFromSource\(file\)/],
      [file('rgb.tif', tiff(noise(5, 3 * 200 * 150), 200, { bands: 3, photometric: 2, nodata: 255 })), /filled\(tile/],
      [file('rgba.tif', tiff(noise(6, 4 * 200 * 150), 200, { bands: 4, photometric: 2, hasAlpha: true })), /opaque/],
      [file('grey-alpha.tif', tiff(noise(7, 2 * 200 * 150), 200, { bands: 2, hasAlpha: true })), /finite\(opaque/],
      [SCENE, /bands: \[0, 1, 2\]/],
      [file('decibels.tif', tiff(decibels, 200, { nodata: -9999, photometric: 0 })), /nodata: -9999/],
      [file('palette.tif', tiff(noise(3, 200 * 150), 200, { nodata: 7, photometric: 3, palette })), /ColorMap/],
      [
        file(
          'ones.tif',
          tiff(
            noise(4, 200 * 150).map((x) => x % 2),
            200,
            { nodata: 0 },
          ),
        ),
        /range: \[1, 2\]/,
      ],
    ]) {
      await demo.choose(path);
      await demo.done();
      assert.match(await demo.text('code'), pattern);
      await demo.inside(checkTiles);
    }
  });

  test('Config, for each reader, for tiles and for patches', async (t) => {
    const demo = await open(t, 'config');
    await demo.done();
    await demo.inside(checkSpec);
    await demo.choose(PHOTO);
    await demo.set('backend', 'pil');
    await demo.set('processor', 'ViTImageProcessor');
    for (const [config, pattern, check] of [
      [{ size: 96, note: "it's `quoted`\n</script>" }, /backend: 'pil', processor: 'ViTImageProcessor'/, checkSpec],
      [{ input_size: [3, 64, 64], crop_pct: 0.9 }, /fromTimm\(config\)/, checkSpec],
      [{ model_cfg: { vision_cfg: { image_size: 80 } }, preprocess_cfg: {} }, /fromOpenClip\(config\)/, checkSpec],
      [{ image_processor_type: 'SmolVLMImageProcessor', size: { longest_edge: 728 } }, /Processor\(/, checkProcessor],
      [{ image_processor_type: 'Qwen2VLImageProcessor' }, /HuggingFaceProcessor\(/, checkProcessor],
    ]) {
      await demo.set('config', config);
      await demo.done();
      assert.match(await demo.text('code'), pattern);
      await demo.inside(check);
    }
  });

  test('Config, for each pipeline for pictures that Python has exported', async (t) => {
    const demo = await open(t, 'config');
    const exports = (await fixture('exports')).filter((each) => each.file.class === 'Preprocessor');
    for (const { name, file: exported } of exports) {
      await demo.set('config', exported);
      await demo.done();
      assert.deepEqual(await demo.inside(({ valueIn }) => valueIn('spec')), exported.spec, name);
    }
    await demo.choose(saved('export-v1.json'));
    await demo.shows('code', /fromExport\(config\)/);
    await demo.inside(checkSpec);
  });

  test('Config shows no code for broken JSON', async (t) => {
    const demo = await open(t, 'config');
    await demo.done();
    await demo.set('config', '{"size": 224,');
    await demo.shows('error', /not JSON/);
    assert.deepEqual([await demo.text('code'), await demo.isVisible('copy')], ['', false]);
  });

  test('Sound, from the tune and from the microphone', async (t) => {
    const demo = await open(t, 'sound', { tone: 440 });
    await demo.shows('caption', /\[1, 128, 251\]/);
    await demo.inside(checkSound, false);
    await demo.set('bands', 64);
    await demo.pick('source', 'microphone');
    await demo.shows('caption', /microphone.*\[1, 64, ([3-9]\d|\d{3,})\]/);
    await demo.inside(checkSound, true);
  });
});
