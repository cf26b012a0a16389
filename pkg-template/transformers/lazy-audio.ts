// The only way from here to the audio wasm. It is a chunk of its own, which a page with only pictures never fetches.
import type { AudioFeatures } from '../audio/features.js';
import type { AudioPreprocessor } from '../audio/preprocessor.js';
import type { AudioSpec } from '../audio/spec.js';
import { causedBy } from '../runtime/error.js';
import type { SoundSource } from '../sources/sound.js';

/** Runs specs, and keeps the `AudioPreprocessor` of the latest. */
export class LazyAudio {
  #latest?: { json: string; prep: AudioPreprocessor };

  /** Sound that is longer than the spec's length is cut. */
  async run(spec: AudioSpec, audio: SoundSource): Promise<AudioFeatures> {
    const json = JSON.stringify(spec);
    if (this.#latest?.json !== json) this.#latest = { json, prep: await create(spec) };
    return this.#latest.prep.run(audio, { truncate: true });
  }
}

async function create(spec: AudioSpec): Promise<AudioPreprocessor> {
  const { AudioPreprocessor } = await import('../audio/preprocessor.js').catch((cause: unknown) => {
    throw causedBy(cause, 'not-initialized', 'the code for sound could not be loaded by a dynamic import');
  });
  return AudioPreprocessor.create(spec);
}
