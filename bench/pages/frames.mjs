import { Preprocessor, init, presets } from 'tensorprep';
import { difference, digest, same } from '../../tests/support/check.mjs';
import { isComparing, race } from '../race.mjs';
import { canvas, fastImageResize, opencv, transformers } from './peers.mjs';
import { imageData, yuvFrame } from './scenes.mjs';

const PEERS = {
  canvas: (job) => canvas(job, 'low'),
  'canvas, high': (job) => canvas(job, 'high'),
  'opencv.js': opencv,
  fast_image_resize: fastImageResize,
  'transformers.js': transformers,
};
const ALL = Object.keys(PEERS);

export async function run(digests) {
  await init();
  const rows = [];
  const workload = async (title, reference, source, spec, peers, rounds) => {
    const prep = new Preprocessor(spec);
    const { data: python, mapping } = await prep.run(source);
    // Only a digest of Python's tensor is stored. Once ours is shown to be that tensor, it serves to measure errors.
    // Firefox may turn a YUV frame into RGB by itself, and then no error is given.
    const exact = (await digest(python)) === digests[reference];
    if (!(source instanceof VideoFrame)) same(exact, true, `whether ${title} equals Python`);
    const levels = (data) =>
      data.map((v, i) => v * 255 * (spec.normalize.std?.[Math.floor((3 * i) / data.length)] ?? 1));
    const note = (data) => {
      const { share, largest } = difference(levels(data), levels(python), 0.01);
      return share ? `${(100 * share).toFixed(1)}% differ, by up to ${Math.round(largest)}` : 'equals Python';
    };
    const out = new Float32Array(python.length);
    const contenders = { tensorprep: async () => (await prep.run(source, { out })).data };
    for (const name of isComparing() ? [] : peers) contenders[name] = await PEERS[name]({ source, spec, mapping });
    rows.push(...(await race(title, contenders, { note: exact ? note : undefined, rounds })));
  };

  const [hd, torchU8] = [
    imageData(1920, 1080),
    { ...presets.imagenet, resize: { shortestEdge: 256, like: 'torch-u8' } },
  ];
  await workload('1080p RGBA, imagenet', 'imagenet', hd, presets.imagenet, ALL);
  await workload('1080p RGBA, torch-u8', 'torch-u8', hd, torchU8, ['fast_image_resize']);
  await workload('12 MP RGBA, clip', 'clip', imageData(4000, 3000), presets.clip, ALL, 15);
  await workload('720p RGBA, yolo', 'yolo', imageData(1280, 720), presets.yolo, ALL.slice(0, 3));
  for (const format of ['I420', 'NV12']) {
    await workload(`1080p ${format}, imagenet`, 'yuv', yuvFrame(format), presets.imagenet, ALL.slice(0, 2));
  }
  for (const format of ['I420', 'NV12']) {
    const contenders = { tensorprep: await imagenetOf(yuvFrame(format)), 'our RGBA': await imagenetOf(hd) };
    rows.push(...(await race(`1080p ${format} beside RGBA`, contenders)));
  }
  return rows;
}

async function imagenetOf(source) {
  const prep = new Preprocessor(presets.imagenet);
  const { data: out } = await prep.run(source);
  return () => prep.run(source, { out });
}
