// A family stores frames in the clip's order, but a file gives them in its own, one at a time. So the family first runs
// on stand-ins, which keep each store until their frame comes.
import { TensorprepError } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import type { ReadFrames } from '../sources/lazy-clip.js';
import { sizeOf, type Held, type Picture } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';
import { isSame, type Image, type Origin, type Workbench } from './image.js';

class StandIn implements Origin {
  readonly #tasks: (() => Promise<void>)[] = [];
  #frame?: Held;

  constructor(
    readonly name: string,
    private readonly size: Size,
  ) {}

  async defer(task: () => Promise<void>): Promise<void> {
    // A store may need others first, for the steps before it.
    if (this.#frame) await task();
    else this.#tasks.push(task);
  }

  async arrive(frame: Held): Promise<void> {
    this.#frame = frame;
    for (const task of this.#tasks.splice(0)) await task();
    this.#frame = undefined;
  }

  async picture(yuv: YuvOptions): Promise<Picture> {
    const picture = await this.#frame!.picture(yuv);
    if (isSame(sizeOf(picture), this.size)) return picture;
    const [own, declared] = [sizeOf(picture), this.size].map(({ width, height }) => `${width}x${height}`);
    const message = `${this.name} is ${own}, but its video is ${declared}, and this processor takes frames of one size`;
    throw new TensorprepError('invalid-argument', message);
  }
}

/** Runs `process` on the frames at `positions` of a clip of `size`. It may store them, but not look at their pixels. */
export async function processFile<T>(
  { read, size, positions }: { read: ReadFrames; size: Size; positions: readonly number[] },
  bench: Workbench,
  process: (images: Image[]) => Promise<T>,
): Promise<T> {
  const standIns = new Map(positions.map((position) => [position, new StandIn(`clip[${position}]`, size)]));
  const result = await process(
    await Promise.all(positions.map((position) => bench.open(standIns.get(position)!, size))),
  );
  await read('clip', [...standIns.keys()], (frame, position) => standIns.get(position)!.arrive(frame));
  return result;
}
