// Which frames of a clip each video processor takes, when `do_sample_frames` is on.
import type { Reading } from '../configs/reading.js';
import { roundHalfEven, type Settings } from '../configs/settings.js';
import { TensorprepError } from '../runtime/error.js';
import { MAX_BATCH } from '../runtime/lists.js';

interface Clip {
  total: number;
  /** Its frames a second. It throws if that is unknown. */
  rate(): number;
}

type Sampler = (settings: Settings, clip: Clip) => number[];

const AS_THEY_ARE = 'to take the frames as they are, set do_sample_frames to false in the config or in options.kwargs';

const range = (length: number) => Array.from({ length: Math.min(length, MAX_BATCH + 1) }, (_, index) => index);
const frames = (settings: Settings, key = 'num_frames') => {
  if (!settings.has(key)) throw settings.refuse(key, 'do_sample_frames needs it');
  return settings.count(key, 1, 2 ** 31 - 1);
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

function checkHas(total: number, count: number): number {
  if (count >= 1 && count <= total) return count;
  throw new TensorprepError(
    'invalid-argument',
    `clip has ${total} frames, but the config picks ${count}; ${AS_THEY_ARE}`,
  );
}

/** GLM's ending: no frame twice, but for the last if that makes their number even. */
function inPairs(indices: number[]): number[] {
  const unique = [...new Set(indices)];
  return unique.length % 2 ? [...unique, unique.at(-1)!] : unique;
}

/** GLM's walk: the first frame at each tick of `perSecond` until `end` seconds, or else `count` spread evenly. */
function atTicks(clip: Clip, perSecond: number, end: number, count: number, ifTooFew?: number[]): number[] {
  const spread = (first: number, last: number) => linspace(first, last, count).map(Math.trunc);
  if (clip.total < count) return inPairs(ifTooFew ?? spread(0, clip.total - 1));
  const picked = [];
  for (let index = 0, tick = 0; index < clip.total && (index === 0 || tick < end); index++) {
    if (index * (1 / clip.rate()) < tick) continue;
    picked.push(index);
    tick += 1 / perSecond;
  }
  if (picked.length === count) return inPairs(picked);
  return inPairs(spread(0, picked.length < count ? picked.at(-1)! : clip.total - 1));
}

const SAMPLERS: Record<string, Sampler> = {
  shared(settings, { total, rate }) {
    if (!settings.has('num_frames') && !settings.has('fps')) return range(total);
    const count = settings.has('num_frames')
      ? frames(settings)
      : Math.max(1, Math.trunc((total / rate()) * settings.amount('fps')));
    return range(checkHas(total, count)).map((index) => Math.floor((index * total) / count));
  },
  peVideo(settings, clip) {
    if (!settings.has('num_frames')) return SAMPLERS.shared(settings, clip);
    const count = settings.count('num_frames', 2, MAX_BATCH);
    return range(count).map((index) => Math.trunc((index * (clip.total - 1)) / (count - 1)));
  },
  internVl(settings, { total, rate }) {
    const count = checkHas(
      total,
      settings.has('num_frames') ? frames(settings) : Math.trunc((total / rate()) * settings.amount('fps')),
    );
    const shift = settings.get('initial_shift');
    return arange(
      shift === true ? total / count / 2 : shift === false ? 0 : settings.amount('initial_shift'),
      total,
      count,
    );
  },
  qwen2(settings, { total, rate }) {
    const group = frames(settings, 'temporal_patch_size');
    if (settings.has('num_frames'))
      return arange(0, total, checkHas(total, roundHalfEven(frames(settings) / group) * group));
    if (!settings.has('fps')) return range(total);
    const wanted = Math.max((total / rate()) * settings.amount('fps'), frames(settings, 'min_frames'));
    return arange(
      0,
      total,
      checkHas(total, Math.floor(Math.min(wanted, frames(settings, 'max_frames'), total) / group) * group),
    );
  },
  qwen3(settings, { total, rate }) {
    const within = (count: number) =>
      Math.min(Math.max(count, frames(settings, 'min_frames')), frames(settings, 'max_frames'));
    const byRate = () => Math.min(within(Math.trunc((total / rate()) * settings.amount('fps'))), total);
    const count = settings.has('num_frames') ? frames(settings) : settings.has('fps') ? byRate() : within(total);
    return linspace(0, total - 1, count).map(roundHalfEven);
  },
  smolVlm(settings, { total, rate }) {
    const own = settings.nested('video_sampling');
    const [most, perSecond] = own
      ? [frames(own, 'max_frames'), own.amount('fps')]
      : [frames(settings), settings.amount('fps')];
    const count = Math.max(1, Math.min(roundHalfEven(perSecond * (total / rate())), most));
    // A long clip loses its first and its last second.
    const start = Math.trunc(rate());
    const end = Math.min(Math.trunc(total - rate()), total - 1);
    const isLong = total / rate() - 2 > most * perSecond && start < end;
    return [...new Set((isLong ? linspace(start, end, count) : linspace(0, total - 1, count)).map(Math.trunc))];
  },
  embeddingGemma(settings, { total, rate }) {
    const perSecond = settings.has('fps') && settings.amount('fps');
    const atRate = (fps: number) =>
      range(Math.max(1, Math.trunc((total / rate()) * fps))).map((index) =>
        Math.min(total - 1, Math.trunc(index * (rate() / fps))),
      );
    const indices = perSecond ? atRate(perSecond) : range(total);
    if (!settings.has('overflow_strategy') || indices.length <= frames(settings, 'max_frames')) return indices;
    const most = frames(settings, 'max_frames');
    if (settings.choice('overflow_strategy', ['truncate', 'uniform']) === 'truncate') return indices.slice(0, most);
    return linspace(0, indices.length - 1, most).map((index) => indices[Math.trunc(index)]);
  },
  glm4v(settings, { total, rate }) {
    const seconds = total / rate();
    const perSecond = settings.amount('fps');
    const longest = settings.amount('max_duration');
    const from = (position: number) => Math.min(total - 1, Math.ceil(position));
    if (seconds <= longest) {
      return inPairs(
        range(Math.max(Math.floor(seconds * perSecond), 1)).map((index) => from((index * rate()) / perSecond)),
      );
    }
    const count = Math.trunc(longest * perSecond);
    return inPairs(count >= total ? range(total) : linspace(0, seconds, count).map((time) => from(time * rate())));
  },
  glm46v(settings, clip) {
    const seconds = clip.total / clip.rate();
    const group = frames(settings, 'temporal_patch_size');
    const perSecond = seconds <= 30 ? 3 : seconds <= 300 ? 1 : 0.5;
    const count = Math.min(Math.trunc(Math.min(seconds, 2400) * perSecond * group), 640);
    return atTicks(clip, group * perSecond, Math.trunc(seconds), count);
  },
  glmga(settings, clip) {
    const seconds = clip.total / clip.rate();
    const perSecond = settings.amount('fps');
    const count = Math.min(Math.trunc(seconds * perSecond), frames(settings, 'max_frames'));
    return atTicks(clip, perSecond, seconds - 1 / perSecond, count, range(clip.total));
  },
  glm5(settings, clip) {
    const seconds = clip.total / clip.rate();
    const perSecond = settings.amount('fps');
    const used = Math.min(seconds, settings.amount('max_duration') || seconds);
    return atTicks(
      clip,
      perSecond,
      Math.trunc(seconds),
      Math.min(Math.trunc(used * perSecond), frames(settings, 'max_frames')),
    );
  },
};

/** The indices of the frames to take from a clip. One whose frames the caller has picked is taken as it is. */
export function pickFrames(
  { settings, row: { sampler } }: Reading,
  { total, fps, isPicked }: { total: number; fps?: number; isPicked?: boolean },
): number[] {
  if (!settings.flag('do_sample_frames') || (isPicked && !settings.argument('do_sample_frames'))) return range(total);
  // Python only warns, and assumes 24 for Qwen3-VL, which drops most of the frames that a caller has picked.
  const rate = () => {
    if (fps) return fps;
    const advice = `pass the clip's rate or, ${AS_THEY_ARE}`;
    throw new TensorprepError(
      'invalid-argument',
      `options.fps is missing, but the config picks frames by time; ${advice}`,
    );
  };
  const indices = SAMPLERS[sampler ?? 'shared'](settings, { total, rate });
  if (indices.length === 0) checkHas(total, 0);
  // In float32, the last step of `arange` can land on the end.
  return indices.filter((index) => index < total);
}
