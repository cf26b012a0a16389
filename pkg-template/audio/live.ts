// Streams and sliding windows. Rust has their logic, and their state is here.
import type { AudioPlan } from '../generated/audio.js';
import { Destination, allocate, type Borrowed, type TensorResult } from '../runtime/tensor.js';
import { borrowChunk, type Samples, type SoundSource } from '../sources/sound.js';
import type { AudioFeatures } from './features.js';
import { withPlan } from './plans.js';

/**
 * Sound that comes a piece at a time. Its results, joined along time, equal `run` on the whole. The number of channels
 * may change between pushes, unless the spec keeps them.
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
  /**
   * Gives the steps that these samples complete, which may be none. It refuses samples that `length` or `pad.length`
   * would cut. After an error the stream is as it was.
   */
  push(data: Samples['data'] | SoundSource): TensorResult;
  /** Ends the sound and gives its last steps. The next `push` starts another, even if this one is refused as too short. */
  flush(): TensorResult;
}

/**
 * The latest seconds of a sound that comes a piece at a time. The number of channels may change between pushes, unless
 * the spec keeps them.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, presets, type AudioWindow } from 'tensorprep/audio';
 *
 * const recent: AudioWindow = (await AudioPreprocessor.create(presets.whisper)).window(48_000, 5);
 * for (let second = 0; second < 60; second++) recent.push(new Float32Array(48_000));
 * console.log(recent.latest().validLength); // 500
 * ```
 */
export interface AudioWindow {
  /** Stores samples, which displace the oldest. After an error the window is as it was. */
  push(data: Samples['data'] | SoundSource): void;
  /**
   * `run` on the samples in the window, which at first are fewer than it can hold. Like `run`, it refuses too little
   * sound, unless zeros fill that up to a `length`.
   */
  latest(): AudioFeatures;
}

/** The whole state of live sound. */
class History {
  /** A ring buffer of the latest samples. */
  ring: Uint8Array;
  /** The channels of the first chunk. */
  channelCount = 1;
  /** The samples of one channel so far. */
  received = 0;

  constructor(
    private readonly spec: string,
    private readonly sampleRate: number,
    private readonly ringBytes: (plan: AudioPlan, channelCount: number) => number,
  ) {
    this.ring = this.#allocate(1);
  }

  call<T>(action: (plan: AudioPlan) => T): T {
    return withPlan(this.spec, 'sampleRate', this.sampleRate, action);
  }

  /** A chunk's channels. The first chunk decides the size of the ring buffer. */
  accept(chunk: unknown): Borrowed[] {
    const channels = borrowChunk(chunk, this.sampleRate);
    if (this.received === 0 && channels.length !== this.channelCount) {
      this.ring = this.#allocate(channels.length);
      this.channelCount = channels.length;
    }
    return channels;
  }

  #allocate(channelCount: number): Uint8Array {
    return allocate('uint8', [this.call((plan) => this.ringBytes(plan, channelCount))]).data;
  }
}

/** @internal */
export function startStream(spec: string, sampleRate: number): AudioStream {
  const history = new History(spec, sampleRate, (plan, channelCount) => plan.streamBytes(channelCount));
  const advance = (channels: Borrowed[]) => {
    const [{ channelCount, received, ring }, into] = [history, new Destination('float32')];
    history.received = history.call((plan) => plan.advance(channelCount, received, ring, channels, into.allocate));
    return into.result;
  };
  return {
    push: (chunk) => advance(history.accept(chunk)),
    flush() {
      try {
        return advance([]);
      } finally {
        history.received = 0;
      }
    },
  };
}

/** @internal */
export function startWindow(spec: string, sampleRate: number, seconds: number): AudioWindow {
  const history = new History(spec, sampleRate, (plan, channelCount) => plan.windowBytes(seconds, channelCount));
  return {
    push(chunk) {
      const channels = history.accept(chunk);
      const { channelCount, received, ring } = history;
      history.received = history.call((plan) => plan.store(seconds, channelCount, received, ring, channels));
    },
    latest() {
      const [{ channelCount, received, ring }, into] = [history, new Destination('float32')];
      const validLength = history.call((plan) => plan.latest(seconds, channelCount, received, ring, into.allocate));
      return { ...into.result, validLength };
    },
  };
}
