// What a HuggingFaceProcessor makes of the ways that configs and pictures arrive, and what it must refuse.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Preprocessor, fromOpenClip, fromTimm, init } from 'tensorprep/frames';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { fails } from '../support/check.mjs';
import { noisePixels } from '../support/seeded.mjs';

// The smaller wasm must do.
await init();

const of = (name, settings) => ({ image_processor_type: `${name}ImageProcessor`, ...settings });
const video = (name, settings) => ({ video_processor_type: `${name}VideoProcessor`, ...settings });
const make = (config, options) => new HuggingFaceProcessor(config, options);
const [wide, tall] = [noisePixels(1, 90, 60), noisePixels(2, 40, 70)];
const clip = Array.from({ length: 4 }, (_, index) => noisePixels(index, 60, 56));

test("a clip goes to the config's video section, or else to the video class of the same name", async () => {
  const small = { min_pixels: 56 * 56, max_pixels: 56 * 56 };
  const expected = await make(video('Qwen2VL', small)).runVideo(clip);
  assert.deepEqual(await make(of('Qwen2VL', small)).runVideo(clip), expected);
  assert.deepEqual(
    await make({ image_processor: of('CLIP'), video_processor: video('Qwen2VL', small) }).runVideo(clip),
    expected,
  );
  const tensor = { data: Uint8Array.from(clip.flatMap(({ data }) => [...data])), dims: [4, 56, 60, 3] };
  assert.deepEqual(await make(of('Qwen2VL', small)).runVideo(tensor), expected);
  await fails(
    () => make(of('CLIP')).runVideo(clip),
    'unsupported',
    /'CLIPImageProcessor', but that class has no video/,
  );
  const ofQwen3 = { image_processor_type: 'Qwen2VLImageProcessorFast', processor_class: 'Qwen3VLProcessor' };
  assert.deepEqual(await make(ofQwen3).runVideo(clip), await make(video('Qwen3VL')).runVideo(clip));
  await fails(() => make(video('Qwen2VL')).run(wide), 'unsupported', /call runVideo/);
});

test("timm's config.json gives timm's transform", async () => {
  const config = { pretrained_cfg: { input_size: [3, 32, 32], crop_pct: 0.9 } };
  const { data } = await new Preprocessor(fromTimm(config)).runBatch([wide, tall]);
  assert.deepEqual((await make(config).run([wide, tall])).inputs.pixel_values.data, data);
});

test('the base class of transformers.js has only the steps that its config gives', async () => {
  const config = {
    feature_extractor_type: 'ImageFeatureExtractor',
    size: { shortest_edge: 50 },
    size_divisibility: 16,
  };
  const { inputs } = await make(config).run(wide);
  const spec = { resize: { width: 64, height: 48, like: 'torch-u8' }, normalize: {} };
  assert.deepEqual(inputs.pixel_values.data, new Preprocessor(spec).runSync(wide).data);
  for (const [settings, dims, content] of [
    [{ size: { longest_edge: 45 }, do_pad: true, pad_size: 45 }, [45, 45], [30, 45]],
    [{ do_pad: true, size_divisor: 32 }, [64, 96], [60, 90]],
    [{ size: { height: 50, width: 50 }, size_divisibility: 32 }, [50, 50], [50, 50]],
  ]) {
    const result = await make({ feature_extractor_type: 'ImageFeatureExtractor', ...settings }).run(wide);
    const { height, width } = result.mappings[0].content;
    assert.deepEqual([result.inputs.pixel_values.dims.slice(2), [height, width]], [dims, content]);
  }
});

test('later changes to a config do not reach the processor, and calls may overlap', async () => {
  const config = of('Qwen2VL', { size: { shortest_edge: 3136, longest_edge: 3136 } });
  const [processor, expected] = [make(config), await make(config).runVideo(clip)];
  config.size.shortest_edge = config.size.longest_edge = 20_000;
  const [, result] = await Promise.all([processor.run([wide, tall]), processor.runVideo(clip)]);
  assert.deepEqual(result, expected);
  processor.dispose();
  await fails(() => processor.run(wide), 'disposed', /HuggingFaceProcessor/);
});

test('a setting that cannot be reproduced is refused at once, by its key', async () => {
  for (const [config, key] of [
    [of('Qwen2VL', { patch_size: 0 }), 'patch_size'],
    [of('Qwen2VL', { size: { height: 4, width: 4 } }), 'size'],
    [of('Qwen2VL', { resample: 5 }), 'resample'],
    [of('Pixtral', { patch_size: { height: 14, width: 16 } }), 'patch_size'],
    [of('Flava', { return_image_mask: true }), 'return_image_mask'],
    [of('Donut', { do_center_crop: true, crop_size: 9 }), 'do_center_crop'],
    [of('GotOcr2', { crop_to_patches: true, max_patches: 1e9 }), 'max_patches'],
    [of('LlavaNext', { image_grid_pinpoints: [[32768, 32768]] }), 'image_grid_pinpoints'],
    [of('Idefics2', { size: { longest_edge: 9 } }), 'size'],
    [of('Idefics3', { max_image_size: 512 }), 'max_image_size'],
    [of('Janus', { image_mean: [2, 2, 2] }), 'image_mean'],
    [of('Tvp', { pad_mode: 'reflect' }), 'pad_mode'],
    [video('VideoLlama3'), 'use_token_compression'],
  ]) {
    await fails(() => make(config), 'unsupported', RegExp(`^config\\.${key} is `));
  }
});

test('input that Python raises on names its cause', async () => {
  for (const [action, pattern] of [
    [() => make(of('Swin2SR')).run([wide, tall]), /^images\[1\] becomes 48x72, but images\[0\] becomes 96x64/],
    [() => make(of('Qwen2VL')).run(noisePixels(1, 402, 2)), /^images\[0\] is 402x2, but .* at most 200/],
    [() => make(of('Qwen2VL', { do_resize: false })).run(wide), /do_resize is off, so it must be a multiple of 28/],
    [() => make(of('SuperGlue')).run(wide), /a pair of pictures/],
    [() => make(of('VitPose')).run(wide), /^options\.boxes must be/],
    [() => make(of('VitPose')).run(wide, { boxes: [[1, 2, 3, 4]] }), /^options\.boxes\[0\]\[0\] must be \[x, y/],
    [() => make(of('VitPose')).run(wide, { boxes: [[[1, 2, 0, 0]]] }), /^options\.boxes\[0\]\[0\] must have a width/],
    [() => make(of('VitMatte')).run(wide), /^options\.trimaps must have one for each/],
    [() => make(of('VitMatte')).run(wide, { trimaps: tall }), /^options\.trimaps\[0\] is 40x70/],
    [() => make(of('ViT')).run([]), /^images must be an array of at least 1/],
    [() => make(of('ViT')).run([[], []]), /^images must be an array of at least 1/],
    [() => make(video('Glm4v')).runVideo(clip), /^options\.fps is missing/],
    [() => make(video('Gemma4')).runVideo(clip), /^clip has 4 frames, but the config picks 32/],
    [() => make(video('Qwen2VL')).runVideo([wide, tall]), /^clip\[1\]/],
  ]) {
    await fails(action, 'invalid-argument', pattern);
  }
  await fails(() => make(of('ViT')).run(wide, { boxes: [[]] }), 'unsupported', /^options\.boxes is given/);
  await fails(() => make(of('Siglip2', { max_num_patches: 2 ** 24 })).run(wide), 'too-large', /past the limit/);
  await fails(() => make(of('Donut')).run(noisePixels(1, 2, 36)), 'too-large', /first resize to a length of 34560/);
});

test('no people give a batch of none', async () => {
  assert.deepEqual((await make(of('VitPose')).run(wide, { boxes: [[]] })).inputs.pixel_values.dims, [0, 3, 256, 192]);
});

test("fromOpenClip takes the model's size, and refuses what open_clip does", async () => {
  const config = { model_cfg: { vision_cfg: { image_size: 256 } }, preprocess_cfg: { size: 224 } };
  assert.equal(fromOpenClip(config).crop.width, 256);
  assert.equal(fromOpenClip(config.preprocess_cfg).crop.width, 224);
  for (const [settings, key] of [
    [{ preprocess_cfg: { resize_mode: 'fit' } }, 'preprocess_cfg.resize_mode'],
    [{ preprocess_cfg: { interpolation: 'lanczos' } }, 'preprocess_cfg.interpolation'],
    [{ preprocess_cfg: { resize_mode: 'longest', fill_color: 300 } }, 'preprocess_cfg.fill_color'],
    [{ preprocess_cfg: { mode: 'L' } }, 'preprocess_cfg.mode'],
    [of('CLIP', { size: 224, do_resize: true }), 'preprocess_cfg'],
    [{}, 'preprocess_cfg'],
  ]) {
    await fails(() => fromOpenClip(settings), 'unsupported', RegExp(`^config\\.${key} is `));
  }
});
