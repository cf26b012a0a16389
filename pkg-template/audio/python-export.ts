// Pipelines of sound that Python's `tensorprep.export` wrote.
import { openExport } from '../runtime/export-file.js';
import { copySettings } from '../runtime/settings.js';
import { loadWasm, wasm } from './plans.js';
import type { AudioSpec } from './spec.js';

/**
 * The spec in a file that Python's `tensorprep.export` wrote of torchaudio's transforms.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, fromExport } from 'tensorprep/audio';
 *
 * // In an app: await (await fetch('mels.json')).json()
 * const file = { version: 1, class: 'AudioPreprocessor', spec: { sampleRate: 16000, mel: { nMels: 40 } } };
 * const prep = await AudioPreprocessor.create(fromExport(file));
 * console.log((await prep.run({ data: new Float32Array(16000), sampleRate: 16000 })).dims); // [1, 40, 81]
 * ```
 */
export function fromExport(file: object): AudioSpec {
  return copySettings(openExport(file, 'AudioPreprocessor').spec) as unknown as AudioSpec;
}

/**
 * Runs the file's spec on its probes, and rejects as `'unsupported'` unless this device gives Python's numbers.
 *
 * @example
 * ```ts
 * import { verify } from 'tensorprep/audio';
 *
 * // A file that says that noise is silent.
 * const probe = { seed: 1, samples: 8, sampleRate: 16000, dims: [1, 8], values: 'AAAAAA==', means: 'AAAAAA==' };
 * const [spec, tolerance] = [{ sampleRate: 16000 }, { largest: 0, mean: 0 }];
 * const file = { version: 1, class: 'AudioPreprocessor', spec, tolerance, probes: [probe] };
 * console.log(await verify(file).catch((error) => error.code)); // 'unsupported'
 * ```
 */
export async function verify(file: object): Promise<{ largestDifference: number }> {
  const opened = openExport(file, 'AudioPreprocessor');
  await loadWasm();
  return { largestDifference: wasm.call((core) => core.verifyExport(opened)) };
}
