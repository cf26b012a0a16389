// Pixels and video frames in one form: a description for Rust, and a way to get the bytes.
import type { CopyPlan } from '../generated/frames.js';
import { isObject } from '../runtime/arguments.js';
import { framesWasm } from '../runtime/core.js';
import { TensorprepError, causedBy, mustBe } from '../runtime/error.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { allocate, bytesOf, typeOf } from '../runtime/tensor.js';
import { draw } from './draw.js';
import { PictureFile } from './file.js';
import type { Matrix, Pixels, YuvOptions } from './types.js';

/** What `read_picture` of the bindings takes: the caller's values, not yet checked. */
export interface Description extends Omit<Pixels, 'data' | 'format'> {
  format?: string;
  /** Set if all the bytes are already in memory. Without it, the plan chooses which rectangle to copy. */
  byteLength?: number;
  /** The rotation, in clockwise quarter turns. */
  turns?: number;
  flip?: boolean;
  /** A video frame's display size. */
  display?: Size;
}

export interface Picture {
  /** Its name in error messages. */
  name: string;
  description: Description;
  /** The bytes, the frame to copy them from, the file to decode, or a function that computes a rectangle of them. */
  content: Uint8Array | VideoFrame | PictureFile | WriteRect;
}

/** Writes the pixels of `rect`, tightly packed. */
export type WriteRect = (rect: Rect, into: Uint8Array) => Promise<void>;

/** Something that gives a picture on demand, such as a captured source or a decoded video frame. */
export interface PictureSource {
  /** Its name in error messages. */
  readonly name: string;
  /** The underlying object, in the form that is cheapest to get. */
  image?(): Promise<Picture | VideoFrame | ImageBitmap>;
  /** The picture, with any fields of `yuv` overriding its own colour tags. */
  picture(yuv: YuvOptions): Promise<Picture>;
}

/** The upright size at which a picture is shown. */
export function sizeOf({ name, description }: Picture): Size {
  return framesWasm.call((core) => core.shownSize(name, description));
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

/** The same picture, but if it is a file's, decoded whole. That suits one that is read several times. */
export async function decoded(picture: Picture): Promise<Picture> {
  const { name, description, content } = picture;
  if (!(content instanceof PictureFile)) return picture;
  const { width, height } = description;
  const { data } = allocate('uint8', [height, width, 4]);
  await content.decode((read) => read({ x: 0, y: 0, width, height }, data));
  return { name, description: { ...description, byteLength: data.length }, content: data };
}

/** Our name for each `VideoMatrixCoefficients` of WebCodecs. */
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
 * Describes a frame's own planes. A canvas is used only if those cannot be copied, or may be planar RGB. Pass
 * `colorSpace` if the file's tags are known, since the frame's own may be the browser's guess.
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

/** Refuses `matrix` and `fullRange` for a frame whose YUV planes cannot be copied. */
export function refuseYuvOptions(name: string, { format }: VideoFrame, { matrix, fullRange }: YuvOptions): void {
  if (matrix === undefined && fullRange === undefined) return;
  const option = matrix ? 'matrix' : 'fullRange';
  const message = `options.${option} cannot be applied to ${name}, whose planes the browser does not hand over`;
  const remedy = 'leave it out, pass raw pixels, or read the file with openVideo';
  throw new TensorprepError('unsupported', `${message} (its format is ${format}); ${remedy}`);
}

/**
 * Planar GBR video arrives as I444. Chromium 156 reports its matrix as null, so it differs from untagged YUV only in
 * that other tags are set. The browser draws both correctly, so an ambiguous frame goes through a canvas, unless the
 * caller names a matrix.
 */
function mayBePlanarRgb({ matrix, transfer, fullRange }: ColorTags, override?: Matrix): boolean {
  if (matrix !== null) return matrix === 'rgb';
  return transfer === 'iec61966-2-1' || (!override && Boolean(transfer || fullRange));
}

/** The staging buffer that frames are copied to. It is outside wasm memory, which may grow while a copy is pending. */
export class Staging {
  // A weak reference, so that one large photo does not keep a large buffer alive.
  #last?: WeakRef<Uint8Array>;

  /** The bytes of a picture, valid until the next call. */
  async read({ name, content }: Picture, copy: CopyPlan): Promise<Uint8Array> {
    if (content instanceof Uint8Array) return content;
    const buffer = this.buffer(copy.bytes);
    if (content instanceof PictureFile) await content.decode((read) => read(copy.rect, buffer));
    else if (typeof content === 'function') await content(copy.rect, buffer);
    else await copyFrame(name, content, copy, buffer);
    return buffer;
  }

  /** At least `bytes`, valid until the next call. */
  buffer(bytes: number): Uint8Array {
    const last = this.#last?.deref();
    if (last && last.length >= bytes) return last;
    const buffer = allocate('uint8', [bytes]).data;
    // workerd has no weak references before the compatibility date 2025-05-05.
    if (typeof WeakRef !== 'undefined') this.#last = new WeakRef(buffer);
    return buffer;
  }
}

async function copyFrame(name: string, frame: VideoFrame, { rect, layout }: CopyPlan, into: Uint8Array): Promise<void> {
  const { visibleRect, codedWidth, codedHeight } = frame;
  const [x, y] = [visibleRect!.x + rect.x, visibleRect!.y + rect.y];
  // A plan asks for whole chroma samples, which a frame with an odd side does not have.
  const [width, height] = [Math.min(rect.width, codedWidth - x), Math.min(rect.height, codedHeight - y)];
  try {
    await frame.copyTo(into, { rect: { x, y, width, height }, layout });
  } catch (cause) {
    throw causedBy(cause, 'decode', `${name} could not be copied`);
  }
}
