// Leaves a disposed overlay's picture on a blue page, to be compared with a screenshot.
import { Preprocessor, init } from 'tensorprep';
import { GpuOverlay } from 'tensorprep/webgpu';
import { close } from '../../support/check.mjs';
import { upload } from '../../support/gpu-memory.mjs';
import { overBlue, paintedOnCpu } from '../../support/overlay-cases.mjs';
import { noisePixels, uniform } from '../../support/seeded.mjs';
import { newDevice, readCanvas } from './device.mjs';

await init();
const [device, frame] = [await newDevice(), noisePixels(1, 70, 40)];
const { mapping } = new Preprocessor({ resize: { width: 8, height: 8 } }).runSync(frame);
const matte = { data: uniform(1, 64).map((x) => 0.5 + 0.7 * x), dims: [8, 8] };
document.body.style = 'margin: 0; background: blue';
const overlay = await GpuOverlay.create(document.body.appendChild(document.createElement('canvas')), { device });
await overlay.draw(mapping, upload(device, matte), { frame });
overlay.dispose();
for (let turn = 0; turn < 3; turn++) await new Promise(requestAnimationFrame);

export async function checkScreenshot(base64) {
  const png = await (await fetch(`data:image/png;base64,${base64}`)).blob();
  const shown = readCanvas(await createImageBitmap(png, 0, 0, frame.width, frame.height));
  close(shown, overBlue(await paintedOnCpu(mapping, matte, { frame })), 1, 'the screenshot');
}
