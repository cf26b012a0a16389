// Frame sampling: Python's `sample_frames` for each video processor, which runs when `do_sample_frames` is true.
import type { ResolvedConfig } from '../configs/resolve.js';
import { roundHalfEven, type Settings } from '../configs/settings.js';
import { TensorprepError } from '../runtime/error.js';
import * as limits from '../runtime/limits.js';

interface Clip {
  total: number;
  /** Its frame rate. Throws if that is unknown. */
  rate(): number;
}

type Sampler = (settings: Settings, clip: Clip) => number[];

const NO_SAMPLING_ADVICE =
  'to take the frames as they are, set do_sample_frames to false in the config or in options.kwargs';

const range = (length: number) => Array.from({ length: Math.min(length, limits.BATCH + 1) }, (_, index) => index);
const frames = (settings: Settings, key = 'num_frames') => {
  if (!settings.has(key)) throw settings.refuse(key, 'do_sample_frames needs it');
  return settings.integer(key, 1, 2 ** 31 - 1);
};

/** NumPy's `linspace`, in its order of operations. */
function linspace(start: number, end: number, count: number): number[] {
  const step = (end - start) / (count - 1);
  return range(count).map((index) => (index === 0 ? start : index === count - 1 ? end : index * step + start));
}

/** `torch.arange(start, total, total / count).int()`, which passes through float32. */
function arange(start: number, total: number, count: number): number[] {
  const step = total / count;
  return range(Math.ceil((total - start) / step)).map((index) => Math.trunc(Math.fround(start + index * step)));
}

function checkFrameCount(total: number, count: number): number {
  if (count >= 1 && count <= total) return count;
  throw new TensorprepError(
    'invalid-argument',
    `clip has ${total} frames, but the config picks ${count}; ${NO_SAMPLING_ADVICE}`,
  );
}

/** GLM's last step: removes duplicates, and then repeats the last frame if the count is odd. */
function uniqueEvenCount(indices: number[]): number[] {
  const unique = [...new Set(indices)];
  return unique.length % 2 ? [...unique, unique.at(-1)!] : unique;
}

/**
 * GLM's sampling: takes the first frame at or after each multiple of `1 / perSecond`, until `end` seconds. If that does
 * not give `count` frames, it spreads `count` evenly instead.
 */
function sampleAtInterval(clip: Clip, perSecond: number, end: number, count: number, ifTooFew?: number[]): number[] {
  const spread = (first: number, last: number) => linspace(first, last, count).map(Math.trunc);
  if (clip.total < count) return uniqueEvenCount(ifTooFew ?? spread(0, clip.total - 1));
  const picked = [];
  for (let index = 0, tick = 0; index < clip.total && (index === 0 || tick < end); index++) {
    if (index * (1 / clip.rate()) < tick) continue;
    picked.push(index);
    tick += 1 / perSecond;
  }
  if (picked.length === count) return uniqueEvenCount(picked);
  return uniqueEvenCount(spread(0, picked.length < count ? picked.at(-1)! : clip.total - 1));
}

const SAMPLERS: Record<string, Sampler> = {
  default(settings, { total, rate }) {
    if (!settings.has('num_frames') && !settings.has('fps')) return range(total);
    const count = settings.has('num_frames')
      ? frames(settings)
      : Math.max(1, Math.trunc((total / rate()) * settings.nonNegative('fps')));
    return range(checkFrameCount(total, count)).map((index) => Math.floor((index * total) / count));
  },
  peVideo(settings, clip) {
    if (!settings.has('num_frames')) return SAMPLERS.default(settings, clip);
    const count = settings.integer('num_frames', 2, limits.BATCH);
    return range(count).map((index) => Math.trunc((index * (clip.total - 1)) / (count - 1)));
  },
  internVl(settings, { total, rate }) {
    const count = checkFrameCount(
      total,
      settings.has('num_frames') ? frames(settings) : Math.trunc((total / rate()) * settings.nonNegative('fps')),
    );
    const shift = settings.get('initial_shift');
    return arange(
      shift === true ? total / count / 2 : shift === false ? 0 : settings.nonNegative('initial_shift'),
      total,
      count,
    );
  },
  qwen2(settings, { total, rate }) {
    const temporalPatch = frames(settings, 'temporal_patch_size');
    if (settings.has('num_frames'))
      return arange(0, total, checkFrameCount(total, roundHalfEven(frames(settings) / temporalPatch) * temporalPatch));
    if (!settings.has('fps')) return range(total);
    const wanted = Math.max((total / rate()) * settings.nonNegative('fps'), frames(settings, 'min_frames'));
    return arange(
      0,
      total,
      checkFrameCount(
        total,
        Math.floor(Math.min(wanted, frames(settings, 'max_frames'), total) / temporalPatch) * temporalPatch,
      ),
    );
  },
  qwen3(settings, { total, rate }) {
    const clamp = (count: number) =>
      Math.min(Math.max(count, frames(settings, 'min_frames')), frames(settings, 'max_frames'));
    const byRate = () => Math.min(clamp(Math.trunc((total / rate()) * settings.nonNegative('fps'))), total);
    const count = settings.has('num_frames') ? frames(settings) : settings.has('fps') ? byRate() : clamp(total);
    return linspace(0, total - 1, count).map(roundHalfEven);
  },
  smolVlm(settings, { total, rate }) {
    const videoSampling = settings.nested('video_sampling');
    const [maxFrames, perSecond] = videoSampling
      ? [frames(videoSampling, 'max_frames'), videoSampling.nonNegative('fps')]
      : [frames(settings), settings.nonNegative('fps')];
    const count = Math.max(1, Math.min(roundHalfEven(perSecond * (total / rate())), maxFrames));
    // A long clip loses its first and its last second.
    const start = Math.trunc(rate());
    const end = Math.min(Math.trunc(total - rate()), total - 1);
    const isLong = total / rate() - 2 > maxFrames * perSecond && start < end;
    return [...new Set((isLong ? linspace(start, end, count) : linspace(0, total - 1, count)).map(Math.trunc))];
  },
  embeddingGemma(settings, { total, rate }) {
    const perSecond = settings.has('fps') && settings.nonNegative('fps');
    const atRate = (fps: number) =>
      range(Math.max(1, Math.trunc((total / rate()) * fps))).map((index) =>
        Math.min(total - 1, Math.trunc(index * (rate() / fps))),
      );
    const indices = perSecond ? atRate(perSecond) : range(total);
    if (!settings.has('overflow_strategy') || indices.length <= frames(settings, 'max_frames')) return indices;
    const maxFrames = frames(settings, 'max_frames');
    if (settings.choice('overflow_strategy', ['truncate', 'uniform']) === 'truncate')
      return indices.slice(0, maxFrames);
    return linspace(0, indices.length - 1, maxFrames).map((index) => indices[Math.trunc(index)]);
  },
  glm4v(settings, { total, rate }) {
    const seconds = total / rate();
    const perSecond = settings.nonNegative('fps');
    const longest = settings.nonNegative('max_duration');
    const from = (position: number) => Math.min(total - 1, Math.ceil(position));
    if (seconds <= longest) {
      return uniqueEvenCount(
        range(Math.max(Math.floor(seconds * perSecond), 1)).map((index) => from((index * rate()) / perSecond)),
      );
    }
    const count = Math.trunc(longest * perSecond);
    return uniqueEvenCount(
      count >= total ? range(total) : linspace(0, seconds, count).map((time) => from(time * rate())),
    );
  },
  glm46v(settings, clip) {
    const seconds = clip.total / clip.rate();
    const temporalPatch = frames(settings, 'temporal_patch_size');
    const perSecond = seconds <= 30 ? 3 : seconds <= 300 ? 1 : 0.5;
    const count = Math.min(Math.trunc(Math.min(seconds, 2400) * perSecond * temporalPatch), 640);
    return sampleAtInterval(clip, temporalPatch * perSecond, Math.trunc(seconds), count);
  },
  glmga(settings, clip) {
    const seconds = clip.total / clip.rate();
    const perSecond = settings.nonNegative('fps');
    const count = Math.min(Math.trunc(seconds * perSecond), frames(settings, 'max_frames'));
    return sampleAtInterval(clip, perSecond, seconds - 1 / perSecond, count, range(clip.total));
  },
  glm5(settings, clip) {
    const seconds = clip.total / clip.rate();
    const perSecond = settings.nonNegative('fps');
    const used = Math.min(seconds, settings.nonNegative('max_duration') || seconds);
    return sampleAtInterval(
      clip,
      perSecond,
      Math.trunc(seconds),
      Math.min(Math.trunc(used * perSecond), frames(settings, 'max_frames')),
    );
  },
};

/** The indices of the frames to take from a clip. One whose frames the caller has picked is taken as it is. */
export function pickFrames(
  { settings, traits: { sampler } }: ResolvedConfig,
  { total, fps, isPicked }: { total: number; fps?: number; isPicked?: boolean },
): number[] {
  if (!settings.flag('do_sample_frames') || (isPicked && !settings.kwarg('do_sample_frames'))) return range(total);
  // Without a frame rate, transformers 5.27 only warns, and assumes 24 fps for Qwen3-VL. That would drop most of the
  // frames that a caller has picked, so it is an error here.
  const rate = () => {
    if (fps) return fps;
    const advice = `pass the clip's rate or, ${NO_SAMPLING_ADVICE}`;
    throw new TensorprepError(
      'invalid-argument',
      `options.fps is missing, but the config picks frames by time; ${advice}`,
    );
  };
  const indices = SAMPLERS[sampler ?? 'default'](settings, { total, rate });
  if (indices.length === 0) checkFrameCount(total, 0);
  // In float32, the last step of `arange` can land on the end.
  return indices.filter((index) => index < total);
}
