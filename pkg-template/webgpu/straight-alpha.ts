// Firefox 153 premultiplies a bitmap's alpha when it copies to a texture and then divides again, which loses the colour
// of translucent pixels. No API reports that, so each device is tested once.
import { COPY_DST, MAP_READ, type Gpu } from './device.js';

/** Premultiplied, this colour would become black. */
const PIXEL = [101, 102, 103, 1];
const TEXTURE_USAGE = 0x1 | 0x2 | 0x10; // COPY_SRC | COPY_DST | RENDER_ATTACHMENT

const cache = new WeakMap<Gpu, boolean>();

/** Whether a bitmap keeps its exact colours when it is copied to a texture. */
export async function keepsStraightAlpha(gpu: Gpu): Promise<boolean> {
  if (!cache.has(gpu)) cache.set(gpu, String(await copiedPixel(gpu)) === String(PIXEL));
  return cache.get(gpu)!;
}

async function copiedPixel(gpu: Gpu): Promise<number[]> {
  const { device } = gpu;
  const source = await createImageBitmap(new ImageData(Uint8ClampedArray.from(PIXEL), 1), { premultiplyAlpha: 'none' });
  return gpu.withErrorScopes(async () => {
    const texture = device.createTexture({ size: [1, 1], format: 'rgba8unorm', usage: TEXTURE_USAGE });
    const buffer = device.createBuffer({ size: PIXEL.length, usage: MAP_READ | COPY_DST });
    try {
      device.queue.copyExternalImageToTexture({ source }, { texture }, [1, 1]);
      const encoder = device.createCommandEncoder();
      encoder.copyTextureToBuffer({ texture }, { buffer }, [1, 1]);
      device.queue.submit([encoder.finish()]);
      await buffer.mapAsync(MAP_READ);
      return [...new Uint8Array(buffer.getMappedRange())];
    } finally {
      source.close();
      texture.destroy();
      buffer.destroy();
    }
  });
}
