import { test } from 'node:test';
import { init } from 'tensorprep';
import { fixture } from '../support/check.mjs';
import { checkCase } from '../support/python-cases.mjs';

await init();

for (const name of ['resize', 'pipelines']) {
  const cases = await fixture(name);
  test(`the ${cases.length} cases of ${name}.json equal Python`, async () => {
    for (const item of cases) await checkCase(item);
  });
}
