import type { Size } from '../runtime/geometry.js';

/** The matrix that turns YUV into RGB. */
export type Matrix = 'bt601' | 'bt709' | 'bt2020';

/** Corrects how a YUV source becomes RGB. Browsers guess or drop a video's colour tags, where Python reads them. */
export interface YuvOptions {
  /** In place of the source's own. Python's readers take BT.601 for untagged video. */
  matrix?: Matrix;
  /** In place of the source's own: whether its samples use all of 0..255. */
  fullRange?: boolean;
}

/** Raw pixels. `ImageData` and transformers.js's `RawImage` fit as they are. */
export interface Pixels extends Size {
  data: Uint8Array | Uint8ClampedArray | ImageData['data'];
  /** By default `channels` decides, and without that it is `'rgba'`. */
  format?: 'rgba' | 'rgb' | 'bgra' | 'bgr' | 'gray' | 'i420' | 'nv12';
  /** 1, 3 or 4. Two channels are refused. */
  channels?: 1 | 2 | 3 | 4;
  /** Where each plane lies in `data`. By default they are tightly packed, and then the length must match. */
  planes?: readonly { offset: number; stride: number }[];
  /** For YUV. Default `'bt709'`. */
  matrix?: Matrix;
  /** For YUV. Default false. */
  fullRange?: boolean;
}

/** Anything that holds a picture. */
export type Source =
  Pixels | VideoFrame | HTMLVideoElement | HTMLImageElement | HTMLCanvasElement | OffscreenCanvas | ImageBitmap | Blob;
