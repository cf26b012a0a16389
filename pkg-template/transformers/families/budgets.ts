// The sizes that the classes of `grid.ts` take from their budgets of pixels. Each keeps Python's order of operations.
import type { Reading } from '../../configs/reading.js';
import { roundHalfEven } from '../../configs/settings.js';
import { MAX_AREA, readArea, readSize } from '../../configs/sizes.js';
import type { Size } from '../../runtime/geometry.js';
import { mappingOf, type Image } from '../image.js';
import { area, eachSide, longer, roundUp, shorter } from '../tensors.js';
import { MAX_TOKENS, refuseImage } from './family.js';

/** The size to resize to. If that is not whole patches, black is added up to `canvas` or the next multiple. */
export type Fit = (image: Image, frames: number) => Size & { canvas?: Size };

/** `multiple` is the side of a square of merged patches. */
export type Budget = (reading: Reading, multiple: number) => Fit;

function byArea(size: Size, resize: { minArea: number; maxArea: number; multipleOf: number; frames?: number }): Size {
  return mappingOf({ resize: { ...resize, maxArea: Math.min(Math.max(resize.maxArea, 1), MAX_AREA) } }, size).size;
}

function checkRatio(image: Image, most: number, size = image.size): Size {
  if (longer(size) / shorter(size) <= most) return size;
  throw refuseImage(image, `this class takes sides in a ratio of at most ${most}`);
}

const framesOfPatch = ({ settings }: Reading) => settings.length('temporal_patch_size');
const capsFrames = (reading: Reading) =>
  reading.reads('max_video_tokens') && reading.settings.flag('cap_pixels_per_frame');

export const qwen2: Budget = (reading, multipleOf) => {
  const { settings, isVideo, row } = reading;
  const { minArea, maxArea } = readArea(reading);
  const ofClip = capsFrames(reading)
    ? Math.trunc(settings.count('max_video_tokens', 1, MAX_TOKENS) * multipleOf * multipleOf * 0.9) *
      framesOfPatch(reading)
    : undefined;
  const mostFor = (frames: number) => {
    if (isVideo && row.form === 'videoLlama3') return Math.floor(maxArea / frames);
    return ofClip ? Math.max(Math.min(maxArea, Math.floor(ofClip / frames)), Math.trunc(minArea * 1.05)) : maxArea;
  };
  return (image, frames) => byArea(checkRatio(image, 200), { minArea, maxArea: mostFor(frames), multipleOf });
};

/** Qwen3-VL and GLM-4V share the budget among the frames. */
export const qwen3: Budget = (reading, multipleOf) => {
  const { minArea, maxArea } = readArea(reading);
  const group = framesOfPatch(reading);
  const ofFrame = capsFrames(reading) && reading.settings.count('max_video_tokens', 1, MAX_TOKENS) * multipleOf ** 2;
  return (image, frames) => {
    const scale = multipleOf / shorter(image.size);
    const size = checkRatio(
      image,
      200,
      scale > 1 ? eachSide(image.size, (side) => Math.trunc(side * scale)) : image.size,
    );
    const most = ofFrame
      ? frames * Math.max(Math.min(ofFrame, Math.floor(maxArea / frames)), Math.trunc(minArea * 1.05))
      : maxArea;
    return byArea(size, { minArea, maxArea: most, multipleOf, frames: roundUp(frames, group) });
  };
};

export const paddle: Budget = (reading, multipleOf) => {
  const budget = { ...readArea(reading), multipleOf };
  return (image) => {
    let { width, height } = image.size;
    if (height < multipleOf) [width, height] = [roundHalfEven((width * multipleOf) / height), multipleOf];
    if (width < multipleOf) [width, height] = [multipleOf, roundHalfEven((height * multipleOf) / width)];
    return byArea(checkRatio(image, 200, { width, height }), budget);
  };
};

export const ovis: Budget = (reading, multipleOf) => {
  const budget = { ...readArea(reading), multipleOf };
  return ({ size }) => {
    const short = shorter(size);
    const widened = (side: number) => (side === short ? multipleOf : roundHalfEven((multipleOf / short) * side));
    return byArea(eachSide(size, short < multipleOf ? widened : (side) => Math.min(side, 200 * short)), budget);
  };
};

/** GLM-Image bounds the sides by the roots of its budget, and then halves them. */
export const glmImage: Budget = (reading, multiple) => {
  const { minArea, maxArea } = readArea(reading);
  const [least, most] = [minArea, maxArea].map((pixels) => roundHalfEven(Math.sqrt(pixels)));
  return (image) => {
    const size = checkRatio(image, 4);
    if (shorter(size) < multiple) throw refuseImage(image, `this class needs ${multiple} pixels a side`);
    const grown = Math.max(least / shorter(size), 1);
    const scale = longer(size) * grown > most ? most / longer(size) : grown;
    const halved = eachSide(size, (side) => Math.max(1, roundHalfEven(((side >> 1) * scale) / multiple)) * multiple);
    const excess = Math.max(longer(halved) / most, 1);
    return eachSide(halved, (side) => Math.max(1, Math.floor(side / excess / multiple)) * multiple);
  };
};

/** GLM-5 keeps the shape of the picture, on the smallest canvas of whole patches. */
export const glm5: Budget = (reading, multiple) => {
  const group = framesOfPatch(reading);
  const [least, most] = ['min_image_tokens', 'max_image_tokens'].map(
    (key) => reading.settings.count(key, 1, MAX_TOKENS) * group * multiple ** 2,
  );
  const aligned = (size: Size) => eachSide(size, (side) => roundUp(Math.max(side, 1), multiple));
  return ({ size }, given) => {
    const frames = reading.isVideo ? given : group;
    const pixelsOn = (canvas: Size) => Math.max(1, roundHalfEven(frames / group)) * group * area(canvas);
    let canvas = aligned(size);
    if (pixelsOn(canvas) < least)
      canvas = aligned(eachSide(size, (side) => Math.ceil(side * Math.sqrt(least / (frames * area(size))))));
    const at = (height: number) => aligned({ width: Math.floor((size.width * height) / size.height), height });
    if (pixelsOn(canvas) > most) {
      let height = size.height;
      while (height > 0 && pixelsOn(at(height)) > most) height--;
      canvas = at(height);
    }
    const scale = Math.min(
      canvas.height / size.height,
      canvas.width / size.width,
      frames * area(size) >= least ? 1 : Infinity,
    );
    const content = (side: keyof Size) => Math.max(1, Math.min(canvas[side], Math.floor(size[side] * scale)));
    return { width: content('width'), height: content('height'), canvas };
  };
};

/** Kimi only shrinks, to a count of patches in all and on each side. */
export const kimi: Budget = (reading) => {
  const { settings } = reading;
  const patch = settings.length('patch_size');
  const most = settings.count('max_patches', 1, MAX_TOKENS);
  const ofSide = readSize(reading).max_height;
  if (!ofSide) throw settings.refuse('size', 'this class takes {max_height, max_width}');
  return ({ size }) => {
    const patches = area(eachSide(size, (side) => Math.max(1, Math.floor(side / patch))));
    const scale = Math.min(1, Math.sqrt(most / patches), (ofSide * patch) / longer(size));
    return eachSide(size, (side) => Math.min(Math.max(1, Math.trunc(side * scale)), ofSide * patch));
  };
};

/** NeoMME's limits are all optional, and it rounds whichever way keeps within them. */
export const neomme: Budget = ({ settings }) => {
  const given = settings.nested('size');
  const limit = (key: string, none: number) => (given?.has(key) ? given.count(key, 1, MAX_AREA) : none);
  const [least, most] = [limit('min_pixels', 0), limit('max_pixels', Infinity)];
  const longest = settings.has('max_side') ? settings.length('max_side') : Infinity;
  const isWithin = (size: Size) => longer(size) <= longest && area(size) <= most;
  return ({ size }) => {
    const scale = Math.min(
      Math.max(Math.sqrt(least / area(size)), 1),
      longest / longer(size),
      Math.sqrt(most / area(size)),
    );
    const [nearest, down, up] = [roundHalfEven, Math.floor, Math.ceil].map((round) =>
      eachSide(size, (side) => Math.max(1, round(side * scale))),
    );
    if (isWithin(nearest)) return area(size) < least && area(nearest) < least && isWithin(up) ? up : nearest;
    if (area(down) <= most) return down;
    const rest = Math.max(1, Math.floor(most / shorter(down)));
    return down.height >= down.width ? { ...down, height: rest } : { ...down, width: rest };
  };
};

/** Hunyuan's clips take the tallest grid that fits, where each row costs a token more. */
export const hunyuanVideo: Budget = (reading, multiple) => {
  const tokensOf = (key: string) =>
    Math.floor((reading.settings.nested(key) ?? reading.settings).count('longest_edge', 1, MAX_AREA) / multiple ** 2);
  const [ofClip, ofFrame] = [tokensOf('size'), tokensOf('max_image_size')];
  return (image, frames) => {
    const { width, height } = checkRatio(image, 200);
    const most = eachSide(image.size, (side) => Math.max(1, Math.floor(side / multiple)));
    for (let rows = most.height; rows > 0; rows--) {
      const widest = Math.max(1, Math.ceil((width * (rows + 1)) / height) - 1);
      const columns = Math.min(
        most.width,
        widest,
        Math.floor(ofClip / (frames * rows)) - 1,
        Math.floor(ofFrame / rows),
      );
      const fewest = rows === 1 ? 1 : Math.max(1, Math.floor((width * rows) / height));
      if (columns >= fewest) return { width: columns * multiple, height: rows * multiple };
    }
    return { width: multiple, height: multiple };
  };
};
