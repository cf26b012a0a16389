// Taking hold of a source at the moment of the call, so that the caller may change or close it at once.
import { checkOptions, isObject } from '../runtime/arguments.js';
import { TensorprepError, causedBy, classOf, mustBe } from '../runtime/error.js';
import { MAX_BATCH, checkList } from '../runtime/lists.js';
import { fromFrame, fromPixels, type Picture } from './picture.js';
import type { Matrix, Pixels, Source } from './types.js';
import { currentFrame } from './video.js';

/** Pillow neither premultiplies nor manages colour. */
const AS_STORED: ImageBitmapOptions = { premultiplyAlpha: 'none', colorSpaceConversion: 'none' };

/** The kinds of source that are a surface with a `width` and a `height`. */
const SURFACE = /^(HTMLCanvasElement|OffscreenCanvas|ImageBitmap)$/;

/** A source, held until `close`. All that it closes is its own. */
export class Capture {
  /** What errors call it. */
  readonly name: string;
  #pixels?: Picture;
  #frame?: VideoFrame;
  #bitmap?: Promise<ImageBitmap>;
  #blob?: Blob;

  constructor(name: string, source: Source) {
    this.name = name;
    const kind = classOf(source);
    checkReady(name, kind, source);
    try {
      if (kind === 'VideoFrame') this.#frame = (source as VideoFrame).clone();
      else if (kind === 'HTMLVideoElement') this.#frame = currentFrame(name, source as HTMLVideoElement);
      else if (kind === 'Blob' || kind === 'File') this.#blob = source as Blob;
      else if (kind === 'HTMLImageElement' || SURFACE.test(kind)) {
        this.#bitmap = createImageBitmap(source as ImageBitmapSource, AS_STORED);
        // A failure surfaces in `image`, if the call gets that far.
        this.#bitmap.catch(() => {});
      } else if (isObject(source) && 'data' in source) this.#pixels = fromPixels(name, source as Pixels);
      else throw mustBe(name, 'pixels, a VideoFrame, a video, an image, a canvas, an ImageBitmap or a Blob', source);
    } catch (cause) {
      throw unreadable(name, cause);
    }
  }

  /** What is held, in the form that is cheapest to get. A file is decoded only now, so a batch needs one at a time. */
  async image(): Promise<Picture | VideoFrame | ImageBitmap> {
    try {
      return this.#pixels ?? this.#frame ?? (await (this.#bitmap ??= createImageBitmap(this.#blob!, AS_STORED)));
    } catch (cause) {
      throw unreadable(this.name, cause);
    }
  }

  /** The picture, with `matrix` in place of its own. */
  async picture(matrix?: Matrix): Promise<Picture> {
    const image = await this.image();
    if ('description' in image) return matrix ? { ...image, description: { ...image.description, matrix } } : image;
    try {
      // A bitmap's bytes come through a frame, because a canvas would premultiply them and may add noise.
      this.#frame ??= new VideoFrame(image, { timestamp: 0 });
    } catch (cause) {
      throw unreadable(this.name, cause);
    }
    return fromFrame(this.name, this.#frame, matrix);
  }

  close(): void {
    this.#frame?.close();
    this.#bitmap?.then(
      (bitmap) => bitmap.close(),
      () => {},
    );
  }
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

/** Captures a list of sources that is not empty, passes them to `use`, and closes them. */
export async function withCaptures<T>(
  name: string,
  sources: readonly Source[],
  use: (captures: Capture[]) => Promise<T>,
): Promise<T> {
  checkList(name, sources, 1, MAX_BATCH);
  const captures: Capture[] = [];
  try {
    for (const source of sources) captures.push(new Capture(`${name}[${captures.length}]`, source));
    return await use(captures);
  } finally {
    for (const capture of captures) capture.close();
  }
}

/** Checks options for pictures: `known`, and `matrix`. */
export function checkPictureOptions<T extends { matrix?: Matrix }>(
  options: T | undefined,
  known: (keyof T & string)[],
): Partial<T> {
  const checked = checkOptions(options, [...known, 'matrix']);
  if (![undefined, 'bt601', 'bt709', 'bt2020'].includes(checked.matrix)) {
    throw mustBe('options.matrix', "one of 'bt601', 'bt709', 'bt2020'", checked.matrix);
  }
  return checked;
}

/** Browsers report all of these as one `InvalidStateError`, or not at all. */
function checkReady(name: string, kind: string, source: Source): void {
  if (kind === 'HTMLImageElement') {
    const { complete, naturalWidth, currentSrc, src } = source as HTMLImageElement;
    if (!complete || !(currentSrc || src)) {
      throw new TensorprepError('not-ready', `${name} is an image that has not loaded; await its decode() first`);
    }
    if (naturalWidth === 0) throw new TensorprepError('decode', `${name} is an image that failed to load`);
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
  }
}

/** The error for a source that the browser would not read. */
export function unreadable(name: string, cause: unknown): TensorprepError {
  if (cause instanceof TensorprepError) return cause;
  if (cause instanceof ReferenceError) {
    return causedBy(cause, 'unsupported', `${name} needs a browser with WebCodecs; here, pass raw pixels`);
  }
  if ((cause as Error | undefined)?.name === 'SecurityError') {
    const advice = "load it with crossOrigin = 'anonymous' from a server that allows that";
    return causedBy(cause, 'invalid-argument', `${name} is cross-origin, or tainted by cross-origin data; ${advice}`);
  }
  return causedBy(cause, 'decode', `${name} could not be decoded as a picture`);
}
