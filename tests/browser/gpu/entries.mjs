// Either entry's `init` serves `tensorprep/webgpu`. The tests run in order, on one page.
import { init, normalize } from 'tensorprep';
import { Preprocessor, init as initFrames, presets } from 'tensorprep/frames';
import { GpuPreprocessor } from 'tensorprep/webgpu';
import { equal, fails } from '../../support/check.mjs';
import { agreeOnFixtures } from '../../support/gpu-cases.mjs';
import { noisePixels } from '../../support/seeded.mjs';
import { newDevice } from './device.mjs';

const device = await newDevice();
const tensor = { data: Float32Array.of(3), dims: [1] };

export const tests = {
  async 'the init of tensorprep/frames is enough for the GPU'() {
    await fails(() => GpuPreprocessor.create(presets.imagenet, { device }), 'not-initialized', /await init/);
    await initFrames();
    await fails(() => normalize(tensor, { mean: 1 }), 'not-initialized', /'tensorprep'/);
    return `${await agreeOnFixtures(device, 97)} cases`;
  },

  async 'a GpuPreprocessor made before the full init works after it'() {
    const spec = { resize: { width: 8, height: 8 }, dtype: 'uint8' };
    const gpu = await GpuPreprocessor.create(spec, { device });
    await gpu.run(noisePixels(1, 20, 20));
    await init();
    equal(normalize(tensor, { mean: 1 }).data, [2]);
    for (const source of [noisePixels(1, 20, 20), noisePixels(2, 31, 17)]) {
      equal((await (await gpu.run(source)).read()).data, new Preprocessor(spec).runSync(source).data);
    }
    gpu.dispose();
  },
};
