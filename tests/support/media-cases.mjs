// The video and sound files of `make_media.py`, and what Python read from them.
import { Preprocessor } from 'tensorprep';
import { openVideo, readAudio } from 'tensorprep/media';
import { close, digest, equal, fixture, fixtureBytes, same, unpack } from './check.mjs';

const cases = await fixture('media');
export const videos = cases.filter((item) => item.frames);
export const sounds = cases.filter((item) => item.sampleRate);
export const recordings = cases.filter((item) => item.recording);
export const processed = cases.filter((item) => item.processed);
/** What Node reads with @mediabunny/server, and Chromium does not, or not as PyAV does. */
export const serverCases = cases.flatMap((item) => item.server ?? []);

export const mediaFile = async (name) => new Blob([await fixtureBytes(`media/${name}`)]);

/** The frames of a clip, each as RGB bytes. */
export async function rgbFrames(clip, options) {
  const { data, dims } = await new Preprocessor({ dtype: 'uint8', layout: 'nhwc' }).runBatch(clip, options);
  const length = data.length / dims[0];
  return Array.from({ length: dims[0] }, (_, index) => data.subarray(index * length, (index + 1) * length));
}

/** As the fixture has them. */
export const digestsOf = (frames) => Promise.all(frames.map(async (rgb) => (await digest(rgb)).slice(0, 12)));

/** Where frames are unevenly spaced, FFmpeg reports the rate of the container, and we the average of the frames. */
const UNEVEN = ['uneven.mp4', 'uneven.webm'];

export async function checkVideo({ file, width, height, fps, times, frames }) {
  const video = await openVideo(await mediaFile(file));
  same([video.width, video.height, video.frameCount], [width, height, frames.length]);
  equal(video.timestamps, times, 'timestamps');
  if (UNEVEN.includes(file)) close([video.fps * video.duration], [frames.length], 1e-9, 'fps times duration');
  else same(video.fps, fps, 'fps');
  same(await digestsOf(await rgbFrames(video.clip())), frames, 'all frames');
  for (const [index, expected] of frames.slice(0, 24).entries()) {
    same(await digestsOf(await rgbFrames(video.clip([index]))), [expected], `frame ${index} alone`);
  }
}

export const joined = (channels) => Float32Array.from(channels.flatMap((channel) => [...channel]));

/** Lossless sound is Python's to the bit. For the rest, two decoders may round differently. */
export async function checkSound({ file, sampleRate, dims, digest: expected, samples }, read = mediaFile) {
  const sound = await readAudio(await read(file));
  same([sound.sampleRate, sound.data.length, sound.data[0].length], [sampleRate, ...dims], `the shape of ${file}`);
  if (expected) same(await digest(joined(sound.data)), expected, file);
  else close(joined(sound.data), unpack(samples), 2e-5, file);
}
