import { TensorprepError, causedBy, mustBe } from '../runtime/error.js';
import { roundUp, type Size } from '../runtime/geometry.js';

const TEXTURE_COPY_DST = 0x2;

/** The pixels from one row of a picture to the next. A copy to a texture needs a multiple of 256 bytes. */
export function strideOf({ width }: Size): number {
  return roundUp(width, 64);
}

/** A caller's canvas, which shows pictures from buffers of one device. */
export class GpuCanvas {
  /** Firefox 153 crashes when it shows a canvas in any but the preferred format. A native binding may have none. */
  readonly format = globalThis.navigator?.gpu?.getPreferredCanvasFormat?.() ?? 'rgba8unorm';
  readonly #canvas: HTMLCanvasElement | OffscreenCanvas;
  readonly #context: GPUCanvasContext;
  readonly #device: GPUDevice;

  constructor(canvas: HTMLCanvasElement | OffscreenCanvas, device: GPUDevice) {
    this.#canvas = canvas;
    this.#context = contextOf(canvas);
    this.#device = device;
    this.#context.configure({ device, format: this.format, usage: TEXTURE_COPY_DST, alphaMode: 'premultiplied' });
  }

  /** Takes the picture's size, and its premultiplied pixels. The canvas's texture expires when the task ends. */
  show(buffer: GPUBuffer, size: Size): void {
    const [canvas, configuration] = [this.#canvas, this.#context.getConfiguration?.()];
    if (configuration !== undefined && configuration?.device !== this.#device) {
      throw new TensorprepError('invalid-argument', 'canvas has been unconfigured, or given to another device');
    }
    // Assigning a size replaces the canvas's textures, even if it is the same.
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    const [encoder, texture] = [this.#device.createCommandEncoder(), this.#context.getCurrentTexture()];
    encoder.copyBufferToTexture({ buffer, bytesPerRow: 4 * strideOf(size) }, { texture }, size);
    this.#device.queue.submit([encoder.finish()]);
  }
}

function contextOf(canvas: HTMLCanvasElement | OffscreenCanvas): GPUCanvasContext {
  if (typeof canvas?.getContext !== 'function') throw mustBe('canvas', 'a canvas or an OffscreenCanvas', canvas);
  let context;
  try {
    context = canvas.getContext('webgpu') as GPUCanvasContext | null;
  } catch (cause) {
    throw causedBy(cause, 'invalid-argument', 'canvas has been transferred; draw on the OffscreenCanvas that has it');
  }
  if (context) return context;
  throw new TensorprepError('invalid-argument', 'canvas has a context that is not for WebGPU; pass a new canvas');
}
