// Pixels and video frames in one form: a description for Rust, and a way to get the bytes.
import type { CopyPlan } from '../generated/frames.js';
import { isObject } from '../runtime/arguments.js';
import { callFrames } from '../runtime/core.js';
import { TensorprepError, causedBy, mustBe } from '../runtime/error.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { allocate, bytesOf, typeOf } from '../runtime/tensor.js';
import { draw } from './draw.js';
import type { Matrix, Pixels, YuvOptions } from './types.js';

/** What `read_picture` of the bindings takes: the caller's values, not yet checked. */
export interface Description extends Omit<Pixels, 'data' | 'format'> {
  format?: string;
  /** Given where all the bytes are at hand. Without it, the plan chooses what to copy. */
  byteLength?: number;
  turns?: number;
  flip?: boolean;
  display?: Size;
}

export interface Picture {
  /** What errors call it. */
  name: string;
  description: Description;
  /** The bytes, the frame to copy them from, or a way to make those that are needed. */
  content: Uint8Array | VideoFrame | WriteRect;
}

/** Writes the pixels of `rect`, tightly packed. */
export type WriteRect = (rect: Rect, into: Uint8Array) => Promise<void>;

/** A picture whose pixels can be asked for. */
export interface Held {
  /** What errors call it. */
  readonly name: string;
  /** What is held, in the form that is cheapest to get. */
  image?(): Promise<Picture | VideoFrame | ImageBitmap>;
  /** The picture, with what `yuv` gives in place of its own tags. */
  picture(yuv: YuvOptions): Promise<Picture>;
}

/** The upright size at which a picture is shown. */
export function sizeOf({ name, description }: Picture): Size {
  return callFrames((core) => core.shownSize(name, description));
}

/** Borrows the caller's pixels. */
export function fromPixels(name: string, pixels: Pixels): Picture & { content: Uint8Array } {
  if (!isObject(pixels) || !('data' in pixels)) throw mustBe(name, 'raw pixels with data, width and height', pixels);
  const { data, width, height, format, channels, planes, matrix, fullRange } = pixels;
  if (typeOf(data) !== 'uint8') throw mustBe(`${name}.data`, 'a Uint8Array or a Uint8ClampedArray', data);
  const content = bytesOf(data);
  const description = { width, height, format, channels, planes, matrix, fullRange };
  if (Array.isArray(planes) && planes.length <= 4) {
    description.planes = Array.from(planes, (p) => (isObject(p) ? { offset: p.offset, stride: p.stride } : p)) as [];
  }
  return { name, description: { ...description, byteLength: content.length }, content };
}

/** Ours, by the names of WebCodecs. */
export const MATRICES: Record<string, Matrix> = {
  bt709: 'bt709',
  bt470bg: 'bt601',
  smpte170m: 'bt601',
  'bt2020-ncl': 'bt2020',
};
const READABLE = /^(I4(20|22|44)A?(P1[02])?|NV12|(RGB|BGR)[AX])$/;

export function isRgb(format: VideoPixelFormat | null): boolean {
  return /^(RGB|BGR)/.test(format ?? '');
}

/** All that is known of a frame's colours. */
export type ColorTags = Pick<VideoColorSpace, 'matrix' | 'transfer' | 'fullRange'>;

/**
 * Describes a frame's own planes. Only a frame whose planes cannot be had, or are not YUV after all, is drawn.
 * `colorSpace` is for a frame whose file is at hand, since the frame's own may be a guess.
 */
export function fromFrame(
  name: string,
  frame: VideoFrame,
  { matrix, fullRange }: YuvOptions,
  colorSpace: ColorTags = frame.colorSpace,
): Picture {
  const { format, visibleRect, rotation = 0, flip } = frame as VideoFrame & { rotation?: number; flip?: boolean };
  if (!format || !READABLE.test(format)) {
    refuseYuvOptions(name, frame, { matrix, fullRange });
    return fromPixels(name, draw(name, frame));
  }
  if (format.startsWith('I444') && mayBePlanarRgb(colorSpace, matrix)) return fromPixels(name, draw(name, frame));
  const description = {
    width: visibleRect!.width,
    height: visibleRect!.height,
    format: format.toLowerCase(),
    // With no matrix, PyAV and Chromium's own drawing both take BT.601.
    matrix: matrix ?? MATRICES[colorSpace.matrix ?? ''] ?? 'bt601',
    fullRange: fullRange ?? colorSpace.fullRange ?? false,
    turns: rotation / 90,
    flip,
    display: { width: frame.displayWidth, height: frame.displayHeight },
  };
  return { name, description, content: frame };
}

/** For a frame whose YUV planes cannot be had. */
export function refuseYuvOptions(name: string, { format }: VideoFrame, { matrix, fullRange }: YuvOptions): void {
  if (matrix === undefined && fullRange === undefined) return;
  const option = matrix ? 'matrix' : 'fullRange';
  const message = `options.${option} cannot be applied to ${name}, whose planes the browser does not hand over`;
  const remedy = 'leave it out, pass raw pixels, or read the file with openVideo';
  throw new TensorprepError('unsupported', `${message} (its format is ${format}); ${remedy}`);
}

/**
 * Planes of green, blue and red come as I444. Chromium has no name for their matrix and reports null, which differs
 * from untagged YUV only in that other tags are set. The browser draws both correctly, so a doubtful frame is drawn,
 * unless the caller settles the doubt by naming a matrix.
 */
function mayBePlanarRgb({ matrix, transfer, fullRange }: ColorTags, override?: Matrix): boolean {
  if (matrix !== null) return matrix === 'rgb';
  return transfer === 'iec61966-2-1' || (!override && Boolean(transfer || fullRange));
}

/** The buffer that frames are copied to. It is outside wasm memory, which may move while a copy is pending. */
export class Staging {
  // Held weakly, so that one large photo does not pin its size for good.
  #last?: WeakRef<Uint8Array>;

  /** The bytes of a picture, valid until the next call. */
  async read({ name, content }: Picture, { rect, layout, bytes }: CopyPlan): Promise<Uint8Array> {
    if (content instanceof Uint8Array) return content;
    let buffer = this.#last?.deref();
    if (!buffer || buffer.length < bytes) this.#last = new WeakRef((buffer = allocate('uint8', [bytes]).data));
    if (typeof content === 'function') {
      await content(rect, buffer);
      return buffer;
    }
    const { visibleRect, codedWidth, codedHeight } = content;
    const [x, y] = [visibleRect!.x + rect.x, visibleRect!.y + rect.y];
    // A plan asks for whole chroma samples, which a frame with an odd side does not have.
    const [width, height] = [Math.min(rect.width, codedWidth - x), Math.min(rect.height, codedHeight - y)];
    try {
      await content.copyTo(buffer, { rect: { x, y, width, height }, layout });
    } catch (cause) {
      throw causedBy(cause, 'decode', `${name} could not be copied`);
    }
    return buffer;
  }
}
