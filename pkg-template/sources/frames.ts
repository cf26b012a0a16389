// One interface for iterating over a list of sources, and over a video file's frames, which are decoded one at a time.
import * as limits from '../runtime/limits.js';
import { checkLength } from '../runtime/lists.js';
import { withCaptures, type Capture } from './capture.js';
import { LazyClip, type Visit } from './lazy-clip.js';
import type { Source } from './types.js';

/** The frames of a clip or the pictures of a batch, during one call. */
export interface Frames {
  length: number;
  /** All of them, unless they are decoded one after another. */
  captures?: Capture[];
  /** Visits each once, and then closes it. The frames of a file come in the file's order. */
  forEach(visit: Visit): Promise<void>;
}

/** Captures the frames that `framesOf` returned, passes them to `use`, and closes them. */
export async function withFrames<T>(
  name: string,
  frames: readonly Source[] | LazyClip,
  use: (frames: Frames) => Promise<T>,
): Promise<T> {
  if (frames instanceof LazyClip) {
    checkLength(name, frames.length, limits.BATCH);
    const positions = Array.from({ length: frames.length }, (_, position) => position);
    return frames.open((read) => use({ length: frames.length, forEach: (visit) => read(name, positions, visit) }));
  }
  return withCaptures(name, frames, (captures) => {
    const forEach = async (visit: Visit) => {
      for (const [position, capture] of captures.entries()) {
        await visit(capture, position);
        capture.close();
      }
    };
    return use({ length: captures.length, captures, forEach });
  });
}
