import { init } from 'tensorprep/frames';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { digest, fixture, same } from '../../support/check.mjs';
import { photo } from '../../support/elements.mjs';
import { checkCase } from '../../support/processor-cases.mjs';

await init();

const cases = await fixture('processors');
const usual = (name) => cases.find((item) => item.name === `${name}ImageProcessor`);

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
};
