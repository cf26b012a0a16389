// The entries share one runtime. Each order of loading them needs a process of its own.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import * as full from 'tensorprep';
import * as frames from 'tensorprep/frames';
import { root } from '../../scripts/shell.mjs';

const PRELUDE = `
  import assert from 'node:assert/strict';
  import * as full from 'tensorprep';
  import * as frames from 'tensorprep/frames';
  import * as slim from 'tensorprep/slim';
  import { fails, fixture } from './tests/support/check.mjs';
  import { checkCase } from './tests/support/python-cases.mjs';
  const pixels = { data: Uint8Array.of(1, 2, 3, 4, 5, 6), width: 2, height: 1, format: 'rgb' };
  const framesWork = (prep = new frames.Preprocessor({})) => assert.deepEqual([...prep.runSync(pixels).data], [1, 4, 2, 5, 3, 6]);
  const restWorks = () => assert.deepEqual([...full.normalize({ data: Float32Array.of(3), dims: [1] }, { mean: 1 }).data], [2]);
`;

function passes(script) {
  const options = { cwd: root, input: `${PRELUDE}${script}\nconsole.log('done');`, encoding: 'utf8' };
  assert.equal(execFileSync('node', ['--input-type=module'], options), 'done\n');
}

test('frames exports a part of the full entry, as the very same objects', () => {
  const ofFull = { ...full };
  const shared = Object.entries(frames)
    .filter(([name, value]) => value === ofFull[name])
    .map(([name]) => name);
  const names =
    'Preprocessor TensorprepError decodeImage fromExport fromHuggingFace fromOpenClip fromSource fromTimm interpolate ' +
    'liveFrames mapFromSource mapToSource memoryBytes pixelMask presets sendFrames similarityTransform toImageData ' +
    'toSource verify';
  assert.deepEqual([shared, Object.keys(frames).length], [names.split(' '), shared.length + 1]);
});

test("the frames wasm alone gives Python's tensors", () =>
  passes(`
    await frames.init();
    for (const name of ['resize', 'pipelines']) for (const item of await fixture(name)) await checkCase(item);`));

test('with only frames loaded, the rest says which init it needs, and works after it', () =>
  passes(`
    await fails(framesWork, 'not-initialized', /await init/);
    await fails(() => frames.init('core.wasm'), 'invalid-argument', /slim/);
    await frames.init();
    const [early, memory] = [new full.Preprocessor({}), frames.memoryBytes()];
    framesWork(early);
    await fails(restWorks, 'not-initialized', /needs the init of 'tensorprep'/);
    await full.init();
    restWorks();
    framesWork(early);
    // These push the first wasm's plan out of the cache.
    for (let width = 1; width < 20; width++) new frames.Preprocessor({ resize: { width, height: 1 } }).runSync(pixels);
    framesWork(early);
    assert.ok(full.memoryBytes() > memory);`));

test('once the full wasm is loaded, frames loads no other', () =>
  passes(`
    await full.init();
    const memory = full.memoryBytes();
    await frames.init();
    framesWork();
    assert.equal(frames.memoryBytes(), memory);`));

test('both may load at once, and a failure of one does not touch the other', () =>
  passes(`
    const outcomes = await Promise.allSettled([slim.init(new Uint8Array(8)), frames.init(), frames.init()]);
    assert.deepEqual(outcomes.map(({ status }) => status), ['rejected', 'fulfilled', 'fulfilled']);
    framesWork();
    await Promise.all([frames.init(), full.init()]);
    framesWork();
    restWorks();`));
