// The benchmark's pictures: waves with a little grain, as in `make_bench.py`.
import { noise, smooth } from '../../tests/support/seeded.mjs';

export function scene(height, width, channels) {
  const grain = noise(1, height * width * channels);
  return smooth(1, height, width, channels).map((wave, i) => (wave - 90) * 2 + (grain[i] >> 2) + 20);
}

export function imageData(width, height) {
  const opaque = scene(height, width, 4).map((level, i) => (i % 4 === 3 ? 255 : level));
  return new ImageData(new Uint8ClampedArray(opaque.buffer), width, height);
}

/** The same 1080p picture in either format. */
export function yuvFrame(format) {
  const [planes, luma] = [scene(1620, 1920, 1), 1920 * 1080];
  const interleaved = (level, i) => (i < luma ? level : planes[luma + ((i - luma) >> 1) + ((i % 2) * luma) / 4]);
  const data = format === 'NV12' ? planes.map(interleaved) : planes;
  return new VideoFrame(data, { format, codedWidth: 1920, codedHeight: 1080, timestamp: 0 });
}
