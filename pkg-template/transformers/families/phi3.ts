// Phi-3 Vision, whose processor comes with the model: tiles of the picture on white, after a thumbnail of the same.
import type { Image } from '../image.js';
import { eachSide, roundUp, sizesTensor, square, stack } from '../tensors.js';
import { MAX_TILES, readStretch, requireOn, type Family } from './family.js';

const TILE = 336;
/** The tokens on each side of a tile. */
const TOKENS = 12;

export const phi3: Family = (reading) => {
  requireOn(reading, 'do_resize', 'do_pad');
  const { convention, ending } = readStretch(reading);
  const most = reading.settings.count('num_crops', 1, MAX_TILES);
  const thumbnail = { ...square(TILE), like: 'torch-f32', filter: 'bicubic', antialias: false } as const;

  const onCanvas = (image: Image): Image => {
    // A portrait is resized on its side, which changes the order of the two passes.
    if (image.size.width < image.size.height) return onCanvas(image.turned(true)).turned(true);
    const ratio = image.size.width / image.size.height;
    let columns = 1;
    while ((columns + 1) * Math.ceil((columns + 1) / ratio) <= most) columns++;
    const size = { width: columns * TILE, height: Math.max(1, Math.trunc((columns * TILE) / ratio)) };
    return image.through({
      resize: { ...size, ...convention },
      pad: { ...eachSide(size, (side) => roundUp(side, TILE)), value: 255 },
    });
  };
  return async ({ images }) => {
    const canvases = images.map(onCanvas);
    const groups = canvases.map((image) => [
      { image, spec: { ...ending, resize: thumbnail } },
      { image, spec: ending, tile: square(TILE) },
    ]);
    const { tensor, counts } = await stack(groups, most + 1);
    // Each row of tokens ends in one more, and one more parts the tiles from the thumbnail.
    const tokens = canvases.map(
      ({ size }, index) => counts[index] * TOKENS ** 2 + (size.height / TILE + 1) * TOKENS + 1,
    );
    return {
      inputs: { pixel_values: tensor, image_sizes: sizesTensor(canvases.map(({ size }) => size)) },
      lists: { num_img_tokens: tokens },
    };
  };
};
