// Qwen2-VL and similar classes: `smart_resize`, then the flattened patches of all images in one tensor, with the grid
// of each image in `image_grid_thw`.
import type { ResolvedConfig } from '../../configs/resolve.js';
import type { Spec } from '../../frames/spec.js';
import { roundUp, type Size } from '../../runtime/geometry.js';
import { allocate } from '../../runtime/tensor.js';
import type { LazyImage } from '../image.js';
import { area, mapSides, paddingMask, mappingsOf, sum, tensorOf } from '../tensors.js';
import {
  glm5,
  glmImage,
  hunyuanVideo,
  kimi,
  neomme,
  ovis,
  paddle,
  qwen2,
  qwen3,
  type SmartResize,
} from './smart-resize.js';
import { readResizeSteps, refuseImage, type Family, type Outputs } from './family.js';

interface Variant {
  smartResize: SmartResize;
  videoSmartResize?: SmartResize;
  /** The pixel limits of a clip are for all of its frames together. */
  limitsWholeClip?: boolean;
  /** Patches are in row-major order, rather than grouped in the blocks that the model merges. */
  isRowMajor?: boolean;
  /** Channels are the last axis of a patch. */
  isChannelsLast?: boolean;
  /** A patch is not flattened, and keeps its channels, rows and columns as axes. */
  keepsPatchAxes?: boolean;
  /** A patch has one frame, whatever `temporal_patch_size` says. */
  hasOneFrame?: boolean;
  /** The image is padded with black to a whole number of patches. */
  pads?: boolean;
}

const VARIANTS: Record<string, Variant> = {
  qwen2: { smartResize: qwen2 },
  qwen3: { smartResize: qwen3, limitsWholeClip: true },
  videoLlama3: { smartResize: qwen2 },
  cosmos: { smartResize: qwen3, limitsWholeClip: true, isChannelsLast: true },
  glm5: { smartResize: glm5, limitsWholeClip: true },
  glmImage: { smartResize: glmImage },
  hunyuan: { smartResize: qwen2, videoSmartResize: hunyuanVideo, limitsWholeClip: true, isRowMajor: true },
  kimi: { smartResize: kimi, isRowMajor: true, keepsPatchAxes: true, hasOneFrame: true, pads: true },
  neomme: { smartResize: neomme, isChannelsLast: true, hasOneFrame: true, pads: true },
  ovis: { smartResize: ovis },
  paddle: { smartResize: paddle, isRowMajor: true, keepsPatchAxes: true },
};

export const grid: Family = (resolved) => {
  const { settings, isVideo, pil } = resolved;
  const { resizeTo } = readResizeSteps(resolved);
  const variant = VARIANTS[resolved.traits.variant!];
  if (variant.limitsWholeClip && resolved.usesImageConfig && settings.keys().includes('size')) {
    const advice = "pass the model's video_preprocessor_config.json, or a processor_config.json with a video_processor";
    throw settings.refuse(
      'size',
      `that is for one picture, and ${resolved.name} needs that of a whole clip; ${advice}`,
    );
  }
  const optional = (key: string) => (resolved.readsKey(key) ? settings.length(key) : 1);
  const patch = settings.length('patch_size');
  const merge = optional('merge_size');
  const frames = variant.hasOneFrame ? 1 : optional('temporal_patch_size');
  if (variant.isChannelsLast && frames > 1) throw settings.refuse('temporal_patch_size', 'this class takes only 1');
  const multiple = patch * merge * (pil ? 1 : optional('patch_expand_factor'));
  const targetSize = settings.flag('do_resize')
    ? ((isVideo && variant.videoSmartResize) || variant.smartResize)(resolved, multiple)
    : undefined;
  const patching = { size: { width: patch, height: patch }, merge: variant.isRowMajor ? 1 : merge, frames };

  function specOf(image: LazyImage, count: number): Spec {
    const { canvas, ...size }: Size & { canvas?: Size } = targetSize?.(image, count) ?? image.size;
    const padded =
      canvas ?? (variant.pads ? mapSides(size, (side) => roundUp(side, targetSize ? multiple : patch)) : size);
    const divisor = patch * patching.merge;
    if (padded.width % divisor || padded.height % divisor)
      throw refuseImage(image, `do_resize is off, so it must be a multiple of ${divisor}`);
    return {
      ...resizeTo(size),
      pad: { ...padded, align: 'top-left' },
      layout: variant.isChannelsLast ? 'nhwc' : 'nchw',
      ...(pil && { dtype: 'float32' }),
    };
  }

  return async ({ images }) => {
    // An image is a clip of one frame. The last frame is repeated to fill its temporal patch.
    const clips = (isVideo ? [images] : images.map((image) => [image])).map((clip) => {
      const spec = specOf(clip[0], clip.length);
      const { width, height } = mapSides(clip[0].mappingFor(spec).size, (side) => side / patch);
      return { clip, spec, thw: [Math.ceil(clip.length / frames), height, width] };
    });
    const count = sum(clips.map(({ thw: [t, h, w] }) => t * h * w));
    const inner = variant.keepsPatchAxes ? [3 * frames, patch, patch] : [3 * frames * area(patching.size)];
    const tensor = allocate(clips[0].spec.dtype ?? 'float32', [count, ...inner]);
    let start = 0;
    for (const { clip, spec, thw } of clips) {
      for (const [index, image] of clip.entries()) {
        const from = index % frames;
        const end = index === clip.length - 1 ? frames : from + 1;
        await image.writeTo(spec, tensor, start, { ...patching, from, to: end });
        if (end === frames) start += (thw[1] * thw[2] * tensor.data.length) / count;
      }
    }
    const grids = clips.map(({ thw }) => thw);
    const inputs = isVideo
      ? { pixel_values_videos: tensor, ...videoGridTensors(resolved, grids[0], merge) }
      : { pixel_values: tensor, ...imageGridTensors(resolved, grids, merge) };
    return { inputs, mappings: mappingsOf(clips.flatMap(({ clip, spec }) => clip.map((image) => ({ image, spec })))) };
  };
};

function imageGridTensors({ traits }: ResolvedConfig, grids: number[][], merge: number): Outputs['inputs'] {
  if (traits.variant === 'neomme') return { image_grid_hw: tensorOf(grids.map((thw) => thw.slice(1))) };
  return {
    image_grid_thw: tensorOf(grids),
    ...(traits.variant === 'videoLlama3' && { image_merge_sizes: tensorOf(grids.map(() => merge)) }),
  };
}

function videoGridTensors(resolved: ResolvedConfig, [t, h, w]: number[], merge: number): Outputs['inputs'] {
  const { traits, settings } = resolved;
  if (traits.variant === 'videoLlama3') {
    const tokens = (t * h * w) / merge ** 2;
    const mask = { ...paddingMask('bool', [tokens], tokens), dims: [tokens] };
    return {
      video_grid_thw: tensorOf([[t, h, w]]),
      video_merge_sizes: tensorOf([merge]),
      video_compression_mask: mask,
    };
  }
  // Kimi and MiniMax describe a clip as several short chunks.
  const key = traits.variant === 'kimi' ? 'temporal_patch_size' : 'vision_segment_max_frames';
  if (!resolved.readsKey(key)) return { video_grid_thw: tensorOf([[t, h, w]]) };
  const maxFrames = settings.has(key) ? settings.length(key) : t;
  const chunks = Array.from({ length: Math.ceil(t / maxFrames) }, (_, index) => [
    Math.min(maxFrames, t - index * maxFrames),
    h,
    w,
  ]);
  return { video_grid_thw: tensorOf(chunks), num_chunks_per_video: tensorOf([chunks.length]) };
}
