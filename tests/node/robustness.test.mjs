// Whatever a call is given, it ends in a result or in a refusal of ours, and a refusal changes nothing.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { OWN_ERROR, copyInto, detach, mutationsOf, resizable, walks } from '../support/mutations.mjs';
import { draws } from '../support/seeded.mjs';
import { api, calls, invoke, subjects } from '../support/valid-calls.mjs';

await api.init();

const SEED = Number(process.env.SEED ?? 1);
const PAIRS = 100;

/** Runs `action`. Its `fault`, if it has one, says how it broke the rule. */
async function attempt(action) {
  const walked = walks.count;
  const outcome = await (async () => ({ result: await action() }))().catch((error) => ({ failed: true, error }));
  const { failed, error } = outcome;
  const isRefusal = error instanceof api.TensorprepError && error.code !== 'internal';
  if (failed && !isRefusal && error !== OWN_ERROR) return { ...outcome, fault: error?.stack.split('\n', 3).join() };
  return { ...outcome, fault: walks.count > walked ? 'it walked a list that is too long' : undefined };
}

const ownerOf = (name) => (name.includes('#') ? subjects[name.split('#')[0]] : { make() {}, probe() {} });
const methodsOf = (owner) => calls.filter(([name]) => name.startsWith(`${owner}#`));

test('the table holds every export and every method', () => {
  const members = (object, hidden) => Reflect.ownKeys(object).filter((key) => !hidden.includes(key));
  const names = Object.entries(api).flatMap(([name, value]) => {
    // `init` needs a process of its own, and `dispose` is among the odd orders below. The live loops need a browser.
    if (['init', 'presets', 'TensorprepError', 'liveFrames', 'sendFrames'].includes(name)) return [];
    return [
      name,
      ...members(value, ['length', 'name', 'prototype']).map((key) => `${name}.${key}`),
      ...members(value.prototype ?? {}, ['constructor', 'dispose']).map((key) => `${name}#${key.description ?? key}`),
    ];
  });
  assert.deepEqual(new Set(calls.map(([name]) => name).filter((name) => !name.includes('()'))), new Set(names));
});

for (const [name, makeArguments, use = (result) => result] of calls) {
  test(`${name} with spoilt arguments`, async (t) => {
    const { make, probe } = ownerOf(name);
    const run = async (subject, args) => use(await invoke(name, subject, args));
    const [good, untouched] = [await run(await make(), makeArguments()), await probe(await make())];

    const [random, singles] = [draws(SEED), mutationsOf(makeArguments())];
    const pairs = Array.from({ length: singles.length && PAIRS }, () => [random.pick(singles), random.pick(singles)]);
    const apart = pairs.filter(([a, b]) => !a.place.startsWith(b.place) && !b.place.startsWith(a.place));
    const faults = [];
    for (const mutations of [...singles.map((single) => [single]), ...apart]) {
      const [subject, args] = [await make(), makeArguments()];
      for (const mutation of mutations) mutation.apply(args);
      const [call, after] = [await attempt(() => run(subject, args)), await attempt(() => probe(subject))];
      const changed = call.failed && !isDeepStrictEqual(after.result, untouched);
      const fault = call.fault ?? after.fault ?? (changed && 'it failed, but changed the object');
      if (fault) faults.push(`${mutations.map((mutation) => mutation.name).join(' and ')}: ${fault}`);
    }
    t.diagnostic(`${singles.length + apart.length} calls`);
    assert.ok(faults.length === 0, faults.join('\n'));
    assert.deepEqual(await run(await make(), makeArguments()), good);
  });
}

function typedArraysIn(value, found = []) {
  for (const [key, part] of Object.entries(value)) {
    if (ArrayBuffer.isView(part)) found.push([value, key]);
    else if (typeof part === 'object' && part !== null) typedArraysIn(part, found);
  }
  return found;
}

test('an array may be detached, shrunk or grown at any moment of a pending call', async () => {
  const changes = [detach, ({ buffer }) => buffer.resize(0), ({ buffer }) => buffer.resize(buffer.maxByteLength)];
  for (const [name, makeArguments, use = (result) => result] of calls) {
    for (const index of typedArraysIn(makeArguments()).keys()) {
      for (let turn = 0; turn < 12 * changes.length; turn++) {
        const [subject, args] = [await ownerOf(name).make(), makeArguments()];
        const [parent, key] = typedArraysIn(args)[index];
        parent[key] = copyInto(resizable(parent[key].byteLength), parent[key]);
        const pending = attempt(async () => use(await invoke(name, subject, args)));
        for (let wait = changes.length; wait <= turn; wait += changes.length) await undefined;
        changes[turn % changes.length](parent[key]);
        assert.equal((await pending).fault, undefined, `${name}, array ${index}, turn ${turn}`);
        assert.equal((await attempt(() => ownerOf(name).probe(subject))).fault, undefined, name);
      }
    }
  }
});

for (const [owner, { make, probe }] of Object.entries(subjects)) {
  test(`${owner} with overlapping calls in any order`, async () => {
    const [random, good] = [draws(SEED), await probe(await make())];
    for (let round = 0; round < 100; round++) {
      const subject = owner === 'Scaler' && random.chance() ? new api.Scaler({ axes: [0, 2, 3] }) : await make();
      const [order, pending] = [[], []];
      for (let step = 0; step < 8; step++) {
        const disposes = 'dispose' in subject && random.chance(0.1);
        const disposal = [`${owner}#${random.pick(['dispose', 'Symbol.dispose'])}`, () => []];
        const [name, makeArguments, use = (result) => result] = disposes ? disposal : random.pick(methodsOf(owner));
        const args = makeArguments();
        if (args.length && random.chance(0.05)) random.pick(mutationsOf(args)).apply(args);
        order.push(name);
        pending.push(attempt(async () => use(await invoke(name, subject, args))));
        if (random.chance(0.3)) await random.pick(pending);
      }
      for (const { fault } of await Promise.all(pending)) assert.equal(fault, undefined, order.join(', '));
      const { fault, error } = await attempt(() => probe(subject));
      assert.equal(fault, undefined, order.join(', '));
      assert.equal(error?.code === 'disposed', /dispose/.test(order.join()), order.join(', '));
    }
    assert.deepEqual(await probe(await make()), good);
  });
}

test('settings count as they were checked, inherited ones included', async () => {
  const pixels = { data: Uint8Array.of(1, 2, 3, 4), width: 2, height: 2, channels: 1 };
  const run = (spec) => new api.Preprocessor(spec).runSync(pixels);
  const plain = { dtype: 'float16', normalize: { mean: [1, 2, 3] }, crop: { width: 1, height: 2 } };
  const inherited = Object.create({ ...plain, normalize: Object.create(plain.normalize), toJSON: () => ({}) });
  assert.deepEqual(run(inherited), run(plain));
  const { dims } = await new api.VideoTransform(Object.create({ cropSize: 2 })).run([pixels]);
  assert.deepEqual(dims, [3, 1, 2, 2]);
});

test('a crop from an enlargement whose positions pass 32 bits lands in the middle', () => {
  const pixels = { data: new Uint8Array(32_768).fill(9, 16_380, 16_388), width: 32_768, height: 1, channels: 1 };
  const filters = ['nearest', 'nearest-exact', 'bilinear', 'bicubic', 'lanczos', 'area'];
  for (const like of ['torch-f32', 'opencv']) {
    for (const filter of filters) {
      const spec = { resize: { shortestEdge: 128, like, filter }, crop: { width: 2, height: 1 }, dtype: 'uint8' };
      assert.deepEqual([...new api.Preprocessor(spec).runSync(pixels).data], Array(6).fill(9), `${like} ${filter}`);
    }
  }
});
