// The outer classes against AutoProcessor, on the cases of make_outer_processors.py.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { Preprocessor, fromHuggingFace, init } from 'tensorprep';
import { AudioPreprocessor, fromHuggingFace as ofSound } from 'tensorprep/audio';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { close, fails, fixture, unpack } from '../support/check.mjs';
import { checkTensor, picture, picturesOf } from '../support/processor-cases.mjs';
import { soundOf } from '../support/sounds.mjs';

await init();

const cases = await fixture('outer-processors');
const SECTIONS = ['image_processor', 'video_processor', 'feature_extractor', 'audio_processor'];
const sectionOf = ({ config }) => config[SECTIONS.find((key) => key in config)];
/** The inner config as a file of its own, which names the outer class. */
const olderFile = (item) => ({ ...sectionOf(item), processor_class: item.config.processor_class });
const find = (name, kind, test = () => true) =>
  cases.find((item) => item.name === name && item.kind === kind && test(item));

/** These give the inner class's elements under another key, or with other axes. */
const REARRANGED = /^(ColQwen2|Idefics|PI0|PI05) images|^InternVL videos/;
/** These cut a sound into windows. */
const WINDOWS = ['AudioFlamingo3', 'GlmAsr', 'MusicFlamingo', 'Voxtral'];

async function runCase(item, config, kwargs = item.kwargs) {
  const processor = new HuggingFaceProcessor(config);
  const frames = Array.from({ length: item.frames ?? 0 }, (_, index) => picture(index, ...item.pictures[0]));
  const { inputs } = await (item.frames
    ? processor.runVideo(frames, { fps: item.fps, kwargs })
    : processor.run(picturesOf(item), { kwargs }));
  return inputs;
}

async function checkPixels(item, config, kwargs) {
  const inputs = await runCase(item, config, kwargs);
  const what = `${item.name} ${item.kind}`;
  for (const [key, expected] of Object.entries(item.tensors)) {
    const tensor = REARRANGED.test(what)
      ? { ...(inputs[key] ?? inputs[`${key}_videos`]), dims: expected.dims }
      : inputs[key];
    await checkTensor(tensor, expected, `${key} of ${what}`);
  }
  return inputs;
}

for (const kind of ['images', 'videos']) {
  test(`each outer class equals AutoProcessor on ${kind}, in both layouts of its files`, async () => {
    const found = cases.filter((item) => item.kind === kind);
    assert.ok(found.length >= 30);
    for (const item of found) {
      const inputs = await checkPixels(item, item.config);
      if (item.name === 'Pixtral') continue;
      assert.ok(isDeepStrictEqual(await runCase(item, olderFile(item)), inputs), `${item.name} in the older layout`);
    }
  });
}

test('each outer class equals AutoProcessor on sound, or is refused by name', async () => {
  const found = cases.filter((item) => item.kind === 'audio' && !WINDOWS.includes(item.name));
  assert.ok(found.length >= 20);
  for (const item of found) {
    for (const config of [item.config, olderFile(item)]) {
      const { do_normalize: normalizes, return_attention_mask: masks } = sectionOf(item);
      if (item.name === 'MoonshineStreaming' && normalizes && !masks) {
        await fails(
          () => ofSound(config),
          'unsupported',
          /'MoonshineStreamingProcessor', which sets pad_to_multiple_of/,
        );
        continue;
      }
      const { dims, data } = await (await AudioPreprocessor.create(ofSound(config))).run(soundOf(item.sound));
      assert.deepEqual(dims, item.dims, item.name);
      close(data, unpack(item.values), 1e-3, item.name);
    }
  }
  for (const name of [...WINDOWS, 'VoxtralRealtime']) {
    const config = { feature_extractor_type: 'WhisperFeatureExtractor', processor_class: `${name}Processor` };
    await fails(
      () => ofSound(config),
      'unsupported',
      RegExp(`^config\\.processor_class is '${name}Processor'.* to null`),
    );
    assert.equal(ofSound({ ...config, processor_class: null }).length, 480_000);
  }
  // Higgs Audio's class cannot be built without its codec. It calls the extractor with padding=False.
  const higgs = { feature_extractor_type: 'DacFeatureExtractor', processor_class: 'HiggsAudioV2Processor' };
  assert.deepEqual(ofSound(higgs), { sampleRate: 16_000, load: 'ffmpeg' });
});

test('every class that the manual lists as changing its inner class has a case, if that is reproduced', () => {
  const manual = readFileSync(new URL('../../docs/processors.md', import.meta.url), 'utf8');
  const listed = [...manual.split('### Outer classes')[1].matchAll(/^- `(\w+)`: for /gm)].map(([, name]) => name);
  const missing = listed.filter((name) => !cases.some((item) => item.name === name));
  assert.deepEqual(missing, ['HiggsAudioV2', 'Kosmos2_5', 'Pix2Struct', 'Qwen3ASR']);
});

test('fromHuggingFace follows the outer class too, or says which one needs HuggingFaceProcessor', async () => {
  for (const name of ['BridgeTower', 'ColPali', 'Gemma3', 'GotOcr2', 'Pixtral', 'ShieldGemma2']) {
    for (const item of cases.filter((each) => each.name === name && !each.kwargs)) {
      const tensor = await new Preprocessor(fromHuggingFace(item.config)).runBatch(picturesOf(item));
      await checkTensor(tensor, item.tensors.pixel_values, name);
    }
  }
  await fails(
    () => fromHuggingFace(find('InternVL', 'images').config),
    'unsupported',
    /^config\.processor_class is 'InternVLProcessor', which sets crop_to_patches to true.*HuggingFaceProcessor/,
  );
});

test('InternVL cuts tiles, Mistral 3 merges patches, and Qwen2.5-Omni has its own budget', async () => {
  const isLarge = ({ pictures }) => pictures[0][0] >= 640;
  const inputsOf = (name, kind) => checkPixels(find(name, kind, isLarge), find(name, kind, isLarge).config);
  assert.equal((await inputsOf('InternVL', 'images')).pixel_values.dims[0], 13);
  assert.equal((await inputsOf('Pixtral', 'images')).pixel_values.dims[2], 504);
  assert.deepEqual([...(await inputsOf('Qwen2_5Omni', 'videos')).video_grid_thw.data], [1n, 40n, 72n]);
});

test("Pixtral's older file needs the spatial_merge_size of the other", async () => {
  const item = find('Pixtral', 'images', ({ config }) => config.spatial_merge_size === 2);
  await fails(
    () => new HuggingFaceProcessor(olderFile(item)),
    'unsupported',
    /^config\.spatial_merge_size is missing.*processor_config\.json/,
  );
  await checkPixels(item, { ...olderFile(item), spatial_merge_size: 2 });
  await checkPixels(item, { ...sectionOf(item), spatial_merge_size: 2, patch_size: { height: 14, width: 14 } });
});

test("do_pan_and_scan alone in Gemma 3's config gives the crops of that argument", async () => {
  const item = find('Gemma3', 'images', ({ kwargs }) => kwargs);
  const unset = { pan_and_scan_min_crop_size: null, pan_and_scan_max_num_crops: null };
  for (const config of [olderFile(item), { ...olderFile(item), ...unset }, sectionOf(item)]) {
    const { num_crops: crops } = await checkPixels(item, { ...config, do_pan_and_scan: true }, {});
    assert.deepEqual([...crops.data], [2n]);
  }
});

test("a name that is no class is read as the class of its model's type", async () => {
  for (const name of ['Qwen2_5_VL', 'Qwen3VL', 'InternVL', 'PaliGemma']) {
    const item = find(name, 'images');
    for (const suffix of ['', 'Fast'])
      await checkPixels(item, { ...olderFile(item), image_processor_type: `${name}ImageProcessor${suffix}` });
  }
  const item = find('Qwen2_5_VL', 'videos');
  const { video_processor_type: _, ...settings } = sectionOf(item);
  await checkPixels(item, { ...settings, image_processor_type: 'Qwen2_5_VLImageProcessor' });
  await checkPixels(item, { ...settings, video_processor_type: 'Qwen2_5_VLVideoProcessor' });
});
