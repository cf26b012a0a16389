// Decoded blocks, kept for the next window. A strip spans the file, so a grid would otherwise decode it once for each
// window across. The cache of geotiff.js 2.1 and 3.0 is no use for that: it is off by default, and never frees a block.
import type { Rect } from '../../runtime/geometry.js';
import type { TaggedImage } from './tags.js';

/** The most bytes that all rasters keep, apart from the one that was read last. */
const MAX_BYTES = 256 * 2 ** 20;

/** The bytes of each cache that holds any, with the latest last. A raster that is dropped takes its cache with it. */
const held = new Map<WeakRef<BlockCache<TaggedImage>>, number>();

interface Block {
  place: Rect;
  decoded: ReturnType<TaggedImage['getTileOrStrip']>;
  bytes: number;
}

/** Keeps the blocks that reach out of the latest window, and those under the windows that are being read. */
export class BlockCache<Image extends TaggedImage> {
  readonly #image: Image;
  readonly #blocks = new Map<string, Block>();
  readonly #pending = new Set<Rect>();
  readonly #self = new WeakRef<BlockCache<TaggedImage>>(this);
  #latest?: Rect;

  constructor(image: Image) {
    const getTileOrStrip: TaggedImage['getTileOrStrip'] = (x, y, sample, ...rest) => {
      const key = `${x} ${y} ${sample}`;
      if (!this.#blocks.has(key)) {
        const [width, height] = [image.getTileWidth(), image.getTileHeight()];
        const place = { x: x * width, y: y * height, width, height };
        const block = { place, decoded: image.getTileOrStrip(x, y, sample, ...rest), bytes: 0 };
        block.decoded.then(
          ({ data }) => (block.bytes = data.byteLength),
          () => this.#blocks.delete(key),
        );
        this.#blocks.set(key, block);
      }
      return this.#blocks.get(key)!.decoded;
    };
    this.#image = Object.assign(Object.create(image), { getTileOrStrip });
  }

  /** Calls `read` with an image that decodes through this cache. */
  async read<T>(window: Rect, read: (image: Image) => Promise<T>): Promise<T> {
    this.#pending.add((this.#latest = window));
    try {
      return await read(this.#image);
    } finally {
      this.#pending.delete(window);
      this.#trim(this.#latest);
    }
  }

  #trim(latest: Rect): void {
    const pending = [...this.#pending];
    let bytes = 0;
    for (const [key, block] of this.#blocks) {
      const { place } = block;
      const reachesOut = intersects(latest, place) && !contains(latest, place);
      if (reachesOut || pending.some((window) => intersects(window, place))) bytes += block.bytes;
      else this.#blocks.delete(key);
    }
    held.delete(this.#self);
    let others = [...held.values()].reduce((sum, each) => sum + each, 0);
    for (const [oldest, itsBytes] of held) {
      if (others <= MAX_BYTES) break;
      const cache = oldest.deref();
      if (cache) cache.#blocks.clear();
      held.delete(oldest);
      others -= itsBytes;
    }
    if (bytes > 0) held.set(this.#self, bytes);
  }
}

function intersects(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function contains(a: Rect, b: Rect): boolean {
  return a.x <= b.x && b.x + b.width <= a.x + a.width && a.y <= b.y && b.y + b.height <= a.y + a.height;
}
