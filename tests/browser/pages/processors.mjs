import { init } from 'tensorprep/frames';
import { HuggingFaceProcessor, attach } from 'tensorprep/transformers';
import { digest, fails, fixture, ok, same } from '../../support/check.mjs';
import { photo } from '../../support/elements.mjs';
import { checkCase, checkTensor, configOf, picturesOf, trimapsOf } from '../../support/processor-cases.mjs';

await init();

const library = await import(
  `${location.origin}/tests/peers/node_modules/@huggingface/transformers/dist/transformers.min.js`
);
const cases = await fixture('processors');
const usual = (name) => cases.find((item) => item.name === `${name}ImageProcessor`);
const raw = ({ data, width, height, channels }) =>
  new library.RawImage(new Uint8ClampedArray(data), width, height, channels);

/** What their constructors cannot do without. */
const NEEDED = {
  EfficientNetImageProcessor: { image_std: [0.5, 0.5, 0.5], include_top: true },
  VLMImageProcessor: { background_color: [127, 127, 127] },
};

/** Their processor for a case, with ours attached. */
function attached(item) {
  const theirs = new library[item.name]({ ...NEEDED[item.name], ...configOf(item) });
  return [theirs, attach(theirs)];
}

export const tests = {
  async 'a class of each kind equals transformers'() {
    // Node runs every case; these show that the engine agrees.
    for (const name of ['Qwen2VL', 'SmolVLM', 'Siglip2', 'Owlv2', 'Nougat', 'VitPose', 'Swin2SR'])
      await checkCase(usual(name));
  },

  async 'files and frames give what their pixels give'() {
    const files = [await photo('progressive.jpg'), await photo('progressive.jpg')];
    const frame = new VideoFrame(await createImageBitmap(files[0], { colorSpaceConversion: 'none' }), { timestamp: 0 });
    const bytes = new HuggingFaceProcessor({ image_processor_type: 'ImageProcessor', do_rescale: false });
    const { data, dims } = (await bytes.run(files[0])).inputs.pixel_values;
    const area = dims[2] * dims[3];
    const pixels = {
      data: data.map((_, i) => data[(i % 3) * area + Math.floor(i / 3)]),
      width: dims[3],
      height: dims[2],
      channels: 3,
    };
    for (const name of ['Qwen2VL', 'LlavaNext', 'Nougat', 'DeepseekVLHybrid']) {
      const processor = new HuggingFaceProcessor({ image_processor_type: `${name}ImageProcessor` });
      const digestOf = async (images) => digest((await processor.run(images)).inputs.pixel_values.data);
      same(await digestOf([...files, frame]), await digestOf([pixels, pixels, pixels]), name);
    }
    frame.close();
  },

  async "every image processor of transformers.js gets Python's pixels with attach"(engine) {
    const names = Object.keys(library).filter(
      (name) =>
        /ImageProcessor$|FeatureExtractor$/.test(name) &&
        (library[name].prototype?.preprocess || /^Gemma4Image/.test(name)),
    );
    const unlike = ['LlavaOnevisionImageProcessor', 'VitPoseImageProcessor'];
    let compared = 0;
    for (const name of names) {
      const item = cases.find((each) => each.name === name);
      if (unlike.includes(name)) await fails(() => attached(item), 'unsupported', /transformers\.js cannot use/);
      else if (!item || engine !== 'chromium')
        attached(item ?? { name, config: { size: name.startsWith('Jina') ? 8 : undefined } });
      else {
        const result = await attached(item)[0](
          picturesOf(item).map(raw),
          name.startsWith('VitMatte') ? trimapsOf(item).map(raw) : undefined,
        );
        ok(result.pixel_values instanceof library.Tensor, `${name} gives its own tensors`);
        await checkTensor(result.pixel_values, item.tensors.pixel_values, name);
        compared++;
      }
    }
    ok(names.length > 60 && (engine !== 'chromium' || compared > 45), `${compared} of ${names.length} were compared`);
    return `${compared} of ${names.length} names compared`;
  },

  async 'attach keeps the forms that the rest of transformers.js needs'() {
    const image = raw(picturesOf(usual('Sam'))[0]);
    const prompts = { input_points: [[[320, 100]]], input_labels: [[1]], input_boxes: [[[0, 0, 320, 320]]] };
    const sam = await attached(usual('Sam'))[0](image, prompts);
    same([sam.original_sizes, sam.reshaped_input_sizes], [[[427, 640]], [[683, 1024]]]);
    same([sam.input_points.data[0], sam.input_labels.dims, sam.input_boxes.data[2]], [512, [1, 1, 1], 512]);

    const { pixel_mask: mask } = await attached(usual('Detr'))[0](image);
    same([mask.type, mask.dims, mask.data.every((value) => value === 1n)], ['int64', [1, 64, 64], true]);

    const tiled = await attached(usual('Idefics3'))[0]([[image], [image, image]], { return_row_col_info: true });
    const [kept, tile] = [tiled.pixel_attention_mask.data, 364 * 364];
    same([tiled.rows, tiled.cols, tiled.pixel_attention_mask.type], [[[3], [3, 3]], [[4], [4, 4]], 'bool']);
    same([kept[13 * tile - 1], kept[13 * tile], kept[26 * tile]], [1, 0, 1]);
    same(
      (await attached(usual('Idefics3'))[0](image, { do_image_splitting: false })).pixel_values.dims,
      [1, 1, 3, 364, 364],
    );

    const lfm2 = await attached(usual('Lfm2Vl'))[0](image, { return_row_col_info: true });
    same([lfm2.pixel_attention_mask.type, lfm2.image_rows, lfm2.image_sizes], ['int64', [1], [[416, 608]]]);
    same((await attached(usual('Gemma4'))[0](image)).num_soft_tokens_per_image, [260]);
  },

  async "attach follows a changed field, gives floats, and puts OWLv2's boxes on the picture"() {
    const image = raw(picturesOf(usual('Owlv2'))[0]);
    const [vit] = attached({ name: 'ViTImageProcessor', config: { size: 8, do_rescale: false, do_normalize: false } });
    vit.size = 4;
    const { type, dims } = (await vit(image)).pixel_values;
    same([type, dims], ['float32', [1, 3, 4, 4]]);

    const [owl, undo] = attached(usual('Owlv2'));
    const logits = new library.Tensor('float32', Float32Array.of(9), [1, 1, 1]);
    const outputs = {
      logits,
      pred_boxes: new library.Tensor('float32', Float32Array.of(0.5, 0.25, 0.5, 0.25), [1, 1, 4]),
    };
    const boxes = () => owl.post_process_object_detection(outputs, 0.1, [[400, 800]], true)[0].boxes;
    same(boxes(), [[200, 100, 600, 300]]);
    await fails(() => owl.post_process_object_detection(outputs, 0.1, null, true), 'unsupported', /percentage/);
    undo();
    same(boxes(), [[200, 50, 600, 150]]);
  },

  async 'attach is undone in any order, and refuses what it cannot hook'() {
    const theirs = new library.ViTImageProcessor({ image_processor_type: 'ViTImageProcessor' });
    const undos = [attach(theirs), attach(new library.Processor({}, { image_processor: theirs }), { backend: 'pil' })];
    undos[0]();
    undos[0]();
    ok(Object.hasOwn(theirs, '_call'), 'the second is still in place');
    undos[1]();
    ok(!Object.hasOwn(theirs, '_call'), 'all is as it was');

    const otherVersion = Object.assign(async () => ({}), { config: theirs.config, preprocess() {}, _call() {} });
    for (const target of [otherVersion, {}, { processor: new library.Processor({}, {}) }]) {
      await fails(() => attach(target), 'unsupported', /not a version that can be hooked/);
    }
    await fails(
      () => attached({ name: 'ViTImageProcessor', config: { resample: 5 } }),
      'unsupported',
      /^config\.resample is 5/,
    );
  },
};
