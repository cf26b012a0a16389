import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ClipBuffer, Preprocessor, VideoTransform, init, memoryBytes, presets } from 'tensorprep';
import { close, digest, equal, fails, fixture, unpack } from '../support/check.mjs';
import { framesOf, seededDigests } from '../support/clip-cases.mjs';
import { noisePixels } from '../support/seeded.mjs';

await init();
const cases = await fixture('clips');
const whole = ({ width, height }) => ({ x: 0, y: 0, width, height });

test('each operation, and chains of them, equal Pillow byte for byte', async () => {
  const exact = cases.filter((item) => item.digest);
  assert.equal(new Set(exact.map((item) => item.params.ops[0].op)).size, 15);
  for (const item of exact) {
    const { data } = await new VideoTransform(item.options).apply(framesOf(item.clip), item.params);
    assert.equal(await digest(data), item.digest, JSON.stringify(item));
  }
});

test('whole clips agree with the Python pipeline, as frames and as one tensor', async () => {
  for (const { clip, options, params, dims, values } of cases.filter((item) => item.values)) {
    const [transform, frames] = [new VideoTransform(options), framesOf(clip)];
    const result = await transform.apply(frames, params);
    assert.deepEqual(result.dims, dims);
    close(result.data, unpack(values), 2e-4, JSON.stringify(params));
    const tensor = {
      data: Buffer.concat(frames.map((frame) => frame.data)),
      dims: [clip.frames, clip.height, clip.width, 3],
    };
    equal((await transform.apply(tensor, params)).data, result.data);
  }
});

test('posterizing to no bits gives black', async () => {
  const transform = new VideoTransform({ cropSize: 4, normalize: {} });
  const params = { ops: [{ op: 'posterize', arg: 0 }], crop: whole({ width: 4, height: 4 }) };
  equal((await transform.apply([noisePixels(1, 4, 4)], params)).data, new Float32Array(48));
});

test('identical frames give identical outputs, and the returned parameters replay them', async () => {
  const transform = new VideoTransform({ cropSize: 16, randAugment: true, layout: 'tchw', seed: 3 });
  const clip = Array(8).fill(noisePixels(1, 50, 40));
  for (let i = 0; i < 20; i++) {
    const { data, params } = await transform.run(clip);
    for (let t = 1; t < 8; t++) equal(data.subarray(t * 768, (t + 1) * 768), data.subarray(0, 768));
    equal((await transform.apply(clip, JSON.parse(JSON.stringify(params)))).data, data);
  }
});

test('erasing puts fresh standard normal noise in the box of every frame, and padding repeats it', async () => {
  const [side, box, clip] = [64, { x: 5, y: 9, width: 51, height: 40 }, Array(3).fill(noisePixels(1, 64, 64))];
  const transform = new VideoTransform({ cropSize: side, padFrameCount: 5, layout: 'tchw' });
  const plain = (await transform.apply(clip, { crop: whole(clip[0]) })).data;
  const { data } = await transform.apply(clip, { crop: whole(clip[0]), erase: [box], noiseSeed: 7 });
  const inBox = (i) => {
    const [x, y] = [(i % side) - box.x, (Math.floor(i / side) % side) - box.y];
    return x >= 0 && x < box.width && y >= 0 && y < box.height;
  };
  data.forEach((value, i) => assert.equal(value !== plain[i], inBox(i)));
  const frame = 3 * side * side;
  equal(data.subarray(3 * frame), data.subarray(0, 2 * frame));
  const drawn = data.subarray(0, 3 * frame).filter((_, i) => inBox(i));
  assert.ok(new Set(drawn).size > 0.99 * drawn.length);
  for (const [z, share] of [
    [-2, 0.02275],
    [-1, 0.15866],
    [0, 0.5],
    [1, 0.84134],
    [2, 0.97725],
  ]) {
    const below = drawn.filter((value) => value < z).length / drawn.length;
    assert.ok(Math.abs(below - share) < 4 * Math.sqrt((share * (1 - share)) / drawn.length), `${below} below ${z}`);
  }
});

test('saved parameters open, and a seed gives the bytes that it gives natively', async () => {
  const [saved] = await fixture('saved/clip-seed');
  assert.deepEqual(await seededDigests(saved), saved.digests);
  const transform = new VideoTransform(saved.options);
  assert.equal(await digest((await transform.apply(framesOf(saved.clip), saved.firstParams)).data), saved.digests[0]);
});

test('overlapping calls draw in call order, and a failed call draws nothing', async () => {
  const [a, b] = [0, 0].map(() => new VideoTransform({ cropSize: 8, seed: 5 }));
  const clip = framesOf({ frames: 2, width: 40, height: 30 });
  await fails(() => a.run([clip[0], noisePixels(1, 9, 9)]), 'invalid-argument', /clip\[1\] is 9x9, but .* 40x30/);
  await Promise.all([0, 0].map(() => fails(() => a.run([]), 'invalid-argument', /clip/)));
  await fails(() => a.sample({ width: 0, height: 1 }), 'invalid-argument', /size.width/);
  const [first, second, third] = await Promise.all([a.run(clip), a.sample(clip[0]), a.run(clip)]);
  assert.deepEqual(
    [first.params, second, third.params],
    [0, 0, 0].map(() => b.sample(clip[0])),
  );
});

test('one-frame clips and very thin frames work', async () => {
  const options = { cropSize: 5, motionShift: true, randAugment: true, eraseProbability: 1, seed: 1 };
  const transform = new VideoTransform(options);
  for (const [width, height] of [
    [1, 1],
    [1, 500],
    [500, 1],
    [2, 3],
  ]) {
    for (let i = 0; i < 40; i++) {
      const { data, dims } = await transform.run([noisePixels(i, width, height)]);
      assert.deepEqual(dims, [3, 1, 5, 5]);
      assert.ok(data.every(Number.isFinite));
    }
  }
});

test('wasm memory does not grow with the length of a clip', async () => {
  const [transform, frame] = [new VideoTransform({ cropSize: 32 }), noisePixels(1, 640, 360)];
  const params = { ops: [{ op: 'equalize' }], crop: whole(frame) };
  await transform.apply([frame], params);
  const before = memoryBytes();
  await transform.apply(Array(200).fill(frame), params);
  assert.equal(memoryBytes(), before);
});

test('bad input names the frame or the field', async () => {
  const [transform, clip] = [new VideoTransform({ cropSize: 8 }), [noisePixels(1, 20, 10)]];
  const crop = whole(clip[0]);
  for (const [action, pattern] of [
    [() => transform.run([]), /clip must be an array of at least 1/],
    [() => transform.run({ data: new Uint8Array(0), dims: [0, 2, 2, 3] }), /clip.dims\[0\]/],
    [() => transform.run({ data: new Float32Array(12), dims: [1, 2, 2, 3] }), /clip.type must be 'uint8'/],
    [() => transform.run({ data: new Uint8Array(11), dims: [1, 2, 2, 3] }), /11 elements/],
    [() => transform.apply(clip, { crop: { ...crop, x: 1 } }), /params.crop must lie inside the 20x10 frame/],
    [() => transform.apply(clip, { crop, erase: [crop] }), /params.erase\[0\] must lie inside the 8x8/],
    [() => transform.apply(clip, { crop, ops: [{ op: 'blur' }] }), /params.ops\[0\].op .* 'blur'/],
    [() => transform.apply(clip, { crop, ops: [{ op: 'rotate' }] }), /params.ops\[0\].arg/],
    [() => new VideoTransform({ cropScale: [1, 0.3] }), /cropScale must not be reversed, but is \[1, 0.3\]/],
    [() => new VideoTransform({ eraseProbability: 1.5 }), /eraseProbability .* 1.5/],
    [() => new VideoTransform({ cropsize: 8 }), /'cropsize'/],
    [() => new VideoTransform({ seed: -1 }), /options.seed/],
    [() => new ClipBuffer(presets.vjepa2, { frames: 0 }), /options.frames/],
  ]) {
    await fails(action, 'invalid-argument', pattern);
  }
});

test('a ClipBuffer holds the last frames, oldest first, and repeats them until it is full', async () => {
  const spec = { resize: { width: 3, height: 2 }, normalize: {} };
  const frames = framesOf({ frames: 7, width: 9, height: 5 });
  const singles = frames.map((frame) => [...new Preprocessor(spec).runSync(frame).data]);
  const [byTime, byChannel] = [
    new ClipBuffer(spec, { frames: 4, layout: 'ntchw' }),
    new ClipBuffer(spec, { frames: 4 }),
  ];
  await fails(() => byTime.tensor(), 'not-ready', /empty/);
  const orders = ['0000', '0101', '0120', '0123', '1234', '2345', '3456'];
  for (const [index, frame] of frames.entries()) {
    await Promise.all([byTime.push(frame), byChannel.push(frame)]);
    const expected = orders[index].split('').map((t) => singles[t]);
    assert.equal(byTime.full, index >= 3);
    assert.deepEqual(
      [byTime.tensor().dims, byChannel.tensor().dims],
      [
        [1, 4, 3, 2, 3],
        [1, 3, 4, 2, 3],
      ],
    );
    equal(byTime.tensor().data, expected.flat());
    equal(
      byChannel.tensor().data,
      [0, 6, 12].flatMap((at) => expected.flatMap((single) => single.slice(at, at + 6))),
    );
  }
  const pending = byTime.push(frames[0]);
  byTime.clear();
  await pending;
  await fails(() => byTime.tensor(), 'not-ready', /empty/);
});

test('a failed push leaves a ClipBuffer as it was', async () => {
  const buffer = new ClipBuffer({ dtype: 'uint8' }, { frames: 1 });
  for (const seed of [1, 2]) await buffer.push(noisePixels(seed, 4, 4));
  const before = buffer.tensor();
  await fails(() => buffer.push(noisePixels(3, 5, 4)), 'invalid-argument', /becomes 5x4, but .* 4x4/);
  assert.deepEqual(buffer.tensor(), before);
  // This one fails later, once its slot is chosen.
  const moved = noisePixels(4, 4, 4);
  const pending = buffer.push(moved);
  structuredClone(moved.data.buffer, { transfer: [moved.data.buffer] });
  await fails(() => pending, 'invalid-argument', /detached/);
  assert.deepEqual(buffer.tensor(), before);
});
