// Makes a pipeline of transformers.js 4.3.2 take sound at any rate, and in any number of channels.
import type { AudioSpec } from '../audio/spec.js';
import { TensorprepError, causedBy, classOf } from '../runtime/error.js';
import type { SoundSource } from '../sources/sound.js';
import { LazyAudio } from './lazy-audio.js';
import type { Call, Pipeline } from './padding.js';

/** What a pipeline takes by itself: a URL, or samples at the model's rate. */
const isTheirs = (input: unknown) => /^(String|URL|Float(32|64)Array)$/.test(classOf(input));

/** `call`, with each other sound first mixed down and resampled as the extractor's current spec would do it. */
export function withOurLoading(pipeline: Pipeline, call: Call, readSpec: () => AudioSpec): Call {
  const audio = new LazyAudio();
  return async (sounds, ...rest) => {
    const { sampleRate, load } = readSpec();
    const read = async (sound: unknown) =>
      isTheirs(sound) ? sound : (await audio.run({ sampleRate, load }, sound as SoundSource)).data;
    if (!Array.isArray(sounds)) return call.call(pipeline, await read(sounds), ...rest);
    const readItem = (sound: unknown, index: number) =>
      read(sound).catch((cause) => {
        throw cause instanceof TensorprepError ? causedBy(cause, cause.code, `audio[${index}] cannot be read`) : cause;
      });
    return call.call(pipeline, await Promise.all(sounds.map(readItem)), ...rest);
  };
}
