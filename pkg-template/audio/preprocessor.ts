import { checkSignal } from '../runtime/abort.js';
import { checkOptions } from '../runtime/arguments.js';
import { TensorprepError } from '../runtime/error.js';
import { Destination, allocate, borrow, bytesOf, overlap, type TensorLike } from '../runtime/tensor.js';
import { TimeSlicer } from '../runtime/time-slicer.js';
import { borrowSound, type Samples, type SoundSource } from '../sources/sound.js';
import type { AudioChunk, AudioFeatures } from './features.js';
import { startStream, startWindow, type AudioStream, type AudioWindow } from './live.js';
import { checkSpec, withPlan } from './plans.js';
import type { AudioSpec } from './spec.js';

/** A private token, so that only `create` can call the constructor. */
const CHECKED = Symbol();

/**
 * Turns sound into a model's input. It holds nothing that needs freeing. Filter tables are cached for eight pairs of a
 * spec and a rate, so using more than that at once is slower.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, presets } from 'tensorprep/audio';
 *
 * const prep = await AudioPreprocessor.create(presets.whisper);
 * const stereo = [new Float32Array(44_100), new Float32Array(44_100)];
 * console.log((await prep.run({ data: stereo, sampleRate: 44_100 })).dims); // [1, 80, 3000]
 * ```
 */
export class AudioPreprocessor {
  /** The spec as JSON. */
  readonly #spec: string;
  readonly #sampleRate: number;

  private constructor(token: symbol, spec: string) {
    if (token !== CHECKED) {
      throw new TensorprepError(
        'invalid-argument',
        'make an AudioPreprocessor with `await AudioPreprocessor.create(spec)`',
      );
    }
    this.#spec = spec;
    this.#sampleRate = (JSON.parse(spec) as AudioSpec).sampleRate;
  }

  /**
   * Checks the spec. The first call loads this entry's own WebAssembly, so there is no `init()`.
   *
   * @example
   * ```ts
   * import { AudioPreprocessor } from 'tensorprep/audio';
   *
   * const prep = await AudioPreprocessor.create({ sampleRate: 16_000 });
   * console.log((await prep.run({ data: new Float32Array(480), sampleRate: 48_000 })).dims); // [1, 160]
   * ```
   */
  static async create(spec: AudioSpec): Promise<AudioPreprocessor> {
    return new AudioPreprocessor(CHECKED, await checkSpec(spec));
  }

  /**
   * Sound that `length` or `pad.length` would cut is `'too-large'`, unless `truncate` is true. The sound has been read
   * by the time this returns, so it may be reused or closed at once.
   *
   * @example
   * ```ts
   * import { AudioPreprocessor } from 'tensorprep/audio';
   *
   * const prep = await AudioPreprocessor.create({ sampleRate: 8000, length: 3 });
   * const sound = { data: [Float32Array.of(1, 0), Float32Array.of(0, 0.5)], sampleRate: 8000 };
   * const { data, validLength } = await prep.run(sound);
   * console.log(data, validLength); // 0.5, 0.25, 0, 2
   * ```
   */
  async run(audio: SoundSource, options?: { out?: Float32Array; truncate?: boolean }): Promise<AudioFeatures> {
    const { channels, sampleRate } = borrowSound(audio);
    const { out, truncate } = checkOptions(options, ['out', 'truncate']);
    const shared = ArrayBuffer.isView(out) && channels.find(({ bytes }) => overlap(bytes, out));
    if (shared) throw new TensorprepError('invalid-argument', `out must not overlap ${shared.name}`);
    const into = new Destination('float32', out);
    const validLength = withPlan(this.#spec, 'audio.sampleRate', sampleRate, (plan) =>
      plan.run(channels, truncate, into.allocate),
    );
    return { ...into.result, validLength };
  }

  /**
   * Gives all of a long sound, a full `length` or `pad.length` at a time. Each chunk shares `overlap` seconds with the
   * one before, by default none. The samples are read as the chunks are asked for, so leave them unchanged until then.
   *
   * As in Python, the sound is resampled as a whole and then cut. A last chunk that would be too short for the spec
   * starts earlier.
   *
   * @example
   * ```ts
   * import { AudioPreprocessor, presets } from 'tensorprep/audio';
   *
   * const prep = await AudioPreprocessor.create(presets.whisper);
   * const starts = [];
   * for await (const { start } of prep.runChunks({ data: new Int16Array(70 * 16_000), sampleRate: 16_000 })) {
   *   starts.push(start);
   * }
   * console.log(starts); // [0, 30, 60]
   * ```
   */
  async *runChunks(
    audio: SoundSource,
    options?: { overlap?: number; signal?: AbortSignal },
  ): AsyncIterable<AudioChunk> {
    const { channels, sampleRate } = borrowSound(audio);
    const { overlap, signal } = checkOptions(options, ['overlap', 'signal']);
    checkSignal(signal);
    const slicer = new TimeSlicer();
    for (let index = 0; ; index++) {
      await slicer.yieldIfDue();
      signal?.throwIfAborted();
      const into = new Destination('float32');
      const [start, validLength] = withPlan(this.#spec, 'audio.sampleRate', sampleRate, (plan) =>
        plan.chunk(channels, overlap, index, into.allocate),
      );
      if (start === undefined) return;
      yield { ...into.result, start, validLength };
    }
  }

  /**
   * Turns a complex spectrogram of this spec back into sound, as `torch.istft` does. The sound is at the spec's rate,
   * and is cut or padded with zeros to `length` samples if that is given.
   *
   * Without `length`, it ends at the middle of the last frame. `gain` and `preemphasis` are not undone. Like torch, it
   * refuses windows that leave a sample uncovered, such as Hann's with `center: false`.
   *
   * @example
   * ```ts
   * import { AudioPreprocessor } from 'tensorprep/audio';
   *
   * const prep = await AudioPreprocessor.create({ sampleRate: 16_000, stft: { nFft: 512, power: null } });
   * const spectrogram = await prep.run({ data: new Float32Array(1000).fill(0.5), sampleRate: 16_000 });
   * const { data } = prep.inverse(spectrogram, { length: 1000 });
   * console.log(data.length, data[0][99].toFixed(3)); // 1, '0.500'
   * ```
   */
  inverse(spectrogram: TensorLike, options?: { length?: number }): Samples & { data: Float32Array<ArrayBuffer>[] } {
    const { length } = checkOptions(options, ['length']);
    const [tensor, data] = [borrow('spectrogram', spectrogram), new Array<Float32Array<ArrayBuffer>>()];
    const addChannel = (dims: number[]) => {
      const channel = allocate('float32', dims).data;
      data.push(channel);
      return bytesOf(channel);
    };
    withPlan(this.#spec, 'spec.sampleRate', this.#sampleRate, (plan) => plan.inverse(tensor, length, addChannel));
    return { data, sampleRate: this.#sampleRate };
  }

  /**
   * Starts a stream of sound at this rate. Throws `'unsupported'` for a spec that needs the whole sound.
   *
   * @example
   * ```ts
   * import { AudioPreprocessor } from 'tensorprep/audio';
   *
   * const prep = await AudioPreprocessor.create({ sampleRate: 16_000, fbank: { nMels: 80 } });
   * console.log(prep.stream(16_000).push(new Int16Array(560)).dims); // [1, 2, 80]
   * ```
   */
  stream(sampleRate: number): AudioStream {
    return startStream(this.#spec, sampleRate);
  }

  /**
   * Starts a sliding window over the latest `seconds` of sound at this rate. It serves any spec.
   *
   * @example
   * ```ts
   * import { AudioPreprocessor } from 'tensorprep/audio';
   *
   * const recent = (await AudioPreprocessor.create({ sampleRate: 2 })).window(2, 1);
   * recent.push(Float32Array.of(0.25, 0.5, 1));
   * console.log(recent.latest().data); // 0.5, 1
   * ```
   */
  window(sampleRate: number, seconds: number): AudioWindow {
    return startWindow(this.#spec, sampleRate, seconds);
  }
}
