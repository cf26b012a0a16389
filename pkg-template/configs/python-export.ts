// Pipelines of pictures that Python's `tensorprep.export` wrote.
import type { Spec } from '../frames/spec.js';
import { framesWasm } from '../runtime/core.js';
import { openExport } from '../runtime/export-file.js';
import { copySettings } from '../runtime/settings.js';

/**
 * The spec in a file that Python's `tensorprep.export` wrote. It needs no `init`. The spec may have any `dtype`, so
 * write `as Spec<'float32'>` where you know that.
 *
 * @example
 * ```ts
 * // In an app: await (await fetch('preprocess.json')).json()
 * const file = { version: 1, class: 'Preprocessor', spec: { resize: { width: 8, height: 4 }, normalize: {} } };
 * const frame = { data: new Uint8Array(64 * 48 * 4), width: 64, height: 48 };
 * console.log(new Preprocessor(fromExport(file)).runSync(frame).dims); // [1, 3, 4, 8]
 * ```
 */
export function fromExport(file: object): Spec {
  return copySettings(openExport(file, 'Preprocessor').spec);
}

/**
 * Runs the file's spec on its probes, and rejects as `'unsupported'` unless this device gives Python's numbers.
 * `largestDifference` is in the tensor's own units. If a spec with another `like`, `filter`, `color` or the like would
 * pass, the error names it.
 *
 * @example
 * ```ts
 * // What `export(Compose([Resize((1, 1)), Grayscale()]))` gives, cut down to one probe.
 * const probe = { seed: 1, width: 640, height: 480, dims: [1, 1, 1, 1], values: 'AAD+Qg==', means: 'AAD+Qg==' };
 * const spec = { color: 'gray', resize: { width: 1, height: 1 }, gray: { afterResize: true } };
 * const file = { version: 1, class: 'Preprocessor', spec, tolerance: { largest: 0, mean: 0 }, probes: [probe] };
 * console.log(await verify(file)); // { largestDifference: 0 }
 * ```
 */
export async function verify(file: object): Promise<{ largestDifference: number }> {
  const opened = openExport(file, 'Preprocessor');
  return { largestDifference: framesWasm.call((core) => core.verifyExport(opened)) };
}
