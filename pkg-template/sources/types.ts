import type { Size } from '../runtime/geometry.js';

/**
 * The matrix that turns YUV into RGB.
 *
 * @example
 * ```ts
 * const matrix: Matrix = 'bt601';
 * // Y is 100, U is neutral and V is 50 above neutral, so red is 100 + 1.402 × 50.
 * const data = Uint8Array.of(100, 100, 100, 100, 128, 178);
 * const frame: Pixels = { data, width: 2, height: 2, format: 'i420', matrix, fullRange: true };
 * console.log(new Preprocessor({}).runSync(frame).data[0]); // 170
 * ```
 */
export type Matrix = 'bt601' | 'bt709' | 'bt2020';

/**
 * Corrects how a YUV source becomes RGB. Browsers guess or drop a video's colour tags, where PyAV reads them.
 *
 * @example
 * ```ts
 * const frame: Pixels = { data: Uint8Array.of(16, 16, 16, 16, 128, 128), width: 2, height: 2, format: 'i420' };
 * const [prep, yuv] = [new Preprocessor({}), { fullRange: true } satisfies YuvOptions];
 * // In limited range, which is the default, 16 is black.
 * console.log((await prep.run(frame)).data[0], (await prep.run(frame, yuv)).data[0]); // 0, 16
 * ```
 */
export interface YuvOptions {
  /** Overrides the source's own matrix. PyAV takes BT.601 for untagged video. */
  matrix?: Matrix;
  /** Overrides the source's own range: true if its samples use all of 0..255. */
  fullRange?: boolean;
}

/**
 * Raw pixels. `ImageData` and transformers.js's `RawImage` fit as they are.
 *
 * @example
 * ```ts
 * const pixels: Pixels = { data: Uint8Array.of(30, 20, 10), width: 1, height: 1, format: 'bgr' };
 * console.log(new Preprocessor({}).runSync(pixels).data); // 10, 20, 30
 * ```
 */
export interface Pixels extends Size {
  /** The bytes, row by row from the top left. */
  data: Uint8Array | Uint8ClampedArray | ImageData['data'];
  /** The order of the bytes. By default it follows from `channels`, and without that it is `'rgba'`. */
  format?: 'rgba' | 'rgb' | 'bgra' | 'bgr' | 'gray' | 'i420' | 'nv12';
  /** 1, 3 or 4. Two channels are refused. */
  channels?: 1 | 2 | 3 | 4;
  /**
   * Where each plane starts in `data`, and the bytes from one row to the next. By default the planes are tightly
   * packed, and `data` must have exactly their length.
   */
  planes?: readonly { offset: number; stride: number }[];
  /** The matrix of YUV pixels. Default `'bt709'`. */
  matrix?: Matrix;
  /** Whether YUV samples use all of 0..255. Default false. */
  fullRange?: boolean;
}

/**
 * A picture file, or its bytes. Node's `Buffer` is a `Uint8Array`. Bytes are not copied, so leave them unchanged until
 * the call's promise settles.
 *
 * The format comes from the first bytes, not from a name or a type. The orientation comes from EXIF, or else from XMP.
 * An APNG gives its default image.
 *
 * @example
 * ```ts
 * const file: FileSource = new TextEncoder().encode('P3 1 1 255 10 20 30');
 * console.log((await new Preprocessor({}).run(file)).data); // 10, 20, 30
 * ```
 */
export type FileSource = Blob | Uint8Array | ArrayBuffer;

/**
 * Anything that holds a picture.
 *
 * A frame may be I420, I422 or I444, with or without alpha and with 8, 10 or 12 bits; NV12; or RGBA, RGBX, BGRA or
 * BGRX. Any other is drawn by the browser. YUV is converted with the nearest chroma sample.
 *
 * After a video's `loadeddata`, a call waits up to 5 seconds for its first frame. A seek or a new `src` during that
 * wait makes it `'not-ready'`.
 *
 * @example
 * ```ts browser
 * const sources: Source[] = [video, await createImageBitmap(video), new ImageData(320, 240)];
 * const { dims } = await new Preprocessor(presets.imagenet).runBatch(sources);
 * console.log(dims); // [3, 3, 224, 224]
 * ```
 */
export type Source =
  | Pixels
  | VideoFrame
  | HTMLVideoElement
  | HTMLImageElement
  | HTMLCanvasElement
  | OffscreenCanvas
  | ImageBitmap
  | FileSource;
