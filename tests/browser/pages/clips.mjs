import { ClipBuffer, VideoTransform, init, presets } from 'tensorprep';
import { equal, fixture, same } from '../../support/check.mjs';
import { seededDigests } from '../../support/clip-cases.mjs';
import { noise } from '../../support/seeded.mjs';

await init();

const [width, height] = [64, 48];
const planes = [1, 2, 3].map((seed) => ({
  data: noise(seed, (width * height * 3) / 2),
  width,
  height,
  format: 'i420',
}));
const colorSpace = { matrix: 'bt709', primaries: 'bt709', transfer: 'bt709', fullRange: false };
const frameOf = ({ data }) =>
  new VideoFrame(data, { format: 'I420', codedWidth: width, codedHeight: height, timestamp: 0, colorSpace });

export const tests = {
  async 'a seed gives the bytes that it gives natively and in Node'() {
    const [saved] = await fixture('saved/clip-seed');
    same(await seededDigests(saved), saved.digests);
  },

  async 'a clip of VideoFrames that are closed at once equals the same planes as pixels'() {
    const transform = new VideoTransform({ cropSize: 20, randAugment: true, motionShift: true, seed: 1 });
    for (let i = 0; i < 20; i++) {
      const frames = planes.map(frameOf);
      const pending = transform.run(frames);
      frames.forEach((frame) => frame.close());
      const { data, params } = await pending;
      equal(data, (await transform.apply(planes, params)).data, JSON.stringify(params));
    }
  },

  async 'overlapping pushes of VideoFrames and pixels keep their order'() {
    const [mixed, plain] = [0, 0].map(() => new ClipBuffer(presets.vjepa2, { frames: 3 }));
    const frame = frameOf(planes[0]);
    await Promise.all([mixed.push(frame), mixed.push(planes[1]), mixed.push(planes[2]), frame.close()]);
    for (const pixels of planes) await plain.push(pixels);
    equal(mixed.tensor().data, plain.tensor().data);
  },
};
