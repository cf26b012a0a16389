// The GPU's checks and rows on a real adapter without a browser, through Dawn's Node binding:
//
//   npm install --prefix tests/peers --no-save webgpu && node bench/dawn.mjs
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { init } from 'tensorprep';
import { root } from '../scripts/shell.mjs';
import { agreeOnExports, agreeOnFixtures, agreeOnRegions } from '../tests/support/gpu-cases.mjs';
import '../tests/support/image-data.mjs';
import { agreeOnOverlays } from '../tests/support/overlay-cases.mjs';

const { create, globals } = await import('../tests/peers/node_modules/webgpu/index.js');
// tfjs only sets itself up where it believes that it is in a browser.
Object.assign(globalThis, globals, { WorkerGlobalScope: Object, self: globalThis });
Object.defineProperty(globalThis, 'navigator', { value: { gpu: create([]), userAgent: 'Dawn' } });

await init();
const adapter = await navigator.gpu.requestAdapter();
const device = await adapter.requestDevice();
const count = (await agreeOnFixtures(device, 1)) + (await agreeOnRegions(device)) + (await agreeOnExports(device));
console.log(`${count} specs agree with the CPU on ${adapter.info.device} (${adapter.info.description})`);
console.log(`${await agreeOnOverlays(device, 1)} overlays agree too`);

const page = join(root, 'test-output/bench/gpu.mjs');
if (!existsSync(page)) throw new Error('run `npm run bench -- gpu` first, which bundles the page');
console.table(await (await import(pathToFileURL(page))).run('any'));
// Dawn keeps the event loop alive.
process.exit();
