// Data to and from a GPU, for browsers and for Dawn, which has no canvas.

/** A tensor as a model leaves it on the GPU. */
export function upload(device, { data, dims, type }) {
  const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const bytes = new Uint8Array(16 * Math.ceil(data.byteLength / 16));
  bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  const buffer = device.createBuffer({ size: bytes.length, usage: STORAGE | COPY_SRC | COPY_DST });
  device.queue.writeBuffer(buffer, 0, bytes);
  return { buffer, dims, type };
}

/** The `size` bytes that `copy` encodes into a buffer. */
export async function download(device, size, copy) {
  const buffer = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  copy(encoder, buffer);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  const bytes = buffer.getMappedRange().slice(0);
  buffer.destroy();
  return bytes;
}

/** A stand-in for a canvas and its WebGPU context. Unlike a canvas, it gives back the bytes that were drawn. */
export class TextureCanvas {
  width = 300;
  height = 150;
  #configuration;
  #texture;

  getContext() {
    return this;
  }

  configure(configuration) {
    this.#configuration = configuration;
  }

  getCurrentTexture() {
    const { device, format, usage } = this.#configuration;
    if (this.#texture?.width !== this.width || this.#texture.height !== this.height) {
      this.#texture?.destroy();
      const size = [this.width, this.height];
      this.#texture = device.createTexture({ size, format, usage: usage | GPUTextureUsage.COPY_SRC });
    }
    return this.#texture;
  }

  /** Premultiplied RGBA. */
  async read() {
    const { width, height } = this;
    const bytesPerRow = 256 * Math.ceil(width / 64);
    const rows = await download(this.#configuration.device, bytesPerRow * height, (encoder, buffer) =>
      encoder.copyTextureToBuffer({ texture: this.#texture }, { buffer, bytesPerRow }, [width, height]),
    );
    const bytes = new Uint8Array(4 * width * height);
    for (let y = 0; y < height; y++) bytes.set(new Uint8Array(rows, y * bytesPerRow, 4 * width), 4 * width * y);
    return this.#texture.format === 'bgra8unorm' ? bytes.map((_, i) => bytes[i % 2 ? i : i ^ 2]) : bytes;
  }
}
