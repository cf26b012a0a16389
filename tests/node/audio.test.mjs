// Sound against Python.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AudioPreprocessor, fromHuggingFace, presets } from 'tensorprep/audio';
import { TOLERANCES, casesOf, checkAudioCase, checkDesed, checkFileCase, expected } from '../support/audio-cases.mjs';
import { close, difference, equal, same } from '../support/check.mjs';
import { noise, uniform } from '../support/seeded.mjs';
import { soundOf } from '../support/sounds.mjs';

const { create } = AudioPreprocessor;
const extractor = (name) => fromHuggingFace({ feature_extractor_type: `${name}FeatureExtractor` });

const FEWEST_CASES = { resample: 16, unresampled: 12, stft: 16, decibels: 6 };

for (const [group, tolerance] of Object.entries(TOLERANCES)) {
  test(`every element of each case of '${group}' is within ${tolerance} of Python's`, async (t) => {
    const differences = [];
    for (const item of casesOf(group)) differences.push(await checkAudioCase(item));
    assert.ok(differences.length >= (FEWEST_CASES[group] ?? 19));
    t.diagnostic(`${differences.length} cases, largest difference ${Math.max(...differences).toExponential(1)}`);
  });
}

test("a long sound has as many samples as torch's, which counts them in float32", async () => {
  const prep = await create({ sampleRate: 16_000 });
  for (const { rate, length, expected: count } of casesOf('length')) {
    const data = new Float32Array(length);
    same((await prep.run({ data, sampleRate: rate })).dims, [1, count]);
    const stream = prep.stream(rate);
    same(stream.push(data).dims[1] + stream.flush().dims[1], count);
  }
});

test("the presets give Python's numbers", async () => {
  const sound = { data: Int16Array.from(noise(1, 4000), (byte) => (byte - 128) * 256), sampleRate: 48_000 };
  for (const { name, dims, bands } of casesOf('preset')) {
    const values = bands.flatMap((band) => Array.from({ length: dims[2] }, (_, frame) => band[frame] ?? band.at(-1)));
    const { data } = await (await create({ ...presets[name], load: 'torchaudio' })).run(sound);
    close(data, values, name === 'desed' ? TOLERANCES.mel : TOLERANCES.extractor, name);
  }
  assert.deepEqual(extractor('Whisper'), { ...presets.whisper, load: 'ffmpeg' });
  assert.ok(Object.isFrozen(presets.desed.decibels.clamp));
});

test("a WAV file through presets.desed and a min-max Scaler is the input of DESED's network", async (t) => {
  t.diagnostic(`largest difference ${(await checkDesed()).toExponential(1)} dB`);
});

for (const library of ['transformers', 'whisper', 'librosa']) {
  test(`with default settings, a file gives the features that ${library} makes of it`, async (t) => {
    const differences = [];
    for (const item of casesOf('file').filter((each) => each.library === library))
      differences.push(await checkFileCase(item));
    assert.ok(differences.length >= 3);
    t.diagnostic(`differences: ${differences.map((value) => value.toExponential(1))}`);
  });
}

test("Moonshine's input is the samples as they are", async () => {
  const sound = soundOf({ kind: 'voice', rate: 16_000, length: 999 });
  const python = { feature_extractor_type: 'Wav2Vec2FeatureExtractor', do_normalize: false };
  for (const spec of [extractor('Moonshine'), fromHuggingFace(python)]) {
    const { data, dims } = await (await create(spec)).run(sound);
    same(dims, [1, 999]);
    equal(data, sound.data);
  }
});

test("inverse equals torch.istft, or librosa's, in every sample", async (t) => {
  let largest = 0;
  for (const item of casesOf('inverse')) {
    const spectrogram = {
      data: uniform(
        7,
        item.noise.reduce((a, b) => a * b),
      ),
      dims: item.noise,
    };
    const { data, sampleRate } = (await create(item.spec)).inverse(spectrogram, item.options);
    same([sampleRate, data.length, data[0].length], [16_000, ...item.dims]);
    // Where the windows fade out, samples of noise reach the hundreds. Above 1 the difference is relative.
    const scales = expected(item).map((sample) => Math.max(1, Math.abs(sample)));
    const scaled = (samples) => Array.from(samples, (sample, index) => sample / scales[index]);
    const [ours, theirs] = [data.flatMap((channel) => [...channel]), expected(item)].map(scaled);
    close(ours, theirs, TOLERANCES.samples, JSON.stringify([item.spec, item.options]));
    largest = Math.max(largest, difference(ours, theirs).largest);
  }
  t.diagnostic(`largest difference ${largest.toExponential(1)}`);
});

test('a long stereo sound comes back from its spectrogram, in either layout and from any float', async () => {
  const sound = soundOf({ kind: 'noise', rate: 16_000, length: 200_001, channels: 2 });
  for (const stages of [
    { stft: { nFft: 512, hopLength: 128, power: null } },
    { stft: { nFft: 301, hopLength: 7, power: null, normalized: true }, layout: 'ntc' },
    { stft: { like: 'librosa', nFft: 65_536, power: null, padding: [65_536, 65_536] } },
  ]) {
    const prep = await create({ sampleRate: 16_000, channels: 'keep', ...stages });
    const { data, dims } = await prep.run(sound);
    const back = prep.inverse({ data, dims }, { length: 200_001 }).data;
    back.forEach((channel, index) => close(channel, sound.data[index], 2e-6));
    const first = { data: Float64Array.from(data.subarray(0, data.length / 2)), dims: dims.slice(1) };
    equal(prep.inverse(first, { length: 200_001 }).data[0], back[0]);
  }
});

test('deltas over many blocks are the slopes of the bands', async () => {
  const prep = await create({ sampleRate: 16_000, fbank: { frameShift: 1 }, deltas: { order: 1 } });
  const { data, dims } = await prep.run(soundOf({ kind: 'voice', rate: 16_000, length: 80_000 }));
  const band = (step, index) => data[Math.max(0, Math.min(dims[1] - 1, step)) * 46 + index];
  const slope = (step, index) =>
    [1, 2].reduce((sum, n) => sum + n * (band(step + n, index) - band(step - n, index)), 0);
  const slopes = data.map((value, at) => (at % 46 < 23 ? value : slope(Math.floor(at / 46), (at % 46) - 23) / 10));
  close(data, slopes, 1e-5);
});
