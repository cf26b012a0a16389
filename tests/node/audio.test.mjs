// Sound against Python, and streams against the whole.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { AudioPreprocessor, fromHuggingFace, presets } from 'tensorprep/audio';
import { root } from '../../scripts/shell.mjs';
import { TOLERANCES, casesOf, checkAudioCase, checkDesed } from '../support/audio-cases.mjs';
import { close, equal, fails, same } from '../support/check.mjs';
import { draws, noise } from '../support/seeded.mjs';
import { joinPieces, slice, soundOf } from '../support/sounds.mjs';

const { create } = AudioPreprocessor;
const extractor = (name) => fromHuggingFace({ feature_extractor_type: `${name}FeatureExtractor` });

for (const [group, tolerance] of Object.entries(TOLERANCES)) {
  test(`every element of each case of '${group}' is within ${tolerance} of Python's`, async (t) => {
    const differences = [];
    for (const item of casesOf(group)) differences.push(await checkAudioCase(item));
    assert.ok(differences.length >= 19);
    t.diagnostic(`${differences.length} cases, largest difference ${Math.max(...differences).toExponential(1)}`);
  });
}

test("a long sound has as many samples as torch's, which counts them in float32", async () => {
  const prep = await create({ sampleRate: 16_000 });
  for (const { rate, length, expected } of casesOf('length')) {
    const data = new Float32Array(length);
    same((await prep.run({ data, sampleRate: rate })).dims, [1, expected]);
    const stream = prep.stream(rate);
    same(stream.push(data).dims[1] + stream.flush().dims[1], expected);
  }
});

test("the presets give Python's numbers", async () => {
  const sound = { data: Int16Array.from(noise(1, 4000), (byte) => (byte - 128) * 256), sampleRate: 48_000 };
  for (const { name, dims, bands } of casesOf('preset')) {
    const expected = bands.flatMap((band) => Array.from({ length: dims[2] }, (_, frame) => band[frame] ?? band.at(-1)));
    const { data } = await (await create(presets[name])).run(sound);
    close(data, expected, name === 'desed' ? TOLERANCES.mel : TOLERANCES.extractor, name);
  }
  assert.deepEqual(extractor('Whisper'), presets.whisper);
  assert.ok(Object.isFrozen(presets.desed.decibels.clamp));
});

test("a WAV file through presets.desed and a min-max Scaler is the input of DESED's network", async (t) => {
  t.diagnostic(`largest difference ${(await checkDesed()).toExponential(1)} dB`);
});

const STREAMED = [
  [{ sampleRate: 16_000 }, 1],
  [{ sampleRate: 16_000, length: 9000, pad: { multiple: 512 }, layout: 'nct' }, 2],
  [presets.desed, 2],
  [{ ...presets.desed, length: 5000 }, 2],
  [{ ...presets.desed, length: 60_000 }, 2],
  [{ sampleRate: 22_050, mel: { like: 'librosa' }, decibels: {} }, 2],
  [{ sampleRate: 16_000, mel: { nFft: 255, hopLength: 600, nMels: 9 }, layout: 'ntc', stack: 3 }, 1],
  [{ sampleRate: 16_000, fbank: { snipEdges: false, useEnergy: true } }, 1],
  [extractor('AST'), 1],
  [extractor('Gemma4UnifiedAudio'), 1],
  [{ sampleRate: 16_000, fbank: {}, pad: { length: 5, multiple: 2 }, stack: 2 }, 1],
  [extractor('VoxtralRealtime'), 2],
];

test('a stream that is cut at random places equals the whole to the bit, and can be used again', async () => {
  const random = draws(1);
  for (const rate of [8000, 16_000, 22_050, 44_100, 48_000]) {
    const sound = soundOf({ kind: 'voice', rate, length: 3 * rate + 77, channels: rate > 16_000 ? 2 : 1 });
    for (const [spec, axis] of STREAMED) {
      const prep = await create(spec);
      const stream = prep.stream(rate);
      for (const longest of [130, 5000, 100_000]) {
        const [length, pieces] = [random.integer(rate / 2, 3 * rate + 77), []];
        for (let start = 0, end; start < length; start = end) {
          end = Math.min(length, start + random.integer(0, longest));
          pieces.push(stream.push(slice(sound.data, start, end)));
        }
        const joined = joinPieces([...pieces, stream.flush()], axis);
        const whole = await prep.run({ data: slice(sound.data, 0, length), sampleRate: rate });
        same(joined.dims, whole.dims);
        equal(joined.data, whole.data, JSON.stringify([spec, rate]));
      }
    }
  }
});

test('a frame comes out with the sample that completes it', async () => {
  const stream = (await create({ sampleRate: 16_000, fbank: {} })).stream(16_000);
  const frames = [399, 1, 159, 1].map((length) => stream.push(new Float32Array(length)).dims[1]);
  same(frames, [0, 1, 0, 1]);
});

test('streams are apart, even when there are more than the cache has plans', async () => {
  const { data } = soundOf({ kind: 'noise', length: 6000 });
  const prep = await create(presets.desed);
  const runs = Array.from({ length: 12 }, (_, index) => 8000 + 1000 * index).map((rate) => [
    rate,
    prep.stream(rate),
    [],
  ]);
  for (let start = 0; start < 6000; start += 1000) {
    for (const [, stream, pieces] of runs) pieces.push(stream.push(data.subarray(start, start + 1000)));
  }
  for (const [sampleRate, stream, pieces] of runs) {
    equal(joinPieces([...pieces, stream.flush()], 2).data, (await prep.run({ data, sampleRate })).data);
  }
});

test('a push that is refused leaves the stream as it was', async () => {
  const [prep, { data }] = [await create(presets.desed), soundOf({ kind: 'noise', length: 30_000 })];
  const stream = prep.stream(48_000);
  const pieces = [stream.push(data.subarray(0, 1000))];
  await fails(() => stream.push({ data, sampleRate: 44_100 }), 'invalid-argument', /must be the stream's, 48000/);
  for (const length of [128, 20_000]) {
    const spoilt = new Float32Array(length).fill(NaN, -1);
    await fails(() => stream.push(spoilt), 'invalid-argument', new RegExp(`^data\\[${length - 1}\\] must be a finite`));
  }
  pieces.push(stream.push({ data: data.subarray(1000), sampleRate: 48_000 }), stream.flush());
  equal(joinPieces(pieces, 2).data, (await prep.run({ data, sampleRate: 48_000 })).data);
});

test('flush ends a sound even if it is too short, and may come with no sound at all', async () => {
  const [prep, sound] = [await create(presets.desed), soundOf({ kind: 'noise', rate: 16_000, length: 4000 })];
  const stream = prep.stream(16_000);
  same(stream.flush().dims, [1, 128, 0]);
  stream.push(sound.data.subarray(0, 800));
  await fails(() => stream.flush(), 'invalid-argument', /too short: it has 800 samples/);
  equal(joinPieces([stream.push(sound), stream.flush()], 2).data, (await prep.run(sound)).data);
});

test('a spec that needs the whole sound is refused as a stream, by the setting that does', async () => {
  const at16k = (stages) => ({ sampleRate: 16_000, ...stages });
  for (const [spec, setting] of [
    [presets.whisper, 'decibels.topDb'],
    [at16k({ mel: {}, decibels: { ref: 'max' } }), 'decibels.ref'],
    [at16k({ mel: { padMode: 'circular' } }), 'mel.padMode'],
    [at16k({ fbank: { subtractMean: true } }), 'fbank.subtractMean'],
    [extractor('Wav2Vec2'), 'standardize'],
  ]) {
    const prep = await create(spec);
    await fails(() => prep.stream(16_000), 'unsupported', new RegExp(`^spec.${setting} needs the whole sound`));
  }
});

test("an hour in an AudioWorklet's blocks leaves memory flat", (t) => {
  const input = `
    import { AudioPreprocessor, memoryBytes, presets } from 'tensorprep/audio';
    import { uniform } from './tests/support/seeded.mjs';
    const stream = (await AudioPreprocessor.create(presets.desed)).stream(48_000);
    const [block, used] = [uniform(1, 128), []];
    let frames = 0;
    for (const minutes of [1, 59]) {
      for (let count = 0; count < minutes * 60 * 375; count++) frames += stream.push(block).dims[2];
      gc(), gc();
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      used.push({ wasm: memoryBytes(), javascript: heapUsed + arrayBuffers });
    }
    console.log(JSON.stringify({ used, frames: frames + stream.flush().dims[2] }));`;
  const { used, frames } = JSON.parse(
    execFileSync('node', ['--expose-gc', '--input-type=module'], { cwd: root, input }),
  );
  t.diagnostic(`bytes after a minute and after an hour: ${JSON.stringify(used)}`);
  assert.equal(frames, (3600 * 16_000) / 256 + 1);
  assert.equal(used[1].wasm, used[0].wasm);
  // One byte for each push would be 1.3 MB.
  assert.ok(used[1].javascript - used[0].javascript < 500_000);
});
