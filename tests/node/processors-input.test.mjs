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
  const rate = { fps: 2 };
  assert.deepEqual(await make(ofQwen3).runVideo(clip, rate), await make(video('Qwen3VL')).runVideo(clip, rate));
  const size = { shortest_edge: 65_536, longest_edge: 16_777_216 };
  await fails(
    () => make({ ...ofQwen3, size }).runVideo(clip, rate),
    'unsupported',
    /^config\.size is .* for one picture.* video_preprocessor_config\.json/,
  );
  await fails(() => make(video('Qwen2VL')).run(wide), 'unsupported', /call runVideo/);
});

test('frames with no rate are refused by each class that picks by time, and taken whole without sampling', async () => {
  const frames = Array.from({ length: 16 }, (_, index) => noisePixels(index, 64, 64));
  for (const [name, settings] of [
    ...['Qwen3VL', 'CohereCompass', 'Cosmos3Edge', 'EmbeddingGemma2', 'Kimi_K25'].map((each) => [each]),
    ...['Glm4v', 'Glm46V', 'Glmga', 'Glm5Next'].map((each) => [each]),
    ...['HYV4VL', 'Qwen2VL', 'InternVL', 'VJEPA2'].map((each) => [each, { do_sample_frames: true, fps: 2 }]),
  ]) {
    const processor = make(video(name, settings));
    await fails(() => processor.runVideo(frames), 'invalid-argument', /^options\.fps is missing.*do_sample_frames/);
    const whole = await processor.runVideo(frames, { kwargs: { do_sample_frames: false } });
    assert.deepEqual(whole.frames, [...frames.keys()], name);
  }
  // A count needs no rate.
  assert.deepEqual((await make(video('Gemma4', { num_frames: 4 })).runVideo(frames)).frames, [0, 4, 8, 12]);
});

test('a keyword argument that would change nothing is refused by name', async () => {
  for (const [config, kwargs] of [
    [of('ViT'), { do_normalise: false }],
    [of('ViT'), { max_num_patches: 9 }],
    [of('ViT'), { doResize: false }],
    [of('Segformer'), { do_center_crop: true }],
    [of('Mask2Former'), { do_pad: false }],
    [of('GLPN'), { size: 64 }],
  ]) {
    const pattern = RegExp(`^options\\.kwargs\\.${Object.keys(kwargs)[0]} is .* does not follow`);
    await fails(() => make(config).run(wide, { kwargs }), 'unsupported', pattern);
  }
  const sampled = () => make(video('Qwen2VL')).runVideo(clip, { kwargs: { num_frames: 2 } });
  await fails(sampled, 'unsupported', /^options\.kwargs\.num_frames is 2/);
  await fails(() => make(of('ViT')).run(wide, { kwargs: { size: 0 } }), 'unsupported', /^options\.kwargs\.size is 0/);
  await fails(() => make(of('ViT')).run(wide, { kwargs: 7 }), 'invalid-argument', /^options\.kwargs must be an object/);
  const idle = { do_resize: false, size: 9, do_pad: false };
  assert.deepEqual((await make(of('ViT')).run(wide, { kwargs: idle })).inputs.pixel_values.dims, [1, 3, 60, 90]);
});

test("a step past a limit is refused before it is made, with the picture's own size", async () => {
  for (const [config, width, height] of [
    [of('Owlv2'), 1080, 17_000],
    [of('Llava', { do_pad: true }), 17_000, 9],
    [of('ZoeDepth'), 9, 32_700],
    [of('Swin2SR'), 9, 32_768],
  ]) {
    const picture = { data: new Uint8Array(width * height), width, height, channels: 1 };
    const before = process.memoryUsage().arrayBuffers;
    await fails(() => make(config).run(picture), 'too-large', RegExp(`^images\\[0\\] is ${width}x${height}, `));
    assert.ok(process.memoryUsage().arrayBuffers - before < 2 ** 26);
  }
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
    [{ size: 45 }, [30, 45], [30, 45]],
    [{ size: { height: 50, width: 50 }, do_center_crop: true, crop_size: 20, do_pad: true }, [50, 50], [20, 20]],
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
    [{ resize_mode: 'squash' }, 'size'],
  ]) {
    await fails(() => fromOpenClip(settings), 'unsupported', RegExp(`^config\\.${key} is `));
  }
});
