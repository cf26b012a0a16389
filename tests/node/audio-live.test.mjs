// Streams and windows against the whole.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AudioPreprocessor, fromHuggingFace, presets } from 'tensorprep/audio';
import { equal, fails, same } from '../support/check.mjs';
import { draws } from '../support/seeded.mjs';
import { joinPieces, slice, soundOf } from '../support/sounds.mjs';

const { create } = AudioPreprocessor;
const extractor = (name) => fromHuggingFace({ feature_extractor_type: `${name}FeatureExtractor` });

const STREAMED = [
  [{ sampleRate: 16_000 }, 1],
  [{ sampleRate: 16_000, length: 49_000, pad: { multiple: 512 }, layout: 'nct' }, 2],
  [presets.desed, 2],
  [{ ...presets.desed, length: 60_000 }, 2],
  [{ sampleRate: 22_050, mel: { like: 'librosa' }, decibels: { topDb: null } }, 2],
  [{ sampleRate: 16_000, mel: { nFft: 255, hopLength: 600, nMels: 9 }, layout: 'ntc', stack: 3 }, 1],
  [{ sampleRate: 16_000, fbank: { snipEdges: false, useEnergy: true } }, 1],
  [extractor('AST'), 1],
  [extractor('Gemma4UnifiedAudio'), 1],
  [{ sampleRate: 16_000, fbank: {}, pad: { length: 305, multiple: 2 }, stack: 2 }, 1],
  [extractor('VoxtralRealtime'), 2],
  [extractor('Gemma3nAudio'), 1],
  [extractor('Gemma4Audio'), 1],
  [{ sampleRate: 16_000, load: 'ffmpeg-s16', channels: 'keep', preemphasis: 0.9 }, 1],
  [{ sampleRate: 8000, load: 'librosa', stft: { power: null }, channels: 'keep' }, 2],
  [{ sampleRate: 16_000, mel: { nMels: 20 }, log: { min: 1e-9 }, mfcc: { nMfcc: 9 }, deltas: { order: 2 } }, 2],
  [{ sampleRate: 16_000, mel: { like: 'librosa', nMels: 9 }, deltas: { order: 2 }, channels: 'keep' }, 2],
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
    [at16k({ stft: { padMode: 'circular' } }), 'stft.padMode'],
    [at16k({ mel: { like: 'librosa' }, decibels: {} }), 'decibels.topDb'],
    [at16k({ length: 9, fill: { mode: 'repeat' } }), 'fill.mode'],
  ]) {
    const prep = await create(spec);
    await fails(() => prep.stream(16_000), 'unsupported', new RegExp(`^spec.${setting} needs the whole sound`));
  }
});

test('a stream refuses the push that would be cut, and can still be flushed', async () => {
  const sound = soundOf({ kind: 'noise', rate: 16_000, length: 164_239 });
  const prep = await create(extractor('AST'));
  const stream = prep.stream(16_000);
  const pieces = [stream.push(sound)];
  await fails(
    () => stream.push(new Float32Array(1)),
    'too-large',
    /spec.pad.length would cut its 1025 steps to 1024: .* window/,
  );
  equal(joinPieces([...pieces, stream.flush()], 1).data, (await prep.run(sound)).data);

  const short = (await create({ sampleRate: 16_000, length: 100 })).stream(48_000);
  short.push(new Float32Array(300));
  await fails(() => short.push(new Float32Array(1)), 'too-large', /spec.length would cut/);
});

test('the number of channels may change, unless they are kept', async () => {
  const [mono, stereo] = [Float32Array.of(1), [Float32Array.of(1), Float32Array.of(0)]];
  const mixed = (await create({ sampleRate: 2 })).window(2, 1);
  [mono, stereo].forEach(mixed.push);
  equal(mixed.latest().data, [1, 0.5]);

  const prep = await create({ sampleRate: 2, channels: 'keep' });
  const stream = prep.stream(2);
  for (const live of [stream, prep.window(2, 1)]) {
    live.push(stereo);
    await fails(() => live.push(mono), 'invalid-argument', /channels changed from 2 to 1/);
  }
  same(
    [stream.flush().dims, stream.push(mono).dims],
    [
      [2, 0],
      [1, 1],
    ],
  );
});

test("a window's latest is run on the last seconds, to the bit", async () => {
  const random = draws(2);
  const kept = { sampleRate: 22_050, channels: 'keep', mel: { like: 'librosa' }, decibels: {}, mfcc: {} };
  for (const spec of [presets.whisper, extractor('Parakeet'), extractor('AST'), kept]) {
    for (const sampleRate of [8000, 16_000, 44_100]) {
      const prep = await create(spec);
      const { data } = soundOf({ kind: 'voice', rate: sampleRate, length: 4 * sampleRate, channels: 2 });
      const [recent, size] = [prep.window(sampleRate, 0.7), Math.round(0.7 * sampleRate)];
      for (let start = 0, end; start < 4 * sampleRate; start = end) {
        end = Math.min(4 * sampleRate, start + random.integer(1500, start ? sampleRate : 2000));
        recent.push(slice(data, start, end));
        const whole = await prep.run({ data: slice(data, Math.max(0, end - size), end), sampleRate });
        assert.deepEqual(recent.latest(), whole);
      }
    }
  }
});

test('a window may be as long as the spec, and a push that is refused leaves it as it was', async () => {
  for (const load of ['torchaudio', 'librosa', 'ffmpeg']) {
    const prep = await create({ ...presets.whisper, load });
    for (const rate of [8000, 22_050, 44_100, 48_000]) same(prep.window(rate, 30).latest().validLength, 0);
  }
  const prep = await create(presets.whisper);
  await fails(
    () => prep.window(48_000, 31),
    'too-large',
    /^the window is 31 s long, and spec.length would cut it at 30 s/,
  );
  for (const seconds of [0, -1, NaN, '5', undefined])
    await fails(() => prep.window(8000, seconds), 'invalid-argument', /^seconds/);
  await fails(async () => (await create(presets.desed)).window(16_000, 0.01), 'invalid-argument', /too short/);
  await fails(
    async () => (await create(presets.desed)).window(16_000, 1).latest(),
    'invalid-argument',
    /it has 0 samples/,
  );
  await fails(async () => (await create(presets.desed)).window(16_000, 1e5), 'too-large', /limit/);

  await fails(
    async () => (await create(extractor('Parakeet'))).window(16_000, 0.015),
    'invalid-argument',
    /needs 320$/,
  );

  const recent = prep.window(16_000, 2);
  recent.push(soundOf({ kind: 'voice', rate: 16_000, length: 32_000 }));
  const before = recent.latest();
  for (const length of [128, 30_000]) {
    await fails(() => recent.push(new Float32Array(length).fill(NaN, -1)), 'invalid-argument', /must be a finite/);
  }
  assert.deepEqual(recent.latest(), before);
});
