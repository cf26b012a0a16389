// The config readers on what they must refuse. Nothing here calls init(), since they do not need it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TensorprepError, fromHuggingFace, fromTimm } from 'tensorprep';
import { fails, fixture } from '../support/check.mjs';
import { specOf } from '../support/config-cases.mjs';

const of = (name, settings) => ({ image_processor_type: `${name}ImageProcessor`, ...settings });
const cases = (await fixture('configs')).filter((item) => item.runs);

test('a spec is plain JSON that shares nothing with the config or with other specs', () => {
  const spoil = (value) => {
    if (typeof value !== 'object') return;
    for (const key of Object.keys(value)) {
      spoil(value[key]);
      value[key] = 0;
    }
  };
  for (const item of cases) {
    const [before, spec] = [JSON.stringify(item.config), specOf(item)];
    const copy = JSON.parse(JSON.stringify(spec));
    assert.deepEqual(spec, copy);
    spoil(spec);
    assert.deepEqual(specOf(item), copy);
    assert.equal(JSON.stringify(item.config), before);
  }
});

test('the class is never guessed', async () => {
  for (const config of [{}, { size: 224 }, { model_type: 'vit' }, { processor_class: 'CLIPProcessor' }]) {
    await fails(
      () => fromHuggingFace(config),
      'unsupported',
      /^config\.image_processor_type is missing.*pass `processor`/,
    );
  }
  for (const name of ['FuyuImageProcessor', 'ViT', 'vitimageprocessor', 'constructor', '__proto__', '', 7]) {
    await fails(
      () => fromHuggingFace({ image_processor_type: name }),
      'unsupported',
      /^config\.image_processor_type is .*ViTImageProcessor/,
    );
  }
  await fails(
    () => fromHuggingFace({ feature_extractor_type: 'WhisperFeatureExtractor' }),
    'unsupported',
    /^config\.feature_extractor_type is 'WhisperFeatureExtractor'/,
  );
  await fails(
    () => fromHuggingFace(of('ViT'), { processor: 'Donut' }),
    'unsupported',
    /^options\.processor is 'Donut'/,
  );
  await fails(
    () => fromHuggingFace(of('CLIP', { auto_map: { AutoImageProcessor: 'own.Class' } })),
    'unsupported',
    /^config\.auto_map is .*own\.Class/,
  );
});

test('`processor` overrides the class of a config, and picks its section', () => {
  assert.deepEqual(fromHuggingFace(of('Donut'), { processor: 'CLIPImageProcessorFast' }), fromHuggingFace(of('CLIP')));
  const both = { image_processor: of('VideoMAE', { size: 230 }), video_processor: { size: 240 } };
  assert.equal(fromHuggingFace(both).resize.shortestEdge, 230);
  assert.equal(fromHuggingFace(both, { processor: 'VideoMAEVideoProcessor' }).resize.shortestEdge, 240);
});

test("fromHuggingFace reads timm's config.json as timm does", () => {
  const { config } = cases.find((item) => item.group === 'published' && !item.options);
  assert.deepEqual(fromHuggingFace(config), fromTimm(config));
  assert.deepEqual(fromTimm(config.pretrained_cfg), fromTimm(config));
});

test('a refusal names the key and its value', async () => {
  for (const [read, config, message] of [
    [fromHuggingFace, of('ViT', { size: 22.4 }), 'size is 22.4'],
    [fromHuggingFace, of('ViT', { size: { height: 0, width: 3 } }), 'size is {height: 0, width: 3}'],
    [fromHuggingFace, of('ViT', { size: [3, 224, 224] }), 'size is [3, 224, 224]'],
    [fromHuggingFace, of('ViT', { do_normalize: 'false' }), "do_normalize is 'false'"],
    [fromHuggingFace, of('ViT', { resample: 'bicubic' }), "resample is 'bicubic'"],
    [fromHuggingFace, of('ViT', { image_std: [1, 0, 1] }), 'image_std is [1, 0, 1]'],
    [fromHuggingFace, of('ViT', { image_mean: [0, 0, 0, 0] }), 'image_mean is [0, 0, 0, 0]'],
    [fromHuggingFace, of('ViT', { rescale_factor: 0 }), 'rescale_factor is 0'],
    [fromHuggingFace, of('ConvNext', { size: 224, crop_pct: -1 }), 'crop_pct is -1'],
    [fromHuggingFace, of('ConvNext', { size: 224, do_center_crop: true, crop_size: 223 }), 'crop_size is 223'],
    [fromHuggingFace, of('ConvNext', { size: 224, do_center_crop: true, crop_size: 256 }), 'crop_size is 256'],
    [fromHuggingFace, { image_processor: of('ViT', { resample: 4 }) }, 'image_processor.resample is 4'],
    [fromHuggingFace, { image_processor: 'ViT' }, "image_processor is 'ViT'"],
    [fromHuggingFace, of('ViT', { num_channels: 4 }), 'num_channels is 4'],
    [fromHuggingFace, of('ViT', { num_channels: 1, image_mean: [1, 2, 3] }), 'image_mean is [1, 2, 3]'],
    [fromHuggingFace, of('MobileViT', { num_channels: 1 }), 'do_flip_channel_order is true'],
    [fromTimm, { crop_pct: 1, model_args: { in_chans: 13 } }, 'model_args.in_chans is 13'],
    [fromTimm, { crop_pct: 1, model_args: { img_size: [3, 9, 9] } }, 'model_args.img_size is [3, 9, 9]'],
    [fromTimm, {}, 'input_size is missing'],
    [fromTimm, { input_size: [4, 224, 224] }, 'input_size is [4, 224, 224]'],
    [fromTimm, { input_size: 224 }, 'input_size is 224'],
    [fromTimm, { input_size: [1, 28, 28] }, 'mean is [0.485, 0.456, 0.406]'],
    [fromTimm, { pretrained_cfg: { interpolation: 'random' } }, "pretrained_cfg.interpolation is 'random'"],
    [fromTimm, { crop_mode: 'rrc' }, "crop_mode is 'rrc'"],
    [fromTimm, { crop_pct: '0.9' }, "crop_pct is '0.9'"],
    [fromTimm, { crop_pct: 0.9, crop_border_pixels: 2 }, 'crop_border_pixels is 2'],
    [fromTimm, { crop_mode: 'border', mean: [124, 116, 104] }, 'mean is [124, 116, 104]'],
    [fromTimm, of('ConvNext', { crop_pct: 0.875 }), "image_processor_type is 'ConvNextImageProcessor'"],
  ]) {
    const error = await fails(() => read(config), 'unsupported', /./);
    assert.ok(error.message.startsWith(`config.${message}, but `), error.message);
  }
});

test('a config of another kind is refused, and does not fall back to defaults', async () => {
  const clip = { mean: [0.48, 0.46, 0.41], std: [0.27, 0.26, 0.28], interpolation: 'bicubic' };
  const model = { architectures: ['ViTModel'], model_type: 'vit', image_size: 384, num_channels: 3 };
  const foreign = [
    [{ ...clip, resize_mode: 'squash' }, /open_clip/],
    [{ model_cfg: {}, preprocess_cfg: clip }, /open_clip/],
    [{ ...clip, resize_size: [232], crop_size: [224] }, /torchvision/],
  ];
  for (const [config, pattern] of [...foreign, [model, /a config of timm has that/]]) {
    await fails(() => fromTimm(config), 'unsupported', pattern);
  }
  for (const [config, pattern] of [
    ...foreign,
    [model, /a model's config\.json: pass its preprocessor_config\.json/],
    [{ architecture: 'resnet18', pretrained_cfg: { crop_pct: 0.95 } }, /use fromTimm/],
    [{ ...clip, size: 224 }, /timm and open_clip/],
    [{ feature_extractor_type: 'WhisperFeatureExtractor', feature_size: 80 }, /sound/],
    [{ processor_class: 'CLIPProcessor' }, /^config\.processor_class is .* \{\} for the class's defaults/],
    [{ do_normalize: true, feature_size: 1, sampling_rate: 16000 }, /sound/],
    [{ ...model, image_mean: 0.5 }, /a model's config/],
    [{ image_size: 384, num_channels: 3 }, /a model's config/],
    [{ do_sample: true, temperature: 0.6 }, /^config\.do_sample is true/],
    [{ crop_pct: 0.9 }, /^config\.crop_pct is 0\.9, but this class reads neither/],
    [{ imageSize: 384 }, /^config\.imageSize is 384/],
  ]) {
    await fails(() => fromHuggingFace(config, { processor: 'ViTImageProcessor' }), 'unsupported', pattern);
  }
  const vit = (config) => fromHuggingFace(config, { processor: 'ViTImageProcessor' });
  assert.deepEqual(vit({}), fromHuggingFace(of('ViT')));
  assert.equal(vit({ model_type: 'vit', do_resize: true, size: 30 }).resize.width, 30);
});

test('`img_size` counts unless the model takes any size', () => {
  const side = (pretrained_cfg, model_args) => fromTimm({ pretrained_cfg, model_args }).crop.width;
  assert.equal(side({ input_size: [3, 224, 224] }, { img_size: 384 }), 384);
  assert.equal(side({ input_size: [3, 224, 224], fixed_input_size: false }, { img_size: 384 }), 224);
});

test('wrong arguments are invalid-argument', async () => {
  for (const read of [fromHuggingFace, fromTimm]) {
    for (const config of [undefined, null, '{}', [], 7])
      await fails(() => read(config), 'invalid-argument', /^config must be an object/);
  }
  await fails(() => fromHuggingFace(of('ViT'), { backend: 'fast' }), 'invalid-argument', /options\.backend.*'fast'/);
  await fails(() => fromHuggingFace(of('ViT'), { processor: 3 }), 'invalid-argument', /options\.processor/);
  await fails(() => fromHuggingFace(of('ViT'), { useFast: true }), 'invalid-argument', /unknown key 'useFast'/);
});

test('any value under any key gives a spec or a TensorprepError that names a key', () => {
  const junk = [
    null,
    true,
    -1,
    0,
    0.5,
    1e99,
    NaN,
    '',
    'length',
    [],
    [[]],
    [1, 2],
    {},
    { height: {} },
    1n,
    Symbol.iterator,
  ];
  for (const item of cases.filter(({ group }) => group !== 'random')) {
    for (const key of [
      ...Object.keys(item.config),
      'size',
      'crop_size',
      'resample',
      'auto_map',
      'mean',
      'model_args',
      'num_channels',
    ]) {
      for (const value of junk) {
        try {
          specOf({ ...item, config: { ...item.config, [key]: value } });
        } catch (error) {
          assert.ok(error instanceof TensorprepError && /^config\.[\w.]+ is /.test(error.message), error);
        }
      }
    }
  }
});
