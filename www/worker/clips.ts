import { Preprocessor, VideoTransform, liveFrames, presets, toImageData } from 'tensorprep';
import type { Clip, ClipParams, Tensor, VideoTransformOptions } from 'tensorprep';
import type { FramePick } from 'tensorprep/media';
import { Problem, loaded, needWebCodecs } from '../problem.js';
import { readingFile } from './file-problems.js';
import { pictureOf } from './pictures.js';
import type { Context } from './task.js';

export interface AugmentedClip {
  pictures: ImageData[];
  dims: number[];
  params: ClipParams;
}

const THUMBNAIL = { resize: { fit: { width: 256, height: 256 }, upscale: false }, dtype: 'uint8' } as const;

/** Copies `count` live frames, at least `milliseconds` apart. It reports the clip as that grows. */
export async function recordClip(
  { frames, count, milliseconds }: { frames: MessagePort; count: number; milliseconds: number },
  { signal, report }: Context<ImageData[]>,
): Promise<ImageData[]> {
  let clip: ImageData[] = [];
  for await (const frame of liveFrames(frames, { signal })) {
    const pause = new Promise((resolve) => setTimeout(resolve, milliseconds));
    const copy = await pictureOf(frame);
    // A phone that is turned changes the size of its frames.
    clip = [...clip.filter(({ width, height }) => width === copy.width && height === copy.height), copy];
    if (clip.length === count) return clip;
    await Promise.all([report(clip), pause]);
  }
  throw new Problem('The camera stopped before the clip was complete.');
}

export async function augmentFrames(input: { frames: Clip; options: VideoTransformOptions }): Promise<AugmentedClip> {
  const clip = await new VideoTransform(input.options).run(input.frames);
  return { pictures: picturesOf(clip, presets.imagenet), dims: clip.dims, params: clip.params };
}

/** Augments `count` frames that are spread evenly over a video file, and gives small pictures of them too. */
export async function augmentFile(
  { file, count, options }: { file: File; count: number; options: VideoTransformOptions },
  { signal }: Context<never>,
): Promise<{ frames: ImageData[]; frameCount: number; pick: FramePick; augmented: AugmentedClip }> {
  needWebCodecs();
  const { openVideo } = await loaded(import('tensorprep/media'));
  return readingFile(file, 'video', async () => {
    const video = await openVideo(file, { signal });
    try {
      const { frameCount } = video;
      const repeated = Array.from({ length: count }, (_, index) => Math.floor((index * frameCount) / count));
      const pick = frameCount < count ? repeated : { count };
      const frames = video.clip(pick, { signal });
      const small = await new Preprocessor(THUMBNAIL).runBatch(frames);
      const augmented = await augmentFrames({ frames, options });
      return { frames: picturesOf(small), frameCount, pick, augmented };
    } finally {
      video.dispose();
    }
  });
}

function picturesOf(batch: Tensor<'float32' | 'uint8'>, spec = {}): ImageData[] {
  return Array.from({ length: batch.dims[0] }, (_, index) => toImageData(batch, spec, { index }));
}
