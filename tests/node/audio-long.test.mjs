// Sound that is longer than its spec: refusing it, cutting it into chunks, and the memory that an hour takes.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { AudioPreprocessor, fromHuggingFace, presets } from 'tensorprep/audio';
import { root } from '../../scripts/shell.mjs';
import { equal, fails, same } from '../support/check.mjs';
import { uniform } from '../support/seeded.mjs';
import { soundOf } from '../support/sounds.mjs';

const { create } = AudioPreprocessor;
const extractor = (name) => fromHuggingFace({ feature_extractor_type: `${name}FeatureExtractor` });
const noiseOf = (length, sampleRate = 16_000) => ({ data: uniform(1, length), sampleRate });

async function chunksOf(spec, sound, options) {
  const chunks = [];
  for await (const chunk of (await create(spec)).runChunks(sound, options)) chunks.push(chunk);
  return chunks;
}

test('a sound that would be cut is refused, unless it is to be truncated', async () => {
  const [whisper, ast] = [await create(presets.whisper), await create(extractor('AST'))];
  const sound = noiseOf(70 * 16_000);
  await fails(
    () => whisper.run(sound),
    'too-large',
    /^the sound is 70 s long, and spec.length would cut it at 30 s: runChunks/,
  );
  await fails(
    () => ast.run(noiseOf(164_240)),
    'too-large',
    /spec.pad.length would cut its 1025 steps to 1024: runChunks/,
  );
  await fails(() => whisper.run(sound, { truncate: 1 }), 'invalid-argument', /^options.truncate must be/);
  assert.deepEqual(await whisper.run(sound, { truncate: true }), await whisper.run(noiseOf(480_000)));
  // Only the zeros of `length` are cut here.
  same((await (await create({ sampleRate: 16_000, length: 9, pad: { length: 4 } })).run(noiseOf(4))).dims, [1, 4]);
});

test('exactly a full length is never too long, however a library rounds its count of samples', async () => {
  for (const load of ['torchaudio', 'librosa', 'ffmpeg']) {
    for (const rate of [11_025, 22_050, 44_100, 48_000]) {
      for (const seconds of [1, 3, 7, 30]) {
        const spec = { sampleRate: 16_000, load, length: seconds * 16_000 };
        await (await create(spec)).run({ data: new Int16Array(seconds * rate), sampleRate: rate });
        same((await chunksOf(spec, { data: new Int16Array(2 * seconds * rate), sampleRate: rate })).length, 2);
      }
    }
  }
});

test('each chunk is run on a part of the sound as it was loaded', async () => {
  const sound = soundOf({ kind: 'voice', rate: 44_100, length: 4.3 * 44_100, channels: 2 });
  const clap = { feature_extractor_type: 'ClapFeatureExtractor', truncation: 'rand_trunc', max_length_s: 1 };
  for (const spec of [
    { ...presets.whisper, length: 16_000 },
    { ...extractor('Parakeet'), length: 16_000, fill: { mode: 'none' } },
    fromHuggingFace(clap),
  ]) {
    const { sampleRate, load } = spec;
    const [prep, loaded] = [await create(spec), await (await create({ sampleRate, load })).run(sound)];
    for (const [overlap, starts] of [
      [undefined, [0, 1, 2, 3, 4]],
      [0.25, [0, 0.75, 1.5, 2.25, 3, 3.75]],
    ]) {
      const chunks = await chunksOf(spec, sound, { overlap });
      same(
        chunks.map(({ start }) => start),
        starts,
      );
      for (const { start, ...chunk } of chunks) {
        const data = loaded.data.subarray(start * sampleRate, (start + 1) * sampleRate);
        assert.deepEqual(chunk, await prep.run({ data, sampleRate }));
      }
    }
  }
});

test('under pad.length, the chunks have every frame of the whole once', async () => {
  const sound = noiseOf(400_000);
  const { pad, ...unpadded } = extractor('AST');
  const whole = await (await create(unpadded)).run(sound);
  const chunks = await chunksOf({ ...unpadded, pad }, sound);
  same(
    chunks.map(({ start, dims }) => [start, dims[1]]),
    [
      [0, 1024],
      [10.24, 1024],
      [20.48, 1024],
    ],
  );
  equal(
    chunks.flatMap(({ data, validLength }) => [...data.subarray(0, 128 * validLength)]),
    whole.data,
  );
});

test('a remainder that is too short to process starts earlier', async () => {
  const spec = { ...extractor('Parakeet'), length: 16_000, fill: { mode: 'none' } };
  const chunks = await chunksOf(spec, noiseOf(16_001));
  same(
    chunks.map(({ start, validLength }) => [start * 16_000, validLength]),
    [
      [0, 100],
      [15_681, 2],
    ],
  );
});

test('so does one that would not fill a stack', async () => {
  const spec = { sampleRate: 16_000, length: 16_000, fill: { mode: 'none' }, fbank: {}, stack: 2 };
  same((await chunksOf(spec, noiseOf(16_100))).at(-1).dims, [1, 1, 46]);
});

test('a sound that fits, or a spec with no length, gives one chunk', async () => {
  for (const [spec, length] of [
    [presets.whisper, 0],
    [presets.whisper, 480_000],
    [presets.desed, 500_000],
  ]) {
    const sound = noiseOf(length);
    assert.deepEqual(await chunksOf(spec, sound), [{ ...(await (await create(spec)).run(sound)), start: 0 }]);
  }
});

test('bad options are refused, and a signal ends the chunks', async () => {
  const sound = noiseOf(3600 * 8000, 8000);
  for (const overlap of [30, -1, NaN, '1'])
    await fails(() => chunksOf(presets.whisper, sound, { overlap }), 'invalid-argument', /overlap/);
  await fails(() => chunksOf(presets.whisper, sound, { stride: 1 }), 'invalid-argument', /unknown key 'stride'/);
  // A timer can only fire if the loop yields to it.
  await assert.rejects(chunksOf(presets.whisper, sound, { signal: AbortSignal.timeout(1) }), { name: 'TimeoutError' });
});

/** Runs `minutes(count)` for 1 minute and then for 59, in a new process. It gives the memory after each, and `total`. */
function anHour(t, setUp) {
  const input = `
    import { AudioPreprocessor, memoryBytes, presets } from 'tensorprep/audio';
    import { uniform } from './tests/support/seeded.mjs';
    const [block, used] = [uniform(1, 128), []];
    let total = 0;
    ${setUp}
    for (const count of [1, 59]) {
      await minutes(count);
      gc(), gc();
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      used.push({ wasm: memoryBytes(), javascript: heapUsed + arrayBuffers });
    }
    console.log(JSON.stringify({ used, total }));`;
  const { used, total } = JSON.parse(
    execFileSync('node', ['--expose-gc', '--input-type=module'], { cwd: root, input }),
  );
  t.diagnostic(`bytes after a minute and after an hour: ${JSON.stringify(used)}`);
  assert.equal(used[1].wasm, used[0].wasm);
  // One byte for each push would be 1.3 MB.
  assert.ok(used[1].javascript - used[0].javascript < 500_000);
  return total;
}

test("an hour of a stream, in an AudioWorklet's blocks, leaves memory flat", (t) => {
  const frames = anHour(
    t,
    `const stream = (await AudioPreprocessor.create(presets.desed)).stream(48_000);
    function minutes(count) {
      for (let blocks = 0; blocks < count * 60 * 375; blocks++) total += stream.push(block).dims[2];
      if (count > 1) total += stream.flush().dims[2];
    }`,
  );
  assert.equal(frames, (3600 * 16_000) / 256 + 1);
});

test('so does an hour of a window', (t) => {
  const valid = anHour(
    t,
    `const recent = (await AudioPreprocessor.create(presets.whisper)).window(48_000, 30);
    function minutes(count) {
      for (let blocks = 1; blocks <= count * 60 * 375; blocks++) {
        recent.push(block);
        if (blocks % (60 * 375) === 0) total += recent.latest().validLength;
      }
    }`,
  );
  assert.equal(valid, 60 * 3000);
});

test('so does an hour in chunks', (t) => {
  const valid = anHour(
    t,
    `const prep = await AudioPreprocessor.create(presets.whisper);
    const data = new Int16Array(3600 * 44_100).fill(999);
    async function minutes(count) {
      const sound = { data: count > 1 ? data : data.subarray(0, 60 * 44_100), sampleRate: 44_100 };
      for await (const { validLength } of prep.runChunks(sound)) total += validLength;
    }`,
  );
  assert.equal(valid, 61 * 6000);
});
