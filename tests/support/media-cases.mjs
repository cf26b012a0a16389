// The video and sound files of `make_media.py`, and what Python read from them.
import { Preprocessor } from 'tensorprep';
import { readAudio } from 'tensorprep/media';
import { close, digest, fixture, fixtureBytes, same, unpack } from './check.mjs';

const cases = await fixture('media');
export const videos = cases.filter((item) => item.frames);
export const sounds = cases.filter((item) => item.sampleRate);
export const recordings = cases.filter((item) => item.recording);
export const processed = cases.filter((item) => item.processed);

export const mediaFile = async (name) => new Blob([await fixtureBytes(`media/${name}`)]);

/** The frames of a clip, each as RGB bytes. */
export async function rgbFrames(clip, options) {
  const { data, dims } = await new Preprocessor({ dtype: 'uint8', layout: 'nhwc' }).runBatch(clip, options);
  const length = data.length / dims[0];
  return Array.from({ length: dims[0] }, (_, index) => data.subarray(index * length, (index + 1) * length));
}

/** As the fixture has them. */
export const digestsOf = (frames) => Promise.all(frames.map(async (rgb) => (await digest(rgb)).slice(0, 12)));

export const joined = (channels) => Float32Array.from(channels.flatMap((channel) => [...channel]));

/** Lossless sound is Python's to the bit. For the rest, two decoders may round differently. */
export async function checkSound({ file, sampleRate, dims, digest: expected, samples }) {
  const sound = await readAudio(await mediaFile(file));
  same([sound.sampleRate, sound.data.length, sound.data[0].length], [sampleRate, ...dims], `the shape of ${file}`);
  if (expected) same(await digest(joined(sound.data)), expected, file);
  else close(joined(sound.data), unpack(samples), 2e-5, file);
}
