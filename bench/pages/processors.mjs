import { init } from 'tensorprep';
import { HuggingFaceProcessor, attach } from 'tensorprep/transformers';
import { same } from '../../tests/support/check.mjs';
import { race } from '../race.mjs';
import { loadTransformers } from './peers.mjs';
import { imageData } from './scenes.mjs';

/** transformers.js has no defaults of a class, so the configs say everything. */
const STEPS = {
  do_resize: true,
  do_rescale: true,
  do_normalize: true,
  image_mean: [0.5, 0.5, 0.5],
  image_std: [0.5, 0.5, 0.5],
};
const qwen = (max_pixels) => ({
  image_processor_type: 'Qwen2VLImageProcessor',
  ...STEPS,
  resample: 3,
  min_pixels: 3136,
  max_pixels,
  patch_size: 14,
  merge_size: 2,
  temporal_patch_size: 2,
});
const WORKLOADS = {
  'Qwen2-VL, its default of 1 MP': qwen(28 * 28 * 1280),
  'Qwen2-VL, its published 12.8 MP': qwen(12845056),
  'Idefics3 at 2048 and 512': {
    image_processor_type: 'Idefics3ImageProcessor',
    ...STEPS,
    resample: 1,
    do_image_splitting: true,
    do_pad: true,
    size: { longest_edge: 2048 },
    max_image_size: { longest_edge: 512 },
  },
};

export async function run() {
  await init();
  const [library, frame, rows] = [await loadTransformers(), imageData(1920, 1080), []];
  // It resizes tiles with its own onnxruntime-web.
  library.env.backends.onnx.wasm.wasmPaths =
    '/tests/peers/node_modules/@huggingface/transformers/node_modules/onnxruntime-web/dist/';
  for (const [title, config] of Object.entries(WORKLOADS)) {
    const [theirs, attached] = [0, 1].map(() => new library[config.image_processor_type](config));
    const ours = new HuggingFaceProcessor(config);
    attach(attached);
    // Their `rgb()` replaces the pixels of the image that it is called on.
    const image = () => new library.RawImage(frame.data, frame.width, frame.height, 4);
    const contenders = {
      tensorprep: async () => (await ours.run(frame)).inputs.pixel_values,
      'transformers.js': async () => (await theirs(image())).pixel_values,
      'transformers.js with attach': async () => (await attached(image())).pixel_values,
    };
    for (const contender of Object.values(contenders))
      same((await contender()).dims, (await contenders.tensorprep()).dims, title);
    rows.push(...(await race(`1080p, ${title}`, contenders, { rounds: 15 })));
  }
  return rows;
}
