// The cases of `make_audio.py`. For Node and browsers.
import { Scaler, init } from 'tensorprep';
import { AudioPreprocessor, fromHuggingFace, presets } from 'tensorprep/audio';
import { readAudio } from 'tensorprep/media';
import { close, difference, fixture, fixtureBytes, same, unpack } from './check.mjs';
import { soundOf } from './sounds.mjs';

const cases = await fixture('audio');
export const casesOf = (group) => cases.filter((item) => item.group === group);

/** In samples, in decibels, in natural logarithms, and in each extractor's own units. */
export const TOLERANCES = { samples: 2e-5, mel: 5e-3, fbank: 2e-3, extractor: 1e-3 };

function expected({ values, runs, dims }) {
  if (!runs) return unpack(values);
  const [data, lengths] = [new Float32Array(dims.reduce((a, b) => a * b)), unpack(runs, Uint32Array)];
  unpack(values).reduce(
    (start, value, run) => (data.fill(value, start, start + lengths[run]), start + lengths[run]),
    0,
  );
  return data;
}

/** Gives the largest difference. */
export async function checkAudioCase(item, spec = item.spec ?? fromHuggingFace(item.config)) {
  const what = JSON.stringify([item.spec ?? item.config, item.sound]);
  const result = await (await AudioPreprocessor.create(spec)).run(soundOf(item.sound));
  same([result.type, result.dims], ['float32', item.dims], `the type and dims of ${what}`);
  if ('validLength' in item) same(result.validLength, item.validLength, `validLength of ${what}`);
  close(result.data, expected(item), TOLERANCES[item.group], what);
  return difference(result.data, expected(item)).largest;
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
