// Simple filters that the demo uses in place of real models.
import type { Tensor } from 'tensorprep';

/** From `[1, 3, H, W]` to `[H, W]`: red minus blue, which picks out faces and the balloon. */
export function redMinusBlue({ data, dims: [, , height, width] }: Tensor): Tensor {
  const area = height * width;
  return {
    type: 'float32',
    data: data.slice(0, area).map((red, i) => red - data[2 * area + i]),
    dims: [height, width],
  };
}

/**
 * From `[C, H, W]` to `[1, H, W]`: how far each pixel is from the ones to its left and above it. The first column and
 * row look the other way, so that a tile's border is treated as its middle is, and padding never shows.
 */
export function edges({ data, dims: [channels, height, width] }: Tensor): Tensor {
  const result = new Float32Array(height * width);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const beside = x > 0 ? -1 : 1;
      const above = y > 0 ? -width : width;
      let sum = 0;
      for (let i = y * width + x; i < data.length; i += height * width) {
        sum += Math.abs(data[i] - data[i + beside]) + Math.abs(data[i] - data[i + above]);
      }
      // From 0 towards 1, so that neither a smooth photo nor a speckled raster comes out flat.
      result[y * width + x] = sum / (sum + channels / 4);
    }
  }
  return { type: 'float32', data: result, dims: [1, height, width] };
}
