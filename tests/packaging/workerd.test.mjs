// The packed tarball in workerd, Cloudflare's runtime, which compiles no wasm from bytes.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { equal } from '../support/check.mjs';
import { deploy } from './deploy.mjs';
import { EXPECTED, install, pack } from './install.mjs';

const app = install('workerd', 'app', pack());

for (const [entry, wasm] of [
  ['tensorprep', 'core'],
  ['tensorprep/frames', 'frames'],
]) {
  test(`frames from ${entry}, and sound, are the same as in Node`, async () => {
    const file = join(app, `results-${wasm}.js`);
    writeFileSync(file, readFileSync(join(app, 'results.js'), 'utf8').replace("'tensorprep'", `'${entry}'`));
    const { answer, wasms } = await deploy(app, wasm, `import { results } from './results-${wasm}.js'`, 'results()');
    assert.deepEqual(wasms.sort(), ['audio.wasm', 'decode.wasm', `${wasm}.wasm`].sort());
    assert.deepEqual(
      answer.map(({ dims }) => dims.join('x')),
      ['1x3x224x224', '1x80x3000'],
    );
    const { results } = await import(pathToFileURL(file));
    for (const [index, { data }] of (await results()).entries()) equal(answer[index].data, data);
  });
}

test('slim takes the imported wasm, and shares one runtime with the other entries', async () => {
  const imports = `
    import wasm from 'tensorprep/core.wasm';
    import { init } from 'tensorprep/slim';
    import { Preprocessor } from 'tensorprep/frames';
    import { tensorText } from './tensor.js'`;
  const { answer } = await deploy(app, 'slim', imports, 'tensorText({ init, Preprocessor }, wasm)');
  assert.equal(answer, EXPECTED);
});
