// The `smart_resize` of Qwen2-VL and its variants, which `grid.ts` uses: each picks a size from limits on pixels or
// tokens. The order of floating-point operations is Python's, since it decides how sizes round.
import type { ResolvedConfig } from '../../configs/resolve.js';
import { roundHalfEven } from '../../configs/settings.js';
import { readPixelLimits, readSize } from '../../configs/sizes.js';
import { roundUp, type Size } from '../../runtime/geometry.js';
import { mappingOf, type LazyImage } from '../image.js';
import * as limits from '../../runtime/limits.js';
import { area, mapSides, longerSide, shorterSide } from '../tensors.js';
import { MAX_TOKENS, refuseImage } from './family.js';

/**
 * The size to resize to. If that is not a whole number of patches, it is padded to `canvas` or to the next multiple.
 */
export type TargetSize = (image: LazyImage, frames: number) => Size & { canvas?: Size };

/** Reads a class's limits. `multiple` is the side of a block of merged patches, usually `patch_size * merge_size`. */
export type SmartResize = (resolved: ResolvedConfig, multiple: number) => TargetSize;

function resizeByArea(
  size: Size,
  resize: { minArea: number; maxArea: number; multipleOf: number; frames?: number },
): Size {
  return mappingOf({ resize: { ...resize, maxArea: Math.min(Math.max(resize.maxArea, 1), limits.BYTES) } }, size).size;
}

function checkRatio(image: LazyImage, maxRatio: number, size = image.size): Size {
  if (longerSide(size) / shorterSide(size) <= maxRatio) return size;
  throw refuseImage(image, `this class takes sides in a ratio of at most ${maxRatio}`);
}

const temporalPatchSize = ({ settings }: ResolvedConfig) => settings.length('temporal_patch_size');
const capsPixelsPerFrame = (resolved: ResolvedConfig) =>
  resolved.readsKey('max_video_tokens') && resolved.settings.flag('cap_pixels_per_frame');

export const qwen2: SmartResize = (resolved, multipleOf) => {
  const { settings, isVideo, traits } = resolved;
  const { minArea, maxArea } = readPixelLimits(resolved);
  const clipPixels = capsPixelsPerFrame(resolved)
    ? Math.trunc(settings.integer('max_video_tokens', 1, MAX_TOKENS) * multipleOf * multipleOf * 0.9) *
      temporalPatchSize(resolved)
    : undefined;
  const maxAreaFor = (frames: number) => {
    if (isVideo && traits.variant === 'videoLlama3') return Math.floor(maxArea / frames);
    return clipPixels
      ? Math.max(Math.min(maxArea, Math.floor(clipPixels / frames)), Math.trunc(minArea * 1.05))
      : maxArea;
  };
  return (image, frames) => resizeByArea(checkRatio(image, 200), { minArea, maxArea: maxAreaFor(frames), multipleOf });
};

/** In Qwen3-VL and GLM-4V, the pixel limits are for all the frames of a clip together. */
export const qwen3: SmartResize = (resolved, multipleOf) => {
  const { minArea, maxArea } = readPixelLimits(resolved);
  const temporalPatch = temporalPatchSize(resolved);
  const framePixels =
    capsPixelsPerFrame(resolved) && resolved.settings.integer('max_video_tokens', 1, MAX_TOKENS) * multipleOf ** 2;
  return (image, frames) => {
    const scale = multipleOf / shorterSide(image.size);
    const size = checkRatio(
      image,
      200,
      scale > 1 ? mapSides(image.size, (side) => Math.trunc(side * scale)) : image.size,
    );
    const cappedArea = framePixels
      ? frames * Math.max(Math.min(framePixels, Math.floor(maxArea / frames)), Math.trunc(minArea * 1.05))
      : maxArea;
    return resizeByArea(size, { minArea, maxArea: cappedArea, multipleOf, frames: roundUp(frames, temporalPatch) });
  };
};

export const paddle: SmartResize = (resolved, multipleOf) => {
  const pixelLimits = { ...readPixelLimits(resolved), multipleOf };
  return (image) => {
    let { width, height } = image.size;
    if (height < multipleOf) [width, height] = [roundHalfEven((width * multipleOf) / height), multipleOf];
    if (width < multipleOf) [width, height] = [multipleOf, roundHalfEven((height * multipleOf) / width)];
    return resizeByArea(checkRatio(image, 200, { width, height }), pixelLimits);
  };
};

export const ovis: SmartResize = (resolved, multipleOf) => {
  const pixelLimits = { ...readPixelLimits(resolved), multipleOf };
  return ({ size }) => {
    const short = shorterSide(size);
    const widened = (side: number) => (side === short ? multipleOf : roundHalfEven((multipleOf / short) * side));
    return resizeByArea(
      mapSides(size, short < multipleOf ? widened : (side) => Math.min(side, 200 * short)),
      pixelLimits,
    );
  };
};

/** GLM-Image scales for sides between the square roots of its pixel limits, but applies that scale to half the size. */
export const glmImage: SmartResize = (resolved, multiple) => {
  const { minArea, maxArea } = readPixelLimits(resolved);
  const [minSide, maxSide] = [minArea, maxArea].map((pixels) => roundHalfEven(Math.sqrt(pixels)));
  return (image) => {
    const size = checkRatio(image, 4);
    if (shorterSide(size) < multiple) throw refuseImage(image, `this class needs ${multiple} pixels a side`);
    const grown = Math.max(minSide / shorterSide(size), 1);
    const scale = longerSide(size) * grown > maxSide ? maxSide / longerSide(size) : grown;
    const halved = mapSides(size, (side) => Math.max(1, roundHalfEven(((side >> 1) * scale) / multiple)) * multiple);
    const excess = Math.max(longerSide(halved) / maxSide, 1);
    return mapSides(halved, (side) => Math.max(1, Math.floor(side / excess / multiple)) * multiple);
  };
};

/** GLM-5 keeps the aspect ratio, and pads to the smallest canvas of whole patches. */
export const glm5: SmartResize = (resolved, multiple) => {
  const temporalPatch = temporalPatchSize(resolved);
  const [minPixels, maxPixels] = ['min_image_tokens', 'max_image_tokens'].map(
    (key) => resolved.settings.integer(key, 1, MAX_TOKENS) * temporalPatch * multiple ** 2,
  );
  const aligned = (size: Size) => mapSides(size, (side) => roundUp(Math.max(side, 1), multiple));
  return ({ size }, given) => {
    const frames = resolved.isVideo ? given : temporalPatch;
    const pixelsOn = (canvas: Size) =>
      Math.max(1, roundHalfEven(frames / temporalPatch)) * temporalPatch * area(canvas);
    let canvas = aligned(size);
    if (pixelsOn(canvas) < minPixels)
      canvas = aligned(mapSides(size, (side) => Math.ceil(side * Math.sqrt(minPixels / (frames * area(size))))));
    const at = (height: number) => aligned({ width: Math.floor((size.width * height) / size.height), height });
    if (pixelsOn(canvas) > maxPixels) {
      let height = size.height;
      while (height > 0 && pixelsOn(at(height)) > maxPixels) height--;
      canvas = at(height);
    }
    const scale = Math.min(
      canvas.height / size.height,
      canvas.width / size.width,
      frames * area(size) >= minPixels ? 1 : Infinity,
    );
    const content = (side: keyof Size) => Math.max(1, Math.min(canvas[side], Math.floor(size[side] * scale)));
    return { width: content('width'), height: content('height'), canvas };
  };
};

/** Kimi only downscales, to limits on the total number of patches and on the number along each side. */
export const kimi: SmartResize = (resolved) => {
  const { settings } = resolved;
  const patch = settings.length('patch_size');
  const maxPatches = settings.integer('max_patches', 1, MAX_TOKENS);
  const maxPatchesPerSide = readSize(resolved).max_height;
  if (!maxPatchesPerSide) throw settings.refuse('size', 'this class takes {max_height, max_width}');
  return ({ size }) => {
    const patches = area(mapSides(size, (side) => Math.max(1, Math.floor(side / patch))));
    const scale = Math.min(1, Math.sqrt(maxPatches / patches), (maxPatchesPerSide * patch) / longerSide(size));
    return mapSides(size, (side) => Math.min(Math.max(1, Math.trunc(side * scale)), maxPatchesPerSide * patch));
  };
};

/** NeoMME's limits are all optional, and it rounds whichever way keeps within them. */
export const neomme: SmartResize = ({ settings }) => {
  const given = settings.nested('size');
  const limit = (key: string, none: number) => (given?.has(key) ? given.integer(key, 1, limits.BYTES) : none);
  const [minPixels, maxPixels] = [limit('min_pixels', 0), limit('max_pixels', Infinity)];
  const longest = settings.has('max_side') ? settings.length('max_side') : Infinity;
  const isWithin = (size: Size) => longerSide(size) <= longest && area(size) <= maxPixels;
  return ({ size }) => {
    const scale = Math.min(
      Math.max(Math.sqrt(minPixels / area(size)), 1),
      longest / longerSide(size),
      Math.sqrt(maxPixels / area(size)),
    );
    const [nearest, down, up] = [roundHalfEven, Math.floor, Math.ceil].map((round) =>
      mapSides(size, (side) => Math.max(1, round(side * scale))),
    );
    if (isWithin(nearest)) return area(size) < minPixels && area(nearest) < minPixels && isWithin(up) ? up : nearest;
    if (area(down) <= maxPixels) return down;
    const rest = Math.max(1, Math.floor(maxPixels / shorterSide(down)));
    return down.height >= down.width ? { ...down, height: rest } : { ...down, width: rest };
  };
};

/** Hunyuan's video class takes the tallest grid within its token limits. Each row costs one extra token. */
export const hunyuanVideo: SmartResize = (resolved, multiple) => {
  const tokensOf = (key: string) =>
    Math.floor(
      (resolved.settings.nested(key) ?? resolved.settings).integer('longest_edge', 1, limits.BYTES) / multiple ** 2,
    );
  const [clipTokens, frameTokens] = [tokensOf('size'), tokensOf('max_image_size')];
  return (image, frames) => {
    const { width, height } = checkRatio(image, 200);
    const maxGrid = mapSides(image.size, (side) => Math.max(1, Math.floor(side / multiple)));
    for (let rows = maxGrid.height; rows > 0; rows--) {
      const widest = Math.max(1, Math.ceil((width * (rows + 1)) / height) - 1);
      const columns = Math.min(
        maxGrid.width,
        widest,
        Math.floor(clipTokens / (frames * rows)) - 1,
        Math.floor(frameTokens / rows),
      );
      const minColumns = rows === 1 ? 1 : Math.max(1, Math.floor((width * rows) / height));
      if (columns >= minColumns) return { width: columns * multiple, height: rows * multiple };
    }
    return { width: multiple, height: multiple };
  };
};
