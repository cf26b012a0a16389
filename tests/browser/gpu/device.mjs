import { ok } from '../../support/check.mjs';

export async function newDevice() {
  const adapter = await navigator.gpu?.requestAdapter();
  ok(adapter, 'there is no WebGPU adapter');
  return adapter.requestDevice();
}
