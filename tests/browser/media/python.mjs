// Files against what PyAV and transformers read from them.
import { init } from 'tensorprep';
import { openVideo, readAudio } from 'tensorprep/media';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { close, ok, same } from '../../support/check.mjs';
import { checkSound, checkVideo, mediaFile, processed, sounds, videos } from '../../support/media-cases.mjs';
import { checkTensor } from '../../support/processor-cases.mjs';

await init();

/** These run in Node too. */
export const portableTests = {
  ...Object.fromEntries(
    videos.map((video) => [`${video.file} gives PyAV's frames and times`, () => checkVideo(video)]),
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

  async 'a part of the sound is that part of the whole'() {
    for (const name of ['sound.flac', 'sound.mp3', 'sound.ogg', 'sound.m4a', 'fast-start.mp4', 'late-sound.m2t']) {
      const file = await mediaFile(name);
      const [whole, part] = [await readAudio(file), await readAudio(file, { start: 0.16, end: 0.18 })];
      const expected = whole.data[0].subarray(...[0.16, 0.18].map((time) => Math.round(time * whole.sampleRate)));
      close(part.data[0], expected, 2e-5, name);
    }
  },
};

export const tests = {
  ...portableTests,

  async "sound is PyAV's, and Opus of speech is libopus's"() {
    for (const sound of sounds) await checkSound(sound);
  },
};
