// What the audio entry is given: odd sounds, specs and configs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as main from 'tensorprep';
import { AudioPreprocessor, TensorprepError, fromHuggingFace, presets } from 'tensorprep/audio';
import { casesOf } from '../support/audio-cases.mjs';
import { close, equal, fails, same } from '../support/check.mjs';
import { OWN_ERROR, mutationsOf, walks } from '../support/mutations.mjs';
import { uniform } from '../support/seeded.mjs';

const { create } = AudioPreprocessor;
const config = (name, settings) => ({ feature_extractor_type: `${name}FeatureExtractor`, ...settings });
const run = async (stages, data, options) =>
  (await create({ sampleRate: 16_000, ...stages })).run({ data, sampleRate: 16_000 }, options);

test('a sound that Python cannot use, or makes NaN of, is refused with the cause', async () => {
  const spoilt = (value) => uniform(1, 2000).fill(value, 1234, 1235);
  for (const [stages, data, pattern] of [
    [presets.desed, new Float32Array(0), /too short: it has 0 samples at spec.sampleRate, and the frames need 1025$/],
    [presets.desed, uniform(1, 1024), /it has 1024 samples/],
    [{ mel: { center: false } }, uniform(1, 399), /need 400$/],
    [{ fbank: { snipEdges: false } }, uniform(1, 399), /need 400$/],
    [{ fbank: { minDuration: 0.5 } }, uniform(1, 7999), /need 8000$/],
    [fromHuggingFace(config('SeamlessM4T')), uniform(1, 559), /it gives 1 step, and spec.standardize needs 2/],
    [fromHuggingFace(config('Speech2Text')), new Int16Array(2000), /^band 0 never changes, .* the sound is silent/],
    [fromHuggingFace(config('Parakeet')), uniform(1, 159), /it gives no step, and spec.standardize needs 2/],
    [fromHuggingFace(config('Gemma3nAudio')), uniform(1, 512), /it has 512 samples .* need 513$/],
    [fromHuggingFace(config('Clap', { truncation: 'rand_trunc' })), new Int16Array(0), /nothing to repeat/],
    [{ stft: {} }, uniform(1, 200), /need 201$/],
    [{ mel: { like: 'librosa' }, deltas: { order: 1 } }, uniform(1, 4095), /gives 8 steps, and spec.deltas needs 9$/],
    [presets.whisper, spoilt(NaN), /^audio.data\[1234\] must be a finite number, but is NaN$/],
    [{}, [uniform(1, 2000), spoilt(-Infinity)], /^audio.data\[1\]\[1234\] must be a finite number, but is -Infinity$/],
    [{}, [uniform(1, 5), uniform(1, 4)], /^audio.data\[1\] has 4 samples, but audio.data\[0\] has 5$/],
    [{ fbank: { channel: 1 } }, uniform(1, 400), /^spec.fbank.channel is 1, but the last is 0$/],
    ...[[], [0.5], new Uint8Array(4), new Float64Array(4)].map((data) => [
      {},
      data,
      /^audio.data must be a Float32Array/,
    ]),
  ]) {
    await fails(() => run(stages, data), 'invalid-argument', pattern);
  }
  await fails(() => run({ load: 'ffmpeg' }, Array(9).fill(uniform(1, 9))), 'unsupported', /has 9 channels/);
  const prep = await create(presets.whisper);
  await fails(() => prep.run(new Blob([])), 'invalid-argument', /readAudio/);
  await fails(() => prep.run({ data: uniform(1, 9), sampleRate: 0.5 }), 'invalid-argument', /^audio.sampleRate must/);
  await fails(() => prep.run(uniform(1, 9), 16_000), 'invalid-argument', /^audio must be \{ data, sampleRate \}/);
  const interleaved = { data: uniform(1, 8), sampleRate: 16_000, numberOfChannels: 2 };
  await fails(() => prep.run(interleaved), 'invalid-argument', /not interleaved/);
  await fails(() => new AudioPreprocessor(presets.whisper), 'invalid-argument', /AudioPreprocessor.create/);
});

test('no samples give no samples, and the largest floats are not taken for infinite ones', async () => {
  same((await run(fromHuggingFace(config('Wav2Vec2')), new Float32Array(0))).dims, [1, 0]);
  const loud = new Float32Array(20).fill(3e38);
  equal((await run({}, loud)).data, loud);
});

test('padding takes no part in standardize, and is not valid', async () => {
  const { data, validLength } = await run({ length: 4, standardize: {} }, Float32Array.of(1, 3));
  same([[...data], validLength], [[-1, 1, 0, 0], 2]);
  // Steps that are cut still count: the mean is 4.
  equal(
    (await run({ standardize: { scale: false }, pad: { length: 2 } }, Float32Array.of(1, 3, 8), { truncate: true }))
      .data,
    [-3, -1],
  );
  same((await run({ length: 16_000, fbank: {} }, uniform(1, 719))).validLength, 2);
});

test('out is filled, and must fit and lie apart', async () => {
  const [data, out] = [uniform(1, 800), new Float32Array(3 * 23)];
  assert.equal((await run({ fbank: {} }, data, { out })).data, out);
  equal(out, (await run({ fbank: {} }, data)).data);
  await fails(() => run({}, data, { out }), 'invalid-argument', /^out must be a Float32Array of 800/);
  await fails(() => run({}, data, { out: data }), 'invalid-argument', /^out must not overlap audio.data/);
});

test('a spec is read once, and a list of any length may be a typed array', async () => {
  const spec = { sampleRate: 16_000, mel: {}, decibels: {}, normalize: { mean: new Float32Array(128).fill(-98) } };
  const pending = create(spec);
  spec.mel.nMels = 3;
  spec.normalize.mean.fill(0);
  const { data } = await (await pending).run({ data: new Float32Array(300), sampleRate: 16_000 });
  close(data, Array(2 * 128).fill(-2), 1e-5);
});

test('a bad spec is refused by its field', async () => {
  for (const [stages, pattern, code = 'invalid-argument'] of [
    [{ sampleRate: undefined }, /^spec.sampleRate must be a whole number/],
    [{ mel: {}, fbank: {} }, /^spec.mel and fbank cannot both/],
    [{ mel: { n_fft: 512 } }, /^spec.mel has an unknown key 'n_fft'; it takes like, nFft/],
    [{ mel: { winLength: 401 } }, /^spec.mel.winLength must be from 2 to nFft, 400, but is 401$/],
    [{ mel: { fMin: 9000 } }, /^spec.mel.fMin must be below fMax, 8000, but is 9000$/],
    [{ mel: { power: 0 } }, /^spec.mel.power must be a positive number/],
    [{ mel: {}, length: 200 }, /^spec.length is 200, but the frames need at least 201 samples$/],
    [{ mel: {}, stack: 2 }, /^spec.stack needs the layout 'ntc'$/],
    [{ mel: {}, normalize: { std: [1, 2] } }, /^spec.normalize.std must hold 1 number or 128, but holds 2$/],
    [{ mel: {}, decibels: { amin: 0 } }, /^spec.decibels.amin must be a positive number/],
    [{ mel: {}, decibels: { clamp: [80, -50] } }, /^spec.decibels.clamp must not be reversed/],
    [{ decibels: {} }, /^spec.decibels needs mel/],
    [
      { fbank: {}, decibels: {} },
      /^spec.decibels needs mel, stft, or an fbank whose useLogFbank and useEnergy are false$/,
    ],
    [{ mel: {}, log: {} }, /^spec.log needs a min or an offset above 0/],
    [{ mel: {}, log: { min: 1 }, decibels: {} }, /^spec.decibels and log cannot both/],
    [{ load: 'soxr' }, /^spec.load must be .*'ffmpeg-s16'/],
    [{ load: 'ffmpeg', resample: {} }, /^spec.resample is torchaudio's filter, so load cannot be 'ffmpeg'$/],
    [{ resample: { rolloff: 0 } }, /^spec.resample.rolloff must be from 0.25 to 1/],
    [
      { resample: { lowpassFilterWidth: 257 } },
      /^spec.resample.lowpassFilterWidth is 257, past the limit/,
      'too-large',
    ],
    [{ fbank: { channel: 0 }, channels: 'keep' }, /^spec.fbank.channel picks one/],
    [{ fill: { mode: 'repeat' } }, /^spec.fill.mode needs a length$/],
    [{ preemphasis: 97 }, /^spec.preemphasis must be from 0 to 1/],
    [{ stft: {}, mel: {} }, /^spec.stft cannot be given with mel or fbank/],
    [{ stft: { normalized: 'ortho' } }, /^spec.stft.normalized must be true, false, 'window' or 'frame_length'/],
    [{ stft: { padding: [0, 401] } }, /^spec.stft.padding must be at most nFft, 400, but is 401$/],
    [{ stft: { power: null }, decibels: {} }, /^spec.decibels cannot follow a complex spectrogram/],
    [{ mel: {}, mfcc: {} }, /^spec.mfcc needs decibels or log/],
    [
      { mel: { nMels: 20 }, decibels: {}, mfcc: {} },
      /^spec.mfcc.nMfcc must be at most the number of bands, 20, but is 40$/,
    ],
    [{ fbank: { useEnergy: true }, mfcc: {} }, /^spec.mfcc cannot reproduce Kaldi's useEnergy/, 'unsupported'],
    [{ deltas: { order: 1 } }, /^spec.deltas needs stft, mel or fbank$/],
    [{ mel: {}, deltas: { order: 3 } }, /^spec.deltas.order must be/],
    [{ mel: {}, deltas: { order: 1, width: 257 } }, /^spec.deltas.width is 257, past the limit of 255$/, 'too-large'],
    [{ mel: { like: 'librosa' }, deltas: { order: 1, width: 4 } }, /^spec.deltas.width must be odd/],
    [{ fbank: { dither: 1 } }, /^spec.fbank.dither adds random noise/, 'unsupported'],
    [{ fbank: { sampleFrequency: 8000 } }, /^spec.fbank.sampleFrequency must be the same as spec.sampleRate/],
    [{ fbank: { frameLength: 0.025 } }, /^spec.fbank.frameLength is 0.025 ms or 0 samples, but needs 2$/],
    [{ fbank: { highFreq: 9000 } }, /^spec.fbank.lowFreq and highFreq must rise within 0 to 8000 Hz/],
    [{ fbank: { vtlnWarp: 1.1, vtlnLow: 10 } }, /^spec.fbank.vtlnLow and vtlnHigh must rise/],
  ]) {
    await fails(() => create({ sampleRate: 16_000, ...stages }), code, pattern);
  }
});

test('a spectrogram that does not fit its spec is refused with the cause', async () => {
  const complex = (stft) => create({ sampleRate: 16_000, stft: { nFft: 8, power: null, ...stft } });
  const tensor = (...dims) => ({ data: new Float32Array(dims.reduce((a, b) => a * b)), dims });
  const prep = await complex();
  for (const [args, pattern, code = 'invalid-argument'] of [
    [[tensor(1, 4, 3, 2)], /^spectrogram must be \[channels, 5, steps, 2\] to fit spec.stft, but is \[1, 4, 3, 2\]$/],
    [[tensor(1, 5, 3)], /but is \[1, 5, 3\]$/],
    [[tensor(1, 5, 0, 2)], /^spectrogram is empty/],
    [[tensor(65, 5, 1, 2)], /past the limit of 64$/, 'too-large'],
    [[{ data: new Int16Array(10), dims: [1, 5, 1, 2] }], /^spectrogram must hold floats/],
    [[{ data: new Float32Array(30).fill(NaN, 17), dims: [1, 5, 3, 2] }], /^spectrogram.data\[17\] must be a finite/],
    [[tensor(1, 5, 3, 2), { length: -1 }], /^options.length must be/],
    [[tensor(2, 5, 3, 2), { length: 2 ** 28 }], /past the limit/, 'too-large'],
  ]) {
    await fails(() => prep.inverse(...args), code, pattern);
  }
  // torch.istft refuses these too.
  for (const stft of [{ center: false }, { hopLength: 9 }]) {
    await fails(
      async () => (await complex(stft)).inverse(tensor(1, 5, 3, 2)),
      'invalid-argument',
      /^no window covers sample/,
    );
  }
  await fails(
    async () => (await complex({ power: 1 })).inverse(tensor(1, 5, 3)),
    'invalid-argument',
    /power must be null/,
  );
});

test('every other extractor is refused by name, and so is a setting that cannot be reproduced', async () => {
  const [{ names }] = casesOf('refused');
  assert.ok(names.includes('CohereAsrFeatureExtractor'));
  for (const name of [...names, 'ViTFeatureExtractor', 'constructorFeatureExtractor']) {
    const pattern = new RegExp(`^config.feature_extractor_type is '${name}', but that class cannot be reproduced`);
    await fails(() => fromHuggingFace({ feature_extractor_type: name }), 'unsupported', pattern);
  }
  for (const [name, settings] of [
    ['Whisper', { dither: 1e-4 }],
    ['Whisper', { padding_value: 1 }],
    ['Whisper', { padding_side: 'left' }],
    ['Whisper', { n_fft: 401 }],
    ['Speech2Text', { dither: 4 }],
    ['Encodec', { feature_size: 2 }],
    ['Encodec', { chunk_length_s: 1, overlap: 0.01 }],
    ['WavTokenizer', { normalize_audio: true }],
    ['PocketTTS', { end_on_pause: true }],
    ['Lasr', { n_fft: 1024 }],
    ['Lasr', { sampling_rate: 8000 }],
    ['AST', { std: 0 }],
    ['Clap', { truncation: 'fusion' }],
    ['Gemma3nAudio', { preemphasis_htk_flavor: false }],
    ['Gemma3nAudio', { fft_overdrive: false }],
    ['Gemma4Audio', { dither: 1 }],
  ]) {
    await fails(
      () => fromHuggingFace(config(name, settings)),
      'unsupported',
      new RegExp(`^config.${Object.keys(settings)[0]} is `),
    );
  }
});

test('the class is found where published configs have it', async () => {
  const early = { do_normalize: true, feature_size: 1, padding_side: 'right', padding_value: 0, sampling_rate: 16_000 };
  same(fromHuggingFace(early), fromHuggingFace(config('Wav2Vec2')));
  same(fromHuggingFace({ do_ceptral_normalize: true, feature_size: 80 }), fromHuggingFace(config('Speech2Text')));
  same(
    fromHuggingFace({ feature_extractor: config('AST') }),
    fromHuggingFace({}, { processor: 'ASTFeatureExtractor' }),
  );
  for (const other of [
    {},
    { ...early, hop_length: 160 },
    { model_type: 'whisper' },
    { do_normalize: true, size: 224 },
  ]) {
    await fails(() => fromHuggingFace(other), 'unsupported', /^config.feature_extractor_type is missing/);
  }
  same(fromHuggingFace(early, { load: 'librosa' }), { ...fromHuggingFace(early), load: 'librosa' });
  await fails(() => fromHuggingFace(early, { load: 'sox' }), 'invalid-argument', /^options.load must be/);
  const ofPictures = () => main.fromHuggingFace(early, { processor: 'ViTImageProcessor' });
  await fails(() => main.fromHuggingFace(config('Whisper', early)), 'unsupported', /tensorprep\/audio/);
  await fails(ofPictures, 'unsupported', /tensorprep\/audio/);
});

test('whatever a call is given, it ends in a result or in a refusal of ours', async () => {
  const prep = await create({ sampleRate: 8000, fbank: {} });
  const complex = await create({ sampleRate: 8000, stft: { nFft: 4, power: null } });
  const mel = {
    like: 'librosa',
    nFft: 64,
    winLength: 32,
    hopLength: 16,
    window: 'hann',
    power: 1,
    nMels: 2,
    fMax: 900,
  };
  const spec = () => ({
    sampleRate: 8000,
    length: 100,
    gain: 2,
    mel: { ...mel },
    decibels: { ref: 1, amin: 0.1, topDb: 80, clamp: [0, 1] },
    standardize: { eps: 1 },
    pad: { length: 4, multiple: 2, value: 1 },
    normalize: { mean: [1, 2], std: 2 },
    stack: 2,
    layout: 'ntc',
  });
  const fbank = { nMels: 5, frameLength: 20, frameShift: 5, lowFreq: 10, vtlnWarp: 1.1, minDuration: 0, channel: 0 };
  const channels = () => [uniform(1, 400), uniform(2, 400)];
  const calls = [
    [create, () => [spec()]],
    [create, () => [{ sampleRate: 8000, fbank: { ...fbank } }]],
    [
      (...args) => prep.run(...args),
      () => [
        { data: channels(), sampleRate: 16_000 },
        { out: new Float32Array(23), truncate: true },
      ],
    ],
    [
      create,
      () => [
        {
          sampleRate: 8000,
          load: 'torchaudio',
          resample: { rolloff: 0.9 },
          channels: 'keep',
          length: 99,
          fill: { mode: 'none', multiple: 2 },
          preemphasis: 0.5,
          stft: { nFft: 16, padding: [1, 2], normalized: true },
          log: { min: 1 },
          mfcc: { nMfcc: 2, lifter: 2 },
          deltas: { order: 1, width: 3, only: true },
          mask: { samples: 2, value: 0 },
        },
      ],
    ],
    [(...args) => prep.runChunks(...args).next(), () => [{ data: channels(), sampleRate: 8000 }, { overlap: 0 }]],
    [(...args) => complex.inverse(...args), () => [{ data: uniform(1, 18), dims: [1, 3, 3, 2] }, { length: 4 }]],
    [(rate, seconds, data) => prep.window(rate, seconds).push(data), () => [8000, 1, channels()]],
    [(rate, data) => prep.stream(rate).push(data), () => [8000, channels()]],
    [
      fromHuggingFace,
      () => [config('Clvp', { feature_size: 2, mel_norms: [1, 2] }), { processor: 'ClvpFeatureExtractor' }],
    ],
  ];
  for (const [call, makeArguments] of calls) {
    await call(...makeArguments());
    for (const { name, apply } of mutationsOf(makeArguments())) {
      const [args, walked] = [makeArguments(), walks.count];
      apply(args);
      await (async () => call(...args))().catch((error) => {
        const isRefusal = error instanceof TensorprepError && error.code !== 'internal';
        assert.ok(isRefusal || error === OWN_ERROR, `${name}: ${error.stack}`);
      });
      assert.equal(walks.count, walked, `${name} walked a list that is too long`);
    }
  }
});
