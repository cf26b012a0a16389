import type { Spec } from 'tensorprep';
import type { GpuResult } from 'tensorprep/webgpu';

const SHADER = /* wgsl */ `
struct View { mean: vec3f, width: f32, deviation: vec3f, height: f32 }
@group(0) @binding(0) var<storage> tensor: array<f32>;
@group(0) @binding(1) var<uniform> view: View;

@vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
  return vec4(f32(corner & 1) * 4 - 1, f32(corner & 2) * 2 - 1, 0, 1);
}

@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let i = u32(at.y) * u32(view.width) + u32(at.x);
  let plane = u32(view.width * view.height);
  return vec4(vec3(tensor[i], tensor[i + plane], tensor[i + 2 * plane]) * view.deviation + view.mean, 1);
}`;

const [COPY_DST, UNIFORM] = [0x8, 0x40];

/** Draws a float32 NCHW tensor straight from its GPU buffer. */
export class TensorPainter {
  readonly device: GPUDevice;
  readonly #canvas = new OffscreenCanvas(1, 1);
  readonly #context = this.#canvas.getContext('webgpu') as GPUCanvasContext;
  readonly #pipeline: GPURenderPipeline;
  readonly #view: GPUBuffer;

  constructor(device: GPUDevice) {
    const [format, module] = [navigator.gpu.getPreferredCanvasFormat(), device.createShaderModule({ code: SHADER })];
    this.device = device;
    this.#context.configure({ device, format });
    this.#pipeline = device.createRenderPipeline({
      layout: 'auto',
      vertex: { module },
      fragment: { module, targets: [{ format }] },
    });
    this.#view = device.createBuffer({ size: 32, usage: UNIFORM | COPY_DST });
  }

  paint({ buffer, mapping: { size } }: GpuResult, { normalize }: Spec): ImageBitmap {
    const { mean = [0, 0, 0], std = [1, 1, 1] } = normalize as { mean?: number[]; std?: number[] };
    Object.assign(this.#canvas, size);
    this.device.queue.writeBuffer(this.#view, 0, Float32Array.of(...mean, size.width, ...std, size.height));
    const entries = [buffer, this.#view].map((bound, binding) => ({ binding, resource: { buffer: bound } }));
    const encoder = this.device.createCommandEncoder();
    const view = this.#context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
    pass.setPipeline(this.#pipeline);
    pass.setBindGroup(0, this.device.createBindGroup({ layout: this.#pipeline.getBindGroupLayout(0), entries }));
    pass.draw(3);
    pass.end();
    this.device.queue.submit([encoder.finish()]);
    return this.#canvas.transferToImageBitmap();
  }
}
