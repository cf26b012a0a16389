import { checkOptions } from '../runtime/arguments.js';
import { decodeWasm } from '../runtime/decoders.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { allocate, bytesOf, type TensorResult } from '../runtime/tensor.js';
import { readIfSupported } from '../sources/file.js';
import type { FileSource } from '../sources/types.js';
import { Preprocessor } from './preprocessor.js';

/**
 * The upright pixels of a picture file, as `[C, H, W]`. They are those of Pillow's `ImageOps.exif_transpose(image)`.
 *
 * The `mode` `'rgb'`, the default, gives the uint8 of `convert("RGB")`. `'stored'` gives the file's own channels, for
 * depth maps and label masks: uint16 for 16 bits, and for a palette its indices, with `palette` as RGB triples. Grey of
 * under 8 bits is scaled to 255, and a PNM of 16 bits from its own maximum to 65,535.
 *
 * @example
 * ```ts
 * const file = new Blob(['P2 2 1 65535 2397 800']);
 * console.log((await decodeImage(file)).dims); // [3, 1, 2]
 * const { type, data } = await decodeImage(file, { mode: 'stored' });
 * console.log(type, data); // 'uint16', 2397, 800
 * ```
 */
export function decodeImage(file: FileSource, options?: { mode?: 'rgb' }): Promise<TensorResult<'uint8'>>;
export function decodeImage(
  file: FileSource,
  options?: { mode?: 'rgb' | 'stored' },
): Promise<TensorResult<'uint8' | 'uint16'> & { palette?: Uint8Array }>;
export async function decodeImage(
  file: FileSource,
  options?: { mode?: 'rgb' | 'stored' },
): Promise<TensorResult<'uint8' | 'uint16'> & { palette?: Uint8Array }> {
  const { mode = 'rgb' } = checkOptions(options, ['mode']);
  if (mode !== 'rgb' && mode !== 'stored') throw mustBe('options.mode', "one of 'rgb', 'stored'", mode);
  const bytes = await readIfSupported('file', file);
  if (!bytes && mode === 'stored') {
    throw new TensorprepError('unsupported', "the mode 'stored' needs a JPEG, PNG, WebP, GIF, BMP or PNM file");
  }
  if (!bytes) {
    const { type, data, dims } = await new Preprocessor({ dtype: 'uint8' }).run(file);
    return { type, data, dims: dims.slice(1) };
  }

  return decodeWasm.withFile('file', bytes, mode === 'stored', async ({ call, inSteps }) => {
    const { type, dims, ...palette } = call((decoder) => decoder.planesInfo());
    const tensor = allocate(type, dims);
    await inSteps((decoder) => decoder.readPlanes(bytesOf(tensor.data)));
    return { ...tensor, ...palette };
  });
}
