import type { TensorResult } from '../runtime/tensor.js';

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
 * A model's input for one part of a long sound.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, type AudioChunk } from 'tensorprep/audio';
 *
 * const prep = await AudioPreprocessor.create({ sampleRate: 2, length: 2 });
 * const chunks: AudioChunk[] = [];
 * for await (const chunk of prep.runChunks({ data: new Float32Array(3), sampleRate: 2 })) chunks.push(chunk);
 * console.log(chunks[1].start, chunks[1].validLength); // 1, 1
 * ```
 */
export interface AudioChunk extends AudioFeatures {
  /** Where it starts in the sound, in seconds. */
  start: number;
}
