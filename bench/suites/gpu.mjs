// WebGPU in Chromium: on the machine's GPU if it offers one, else on the software adapter.
import { SOFTWARE_WEBGPU } from '../../tests/support/engines.mjs';

export async function run({ inBrowser, firefox }) {
  if (firefox) return [];
  const hardware = await inBrowser('gpu.mjs', 'hardware', ['--enable-unsafe-webgpu', '--enable-features=Vulkan']);
  return hardware?.length ? hardware : inBrowser('gpu.mjs', 'any', SOFTWARE_WEBGPU);
}
