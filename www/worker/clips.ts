import { Preprocessor, VideoTransform, presets, toImageData, type VideoTransformOptions } from 'tensorprep';

/** A small copy to keep. Holding a camera's own frames would stall it. */
export async function shrink(frame: VideoFrame): Promise<ImageData> {
  const prep = new Preprocessor({ resize: { shortestEdge: 270 }, dtype: 'uint8' });
  return toImageData(await prep.run(frame).finally(() => frame.close()));
}

export async function augment(frames: ImageData[], options: VideoTransformOptions) {
  const clip = await new VideoTransform(options).run(frames);
  const pictures = frames.map((_, index) => toImageData(clip, presets.imagenet, { index }));
  return { pictures, dims: clip.dims, params: clip.params };
}
