import { test } from 'node:test';
import { Preprocessor, init } from 'tensorprep';
import { digest, fails, fixture, ok, same } from '../support/check.mjs';
import { checkConfig, specOf } from '../support/config-cases.mjs';

await init();

const cases = await fixture('configs');

function group(name) {
  const found = cases.filter((item) => item.group === name);
  ok(found.length > 0 && found.every(({ runs }) => runs?.length !== 0), `there is nothing to compare in '${name}'`);
  return found;
}

for (const [name, title] of Object.entries({
  defaults: 'every class with its defaults equals transformers, on both backends',
  changed: 'legacy keys, nulls and special rules equal transformers',
  random: 'every class with random settings equals transformers',
  timm: 'every crop mode and filter equals timm',
  model_args: "a fine-tuned model's size and channels equal timm",
  grey: 'configs for one channel equal transformers on grey pictures',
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

test('one mean fits a picture of three channels or, with `color`, of one', () => {
  const config = { image_processor_type: 'ViTImageProcessor', size: 1, image_mean: [0.5], image_std: [0.25] };
  const run = (spec) => [
    ...new Preprocessor(spec).runSync({ data: Uint8Array.of(255), width: 1, height: 1, channels: 1 }).data,
  ];
  same(run(specOf({ config, options: {} })), [2, 2, 2]);
  same(run({ ...specOf({ config, options: {} }), color: 'gray' }), [2]);
});
