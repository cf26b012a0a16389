// The GPU against the CPU, on any device: a browser's, or Dawn's in Node.
import { Preprocessor } from 'tensorprep';
import { GpuPreprocessor } from 'tensorprep/webgpu';
import { close, equal, fixture, same } from './check.mjs';
import { sourceOf } from './python-cases.mjs';
import { noisePixels } from './seeded.mjs';

/** Everything is the CPU's to the bit, but for unrounded floats, whose division the GPU may round otherwise. */
export async function agree(device, spec, source, options, cpuSource = source) {
  const what = JSON.stringify({ spec, options, size: [source.width, source.height] });
  const gpu = await GpuPreprocessor.create(spec, { device });
  const [ours, expected] = [await gpu.run(source, options), await new Preprocessor(spec).run(cpuSource, options)];
  const { data, dims, type } = await ours.read();
  gpu.dispose();
  same([ours.dims, dims, type, ours.mapping], [expected.dims, expected.dims, expected.type, expected.mapping], what);
  const isUnrounded = [spec.resize, spec.gray].some((stage) => /f32|tensorflow/.test(stage?.like) && !stage.round);
  if (!isUnrounded || type === 'uint8') equal(data, expected.data, what);
  // Float16 is compared as bits, and may be the neighbouring value.
  else close(data, expected.data, type === 'float16' ? 1 : spec.normalize ? 2e-6 : 1e-4, what);
}

/** `method` of both preprocessors gives the same batch, to the bit. */
export async function agreeOnBatch(device, spec, method, ...args) {
  const what = JSON.stringify([method, spec, args.slice(1)]);
  const gpu = await GpuPreprocessor.create(spec, { device });
  const [ours, expected] = [await gpu[method](...args), await new Preprocessor(spec)[method](...args)];
  const { data, dims } = await ours.read();
  gpu.dispose();
  same([ours.dims, dims, ours.mappings], [expected.dims, expected.dims, expected.mappings], what);
  equal(data, expected.data, what);
}

/** Every `step`th case of the fixtures, whose specs cover all conventions, stages and formats. Gives their number. */
export async function agreeOnFixtures(device, step) {
  const all = (await Promise.all(['resize', 'pipelines', 'tensorflow'].map(fixture))).flat();
  const cases = all.filter((_, index) => index % step === 0);
  for (const item of cases) await agree(device, item.spec, sourceOf(item), { roi: item.roi });
  return cases.length;
}

/** The specs of pipelines that Python exported, on a picture of colour and a grey one. Gives their number. */
export async function agreeOnExports(device) {
  const specs = (await fixture('exports')).flatMap(({ file }) => (file.class === 'Preprocessor' ? [file.spec] : []));
  for (const spec of specs)
    for (const channels of [3, 1]) await agree(device, spec, noisePixels(1, 203, 181, channels));
  return specs.length;
}

/** The fixture's regions, but for unrounded floats. Gives the number of cases. */
export async function agreeOnRegions(device) {
  const cases = (await fixture('regions')).filter(({ regions, spec }) => regions && spec.resize?.like !== 'torch-f32');
  for (const [seed, { source, spec, regions, options }] of cases.entries()) {
    await agreeOnBatch(device, spec, 'runRegions', noisePixels(seed, source.width, source.height), regions, options);
  }
  return cases.length;
}
