// Files against what PyAV and transformers read from them, in Chromium.
import { init } from 'tensorprep';
import { openVideo, readAudio } from 'tensorprep/media';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { close, equal, ok, same } from '../../support/check.mjs';
import { checkSound, digestsOf, mediaFile, processed, rgbFrames, sounds, videos } from '../../support/media-cases.mjs';
import { checkTensor } from '../../support/processor-cases.mjs';

await init();

/** Where frames are unevenly spaced, FFmpeg reports the rate of the container, and we the average of the frames. */
const UNEVEN = ['uneven.mp4', 'uneven.webm'];

export const tests = {
  ...Object.fromEntries(
    videos.map(({ file, width, height, fps, times, frames }) => [
      `${file} gives PyAV's frames and times`,
      async () => {
        const video = await openVideo(await mediaFile(file));
        same([video.width, video.height, video.frameCount], [width, height, frames.length]);
        equal(video.timestamps, times, 'timestamps');
        if (UNEVEN.includes(file)) close([video.fps * video.duration], [frames.length], 1e-9, 'fps times duration');
        else same(video.fps, fps, 'fps');
        same(await digestsOf(await rgbFrames(video.clip())), frames, 'all frames');
        for (const [index, expected] of frames.slice(0, 24).entries()) {
          same(await digestsOf(await rgbFrames(video.clip([index]))), [expected], `frame ${index} alone`);
        }
      },
    ]),
  ),

  async 'a processor gives the tensors of transformers for the same file'() {
    ok(processed.length >= 5, 'the fixture has no processors');
    for (const { processed: file, config, num_frames: count, tensors } of processed) {
      const video = await openVideo(await mediaFile(file));
      const { inputs } = await new HuggingFaceProcessor(config).runVideo(video.clip(count && { count }));
      same(Object.keys(inputs), Object.keys(tensors));
      for (const key in tensors)
        await checkTensor(inputs[key], tensors[key], `${key} of ${config.video_processor_type}`);
    }
  },

  async "sound is PyAV's, and Opus of speech is libopus's"() {
    for (const sound of sounds) await checkSound(sound);
  },

  async 'a part of the sound is that part of the whole'() {
    for (const name of ['sound.flac', 'sound.mp3', 'sound.ogg', 'sound.m4a', 'fast-start.mp4', 'late-sound.m2t']) {
      const file = await mediaFile(name);
      const [whole, part] = [await readAudio(file), await readAudio(file, { start: 0.16, end: 0.18 })];
      const expected = whole.data[0].subarray(...[0.16, 0.18].map((time) => Math.round(time * whole.sampleRate)));
      close(part.data[0], expected, 2e-5, name);
    }
  },
};
