// Arguments as programs really make them: instances of classes, getters, proxies, and the tensors of ONNX Runtime.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as api from 'tensorprep';
import { equal, fails } from '../support/check.mjs';
import { calls, invoke, subjects } from '../support/valid-calls.mjs';

await api.init();

const isPlain = (value) =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** The same data, with each field of each object as a getter on its prototype. `onRead` hears the path of each read. */
function behindGetters(value, onRead, path = '') {
  if (Array.isArray(value)) return value.map((item, index) => behindGetters(item, onRead, `${path}[${index}]`));
  if (!isPlain(value)) return value;
  const prototype = {};
  for (const [key, field] of Object.entries(value)) {
    const inner = behindGetters(field, onRead, `${path}.${key}`);
    Object.defineProperty(prototype, key, { get: () => (onRead(`${path}.${key}`), inner) });
  }
  return Object.create(prototype);
}

/** What belongs to an object that we keep and go on using: its methods, and a dataset's length. */
const LIVE = /\.(length|get|read|readRasters|getWidth|getHeight|getSamplesPerPixel)$/;

for (const [name, makeArguments, use = (result) => result] of calls) {
  const run = async (args) =>
    use(await invoke(name, name.includes('#') ? await subjects[name.split('#')[0]].make() : undefined, args));

  test(`${name} reads each of the caller's values once`, async () => {
    const paths = [];
    await run(behindGetters(makeArguments(), (path) => paths.push(path)));
    const again = paths.filter((path, index) => paths.indexOf(path) < index && !LIVE.test(path));
    assert.deepEqual(again, []);
  });

  test(`${name} reads inherited getters as fields, and passes on what they throw`, async () => {
    const paths = new Set();
    assert.deepEqual(await run(behindGetters(makeArguments(), (path) => paths.add(path))), await run(makeArguments()));
    for (const failing of paths) {
      const boom = new Error(failing);
      const args = behindGetters(makeArguments(), (path) => {
        if (path === failing) throw boom;
      });
      // ONNX Runtime's tensors throw from `data` once they are disposed, which is explained.
      await assert.rejects(
        run(args),
        (error) => error === boom || (failing.endsWith('.data') && error.cause === boom),
        failing,
      );
    }
  });
}

test('a revoked proxy fails each call that it is given to, and no later one', () => {
  const { proxy, revoke } = Proxy.revocable([1], {});
  revoke();
  const tensor = { data: Float32Array.of(3), dims: [1] };
  for (let i = 0; i < 20_000; i++) {
    assert.throws(() => api.normalize(tensor, { mean: proxy }), TypeError);
    assert.throws(() => api.gridWindows({ width: 1, height: 1 }, proxy), TypeError);
  }
  equal(api.normalize(tensor, { mean: 1 }).data, [2]);
});

test('bool and uint64 tensors stack and unstack', async () => {
  const flags = [
    [1, 0],
    [0, 1],
  ].map((values) => ({ type: 'bool', data: Uint8Array.from(values), dims: [2] }));
  assert.deepEqual(api.stack(flags), { type: 'bool', data: Uint8Array.of(1, 0, 0, 1), dims: [2, 2] });
  assert.deepEqual(api.unstack(api.stack(flags)), flags);
  const ids = { type: 'uint64', data: BigUint64Array.of(2n ** 64n - 1n), dims: [1] };
  assert.deepEqual(api.unstack(api.stack([ids])), [ids]);
  await fails(() => api.stack([flags[0], { ...flags[1], type: 'uint8' }]), 'invalid-argument', /bool/);
});
