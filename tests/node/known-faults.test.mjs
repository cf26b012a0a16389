// Faults that users of similar tools report, each with a small input and its right result. Those that need a browser
// are in tests/browser/pages/sources-*.mjs.
import { test } from 'node:test';
import { Preprocessor, fromHuggingFace, init, presets } from 'tensorprep';
import { fails, same } from '../support/check.mjs';
import { NUMBER_FAULTS } from '../support/number-faults.mjs';

await init();

for (const [title, check] of Object.entries(NUMBER_FAULTS)) test(title, check);

test('the original ViT and DETR configs give 224x224 and 750 rows for a 1080p frame', () => {
  const frame = { data: new Uint8Array(1920 * 1080), width: 1920, height: 1080, channels: 1 };
  const dims = (config, processor) => new Preprocessor(fromHuggingFace(config, { processor })).runSync(frame).dims;
  same(dims({ size: 224 }, 'ViTImageProcessor'), [1, 3, 224, 224]);
  same(dims({ size: 800, max_size: 1333 }, 'DetrImageProcessor'), [1, 3, 750, 1333]);
  same(dims({ size: 800, max_size: 1333 }, 'YolosImageProcessor'), [1, 3, 736, 1328]);
});

test('a file of an unknown format outside a browser is refused, with what to pass in its place', async () => {
  await fails(() => new Preprocessor(presets.clip).run(new Blob(['x'])), 'unsupported', /pass raw pixels/);
});
