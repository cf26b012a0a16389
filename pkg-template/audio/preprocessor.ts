import { checkOptions } from '../runtime/arguments.js';
import { TensorprepError } from '../runtime/error.js';
import { Destination, allocate, overlap, type Borrowed, type TensorResult } from '../runtime/tensor.js';
import { borrowChunk, borrowSound, type Samples, type SoundSource } from '../sources/sound.js';
import { checkSpec, withPlan } from './plans.js';
import type { AudioSpec } from './spec.js';

/**
 * A model's input for one sound.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, presets, type AudioFeatures } from 'tensorprep/audio';
 *
 * const prep = await AudioPreprocessor.create(presets.whisper);
 * const { dims, validLength }: AudioFeatures = await prep.run({ data: new Float32Array(16_000), sampleRate: 16_000 });
 * const mask = new BigInt64Array(dims[2]).fill(1n, 0, validLength);
 * console.log(mask[99], mask[100]); // 1n, 0n
 * ```
 */
export interface AudioFeatures extends TensorResult {
  /** How many steps in time hold sound rather than padding: the number of ones in an attention mask. */
  validLength: number;
}

/**
 * Sound that comes a piece at a time. Its results, joined along time, equal `run` on the whole.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, presets, type AudioStream } from 'tensorprep/audio';
 *
 * const stream: AudioStream = (await AudioPreprocessor.create(presets.desed)).stream(48_000);
 * console.log(stream.push(new Float32Array(128)).dims); // [1, 128, 0]
 * console.log(stream.push(new Float32Array(47_872)).dims); // [1, 128, 59]
 * console.log(stream.flush().dims); // [1, 128, 4]
 * ```
 */
export interface AudioStream {
  /** Gives the steps that these samples complete, which may be none. After an error the stream is as it was. */
  push(data: Samples['data'] | SoundSource): TensorResult;
  /** Ends the sound and gives its last steps. The next `push` starts another, even if this one is refused as too short. */
  flush(): TensorResult;
}

/** A private token, so that only `create` can call the constructor. */
const CHECKED = Symbol();

/**
 * Turns sound into a model's input. It holds nothing that needs freeing.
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

  private constructor(token: symbol, spec: string) {
    if (token !== CHECKED) {
      throw new TensorprepError(
        'invalid-argument',
        'make an AudioPreprocessor with `await AudioPreprocessor.create(spec)`',
      );
    }
    this.#spec = spec;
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
   * Channels are averaged. The sound has been read by the time this returns, so it may be reused or closed at once.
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
  async run(audio: SoundSource, options?: { out?: Float32Array }): Promise<AudioFeatures> {
    const { channels, sampleRate } = borrowSound(audio);
    const { out } = checkOptions(options, ['out']);
    const shared = ArrayBuffer.isView(out) && channels.find(({ bytes }) => overlap(bytes, out));
    if (shared) throw new TensorprepError('invalid-argument', `out must not overlap ${shared.name}`);
    const into = new Destination('float32', out);
    const validLength = withPlan(this.#spec, 'audio.sampleRate', sampleRate, (plan) =>
      plan.run(channels, into.allocate),
    );
    return { ...into.result, validLength };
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
    const bytes = withPlan(this.#spec, 'sampleRate', sampleRate, (plan) => plan.ringBytes());
    // A stream's whole state: a ring buffer of its latest samples, and the number of samples so far.
    const ring = allocate('uint8', [bytes]).data;
    let received = 0;
    const advance = (channels: Borrowed[]) => {
      const into = new Destination('float32');
      received = withPlan(this.#spec, 'sampleRate', sampleRate, (plan) =>
        plan.advance(received, ring, channels, into.allocate),
      );
      return into.result;
    };
    return {
      push: (sound) => advance(borrowChunk(sound, sampleRate)),
      flush() {
        try {
          return advance([]);
        } finally {
          received = 0;
        }
      },
    };
  }
}
