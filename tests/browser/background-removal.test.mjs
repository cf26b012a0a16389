// examples/background-removal, built as its README says, with a model whose matte is red minus blue.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { FIREFOX_WEBGPU, SOFTWARE_WEBGPU, chromium, firefox, webkit } from '../support/engines.mjs';
import { serve } from '../support/server.mjs';

const [example, peers] = [join(root, 'examples/background-removal'), join(root, 'tests/peers/node_modules')];
const app = mkdtempSync(join(tmpdir(), 'tensorprep-example-'));
after(() => rmSync(app, { recursive: true }));

cpSync(example, app, { recursive: true, filter: (path) => !/\/(node_modules|model|dist)$/.test(path) });
cpSync(join(root, 'tests/fixtures/matte.onnx'), join(app, 'model/onnx/model.onnx'));
cpSync(new URL('live/quadrants.js', import.meta.url), join(app, 'model/quadrants.js'));
mkdirSync(join(app, 'node_modules'));
symlinkSync(root, join(app, 'node_modules/tensorprep'));
symlinkSync(join(peers, 'onnxruntime-web'), join(app, 'node_modules/onnxruntime-web'));
execFileSync(join(peers, '.bin/vite'), ['build', '--logLevel=error'], { cwd: app });
const page = join(app, 'dist/index.html');
writeFileSync(page, readFileSync(page, 'utf8').replace('<head>', '<head><script src="quadrants.js"></script>'));

test('each way takes at most 25 lines beside its model', () => {
  const linesOf = (file) => readFileSync(join(example, file), 'utf8').trimEnd().split('\n').length;
  for (const worker of ['cpu.js', 'webgpu.js']) assert.ok(linesOf('page.js') + linesOf(worker) <= 25, worker);
});

const BROWSERS = {
  chromium: { launch: () => chromium(SOFTWARE_WEBGPU), ways: ['cpu', 'webgpu'] },
  firefox: { launch: () => firefox(FIREFOX_WEBGPU), ways: ['cpu', 'webgpu'] },
  webkit: { launch: webkit, ways: ['cpu'] },
};

for (const name of process.env.ENGINE?.split(',') ?? Object.keys(BROWSERS)) {
  test(name, async (t) => {
    const server = await serve(join(app, 'dist'));
    t.after(() => server.close());
    const browser = await BROWSERS[name].launch();
    t.after(() => browser.close());
    for (const way of BROWSERS[name].ways) {
      await t.test(`${way}: the page shows the camera's colours under the matte, also once it is turned`, async () => {
        await browser.goto(`${server.url}/?${way}`);
        for (const size of ['320, 240', '240, 320']) assert.equal(await browser.evaluate(`show(${size})`), 'shown');
      });
    }
  });
}
