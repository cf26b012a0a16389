// Pictures as the families see them: a size to plan with, and pixels that are made only when they are stored.
import type { Mapping } from '../frames/mapping.js';
import { Planner } from '../frames/planner.js';
import type { Convention, OutputType, Spec } from '../frames/spec.js';
import type { Patching } from '../generated/frames.js';
import { callFrames } from '../runtime/core.js';
import { TensorprepError } from '../runtime/error.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { allocate, type Tensor } from '../runtime/tensor.js';
import { sizeOf, type Held, type Picture, type Staging } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';

/** The most pixels in a picture, as in `src/limits.rs`. */
const MAX_PIXELS = 2 ** 28;

/** Where a spec puts a picture of this size. */
export function mappingOf(spec: Spec, size: Size): Mapping {
  return callFrames((core) => core.mappingOf({ rounding: 'transformers', ...spec }, size));
}

export function isSame(a: Size, b: Size): boolean {
  return a.width === b.width && a.height === b.height;
}

/** Where an image's pixels come from. */
export interface Origin extends Held {
  /** Frees what can be made again. */
  release?(): void;
  /** For pixels that come later: keeps `task`, and runs it then. */
  defer?(task: () => Promise<void>): Promise<void>;
}

/** Holds the decoded file and the intermediate pictures of one source at a time, so that a batch needs no more. */
export class Workbench {
  #current?: Origin;
  readonly #sizes = new WeakMap<Origin, Size>();
  readonly #made = new Map<Load, Picture>();

  constructor(
    readonly alpha: Pick<Spec, 'alpha'>,
    readonly yuv: YuvOptions,
    readonly staging: Staging,
  ) {}

  /** Decodes `origin` for its size, unless that is known. */
  async open(origin: Origin, knownSize?: Size): Promise<Image> {
    const load = () => origin.picture(this.yuv);
    const size = knownSize ?? sizeOf(await this.picture(origin, load));
    this.#sizes.set(origin, size);
    return new Image(this, origin, load, size, mappingOf({}, size));
  }

  /** The error for a step that is past a limit. It begins with the size that the caller knows. */
  tooLarge(origin: Origin, cause: string): TensorprepError {
    const { width, height } = this.#sizes.get(origin)!;
    return new TensorprepError('too-large', `${origin.name} is ${width}x${height}, for which ${cause}`);
  }

  async picture(origin: Origin, load: Load): Promise<Picture> {
    if (origin !== this.#current) {
      this.#current?.release?.();
      this.#made.clear();
      this.#current = origin;
    }
    if (!this.#made.has(load)) this.#made.set(load, await load());
    return this.#made.get(load)!;
  }
}

type Load = () => Promise<Picture>;

/** A source, or what some steps make of it. */
export class Image {
  constructor(
    private readonly bench: Workbench,
    private readonly origin: Origin,
    private readonly load: Load,
    readonly size: Size,
    /** From the source to here. A picture that was turned has none. */
    private readonly mapping?: Mapping,
    private readonly roi?: Rect,
  ) {}

  /** What errors call the source. */
  get name(): string {
    return this.origin.name;
  }

  /** Where `spec` puts this picture. */
  placed(spec: Spec): Mapping {
    try {
      return mappingOf(spec, this.size);
    } catch (error) {
      const isTooLarge = error instanceof TensorprepError && error.code === 'too-large';
      throw isTooLarge ? this.bench.tooLarge(this.origin, error.message.replace(/^spec\./, '')) : error;
    }
  }

  /** The result of `spec`, rounded to bytes as it is between the steps of a processor. */
  through(spec: Spec): Image {
    const step = this.placed(spec);
    const { size } = step;
    return this.made(size, this.mapping && joined(this.mapping, step), async () => {
      const rgb = allocate('uint8', [size.height, size.width, 3]);
      await this.store({ ...spec, dtype: 'uint8', layout: 'nhwc' }, rgb, 0);
      return rgb.data;
    });
  }

  resized(size: Size, convention: Convention): Image {
    return isSame(size, this.size) ? this : this.through({ resize: { ...size, ...convention } });
  }

  /** A rectangle, less what lies past the right or the bottom. */
  part({ x, y, width, height }: Rect): Image {
    const size = { width: Math.min(width, this.size.width - x), height: Math.min(height, this.size.height - y) };
    const roi = { x: x + (this.roi?.x ?? 0), y: y + (this.roi?.y ?? 0), ...size };
    const shift = { ...mappingOf({}, size), offsetX: -x, offsetY: -y };
    return new Image(this.bench, this.origin, this.load, size, this.mapping && joined(this.mapping, shift), roi);
  }

  /** A quarter turn clockwise. With `flip` after it, rows become columns. */
  turned(flip = false): Image {
    const size = { width: this.size.height, height: this.size.width };
    const load = async () => pictureOf(this.name, await this.rgb(), { ...this.size, turns: 1, flip });
    return new Image(this.bench, this.origin, load, size);
  }

  /** A picture of RGB or grey bytes that `make` derives from this one. */
  made(size: Size, mapping: Mapping | undefined, make: () => Promise<Uint8Array>): Image {
    if (size.width * size.height > MAX_PIXELS) {
      const step = `this class would first make a picture of ${size.width}x${size.height}`;
      throw this.bench.tooLarge(this.origin, `${step}, past the limit of ${MAX_PIXELS} pixels`);
    }
    return new Image(this.bench, this.origin, async () => pictureOf(this.name, await make(), size), size, mapping);
  }

  async rgb(): Promise<Uint8Array> {
    const { description, content } = await this.bench.picture(this.origin, this.load);
    const isPlain =
      !this.roi && description.channels === 3 && !description.format && !description.planes && !description.turns;
    return isPlain ? (content as Uint8Array) : this.through({}).rgb();
  }

  /** From the source to the tensor of `spec`. */
  mappingAfter(spec: Spec): Mapping | undefined {
    return this.mapping && joined(this.mapping, this.placed(spec));
  }

  /** Writes the result of `spec` from element `start` of `tensor`. A file's frame is written once it comes. */
  async store(spec: Spec, tensor: Tensor<OutputType>, start: number, patching?: Patching): Promise<void> {
    const write = async () => {
      const planner = new Planner({ rounding: 'transformers', ...this.bench.alpha, ...spec, dtype: tensor.type });
      const picture = await this.bench.picture(this.origin, this.load);
      const framing = { roi: this.roi };
      const input = await this.bench.staging.read(picture, planner.outline(picture, framing).copy);
      planner.store(picture, framing, input, tensor, start, patching);
    };
    return this.origin.defer?.(write) ?? write();
  }
}

function pictureOf(name: string, content: Uint8Array, shape: Size & { turns?: number; flip?: boolean }): Picture {
  const channels = content.length === shape.width * shape.height ? 1 : 3;
  return { name, content, description: { ...shape, channels, byteLength: content.length } };
}

/** One mapping after another. The content is what both keep. */
function joined(first: Mapping, next: Mapping): Mapping {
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
