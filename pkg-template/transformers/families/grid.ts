// Qwen2-VL and its kin: a size from a budget, then the patches of all pictures in one list, beside the grid of each.
import type { Reading } from '../../configs/reading.js';
import type { Spec } from '../../frames/spec.js';
import type { Size } from '../../runtime/geometry.js';
import { allocate } from '../../runtime/tensor.js';
import type { Image } from '../image.js';
import { area, eachSide, leadingOnes, mappingsOf, roundUp, sum, tensorOf } from '../tensors.js';
import { glm5, glmImage, hunyuanVideo, kimi, neomme, ovis, paddle, qwen2, qwen3, type Budget } from './budgets.js';
import { readStretch, refuseImage, type Family, type Outputs } from './family.js';

interface Form {
  budget: Budget;
  videoBudget?: Budget;
  /** A clip's budget is for all of its frames together. */
  sharesBudget?: boolean;
  /** Patches are in reading order, even those that the model merges. */
  inRows?: boolean;
  /** Channels are the last axis of a patch. */
  isInterleaved?: boolean;
  /** A patch keeps its rows and columns as axes. */
  hasAxes?: boolean;
  /** A patch has one frame, whatever `temporal_patch_size` says. */
  isStill?: boolean;
  /** Black is added up to whole patches. */
  pads?: boolean;
}

const FORMS: Record<string, Form> = {
  qwen2: { budget: qwen2 },
  qwen3: { budget: qwen3, sharesBudget: true },
  videoLlama3: { budget: qwen2 },
  cosmos: { budget: qwen3, sharesBudget: true, isInterleaved: true },
  glm5: { budget: glm5, sharesBudget: true },
  glmImage: { budget: glmImage },
  hunyuan: { budget: qwen2, videoBudget: hunyuanVideo, sharesBudget: true, inRows: true },
  kimi: { budget: kimi, inRows: true, hasAxes: true, isStill: true, pads: true },
  neomme: { budget: neomme, isInterleaved: true, isStill: true, pads: true },
  ovis: { budget: ovis },
  paddle: { budget: paddle, inRows: true, hasAxes: true },
};

export const grid: Family = (reading) => {
  const { settings, isVideo, pil } = reading;
  const { to } = readStretch(reading);
  const form = FORMS[reading.row.form!];
  if (form.sharesBudget && reading.isBorrowed && settings.keys().includes('size')) {
    const advice = "pass the model's video_preprocessor_config.json, or a processor_config.json with a video_processor";
    throw settings.refuse('size', `that is for one picture, and ${reading.name} needs that of a whole clip; ${advice}`);
  }
  const optional = (key: string) => (reading.reads(key) ? settings.length(key) : 1);
  const patch = settings.length('patch_size');
  const merge = optional('merge_size');
  const frames = form.isStill ? 1 : optional('temporal_patch_size');
  if (form.isInterleaved && frames > 1) throw settings.refuse('temporal_patch_size', 'this class takes only 1');
  const multiple = patch * merge * (pil ? 1 : optional('patch_expand_factor'));
  const fit = settings.flag('do_resize')
    ? ((isVideo && form.videoBudget) || form.budget)(reading, multiple)
    : undefined;
  const patching = { size: { width: patch, height: patch }, merge: form.inRows ? 1 : merge, frames };

  function specOf(image: Image, count: number): Spec {
    const { canvas, ...size }: Size & { canvas?: Size } = fit?.(image, count) ?? image.size;
    const padded = canvas ?? (form.pads ? eachSide(size, (side) => roundUp(side, fit ? multiple : patch)) : size);
    const whole = patch * patching.merge;
    if (padded.width % whole || padded.height % whole)
      throw refuseImage(image, `do_resize is off, so it must be a multiple of ${whole}`);
    return {
      ...to(size),
      pad: { ...padded, align: 'top-left' },
      layout: form.isInterleaved ? 'nhwc' : 'nchw',
      ...(pil && { dtype: 'float32' }),
    };
  }

  return async ({ images }) => {
    // A picture is a clip of one frame. The last frame is repeated to fill its patches.
    const clips = (isVideo ? [images] : images.map((image) => [image])).map((clip) => {
      const spec = specOf(clip[0], clip.length);
      const { width, height } = eachSide(clip[0].placed(spec).size, (side) => side / patch);
      return { clip, spec, thw: [Math.ceil(clip.length / frames), height, width] };
    });
    const count = sum(clips.map(({ thw: [t, h, w] }) => t * h * w));
    const inner = form.hasAxes ? [3 * frames, patch, patch] : [3 * frames * area(patching.size)];
    const tensor = allocate(clips[0].spec.dtype ?? 'float32', [count, ...inner]);
    let start = 0;
    for (const { clip, spec, thw } of clips) {
      for (const [index, image] of clip.entries()) {
        const from = index % frames;
        const end = index === clip.length - 1 ? frames : from + 1;
        await image.store(spec, tensor, start, { ...patching, from, to: end });
        if (end === frames) start += (thw[1] * thw[2] * tensor.data.length) / count;
      }
    }
    const grids = clips.map(({ thw }) => thw);
    const inputs = isVideo
      ? { pixel_values_videos: tensor, ...describeClip(reading, grids[0], merge) }
      : { pixel_values: tensor, ...describeImages(reading, grids, merge) };
    return { inputs, mappings: mappingsOf(clips.flatMap(({ clip, spec }) => clip.map((image) => ({ image, spec })))) };
  };
};

function describeImages({ row }: Reading, grids: number[][], merge: number): Outputs['inputs'] {
  if (row.form === 'neomme') return { image_grid_hw: tensorOf(grids.map((thw) => thw.slice(1))) };
  return {
    image_grid_thw: tensorOf(grids),
    ...(row.form === 'videoLlama3' && { image_merge_sizes: tensorOf(grids.map(() => merge)) }),
  };
}

function describeClip(reading: Reading, [t, h, w]: number[], merge: number): Outputs['inputs'] {
  const { row, settings } = reading;
  if (row.form === 'videoLlama3') {
    const tokens = (t * h * w) / merge ** 2;
    const mask = { ...leadingOnes('bool', [tokens], tokens), dims: [tokens] };
    return {
      video_grid_thw: tensorOf([[t, h, w]]),
      video_merge_sizes: tensorOf([merge]),
      video_compression_mask: mask,
    };
  }
  // Kimi and MiniMax list a clip as several short ones.
  const key = row.form === 'kimi' ? 'temporal_patch_size' : 'vision_segment_max_frames';
  if (!reading.reads(key)) return { video_grid_thw: tensorOf([[t, h, w]]) };
  const most = settings.has(key) ? settings.length(key) : t;
  const chunks = Array.from({ length: Math.ceil(t / most) }, (_, index) => [Math.min(most, t - index * most), h, w]);
  return { video_grid_thw: tensorOf(chunks), num_chunks_per_video: tensorOf([chunks.length]) };
}
