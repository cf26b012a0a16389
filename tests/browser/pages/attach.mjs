import { Preprocessor, fromHuggingFace, init } from 'tensorprep';
import { attach } from 'tensorprep/transformers';
import { digest, equal, fails, fixture, fixtureBytes, ok, same } from '../../support/check.mjs';
import { caseNamed, pictureBytes } from '../../support/picture-cases.mjs';
import { checkTensor, configOf, picture, picturesOf, trimapsOf } from '../../support/processor-cases.mjs';

await init();

const library = await import(
  `${location.origin}/tests/peers/node_modules/@huggingface/transformers/dist/transformers.min.js`
);
const cases = await fixture('processors');
const usual = (name) => cases.find((item) => item.name === `${name}ImageProcessor`);
const outerCases = await fixture('outer-processors');
const outerCase = (name, kind, test = () => true) =>
  outerCases.find((item) => item.name === name && item.kind === kind && test(item));
const flat = (width, height) =>
  new library.RawImage(new Uint8ClampedArray(3 * width * height).fill(255), width, height, 3);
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

  async "settings that are set as fields give Python's pixels, or are refused by name"(engine) {
    if (engine !== 'chromium') return 'compared in Chromium';
    const varied = cases.filter(
      ({ name, backend, config, isStandIn, frames }) =>
        library[name] && backend === 'torchvision' && !isStandIn && !frames && Object.keys(config).length > 1,
    );
    let [followed, refused] = [0, 0];
    for (const item of varied.filter(({ name }) => !/^(LlavaOnevision|VitPose|VitMatte)/.test(name))) {
      const bare = new library[item.name]({ ...NEEDED[item.name], image_processor_type: item.name });
      const entries = Object.entries(item.config);
      const fields = Object.fromEntries(entries.filter(([key]) => key in bare));
      const config = Object.fromEntries(entries.filter(([key]) => !(key in fields)));
      const pictures = picturesOf(item).map(raw);
      let result;
      try {
        const theirs = Object.assign(attached({ name: item.name, config })[0], fields);
        result = await theirs(item.nest?.map((length) => pictures.splice(0, length)) ?? pictures);
      } catch (error) {
        ok(error.code === 'unsupported' && /^(the processor's |config\.)\w+ /.test(error.message), error.stack);
        refused++;
        continue;
      }
      // transformers.js is given floats where Python keeps bytes.
      const expected = item.tensors.pixel_values;
      const { type, dims, data } = result.pixel_values;
      const tensor =
        expected.type === 'uint8' ? { type: 'uint8', dims, data: Uint8Array.from(data) } : { type, dims, data };
      await checkTensor(tensor, expected, JSON.stringify([item.name, config, fields]));
      followed++;
    }
    ok(followed >= 110, `only ${followed} were followed`);
    return `${followed} followed, ${refused} refused`;
  },

  async 'a field counts whether it is set before or after attach, and even to the default of transformers.js'() {
    const white = flat(64, 48);
    const first = async (theirs) => (await theirs(white)).pixel_values;
    const before = new library.ViTImageProcessor({ image_processor_type: 'ViTImageProcessor', do_normalize: true });
    before.image_mean = [0.25, 0.25, 0.25];
    attach(before);
    same((await first(before)).data[0], 1.5);
    before.do_normalize = false;
    same((await first(before)).data[0], 1);
    // With no size in its config, transformers.js has this off already.
    before.do_resize = false;
    same((await first(before)).dims, [1, 3, 48, 64]);

    const [gemma] = attached(usual('Gemma4'));
    gemma.max_soft_tokens = 70;
    same((await first(gemma)).dims, [1, 70 * 9, 768]);

    const gridOf = async (theirs) => Array.from((await theirs(flat(640, 480))).image_grid_thw.data, Number);
    const budget = { min_pixels: 3136, max_pixels: 1_003_520 };
    const [[glm], [qwen]] = [attached(usual('Glm46V')), attached({ name: 'Qwen2VLImageProcessor', config: budget })];
    // GLM's budget is for two frames. 100,352 pixels are 365.8x274.3, which holds 13x9 squares of 28.
    glm.max_pixels = 2 * 100_352;
    qwen.size = { shortest_edge: 3136, longest_edge: 100_352 };
    same(
      [await gridOf(glm), await gridOf(qwen)],
      [
        [1, 18, 26],
        [1, 18, 26],
      ],
    );

    for (const [name, key, value] of [
      ['ViT', 'do_flip_channel_order', true],
      ['ViT', 'do_thumbnail', true],
      ['Segformer', 'do_center_crop', true],
      ['EfficientNet', 'image_std', [1, 1, 1]],
    ]) {
      const [theirs] = attached(usual(name));
      theirs[key] = value;
      await fails(() => theirs(white), 'unsupported', RegExp(`^the processor's ${key} `));
    }
  },

  async 'fields are plain again once attach is undone, or has failed'() {
    const theirs = new library.ViTImageProcessor({ image_processor_type: 'ViTImageProcessor' });
    const undos = [attach(theirs), attach(theirs)];
    undos[0]();
    theirs.do_resize = false;
    same((await theirs(flat(8, 6))).pixel_values.dims, [1, 3, 6, 8]);
    theirs.resample = 5;
    undos[1]();
    theirs.do_resize = true;
    await fails(() => attach(theirs), 'unsupported', /^the processor's resample is 5/);
    const field = Object.getOwnPropertyDescriptor(theirs, 'resample');
    same(field, { value: 5, writable: true, enumerable: true, configurable: true });
    ok(!Object.hasOwn(theirs, 'preprocess'), 'preprocess is its own again');
  },

  async "preprocess gives Python's pixels of one picture, with the options of its call"() {
    for (const name of ['CLIP', 'Detr', 'Owlv2', 'Nougat']) {
      const item = cases.find((each) => each.name === `${name}ImageProcessor` && each.backend === 'pil');
      const theirs = new library[item.name](configOf(item));
      attach(theirs, { backend: 'pil' });
      const { pixel_values: pixels, original_size: size } = await theirs.preprocess(raw(picturesOf(item)[0]));
      const expected = item.tensors.pixel_values;
      await checkTensor(pixels, { ...expected, dims: expected.dims.slice(1) }, name);
      same(size, [517, 333]);
    }
    const [vit] = attached(usual('ViT'));
    const black = new library.RawImage(new Uint8ClampedArray(12), 2, 2, 3);
    const corner = async (options) => (await vit.preprocess(black, options)).pixel_values.data[0];
    same([await corner(), await corner({ do_normalize: false })], [-1, 0]);
    const gray = await vit.preprocess(black, { do_convert_rgb: false, do_convert_grayscale: true });
    same(gray.pixel_values.dims, [1, 224, 224]);

    // Qwen's is the picture that the patches are cut from, so its first row begins as the first patch does.
    const [[qwen], image] = [attached(usual('Qwen2VL')), raw(picturesOf(usual('Qwen2VL'))[0])];
    const [whole, patches] = [(await qwen.preprocess(image)).pixel_values, (await qwen(image)).pixel_values];
    same(whole.dims, [3, 420, 644]);
    equal(whole.data.subarray(0, 14), patches.data.subarray(0, 14));
    await fails(() => attached(usual('Idefics3'))[0].preprocess(image), 'unsupported', /^preprocess is a step/);
  },

  async "EmbeddingGemma2's video processor gets Python's pixels"() {
    const item = outerCase('EmbeddingGemma2', 'videos');
    // Python takes a frame a second of these, as load_video would.
    const frames = [0, 16].map((index) => raw(picture(index, ...item.pictures[0])));
    for (const video_processor of [item.config.video_processor, {}]) {
      const components = { tokenizer: { config: {} } };
      const processor = new library.EmbeddingGemma2Processor({ video_processor }, components);
      for (const target of [processor, processor.video_processor]) {
        const undo = attach(target);
        const result = await processor.video_processor(new library.RawVideo(frames, 2));
        await checkTensor(result.pixel_values_videos, item.tensors.pixel_values_videos, 'pixel_values_videos');
        undo();
      }
    }
  },

  async "the outer class's settings count under attach"() {
    const item = outerCase('Pixtral', 'images', ({ config }) => config.spatial_merge_size === 2);
    const { image_processor: inner, ...outer } = item.config;
    const merged = new library.PixtralImageProcessor({ ...inner, spatial_merge_size: 2 });
    const apart = new library.PixtralProcessor(outer, { image_processor: new library.PixtralImageProcessor(inner) });
    for (const theirs of [merged, apart]) {
      attach(theirs);
      const { pixel_values: pixels } = await theirs(raw(picturesOf(item)[0]));
      await checkTensor(pixels, item.tensors.pixel_values, 'Mistral 3');
    }
    await fails(() => apart([flat(64, 48), flat(48, 64)]), 'unsupported', /one at a time/);

    const tiled = outerCase('InternVL', 'images');
    const theirs = new library.ImageProcessor({
      ...tiled.config.image_processor,
      processor_class: 'InternVLProcessor',
    });
    attach(theirs);
    await checkTensor((await theirs(raw(picturesOf(tiled)[0]))).pixel_values, tiled.tensors.pixel_values, 'InternVL');
  },

  async "Grounding DINO's pipeline puts boxes on each picture of a batch"() {
    const ids = new library.Tensor('int64', BigInt64Array.of(0n, 1n, 0n), [1, 3]);
    const tokenizer = Object.assign(() => ({ input_ids: ids }), { batch_decode: (lists) => lists.map(() => 'white') });
    /** Finds the box of what is not padding, as a share of its input. */
    const model = async ({ pixel_values: { data, dims } }) => {
      const [height, width] = dims.slice(2);
      const share = (length, step) => Array.from({ length }, (_, i) => data[i * step]).filter(Boolean).length / length;
      const [w, h] = [share(width, 1), share(height, width)];
      return {
        logits: new library.Tensor('float32', Float32Array.of(-9, 9, -9), [1, 1, 3]),
        pred_boxes: new library.Tensor('float32', Float32Array.of(w / 2, h / 2, w, h), [1, 1, 4]),
      };
    };
    const image_processor = new library.GroundingDinoImageProcessor(configOf(usual('GroundingDino')));
    const processor = new library.GroundingDinoProcessor({}, { image_processor, tokenizer });
    const detect = new library.ZeroShotObjectDetectionPipeline({ model, tokenizer, processor });
    const run = () => detect([flat(640, 480), flat(480, 640)], ['white']);
    const undo = attach(detect);
    same(
      (await run()).map(([{ box }]) => Object.values(box)),
      [
        [0, 0, 640, 480],
        [0, 0, 480, 640],
      ],
    );
    undo();
    attach(processor);
    await fails(run, 'unsupported', /one at a time/);
  },

  async "Swin2SR's pipeline gives no border"() {
    const config = { image_processor_type: 'Swin2SRImageProcessor', do_pad: true, pad_size: 8 };
    const processor = new library.Processor({}, { image_processor: new library.Swin2SRImageProcessor(config) });
    /** Doubles each pixel. */
    const model = async ({ pixel_values: { data, dims } }) => {
      const [count, channels, height, width] = dims;
      const at = (_, i) => data[(Math.floor(i / (2 * width)) >> 1) * width + ((i % (2 * width)) >> 1)];
      const doubled = Float32Array.from({ length: 4 * data.length }, at);
      return { reconstruction: new library.Tensor('float32', doubled, [count, channels, 2 * height, 2 * width]) };
    };
    const enlarge = new library.ImageToImagePipeline({ model, processor });
    const undo = attach(enlarge);
    for (const [width, height] of [
      [256, 256],
      [50, 27],
    ]) {
      const source = picture(0, width, height);
      const result = await enlarge(raw(source));
      same(result.size, [2 * width, 2 * height]);
      const pixelOf = (i) => (Math.floor(i / (2 * width)) >> 1) * width + ((i % (2 * width)) >> 1);
      equal(
        result.data,
        result.data.map((_, i) => source.data[3 * pixelOf(Math.floor(i / 3)) + (i % 3)]),
      );
    }
    undo();
    attach(processor);
    same((await processor(flat(256, 250))).pixel_values.dims, [1, 3, 256, 256]);
  },

  async "a pipeline's files and URLs get Pillow's pixels"() {
    const config = {
      image_processor_type: 'ViTImageProcessor',
      do_resize: false,
      do_rescale: false,
      do_normalize: false,
    };
    const processor = new library.Processor({}, { image_processor: new library.ViTImageProcessor(config) });
    const model = async ({ pixel_values }) => ({ last_hidden_state: pixel_values });
    const features = new library.ImageFeatureExtractionPipeline({ model, processor });
    const undo = attach(features);
    for (const name of ['xmp.jpg', 'icc.png', 'cmyk-0.jpg', 'filtered-RGBA.png', 'binary-255.ppm']) {
      const [file, { rgb }] = [new Blob([pictureBytes(name)]), caseNamed(name)];
      const url = URL.createObjectURL(file);
      for (const input of [file, url, [new URL(url)]])
        same(await digest(Uint8Array.from((await features(input)).data)), rgb, name);
    }
    same((await features([flat(37, 21), new Blob([pictureBytes('icc.png')])])).dims, [2, 3, 21, 37]);
    same((await features(new Blob([await fixtureBytes('photos/lossy.avif')]))).dims, [1, 3, 51, 75]);
    const [whole, cut] = [pictureBytes('icc.png'), pictureBytes('icc.png').subarray(0, 999)];
    await fails(() => features(new Blob([cut])), 'decode', /cut off/);
    await fails(() => features([whole, cut]), 'decode', /^images\[1\] cannot be read: .*cut off/);
    undo();
    ok(!Object.hasOwn(features, '_call'), 'all is as it was');
  },

  async 'the base class resizes to the sizes of transformers.js'() {
    const sides = [33, 211, 333, 480, 599, 640, 1001];
    for (const settings of [
      { size: 512 },
      { size: 100, max_size: 150 },
      { size: { shortest_edge: 200 } },
      { size: { longest_edge: 200 }, size_divisibility: 32 },
      { size: { shortest_edge: 80, longest_edge: 133 } },
    ]) {
      const config = { feature_extractor_type: 'ImageFeatureExtractor', ...settings };
      const theirs = new library.ImageFeatureExtractor(config);
      attach(theirs);
      for (const image of sides.flatMap((width) => sides.map((height) => flat(width, height)))) {
        const expected = theirs.get_resize_output_image_size(image, theirs.size).reverse();
        same((await theirs(image)).pixel_values.dims.slice(2), expected, JSON.stringify([settings, image.size]));
      }
    }
    const spec = fromHuggingFace({ feature_extractor_type: 'ImageFeatureExtractor', size: 512 });
    same(new Preprocessor(spec).runSync(flat(640, 480)).dims, [1, 3, 384, 512]);
  },
};
