// The cases of `make_audio.py`, `make_audio_loading.py` and `make_audio_spectra.py`. For Node and browsers.
import { Scaler, init } from 'tensorprep';
import { AudioPreprocessor, fromHuggingFace, presets } from 'tensorprep/audio';
import { readAudio } from 'tensorprep/media';
import { close, difference, fixture, fixtureBytes, same, unpack } from './check.mjs';
import { soundOf } from './sounds.mjs';

/** What `make_audio.py` ran: torchaudio's resampler, the mean of the channels, and no `top_db` unless it was given. */
function asGenerated({ spec, config, ...item }) {
  if (!spec) return { ...item, config, options: { load: 'torchaudio' } };
  const decibels = spec.decibels && { topDb: null, ...spec.decibels };
  return { ...item, spec: { ...spec, load: 'torchaudio', decibels } };
}

const [stages, ...others] = await Promise.all(['audio', 'audio-loading', 'audio-spectra'].map(fixture));
const cases = [...stages.map(asGenerated), ...others.flat()];
export const casesOf = (group) => cases.filter((item) => item.group === group);

/** In samples, in decibels, in natural logarithms, in each extractor's own units, or in those of a spectrum. */
export const TOLERANCES = {
  samples: 2e-5,
  resample: 2e-5,
  ffmpeg: 2e-5,
  'ffmpeg-s16': 1e-4,
  unresampled: 0,
  librosa: 1e-4,
  stft: 1e-4,
  mel: 5e-3,
  decibels: 5e-3,
  cepstra: 2e-3,
  fbank: 2e-3,
  extractor: 1e-3,
};

export function expected({ values, runs, dims }) {
  if (!runs) return unpack(values);
  const [data, lengths] = [new Float32Array(dims.reduce((a, b) => a * b)), unpack(runs, Uint32Array)];
  unpack(values).reduce(
    (start, value, run) => (data.fill(value, start, start + lengths[run]), start + lengths[run]),
    0,
  );
  return data;
}

/** Gives the largest difference. */
export async function checkAudioCase(item, spec = item.spec ?? fromHuggingFace(item.config, item.options)) {
  const what = JSON.stringify([item.spec ?? item.config, item.sound]);
  const result = await (await AudioPreprocessor.create(spec)).run(soundOf(item.sound), { truncate: true });
  same([result.type, result.dims], ['float32', item.dims], `the type and dims of ${what}`);
  if ('validLength' in item) same(result.validLength, item.validLength, `validLength of ${what}`);
  close(result.data, expected(item), TOLERANCES[item.group], what);
  return difference(result.data, expected(item)).largest;
}

/** With default settings, from a file to the features that one library makes of it. Gives the largest difference. */
export async function checkFileCase(item) {
  const [spec, tolerance] = {
    transformers: [fromHuggingFace({ feature_extractor_type: 'WhisperFeatureExtractor' }), TOLERANCES.extractor],
    whisper: [presets.whisper, TOLERANCES.extractor],
    librosa: [{ sampleRate: 22_050, mel: { like: 'librosa' }, decibels: {} }, TOLERANCES.mel],
  }[item.library];
  const sound = item.file ? await readAudio(await fixtureBytes(item.file)) : soundOf(item.sound);
  const { data, dims } = await (await AudioPreprocessor.create(spec)).run(sound);
  same(dims, item.dims, 'dims');
  close(data, expected(item), tolerance, JSON.stringify([item.library, item.file ?? item.sound]));
  return difference(data, expected(item)).largest;
}

/** From a WAV file to the input of DESED's network. Gives the largest difference in decibels. */
export async function checkDesed() {
  await init();
  const [item] = casesOf('desed');
  const sound = await readAudio(new Blob([await fixtureBytes(item.file)]));
  const mels = await (await AudioPreprocessor.create(presets.desed)).run(sound);
  const { data, dims } = new Scaler({ statistic: 'instance', normtype: 'minmax', range: [-1, 1] }).transform(mels);
  same(dims, item.dims, 'dims');
  const decibelsPerUnit = item.span / 2;
  close(data, expected(item), TOLERANCES.mel / decibelsPerUnit);
  return difference(data, expected(item)).largest * decibelsPerUnit;
}
