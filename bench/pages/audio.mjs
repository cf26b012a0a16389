import { AudioPreprocessor, fromHuggingFace } from 'tensorprep/audio';
import { difference } from '../../tests/support/check.mjs';
import { soundOf } from '../../tests/support/sounds.mjs';
import { race } from '../race.mjs';
import { loadTransformers } from './peers.mjs';

/** transformers.js has no defaults of a class, so the configs say everything. */
const CONFIGS = {
  Whisper: { feature_size: 80, hop_length: 160, n_fft: 400, chunk_length: 30, n_samples: 480_000, nb_max_frames: 3000 },
  SeamlessM4T: { feature_size: 80, num_mel_bins: 80, stride: 2, padding_value: 1 },
};

export async function run() {
  const [library, sound, rows] = [
    await loadTransformers(),
    soundOf({ kind: 'voice', rate: 16_000, length: 480_000 }),
    [],
  ];
  // It applies the filters with its own onnxruntime-web.
  library.env.backends.onnx.wasm.wasmPaths =
    '/tests/peers/node_modules/@huggingface/transformers/node_modules/onnxruntime-web/dist/';
  for (const [name, settings] of Object.entries(CONFIGS)) {
    const config = { feature_extractor_type: `${name}FeatureExtractor`, sampling_rate: 16_000, ...settings };
    const [ours, theirs] = [
      await AudioPreprocessor.create(fromHuggingFace(config)),
      new library[config.feature_extractor_type](config),
    ];
    const contenders = {
      tensorprep: () => ours.run(sound),
      'transformers.js': async () => (await theirs(sound.data)).input_features,
    };
    const { data } = await ours.run(sound);
    const note = (result, who) =>
      who === 'tensorprep' ? '' : `up to ${difference(result.data, data).largest.toPrecision(2)} from ours`;
    rows.push(...(await race(`${name}'s features of 30 s`, contenders, { rounds: 21, note })));
  }
  return rows;
}
