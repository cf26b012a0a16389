// A family writes frames in the clip's order, but a file is decoded in its own order, one frame at a time. So the
// family first runs on placeholders, which queue each write until their frame has been decoded.
import { TensorprepError } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import type { ReadFrames } from '../sources/lazy-clip.js';
import { sizeOf, type PictureSource, type Picture } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';
import { isSameSize, type LazyImage, type CacheableSource, type ImageCache } from './image.js';

class PlaceholderFrame implements CacheableSource {
  readonly #tasks: (() => Promise<void>)[] = [];
  #frame?: PictureSource;

  constructor(
    readonly name: string,
    private readonly size: Size,
  ) {}

  async defer(task: () => Promise<void>): Promise<void> {
    // While the frame is here, run at once: a write may trigger nested writes for its intermediate images.
    if (this.#frame) await task();
    else this.#tasks.push(task);
  }

  async deliver(frame: PictureSource): Promise<void> {
    this.#frame = frame;
    for (const task of this.#tasks.splice(0)) await task();
    this.#frame = undefined;
  }

  async picture(yuv: YuvOptions): Promise<Picture> {
    const picture = await this.#frame!.picture(yuv);
    if (isSameSize(sizeOf(picture), this.size)) return picture;
    const [actual, declared] = [sizeOf(picture), this.size].map(({ width, height }) => `${width}x${height}`);
    const message = `${this.name} is ${actual}, but its video is ${declared}, and this processor takes frames of one size`;
    throw new TensorprepError('invalid-argument', message);
  }
}

/** Runs `process` on the frames at `positions`. It may call their `writeTo`, but must not read their pixels. */
export async function processFile<T>(
  { read, size, positions }: { read: ReadFrames; size: Size; positions: readonly number[] },
  cache: ImageCache,
  process: (images: LazyImage[]) => Promise<T>,
): Promise<T> {
  const placeholders = new Map(
    positions.map((position) => [position, new PlaceholderFrame(`clip[${position}]`, size)]),
  );
  const result = await process(
    await Promise.all(positions.map((position) => cache.open(placeholders.get(position)!, size))),
  );
  await read('clip', [...placeholders.keys()], (frame, position) => placeholders.get(position)!.deliver(frame));
  return result;
}
