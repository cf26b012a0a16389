import { test } from 'node:test';
import { Preprocessor, init } from 'tensorprep';
import { digest, fails, fixture, same } from '../support/check.mjs';
import { checkConfig, specOf } from '../support/config-cases.mjs';

await init();

const cases = await fixture('configs');
const group = (name) => cases.filter((item) => item.group === name);

for (const [name, title] of Object.entries({
  defaults: 'every class with its defaults equals transformers, on both backends',
  changed: 'legacy keys, nulls and special rules equal transformers',
  random: 'every class with random settings equals transformers',
  timm: 'every crop mode and filter equals timm',
  published: 'the six published configs equal transformers and timm',
})) {
  test(title, async (t) => {
    let largest = 0;
    for (const item of group(name)) largest = Math.max(largest, await checkConfig(item));
    const tensors = group(name).flatMap((item) => item.runs).length;
    t.diagnostic(`${group(name).length} configs, ${tensors} tensors, largest difference ${largest.toExponential(1)}`);
  });
}

test("each size rule gives Python's size for every picture from 14x14 to 49x49", async () => {
  const data = new Uint8Array(49 * 49);
  for (const item of group('sweep')) {
    const { resize, rounding } = specOf(item);
    const [prep, shapes] = [new Preprocessor({ resize, rounding }), []];
    for (let width = 14; width < 50; width++) {
      for (let height = 14; height < 50; height++) {
        shapes.push(
          ...prep.runSync({ data: data.subarray(0, width * height), width, height, channels: 1 }).dims.slice(2),
        );
      }
    }
    same(await digest(Uint16Array.from(shapes)), item.digest, JSON.stringify(item.config));
  }
});

test('settings on which transformers raises are refused by key', async () => {
  for (const item of group('refused'))
    await fails(() => specOf(item), 'unsupported', RegExp(`^config\\.${item.key} is `));
});
