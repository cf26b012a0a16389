import type { Tensor } from 'tensorprep';
import type { AudioPreprocessor, AudioStream, Samples } from 'tensorprep/audio';
import { loaded } from '../problem.js';

export interface Spectrogram {
  /** A column for each of the latest steps, with the lowest band at the bottom. */
  picture: ImageData;
  /** Of all the steps so far. */
  dims: number[];
  sampleRate: number;
}

/** Four seconds. */
const STEPS = 251;
const [QUIETEST, LOUDEST] = [-50, 50];

let live: { stream: AudioStream; spectrogram: Spectrogram };

export async function spectrogramOfWhole({ sound, bands }: { sound: Samples; bands: number }): Promise<Spectrogram> {
  const prep = await preprocessor(bands);
  return append(silence(bands, sound.sampleRate), await prep.run(sound));
}

/** Appends live sound. With `isFirst`, it starts a new stream. */
export async function extendSpectrogram(input: {
  sound: Samples;
  bands: number;
  isFirst: boolean;
}): Promise<Spectrogram> {
  const { sound, bands, isFirst } = input;
  if (isFirst) {
    const stream = (await preprocessor(bands)).stream(sound.sampleRate);
    live = { stream, spectrogram: silence(bands, sound.sampleRate) };
  }
  return append(live.spectrogram, live.stream.push(sound.data));
}

async function preprocessor(nMels: number): Promise<AudioPreprocessor> {
  const { AudioPreprocessor, presets } = await loaded(import('tensorprep/audio'));
  return AudioPreprocessor.create({ ...presets.desed, mel: { ...presets.desed.mel, nMels } });
}

function silence(bands: number, sampleRate: number): Spectrogram {
  return { picture: new ImageData(STEPS, bands), dims: [1, bands, 0], sampleRate };
}

/** Scrolls new steps in from the right. They glow from black through red and yellow to white. */
function append(spectrogram: Spectrogram, { data, dims: [, bands, count] }: Tensor): Spectrogram {
  const pixels = spectrogram.picture.data;
  const kept = Math.min(count, STEPS);
  for (let band = 0; band < bands && kept > 0; band++) {
    const end = 4 * STEPS * (bands - band);
    pixels.copyWithin(end - 4 * STEPS, end - 4 * (STEPS - kept), end);
    for (let age = 1; age <= kept; age++) {
      const heat = Math.round((765 * (data[(band + 1) * count - age] - QUIETEST)) / (LOUDEST - QUIETEST));
      pixels.set([heat, heat - 255, heat - 510, 255], end - 4 * age);
    }
  }
  spectrogram.dims[2] += count;
  return spectrogram;
}
