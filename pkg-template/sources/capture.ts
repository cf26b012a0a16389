// Snapshots a source when a call is made, so that the caller may change or close it at once.
import { checkFlag, checkOptions, isObject } from '../runtime/arguments.js';
import { framesWasm } from '../runtime/core.js';
import { TensorprepError, causedBy, classOf, mustBe } from '../runtime/error.js';
import * as limits from '../runtime/limits.js';
import { checkList } from '../runtime/lists.js';
import { bitmapOf, decodeInBrowser } from './bitmap.js';
import { draw } from './draw.js';
import { PictureFile, isFile, readIfSupported } from './file.js';
import { LazyClip } from './lazy-clip.js';
import { fromFrame, fromPixels, isRgb, refuseYuvOptions, type PictureSource, type Picture } from './picture.js';
import type { FileSource, Pixels, Source, YuvOptions } from './types.js';
import { currentFrame } from './video.js';

/** The kinds of source that are a surface with a `width` and a `height`. */
const SURFACE = /^(HTMLCanvasElement|OffscreenCanvas|ImageBitmap)$/;

/** A snapshot of a source, kept until `close`. It closes only the copies that it made, never the caller's object. */
export class Capture implements PictureSource {
  readonly name: string;
  /** A video file's frames are YUV, unless the browser has converted them. */
  readonly #isVideoFile: boolean;
  #pixels?: Picture;
  #file?: FileSource;
  #image?: Promise<VideoFrame | ImageBitmap | PictureFile>;
  /** The frame through which a bitmap's bytes are read. */
  #frameOfBitmap?: VideoFrame;

  constructor(name: string, source: Source) {
    this.name = name;
    const kind = classOf(source);
    this.#isVideoFile = kind === 'HTMLVideoElement' && !(source as HTMLVideoElement).srcObject;
    if (isFile(source)) this.#file = source;
    else if (/^(VideoFrame|HTMLVideoElement|HTMLImageElement)$/.test(kind) || SURFACE.test(kind)) {
      this.#image = Promise.resolve(snapshot(name, kind, source));
      // A failure surfaces in `image`, if the call gets that far.
      this.#image.catch(() => {});
    } else if (isObject(source) && 'data' in source) this.#pixels = fromPixels(name, source as Pixels);
    else if (source instanceof LazyClip)
      throw new TensorprepError(
        'invalid-argument',
        `${name} must be one picture, but is a video's clip; pass that to runBatch`,
      );
    else
      throw mustBe(name, 'pixels, a VideoFrame, a video, an image, a canvas, an ImageBitmap, a Blob or bytes', source);
  }

  /** A file is opened lazily here, so that a batch holds only one at a time. */
  async image(): Promise<Picture | VideoFrame | ImageBitmap> {
    try {
      const image = this.#pixels ?? (await (this.#image ??= openFile(this.name, this.#file!)));
      return image instanceof PictureFile ? { name: this.name, description: image.description, content: image } : image;
    } catch (cause) {
      throw unreadable(this.name, cause);
    }
  }

  async picture(yuv: YuvOptions): Promise<Picture> {
    const image = await this.image();
    if ('description' in image) {
      const { matrix = image.description.matrix, fullRange = image.description.fullRange } = yuv;
      return { ...image, description: { ...image.description, matrix, fullRange } };
    }
    if ('displayWidth' in image) {
      if (this.#isVideoFile && isRgb(image.format)) refuseYuvOptions(this.name, image, yuv);
      return fromFrame(this.name, image, yuv);
    }
    framesWasm.call((core) => core.checkPictureSize(this.name, image.width, image.height));
    // A service worker has bitmaps, but no WebCodecs.
    if (typeof VideoFrame === 'undefined') return fromPixels(this.name, draw(this.name, image));
    try {
      // A canvas would premultiply the bytes, and may add noise.
      this.#frameOfBitmap ??= new VideoFrame(image, { timestamp: 0 });
    } catch (cause) {
      throw unreadable(this.name, cause);
    }
    return fromFrame(this.name, this.#frameOfBitmap, {});
  }

  /** Frees whatever can be recreated. A file is opened again if its picture is needed. */
  release(): void {
    this.#frameOfBitmap?.close();
    this.#frameOfBitmap = undefined;
    if (this.#file) this.#closeImage();
  }

  close(): void {
    this.release();
    this.#closeImage();
  }

  #closeImage(): void {
    this.#image?.then(
      (image) => image instanceof PictureFile || image.close(),
      () => {},
    );
    this.#image = undefined;
  }
}

/** Our own copy of what a frame, an element or a bitmap holds now. */
function snapshot(name: string, kind: string, source: Source): VideoFrame | Promise<VideoFrame | ImageBitmap> {
  checkReady(name, kind, source);
  try {
    if (kind === 'VideoFrame') return (source as VideoFrame).clone();
    if (kind === 'HTMLVideoElement') return currentFrame(name, source as HTMLVideoElement);
    return bitmapOf(source as ImageBitmapSource);
  } catch (cause) {
    throw unreadable(name, cause);
  }
}

async function openFile(name: string, file: FileSource): Promise<PictureFile | ImageBitmap> {
  const bytes = await readIfSupported(name, file);
  return bytes ? PictureFile.open(name, bytes) : decodeInBrowser(name, file);
}

/** Captures a source, passes it to `use`, and closes it. */
export async function withCapture<T>(source: Source, use: (capture: Capture) => Promise<T>): Promise<T> {
  const capture = new Capture('source', source);
  try {
    return await use(capture);
  } finally {
    capture.close();
  }
}

/**
 * Captures a list of sources that is not empty, passes them to `use`, and closes them. Errors number them by `indices`,
 * if they were picked from a longer list.
 */
export async function withCaptures<T>(
  name: string,
  sources: readonly Source[],
  use: (captures: Capture[]) => Promise<T>,
  indices?: readonly number[],
): Promise<T> {
  checkList(name, sources, 1, limits.BATCH);
  const captures: Capture[] = [];
  try {
    for (const source of sources)
      captures.push(new Capture(`${name}[${indices?.[captures.length] ?? captures.length}]`, source));
    return await use(captures);
  } finally {
    for (const capture of captures) capture.close();
  }
}

/** Checks options for pictures: `known`, and those for YUV. */
export function checkPictureOptions<T extends YuvOptions>(
  options: T | undefined,
  known: (keyof T & string)[],
): Partial<T> {
  const checked = checkOptions(options, [...known, 'matrix', 'fullRange']);
  if (![undefined, 'bt601', 'bt709', 'bt2020'].includes(checked.matrix)) {
    throw mustBe('options.matrix', "one of 'bt601', 'bt709', 'bt2020'", checked.matrix);
  }
  if (checked.fullRange !== undefined) checkFlag('options.fullRange', checked.fullRange);
  return checked;
}

/** Refuses an unusable source early. Browsers give one vague `InvalidStateError` or none, and check sizes late. */
function checkReady(name: string, kind: string, source: Source): void {
  if (kind === 'HTMLImageElement') {
    const { complete, naturalWidth, naturalHeight, currentSrc, src } = source as HTMLImageElement;
    if (!complete || !(currentSrc || src)) {
      throw new TensorprepError('not-ready', `${name} is an image that has not loaded; await its decode() first`);
    }
    if (naturalWidth === 0) throw new TensorprepError('decode', `${name} is an image that failed to load`);
    framesWasm.call((core) => core.checkPictureSize(name, naturalWidth, naturalHeight));
  } else if (kind === 'VideoFrame') {
    // A closed frame's format is null, but so is that of some open ones.
    const { format, codedWidth, visibleRect } = source as VideoFrame;
    if (format === null && !(codedWidth && visibleRect)) {
      throw new TensorprepError('invalid-argument', `${name} is a VideoFrame that has been closed`);
    }
  } else if (SURFACE.test(kind)) {
    const { width, height } = source as ImageBitmap;
    if (!width || !height) {
      throw new TensorprepError('invalid-argument', `${name} is a closed or empty ${kind} of ${width}x${height}`);
    }
    framesWasm.call((core) => core.checkPictureSize(name, width, height));
  }
}

/** The error for a source that the browser would not read. */
export function unreadable(
  name: string,
  cause: unknown,
  failure = 'could not be decoded as a picture',
): TensorprepError {
  if (cause instanceof TensorprepError) return cause;
  if (cause instanceof ReferenceError) {
    return causedBy(cause, 'unsupported', `${name} needs a browser with WebCodecs; here, pass a file or raw pixels`);
  }
  if ((cause as Error | undefined)?.name === 'SecurityError') {
    const advice = "load it with crossOrigin = 'anonymous' from a server that allows that";
    return causedBy(cause, 'invalid-argument', `${name} is cross-origin, or tainted by cross-origin data; ${advice}`);
  }
  return causedBy(cause, 'decode', `${name} ${failure}`);
}
