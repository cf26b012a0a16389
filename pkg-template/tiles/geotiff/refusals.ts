// The files that geotiff.js 2.1 and 3.0 read differently from rasterio, most of them with no error.
import { TensorprepError } from '../../runtime/error.js';
import { CMYK, FLOAT, JPEG, LAB, LERC, SIGNED, UNSIGNED, WEBP, YCBCR, type Storage } from './tags.js';

/** What is wrong with a file, and the options of `gdal_translate` that write a copy without that. */
type Refusal = [cause: string, remedy: string];

export const DEFLATE = '-co COMPRESS=DEFLATE';

/** LZW, both codes of Deflate, LZMA and ZSTD. For other compressions, GDAL ignores the predictor's tag. */
const WITH_PREDICTOR = [5, 8, 32946, 34925, 50000];

/** Refuses a file whose tags show that it would be misread. */
export function checkStorage(storage: Storage): void {
  const refusal =
    colourRefusal(storage) ?? sampleRefusal(storage) ?? compressionRefusal(storage) ?? byteOrderRefusal(storage);
  if (refusal) throw misread(refusal);
}

/** For the error of a failed read, names a compression whose decoder in geotiff.js is missing or incomplete. */
export function compressionHint({ compression }: Storage): string {
  const name = {
    2: 'CCITT',
    3: 'CCITT',
    4: 'CCITT',
    [LERC]: 'LERC',
    34925: 'LZMA',
    50000: 'ZSTD',
    [WEBP]: 'WebP',
    50002: 'JPEG XL',
  }[compression];
  return name ? ` (its compression is ${name}; if geotiff.js cannot decode that, ${advice(DEFLATE)})` : '';
}

/** The error for what geotiff.js gets wrong. */
export function misread([cause, remedy]: Refusal): TensorprepError {
  return new TensorprepError('unsupported', `geotiff.js misreads ${cause}; ${advice(remedy)}`);
}

function advice(options: string): string {
  return `convert the file with \`gdal_translate ${options}\``;
}

/** GDAL turns each of these into RGB or RGBA by rules of its own. */
function colourRefusal({ photometric, compression, bits, interleaved }: Storage): Refusal | undefined {
  const rgb = '-co PHOTOMETRIC=RGB';
  if (photometric === YCBCR && !(compression === JPEG && interleaved))
    return ['photometric YCbCr other than in JPEG', rgb];
  if (photometric === CMYK && bits === 8) return ['photometric CMYK', rgb];
  return photometric === LAB && bits === 8 ? ['photometric CIELab', rgb] : undefined;
}

function sampleRefusal({ format, bits, interleaved, bigEndian, predictor }: Storage): Refusal | undefined {
  if (![UNSIGNED, SIGNED, FLOAT].includes(format)) return ['complex samples', '-ot Float32'];
  if (format !== FLOAT && bits > 32) return [`integers of ${bits} bits`, '-ot Float64'];
  if (predictor === 2 && bits === 64) return ['predictor 2 on samples of 64 bits', `${DEFLATE} -co PREDICTOR=1`];
  if ([8, 16, 32, 64].includes(bits)) return undefined;

  const widen = `-co NBITS=${bits < 8 ? 8 : bits < 16 ? 16 : 32}`;
  if (format !== UNSIGNED || bits > 16) return [`samples of ${bits} bits`, widen];
  if (interleaved) return [`interleaved bands of ${bits} bits`, widen];
  return bigEndian && bits > 8 ? [`big-endian samples of ${bits} bits`, widen] : undefined;
}

function compressionRefusal({ compression, format, bits, bands, predictor }: Storage): Refusal | undefined {
  if (predictor !== 1 && !WITH_PREDICTOR.includes(compression))
    return ['a predictor that the compression has no use for', DEFLATE];
  if (compression === JPEG && bits !== 8) return [`JPEG of ${bits} bits`, `${DEFLATE} -co NBITS=16`];
  // Its decoder is a level off in places, which here can turn 127 into -128.
  if (compression === JPEG && format !== UNSIGNED) return ['JPEG of signed samples', DEFLATE];
  // It goes through a canvas, which premultiplies.
  return compression === WEBP && bands === 4 ? ['WebP with alpha', DEFLATE] : undefined;
}

function byteOrderRefusal(storage: Storage): Refusal | undefined {
  const { bigEndian, reversedBits, bits, predictor, hasDeferredOffsets } = storage;
  const little = '-co ENDIANNESS=LITTLE';
  if (reversedBits) return ['a FillOrder of 2', DEFLATE];
  if (!bigEndian) return undefined;
  if (bits > 8 && predictor !== 1) return [`big-endian files with predictor ${predictor}`, little];
  return hasDeferredOffsets ? ['where the blocks of a large big-endian file lie', little] : undefined;
}
