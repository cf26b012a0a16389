// The inputs and the stand-in models of `make_examples.py`. For Node and browsers.
import { noise, uniform } from './seeded.mjs';

/** Means over 4 x 4 pixels of five bands, less a quarter, and then a 1 x 1 convolution. */
export const segmenter = {
  side: 48,
  classes: 5,
  async run({ data, dims: [, bands, side] }) {
    const [cells, kernel] = [side / 4, uniform(3, this.classes * bands)];
    const logits = new Float64Array(this.classes * cells * cells);
    data.forEach((value, i) => {
      const [band, y, x] = [Math.floor(i / side / side), Math.floor(i / side) % side, i % side];
      for (let label = 0; label < this.classes; label++) {
        logits[(label * cells + (y >> 2)) * cells + (x >> 2)] += ((value - 0.25) / 16) * kernel[label * bands + band];
      }
    });
    return { data: Float32Array.from(logits), dims: [1, this.classes, cells, cells] };
  },
};

/** 12 MP of RGBA, with 200 patches that each have their own level of red. */
export function patchedPhoto() {
  const [width, height, patches] = [4000, 3000, noise(6, 4 * 200)];
  const pixels = new Uint32Array(width * height).fill(0xff000000);
  for (let level = 1; level <= 200; level++) {
    const [x, y, across, down] = patches.subarray(4 * level - 4);
    for (let row = 11 * y; row <= Math.min(11 * y + down, height - 1); row++) {
      pixels.fill(0xff000000 + level, row * width + 15 * x, row * width + Math.min(15 * x + across + 1, width));
    }
  }
  return { data: new Uint8ClampedArray(pixels.buffer), width, height };
}

/** Finds each level of red but 0. A score is the share of 256 x 256 pixels that have it. */
export async function detectPatches({ data, dims: [, , height, width] }) {
  const found = [];
  for (let i = 0; i < height * width; i++) {
    const level = Math.round(255 * data[i]);
    if (level === 0) continue;
    const x = i % width;
    const y = Math.floor(i / width);
    const record = (found[level] ??= [x, y, x, y, 0, level % 3]);
    record[0] = Math.min(record[0], x);
    record[2] = Math.max(record[2], x + 1);
    record[3] = y + 1;
    record[4] += 1 / 65_536;
  }
  return found.filter(Boolean);
}

/** Seven samples of different sizes, with up to three boxes. Later ones arrive sooner. */
export const labelledSamples = {
  length: 7,
  async get(index) {
    await new Promise((resolve) => setTimeout(resolve, 14 - 2 * index));
    const [width, height] = [40 + 3 * index, 50 - index];
    const labels = Array.from({ length: index % 4 }, (_, box) => box);
    return {
      image: { data: noise(index, 3 * height * width), dims: [3, height, width] },
      mask: { data: noise(index + 50, height * width), dims: [height, width] },
      boxes: labels.flatMap((box) => [4 * box, 3 * box, 20 + 5 * box, 25 + 2 * box]),
      labels,
    };
  },
};
