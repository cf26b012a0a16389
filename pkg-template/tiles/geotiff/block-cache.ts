// Decoded blocks, kept for the next window. A strip spans the file, so a grid would otherwise decode it once for each
// window across. The cache of geotiff.js 2.1 and 3.0 does not serve: it is off by default, and never frees a block.
import type { Rect } from '../../runtime/geometry.js';
import type { TaggedImage } from './tags.js';

/** The most bytes that all rasters keep, apart from the one that was read last. */
const MAX_BYTES = 256 * 2 ** 20;

/** The size of each cache that is not empty, least recently used first. Weak, so that a raster can be collected. */
const cacheBytes = new Map<WeakRef<BlockCache<TaggedImage>>, number>();

interface Block {
  bounds: Rect;
  decoded: ReturnType<TaggedImage['getTileOrStrip']>;
  bytes: number;
}

/** Keeps the blocks that extend past the latest window, and those under the windows that are being read. */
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
        const bounds = { x: x * width, y: y * height, width, height };
        const block = { bounds, decoded: image.getTileOrStrip(x, y, sample, ...rest), bytes: 0 };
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
      this.#evict(this.#latest);
    }
  }

  #evict(latest: Rect): void {
    const pending = [...this.#pending];
    let bytes = 0;
    for (const [key, block] of this.#blocks) {
      const { bounds } = block;
      const overhangs = intersects(latest, bounds) && !contains(latest, bounds);
      if (overhangs || pending.some((window) => intersects(window, bounds))) bytes += block.bytes;
      else this.#blocks.delete(key);
    }
    cacheBytes.delete(this.#self);
    let others = [...cacheBytes.values()].reduce((sum, each) => sum + each, 0);
    for (const [oldest, oldestBytes] of cacheBytes) {
      if (others <= MAX_BYTES) break;
      const cache = oldest.deref();
      if (cache) cache.#blocks.clear();
      cacheBytes.delete(oldest);
      others -= oldestBytes;
    }
    if (bytes > 0) cacheBytes.set(this.#self, bytes);
  }
}

function intersects(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function contains(a: Rect, b: Rect): boolean {
  return a.x <= b.x && b.x + b.width <= a.x + a.width && a.y <= b.y && b.y + b.height <= a.y + a.height;
}
