import { ok } from '../../support/check.mjs';

export async function newDevice() {
  const adapter = await navigator.gpu?.requestAdapter();
  ok(adapter, 'there is no WebGPU adapter');
  return adapter.requestDevice();
}

/** Logs the calls of some methods with their results. */
export function spy(log, object, ...names) {
  for (const name of names) {
    const original = object[name].bind(object);
    object[name] = (...args) => log[log.push({ name, result: original(...args) }) - 1].result;
  }
}

/** Only a destroyed buffer or texture makes a write to it fail. */
export async function isUsable(device, resource) {
  device.pushErrorScope('validation');
  if (resource instanceof GPUTexture) device.queue.writeTexture({ texture: resource }, new Uint8Array(4), {}, [1]);
  else device.queue.writeBuffer(resource, 0, new Uint8Array(4));
  return !(await device.popErrorScope());
}

/** The RGBA that a page gets by drawing a canvas or a bitmap over a `background`. */
export function readCanvas(image, background = 'transparent') {
  const { width, height } = image;
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context.fillStyle = background;
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, width, height).data;
}
