// Every class against transformers. PROCESSOR_CASES names other cases, as make_processors.py says.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Preprocessor, fromHuggingFace, init, toSource } from 'tensorprep';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { close, fails, fixture } from '../support/check.mjs';
import { checkCase, checkTensor, configOf, picturesOf } from '../support/processor-cases.mjs';

await init();

const cases = await fixture(process.env.PROCESSOR_CASES ?? 'processors');
const casesOf = (name) => cases.filter((item) => item.name === name && !item.isStandIn);
const manual = readFileSync(new URL('../../docs/processors.md', import.meta.url), 'utf8');

/** The classes in each list of the manual with this title. */
function listed(title) {
  const lists = manual.split('\n\n').filter((paragraph) => paragraph.startsWith(`**${title}`));
  const names = (list, kind) =>
    [...list.slice(list.indexOf('):')).matchAll(/`(\w+)`/g)].map(([, name]) => `${name}${kind}Processor`);
  return [...names(lists[0], 'Image'), ...names(lists[1], 'Video')];
}
// Its config names no class, and configs.test.mjs has its cases.
const [SIMPLE, OTHERS] = [listed('One').filter((name) => !name.startsWith('TimmWrapper')), listed('`Hug')];

/** What Python takes and we refuse, as the manual lists it. Any other refusal fails the test. */
const REFUSALS = [
  [/^ConvNext|^Sapiens2/, /^config\.crop_size is /],
  [/^Cosmos3Edge/, /^config\.temporal_patch_size is /],
  [/^DeepseekOcr2|^ZoeDepth|^PPFormulaNet/, /^config\.size is /],
  [/^Owlv2|^ZoeDepth/, /^config\.resample is 0/],
  [/^Siglip2|^Gemma4/, /patches, but the config has room for/],
  [/^DeepseekVLHybrid|^PPOCR|^Gemma3|^Sam2Video/, /^config\.do_(pad|resize) is false/],
  [/^DepthPro|^DINOv3|^RfDetr|^PPOCRV5|^ZoeDepth|^Owlv2|Glue|LoFTR|^SuperPoint/, /^config\.do_rescale is false/],
  [/^Donut|^Pixtral|^Ovis2Image/, /^config\.do_center_crop is true/],
  [/^Donut|^Nougat|^PPFormulaNet/, /^config\.do_thumbnail is false|reducing_gap/],
];

for (const name of [...SIMPLE, ...OTHERS]) {
  test(`${name} equals transformers in every tensor`, async () => {
    const agreed = [];
    for (const item of casesOf(name)) {
      await checkCase(item).then(
        () => agreed.push(item),
        (error) => {
          const isKnown = REFUSALS.some(([classes, message]) => classes.test(name) && message.test(error.message));
          if (error.code !== 'unsupported' || !isKnown) throw error;
        },
      );
    }
    for (const backend of new Set(casesOf(name).map((item) => item.backend))) {
      // The first case of a backend has the defaults.
      const [usual, ...varied] = casesOf(name).filter((item) => item.backend === backend);
      assert.ok(agreed.includes(usual) && Object.keys(usual.config).length < 2, `the defaults with ${backend}`);
      assert.ok(
        varied.some((item) => agreed.includes(item)),
        `varied settings with ${backend}`,
      );
    }
    assert.ok(agreed.length >= 2);
  });
}

test('at least 110 image processors are reproduced, and the rest are refused by name', async () => {
  assert.ok([...SIMPLE, ...OTHERS].filter((name) => name.endsWith('ImageProcessor')).length >= 110);
  for (const name of listed('Refused')) {
    const config = configOf({ name });
    await fails(
      () => new HuggingFaceProcessor(config),
      'unsupported',
      RegExp(`^config\\.\\w+_processor_type is '${name}'`),
    );
  }
});

test("transformers.js's own names and open_clip's configs equal the Python that they stand for", async () => {
  const standIns = cases.filter((item) => item.isStandIn);
  assert.ok(standIns.length >= 30);
  for (const item of standIns) await checkCase(item);
});

test('fromHuggingFace gives the same pixels by one spec, or names HuggingFaceProcessor', async () => {
  for (const name of OTHERS)
    await fails(() => fromHuggingFace(configOf(casesOf(name)[0])), 'unsupported', /use HuggingFaceProcessor/);
  for (const item of SIMPLE.map((name) => casesOf(name)[0]).filter(({ frames }) => !frames)) {
    const tensor = await new Preprocessor(fromHuggingFace(configOf(item), { backend: item.backend })).runBatch(
      picturesOf(item),
    );
    const expected = item.tensors.pixel_values ?? item.tensors.pixel_values_images;
    await checkTensor(tensor, { ...expected, dims: expected.dims.slice(-4) }, item.name);
  }
  const padded = { image_processor_type: 'LlavaImageProcessor', do_pad: true };
  await fails(() => fromHuggingFace(padded), 'unsupported', /^config\.do_pad is true.*HuggingFaceProcessor/);
});

test('a mapping leads from a spot in the tensor back to that spot in the source', async () => {
  const [width, height, spot] = [400, 240, [250, 100]];
  const data = new Uint8Array(width * height).fill(128);
  for (let y = spot[1] - 8; y < spot[1] + 8; y++) data.fill(255, y * width + spot[0] - 8, y * width + spot[0] + 8);
  const flat = { image_mean: [0, 0, 0], image_std: [1, 1, 1] };
  for (const [name, settings, options] of [
    ['Llava', { do_pad: true }],
    ['Owlv2', { size: 200 }],
    ['ZoeDepth'],
    ['Perceiver'],
    ['DeepseekVLHybrid'],
    ['Donut', { size: { height: 400, width: 300 } }],
    ['Swin2SR'],
    ['Eomt', { size: { shortest_edge: 200 }, do_split_image: true }],
    [
      'Gemma3',
      {
        do_pan_and_scan: true,
        pan_and_scan_min_crop_size: 50,
        pan_and_scan_max_num_crops: 2,
        pan_and_scan_min_ratio_to_activate: 1,
      },
    ],
    ['VitPose', {}, { boxes: [[[200, 50, 90, 120]]] }],
  ]) {
    const processor = new HuggingFaceProcessor({ image_processor_type: `${name}ImageProcessor`, ...flat, ...settings });
    const { inputs, mappings } = await processor.run({ data, width, height, channels: 1 }, options);
    const [count, , rows, columns] = inputs.pixel_values.dims;
    assert.deepEqual([mappings.length, mappings.at(-1).size], [count, { width: columns, height: rows }]);
    const plane = inputs.pixel_values.data.subarray(-rows * columns);
    const bright = [...plane.keys()].filter((index) => plane[index] > 0.75);
    const centre = [(index) => index % columns, (index) => Math.floor(index / columns)].map(
      (along) => bright.reduce((sum, index) => sum + along(index) + 0.5, 0) / bright.length,
    );
    close(toSource(mappings.at(-1), centre), spot, 1, name);
  }
});
