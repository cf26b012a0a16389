// Lazy images for the families. The size is known at once, and the pixels are computed only when they are needed.
import type { Mapping } from '../outputs/mapping.js';
import { Planner } from '../frames/planner.js';
import type { Convention, OutputType, Spec } from '../frames/spec.js';
import type { Patching } from '../generated/frames.js';
import { framesWasm } from '../runtime/core.js';
import { TensorprepError } from '../runtime/error.js';
import type { Rect, Size } from '../runtime/geometry.js';
import * as limits from '../runtime/limits.js';
import { allocate, type Tensor } from '../runtime/tensor.js';
import { decoded, sizeOf, type PictureSource, type Picture, type Staging } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';

/** The output size and geometry of `spec` for an image of this size. It touches no pixels. */
export function mappingOf(spec: Spec, size: Size): Mapping {
  return framesWasm.call((core) => core.mappingOf({ rounding: 'transformers', ...spec }, size));
}

export function isSameSize(a: Size, b: Size): boolean {
  return a.width === b.width && a.height === b.height;
}

/** A source whose pixels `ImageCache` can load and evict. */
export interface CacheableSource extends PictureSource {
  /** Frees the decoded pixels, which can be decoded again. */
  release?(): void;
  /** For a video frame that is not decoded yet: queues `task` until it is. */
  defer?(task: () => Promise<void>): Promise<void>;
}

/**
 * Caches the decoded pixels and intermediate images of one source at a time, which bounds the memory of a batch. It
 * also holds the options and the staging buffer that the images of one call share.
 */
export class ImageCache {
  #current?: CacheableSource;
  readonly #sizes = new WeakMap<CacheableSource, Size>();
  readonly #pictures = new Map<Load, Picture>();

  constructor(
    readonly alpha: Pick<Spec, 'alpha'>,
    readonly yuv: YuvOptions,
    readonly staging: Staging,
  ) {}

  /** Wraps `source` as a lazy image. Without `knownSize`, it is opened to find its size. */
  async open(source: CacheableSource, knownSize?: Size): Promise<LazyImage> {
    const load = () => source.picture(this.yuv);
    const size = knownSize ?? sizeOf(await this.picture(source, load));
    this.#sizes.set(source, size);
    return new LazyImage(this, source, load, size, mappingOf({}, size));
  }

  /** The error for a step that exceeds a limit. It starts with the source's size, which the caller will recognise. */
  tooLargeError(source: CacheableSource, cause: string): TensorprepError {
    const { width, height } = this.#sizes.get(source)!;
    return new TensorprepError('too-large', `${source.name} is ${width}x${height}, for which ${cause}`);
  }

  /** The cached result of `load`. Asking for another source evicts everything. */
  async picture(source: CacheableSource, load: Load): Promise<Picture> {
    if (source !== this.#current) {
      this.#current?.release?.();
      this.#pictures.clear();
      this.#current = source;
    }
    if (!this.#pictures.has(load)) this.#pictures.set(load, await load());
    return this.#pictures.get(load)!;
  }

  /** The same, for reading its pixels. A file is decoded once, however many tiles are cut from it. */
  async decodedPicture(source: CacheableSource, load: Load): Promise<Picture> {
    const picture = await decoded(await this.picture(source, load));
    this.#pictures.set(load, picture);
    return picture;
  }
}

type Load = () => Promise<Picture>;

/** A source image, or the result of some steps on it. */
export class LazyImage {
  constructor(
    private readonly cache: ImageCache,
    private readonly source: CacheableSource,
    private readonly load: Load,
    readonly size: Size,
    /** From the source to this image. A rotated image has none. */
    private readonly mapping?: Mapping,
    private readonly roi?: Rect,
  ) {}

  /** The source's name in error messages. */
  get name(): string {
    return this.source.name;
  }

  /** The mapping from this image to the output of `spec`. */
  mappingFor(spec: Spec): Mapping {
    try {
      return mappingOf(spec, this.size);
    } catch (error) {
      const isTooLarge = error instanceof TensorprepError && error.code === 'too-large';
      throw isTooLarge ? this.cache.tooLargeError(this.source, error.message.replace(/^spec\./, '')) : error;
    }
  }

  /** The result of `spec` as uint8, as a Python processor has it between two steps. */
  apply(spec: Spec): LazyImage {
    const step = this.mappingFor(spec);
    const { size } = step;
    return this.derive(size, this.mapping && composeMappings(this.mapping, step), async () => {
      const rgb = allocate('uint8', [size.height, size.width, 3]);
      await this.writeTo({ ...spec, dtype: 'uint8', layout: 'nhwc' }, rgb, 0);
      return rgb.data;
    });
  }

  resized(size: Size, convention: Convention): LazyImage {
    return isSameSize(size, this.size) ? this : this.apply({ resize: { ...size, ...convention } });
  }

  /** A view of a rectangle, clipped at the right and bottom edges. */
  crop({ x, y, width, height }: Rect): LazyImage {
    const size = { width: Math.min(width, this.size.width - x), height: Math.min(height, this.size.height - y) };
    const roi = { x: x + (this.roi?.x ?? 0), y: y + (this.roi?.y ?? 0), ...size };
    const shift = { ...mappingOf({}, size), offsetX: -x, offsetY: -y };
    return new LazyImage(
      this.cache,
      this.source,
      this.load,
      size,
      this.mapping && composeMappings(this.mapping, shift),
      roi,
    );
  }

  /** Rotates by 90 degrees clockwise. With `flip`, the result is the transpose. */
  rotated(flip = false): LazyImage {
    const size = { width: this.size.height, height: this.size.width };
    const load = async () => pictureOf(this.name, await this.rgb(), { ...this.size, turns: 1, flip });
    return new LazyImage(this.cache, this.source, load, size);
  }

  /** A new image whose RGB or grey bytes `make` computes from this one, when they are first needed. */
  derive(size: Size, mapping: Mapping | undefined, make: () => Promise<Uint8Array>): LazyImage {
    if (size.width * size.height > limits.PIXELS) {
      const step = `this class would first make a picture of ${size.width}x${size.height}`;
      throw this.cache.tooLargeError(this.source, `${step}, past the limit of ${limits.PIXELS} pixels`);
    }
    return new LazyImage(this.cache, this.source, async () => pictureOf(this.name, await make(), size), size, mapping);
  }

  async rgb(): Promise<Uint8Array> {
    const { description, content } = await this.cache.picture(this.source, this.load);
    const isPackedRgb =
      !this.roi && description.channels === 3 && !description.format && !description.planes && !description.turns;
    return isPackedRgb ? (content as Uint8Array) : this.apply({}).rgb();
  }

  /** The mapping from the source to the output of `spec`. */
  mappingAfter(spec: Spec): Mapping | undefined {
    return this.mapping && composeMappings(this.mapping, this.mappingFor(spec));
  }

  /** Writes the result of `spec` to `tensor` at element `start`. For a video file, that is deferred until decoding. */
  async writeTo(spec: Spec, tensor: Tensor<OutputType>, start: number, patching?: Patching): Promise<void> {
    const write = async () => {
      const planner = new Planner({ rounding: 'transformers', ...this.cache.alpha, ...spec, dtype: tensor.type });
      const picture = await this.cache.decodedPicture(this.source, this.load);
      const planOptions = { roi: this.roi };
      const input = await this.cache.staging.read(picture, planner.info(picture, planOptions).copy);
      planner.writeAt(picture, planOptions, input, tensor, start, patching);
    };
    return this.source.defer?.(write) ?? write();
  }
}

function pictureOf(name: string, content: Uint8Array, shape: Size & { turns?: number; flip?: boolean }): Picture {
  const channels = content.length === shape.width * shape.height ? 1 : 3;
  return { name, content, description: { ...shape, channels, byteLength: content.length } };
}

/** The mapping of `first` followed by `next`. Its content is the intersection of both. */
function composeMappings(first: Mapping, next: Mapping): Mapping {
  const span = (start: 'x' | 'y', length: keyof Size, scale: number, offset: number) => {
    const [kept, shown] = [first.content, next.content];
    const place = (edge: number) =>
      Math.min(Math.max(Math.round(edge * scale + offset), shown[start]), shown[start] + shown[length]);
    return [place(kept[start]), place(kept[start] + kept[length]) - place(kept[start])];
  };
  const [x, width] = span('x', 'width', next.scaleX, next.offsetX);
  const [y, height] = span('y', 'height', next.scaleY, next.offsetY);
  return {
    scaleX: first.scaleX * next.scaleX,
    scaleY: first.scaleY * next.scaleY,
    offsetX: first.offsetX * next.scaleX + next.offsetX,
    offsetY: first.offsetY * next.scaleY + next.offsetY,
    source: { ...first.source },
    size: next.size,
    content: { x, y, width, height },
  };
}
