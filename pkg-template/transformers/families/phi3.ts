// Phi-3 Vision, whose processor is remote code: a global thumbnail, and then tiles of the image padded with white.
import type { LazyImage } from '../image.js';
import { roundUp } from '../../runtime/geometry.js';
import { mapSides, sizesTensor, square, stack } from '../tensors.js';
import { MAX_TILES, readResizeSteps, requireOn, type Family } from './family.js';

const TILE = 336;
const TOKENS_PER_SIDE = 12;

export const phi3: Family = (resolved) => {
  requireOn(resolved, 'do_resize', 'do_pad');
  const { convention, outputSteps } = readResizeSteps(resolved);
  const maxCrops = resolved.settings.integer('num_crops', 1, MAX_TILES);
  const thumbnail = { ...square(TILE), like: 'torch-f32', filter: 'bicubic', antialias: false } as const;

  const onCanvas = (image: LazyImage): LazyImage => {
    // Python transposes a portrait image to resize it, which swaps the order of the horizontal and vertical passes.
    if (image.size.width < image.size.height) return onCanvas(image.rotated(true)).rotated(true);
    const ratio = image.size.width / image.size.height;
    let columns = 1;
    while ((columns + 1) * Math.ceil((columns + 1) / ratio) <= maxCrops) columns++;
    const size = { width: columns * TILE, height: Math.max(1, Math.trunc((columns * TILE) / ratio)) };
    return image.apply({
      resize: { ...size, ...convention },
      pad: { ...mapSides(size, (side) => roundUp(side, TILE)), value: 255 },
    });
  };
  return async ({ images }) => {
    const canvases = images.map(onCanvas);
    const groups = canvases.map((image) => [
      { image, spec: { ...outputSteps, resize: thumbnail } },
      { image, spec: outputSteps, tile: square(TILE) },
    ]);
    const { tensor, counts } = await stack(groups, maxCrops + 1);
    // Each row of tokens ends in a newline token, and one separator lies between the tiles and the thumbnail.
    const tokens = canvases.map(
      ({ size }, index) => counts[index] * TOKENS_PER_SIDE ** 2 + (size.height / TILE + 1) * TOKENS_PER_SIDE + 1,
    );
    return {
      inputs: { pixel_values: tensor, image_sizes: sizesTensor(canvases.map(({ size }) => size)) },
      lists: { num_img_tokens: tokens },
    };
  };
};
